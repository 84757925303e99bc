// Documents and sentences on the real fold. All traffic is simulated.
import { seededRandom } from '#core';
import { lookUpReport } from '#tasks';
import { FoldedPool, NAME } from './folded-pool';

const from = (...answers: any[]) => answers.map((answer, index) => ({ model: `m${index}`, answer }));
const THREE = from(
  { to: { city: 'Oslo' }, n: 1 },
  { to: { city: 'Oslo' }, n: 2, x: 'invented' },
  { to: null, n: 2 },
);
const gradesIn = (pool: FoldedPool, taskId = 't') =>
  Object.fromEntries(
    pool
      .task(taskId)
      .fields!.map(({ path, predictions }) => [path, predictions.map(({ correct }) => correct)]),
  );

function served(settings = {}) {
  const pool = new FoldedPool({ byField: true, reviewRate: 1, ...settings });
  pool.select({ taskId: 't', candidates: THREE });
  return pool;
}

describe('grades of a document', () => {
  const none = [null, null, null];
  const verdicts = (pool: FoldedPool) => pool.view().gate!.errorRate?.estimate;

  test('a correct answer grades only the fields that it names, and the review waits for the rest', () => {
    const pool = served();
    pool.grade({ taskId: 't', correctAnswer: { n: 2 } });
    expect(gradesIn(pool)).toEqual({ 'to.city': none, n: [false, true, true], x: none });
    expect(pool.view().gate).toMatchObject({ pendingReviews: 1 });
    pool.grade({ taskId: 't', correctAnswer: { to: null, x: '' } });
    expect(gradesIn(pool)).toMatchObject({ 'to.city': [false, false, true], x: [true, false, true] });
    expect(pool.view()).toMatchObject({
      gate: { pendingReviews: 0, doneReviews: 1, workloads: Array(3).fill({ pendingReviews: 0 }) },
      counts: { tasks: 1, gradedTasks: 1, openTasks: 0, conflicts: 0 },
    });
    expect(verdicts(pool)).toBeCloseTo(1 / 3, 2);
  });

  test('"these are wrong" makes the rest right, and can be revised', () => {
    const pool = served();
    pool.grade({ taskId: 't', wrongFields: ['n'] });
    expect(gradesIn(pool)).toEqual({
      'to.city': [true, true, null],
      n: [null, false, false],
      x: [true, null, true],
    });
    pool.grade({ taskId: 't', wrongFields: [], revision: 1 });
    expect(verdicts(pool)).toBeCloseTo(0);
  });

  test.each([{ correct: false }, { wrongFields: ['mistyped'] }])(
    '%j counts against every field and teaches nothing, until someone tells them apart',
    (grade) => {
      const pool = served();
      pool.grade({ taskId: 't', source: 'ana', ...grade });
      expect([verdicts(pool), pool.view().models[0].observations]).toEqual([1, 0]);
      expect(pool.reviews().reviews).toMatchObject([
        { reason: 'second-opinion', fields: [{ path: 'to.city' }, {}, {}] },
      ]);
      pool.grade({ taskId: 't', source: 'ben', wrongFields: ['x'] });
      expect(verdicts(pool)).toBeCloseTo(1 / 3, 2);
      expect([pool.reviews().waiting, pool.view().models[0].observations > 0]).toEqual([0, true]);
    },
  );

  test('the order of arrival changes no grade', () => {
    const correctAnswer = { to: { city: 'Oslo' }, n: 2, x: null };
    const [together, apart] = [served(), new FoldedPool({ byField: true })];
    together.grade({ taskId: 't', correctAnswer });
    apart.grade({ taskId: 't', correctAnswer });
    for (const each of THREE) apart.predict({ taskId: 't', ...each });
    expect(gradesIn(apart)).toMatchObject(gradesIn(together));
    apart.now += 60_000;
    apart.fold({ type: 'clockTicked' });
    expect(apart.view().counts).toMatchObject({ gradedTasks: 1, unsettledTasks: 0, openTasks: 0 });
  });

  test('an overdue document counts once, and for each field that it lacks', () => {
    const pool = served({ reviewWithinSeconds: 5 });
    pool.grade({ taskId: 't', wrongFields: [], rightFields: ['n'] });
    pool.now += 10_000;
    pool.fold({ type: 'clockTicked' });
    const overdue = () => [
      pool.view().gate!.overdueReviews,
      pool.ask((view) => lookUpReport(view, NAME, {}))!.reviewsOverdue,
    ];
    expect(overdue()).toEqual([1, 2]);
    pool.grade({ taskId: 't', correct: true });
    expect(overdue()).toEqual([0, 0]);
  });
});

test('a reply that is no object is no answer', () => {
  const pool = new FoldedPool({ byField: true });
  expect(pool.select({ candidates: from('sorry', 'sorry', { n: 1 }) })).toMatchObject({
    fields: [{ selected: 2 }],
  });
  expect(pool.select({ taskId: 't', candidates: from('sorry', [1]) }).abstainedBecause).toBe('no-answer');
});

/** Three models read `size` fields. A tenth of the documents are blurred, and the last field is always hard. */
function work(
  pool: FoldedPool,
  documents: number,
  seed: number,
  keyOf: (field: number, document: number) => string = (field) => `f${field}`,
  size = 5,
) {
  const random = seededRandom(seed);
  const accepted = Array.from({ length: size }, (): number[] => []);
  let reviewed = 0;
  for (let index = 0; index < documents; index++) {
    const [taskId, isBlurred] = [`${seed}-${index}`, random() < 0.1];
    const keys = Array.from({ length: size }, (_, field) => keyOf(field, index));
    const read = (field: number) =>
      random() < (isBlurred || field === size - 1 ? 0.55 : 0.97) ? 0 : 1 + Math.floor(2 * random());
    const candidates = from(
      ...[0, 1, 2].map(() => Object.fromEntries(keys.map((key, field) => [key, read(field)]))),
    );
    const { fields, review } = pool.select({ taskId, candidates });
    fields!.forEach(({ abstainedBecause, selected }, field) => {
      if (!abstainedBecause) accepted[field].push(Number(candidates[selected!].answer[keys[field]] !== 0));
    });
    const asked = keys.filter((_, field) => review || fields![field].abstainedBecause);
    if (asked.length > 0)
      pool.grade({ taskId, correctAnswer: Object.fromEntries(asked.map((key) => [key, 0])) });
    reviewed += Number(review);
  }
  return { accepted, reviewed };
}
const mean = (values: number[]) => values.reduce((sum, each) => sum + each, 0) / values.length;

test('the target holds over fields, the sample is of documents, and the interval allows for that', () => {
  const pool = new FoldedPool({ byField: true, maxErrorRate: 0.05, reviewRate: 0.2 });
  const { accepted, reviewed } = work(pool, 1000, 1);
  expect(accepted.flat().length).toBeGreaterThan(3000);
  expect(mean(accepted.flat())).toBeLessThan(0.06);
  expect(reviewed / 1000).toBeCloseTo(0.2, 1);
  const { gate, drift } = pool.view();
  expect([gate!.status, drift.alarms]).toEqual(['holding', 0]);
  const { errorRate, accepted: counted, reviewsDone } = pool.ask((view) => lookUpReport(view, NAME, {}))!;
  expect(counted).toBe(accepted.flat().length);
  expect(errorRate!.reviews).toBeLessThan(0.9 * (counted / 5000) * reviewsDone);
  expect(errorRate!.reviews).toBeGreaterThan(reviewed);
});

test('a field has its own target', () => {
  const pool = new FoldedPool({
    byField: true,
    maxErrorRate: 0.3,
    reviewRate: 0.2,
    workloads: { f4: { maxErrorRate: 0.02 } },
  });
  expect(work(pool, 300, 2).accepted.map(({ length }) => length > 200)).toEqual([
    true,
    true,
    true,
    true,
    false,
  ]);
});

test('a schema that differs with every task is gated as one kind of work', () => {
  const pool = new FoldedPool({ byField: true, maxErrorRate: 0.1, reviewRate: 0.2 });
  const { accepted } = work(pool, 300, 3, (field, index) => `k${index}-${field}`);
  expect([accepted.flat().length > 700, mean(accepted.flat()) < 0.12]).toEqual([true, true]);
  expect(pool.view().workloads.length).toBeLessThanOrEqual(65);
});

describe('sentences', () => {
  const about = (city: string, index: number) =>
    from(
      `${city} is the capital of Region${index}.`,
      `The capital of Region${index} is ${city}, as it has been for long.`,
    );
  const warningsAfter = (pool: FoldedPool, play: (taskId: string, index: number) => void) => {
    for (let index = 0; index < 40; index++) play(`t${index}`, index);
    return pool.view().warnings.join(' ');
  };

  test('a correct answer in other words marks nothing wrong, and by itself shows no error rate', () => {
    const pool = new FoldedPool({ match: 'text', reviewRate: 1 });
    const candidates = about('Oslo', 1);
    pool.select({ taskId: 't', candidates });
    pool.grade({ taskId: 't', correctAnswer: candidates[0].answer });
    expect(pool.task('t').predictions).toMatchObject([
      { correct: true, likeness: { m1: 1 } },
      { correct: null },
    ]);
    expect(pool.view().gate).toMatchObject({ errorRate: null, pendingReviews: 1 });
    pool.grade({ taskId: 't', correct: true });
    expect(pool.view().gate).toMatchObject({ errorRate: { estimate: 0 }, pendingReviews: 0 });
  });

  test.each([
    ['normalized', /hardly ever equal, so no model.*"text".*hardly ever equal the correctAnswer/],
    ['text', /^[^.]*hardly ever equal the correctAnswer/],
  ] as const)('under %s, the pool names the cure', (match, cure) => {
    const pool = new FoldedPool({ match });
    const play = (taskId: string, index: number) => {
      pool.select({ taskId, candidates: about('Oslo', index) });
      pool.grade({ taskId, correctAnswer: 'Oslo' });
    };
    expect(warningsAfter(pool, play)).toMatch(cure);
  });

  test('answers that arrive apart cannot be compared, and the pool says so', () => {
    const pool = new FoldedPool({ match: 'text' });
    const play = (taskId: string, index: number) => {
      pool.now += 20_000;
      for (const each of about('Oslo', index)) pool.predict({ taskId, ...each });
      pool.grade({ taskId, model: 'm0', correct: true }, { taskId, model: 'm1', correct: index % 2 === 0 });
    };
    expect(warningsAfter(pool, play)).toMatch(/arrive apart/);
  });
});

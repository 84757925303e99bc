// All traffic here is simulated.
import { joint } from '../methods/joint/joint';
import { type Feedback, replay, revealAll, revealReviewed, revealSample, revealSelected } from '../replay';
import { seededRandom } from '../synthetic/random';
import { simulate, takeTasks } from '../synthetic/simulation';
import { initialGate } from './gate';
import { isInSample } from './review';
import { estimateOf } from './tally';

const POLICY = { maxErrorRate: 0.1, reviewRate: 0.1 };

function traffic(count: number, accuracyAt: (index: number) => number, seed = 1, models = 1) {
  const sceneAt = (index: number) => ({
    workload: 'w',
    kind: 'choice' as const,
    models: Array.from({ length: models }, (_, place) => ({
      model: `m${place}`,
      accuracy: accuracyAt(index) - 0.1 * place,
      confidence: 0.9,
      insight: 0.6,
    })),
  });
  return takeTasks(simulate(seed, sceneAt), count).map((task, index) => ({
    ...task,
    id: `${seed}-${index}`,
    index,
  }));
}

function play(tasks, { feedback = revealReviewed, policy = POLICY as object, delay = 0 } = {}) {
  const gate = initialGate();
  const rows = [];
  replay(joint, tasks, {
    feedback,
    policy,
    delay,
    gate,
    onTask(_, { grades, workload }, decision) {
      const { abstained, selected, calibrated } = decision();
      const excess = calibrated.map((each, place) => each - Number(grades[place]));
      rows.push({
        abstained,
        correct: grades[selected],
        excess,
        status: gate.shared.status,
        threshold: gate.shared.threshold,
        workload,
      });
    },
  });
  const between = (from: number, to = rows.length) => {
    const accepted = rows.slice(from, to).filter(({ abstained }) => !abstained);
    return {
      share: accepted.length / (to - from),
      errors: accepted.filter(({ correct }) => !correct).length / accepted.length,
    };
  };
  return { gate, rows, between };
}

const steady = traffic(6000, () => 0.8);

test('the sample is a stable share of the ids, and a higher rate only adds to it', () => {
  const ids = Array.from({ length: 10_000 }, (_, index) => `t-${index}`);
  const sample = ids.filter((id) => isInSample(id, 0.1));
  // The count has a standard deviation of 30.
  expect(Math.abs(sample.length - 1000)).toBeLessThan(100);
  expect(sample.every((id) => isInSample(id, 0.2))).toBe(true);
  expect(ids.every((id) => isInSample(id, 1))).toBe(true);
  expect([isInSample(undefined, 1), isInSample('t', null)]).toEqual([false, false]);
});

test('it abstains until it has evidence, and then holds the target', () => {
  const { rows, between } = play(steady);
  expect(
    rows.slice(0, 20).filter(({ abstained, status }) => abstained && status === 'gathering-evidence'),
  ).toHaveLength(20);
  expect(between(0).errors).toBeLessThan(0.105);
  expect(between(0).share).toBeGreaterThan(0.45);
});

test('it tightens when the work turns harder, and opens again afterwards', () => {
  const { between } = play(traffic(12_000, (index) => (index >= 3000 && index < 7000 ? 0.55 : 0.85)));
  expect(between(4000, 7000).share).toBeLessThan(between(1000, 3000).share / 2);
  expect(between(10_000).share).toBeGreaterThan(0.8 * between(1000, 3000).share);
  expect(between(0).errors).toBeLessThan(0.115);
});

test.each<[string, object]>([
  ['grades that are 1,000 tasks late', { delay: 1000 }],
  ['grades of the sample only', { feedback: revealSample }],
])('it does not lock shut with %s', (_, options) => {
  const { between } = play(steady, options);
  expect(between(4000).share).toBeGreaterThan(0.35);
  expect(between(0).errors).toBeLessThan(0.115);
});

test('it shuts while the graders are away for 2,000 tasks, says so, and recovers', () => {
  const feedback: Feedback = (task: any, decision) =>
    task.index >= 2000 && task.index < 4000 ? [] : revealReviewed(task, decision);
  const { rows, between } = play(steady, { feedback });
  expect([rows[3999].status, between(2500, 4000).share]).toEqual(['unverified', 0]);
  expect(rows.at(-1).status).toBe('holding');
  expect(between(5000).share).toBeGreaterThan(0.8 * between(1000, 2000).share);
});

test('reviews that are never done do not read as successes', () => {
  const feedback: Feedback = (task, decision) => (decision().abstained ? revealAll(task, decision) : []);
  const { gate, between } = play(steady, { feedback });
  expect(estimateOf(gate.tally).errorRate).toBeNull();
  expect(between(0).share).toBeLessThan(0.2);
});

test.each([
  [0.958, 0.05],
  [1, 0.001],
])(
  'a model that is right with a chance of %d, and cannot tell when, opens at a target of %d',
  (accuracy, maxErrorRate) => {
    const random = seededRandom(1);
    const candidates = [{ model: 'm', confidence: 0.958, answer: 'A' }];
    const tasks = Array.from({ length: 30_000 }, () => ({
      workload: null,
      candidates,
      grades: [random() < accuracy],
    }));
    expect(play(tasks, { policy: { ...POLICY, maxErrorRate } }).between(10_000).share).toBeGreaterThan(0.5);
  },
);

test('no answer that is more likely wrong than right is accepted, however loose the target', () => {
  const { rows } = play(
    traffic(2000, () => 0.6),
    { policy: { ...POLICY, maxErrorRate: 0.9 } },
  );
  expect(Math.min(...rows.map(({ threshold }) => threshold))).toBe(0.5);
});

test('a workload is held to its own target, and starts shut', () => {
  const [easy, hard] = [0.97, 0.7].map((accuracy, seed) => traffic(4000, () => accuracy, seed + 1));
  const tasks = easy.flatMap((task, index) =>
    index < 500 ? [task] : [task, { ...hard[index], workload: 'hard' }],
  );
  const hardRows = (settings: object) =>
    play(tasks, { policy: { ...POLICY, ...settings } }).rows.filter(({ workload }) => workload === 'hard');
  const errorsOf = (rows) =>
    rows.filter((row) => !row.abstained && !row.correct).length / rows.filter((row) => !row.abstained).length;
  expect(errorsOf(hardRows({}))).toBeGreaterThan(0.15);
  for (const settings of [
    { errorTargetScope: 'workload' },
    { workloads: new Map([['hard', { maxErrorRate: 0.1 }]]) },
  ]) {
    const rows = hardRows(settings);
    expect(rows.slice(0, 20).every(({ abstained }) => abstained)).toBe(true);
    expect(errorsOf(rows)).toBeLessThan(0.125);
  }
});

test('a target out of reach gives abstentions, and says why', () => {
  const { gate, between } = play(
    traffic(1500, () => 0.4),
    { policy: { ...POLICY, maxErrorRate: 0.01 } },
  );
  expect(between(0).share).toBeLessThan(0.01);
  expect(gate.shared.status).toBe('unreachable');
});

test('complaints about every wrong accepted answer change nothing', () => {
  const feedback: Feedback = (task, decision) => {
    const asked = revealReviewed(task, decision);
    return asked.length > 0 || task.grades[decision().selected] ? asked : revealSelected(task, decision);
  };
  const tasks = steady.slice(0, 2000);
  expect(play(tasks, { feedback }).rows).toEqual(play(tasks).rows);
});

test('grading the abstentions on top of the sample leaves `calibrated` unbiased', () => {
  const tasks = traffic(4000, () => 0.75, 2, 3);
  const worstGap = ({ rows }) =>
    Math.max(
      ...[0, 1, 2].map((place) =>
        Math.abs(rows.reduce((sum, { excess }) => sum + excess[place], 0) / rows.length),
      ),
    );
  const policy = { minProbability: 0.8 };
  expect(worstGap(play(tasks, { policy: { ...policy, reviewRate: 0.1 } }))).toBeLessThan(0.03);
  expect(worstGap(play(tasks, { policy }))).toBeGreaterThan(0.1);
});

test('the interval covers the true error rate in at least nine runs of ten', () => {
  const runs = 60;
  let covered = 0;
  for (let seed = 1; seed <= runs; seed++) {
    const { gate, between } = play(traffic(1500, () => 0.8, seed));
    const { low, high } = estimateOf(gate.tally).errorRate;
    covered += Number(low <= between(0).errors && between(0).errors <= high);
  }
  expect(covered / runs).toBeGreaterThanOrEqual(0.9);
});

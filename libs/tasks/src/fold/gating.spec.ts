import { KEYS } from '../storage/keys';
import { servingCodec } from '../storage/learners';
import { configured, graded, MemoryFold, predicted, selected } from '../testing/memory-fold';

const DAY = 86_400_000;

function served(
  taskId: string,
  { abstained = false, review = false, workload = undefined, models = ['a'], reviewRate = 0.5 } = {},
) {
  const event: any = selected(
    models.map((model) => [model, 0.9, 'X']),
    0,
    { taskId, workload },
  );
  for (const candidate of event.candidates) candidate.probability = abstained ? 0.5 : 0.95;
  return {
    ...event,
    method: 'joint',
    abstained,
    threshold: 0.9,
    sample: reviewRate ? { reviewRate, review } : undefined,
  };
}
const grade = (taskId: string, correct = true) => graded([{ correct }], { taskId });
const sampled = (settings = {}) => new MemoryFold().fold(configured({ reviewRate: 0.5, ...settings }));
const ids = (count: number, prefix = 't') => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

function listAll(fold: MemoryFold, query = {}): string[] {
  const found = [];
  for (let cursor; cursor !== null;) {
    const page = fold.tasks({ ...query, cursor });
    found.push(...page.tasks.map(({ taskId }) => taskId));
    cursor = page.nextCursor;
  }
  return found;
}

describe('a grade', () => {
  test.each([
    ['in the sample is learnt and scored', { review: true }, 1, 1],
    ['of an abstention outside the sample is learnt, and not scored', { abstained: true }, 1, 0],
    ['that nobody asked for is only shown', {}, 0, 0],
  ])('%s', (_, how, observations, scored) => {
    const fold = sampled().fold(served('t', how), grade('t', false));
    const { models, scoreboard, counts } = fold.pool();
    expect(models[0]).toMatchObject({ observations, graded: scored, lastOutcomeAt: expect.any(String) });
    expect(scoreboard?.tasks ?? 0).toBe(scored);
    expect(counts.gradedTasks).toBe(1);
    expect(fold.task().predictions[0].correct).toBe(false);
  });

  test('of a task with no selection is learnt and scored as in any pool', () => {
    const fold = sampled().fold(
      predicted([
        ['a', 0.9],
        ['b', 0.9],
      ]),
      graded([{ model: 'a', correct: true }]),
    );
    expect(fold.pool().models[0]).toMatchObject({ observations: 1, graded: 1 });
  });
});

describe('a review', () => {
  test('is pending until the selected answer has a grade, in its pool and its workload', () => {
    const fold = sampled().fold(
      served('t', { review: true, workload: 'w' }),
      served('u', { abstained: true }),
    );
    expect(fold.task().selection).toMatchObject({ review: true, reviewRate: 0.5, threshold: 0.9 });
    expect(fold.pool().gate).toMatchObject({
      pendingReviews: 1,
      errorRate: null,
      workloads: [
        { workload: 'w', pendingReviews: 1, acceptedShare: 1 },
        { workload: null, pendingReviews: 0, acceptedShare: 0 },
      ],
    });
    fold.restart().fold(grade('t', false), grade('t', false));
    const figures = { pendingReviews: 0, errorRate: { estimate: 1, reviews: 1 } };
    expect(fold.pool().gate).toMatchObject({
      ...figures,
      doneReviews: 1,
      workloads: [figures, { errorRate: null }],
    });
    expect(listAll(fold, { status: 'review' })).toEqual([]);
  });

  test('is overdue after a day, and missed once its task expires', () => {
    const fold = sampled().fold(...ids(3).map((id) => served(id, { review: true })));
    fold.wait(DAY + 1);
    fold.fold({ type: 'clockTicked' }, served('new', { review: true }), grade('t1'));
    const overdue = { pendingReviews: 3, overdueReviews: 2 };
    expect(fold.pool().gate).toMatchObject({ ...overdue, workloads: [overdue] });
    fold.wait(13 * DAY);
    fold.fold({ type: 'clockTicked' });
    expect(fold.pool().gate).toMatchObject({
      pendingReviews: 1,
      overdueReviews: 1,
      missedReviews: 2,
      doneReviews: 1,
    });
    expect(listAll(fold, { status: 'review' })).toEqual(['new']);
  });

  test('is not overdue before its time, however many follow it', () => {
    const fold = sampled({ reviewWithinSeconds: 60 }).fold(
      ...ids(600).map((id) => served(id, { review: true })),
    );
    expect(fold.pool().gate).toMatchObject({ overdueReviews: 0, reviewsHaveStopped: false });
    expect(fold.settle().pool().gate).toMatchObject({ overdueReviews: 600, reviewsHaveStopped: true });
  });

  test('that is revised changes the estimate at once, either way', () => {
    const fold = sampled().fold(served('t', { review: true }), grade('t'));
    const revised = (correct: boolean, revision: number) =>
      fold.fold(graded([{ correct, revision }], { taskId: 't' })).pool().gate;
    expect(revised(false, 1)).toMatchObject({ errorRate: { estimate: 1, reviews: 1 }, doneReviews: 1 });
    expect(revised(true, 2)).toMatchObject({ errorRate: { estimate: 0, reviews: 1 }, doneReviews: 1 });
  });

  test('is asked for once, through retries and escalation', () => {
    const first = served('t', { review: true, abstained: true });
    const fold = sampled().fold(first, first, served('t', { review: true, models: ['a', 'b'] }), first);
    expect(fold.pool().gate).toMatchObject({ pendingReviews: 1, acceptedShare: 1 });
    expect(listAll(fold, { status: 'abstained' })).toEqual([]);
    expect(fold.fold(grade('t')).pool().gate).toMatchObject({ pendingReviews: 0, doneReviews: 1 });
  });
});

test('the selector is given the threshold, from the first setting to the last', () => {
  const threshold = (fold) =>
    servingCodec.decode(fold.stored.get(KEYS.serving('default\tp'))).targetThreshold;
  const fold = sampled({ maxErrorRate: 0.1 });
  expect(threshold(fold)).toBe(1);
  expect(fold.pool().gate.reason).toMatch(/until 20 selections have been graded/);
  fold.fold(
    configured({ frozen: true }),
    ...ids(40).flatMap((id) => [served(id, { review: true }), grade(id)]),
  );
  expect(threshold(fold)).toBeCloseTo(0.95, 2);
  expect(fold.pool().gate).toMatchObject({ status: 'holding', threshold: threshold(fold) });
  expect(threshold(fold.fold(configured({ maxErrorRate: null })))).toBe(0);
});

test('the state is the same after restarts, and goes with its pool', () => {
  const events = ids(150).flatMap((id, index) => [
    served(id, { review: index % 2 === 0, abstained: index % 3 === 0, workload: `w${index % 70}` }),
    ...(index % 5 === 0 ? [] : [grade(id, index % 7 > 0)]),
  ]);
  const settings = { maxErrorRate: 0.1, maxTasks: 100 };
  const restarted = sampled(settings);
  for (const event of events) restarted.fold(event).restart();
  expect(restarted.dump()).toEqual(
    sampled(settings)
      .fold(...events)
      .dump(),
  );
  restarted.fold({ type: 'poolDeleted', tenant: 'default', pool: 'p' });
  expect(Object.keys(restarted.dump())).toEqual(['catalogue', expect.stringMatching(/^target-lost:/)]);
});

test('a pool with no review sample warns when only its abstentions are graded', () => {
  const warnings = (isGraded: (abstained: boolean, index: number) => boolean) => {
    const events = ids(200).flatMap((id, index) => [
      served(id, { abstained: index % 2 === 0, reviewRate: null }),
      ...(isGraded(index % 2 === 0, index) ? [grade(id, index % 5 > 0)] : []),
    ]);
    return new MemoryFold().fold(...events).pool().warnings;
  };
  expect(warnings((abstained) => abstained)).toEqual([
    expect.stringMatching(/^100% of abstentions get graded, and 0% of/),
  ]);
  expect(warnings((_, index) => index % 3 === 0)).toEqual([]);
});

describe('the list of tasks', () => {
  const all = ids(300);
  const fold = sampled().fold(
    ...all.flatMap((taskId, index) => {
      if (index % 10 === 9) return [predicted([['a', 0.9]], { taskId, imported: true })];
      const selection = served(taskId, { review: index % 4 === 0, abstained: index % 100 === 1 });
      return index % 8 === 0 ? [selection, grade(taskId)] : [selection];
    }),
  );
  const where = (isIn: (index: number) => boolean) => all.filter((_, index) => isIn(index));

  test.each([1, 7, 1000])('gives each task once, in pages of %i', (limit) => {
    expect(listAll(fold, { limit })).toEqual(all.toReversed());
    expect(listAll(fold, { limit, status: 'review' })).toEqual(where((index) => index % 8 === 4));
    expect(listAll(fold, { limit, status: 'graded' })).toEqual(where((index) => index % 8 === 0).reverse());
    expect(listAll(fold, { limit, status: 'abstained' })).toEqual(['t201', 't101', 't1']);
  });

  test('fills a page from far back', () => {
    expect(fold.tasks({ status: 'abstained', limit: 2 }).tasks).toHaveLength(2);
  });

  test("refuses another status's cursor", () => {
    expect(() => fold.tasks({ status: 'review', cursor: fold.tasks().nextCursor })).toThrow(/same status/);
  });
});

import { KEYS } from '../storage/keys';
import { configured, graded, MemoryFold, OWNER, selected } from '../testing/memory-fold';

const DAY = 86_400_000;
const FIRST = '2023-11-14';

function served(taskId: string, { workload = 'w', abstained = false, review = true, reviewRate = 0.5 } = {}) {
  const event: any = selected([['a', 0.9, 'A', { cost: 2 }]], 0, { taskId, workload });
  return { ...event, abstained, sample: { reviewRate, review } };
}
const grade = (taskId: string, correct: boolean, revision = 0) => graded([{ correct, revision }], { taskId });
const pool = (settings = {}) =>
  new MemoryFold().fold(configured({ maxErrorRate: 0.1, reviewRate: 0.5, ...settings }));
const many = (count: number, eventsOf: (id: string, index: number) => any[], prefix = 't') =>
  Array.from({ length: count }, (_, index) => eventsOf(`${prefix}${index}`, index)).flat();

test('a late or revised grade counts on the day of its selection, and the counts outlast the tasks', () => {
  const fold = pool().fold(
    served('late'),
    served('revised'),
    served('left', { abstained: true, review: false }),
    grade('revised', true),
  );
  fold.wait(2 * DAY).fold(configured({ reviewRate: 0.2 }), served('next', { workload: 'v' }));
  expect(fold.report().days[0]).toMatchObject({ reviewsOverdue: 1, errors: 0 });
  fold.restart().fold(grade('late', true), grade('revised', false, 1), {
    type: 'taskErased',
    ...OWNER,
    erasedId: 'late',
  });
  const { days } = fold
    .wait(15 * DAY)
    .fold({ type: 'clockTicked' })
    .report();
  expect(fold.tasks().tasks).toEqual([]);
  expect(days).toMatchObject([
    {
      date: FIRST,
      served: 3,
      accepted: 2,
      reviewsAsked: 2,
      reviewsDone: 2,
      reviewsOverdue: 0,
      errors: 1,
      spend: 6,
      settings: [{ reviewRate: 0.5 }],
    },
    { served: 1, reviewsOverdue: 1, workloads: [{ workload: 'v' }], settings: [{ reviewRate: 0.2 }] },
  ]);
  expect(fold.report({ from: FIRST, to: FIRST })).toMatchObject({ served: 3, errorRate: { estimate: 0.5 } });
  const kept = [...fold.stored].filter(([key]) => key.startsWith('day'));
  expect(kept.map(([, bytes]) => bytes.includes('revised'))).toEqual([false, false, false]);
});

test.each<[string, RegExp, (id: string, index: number) => any[]]>([
  ['met', /within 10%/, (id, i) => [served(id), grade(id, i % 50 > 0)]],
  ['missed', /above 10%/, (id, i) => [served(id), grade(id, i % 4 > 0)]],
  ['not shown', /too near/, (id, i) => [served(id), grade(id, i % 11 > 0)]],
  ['not shown', /Only 50% of the sample/, (id, i) => [served(id), ...(i % 2 ? [grade(id, true)] : [])]],
  ['missed', /above 10%/, (id, i) => [served(id), ...(i % 2 ? [grade(id, false)] : [])]],
  ['not shown', /No answer was accepted/, (id) => [served(id, { abstained: true })]],
  [
    'not shown',
    /with no error target/,
    (id, i) => [configured({ maxErrorRate: i < 50 ? null : 0.1 }), served(id), grade(id, true)],
  ],
])('the verdict is %s: %s', (verdict, reason, eventsOf) => {
  expect(
    pool()
      .fold(...many(200, eventsOf))
      .report(),
  ).toMatchObject({ verdict, reason: expect.stringMatching(reason) });
});

test("the whole has missed when a workload has missed its own target, and not when it had only the pool's", () => {
  const events = [
    ...many(600, (id) => [served(id), grade(id, true)]),
    ...many(30, (id, i) => [served(id, { workload: 'law' }), grade(id, i % 2 > 0)], 'law'),
  ];
  const verdicts = ['pool', 'workload'].map(
    (errorTargetScope) =>
      pool({ errorTargetScope })
        .fold(...events)
        .report().verdict,
  );
  expect(verdicts).toEqual(['met', 'missed']);
});

test('400 days are kept, with a bounded number of workloads and settings in each', () => {
  const fold = pool().fold(
    ...many(300, (id, index) => [
      configured({ window: 10, minProbability: index / 300 }),
      served(id, { workload: id }),
    ]),
  );
  expect(fold.report().days).toMatchObject([
    { served: 300, workloads: { length: 65 }, settings: { length: 8 } },
  ]);
  const after = (days: number) => {
    // The second reading confirms the jump.
    fold.now += days * DAY;
    return fold
      .fold({ type: 'clockTicked' })
      .wait(3_700_000)
      .fold(served(`${days}`))
      .report().countedSince;
  };
  expect([after(399), after(3) > FIRST]).toEqual([FIRST, true]);
  expect(
    [...fold.stored.keys()].filter((key) => key.startsWith(KEYS.day('default\tp', '' as never))),
  ).toHaveLength(2);
});

test('what a wrong clock has counted moves to the right day', () => {
  const fold = pool();
  fold.now += 365 * DAY;
  fold.fold(served('t'));
  fold.now -= 365 * DAY;
  expect(fold.fold(grade('t', false)).report().days).toMatchObject([{ date: FIRST, served: 1, errors: 1 }]);
});

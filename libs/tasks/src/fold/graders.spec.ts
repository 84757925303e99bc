import { decodeEvent, encodeEvent, type LedgerEvent } from '#formats';
import { configured, graded, MemoryFold, predicted, selected } from '../testing/memory-fold';

function served(
  taskId: string,
  { review = true, abstained = false, workload = undefined } = {},
): LedgerEvent {
  const event: any = selected([['a', 0.9, 'A']], 0, { taskId, workload });
  event.candidates[0].probability = 0.95;
  return { ...event, method: 'joint', abstained, sample: { reviewRate: 0.5, review } };
}
const says = (source: string, correct: boolean, taskId = 't', revision = 0) =>
  graded([{ source, correct, revision }], { taskId });
const pool = (settings = {}) =>
  new MemoryFold().fold(
    configured({ reviewRate: 0.5, graders: { judge: { role: 'advisory' } }, ...settings }),
  );
const ids = (count: number, prefix = 't') => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
const errorsOf = (fold: MemoryFold) => fold.pool().gate.errorRate?.estimate;

function listAll(fold: MemoryFold, query = {}) {
  const found = [];
  for (let cursor; cursor !== null;) {
    const page = fold.reviews({ ...query, cursor });
    found.push(...page.reviews);
    cursor = page.nextCursor;
  }
  return found;
}
const idsFor = (fold: MemoryFold, query = {}) => listAll(fold, query).map(({ taskId }) => taskId);

test('a tie counts as wrong and goes back to another reviewer, and then the majority stands', () => {
  const fold = pool().fold(served('t'), says('ann', true), says('bob', false));
  expect([errorsOf(fold), fold.task().predictions[0].correct]).toEqual([1, null]);
  expect(listAll(fold, { reviewer: 'cy' })).toMatchObject([{ taskId: 't', reason: 'second-opinion' }]);
  expect(listAll(fold, { reviewer: 'ann' })).toEqual([]);
  fold.restart().fold(says('cy', true));
  expect([errorsOf(fold), fold.task().predictions[0].correct, listAll(fold)]).toEqual([0, true, []]);
  expect(fold.pool()).toMatchObject({ gate: { doneReviews: 1 }, counts: { conflicts: 0 } });
  expect(fold.observations()).toEqual({ a: 1 });
});

test('two grades that differ under one source count as a tie, until a revision settles it', () => {
  const fold = pool().fold(served('t'), says('ann', true), says('ann', false));
  expect(errorsOf(fold)).toBe(1);
  expect(errorsOf(fold.fold(says('ann', true, 't', 1)))).toBe(0);
});

test("a revision corrects its own source's grade, and in an older ledger anyone's", () => {
  const revision = says('bob', false, 't', 1);
  const older = decodeEvent(encodeEvent(revision).replace('"v":3', '"v":2')) as LedgerEvent;
  const after = (event: LedgerEvent) => pool().fold(served('t'), says('ann', true), event);
  expect(after(revision).task().outcomes).toHaveLength(2);
  expect(after(older).task().outcomes).toMatchObject([{ source: 'bob', correct: false }]);
  expect(after(older).rebuilt().pool().models[0].scores.accuracy).toBe(0);
});

describe('an advisory grader', () => {
  test('closes no review and teaches nothing, and the person who follows is heard', () => {
    const fold = pool().fold(served('t'), says('judge', true));
    expect(fold.pool().gate).toMatchObject({ pendingReviews: 1, errorRate: null });
    expect([fold.observations(), fold.task().outcomes[0].role]).toEqual([{ a: 0 }, 'advisory']);
    expect(errorsOf(fold.fold(says('ann', false)))).toBe(1);
  });

  test('is measured against the reviewers, in whatever order the grades come', () => {
    const verdicts = [
      [true, true],
      [true, true],
      [false, true],
      [true, false],
      [false, false],
    ];
    const fold = pool().fold(
      ...verdicts.flatMap(([judge, ann], index) => {
        const events = [
          served(`t${index}`),
          says('judge', judge, `t${index}`),
          says('ann', ann, `t${index}`),
        ];
        return index % 2 === 0 ? events : events.reverse();
      }),
    );
    const judge = () => fold.pool().graders.find(({ source }) => source === 'judge');
    expect(judge()).toMatchObject({
      role: 'advisory',
      grades: 5,
      sensitivity: { estimate: 2 / 3, reviews: 3 },
      specificity: { estimate: 0.5 },
    });
    fold.fold(says('ann', true, 't3', 1));
    expect(judge()).toMatchObject({
      sensitivity: { estimate: 0.75 },
      specificity: { estimate: 1, reviews: 1 },
    });
  });

  const opened = () =>
    pool({ maxErrorRate: 0.1 }).fold(
      ...ids(200).flatMap((id, index) => [
        served(id),
        says('judge', index % 25 > 0, id),
        says('ann', index % 50 > 0, id),
      ]),
    );

  test('shuts the gate when it begins to fail many answers, until reviewers clear them', () => {
    const fold = opened();
    expect(fold.pool().gate.status).toBe('holding');
    fold.fold(...ids(20, 'u').flatMap((id) => [served(id), says('judge', false, id)]));
    expect(fold.pool()).toMatchObject({
      gate: { status: 'tightened', threshold: 1 },
      warnings: [expect.stringMatching(/^An advisory grader/)],
    });
    fold.fold(...ids(25, 'v').flatMap((id) => [served(id), says('ann', true, id)]));
    expect(fold.pool().gate.status).toBe('holding');
  });

  test('that was a reviewer until now takes the evidence with it', () => {
    expect(
      opened()
        .fold(configured({ graders: { ann: { role: 'advisory' } } }))
        .pool().gate.threshold,
    ).toBe(1);
  });
});

test('with confirmErrors a sampled error counts at once, and is learnt only when it is confirmed', () => {
  const fold = pool({ confirmErrors: true }).fold(
    served('t'),
    says('ann', false),
    served('u', { review: false, abstained: true }),
    says('ann', false, 'u'),
  );
  expect([errorsOf(fold), idsFor(fold, { reviewer: 'bob' }), fold.observations()]).toEqual([
    1,
    ['t'],
    { a: 1 },
  ]);
  fold.fold(says('bob', true), says('cy', true));
  expect(fold.pool().gate).toMatchObject({
    errorRate: { estimate: 0 },
    pendingOpinions: 0,
    overturnRate: { estimate: 1, reviews: 1 },
  });
  expect(fold.pool().models[0].scores.accuracy).toBe(1);
});

test.each<[RegExp, (id: string, index: number) => LedgerEvent[]]>([
  [
    /^The sources "ann" and "bot" disagree.*"advisory"/,
    (id, i) => [served(id), says('bot', i % 9 > 0, id), says('ann', i % 4 > 0, id)],
  ],
  [/source "ann" were all graded right/, (id) => [served(id), says('ann', true, id)]],
  [/source "ann" were all graded wrong/, (id) => [served(id), says('ann', false, id)]],
  [/^Grades of 120 tasks match no prediction/, (id, i) => [served(id), says('ann', i % 4 > 0, `x${id}`)]],
  [
    /^Grades name the model "m-1".*"vendor\/m-1"/,
    (taskId) => [
      predicted([['vendor/m-1', 0.9]], { taskId }),
      graded([{ model: 'm-1', correct: true }], { taskId }),
    ],
  ],
  [
    /^Graders choose their own tasks/,
    (id, i) => [served(id, { review: i % 2 === 0 }), ...(i % 5 < 2 ? [says('ann', i % 3 > 0, id)] : [])],
  ],
])('the pool warns: %s', (warning, eventsOf) => {
  expect(
    pool()
      .fold(...ids(120).flatMap(eventsOf))
      .pool().warnings,
  ).toEqual([expect.stringMatching(warning)]);
});

describe('the list of reviews', () => {
  const all = ids(1500);
  const how = (index: number) => ({
    review: index % 3 === 0,
    abstained: index % 2 === 0,
    workload: index % 100 === 0 ? 'rare' : 'usual',
  });
  const fold = pool({ taskUrl: 'https://example.com/t?id={taskId}' }).fold(
    ...all.map((id, index) => served(id, how(index))),
    says('ann', true, 't2'),
    says('ann', true, 't3'),
    says('bob', false, 't3'),
  );
  const newest = (isIn: (index: number) => boolean) =>
    all.filter((_, index) => isIn(index) && index !== 2 && index !== 3).reverse();
  const expected = [
    't3',
    ...newest((index) => index % 3 === 0),
    ...newest((index) => index % 3 > 0 && index % 2 === 0),
  ];

  test.each([7, 1000])(
    'has second opinions, the sample and then abstentions, newest first, in pages of %i',
    (limit) => {
      expect(idsFor(fold, { limit })).toEqual(expected);
      expect(idsFor(fold, { limit, reviewer: 'cy' }).sort()).toEqual(expected.toSorted());
      expect(idsFor(fold, { limit, workload: 'rare' }).sort()).toEqual(
        newest((index) => index % 100 === 0).sort(),
      );
      expect(fold.reviews().waiting).toBe(expected.length);
    },
  );

  test('seldom gives three reviewers the same task', () => {
    const busy = pool().fold(...ids(300).map((id) => served(id)));
    let clashes = 0;
    for (let round = 0; round < 50; round++) {
      const taken = ['ann', 'bob', 'cy'].map(
        (reviewer) => says(reviewer, true, busy.reviews({ reviewer, limit: 1 }).reviews[0].taskId) as any,
      );
      clashes += 3 - new Set(taken.map(({ taskId }) => taskId)).size;
      busy.fold(...taken);
    }
    expect(clashes).toBeLessThan(5);
  });

  test('keeps an id as text in its address, and lets go of tasks that expire', () => {
    const small = pool({ maxTasks: 1, taskUrl: 'https://example.com/t?id={taskId}' });
    small.fold(served('gone', { review: false, abstained: true }), served('a&b=$&#/../<c>'));
    expect(small.reviews()).toMatchObject({
      waiting: 1,
      reviews: [{ url: 'https://example.com/t?id=a%26b%3D%24%26%23%2F..%2F%3Cc%3E' }],
    });
  });
});

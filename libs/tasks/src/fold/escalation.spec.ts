// A caller asks a cheap model, gets an abstention, asks a dearer one and selects again under the same id.
import { configured, graded, MemoryFold, predicted, selected } from '../testing/memory-fold';

const CHEAP: [string, number, string] = ['cheap', 0.6, 'A'];
const DEAR: [string, number, string] = ['dear', 0.9, 'B'];
const FIRST = { ...selected([CHEAP], 0), abstained: true };
const SECOND = selected([CHEAP, DEAR], 1);
const RIGHT = graded([{ correct: true }]);

test.each([
  ['adds a candidate', [FIRST, SECOND]],
  ['has only the new candidate', [FIRST, selected([DEAR], 0)]],
  ['is followed by a retry of the first', [FIRST, SECOND, FIRST]],
])('a second selection that %s replaces the first', (_, selections) => {
  const fold = new MemoryFold().fold(...selections, RIGHT);
  expect(fold.task()).toMatchObject({
    status: 'graded',
    selection: { model: 'dear', abstained: false, disputed: false },
    predictions: [
      { candidate: true, correct: null },
      { candidate: true, correct: true },
    ],
  });
  expect(fold.pool()).toMatchObject({ abstentionRate: 0, counts: { selections: 1 } });
});

test('the task then teaches what the last selection alone would have', () => {
  const outcome = graded([{ correctAnswer: 'B' }]);
  const [escalated, direct] = [[FIRST, SECOND], [SECOND]].map((events) =>
    new MemoryFold().fold(...events, outcome),
  );
  expect(escalated.task()).toEqual(direct.task());
  expect({ ...escalated.pool(), stateVersion: '' }).toEqual({ ...direct.pool(), stateVersion: '' });
});

describe('a selection that is no retry', () => {
  const sampled = (stated, index = 0, abstained = false) => ({
    ...selected(
      stated.map(([model, confidence, answer, cost = 1]) => [model, confidence, answer, { cost }]),
      index,
    ),
    abstained,
    sample: { reviewRate: 1, review: true },
  });
  const play = (...events) => new MemoryFold().fold(configured({ reviewRate: 1 }), ...events);
  const calls = ({ partition }: MemoryFold) =>
    Object.fromEntries(
      [...[...partition.pools.values()][0].record.models].map(([name, model]) => [name, model.calls]),
    );

  test.each([
    [
      'follows the grade, and adds a model',
      [sampled([CHEAP], 0, true), RIGHT, sampled([CHEAP, DEAR], 1)],
      { cheap: 1, dear: 1 },
    ],
    ['has another answer', [sampled([CHEAP]), RIGHT, sampled([['cheap', 0.6, 'B']])], { cheap: 2 }],
    ['has another cost', [sampled([CHEAP]), RIGHT, sampled([[...CHEAP, 9]])], { cheap: 2 }],
    [
      'asks one model again after an abstention',
      [sampled([CHEAP, DEAR], 1, true), sampled([CHEAP, ['dear', 0.9, 'C']], 1)],
      { cheap: 1, dear: 2 },
    ],
  ])('and %s is counted, sampled and paid for', (_, events, paid) => {
    const fold = play(...events, events.at(-1));
    expect(fold.pool()).toMatchObject({
      counts: { selections: 2, keptTasks: 1, openTasks: 1 },
      gate: { pendingReviews: 1, missedReviews: 0 },
    });
    expect(calls(fold)).toEqual(paid);
  });

  test('is what gets graded, whatever was stored before', () => {
    const second = sampled([['cheap', 0.6, 'B'], DEAR]);
    for (const first of [sampled([CHEAP]), predicted([CHEAP])]) {
      const fold = play(first, second, graded([{ correctAnswer: 'A' }]));
      expect(fold.pool().gate.errorRate).toMatchObject({ estimate: 1, reviews: 1 });
    }
  });

  test('leaves a missed review where it replaces an accepted answer, and the pool warns of many', () => {
    const fold = play(...Array.from({ length: 12 }, (_, index) => sampled([['cheap', 0.6, `${index}`]])));
    expect(fold.pool()).toMatchObject({
      gate: { missedReviews: 11 },
      warnings: [expect.stringMatching(/^Task ids are being reused/)],
    });
  });
});

import { decodeEvent, encodeEvent, type LedgerEvent } from '#formats';
import { graded, MemoryFold, predicted } from '../testing/memory-fold';

const throughLedger = (event: LedgerEvent) => decodeEvent(encodeEvent(event)) as LedgerEvent;

function gradedTasks(
  confidences: (number | null)[],
  workloadOf: (index: number) => string = () => 'w',
  first = 0,
) {
  return confidences.flatMap((confidence, index) => {
    const where = { taskId: `t-${first + index}`, workload: workloadOf(index), imported: true };
    return [
      predicted([['m', confidence]], where),
      graded([{ model: 'm', correct: confidence === null }], where),
    ];
  });
}

test('signals, a cost and a missing confidence pass through the ledger and the store', () => {
  const signals = JSON.parse('{"token": -0.5, "__proto__": 4, "gone": null}');
  const event = predicted([
    ['a', null, 'A', { signals, cost: 0 }],
    ['b', 0.5],
  ]);
  const [a, b] = new MemoryFold().fold(throughLedger(event)).restart().task().predictions;
  expect(a).toMatchObject({ confidence: null, cost: 0 });
  expect(JSON.stringify(a.signals)).toBe('{"__proto__":4,"token":-0.5}');
  expect([b.confidence, b.signals, b.cost]).toEqual([0.5, {}, null]);
});

test('a repeat is a duplicate whatever the order of its signals, and other signals are a conflict', () => {
  const withSignals = (signals) => predicted([['a', null, 'A', { signals }]]);
  const fold = new MemoryFold().fold(
    withSignals({ x: 1, y: 2 }),
    withSignals({ y: 2, z: null, x: 1 }),
    withSignals({ x: 3 }),
  );
  fold.restart().fold(withSignals({ x: 3 }), predicted([['a', 0, 'A', { signals: { x: 1, y: 2 } }]]));
  expect(fold.eventCounts).toMatchObject({ duplicates: 2, conflicts: 2 });
  expect(fold.task().conflicts).toMatchObject([
    { kind: 'prediction', confidence: null, signals: { x: 3 } },
    { kind: 'prediction', confidence: 0 },
  ]);
});

test('a cost may come with either copy of a prediction, and a second cost is a conflict', () => {
  const costing = (cost?: number) => predicted([['a', 0.5, 'A', { cost }]]);
  const fold = new MemoryFold().fold(costing()).fold(costing(2)).restart().fold(costing(), costing(3));
  expect(fold.task()).toMatchObject({ predictions: [{ cost: 2 }], conflicts: [{ cost: 3 }] });
});

test('a prediction with no confidence counts in every score but the raw ones', () => {
  const { models, workloads } = new MemoryFold().fold(...gradedTasks([null, 0.8, null, null])).pool();
  expect(models[0]).toMatchObject({ observations: 4, withoutConfidence: 3 });
  const { scores } = models[0];
  expect(scores).toMatchObject({
    samples: 4,
    withoutConfidence: 3,
    accuracy: 0.75,
    raw: { ece: 0.8, overconfidence: 0.8 },
  });
  expect(scores.calibrated.bins.reduce((sum, { count }) => sum + count, 0)).toBe(4);
  expect(workloads).toMatchObject([{ samples: 4, withoutConfidence: 3, accuracy: 0.75, confidence: 0.8 }]);
});

test('a model that never states a confidence has no raw scores', () => {
  const fold = new MemoryFold().fold(...gradedTasks(Array(50).fill(null)));
  expect(fold.pool()).toMatchObject({
    models: [{ scores: { raw: null } }],
    workloads: [{ confidence: null }],
  });
  expect(fold.history().models[0].points).toMatchObject([{ samples: 50, raw: null }]);
  expect(fold.task('t-49').predictions[0].calibrated).toBeGreaterThan(0.8);
});

describe('past the limit on workloads', () => {
  const tasks = (length: number, workloadOf: (index: number) => string, first = 0) =>
    gradedTasks(Array(length).fill(0.9), workloadOf, first);
  const samplesOf = (fold: MemoryFold) =>
    new Map(fold.pool().workloads.map(({ workload, samples }) => [workload, samples]));

  test('idle ones make room for new ones, and no sample is lost', () => {
    const fold = new MemoryFold().fold(...tasks(128, (index) => `old-${index % 64}`));
    const samples = samplesOf(fold.restart().fold(...tasks(90, (index) => `new-${index % 10}`, 128)));
    expect(samples.size).toBe(65);
    expect([samples.get('new-0'), samples.get('new-9'), samples.get(null)]).toEqual([9, 9, 20]);
    expect([samples.has('old-9'), samples.has('old-10')]).toEqual([false, true]);
  });

  test('a flood of one-off labels pushes out none in real use', () => {
    const fold = new MemoryFold().fold(
      ...tasks(80, (index) => `real-${index % 40}`),
      ...tasks(200, (index) => `uuid-${index}`, 80),
    );
    expect([...samplesOf(fold).keys()].filter((name) => name?.startsWith('real'))).toHaveLength(40);
  });
});

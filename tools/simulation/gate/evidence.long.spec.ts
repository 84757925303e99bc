// What a pool shows of itself, against the truth. All traffic here is simulated.
import { seededRandom, simulate, takeTasks } from '#core';
import { lookUpReport } from '#tasks';
import { FoldedPool, NAME } from './folded-pool';
import { Team } from './team';

const CAREFUL = { reviewers: 'prompt', callers: 'careful' } as const;

test("a report's interval covers the truth about 95% of the time, with a review rate that changes", () => {
  const runs = 120;
  let covered = 0;
  for (let seed = 1; seed <= runs; seed++) {
    const [pool, random] = [new FoldedPool({}), seededRandom(seed)];
    const team = new Team(pool, seed, CAREFUL);
    let wrong = 0;
    for (const [reviewRate, errors] of [
      [0.1, 0.2],
      [0.4, 0.04],
    ]) {
      pool.configure({ reviewRate, frozen: true });
      for (let task = 0; task < 300; task++) {
        const candidates = [{ model: 'a', confidence: 0.9, answer: 'A' }];
        wrong += Number(!team.work({ workload: null, candidates, grades: [random() >= errors] }).isRight);
      }
    }
    const { low, high } = pool.ask((view) => lookUpReport(view, NAME, {})).errorRate;
    covered += Number(low <= wrong / 600 && wrong / 600 <= high);
  }
  expect(covered / runs).toBeGreaterThanOrEqual(0.92);
  expect(covered / runs).toBeLessThan(1);
});

function afterChange(count: number, change: (candidate: any, index: number) => object, settings = {}) {
  const models = Array.from({ length: count }, (_, place) => ({
    model: `m${place}`,
    accuracy: 0.85,
    confidence: 0.85,
    insight: 0.4,
  }));
  const tasks = takeTasks(
    simulate(3, (index) => ({ workload: index % 2 ? 'sums' : 'code', kind: 'choice', models })),
    1300,
  );
  const pool = new FoldedPool(settings);
  const team = new Team(pool, 1, { ...CAREFUL, reviewers: 'maxErrorRate' in settings ? 'prompt' : 'absent' });
  for (const [index, task] of tasks.entries()) {
    const [first, ...others] = task.candidates;
    if (index === 1000) team.habits = { ...CAREFUL, reviewers: 'absent' };
    team.work({ ...task, candidates: [{ ...first, ...(index >= 1000 && change(first, index)) }, ...others] });
  }
  return pool.view();
}
const aThirdWrong = (_: object, index: number) => (index % 3 === 0 ? { answer: 'E' } : {});

test.each<[string, number, typeof aThirdWrong, object[]]>([
  ['nothing', 4, () => ({}), []],
  ['the model', 4, aThirdWrong, [{ basis: 'agreement', direction: 'overconfident', models: ['m0'] }]],
  ['both of two models', 2, aThirdWrong, [{ basis: 'agreement', models: ['m0', 'm1'] }]],
  [
    'the workload',
    4,
    (_, index) => (index % 4 === 1 ? { answer: 'E' } : {}),
    [{ models: ['m0'], workloads: ['sums'] }],
  ],
  [
    'a model that has turned sure',
    1,
    () => ({ confidence: 0.99 }) as object,
    [{ basis: 'confidence', detail: expect.stringMatching(/from 83% to 8[5-9].*no grade/) }],
  ],
])('with no grades, an alarm names %s', (_, count, change, alarms) => {
  expect(afterChange(count, change).drift.latest).toMatchObject(alarms);
});

test('such an alarm shuts the gate until reviews come, and the owner is told', () => {
  const settings = { maxErrorRate: 0.1, reviewRate: 0.1 };
  expect(afterChange(4, () => ({}), settings).gate.status).toBe('holding');
  const { gate, warnings } = afterChange(4, aThirdWrong, settings);
  expect(gate).toMatchObject({ status: 'tightened', threshold: 1 });
  expect(warnings).toContainEqual(
    expect.stringMatching(/^The agreement of "m0" with the other models has gone from/),
  );
});

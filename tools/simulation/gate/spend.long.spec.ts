// All traffic is simulated.
import { FoldedPool } from './folded-pool';
import { COST_HABITS, playSpend } from './spend';

test.each(COST_HABITS)('the spend is true, and within the budget, with %s', (habit) => {
  expect(playSpend(1, habit)).toBeUndefined();
});

test('the mean spend counts every model, however many there are', () => {
  const pool = new FoldedPool({});
  const candidates = Array.from({ length: 100 }, (_, index) => ({
    model: `m${index}`,
    answer: 'A',
    cost: 1,
  }));
  pool.select({ taskId: 't', candidates });
  expect(pool.view().cascade!.meanSpend).toBe(100);
});

test('a cost that comes late, by itself, takes the place of the listed price once', () => {
  const pool = new FoldedPool({ budget: 5, models: { a: { cost: 2 } } });
  pool.select({ taskId: 't', candidates: [{ model: 'a', answer: 'A' }] });
  expect(pool.view().cascade!.meanSpend).toBe(2);
  for (let copy = 0; copy < 2; copy++) pool.predict({ taskId: 't', model: 'a', cost: 3 });
  expect(pool.view()).toMatchObject({
    cascade: { meanSpend: 3, models: [{ shareOfTasks: 1 }] },
    counts: { conflicts: 0 },
  });
});

test('ten times the budget is a warning within a few dozen tasks', () => {
  const pool = new FoldedPool({ budget: 1 });
  const candidates = [
    { model: 'a', cost: 0.5 },
    { model: 'b', cost: 9.5 },
  ];
  for (let task = 0; task < 30; task++) pool.select({ taskId: `t${task}`, candidates });
  expect(pool.view().warnings).toEqual([expect.stringMatching(/overspent/)]);
});

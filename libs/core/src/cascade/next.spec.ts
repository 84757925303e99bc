import { nextStep, NO_PLAN, type Plan } from './next';

const PLAN: Plan = {
  steps: [
    { models: ['a'], below: 1 },
    { models: ['b', 'c'], below: 0.85 },
    { models: ['d'], below: 0.6, above: 0.05 },
  ],
  reserves: ['e', 'f', 'g'],
  exploreRate: 0,
  trials: [],
  barred: [],
};
const ALL = [...'abcdefg'];
const SETTINGS = { budget: 1, maxRounds: 4 };

function next(asked: string, probability: number, available = ALL, settings = SETTINGS): string {
  const candidates = [...asked].map((model) => ({ model }));
  return nextStep(PLAN, settings, {
    taskId: 't',
    candidates,
    certainty: () => probability,
    available,
  }).next.join('');
}

it.each([
  ['', 0, 'a'],
  ['a', 0.85, ''],
  ['a', 0.84, 'bc'],
  ['abc', 0.7, ''],
  ['abc', 0.5, 'd'],
  ['abc', 0.04, ''],
  ['abcd', 0.1, ''],
])('after "%s" at %f, asks "%s"', (asked, probability, expected) => {
  expect(next(asked, probability)).toBe(expected);
});

it.each([
  ['', 'bcdefg', 'bc'],
  ['', 'cdefg', 'c'],
  ['a', 'defg', 'd'],
  ['ab', 'defg', 'd'],
  ['a', 'efg', ''],
  ['', '', ''],
])('after "%s", with only "%s" available, asks "%s"', (asked, available, expected) => {
  expect(next(asked, 0.5, [...available])).toBe(expected);
});

it.each([2, 3, 4])('ends within %i rounds, whichever models fail', (maxRounds) => {
  for (let failing = 0; failing < 1 << ALL.length; failing++) {
    let [asked, available, rounds] = ['', ALL, 0];
    for (let models; (models = next(asked, 0.1, available, { budget: 1, maxRounds })); rounds++) {
      asked += [...models].filter((model) => !(failing & (1 << ALL.indexOf(model)))).join('');
      available = available.filter((model) => !models.includes(model));
    }
    expect(rounds).toBeLessThanOrEqual(maxRounds);
    expect(asked === '').toBe(failing === (1 << ALL.length) - 1);
  }
});

it('explores its share of tasks, and the same ones on a retry', () => {
  const plan = { ...PLAN, exploreRate: 0.1 };
  const steps = () =>
    Array.from({ length: 2000 }, (_, id) =>
      nextStep(plan, SETTINGS, { taskId: `${id}`, candidates: [], available: ALL }),
    );
  const explored = steps().filter((step) => step.explored);
  expect(explored.length / 2000).toBeCloseTo(0.1, 1);
  expect(explored.every((step) => step.next.length === ALL.length)).toBe(true);
  expect(steps()).toEqual(steps());
});

it('asks every model with no budget, and the cheapest listed one with no plan and no id', () => {
  const task = { candidates: [], available: ALL };
  expect(nextStep(PLAN, { budget: null, maxRounds: 4 }, task).next).toEqual(ALL);
  const models = new Map(Object.entries({ c: { cost: 2 }, d: { cost: 1 } }));
  expect(nextStep(NO_PLAN, { ...SETTINGS, models }, task).next).toEqual(['d']);
});

it('holds the budget by the listed prices while there is no plan', () => {
  const prices = { a: 0.1, b: 0.4, c: 12 };
  const models = new Map(Object.entries(prices).map(([model, cost]) => [model, { cost }]));
  const asked = Array.from({ length: 4000 }, (_, id) =>
    nextStep(NO_PLAN, { ...SETTINGS, models }, { taskId: `${id}`, candidates: [], available: ALL }),
  ).flatMap(({ next }) => next);
  expect(new Set(asked)).toEqual(new Set('abc'));
  expect(asked.reduce((sum, model) => sum + prices[model], 0) / 4000).toBeLessThan(1.05);
});

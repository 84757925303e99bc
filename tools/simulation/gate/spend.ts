// Callers run a cascade, and report its costs well or badly. The oracle knows what each call really cost.
import { seededRandom, simulate } from '#core';
import { FoldedPool } from './folded-pool';

export const COST_HABITS = [
  'true-costs',
  'dear-model-sends-none',
  'dear-model-sends-zero',
  'costs-come-late',
  'ids-reused-as-prices-rise',
  'another-unit-at-first',
  'one-wrong-first-cost',
] as const;
export type CostHabit = (typeof COST_HABITS)[number];

const BUDGET = 0.002;
const MODELS = [
  { model: 'dear', accuracy: 0.9, price: 0.01 },
  { model: 'fair', accuracy: 0.75, price: 0.001 },
  { model: 'tiny', accuracy: 0.5, price: 0.0001 },
];
const TASKS = 1500;
const LAST_TASKS = 500;
const COSTS_LATE_BY = 20;
const IDS_IN_USE = 100;

/** Returns the first promise that is broken. */
export function playSpend(
  seed: number,
  habit: CostHabit = COST_HABITS[Math.floor(seededRandom(seed)() * COST_HABITS.length)],
): string | undefined {
  const listed = Object.fromEntries(MODELS.map(({ model, price }) => [model, { cost: price }]));
  const pool = new FoldedPool({
    budget: BUDGET,
    ...(habit === 'dear-model-sends-zero' && { models: listed }),
  });
  const models = MODELS.map(({ model, accuracy }) => ({ model, accuracy, confidence: 0.85, insight: 0.6 }));
  const tasks = simulate(seed, () => ({ workload: 'w', kind: 'choice', models }));
  const [spent, right]: number[][] = [[], []];
  const late: Parameters<FoldedPool['predict']>[] = [];
  let isWarned = false;

  for (let index = 0; index < TASKS; index++) {
    const { candidates, grades } = tasks.next().value;
    const isReusing = habit === 'ids-reused-as-prices-rise';
    const taskId = `${seed}-${isReusing ? index % IDS_IN_USE : index}`;
    const trueCost = (model: string): number =>
      listed[model].cost * (isReusing ? 1 + (2 * index) / TASKS : 1);
    const statedCost = (model: string): number | undefined => {
      if (habit === 'costs-come-late' || (habit === 'dear-model-sends-none' && model === 'dear'))
        return undefined;
      if (habit === 'dear-model-sends-zero' && model === 'dear') return 0;
      const isWrong =
        habit === 'another-unit-at-first'
          ? index < 200
          : habit === 'one-wrong-first-cost' && index === 0 && model === 'fair';
      return trueCost(model) * (isWrong ? 1000 : 1);
    };
    const asked: string[] = [];
    const sent = () =>
      candidates
        .filter(({ model }) => asked.includes(model))
        .map(({ model, confidence, answer }) => ({ model, confidence, answer, cost: statedCost(model) }));
    const select = () =>
      pool.select({ taskId, candidates: sent(), available: MODELS.map(({ model }) => model) });
    let choice = select();
    for (; choice.next.length > 0; choice = select()) asked.push(...choice.next);
    const gradeOf = (model: string): boolean => grades[candidates.findIndex((each) => each.model === model)];
    pool.grade(...asked.map((model) => ({ taskId, model, correct: gradeOf(model) })));
    spent.push(asked.reduce((sum, model) => sum + trueCost(model) / BUDGET, 0));
    right.push(Number(gradeOf(sent()[choice.selected!].model)));
    if (
      habit === 'costs-come-late' &&
      late.push(sent().map((each) => ({ ...each, taskId, cost: trueCost(each.model) }))) > COSTS_LATE_BY
    )
      pool.predict(...late.shift()!);
    if (index % 100 === 99) isWarned ||= pool.view().warnings.some((warning) => /cost|price/.test(warning));
  }

  const mean = (values: number[]): number => values.reduce((sum, each) => sum + each) / values.length;
  const [reported, recent] = [pool.view().cascade!.meanSpend! / BUDGET, mean(spent.slice(-2 * LAST_TASKS))];
  const isMisstated = habit === 'another-unit-at-first' || habit === 'one-wrong-first-cost';
  if (mean(spent) > 1.08)
    return `The budget holds with ${habit}: ${mean(spent).toFixed(2)} budgets were spent.`;
  if (!isMisstated && Math.abs(reported - recent) > 0.15)
    return `The pool reports what was spent with ${habit}: it says ${reported.toFixed(2)} budgets, against ${recent.toFixed(2)}.`;
  // The cheapest model alone is right on half. Where prices have risen, the budget buys too little more to tell.
  if (habit !== 'ids-reused-as-prices-rise' && mean(right.slice(-LAST_TASKS)) < 0.63)
    return `No wrong price lasts with ${habit}.`;
  return habit.startsWith('dear-model') && !isWarned ? `The owner is warned of ${habit}.` : undefined;
}

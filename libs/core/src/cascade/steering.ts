// Holds the budget: takes from the ladder the rung that the pool can pay for, given what it has spent so far.
import { type Split, split } from './allowance';
import { type CascadeSettings, NO_PLAN } from './next';
import { parametersOf } from './parameters';
import { modelsOnOffer, namesOnOffer, needsTrial, type PricedModel } from './prices';
import { sampleSize } from './sample';
import type { Cascade, Meters } from './state';

/** In budgets. They bound what a quiet spell can save up, and what one absurd cost can run up. */
const MOST_CREDIT = 100;
const MOST_DEBT = 1000;
const MOST_RESERVE = 30;

export function addDebt(meters: Meters, budget: number, amount: number): void {
  meters.debt = Math.max(-MOST_CREDIT * budget, Math.min(MOST_DEBT * budget, meters.debt + amount));
}

/** How many of the sample's tasks speak for the model of which it says least. */
export function fewestRows({ meters, sample }: Cascade, models: readonly PricedModel[]): number {
  return Math.min(
    sampleSize(sample),
    meters.kept - Math.max(meters.alarmedAt, ...models.map(({ since }) => since)),
  );
}

export function splitOf(
  cascade: Cascade,
  settings: CascadeSettings,
  models: readonly PricedModel[],
  allowed: number,
): Split {
  const prices = models.map(({ price }) => price);
  // Once there is a plan, a model that is new or has changed needs fewer rows than an empty sample does.
  const rows = Math.min(sampleSize(cascade.sample), 3 * fewestRows(cascade, models) + 20);
  return split(parametersOf(settings), prices, rows, allowed);
}

export function choosePlan(cascade: Cascade, settings: CascadeSettings, budget: number): void {
  const { steering } = parametersOf(settings);
  const { meters } = cascade;
  const { ladder } = cascade.strategy;
  const models = modelsOnOffer(cascade, settings);
  if (models.length === 0 || ladder.length === 0) return void (cascade.plan = NO_PLAN);

  const all = models.reduce((sum, { price }) => sum + price, 0);
  const reserve = Math.max(
    0,
    Math.min(steering.reserveExplorations * (all - budget), MOST_RESERVE * (budget - models[0].price)),
  );
  const owed = meters.debt + reserve;
  const allowed = budget < models[0].price ? budget : budget - owed / steering.repaymentTasks;
  const { exploreRate, planCost } = splitOf(cascade, settings, models, allowed);
  // The rungs on either side take turns: the cheaper while anything is owed.
  const above = ladder.findIndex(({ cost }) => cost > planCost);
  const rung = ladder.at(above <= 0 || owed < 0 ? above : above - 1)!;
  // What the dearest rung leaves unspent explores too, since asking every model is the most accurate plan.
  const spare = above < 0 && rung.cost < all ? (allowed - rung.cost) / (all - rung.cost) : 0;

  const usable = models.map(({ model }) => model);
  const offered = namesOnOffer(cascade, settings);
  const plan = {
    steps: rung.steps,
    reserves: usable.filter((model) => !rung.steps.some((step) => step.models.includes(model))),
    exploreRate: Number(Math.min(1, Math.max(exploreRate, spare)).toPrecision(2)),
    trials: offered.filter((model) => needsTrial(cascade, settings, model)),
    barred: offered.filter((model) => !usable.includes(model)),
  };
  meters.rungCost = rung.cost;
  meters.rungAccuracy = rung.accuracy;
  if (JSON.stringify(plan) !== JSON.stringify(cascade.plan)) cascade.plan = plan;
}

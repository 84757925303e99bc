import { describeCascade, isUnpriced, readPrice } from '#core';
import { listOf } from '../queries/wording';
import type { Pool } from '../storage/pool';

/** A budget bounds a mean, which wanders a little. A debt of so many budgets shows a sudden excess sooner. */
const OVERSPEND = 1.1;
const SETTLED_AFTER_TASKS = 400;
const LARGE_DEBT = 100;
/** One call may be far from the listed price. */
const SEVERAL_COSTS = 2.5;

const amount = (value: number): number => Number(value.toPrecision(3));

export const COST_WARNINGS = {
  'over-budget'({ cascade: { state }, record: { settings } }: Pool): string[] {
    const { budget } = settings;
    if (budget === null) return [];
    const { note, meanSpend } = describeCascade(state, settings);
    if (note !== null) return [`${note} Raise the budget, or check the unit of the costs.`];
    const { debt, live } = state.meters;
    if (debt < LARGE_DEBT * budget && (live < SETTLED_AFTER_TASKS || meanSpend! <= OVERSPEND * budget))
      return [];
    return [
      `The budget of ${budget} a task is overspent, by ${amount(Math.max(debt, (meanSpend! - budget) * live))} lately. Check whether a price has risen, or callers ask models that the plan did not name.`,
    ];
  },

  'price-unknown'({ cascade: { state }, record: { settings } }: Pool): string[] {
    const models = [...state.strategy.members.keys()].filter((model) => isUnpriced(state, settings, model));
    const consequence = settings.budget === null ? '' : 'no plan asks it, and ';
    return models.length === 0
      ? []
      : [
          `The model ${listOf(models)} sends no cost and has no listed price, so ${consequence}the spend counts it at the dearest known price. Send its cost, or list it under models.`,
        ];
  },

  'price-doubtful': ({ cascade: { state }, record: { settings } }: Pool): string[] =>
    [...state.strategy.members].flatMap(([model, { slot }]) => {
      const { seen, listed, doubt } = readPrice(state, settings, model);
      if (!doubt || state.meters.bySlot[slot].priceWeight < SEVERAL_COSTS) return [];
      return `The model ${listOf([model])} sends costs of about ${amount(seen!)}, and is listed at ${listed}. The higher is counted. Correct its costs or their unit, or its price under models.`;
    }),
};

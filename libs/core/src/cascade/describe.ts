// The cascade as a pool's look-up shows it.
import type { CascadeSettings, Step } from './next';
import { modelsOnOffer, priceOf } from './prices';
import type { Cascade } from './state';

export interface ModelUse {
  readonly model: string;
  /** What a call is expected to cost. */
  readonly cost: number;
  readonly shareOfTasks: number;
  readonly shareOfSpend: number;
}

/** Means and shares span about the last 1,000 live tasks. */
export interface CascadeSummary {
  /** Such as "ask A; below 0.85 ask B". */
  readonly plan: string;
  readonly steps: readonly Step[];
  readonly budget: number | null;
  /** Of a task, exploration included. Null before the first live task. */
  readonly meanSpend: number | null;
  /** What the explored tasks say that the plan gets right. Null while there are too few. */
  readonly expectedAccuracy: number | null;
  readonly exploration: {
    /** The share of tasks that now get every model. */
    readonly rate: number;
    /** What that has added to the mean cost of a task. */
    readonly meanSpend: number;
    readonly shareOfSpend: number;
  };
  /** The dearest in all comes first. */
  readonly models: readonly ModelUse[];
  readonly note: string | null;
}

function inWords(steps: readonly Step[]): string {
  return steps
    .map(({ models, below, above }, at) => {
      const ask = `ask ${models.join(' and ')}`;
      if (above) return below === 1 ? `above ${above} ${ask}` : `from ${above} to ${below} ${ask}`;
      return at === 0 ? ask : below === 1 ? `then ${ask}` : `below ${below} ${ask}`;
    })
    .join('; ');
}

const shareOf = (part: number, whole: number): number => (whole > 0 ? Math.min(1, part / whole) : 0);

/** Needs no sample. */
export function describeCascade(cascade: Omit<Cascade, 'sample'>, settings: CascadeSettings): CascadeSummary {
  const { meters, plan, strategy } = cascade;
  const { budget } = settings;
  const { spend, bySlot } = meters;
  const asksAll = budget === null || plan.exploreRate === 1;
  const unreached = plan.steps.findIndex(({ below }) => below === 0);
  const steps = asksAll ? [] : plan.steps.slice(0, unreached < 0 ? undefined : unreached);
  const cheapest = modelsOnOffer(cascade, settings).at(0);
  return {
    plan: asksAll ? 'ask every available model' : inWords(steps),
    steps,
    budget,
    meanSpend: meters.live > 0 ? spend / meters.live : null,
    expectedAccuracy: asksAll ? null : meters.rungAccuracy,
    exploration: {
      rate: budget === null ? 0 : plan.exploreRate,
      meanSpend: meters.live > 0 ? meters.explorationSpend / meters.live : 0,
      shareOfSpend: shareOf(meters.explorationSpend, spend),
    },
    models: [...strategy.members]
      .map(([model, { slot }]) => ({
        model,
        cost: priceOf(cascade, settings, model),
        shareOfTasks: shareOf(bySlot[slot].calls, meters.live),
        shareOfSpend: shareOf(bySlot[slot].spend, spend),
      }))
      .sort((a, b) => b.shareOfSpend - a.shareOfSpend),
    note:
      budget !== null && cheapest && budget < cheapest.price
        ? `The budget, ${budget}, is below the cost of the cheapest model, ${cheapest.model}, which is ${Number(cheapest.price.toPrecision(3))}. Only that model is asked, and the budget is overspent.`
        : null,
  };
}

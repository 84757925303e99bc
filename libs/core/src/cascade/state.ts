// What the cascade holds for a pool, in pieces that are stored apart because they change at different rates.
import { NO_PLAN, type Plan, type Step } from './next';
import type { Sample } from './sample';

/** A plan's steps at one level of spending, with the mean cost and accuracy that the sample gave them. */
export interface Rung {
  readonly steps: readonly Step[];
  readonly cost: number;
  /** Null before there is a sample to judge by. */
  readonly accuracy: number | null;
}

export interface Member {
  /** Where the model is in the meters and in the sample. */
  readonly slot: number;
  /** The sample's tasks before this one say nothing about the model: it was not there, or has changed since. */
  readonly since: number;
}

export interface Strategy {
  readonly members: ReadonlyMap<string, Member>;
  /** Cheapest first. Empty with no budget. */
  readonly ladder: readonly Rung[];
}

export interface ModelMeters {
  /** The mean of its stated costs, the decayed number of them, and `tasks` at the latest. */
  price: number;
  priceWeight: number;
  pricedAt: number;
  /** How many costs in a row were far above its price, or, below 0, far under it. */
  outliers: number;
  /** How many of its calls in a row came with no cost. */
  unpriced: number;
  /** Its price when the ladder was built. 0 if it was not on offer, so that its return counts as a new price. */
  plannedPrice: number;
  /** For how many tasks in a row it has not been offered. */
  absence: number;
  /** While it is in the first step: a fast and a slow mean of its answers' probability, and how many they span. */
  lately: number;
  usually: number;
  watched: number;
  /** Decayed sums over live tasks. */
  calls: number;
  spend: number;
}

export interface Meters {
  /** Tasks seen, imported ones included. */
  tasks: number;
  /** Tasks ever put in the sample. */
  kept: number;
  /** The values of `tasks` and `kept` when the ladder was last built. */
  plannedAt: number;
  plannedOn: number;
  /** The value of `kept` when a model was last seen to change. Exploring goes on from there as for a new model. */
  alarmedAt: number;
  /** The budget that `debt` was run up under. */
  budget: number | null;
  /** Spending beyond the budget. Below 0 it is a credit. */
  debt: number;
  /** Decayed sums over live tasks: their number, their cost, and what exploring cost beyond the plan. */
  live: number;
  spend: number;
  explorationSpend: number;
  /** The cost and accuracy of the rung in force. */
  rungCost: number;
  rungAccuracy: number | null;
  bySlot: ModelMeters[];
}

export interface Cascade {
  /** Changed in place by every task. */
  meters: Meters;
  /** All that the selector needs. Replaced, never changed in place, and at most once in 16 tasks as a rule. */
  plan: Plan;
  /** Replaced when the ladder is rebuilt, or a model comes or goes. */
  strategy: Strategy;
  /** A chunk is replaced when one of its tasks is added or graded. */
  sample: Sample;
}

export function initialCascade(): Cascade {
  return {
    meters: {
      tasks: 0,
      kept: 0,
      plannedAt: 0,
      plannedOn: 0,
      alarmedAt: 0,
      budget: null,
      debt: 0,
      live: 0,
      spend: 0,
      explorationSpend: 0,
      rungCost: 0,
      rungAccuracy: null,
      bySlot: [],
    },
    plan: NO_PLAN,
    strategy: { members: new Map(), ladder: [] },
    sample: new Map(),
  };
}

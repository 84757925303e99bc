// A weight that few tasks touch, such as a workload's. It is held apart from its filter, with a variance and no
// covariances, so that a task costs the same however many of them there are.

export type SparseWeight = [mean: number, variance: number];

/** Its mean starts at 0, unless that is given beside it. */
export interface SparsePrior {
  readonly variance: number;
  /** The share of the prior's variance that comes back with each task. */
  readonly forgetting: number;
  /** How much of the extra process noise after a shift reaches it, from 0 to 1. */
  readonly shiftSensitivity: number;
}

/** A weight, and the feature or gradient that it multiplies. */
export type Term = readonly [weight: SparseWeight, value: number];

export function newWeight({ variance }: SparsePrior): SparseWeight {
  return [0, variance];
}

export function sumOf(terms: readonly Term[]): number {
  let sum = 0;
  for (let i = 0; i < terms.length; i++) sum += terms[i][0][0] * terms[i][1];
  return sum;
}

/** How much doubt returns to the weights that a task touches. */
export interface ProcessNoise {
  readonly tasks: number;
  readonly extraNoise: number;
}

export function addSparseNoise(
  weight: SparseWeight,
  prior: SparsePrior,
  { tasks, extraNoise }: ProcessNoise,
): void {
  const share = Math.min(1, prior.forgetting * tasks + prior.shiftSensitivity * extraNoise);
  weight[1] += share * (prior.variance - weight[1]);
}

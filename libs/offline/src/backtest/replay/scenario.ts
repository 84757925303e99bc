// How a log is played: the pool's settings, and which grades come back when.
import { UsageError } from '#api';
import { type Feedback, revealAll, revealReviewed, revealSample, revealSelected } from '#core';
import type { PoolSettings } from '#core/schema';
import type { OnlineMethod } from '../method-names';

export const REVEALS = {
  all: revealAll,
  chosen: revealSelected,
  review: revealReviewed,
  sample: revealSample,
} satisfies Record<string, Feedback>;

/** A pool's default. */
export const MAX_ROUNDS = 4;

export interface Scenario {
  feedback: keyof typeof REVEALS;
  /** A task's outcome is revealed after this many more tasks have been scored. */
  delay: number;
  /** So many tasks come first as imported history, which is learnt and not scored. Null if none was asked for. */
  history: number | null;
  maxErrorRate: number | null;
  errorTargetScope: PoolSettings['errorTargetScope'];
  reviewRate: number | null;
  /** The mean cost of a task. With it the cascade is played. */
  budget: number | null;
}

/** Fills in the defaults, and refuses what a pool could not do. */
export function scenarioOf(options: Partial<Scenario> & { method?: OnlineMethod }): Scenario {
  const { method = 'joint', delay = 0, history = null, maxErrorRate = null, reviewRate = null } = options;
  const {
    budget = null,
    errorTargetScope = 'pool',
    feedback = reviewRate === null ? 'all' : 'review',
  } = options;
  if (maxErrorRate !== null && reviewRate === null) {
    throw new UsageError(
      '--max-error needs --review-rate, since only a random sample of the accepted answers shows how many are wrong. ' +
        'Try --review-rate 0.1, or 1 if every task gets graded.',
    );
  }
  if (errorTargetScope === 'workload' && reviewRate === null)
    throw new UsageError(
      '--scope workload needs --review-rate, such as 0.1. Add --max-error to choose the target.',
    );
  if (maxErrorRate !== null && method !== 'joint')
    throw new UsageError(`--max-error needs a probability, which joint gives and ${method} does not.`);
  if (budget !== null && method !== 'joint')
    throw new UsageError(`--budget needs a probability, which joint gives and ${method} does not.`);
  if (reviewRate === null && (feedback === 'review' || feedback === 'sample'))
    throw new UsageError(
      `--feedback ${feedback} needs --review-rate, the share of tasks in the review sample.`,
    );
  return { feedback, delay, history, maxErrorRate, errorTargetScope, reviewRate, budget };
}

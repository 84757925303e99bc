// The review sample, and what a grade can be used for, given how its task came to be graded.
import { hash } from 'node:crypto';
import type { GateParameters } from './parameters';

/** A number from 0 up to 1 that looks random, and is the same for a task on every retry and replica. */
export function drawFor(purpose: string, taskId: string): number {
  return parseInt(hash('sha256', `${purpose}\t${taskId}`).slice(0, 8), 16) / 0x1_0000_0000;
}

export function isInSample(taskId: string | undefined, reviewRate: number | null): boolean {
  return taskId !== undefined && reviewRate !== null && drawFor('review', taskId) < reviewRate;
}

/** A selection as it was served by a pool with a review rate. */
export interface Served {
  /** Of the selected answer. Null under a method that gives none. */
  readonly probability: number | null;
  readonly abstained: boolean;
  readonly reviewRate: number;
  readonly review: boolean;
}

export interface GradeUse {
  /** Whether the task is a fair draw from all tasks, and so may enter the scores and the drift test. */
  readonly isScored: boolean;
  /** As in `TrainingExample`. 0 means that nothing is learnt. */
  readonly importance: number;
}

/** For a task that the pool had no review rate for. */
export const ORDINARY: GradeUse = { isScored: true, importance: 1 };

/** Decayed counts of the abstentions that have been graded, and of those among them that were in the sample. */
export interface GradedAbstentions {
  all: number;
  sampled: number;
}

export function countGradedAbstention(
  { abstentionDecay }: GateParameters,
  graded: GradedAbstentions,
  { review }: Served,
): void {
  graded.all = graded.all * abstentionDecay + 1;
  graded.sampled = graded.sampled * abstentionDecay + Number(review);
}

/**
 * Inverse probability weighting. Nobody says what share of abstentions gets graded, but the share of the graded ones
 * that were in the sample is the ratio of the two probabilities, however late the grades come. A grade of an accepted
 * answer that nobody asked for, such as a complaint, has no known probability and is not used.
 *
 * The weights are scaled so that they add up to their effective sample size, and the learner is no surer than it may be.
 */
export function gradeUse(
  { priorAbstentions }: GateParameters,
  served: Served,
  graded: GradedAbstentions,
  acceptedShare: number,
): GradeUse {
  const { abstained, review, reviewRate } = served;
  if (!abstained && !review) return { isScored: false, importance: 0 };
  const acceptedWeight = (graded.all + priorAbstentions) / (graded.sampled + priorAbstentions * reviewRate);
  const scale = 1 / (1 + acceptedShare * (acceptedWeight - 1));
  return { isScored: review, importance: abstained ? scale : scale * acceptedWeight };
}

/** Decayed counts of the sampled answers that were found right, and of those among them that were first graded wrong. */
export interface Mistakes {
  right: number;
  overturned: number;
}

export function countSampledVerdict(
  { abstentionDecay }: GateParameters,
  mistakes: Mistakes,
  correct: boolean,
  replaced: boolean | null,
): void {
  if (!correct) return;
  mistakes.right = mistakes.right * abstentionDecay + 1;
  mistakes.overturned = mistakes.overturned * abstentionDecay + Number(replaced === false);
}

/** The chance that an answer of this probability, which one reviewer has graded wrong, is wrong. */
export function creditOfError(
  { usualMistakes, priorMistakeReviews }: GateParameters,
  { right, overturned }: Mistakes,
  probability: number,
): number {
  const mistakeRate = (overturned + usualMistakes * priorMistakeReviews) / (right + priorMistakeReviews);
  // Early probabilities can be far too high, and must not make the learners deaf.
  const chanceOfError = Math.max(1 - probability, mistakeRate / 2);
  return chanceOfError / (chanceOfError + mistakeRate * probability);
}

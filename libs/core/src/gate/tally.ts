// Decayed sums over selections, from which the share accepted and its error rate are estimated.
import { addPairs, designEffect, noPairs, type Pairs, type Reviews } from '../scores/clusters';
import { type Proportion, proportionOf } from '../scores/proportion';
import type { Served } from './review';

export interface Tally extends Pairs {
  /** The gate's age when the sums were last brought up to date. A selection's weight is e^(its age − this). */
  age: number;
  selections: number;
  accepted: number;
  /** Over the accepted answers that were in the sample and have been graded. */
  reviewed: number;
  reviewedSquares: number;
  wrong: number;
}

export interface Estimate {
  acceptedShare: number | null;
  /** Among accepted answers, from the review sample alone. */
  errorRate: Proportion | null;
}

export function emptyTally(): Tally {
  return { age: 0, selections: 0, accepted: 0, reviewed: 0, reviewedSquares: 0, wrong: 0, ...noPairs() };
}

/** Returns the weight of a selection made at this age. */
function weightAt(tally: Tally, age: number): number {
  if (age <= tally.age) return Math.exp(age - tally.age);
  const kept = Math.exp(tally.age - age);
  tally.age = age;
  tally.selections *= kept;
  tally.accepted *= kept;
  tally.reviewed *= kept;
  tally.reviewedSquares *= kept * kept;
  tally.wrong *= kept;
  tally.pairs *= kept * kept;
  tally.pairsFirstWrong *= kept * kept;
  tally.pairsBothWrong *= kept * kept;
  return 1;
}

/** A `sign` of −1 takes a selection back. */
export function tallySelection(tally: Tally, { abstained }: Served, age: number, sign: 1 | -1): void {
  const weight = sign * weightAt(tally, age);
  tally.selections = Math.max(0, tally.selections + weight);
  if (!abstained) tally.accepted = Math.max(0, tally.accepted + weight);
}

/** `replaced` is the review's earlier verdict, if it had one. */
export function tallyReview(
  tally: Tally,
  correct: boolean,
  replaced: boolean | null,
  age: number,
  siblings?: Reviews,
): void {
  const weight = weightAt(tally, age);
  if (replaced === null) {
    tally.reviewed += weight;
    tally.reviewedSquares += weight * weight;
  }
  const change = Number(!correct) - Number(replaced === false);
  tally.wrong = Math.max(0, Math.min(tally.reviewed, tally.wrong + weight * change));
  if (siblings) addPairs(tally, siblings, { reviewed: Number(replaced === null), wrong: change }, weight);
}

export function acceptedShareOf({ selections, accepted }: Tally): number | null {
  return selections > NOTHING ? Math.min(1, accepted / selections) : null;
}

/** Sums below this are what rounding or decay has left. */
const NOTHING = 1e-6;
/** Reviews that come a day late may weigh next to nothing, and still be the latest. */
const NO_REVIEWS = 1e-300;

export function estimateOf(tally: Tally): Estimate {
  const { reviewed, reviewedSquares, wrong } = tally;
  return {
    acceptedShare: acceptedShareOf(tally),
    errorRate:
      reviewedSquares < NO_REVIEWS
        ? null
        : proportionOf(
            wrong / reviewed,
            (reviewed * reviewed) / reviewedSquares / designEffect(tally, wrong / reviewed, reviewedSquares),
          ),
  };
}

// The fields of one document are reviewed together and go wrong together, so they are worth fewer reviews than their number.

export interface Reviews {
  readonly reviewed: number;
  readonly wrong: number;
}

/** Weighted counts of the ordered pairs of reviewed fields within a document. */
export interface Pairs {
  pairs: number;
  pairsFirstWrong: number;
  pairsBothWrong: number;
}

export const noPairs = (): Pairs => ({ pairs: 0, pairsFirstWrong: 0, pairsBothWrong: 0 });

/** `change` is what one field's verdict adds, and `siblings` are the other fields of its document. */
export function addPairs(sums: Pairs, siblings: Reviews, change: Reviews, weight: number): Pairs {
  const squared = weight * weight;
  sums.pairs += 2 * squared * siblings.reviewed * change.reviewed;
  sums.pairsFirstWrong += squared * (siblings.reviewed * change.wrong + siblings.wrong * change.reviewed);
  sums.pairsBothWrong += 2 * squared * siblings.wrong * change.wrong;
  return sums;
}

/** The factor by which the variance of an error rate grows. With no error seen, a document counts as one review. */
export function designEffect(
  { pairs, pairsFirstWrong, pairsBothWrong }: Pairs,
  rate: number,
  squaredWeights: number,
): number {
  const most = 1 + pairs / squaredWeights;
  if (rate <= 0 || rate >= 1) return most;
  const covariance = pairsBothWrong - 2 * rate * pairsFirstWrong + rate * rate * pairs;
  return Math.max(1, Math.min(most, 1 + covariance / (squaredWeights * rate * (1 - rate))));
}

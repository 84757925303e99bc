// How a mean cost is shared between exploring and the plan.
import type { CascadeParameters } from './parameters';

export interface Split {
  readonly exploreRate: number;
  /** What each of the other tasks may cost. */
  readonly planCost: number;
}

/** `prices` are ascending. Exploring gets its share of what the cheapest model leaves, and less as the sample gains `rows`. */
export function split(
  { exploring }: CascadeParameters,
  prices: readonly number[],
  rows: number,
  allowed: number,
): Split {
  const all = prices.reduce((sum, price) => sum + price);
  if (allowed >= all) return { exploreRate: 1, planCost: all };
  if (allowed <= prices[0]) return { exploreRate: 0, planCost: allowed };
  const share = Math.max(
    exploring.leastShare,
    (exploring.firstShare * exploring.halvingRows) / (exploring.halvingRows + rows),
  );
  const planCost = allowed - share * (allowed - prices[0]);
  return { exploreRate: (allowed - planCost) / (all - planCost), planCost };
}

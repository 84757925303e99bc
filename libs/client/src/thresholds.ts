import type { Selection, SelectRequest } from './types';

type Reply = Pick<Selection, 'method' | 'threshold' | 'degraded'> & { hasErrorTarget?: boolean | null };

/** The threshold that a request brings itself. The service applies the higher of this and the error target's. */
const ownThreshold = (minProbability: number | undefined, method: string | undefined): number | undefined =>
  minProbability ?? (method === 'margin' ? 0 : undefined);

/** What the service has said of a pool's threshold, for use when it does not reply. */
export class KnownThresholds {
  /** By the method that the request named, if any: a pool under margin reports 0 whatever it sets for the others. */
  private readonly byMethod = new Map<string | undefined, number | null>();
  /** The threshold that holds the pool's error target. Null until a reply shows it, or that there is none. */
  private floor: number | null = null;

  note(request: SelectRequest, { method, threshold, degraded, hasErrorTarget }: Reply): void {
    const own = ownThreshold(request.minProbability, method);
    // This task's workload may be one without a target.
    if (hasErrorTarget) this.floor = threshold || null;
    else if (threshold === 0 || hasErrorTarget === false) {
      // A degraded reply may not have seen the pool's settings.
      if (!degraded) this.floor = 0;
    } else if (threshold !== null && own !== undefined) {
      if (threshold > own) this.floor = threshold;
    } else if (threshold !== null && threshold !== this.byMethod.get(request.method)) {
      // It may be the pool's `minProbability`, which a request can lower, or its target's, which none can.
      this.floor = null;
    }
    if (request.minProbability === undefined)
      this.byMethod.set(request.method, threshold).set(method, threshold);
  }

  /** The threshold that the service would apply to this request, or null if that is unknown. */
  inForce({ minProbability, method }: SelectRequest): number | null {
    const asked = ownThreshold(minProbability, method) ?? this.byMethod.get(method) ?? null;
    if (asked === null || (asked === 0 && this.floor === null)) return null;
    return Math.max(asked, this.floor ?? 0);
  }
}

// Which answer to trust, and whether to accept it.
import { SHUT } from './gate/guard';
import type { Assessment, Method, Task } from './methods/method';
import type { MethodName } from './methods/registry';

export type Assessor = Pick<Method<unknown, unknown>, 'assess'>;

interface Demands {
  method: MethodName;
  minProbability: number;
}

export interface Decision extends Assessment {
  readonly abstained: boolean;
}

/**
 * The probability that a selection needs to be accepted. What the request names overrides the pool's setting, but
 * never `targetThreshold`, which holds the pool's error target.
 */
export function thresholdFor(pool: Demands, request: Partial<Demands>, targetThreshold: number): number {
  // MARGIN's share of the vote is no probability, so `minProbability` does not apply to it.
  if ((request.method ?? pool.method) === 'margin') return targetThreshold;
  return Math.max(request.minProbability ?? pool.minProbability, targetThreshold);
}

/** No probability counts as 0. */
export function decide(method: Assessor, serving: unknown, task: Task, threshold: number): Decision {
  const { calibrated, probability, selected } = method.assess(serving, task);
  const abstained = threshold === SHUT || (probability?.[selected] ?? 0) < threshold;
  return { calibrated, probability, selected, abstained };
}

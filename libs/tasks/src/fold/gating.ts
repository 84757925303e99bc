import type { Doubt } from '#core';
import type { EventContext } from '../event-context';
import { type Pool, publishServing, saveReviews } from '../storage/pool';

/** Returns a function that stores the gate, and tells the selector if the workload's threshold has moved since. */
export function gateSaver(pool: Pool, workload: string | null): (context: EventContext) => void {
  const { gate } = pool.reviews;
  const own = (): number | undefined => gate.workloads.get(workload ?? '')?.guard?.threshold;
  const [sharedBefore, ownBefore] = [gate.shared.threshold, own()];
  return ({ position }) => {
    saveReviews(pool);
    if (gate.shared.threshold !== sharedBefore || own() !== ownBefore) publishServing(pool, position);
  };
}

export function publishGate(pool: Pool, { position }: EventContext): void {
  saveReviews(pool);
  publishServing(pool, position);
}

/** Shuts the gate until there is fresh evidence. */
export function distrustEvidence(pool: Pool, doubt: Doubt, context: EventContext): void {
  if (pool.reviews.gate.selections === 0) return;
  pool.model.distrust(doubt);
  publishGate(pool, context);
}

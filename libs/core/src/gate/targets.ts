// Which error target a task is held to. Each is held to one: its workload's own, or else the pool's.
import type { PoolSettings } from '../schema';

export type Targets = Pick<PoolSettings, 'maxErrorRate' | 'errorTargetScope' | 'workloads'>;

/** Null where the workload's tasks count towards the pool's target, or towards none. */
export function ownTargetOf(targets: Targets, workload: string | null): number | null {
  const { maxErrorRate, errorTargetScope, workloads } = targets;
  const listed = workloads.get(workload ?? '')?.maxErrorRate;
  return listed ?? (errorTargetScope === 'workload' ? maxErrorRate : null);
}

export function targetOf(targets: Targets, workload: string | null): number | null {
  return ownTargetOf(targets, workload) ?? targets.maxErrorRate;
}

/** The target that the workloads with none of their own hold together. */
export function sharedTargetOf({ maxErrorRate, errorTargetScope }: Targets): number | null {
  return errorTargetScope === 'pool' ? maxErrorRate : null;
}

export function hasWorkloadTargets(targets: Targets): boolean {
  return targets.workloads.size > 0 || targets.maxErrorRate !== sharedTargetOf(targets);
}

export function hasErrorTarget({ maxErrorRate, workloads }: Targets): boolean {
  return maxErrorRate !== null || workloads.size > 0;
}

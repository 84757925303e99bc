// Which error target a task is held to. Each is held to one: its workload's own, or else the pool's.
import type { PoolSettings } from '../schema';

export type Targets = Pick<PoolSettings, 'maxErrorRate' | 'errorTargetScope' | 'workloads'> & {
  byField?: boolean;
};

/** A field is a workload of its own, named by its path, or within a task's workload as `invoices/to.city`. */
export const workloadOfField = (workload: string | null, path: string): string =>
  workload === null ? path : `${workload}/${path}`;

/** A field that is not listed by its whole name has the target of its path, or else of its task's workload. */
function listedTarget({ workloads, byField }: Targets, name: string): number | undefined {
  const own = workloads.get(name)?.maxErrorRate;
  if (own !== undefined || !byField || workloads.size === 0) return own;
  const cuts = [...name.matchAll(/\//g)].map(({ index }) => index);
  return [...cuts.map((at) => name.slice(at + 1)), ...cuts.map((at) => name.slice(0, at))]
    .map((part) => workloads.get(part)?.maxErrorRate)
    .find((target) => target !== undefined);
}

/** Null where the workload's tasks count towards the pool's target, or towards none. */
export function ownTargetOf(targets: Targets, workload: string | null): number | null {
  const { maxErrorRate, errorTargetScope } = targets;
  const listed = listedTarget(targets, workload ?? '');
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

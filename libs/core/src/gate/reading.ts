// What a gate says, of the pool and of each workload.
import type { Gate } from './gate';
import { type GateStatus, type Guard, SHUT } from './guard';
import { EVEN_ODDS } from './levels';
import { GATE_PARAMETERS } from './parameters';
import { ownTargetOf, sharedTargetOf, targetOf, type Targets } from './targets';

/** All that the selector needs of a gate. */
export interface Thresholds {
  targetThreshold: number;
  /** Of the workloads that have a target of their own, and are open. */
  workloadThresholds: Map<string, number>;
}

export function thresholdsOf({ shared, workloads }: Gate): Thresholds {
  const workloadThresholds = new Map<string, number>();
  for (const [name, { guard }] of workloads)
    if (guard && guard.threshold !== SHUT) workloadThresholds.set(name, guard.threshold);
  return { targetThreshold: shared.threshold, workloadThresholds };
}

/** The probability that holds the workload's error target. 0 with no target. */
export function publishedThreshold(
  thresholds: Thresholds,
  targets: Targets,
  workload: string | null,
): number {
  if (targetOf(targets, workload) === null) return 0;
  if (ownTargetOf(targets, workload) === null) return Math.max(EVEN_ODDS, thresholds.targetThreshold);
  return thresholds.workloadThresholds.get(workload ?? '') ?? SHUT;
}

/** Undefined for a workload that has a target of its own, and no selection yet. */
export function guardOf(gate: Gate, targets: Targets, workload: string | null): Guard | undefined {
  if (ownTargetOf(targets, workload) === null) return gate.shared;
  return gate.workloads.get(workload ?? '')?.guard ?? undefined;
}

export function thresholdIn(gate: Gate, targets: Targets, workload: string | null): number {
  return guardOf(gate, targets, workload)?.threshold ?? SHUT;
}

export function haveReviewsStopped({ unanswered }: Gate): boolean {
  return unanswered >= GATE_PARAMETERS.reviewsStoppedAfter;
}

export function statusOf(gate: Gate, guard: Guard | undefined): GateStatus | null {
  if (!guard) return 'gathering-evidence';
  return guard.status === 'unverified' && haveReviewsStopped(gate) ? 'reviews-stopped' : guard.status;
}

/** Trouble comes first. A workload that is only new, or too hard, does not hide that the others are holding. */
const PRECEDENCE: (GateStatus | null)[] = [
  'unverified',
  'tightened',
  'holding',
  'unreachable',
  'gathering-evidence',
];

export interface Lead {
  /** Undefined if every target is a workload's, and none of those has had a selection. */
  guard: Guard | undefined;
  /** Undefined for the shared guard. */
  workload?: string;
}

/** The guard that speaks for the whole pool: the shared one where that has a target. */
export function leadOf(gate: Gate, targets: Targets): Lead {
  const hasOwnTargets = targets.maxErrorRate !== null || targets.workloads.size > 0;
  if (sharedTargetOf(targets) !== null || !hasOwnTargets) return { guard: gate.shared };
  const rank = ({ guard }: Lead): number => PRECEDENCE.indexOf(guard!.status) + guard!.threshold / 2;
  const leads = [...gate.workloads].flatMap(([workload, { guard }]) => (guard ? { guard, workload } : []));
  return leads.sort((a, b) => rank(a) - rank(b)).at(0) ?? { guard: undefined };
}

/** The answers at a threshold are usually wrong about this many times as often as all that are accepted. */
const MARGINAL_ERRORS = 2.2;

/**
 * The threshold that a plan aims at. A gate that is short of evidence asks for more than it soon will, and a plan that
 * followed it would leave it shorter still.
 */
export function plannedThreshold({ shared }: Gate, targets: Targets): number {
  if (targets.maxErrorRate === null) return 0;
  const usual = Math.max(EVEN_ODDS, 1 - MARGINAL_ERRORS * targets.maxErrorRate);
  return sharedTargetOf(targets) === null ? usual : Math.min(usual, shared.threshold);
}

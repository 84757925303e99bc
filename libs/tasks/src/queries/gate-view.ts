// The evidence for a pool's error targets, in figures and in words.
import type { GateView } from '#api';
import {
  type Doubt,
  estimateOf,
  evidenceNeeded,
  GATE_PARAMETERS,
  type Guard,
  guardOf,
  hasErrorTarget,
  haveReviewsStopped,
  isUndrawn,
  leadOf,
  shareWithInterval,
  SHUT,
  statusOf,
  targetOf,
  thresholdFor,
  type WorkloadGate,
} from '#core';
import type { Pool } from '../storage/pool';
import { listOf, percent } from './wording';
import { adviceOnAnswers } from '../warnings/answers';

const DOUBTS: Record<Doubt, string> = {
  judge: 'An advisory grader has begun to fail many more of the accepted answers',
  drift: "A model's answers have changed",
  'advisory-grades': 'The evidence held grades of a source that is now advisory',
};

function whyTightened({ record }: Pool, { doubt, threshold }: Guard, target: string): string {
  if (doubt)
    return `${DOUBTS[doubt]}, so nothing is accepted until reviewers have graded newer tasks. Grade the newest abstentions.`;
  const action =
    threshold === SHUT ? 'nothing is accepted until new grades show' : 'the threshold is raised to keep';
  const advice = record.settings.frozen
    ? 'The pool is frozen, so its probabilities cannot adapt: set frozen to false.'
    : 'Look for what has changed.';
  return `Reviews have found more errors than were predicted, so ${action} errors within ${target}. ${advice}`;
}

function whyUnverified({ record }: Pool, guard: Guard): string {
  if (isUndrawn(guard, GATE_PARAMETERS))
    return 'No recent task has fallen in the review sample, which is drawn from task ids, so nothing is accepted. Give each task an id of its own.';
  return `Over a fifth of the recent review sample got no grade within ${record.settings.reviewWithinSeconds} seconds, so nothing is accepted. Grade the newest reviews, wrong answers as well as right ones, or lower reviewRate.`;
}

/** `workload` is one that the guard holds the target for. */
export function reasonFor(pool: Pool, guard: Guard | undefined, workload: string | null): string {
  const rate = targetOf(pool.record.settings, workload);
  if (!guard) return 'Each workload is abstained on until its own grades support its target.';
  if (rate === null) return 'The pool has no maxErrorRate, so its error rate is measured and not held.';
  const [target, needed] = [percent(rate), evidenceNeeded(rate)];
  switch (statusOf(pool.reviews.gate, guard)!) {
    case 'gathering-evidence':
      return guard.grades < needed
        ? `Every task is abstained on until ${needed} selections have been graded. ${guard.grades} have been.`
        : `Every task is abstained on until more grades show that errors stay within ${target}. ${guard.grades} have come.`;
    case 'holding':
      return `The threshold is set so that at most ${target} of accepted answers are expected to be wrong.`;
    case 'tightened':
      return whyTightened(pool, guard, target);
    case 'unverified':
      return whyUnverified(pool, guard);
    case 'reviews-stopped':
      return `The last ${pool.reviews.gate.unanswered} reviews that came due got no grade, so nothing is accepted. Grade the newest reviews.`;
    case 'unreachable':
      return `No recent answer is likely enough to be right for an error rate of ${target}. ${adviceOnAnswers(pool).at(0) ?? 'Raise maxErrorRate, or add a better model or signal.'}`;
  }
}

function stateOf(
  { reviews, record }: Pool,
  guard: Guard | undefined,
): Pick<GateView, 'status' | 'threshold'> {
  return {
    status: statusOf(reviews.gate, guard),
    threshold: thresholdFor(record.settings, {}, guard?.threshold ?? SHUT),
  };
}

export function readGate(pool: Pool): Omit<GateView, 'reason' | 'workloads'> | null {
  const { settings, queues } = pool.record;
  if (settings.reviewRate === null && !hasErrorTarget(settings)) return null;
  const { gate, overdue, done, missed } = pool.reviews;
  const { decided, overturned } = pool.graders.confirmations;
  return {
    ...stateOf(pool, leadOf(gate, settings).guard),
    ...estimateOf(gate.tally),
    pendingReviews: queues.review.size,
    overdueReviews: overdue,
    doneReviews: done,
    missedReviews: missed,
    reviewsHaveStopped: haveReviewsStopped(gate),
    pendingOpinions: queues.opinion.size,
    overturnRate: shareWithInterval(Math.min(overturned, decided), decided),
  };
}

export function readWorkloadGate(
  pool: Pool,
  name: string,
  { tally, pending, overdue }: WorkloadGate,
): GateView['workloads'][number] {
  const { settings } = pool.record;
  return {
    workload: name === '' ? null : name,
    maxErrorRate: targetOf(settings, name),
    ...stateOf(pool, guardOf(pool.reviews.gate, settings, name)),
    ...estimateOf(tally),
    pendingReviews: pending,
    overdueReviews: overdue,
  };
}

export function viewGate(pool: Pool): GateView | null {
  const figures = readGate(pool);
  if (!figures) return null;
  const { gate } = pool.reviews;
  const { guard, workload } = leadOf(gate, pool.record.settings);
  const reason = reasonFor(pool, guard, workload ?? null);
  const isOfOneWorkload = workload !== undefined && gate.workloads.size > 1;
  return {
    ...figures,
    reason: isOfOneWorkload
      ? `Each workload has a gate of its own. For ${listOf([workload])}: ${reason}`
      : reason,
    workloads: [...gate.workloads].map(([name, each]) => readWorkloadGate(pool, name, each)),
  };
}

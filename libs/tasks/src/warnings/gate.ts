import {
  estimateOf,
  GATE_PARAMETERS,
  type GateStatus,
  groupBy,
  hasErrorTarget,
  hasWorkloadTargets,
  isSampleIncomplete,
  leadOf,
  MAX_WORKLOADS,
  type Tally,
  targetOf,
} from '#core';
import { reasonFor } from '../queries/gate-view';
import { listOf, percent } from '../queries/wording';
import type { Pool } from '../storage/pool';

/** Wilson's interval claims too much of fewer errors than this. */
const FEWEST_ERRORS = 4;

function inStatus(pool: Pool, status: GateStatus): string[] {
  const { shared, workloads } = pool.reviews.gate;
  const own = [...workloads].filter(([, { guard }]) => guard?.status === status);
  const byReason = groupBy(own, ([name, { guard }]) => reasonFor(pool, guard!, name));
  return [
    ...(shared.status === status ? [reasonFor(pool, shared, null)] : []),
    ...[...byReason].map(
      ([reason, some]) => `In the workload ${listOf(some.map(([name]) => name))}: ${reason}`,
    ),
  ];
}

function overTarget(tally: Tally, target: number | null): string | undefined {
  const { errorRate } = estimateOf(tally);
  if (target === null || !errorRate || errorRate.low <= target) return undefined;
  const { estimate, low, high, reviews } = errorRate;
  if (Math.round(estimate * reviews) < FEWEST_ERRORS) return undefined;
  return `${percent(estimate)} (${percent(low)} to ${percent(high)}) of recently accepted answers were wrong, against a target of ${percent(target)}.`;
}

export const GATE_WARNINGS = {
  'target-lost': ({ record }: Pool): string[] =>
    record.hasLostTarget
      ? [
          'The pool was deleted while it had an error target, so it abstains on everything. Configure it again.',
        ]
      : [],

  unverified(pool: Pool): string[] {
    const { settings } = pool.record;
    if (hasErrorTarget(settings)) return inStatus(pool, 'unverified');
    if (
      settings.reviewRate === null ||
      !isSampleIncomplete(pool.reviews.gate.shared.completion, GATE_PARAMETERS)
    )
      return [];
    return [
      'Over a fifth of the recent review sample got no grade in time, so the error rate may be biased. Grade the tasks marked for review.',
    ];
  },

  tightened: (pool: Pool): string[] => inStatus(pool, 'tightened'),

  /** One workload that is too hard is what its own target is for, so only a pool that accepts nothing is warned of. */
  unreachable(pool: Pool): string[] {
    const { guard, workload = null } = leadOf(pool.reviews.gate, pool.record.settings);
    return guard?.status === 'unreachable' ? [reasonFor(pool, guard, workload)] : [];
  },

  'over-target'({ reviews: { gate }, record: { settings } }: Pool): string[] {
    const ofPool = settings.workloads.size === 0 ? overTarget(gate.tally, settings.maxErrorRate) : undefined;
    const ofWorkloads = [...gate.workloads].flatMap(([name, { tally, guard }]) => {
      const finding = overTarget(tally, targetOf(settings, name));
      if (!finding || (ofPool && name === '' && gate.workloads.size === 1)) return [];
      const advice = guard
        ? 'Check the answers that were accepted.'
        : 'Set errorTargetScope to "workload", or give it a target of its own under workloads.';
      return `In the workload ${listOf([name])}, ${finding} ${advice}`;
    });
    return ofPool ? [`${ofPool} Check the answers that were accepted.`, ...ofWorkloads] : ofWorkloads;
  },

  'too-many-workloads': ({ reviews: { gate }, record: { settings } }: Pool): string[] =>
    hasWorkloadTargets(settings) && gate.workloads.size > MAX_WORKLOADS
      ? [
          `The pool tells only ${MAX_WORKLOADS} workloads apart. A rare one loses its evidence, and starts shut again. Use fewer labels, or more pools.`,
        ]
      : [],
};

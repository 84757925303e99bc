// What an error target buys: the share of tasks that is automated, its error rate, and the grading that it takes.
import {
  addPairs,
  designEffect,
  evidenceNeeded,
  type GateStatus,
  groupBy,
  type Guard,
  guardOf,
  leadOf,
  noPairs,
  type Proportion,
  proportionOf,
  SHUT,
  statusOf,
} from '#core';
import { documentOf, NONE, NOT_GRADED, WRONG } from '../log/log';
import type { Run } from '../replay/replay';
import type { Scenario } from '../replay/scenario';
import type { Stream } from '../replay/stream';
import type { Interval } from './bootstrap';

/** As in the gate, up to a fifth may go without a grade. */
const FAIR_SHARE = 0.8;
const USUAL_TARGETS = [0.01, 0.02, 0.05, 0.1, 0.2];

export interface GateResult {
  accepted: number;
  acceptedShare: number;
  /** Over the accepted answers that the log grades, whether or not the replay revealed them. */
  errorRate: number | null;
  interval: Interval | null;
  /** False where the log leaves so many of them ungraded that the rate may be far off. */
  isJudged: boolean;
  /** After the last task. */
  threshold: number;
  status: GateStatus;
}

export interface TargetResult extends GateResult {
  maxErrorRate: number;
  /** How many tasks had grades revealed, history apart. */
  gradedTasks: number;
  /** How many grades the gate waits for before it accepts anything. */
  gradesToOpen: number;
  /** Empty if the log names none. */
  workloads: ({ workload: string | null; tasks: number } & GateResult)[];
}

export interface Automation {
  reviewRate: number;
  /** From the strictest. */
  targets: TargetResult[];
}

export function targetsBeside(chosen: number | null): number[] {
  return [...new Set([...USUAL_TARGETS, ...(chosen === null ? [] : [chosen])])].sort((a, b) => a - b);
}

/** `steps` are ascending. The fields of one document count for less than their number. */
export function errorRateOver(
  steps: readonly number[],
  isWrong: (step: number) => boolean,
  documentAt: (step: number) => number,
): Proportion | null {
  const pairs = noPairs();
  let [errors, siblings] = [0, { reviewed: 0, wrong: 0 }];
  steps.forEach((step, index) => {
    const wrong = Number(isWrong(step));
    if (index > 0 && documentAt(steps[index - 1]) === documentAt(step))
      addPairs(pairs, siblings, { reviewed: 1, wrong }, 1);
    else siblings = { reviewed: 0, wrong: 0 };
    siblings.reviewed += 1;
    siblings.wrong += wrong;
    errors += wrong;
  });
  const rate = errors / steps.length;
  return steps.length === 0
    ? null
    : proportionOf(rate, steps.length / designEffect(pairs, rate, steps.length));
}

function resultOver(
  { log, taskOfStep }: Stream,
  steps: readonly number[],
  { outcome, gating }: Run,
  guard: Guard | undefined,
): GateResult {
  const accepted = steps.filter((step) => !gating!.abstained[step]);
  const graded = accepted.filter((step) => outcome[step] !== NOT_GRADED);
  const expected = accepted.filter((step) => log.fairSample?.[taskOfStep[step]] !== 0);
  // Wilson's interval, as the service gives: a bootstrap of no errors would claim certainty.
  const errorRate = errorRateOver(
    graded,
    (step) => outcome[step] === WRONG,
    (step) => documentOf(log, taskOfStep[step]),
  );
  return {
    accepted: accepted.length,
    acceptedShare: accepted.length / steps.length,
    errorRate: errorRate && errorRate.estimate,
    interval: errorRate && [errorRate.low, errorRate.high],
    isJudged: graded.length >= FAIR_SHARE * expected.length,
    threshold: guard?.threshold ?? SHUT,
    status: statusOf(gating!.gate, guard)!,
  };
}

export function targetResultOf(
  stream: Stream,
  { errorTargetScope }: Scenario,
  maxErrorRate: number,
  run: Run,
): TargetResult {
  const { log, taskOfStep } = stream;
  const { gate, gradedTasks } = run.gating!;
  const targets = { maxErrorRate, errorTargetScope, workloads: new Map() };
  const steps = [...run.outcome.keys()];
  const byWorkload =
    log.workloads.length === 0 ? [] : groupBy(steps, (step) => log.taskWorkload[taskOfStep[step]]);
  return {
    maxErrorRate,
    ...resultOver(stream, steps, run, leadOf(gate, targets).guard),
    gradedTasks,
    gradesToOpen: evidenceNeeded(maxErrorRate),
    workloads: [...byWorkload].map(([number, own]) => {
      const workload = number === NONE ? null : log.workloads[number];
      return {
        workload,
        tasks: own.length,
        ...resultOver(stream, own, run, guardOf(gate, targets, workload)),
      };
    }),
  };
}

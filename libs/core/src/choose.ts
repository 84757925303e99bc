// What a pool says at request time: which answer to trust, whether to accept it, and whom to ask next.
import { nextStep, type Plan, type Step } from './cascade/next';
import { decide, type Decision, thresholdFor } from './decide';
import { SHUT } from './gate/guard';
import { publishedThreshold, type Thresholds } from './gate/reading';
import { isInSample } from './gate/review';
import { hasErrorTarget, ownTargetOf, targetOf } from './gate/targets';
import { withInheritedNames } from './inheritance';
import type { Corrections } from './learners';
import type { Assessment, Candidate } from './methods/method';
import { type MethodName, methodNamed } from './methods/registry';
import { byModel, compareCodePoints } from './methods/vote';
import type { PoolSettings } from './schema';

export const ABSTENTION_CAUSES = [
  'below-threshold',
  'gate-shut',
  'no-task-id',
  'degraded',
  'not-recorded',
  'pool-deleted',
  'no-answer',
] as const;
export type AbstentionCause = (typeof ABSTENTION_CAUSES)[number];

/** The part of a pool that a selection needs. */
export interface Serving extends Thresholds {
  settings: PoolSettings;
  /** It was deleted while it had an error target, and has not been configured since. */
  hasLostTarget: boolean;
  /** Null with no budget. */
  plan: Plan | null;
  corrections: Corrections;
}

export interface Knowledge {
  readonly serving: Serving;
  /** False where `serving` stands in for a state that is out of reach, so that the pool's threshold is unknown. */
  readonly isKnown: boolean;
  /** For how long no calibrator has looked after `serving`. */
  readonly unattendedMs?: number;
  /** Whether `serving` lacks what the pool has learnt of a workload. */
  readonly lacks?: (workload: string) => boolean;
}

export interface Question {
  taskId?: string;
  workload?: string | null;
  method?: MethodName;
  minProbability?: number;
  /** In any order. Equal answers are equal strings. */
  candidates: readonly Candidate[];
  available?: readonly string[] | null;
}

interface NextStep {
  next: string[];
  /** Under a budget, the models that were still available. */
  unasked?: string[];
  cascade?: { explored: boolean; steps: readonly Step[] };
}

export interface Choice extends NextStep {
  method: MethodName;
  threshold: number | null;
  /** Null if that is unknown. */
  hasErrorTarget: boolean | null;
  /** This task is held to an error target. */
  isGated: boolean;
  abstainedBecause: AbstentionCause | null;
  review: boolean;
  /** An index into the question's candidates. Null if there are none. */
  selected: number | null;
  /** Parallel to the question's candidates. */
  forecasts: { calibrated: number; probability: number | null }[];
}

/** `assess` is joint's view of the candidates, which the plan goes by under either method. */
function planNext(
  { taskId, workload = null, candidates, available: given }: Question,
  { serving, isKnown }: Knowledge,
  assess: () => Assessment,
): NextStep {
  const { settings, plan } = serving;
  if (!given && !plan) return { next: [] };
  const asked = new Set(candidates.map(({ model }) => model));
  const available = [...new Set(given)].filter((model) => !asked.has(model));
  // The pool may have a budget, and further answers could not lift the abstention.
  if (!isKnown) return { next: asked.size === 0 ? available.slice(0, 1) : [] };
  if (!plan) return { next: available };
  const assessment = asked.size > 0 && available.length > 0 ? assess() : undefined;
  const needed =
    ownTargetOf(settings, workload) === null ? 0 : publishedThreshold(serving, settings, workload);
  const { next, explored } = nextStep(plan, settings, { taskId, candidates, assessment, available, needed });
  return {
    next,
    unasked: available.length > 0 ? available.sort(compareCodePoints) : undefined,
    cascade: { explored, steps: explored ? [] : plan.steps },
  };
}

/** A running calibrator may be silent for about a second. */
const LEAST_PATIENCE_MS = 3000;

interface Bar {
  /** Null if it is unknown. */
  threshold: number | null;
  /** Why the task is abstained on whatever its answer. */
  veto?: AbstentionCause;
}

function barFor(question: Question, { serving, isKnown, lacks, unattendedMs = 0 }: Knowledge): Bar {
  const { settings } = serving;
  const workload = question.workload ?? null;
  const hasTarget = targetOf(settings, workload) !== null;
  const unknown: Bar = { threshold: null, veto: 'degraded' };
  if (
    !isKnown ||
    (hasTarget && unattendedMs > Math.max(LEAST_PATIENCE_MS, 1000 * settings.reviewWithinSeconds))
  )
    return unknown;
  if (serving.hasLostTarget) return { threshold: SHUT, veto: 'pool-deleted' };
  const targetThreshold = publishedThreshold(serving, settings, workload);
  const threshold = thresholdFor(settings, question, targetThreshold);
  // The workload's own weights might have led the pool to refuse the answer.
  if (threshold !== 0 && lacks?.(workload ?? '')) return unknown;
  if (hasTarget && question.taskId === undefined) return { threshold, veto: 'no-task-id' };
  return { threshold, veto: targetThreshold === SHUT ? 'gate-shut' : undefined };
}

export function choose(question: Question, knowledge: Knowledge): Choice {
  const { serving, isKnown } = knowledge;
  const { settings, corrections } = serving;
  const method = question.method ?? settings.method;
  const sorted = [...question.candidates].sort(byModel);
  const asked = { workload: question.workload ?? null, candidates: sorted };
  const { threshold, veto } = barFor(question, knowledge);
  const decideBy = (name: MethodName): Decision => {
    const task = withInheritedNames(asked, name, settings.models, corrections.observations);
    return decide(methodNamed(name), corrections.methods[name], task, threshold ?? SHUT);
  };
  const decision = sorted.length > 0 ? decideBy(method) : undefined;
  return {
    method,
    threshold,
    hasErrorTarget: isKnown ? serving.hasLostTarget || hasErrorTarget(settings) : null,
    isGated: targetOf(settings, asked.workload) !== null,
    abstainedBecause: veto ?? (!decision ? 'no-answer' : decision.abstained ? 'below-threshold' : null),
    review: isInSample(question.taskId, settings.reviewRate),
    selected: decision ? question.candidates.indexOf(sorted[decision.selected]) : null,
    forecasts: question.candidates.map((candidate) => {
      const index = sorted.indexOf(candidate);
      return { calibrated: decision!.calibrated[index], probability: decision!.probability?.[index] ?? null };
    }),
    ...planNext(question, knowledge, () => (method === 'joint' ? decision! : decideBy('joint'))),
  };
}

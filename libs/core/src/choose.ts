// What a pool says at request time: which answer to trust, whether to accept it, and whom to ask next.
import { nextStep, type Plan, type Step } from './cascade/next';
import { decide, thresholdFor } from './decide';
import { SHUT } from './gate/guard';
import { publishedThreshold, type Thresholds } from './gate/reading';
import { isInSample } from './gate/review';
import { hasErrorTarget, ownTargetOf, targetOf, workloadOfField } from './gate/targets';
import { withInheritedNames } from './inheritance';
import type { Corrections } from './learners';
import type { Candidate } from './methods/method';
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
  /** Under `byField`. Each field's candidates are parallel to the task's, and null for a reply that is no object. */
  fields?: readonly { path: string; candidates: readonly (Candidate | null)[] }[];
}

interface NextStep {
  next: string[];
  /** Under a budget, the models that were still available. */
  unasked?: string[];
  cascade?: { explored: boolean; steps: readonly Step[] };
}

/** On one answer: a task's, or a field's. */
export interface Verdict {
  threshold: number | null;
  /** It is held to an error target. */
  isGated: boolean;
  abstainedBecause: AbstentionCause | null;
  /** An index into the question's candidates. Null if there are none. */
  selected: number | null;
  probability: number | null;
  /** Parallel to the question's candidates. */
  forecasts: { calibrated: number; probability: number | null }[];
}

export interface Choice extends Verdict, NextStep {
  method: MethodName;
  /** Null if that is unknown. */
  hasErrorTarget: boolean | null;
  review: boolean;
  /** Parallel to the question's. */
  fields?: Verdict[];
}

/** `certainty` is joint's probability of the best answer so far, which the plan goes by under either method. */
function planNext(
  { taskId, workload = null, candidates, available: given }: Question,
  { serving, isKnown }: Knowledge,
  certainty: () => number,
): NextStep {
  const { settings, plan } = serving;
  if (!given && !plan) return { next: [] };
  const asked = new Set(candidates.map(({ model }) => model));
  const available = [...new Set(given)].filter((model) => !asked.has(model));
  // The pool may have a budget, and further answers could not lift the abstention.
  if (!isKnown) return { next: asked.size === 0 ? available.slice(0, 1) : [] };
  if (!plan) return { next: available };
  const needed =
    ownTargetOf(settings, workload) === null ? 0 : publishedThreshold(serving, settings, workload);
  const { next, explored } = nextStep(plan, settings, { taskId, candidates, certainty, available, needed });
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

function barFor(
  question: Question,
  workload: string | null,
  { serving, isKnown, lacks, unattendedMs = 0 }: Knowledge,
): Bar {
  const { settings } = serving;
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

function judge(
  question: Question,
  knowledge: Knowledge,
  workload: string | null,
  given: readonly (Candidate | null)[],
): Verdict {
  const { settings, corrections } = knowledge.serving;
  const method = question.method ?? settings.method;
  const candidates = given.filter((each) => each !== null).sort(byModel);
  const { threshold, veto } = barFor(question, workload, knowledge);
  const task = withInheritedNames(
    { workload, candidates },
    method,
    settings.models,
    corrections.observations,
  );
  const decision =
    candidates.length > 0
      ? decide(methodNamed(method), corrections.methods[method], task, threshold ?? SHUT)
      : undefined;
  return {
    threshold,
    isGated: targetOf(settings, workload) !== null,
    abstainedBecause: veto ?? (!decision ? 'no-answer' : decision.abstained ? 'below-threshold' : null),
    selected: decision ? given.indexOf(candidates[decision.selected]) : null,
    probability: decision?.probability?.[decision.selected] ?? null,
    forecasts: given.map((candidate) => {
      if (!candidate) return { calibrated: 0, probability: 0 };
      const index = candidates.indexOf(candidate);
      return { calibrated: decision!.calibrated[index], probability: decision!.probability?.[index] ?? null };
    }),
  };
}

const meanOf = (values: readonly (number | null)[]): number | null =>
  values.includes(null) ? null : values.reduce<number>((sum, each) => sum + each!, 0) / values.length;

/** A document is as doubtful as its most doubtful field, and goes by the model that gave the most fields. */
function ofDocument(fields: readonly Verdict[], candidates: readonly Candidate[]): Verdict {
  const rank = ({ abstainedBecause, probability }: Verdict): number =>
    Number(!abstainedBecause) + (probability ?? 0);
  const { threshold, abstainedBecause } = fields.reduce((a, b) => (rank(b) < rank(a) ? b : a));
  const given = (candidate: Candidate): number =>
    fields.filter(({ selected }) => candidates[selected!] === candidate).length;
  const probabilities = fields.map(({ probability }) => probability);
  return {
    threshold,
    isGated: fields.some(({ isGated }) => isGated),
    abstainedBecause,
    selected: candidates.indexOf(
      candidates.toSorted(byModel).reduce((a, b) => (given(b) > given(a) ? b : a)),
    ),
    probability: probabilities.includes(null) ? null : Math.min(...(probabilities as number[])),
    forecasts: candidates.map((_, index) => ({
      calibrated: meanOf(fields.map(({ forecasts }) => forecasts[index].calibrated))!,
      probability: meanOf(fields.map(({ forecasts }) => forecasts[index].probability)),
    })),
  };
}

/** One for each field, or else one for the task. */
function verdictsOn(question: Question, knowledge: Knowledge): Verdict[] {
  const { workload = null, candidates, fields } = question;
  if (fields?.length)
    return fields.map((each) =>
      judge(question, knowledge, workloadOfField(workload, each.path), each.candidates),
    );
  const verdict = judge(question, knowledge, workload, candidates);
  return [fields ? { ...verdict, abstainedBecause: 'no-answer', probability: null } : verdict];
}

export function choose(question: Question, knowledge: Knowledge): Choice {
  const { settings, hasLostTarget } = knowledge.serving;
  const method = question.method ?? settings.method;
  const verdicts = verdictsOn(question, knowledge);
  const certainty = (): number =>
    meanOf(
      (method === 'joint' ? verdicts : verdictsOn({ ...question, method: 'joint' }, knowledge)).map(
        ({ probability }) => probability,
      ),
    ) ?? 0;
  const hasFields = Boolean(question.fields?.length);
  return {
    method,
    hasErrorTarget: knowledge.isKnown ? hasLostTarget || hasErrorTarget(settings) : null,
    review: isInSample(question.taskId, settings.reviewRate),
    fields: hasFields ? verdicts : undefined,
    ...(hasFields ? ofDocument(verdicts, question.candidates) : verdicts[0]),
    ...planNext(question, knowledge, certainty),
  };
}

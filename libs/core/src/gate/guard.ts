// Holds one error target, the pool's or a workload's. Its threshold is a function of its evidence and of nothing else,
// so there is no state in which it can be stuck. docs/methods.md has the equations.
import { type Completion, emptyCompletion, isSampleIncomplete } from './completion';
import { type Evidence, gradesAt, noEvidence, placeOfRise } from './evidence';
import { chanceAt, EXPECTED_ERRORS, LEVELS, LOWEST_ACCEPTED } from './levels';
import type { GateParameters } from './parameters';

export const GATE_STATUSES = [
  'gathering-evidence',
  'holding',
  'tightened',
  'unverified',
  'reviews-stopped',
  'unreachable',
] as const;
export type GateStatus = (typeof GATE_STATUSES)[number];

/** Why the grades so far may say nothing about the answers from here on. */
export const DOUBTS = ['judge', 'drift', 'advisory-grades'] as const;
export type Doubt = (typeof DOUBTS)[number];

/** A threshold that no answer reaches. */
export const SHUT = 1;
const RECENT_SELECTIONS = 500;

export interface Guard {
  /** The pool's count of selections when it began. */
  since: number;
  selections: number;
  /** The levels of its latest selections, as a ring. */
  recent: Uint8Array;
  evidence: Evidence;
  /** Grades of the pool's selections before this one are no evidence. */
  trustedFrom: number;
  /** Why they are not, until there are enough later ones. */
  doubt: Doubt | null;
  completion: Completion;
  /** How many tasks should have been in the sample since one last was. */
  undrawn: number;
  /** Selections and grades since the threshold was set. */
  unsteered: number;
  /** How many grades the threshold rests on. */
  grades: number;
  /** 0 with no target. */
  threshold: number;
  status: GateStatus | null;
}

export function newGuard(since: number): Guard {
  return {
    since,
    selections: 0,
    recent: new Uint8Array(RECENT_SELECTIONS),
    evidence: noEvidence(),
    trustedFrom: since,
    doubt: null,
    completion: emptyCompletion(),
    undrawn: 0,
    unsteered: 0,
    grades: 0,
    threshold: 0,
    status: null,
  };
}

export interface Aim {
  readonly target: number;
  readonly isOfWorkload: boolean;
  readonly neededGrades: number;
  /** So many grades are worth one. Above 1 where they are fields of the same documents. */
  readonly designEffect: number;
  readonly parameters: GateParameters;
}

interface Finding {
  /** The lowest that the evidence supports. */
  threshold: number;
  /** The grades found clearly more errors than were predicted: above the threshold, or at all if there is none. */
  isWorseThanPredicted: boolean;
  /** More of the same grades would support some threshold. */
  isWithinReach: boolean;
}

/** By level: the latest selections, the grades, and the errors that those found beyond the predicted ones. */
const selections = new Float64Array(LEVELS);
const grades = new Float64Array(LEVELS);
const excess = new Float64Array(LEVELS);

function findThreshold({ recent, evidence, since, trustedFrom }: Guard, from: number, aim: Aim): Finding {
  const { target, isOfWorkload, neededGrades, designEffect, parameters } = aim;
  const isPriorWeak = isOfWorkload || designEffect > 1.01 || from > 0 || trustedFrom > since;
  const weakPriorGrades = parameters.weakPriorErrors / target;
  const priorGrades = isPriorWeak ? weakPriorGrades : parameters.priorErrors / target;
  for (const sums of [selections, grades, excess]) sums.fill(0);
  for (let place = 0; place < recent.length; place++) selections[recent[place]] += 1;
  for (let place = from; place < evidence.levels.length; place++) {
    const [level, count] = [evidence.levels[place], gradesAt(evidence, place)];
    grades[level] += count;
    excess[level] += Number(evidence.rights[place] === 0) - count * EXPECTED_ERRORS[level];
  }
  const finding = { threshold: SHUT, isWorseThanPredicted: false, isWithinReach: false };
  // Each sum is over the levels from here up.
  let [selected, predicted, graded, expected, surplus] = [0, 0, 0, 0, 0];
  for (let level = LEVELS - 1; level >= LOWEST_ACCEPTED; level--) {
    selected += selections[level];
    predicted += selections[level] * EXPECTED_ERRORS[level];
    graded += grades[level];
    expected += grades[level] * Math.max(target, EXPECTED_ERRORS[level]);
    surplus += excess[level];
    if (selections[level] === 0) continue;
    const weight = graded + priorGrades;
    // Grades that found more errors than were predicted are believed sooner than those that found fewer.
    const estimate = predicted / selected + surplus / (surplus > 0 ? graded + weakPriorGrades : weight);
    const margin = parameters.safetyMargin * Math.sqrt((designEffect * target * (1 - target)) / weight);
    const isSupported = graded >= neededGrades && estimate + margin <= target;
    finding.isWithinReach ||= estimate <= target;
    if (isSupported) finding.threshold = chanceAt(level);
    if (isSupported || finding.threshold === SHUT)
      finding.isWorseThanPredicted = surplus > parameters.tightenedAt * Math.sqrt(expected);
  }
  return finding;
}

export function isUndrawn({ undrawn }: Guard, { undrawnAfter }: GateParameters): boolean {
  return undrawn >= undrawnAfter;
}

function judge(guard: Guard, aim: Aim): [threshold: number, status: GateStatus] {
  const { evidence, completion } = guard;
  const { target, neededGrades, parameters } = aim;
  const rise = placeOfRise(evidence, target, parameters.riseEvidence);
  guard.grades = 0;
  for (let place = rise; place < evidence.rights.length; place++) guard.grades += gradesAt(evidence, place);
  if (guard.grades >= neededGrades) guard.doubt = null;
  if (isUndrawn(guard, parameters) || isSampleIncomplete(completion, parameters)) return [SHUT, 'unverified'];

  const { threshold, isWorseThanPredicted, isWithinReach } = findThreshold(guard, rise, aim);
  if (threshold !== SHUT) return [threshold, isWorseThanPredicted ? 'tightened' : 'holding'];
  if (rise > 0 || guard.doubt !== null) return [SHUT, 'tightened'];
  // Answers that are probably wrong are no evidence, so with only those it would gather for ever.
  const isEarly = guard.grades < neededGrades && guard.selections < neededGrades + RECENT_SELECTIONS;
  if (isEarly || isWithinReach) return [SHUT, 'gathering-evidence'];
  return [SHUT, isWorseThanPredicted ? 'tightened' : 'unreachable'];
}

/** Sets the threshold and the status. `aim` is undefined with no target. */
export function steerGuard(guard: Guard, aim: Aim | undefined): void {
  guard.unsteered = 0;
  [guard.threshold, guard.status] = aim ? judge(guard, aim) : [0, null];
}

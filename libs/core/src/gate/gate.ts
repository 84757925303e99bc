// A pool's gate: it gives each selection and each review to the guard of the target that the task is held to.
import { MAX_WORKLOADS } from '../methods/method';
import { type Use, useItem } from '../most-used';
import type { PoolSettings } from '../schema';
import type { Reviews } from '../scores/clusters';
import { openReview, resolveReview } from './completion';
import { addEvidence, noEvidence, withdrawEvidence } from './evidence';
import { type Aim, type Doubt, type Guard, newGuard, SHUT, steerGuard } from './guard';
import { EVEN_ODDS, levelOf, LEVELS } from './levels';
import { GATE_PARAMETERS, type GateParameters } from './parameters';
import {
  countGradedAbstention,
  countSampledVerdict,
  creditOfError,
  drawFor,
  type Mistakes,
  type GradedAbstentions,
  type GradeUse,
  gradeUse,
  type Served,
} from './review';
import { acceptedShareOf, emptyTally, type Tally, tallyReview, tallySelection } from './tally';
import { ownTargetOf, sharedTargetOf, type Targets } from './targets';

export interface WorkloadGate {
  use: Use;
  /** Raised by every change, so that only changed workloads are stored. */
  revision: number;
  tally: Tally;
  /** Null unless it has a target of its own. */
  guard: Guard | null;
  /** Reviews that wait, and those of them that are overdue. Whoever keeps the queue of reviews counts them. */
  pending: number;
  overdue: number;
}

export interface Gate {
  selections: number;
  /** Each selection adds its review rate over `tallyReviews`. */
  age: number;
  /** How many selections a task makes, as a rule. Above 1 under `byField`. */
  fieldsPerTask: number;
  tally: Tally;
  gradedAbstentions: GradedAbstentions;
  mistakes: Mistakes;
  /** How many reviews have become overdue since one was last done. */
  unanswered: number;
  /** For the tasks whose workload has no target of its own. */
  shared: Guard;
  /** Tasks with no workload go by the empty name. */
  workloads: Map<string, WorkloadGate>;
}

/** What a task keeps of its selection, for when its grade comes or the selection is replaced. */
export interface Gated extends Served {
  /** Its place among the pool's selections, and the gate's age then. */
  readonly index: number;
  readonly age: number;
  /** It was held to its workload's own target. */
  readonly hasOwnTarget: boolean;
  /** Its guard was shut, so it was abstained on whatever its answer. */
  readonly wasShut: boolean;
  /** If it is in the sample, its number among its guard's reviews. */
  readonly reviewNumber: number | null;
  /** Where its grade stands in the evidence, by a selection's place. Null if that grade is no evidence. */
  evidenceIndex: number | null;
}

export interface GatedTask {
  readonly workload: string | null;
  readonly gated: Gated;
}

export interface GateSettings extends Targets, Pick<PoolSettings, 'reviewRate' | 'confirmErrors'> {
  /** By default, `GATE_PARAMETERS`. */
  readonly gateParameters?: GateParameters;
}

export function initialGate(): Gate {
  return {
    selections: 0,
    age: 0,
    fieldsPerTask: 1,
    tally: emptyTally(),
    gradedAbstentions: { all: 0, sampled: 0 },
    mistakes: { right: 0, overturned: 0 },
    unanswered: 0,
    shared: newGuard(0),
    workloads: new Map(),
  };
}

const parametersOf = (settings: GateSettings): GateParameters => settings.gateParameters ?? GATE_PARAMETERS;

export function evidenceNeeded(target: number, parameters: GateParameters = GATE_PARAMETERS): number {
  return Math.ceil(parameters.evidenceErrors / target);
}

/** `workload` is undefined for the shared guard. */
function aimOf(gate: Gate, settings: GateSettings, workload?: string | null): Aim | undefined {
  const parameters = parametersOf(settings);
  const target = workload === undefined ? sharedTargetOf(settings) : ownTargetOf(settings, workload);
  if (target === null) return undefined;
  const witnesses =
    workload === undefined ? Math.min(gate.fieldsPerTask, parameters.witnessesPerDocument) : 1;
  const designEffect = 1 + (witnesses - 1) * parameters.fieldCorrelation;
  // Settings that race can leave a target with no sample.
  const neededGrades =
    settings.reviewRate === null ? Infinity : Math.round(designEffect * evidenceNeeded(target, parameters));
  return { target, isOfWorkload: workload !== undefined, neededGrades, designEffect, parameters };
}

/** Sets every threshold. Call it after any change of the settings. */
export function steer(gate: Gate, settings: GateSettings): void {
  steerGuard(gate.shared, aimOf(gate, settings));
  for (const [name, workload] of gate.workloads) {
    const aim = aimOf(gate, settings, name);
    if (!aim && !workload.guard) continue;
    workload.revision += 1;
    workload.guard = aim ? (workload.guard ?? newGuard(gate.selections)) : null;
    if (workload.guard) steerGuard(workload.guard, aim);
  }
}

/** Shuts the gate until selections from here on have been graded. */
export function distrust(gate: Gate, settings: GateSettings, doubt: Doubt, workload?: string | null): void {
  const own = workload === undefined ? [...gate.workloads.values()] : [gate.workloads.get(workload ?? '')];
  const isShared = workload === undefined || ownTargetOf(settings, workload) === null;
  for (const guard of [isShared ? gate.shared : null, ...own.map((each) => each?.guard)])
    if (guard) Object.assign(guard, { evidence: noEvidence(), trustedFrom: gate.selections, doubt });
  steer(gate, settings);
}

/** The workload is about to change. It is made if need be, and then starts shut. */
function useWorkload(gate: Gate, settings: GateSettings, name: string | null): WorkloadGate {
  const room = { now: gate.selections, limit: MAX_WORKLOADS + 1 };
  const workload = useItem(gate.workloads, name ?? '', room, (use) => {
    const aim = aimOf(gate, settings, name);
    const guard = aim ? newGuard(gate.selections) : null;
    if (guard) steerGuard(guard, aim);
    return { use, revision: 0, tally: emptyTally(), guard, pending: 0, overdue: 0 };
  });
  workload.revision += 1;
  return workload;
}

interface Keeper {
  readonly workload: WorkloadGate | undefined;
  /** Undefined if it has gone since: the workload lost its target, or made room for another. */
  readonly guard: Guard | undefined;
  readonly aim: Aim | undefined;
}

function keeperOf(gate: Gate, settings: GateSettings, { workload: name, gated }: GatedTask): Keeper {
  const workload = gate.workloads.get(name ?? '');
  if (workload) workload.revision += 1;
  const guard = gated.hasOwnTarget ? workload?.guard : gate.shared;
  return {
    workload,
    guard: guard && guard.since <= gated.index ? guard : undefined,
    aim: aimOf(gate, settings, gated.hasOwnTarget ? name : undefined),
  };
}

function steerWhenDue(guard: Guard, aim: Aim | undefined): void {
  if (aim && ++guard.unsteered >= aim.parameters.steerEvery) steerGuard(guard, aim);
}

function admit(
  gate: Gate,
  settings: GateSettings,
  name: string | null,
  served: Served,
  fields: number,
): Gated {
  const { nearOdds, tallyReviews, witnessesPerDocument, sizeDocuments } = parametersOf(settings);
  const own = useWorkload(gate, settings, name).guard;
  const guard = own ?? gate.shared;
  const wasShut = guard.threshold === SHUT;
  const odds = (chance: number): number => chance / (1 - chance);
  const isNear = wasShut || nearOdds * odds(served.probability ?? 0) >= odds(guard.threshold);
  const index = gate.selections++;
  gate.fieldsPerTask += (fields - gate.fieldsPerTask) / Math.min(gate.selections, fields * sizeDocuments);
  // Every field has the same chance of speaking for its document, so that large documents count for more.
  const rank = own || fields === 1 ? 0 : gate.fieldsPerTask * drawFor('witness', `${index}`);
  const isEvidence = rank < witnessesPerDocument && (served.review || (served.abstained && isNear));
  gate.age += served.reviewRate / fields / tallyReviews;
  guard.undrawn = served.review ? 0 : guard.undrawn + served.reviewRate / (own ? 1 : fields);
  return {
    ...served,
    index,
    age: gate.age,
    hasOwnTarget: own !== null,
    wasShut,
    reviewNumber: served.review && rank < 1 ? openReview(guard.completion) : null,
    evidenceIndex: isEvidence ? index : null,
  };
}

/** `replaced` is the task's earlier selection, if this one takes its place. A task is drawn for the sample once. */
export function noteSelection(
  gate: Gate,
  settings: GateSettings,
  name: string | null,
  served: Served,
  replaced: Gated | null,
  fields = 1,
): Gated {
  const { probability, abstained } = served;
  const gated = replaced
    ? { ...replaced, probability, abstained }
    : admit(gate, settings, name, served, fields);
  if (!abstained && !gated.review) gated.evidenceIndex = null;
  const { workload, guard, aim } = keeperOf(gate, settings, { workload: name, gated });
  for (const { tally } of workload ? [gate, workload] : [gate]) {
    if (replaced) tallySelection(tally, replaced, replaced.age, -1);
    tallySelection(tally, gated, gated.age, 1);
  }
  if (guard && probability !== null)
    guard.recent[guard.selections++ % guard.recent.length] = levelOf(probability);
  if (guard) steerWhenDue(guard, aim);
  return gated;
}

export function useOfGrades(gate: Gate, settings: GateSettings, served: Served): GradeUse {
  return gradeUse(parametersOf(settings), served, gate.gradedAbstentions, acceptedShareOf(gate.tally) ?? 0);
}

/** What a verdict of wrong counts for. Less than 1 where reviewers err, and nobody confirms this one. */
export function weightOfError(gate: Gate, settings: GateSettings, { review, probability }: Served): number {
  if (!settings.confirmErrors || review || probability === null) return 1;
  return creditOfError(parametersOf(settings), gate.mistakes, probability);
}

/** An answer that was abstained on by an open gate says little about the accepted ones. */
const isNeeded = ({ abstained, wasShut }: Gated): boolean => !abstained || wasShut;

function weighVerdict(
  gate: Gate,
  settings: GateSettings,
  { guard, aim }: { guard: Guard; aim: Aim | undefined },
  gated: Gated,
  correct: boolean,
  replaced: boolean | null,
): void {
  const [probability, target] = [gated.probability!, aim?.target ?? 1];
  const grade = { index: gated.evidenceIndex!, level: levelOf(probability), correct };
  if (replaced !== null) withdrawEvidence(guard.evidence, { ...grade, correct: replaced });
  // The latest right grades may be just as provisional, so a correction counts as news, and against every threshold.
  if (replaced === true) [grade.index, grade.level] = [(gated.evidenceIndex = gate.selections), LEVELS - 1];
  else if (!correct && aim) {
    const credit = weightOfError(gate, settings, {
      ...gated,
      probability: Math.min(probability, 1 - target),
    });
    grade.correct = credit < 1 && drawFor('mistake', `${grade.index}`) >= credit;
  }
  if (grade.index >= guard.trustedFrom) addEvidence(guard.evidence, grade, target);
}

/** The selected answer has a verdict. `replaced` is the one that it had before, if any. */
export function noteVerdict(
  gate: Gate,
  settings: GateSettings,
  task: GatedTask,
  correct: boolean,
  replaced: boolean | null,
  siblings?: Reviews,
): void {
  const { gated } = task;
  const { workload, guard, aim } = keeperOf(gate, settings, task);
  if (replaced === null && gated.abstained)
    countGradedAbstention(parametersOf(settings), gate.gradedAbstentions, gated);
  if (gated.review) gate.unanswered = 0;
  if (gated.review) countSampledVerdict(parametersOf(settings), gate.mistakes, correct, replaced);
  if (gated.review && !gated.abstained) {
    tallyReview(gate.tally, correct, replaced, gated.age, siblings);
    if (workload) tallyReview(workload.tally, correct, replaced, gated.age);
  }
  if (!guard) return;
  if (gated.reviewNumber !== null)
    resolveReview(guard.completion, gated.reviewNumber, isNeeded(gated) ? 'done' : 'moot');
  if (gated.evidenceIndex !== null && (gated.probability ?? 0) >= EVEN_ODDS) {
    weighVerdict(gate, settings, { guard, aim }, gated, correct, replaced);
  } else if (!gated.review) return;
  if (correct && replaced === null && guard.threshold !== SHUT) steerWhenDue(guard, aim);
  else steerGuard(guard, aim);
}

/** A review has not come in time, or never can. One that `isMoot` tells nothing about the reviewers. */
export function noteUnreviewed(gate: Gate, settings: GateSettings, task: GatedTask, isMoot: boolean): void {
  const { gated } = task;
  const { guard, aim } = keeperOf(gate, settings, task);
  const isMissing = !isMoot && isNeeded(gated);
  gate.unanswered += Number(isMissing && gated.reviewNumber !== null);
  if (!guard || gated.reviewNumber === null) return;
  resolveReview(guard.completion, gated.reviewNumber, isMissing ? 'missing' : 'moot');
  steerGuard(guard, aim);
}

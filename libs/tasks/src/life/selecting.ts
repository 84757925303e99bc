// What a selection is to the task that has its id. What was served last is what gets graded, and only a selection that
// says nothing new is a retry.
import { hasWorkloadTargets } from '#core';
import type { PoolSettings } from '#core/schema';
import type { EventOf } from '#formats';
import type { Facts, Surroundings } from './facts';
import { fixCandidates, forecastAlone } from './forecasts';
import { callsOf } from './joining';
import {
  addPrediction,
  AMENDED,
  answerOf,
  noteWording,
  predictionConflict,
  relationOf,
  type Stated,
} from './recording';
import {
  isAbsent,
  drawOf,
  hasFixedCandidates,
  isGraded,
  partsOf,
  type StoredPrediction,
  type Task,
} from './task';

type Selected = EventOf<'selected'>;

const predictionOf = ({ predictions }: Task, { model }: Stated): StoredPrediction | undefined =>
  predictions.find((each) => each.model === model);

const isDecided = (task: Task): boolean =>
  isGraded(task) || partsOf(task).some(({ selection }) => selection?.isGradeCounted);

/** It tells of another call of a model than the task knows of. Before any selection, a cost alone does not. */
function isAnotherCall(task: Task, event: Selected, stated: Stated): boolean {
  const known = predictionOf(task, stated);
  const relation = known && relationOf(task, event, known, stated);
  return relation === 'different' || (relation === 'conflicting' && known!.round !== null);
}

const addsCandidates = (task: Task, { candidates }: Selected): boolean =>
  candidates.some((stated) => (predictionOf(task, stated)?.round ?? null) === null);

/** Where workloads have their own targets, the selector went by the request's, and so must the gate. */
function workloadOf(task: Task, event: Selected, settings: PoolSettings): string | null {
  return event.workload ?? (hasWorkloadTargets(settings) ? null : task.workload);
}

/** The id has been used again, or a model has been asked again. The selection then opens a task of its own. */
export function isAnotherTask(task: Task, event: Selected, settings: PoolSettings): boolean {
  const hasOtherCalls = event.candidates.some((stated) => isAnotherCall(task, event, stated));
  // The pool has turned to or from `byField` since.
  const isOtherKind = task.fields ? !event.fields : event.fields && (task.selection || isGraded(task));
  if (isOtherKind) return true;
  if (!task.selection) return hasOtherCalls && isGraded(task);
  const isOtherWork = workloadOf(task, event, settings) !== task.workload;
  const isLabelNew = task.workload === null && !drawOf(task);
  return hasOtherCalls || (isOtherWork && !isLabelNew) || (isDecided(task) && addsCandidates(task, event));
}

/** The models whose calls the task before it has paid for, where the caller has evidently gone on with that one. */
function alreadyPaid(predecessor: Task | undefined, event: Selected): Set<string> {
  if (!predecessor?.selection) return new Set();
  const known = event.candidates.filter(
    (stated) => (predictionOf(predecessor, stated)?.round ?? null) !== null,
  );
  const same = known.filter((stated) => !isAnotherCall(predecessor, event, stated));
  const wasLeftOpen = predecessor.selection.abstained && !isDecided(predecessor);
  return new Set(wasLeftOpen || same.length === known.length ? same.map(({ model }) => model) : []);
}

export function* recordSelection(task: Task, event: Selected, pool: Surroundings, predecessor?: Task): Facts {
  const earlier = task.selection;
  const workload = workloadOf(task, event, pool.record.settings);
  if (workload !== task.workload) {
    task.workload = workload;
    yield AMENDED;
  }
  const isWider = addsCandidates(task, event);
  const offered = [];
  for (const served of event.candidates) {
    const known = predictionOf(task, served);
    if (known && isAnotherCall(task, event, served)) {
      yield predictionConflict(task, known);
      const answer = answerOf(task, event, served.answer);
      Object.assign(known, {
        confidence: served.confidence,
        answer,
        isAbsent: isAbsent(answer),
        signals: served.signals,
        cost: undefined,
      });
    }
    const { note, standing } = addPrediction(task, event, served);
    yield note;
    if (standing) offered.push({ standing, served });
  }

  const { model, answer: digests } = event.candidates[event.selected];
  const answer = answerOf(task, event, digests);
  const agrees = earlier?.answer === answer && (answer !== null || earlier.model === model);
  const isStale =
    event.abstained && offered.every(({ standing }) => (standing.round ?? Infinity) < (earlier?.round ?? 0));
  const isRetry =
    !isWider && (isStale || isDecided(task) || (agrees && earlier.abstained === event.abstained));
  const disputed = !isWider && !isStale && !agrees;
  for (const { standing, served } of offered) {
    if (!isGraded(task) && !isRetry) {
      standing.calibrated = served.calibrated;
      standing.probability = served.probability;
    }
    if (hasFixedCandidates(task)) forecastAlone(pool, task, standing);
  }
  if (earlier && isRetry) {
    if (!disputed || earlier.disputed) return;
    earlier.disputed = true;
    return yield AMENDED;
  }
  task.form ??= event.form;
  noteWording(task, event, event.candidates);
  const round = earlier ? earlier.round + Number(isWider) : 0;
  const added = offered.flatMap(({ standing }) => (standing.round === null ? standing : []));
  for (const prediction of added) prediction.round = round;
  yield* serve(task, event, { round, disputed: earlier !== null && disputed }, pool);
  const paid = alreadyPaid(predecessor, event);
  const unpaid = task.predictions.filter((each) => added.includes(each) && !paid.has(each.model));
  yield* pay(task, event, unpaid, earlier === null);
}

/** Makes the selection the task's own. */
function* serve(
  task: Task,
  event: Selected,
  { round, disputed }: { round: number; disputed: boolean },
  pool: Surroundings,
): Facts {
  const { method, stateVersion, abstained, veto = null, degraded, sample, cascade = null } = event;
  const { model, answer, probability } = event.candidates[event.selected];
  const replaced = task.selection;
  const selection = (task.selection = {
    model,
    answer: answerOf(task, event, answer),
    method,
    stateVersion,
    abstained,
    degraded,
    veto,
    disputed,
    round,
    threshold: event.threshold ?? null,
    isGradeCounted: false,
    cascade,
  });
  const candidates = task.predictions.filter((prediction) => prediction.round !== null);
  if (!isGraded(task) && candidates.length > 0) {
    fixCandidates(pool, task, candidates, selection);
    task.phase = 'served';
  }
  yield { type: 'served', selection, replaced, probability, abstained, sample };
}

/** A selection that replaces another pays for the calls that it adds. */
function* pay(
  task: Task,
  { cascade, unasked = [] }: Selected,
  added: StoredPrediction[],
  isFirst: boolean,
): Facts {
  const calls = callsOf(task, added);
  if (!isFirst) return yield { type: 'paid', for: 'further', calls };
  const explored = cascade?.explored ?? true;
  yield {
    type: 'paid',
    for: 'selection',
    calls: {
      ...calls,
      probability: added.map((each) => each.probability),
      unasked,
      explored,
      steps: cascade?.steps,
    },
  };
}

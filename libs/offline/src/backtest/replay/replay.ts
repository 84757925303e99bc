import {
  type Asking,
  type Candidate,
  type Cascade,
  compareCodePoints,
  type Feedback,
  type Gate,
  initialCascade,
  initialGate,
  type LoggedTask,
  replay,
  type ReplayedDecision,
  type LoneMethod,
  type TrainingExample,
} from '#core';
import {
  ABSENT,
  confidenceOfRow,
  type Log,
  NONE,
  NOT_GRADED,
  RIGHT,
  rowsOfTask,
  signalsOfRow,
} from '../log/log';
import type { AlarmWatch } from './alarms';
import { MAX_ROUNDS, REVEALS, type Scenario } from './scenario';
import { type Stream, wholeLog } from './stream';

const TASKS_BETWEEN_REPORTS = 512;

/** What the gate and the graders did, in a replay with a review rate. */
export interface Gating {
  /** By step, 0 or 1. */
  readonly abstained: Uint8Array;
  readonly review: Uint8Array;
  /** By step: the weight with which its grades were learnt, or 0 if they were not. */
  readonly importance: Float64Array;
  /** How many tasks had grades revealed, history apart. */
  gradedTasks: number;
  readonly gate: Gate;
}

/** What the cascade asked, in a replay with a budget. */
export interface Spending {
  /** By slot, 0 or 1. A slot that was not asked has no figures. */
  readonly asked: Uint8Array;
  /** Summed over the tasks. */
  steps: number;
  exploredTasks: number;
  readonly cascade: Cascade;
}

/** What one method said of a stream. */
export interface Run {
  /** By slot. NaN where the method only repeats the stated confidence, and there is none. */
  readonly calibrated: Float64Array;
  readonly probability: Float64Array | null;
  /** By step: the selected slot, or NONE where the best single model gave no answer. */
  readonly selected: Int32Array;
  /** By step: RIGHT, WRONG or NOT_GRADED. */
  readonly outcome: Int8Array;
  /** What the method had learnt at the end of the last episode. */
  readonly state?: unknown;
  readonly gating?: Gating;
  readonly spending?: Spending;
}

export function* loggedTasks(
  { log, gradeOfRow, hidesLabels, idSuffix = '' }: Stream,
  tasks: ArrayLike<number>,
  withCosts = true,
): Generator<LoggedTask> {
  const { rows, predictions, taskStart, models, answers, workloads, taskWorkload, taskIds } = log;
  const cost = withCosts ? rows.cost : null;
  for (let index = 0; index < tasks.length; index++) {
    const task = tasks[index];
    const candidates: Candidate[] = [];
    const grades: (boolean | null)[] = [];
    for (let i = taskStart[task]; i < taskStart[task + 1]; i++) {
      const row = predictions[i];
      candidates.push({
        model: models[rows.model[row]],
        confidence: confidenceOfRow(rows, row),
        signals: signalsOfRow(rows, row),
        isAbsent: answers[rows.answer[row]] === ABSENT,
        wording: log.wordings?.[row],
        answer: rows.answer[row] === NONE ? null : answers[rows.answer[row]],
      });
      grades.push(gradeOfRow[row] === NOT_GRADED ? null : gradeOfRow[row] === RIGHT);
    }
    yield {
      id: taskIds[task] + idSuffix,
      fields: log.fields?.counts[task],
      workload: hidesLabels || taskWorkload[task] === NONE ? null : workloads[taskWorkload[task]],
      candidates,
      grades,
      costs: cost
        ? Array.from(rowsOfTask(log, task), (row) => (Number.isNaN(cost[row]) ? null : cost[row]))
        : undefined,
    };
  }
}

/** A log's tasks in its order, as the engine takes them. */
export function tasksOf(log: Log): LoggedTask[] {
  const stream = wholeLog(log);
  return [...loggedTasks(stream, stream.taskOfStep)];
}

export interface PlayOptions {
  onTasks?: (count: number) => void;
  watch?: AlarmWatch;
  /** The method has no gate of its own, and learns from the tasks that this one had graded, as a pool's methods do. */
  behind?: Gating;
}

function emptyGating(steps: number): Gating {
  const [abstained, review] = [new Uint8Array(steps), new Uint8Array(steps)];
  return { abstained, review, importance: new Float64Array(steps), gradedTasks: 0, gate: initialGate() };
}

/** An example that remembers its step, since it may be learnt many tasks later. History has none. */
type ExampleOfStep = TrainingExample & { step?: number };

function recordingImportance(method: LoneMethod, { importance }: Gating): LoneMethod {
  return {
    ...method,
    learn(state, example: ExampleOfStep) {
      if (example.step !== undefined) importance[example.step] = example.importance ?? 1;
      method.learn?.(state, example);
    },
  };
}

/** Plays each episode of a stream through the engine, and keeps what was decided at the steps that are scored. */
export function playStream(
  stream: Stream,
  method: LoneMethod,
  {
    feedback,
    delay,
    maxErrorRate = null,
    errorTargetScope = 'pool',
    reviewRate = null,
    budget = null,
  }: Pick<Scenario, 'feedback' | 'delay'> & Partial<Scenario>,
  { onTasks, watch, behind }: PlayOptions = {},
): Run {
  const { firstSlot, gradeOfSlot, history } = stream;
  const calibrated = new Float64Array(gradeOfSlot.length);
  let probability: Float64Array | null = null;
  const selected = new Int32Array(stream.taskOfStep.length);
  const gating = reviewRate === null || behind ? undefined : emptyGating(selected.length);
  const spending =
    budget === null
      ? undefined
      : { asked: new Uint8Array(calibrated.length), steps: 0, exploredTasks: 0, cascade: initialCascade() };
  let step = NONE;
  const keep = (decision: ReplayedDecision, asking: Asking | undefined): void => {
    if (decision.probability) probability ??= new Float64Array(calibrated.length);
    for (let index = 0; index < decision.calibrated.length; index++) {
      const slot = firstSlot[step] + (asking ? asking.asked[index] : index);
      calibrated[slot] = decision.calibrated[index];
      if (decision.probability) probability![slot] = decision.probability[index];
      if (index === decision.selected) selected[step] = slot;
      if (spending) spending.asked[slot] = 1;
    }
    if (spending && asking) {
      spending.steps += asking.steps;
      spending.exploredTasks += Number(asking.explored);
    }
    if (!gating) return;
    gating.abstained[step] = Number(decision.abstained);
    gating.review[step] = Number(decision.review);
  };

  const reveal: Feedback = (task, decision) => {
    if (behind) {
      const importance = behind.importance[step];
      const examples =
        importance > 0 ? REVEALS[feedback === 'chosen' ? 'chosen' : 'all'](task, decision) : [];
      return examples.map((example) => example && { ...example, importance });
    }
    const examples = REVEALS[feedback](task, decision);
    if (!gating) return examples;
    gating.gradedTasks += Number(examples.some(Boolean));
    return examples.map((example): ExampleOfStep | undefined => example && { ...example, step });
  };

  let state: unknown;
  for (const episode of stream.episodes) {
    const { tasks } = episode;
    const logged = loggedTasks(stream, tasks, budget !== null);
    state = replay(gating ? recordingImportance(method, gating) : method, logged, {
      feedback: reveal,
      delay,
      history,
      policy: behind ? {} : { maxErrorRate, errorTargetScope, reviewRate, budget, maxRounds: MAX_ROUNDS },
      cascade: spending?.cascade,
      gate: gating?.gate,
      onTask(index, _task, decision, asking) {
        step = episode.stepOf(index);
        if (step !== NONE) keep(decision(), asking);
        if ((index - history + 1) % TASKS_BETWEEN_REPORTS === 0) onTasks?.(TASKS_BETWEEN_REPORTS);
      },
      onAlarm: watch && ((index, alarm) => watch.add(tasks[index], alarm)),
      onExample: watch && ((index, example) => watch.see(tasks[index], example)),
    });
    onTasks?.(history + ((tasks.length - history) % TASKS_BETWEEN_REPORTS));
  }
  const outcome = new Int8Array(selected.map((slot) => gradeOfSlot[slot]));
  return { calibrated, probability, selected, outcome, state, gating, spending };
}

/** A run with a budget, renumbered for the stream that `askedPart` gives. */
export function askedFigures(run: Run, asked: Uint8Array): Run {
  const isAsked = (_: number, slot: number): boolean => asked[slot] === 1;
  let count = 0;
  const newSlot = Int32Array.from(asked, (each) => (count += each) - 1);
  return {
    ...run,
    calibrated: run.calibrated.filter(isAsked),
    probability: run.probability && run.probability.filter(isAsked),
    selected: run.selected.map((slot) => newSlot[slot]),
    spending: undefined,
  };
}

/** Always asking the model that turns out to be right most often. It is judged on the tasks that it answered. */
export function bestSingle(stream: Stream, stated: Float64Array): { model: string; run: Run } {
  const { log, rowOfSlot, gradeOfSlot, firstSlot } = stream;
  const [right, graded] = [log.models.map(() => 0), log.models.map(() => 0)];
  rowOfSlot.forEach((row, slot) => {
    right[log.rows.model[row]] += Number(gradeOfSlot[slot] === RIGHT);
    graded[log.rows.model[row]] += Number(gradeOfSlot[slot] !== NOT_GRADED);
  });
  // One that answered few tasks may have had only the easy ones.
  const most = graded.reduce((a, b) => Math.max(a, b));
  const accuracyOf = (model: number): number =>
    graded[model] >= most / 2 ? right[model] / graded[model] : -1;
  const [best] = [...right.keys()].sort(
    (a, b) => accuracyOf(b) - accuracyOf(a) || compareCodePoints(log.models[a], log.models[b]),
  );

  const selected = new Int32Array(stream.taskOfStep.length).fill(NONE);
  const outcome = new Int8Array(selected.length).fill(NOT_GRADED);
  for (let step = 0; step < selected.length; step++) {
    for (let slot = firstSlot[step]; slot < firstSlot[step + 1]; slot++) {
      if (log.rows.model[rowOfSlot[slot]] === best) selected[step] = slot;
    }
    if (selected[step] !== NONE) outcome[step] = gradeOfSlot[selected[step]];
  }
  return { model: log.models[best], run: { calibrated: stated, probability: null, selected, outcome } };
}

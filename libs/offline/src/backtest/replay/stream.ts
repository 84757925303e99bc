// What is played, in which order, and which of it is scored.
import { LIMITS, UsageError } from '#api';
import { isGradedBySpelling, resolveGrades, seededRandom, shuffled } from '#core';
import { counted, quoted, quotedList } from '#offline/report';
import { documentOf, type Log, NONE, NOT_GRADED, placeOfRow, RIGHT, rowsOfTask, WRONG } from '../log/log';

const SHIFT_TASKS = 200;
const SHIFT_SHUFFLES = 100;
const SHIFT_SEED = 1;

/** One pass through some tasks, from a cold start. */
export interface Episode {
  readonly tasks: ArrayLike<number>;
  /** The step that the task at this index is scored as, or NONE if it is only learnt from. */
  stepOf(index: number): number;
}

/**
 * A step is one scoring of a task, and a slot one prediction within a step.
 * A plain replay has one step for each task; the shift protocol scores a task once in each shuffle that draws it.
 */
export interface Stream {
  readonly log: Log;
  readonly episodes: readonly Episode[];
  /** For each row of the log: its own grade, or else that of an equal answer to its task. */
  readonly gradeOfRow: Int8Array;
  /** The same in hindsight, for scoring. */
  readonly truthOfRow: Int8Array;
  readonly taskOfStep: Int32Array;
  /** Step s has the slots from `firstSlot[s]` up to `firstSlot[s + 1]`. */
  readonly firstSlot: Int32Array;
  readonly rowOfSlot: Int32Array;
  /** The grades that are scored. */
  readonly gradeOfSlot: Int8Array;
  /** So many of the log's first tasks are imported history, and have no step. */
  readonly history: number;
  readonly hidesLabels?: boolean;
  /** Random choices are drawn from the tasks' ids, so another suffix gives another review sample. */
  readonly idSuffix?: string;
}

export interface Shift {
  source: string;
  target: string;
}

/**
 * A row with no grade may get one from equal answers, by the rule that the service uses. That heeds spelling only from
 * the first task that shows it to matter. The scores heed it throughout.
 */
function resolvedGrades(log: Log): Pick<Stream, 'gradeOfRow' | 'truthOfRow'> {
  const { grade, answer, model, spelling } = log.rows;
  if (!grade.includes(NOT_GRADED)) return { gradeOfRow: grade, truthOfRow: grade };
  const [gradeOfRow, bySpelling] = [grade.slice(), grade.slice()];
  let heedsSpelling = false;
  for (let task = 0; task < log.taskCount; task++) {
    const rows = [...rowsOfTask(log, task)];
    const predictions = rows.map((row) => ({
      model: log.models[model[row]],
      answer: answer[row] === NONE ? null : log.answers[answer[row]],
      spelling: spelling[row],
    }));
    const given = rows.map((row) => (grade[row] === NOT_GRADED ? null : grade[row] === RIGHT));
    const byModel = new Map(
      given.flatMap((each, at) => (each === null ? [] : [[predictions[at].model, each]])),
    );
    const resolveInto = (grades: Int8Array, heeds: boolean): void =>
      resolveGrades(predictions, { byModel, heedsSpelling: heeds }).forEach((resolved, at) => {
        if (resolved) grades[rows[at]] = resolved.correct ? RIGHT : WRONG;
      });
    resolveInto(gradeOfRow, heedsSpelling);
    resolveInto(bySpelling, true);
    heedsSpelling ||= isGradedBySpelling(predictions, given);
  }
  return { gradeOfRow, truthOfRow: heedsSpelling ? bySpelling : gradeOfRow };
}

function checkTaskSizes(log: Log): void {
  for (let task = 0; task < log.taskCount; task++) {
    const size = log.taskStart[task + 1] - log.taskStart[task];
    if (size <= LIMITS.candidatesPerTask) continue;
    throw new UsageError(
      `${placeOfRow(log, rowsOfTask(log, task)[0])}: task ${quoted(log.taskIds[task])} has ` +
        `${counted(size, 'model')}, and the most is ${LIMITS.candidatesPerTask}. ` +
        'If the wrong column was taken for the task or the model, name the right one with --column.',
    );
  }
}

function streamOf(log: Log, episodes: readonly Episode[], taskOfStep: Int32Array, history = 0): Stream {
  checkTaskSizes(log);
  return withSlots({ log, episodes, taskOfStep, history, ...resolvedGrades(log) });
}

function withSlots(stream: Omit<Stream, 'firstSlot' | 'rowOfSlot' | 'gradeOfSlot'>): Stream {
  const { log, taskOfStep, truthOfRow } = stream;
  const { taskStart, predictions } = log;
  const firstSlot = new Int32Array(taskOfStep.length + 1);
  taskOfStep.forEach((task, step) => {
    firstSlot[step + 1] = firstSlot[step] + taskStart[task + 1] - taskStart[task];
  });
  const rowOfSlot = new Int32Array(firstSlot[taskOfStep.length]);
  const gradeOfSlot = new Int8Array(rowOfSlot.length);
  let slot = 0;
  for (const task of taskOfStep) {
    for (let i = taskStart[task]; i < taskStart[task + 1]; i++, slot++) {
      rowOfSlot[slot] = predictions[i];
      gradeOfSlot[slot] = log.fairSample?.[task] === 0 ? NOT_GRADED : truthOfRow[predictions[i]];
    }
  }
  return { ...stream, firstSlot, rowOfSlot, gradeOfSlot };
}

/** Every task once, in the log's order. */
export function wholeLog(log: Log, documents = 0): Stream {
  const history = log.fields ? log.fields.documents.filter((each) => each < documents).length : documents;
  if (history > 0 && history >= log.taskCount) {
    throw new UsageError(
      `--history ${documents} leaves nothing to score: the log has ${counted(documentOf(log, log.taskCount - 1) + 1, 'task')}.`,
    );
  }
  const tasks = new Int32Array(log.taskCount).map((_, task) => task);
  const stepOf = (index: number): number => (index < history ? NONE : index - history);
  return streamOf(log, [{ tasks, stepOf }], tasks.subarray(history), history);
}

/** A whole log's stream with only the slots that are marked, and all of its history. */
export function askedPart(stream: Stream, asked: Uint8Array): Stream {
  const { log, history } = stream;
  const firstLive = log.taskStart[history];
  const isKept = (index: number): boolean => index < firstLive || asked[index - firstLive] === 1;
  const taskStart = new Int32Array(log.taskStart.length);
  for (let task = 0, kept = 0; task < log.taskCount; task++) {
    for (let i = log.taskStart[task]; i < log.taskStart[task + 1]; i++) kept += Number(isKept(i));
    taskStart[task + 1] = kept;
  }
  const predictions = log.predictions.filter((_, index) => isKept(index));
  return withSlots({ ...stream, log: { ...log, predictions, taskStart } });
}

/** A whole log's stream with at most so many tasks of history and so many after it, evenly spaced and in order. */
export function thinned(stream: Stream, most: number): Stream {
  if (Math.max(stream.history, stream.taskOfStep.length) <= most) return stream;
  const spaced = (first: number, count: number): number[] => {
    const share = Math.min(1, most / count);
    const isKept = (document: number): boolean =>
      Math.floor((document + 1) * share) > Math.floor(document * share);
    return Array.from({ length: count }, (_, index) => first + index).filter((task) =>
      isKept(documentOf(stream.log, task)),
    );
  };
  const [learnt, scored] = [spaced(0, stream.history), spaced(stream.history, stream.taskOfStep.length)];
  const history = learnt.length;
  const stepOf = (index: number): number => (index < history ? NONE : index - history);
  const episodes = [{ tasks: [...learnt, ...scored], stepOf }];
  return withSlots({ ...stream, episodes, history, taskOfStep: new Int32Array(scored) });
}

function tasksOfWorkload(log: Log, name: string): number[] {
  const workload = log.workloads.indexOf(name);
  const tasks: number[] = [];
  for (let task = 0; task < log.taskCount && workload !== NONE; task++) {
    if (log.taskWorkload[task] === workload) tasks.push(task);
  }
  if (tasks.length > 0) return tasks;
  throw new UsageError(
    log.workloads.length === 0
      ? '--shift needs a workload column, and the log has none. Name it with --column workload=NAME.'
      : `--shift: no task is in the workload ${quoted(name)}. The workloads are ${quotedList(log.workloads)}.`,
  );
}

/**
 * The paper's shift protocol: learn on a sample of the source, then go on into a sample of the target and score
 * that. Steps run through all shuffles' first target task, then all their second, so their order is still time's.
 */
export function shiftedLog(log: Log, shift: Shift): Stream {
  if (log.fields)
    throw new UsageError('--shift cannot be used with --by-field, under which each field is a workload.');
  const source = tasksOfWorkload(log, shift.source);
  const target = tasksOfWorkload(log, shift.target);
  if (shift.source === shift.target) throw new UsageError('--shift needs two different workloads.');
  const random = seededRandom(SHIFT_SEED);
  const taskOfStep = new Int32Array(SHIFT_SHUFFLES * Math.min(SHIFT_TASKS, target.length));
  const episodes = Array.from({ length: SHIFT_SHUFFLES }, (_, shuffle): Episode => {
    const learnt = shuffled(source, random).slice(0, SHIFT_TASKS);
    const scored = shuffled(target, random).slice(0, SHIFT_TASKS);
    scored.forEach((task, index) => (taskOfStep[index * SHIFT_SHUFFLES + shuffle] = task));
    return {
      tasks: [...learnt, ...scored],
      stepOf: (index) => (index < learnt.length ? NONE : (index - learnt.length) * SHIFT_SHUFFLES + shuffle),
    };
  });
  return streamOf(log, episodes, taskOfStep);
}

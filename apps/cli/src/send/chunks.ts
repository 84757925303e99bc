// Cuts a log into the bodies of requests.
import { LIMITS } from '#api';
import {
  confidenceOfRow,
  type Log,
  NONE,
  NOT_GRADED,
  RIGHT,
  rowsOfTask,
  signalsOfRow,
} from '#offline/backtest';

const CHUNK_BYTES = LIMITS.bodyBytes / 4;

export interface Item {
  row: number;
  prediction: string;
  /** Undefined where the row is not graded. */
  outcome: string | undefined;
}

export interface Sending {
  pool: string;
  source?: string;
  revision?: number;
}

/** A correct answer grades every model, so it goes with the first row of its task. */
function gradeOf(log: Log, row: number, isFirst: boolean): object | undefined {
  const { correctAnswers, fieldGrades } = log.details?.[row] ?? {};
  const graded = (correct: boolean): string[] =>
    Object.keys(fieldGrades!).filter((path) => fieldGrades![path] === correct);
  if (fieldGrades) return { wrongFields: graded(false), rightFields: graded(true) };
  if (correctAnswers) return isFirst ? { model: undefined, correctAnswers } : undefined;
  return log.rows.grade[row] === NOT_GRADED ? undefined : { correct: log.rows.grade[row] === RIGHT };
}

function itemOf(log: Log, { pool, source, revision }: Sending, row: number, isFirst: boolean): Item {
  const { task, model, answer, cost } = log.rows;
  const { answer: whole, likeness, fieldConfidences } = log.details?.[row] ?? {};
  const grade = gradeOf(log, row, isFirst);
  const identity = { pool, taskId: log.taskIds[task[row]], model: log.models[model[row]] };
  const workload = log.taskWorkload[task[row]];
  const signals = signalsOfRow(log.rows, row);
  return {
    row,
    prediction: JSON.stringify({
      ...identity,
      confidence: confidenceOfRow(log.rows, row) ?? undefined,
      signals: signals && Object.fromEntries(signals),
      cost: cost && !Number.isNaN(cost[row]) ? cost[row] : undefined,
      answer: whole ?? (answer[row] === NONE ? undefined : log.answers[answer[row]]),
      likeness,
      fieldConfidences,
      workload: workload === NONE ? undefined : log.workloads[workload],
    }),
    outcome: grade && JSON.stringify({ ...identity, ...grade, source, revision }),
  };
}

/** Runs of parts that fit one request. A part too big for any request is a run of its own. */
function* packed<Part>(
  parts: Iterable<Part>,
  bodiesOf: (part: Part) => readonly string[],
): Generator<Part[]> {
  let run: Part[] = [];
  let length = 0;
  let bytes = 0;
  for (const part of parts) {
    const bodies = bodiesOf(part);
    const partBytes = bodies.reduce((sum, body) => sum + Buffer.byteLength(body) + 1, 0);
    if (run.length > 0 && (length + bodies.length > LIMITS.batchLength || bytes + partBytes > CHUNK_BYTES)) {
      yield run;
      [run, length, bytes] = [[], 0, 0];
    }
    run.push(part);
    length += bodies.length;
    bytes += partBytes;
  }
  if (run.length > 0) yield run;
}

function* tasksOf(log: Log, sending: Sending): Generator<Item[]> {
  for (let task = 0; task < log.taskCount; task++) {
    yield Array.from(rowsOfTask(log, task), (row, index) => itemOf(log, sending, row, index === 0));
  }
}

/** Whole tasks, in order: an imported task is learnt with its first grade, so all its predictions must come before. */
export function* chunksOf(log: Log, sending: Sending): Generator<Item[]> {
  for (const tasks of packed(tasksOf(log, sending), (items) => items.map((item) => item.prediction))) {
    yield tasks.flat();
  }
}

export interface Event {
  row: number;
  body: string;
}

/** One request, unless a single task is too big for one. */
export function requestsOf(events: readonly Event[]): Generator<Event[]> {
  return packed(events, ({ body }) => [body]);
}

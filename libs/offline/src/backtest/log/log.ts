import type { Answer } from '#client/equal-answers';
import type { AnswerForm, Signal, Wording } from '#core';
import type { Origin } from '#offline/files';

export const RIGHT = 1;
export const WRONG = 0;
export const NOT_GRADED = -1;
/** In a column of indices: no answer, or no workload. */
export const NONE = -1;
/** The answer of a field that is absent. */
export const ABSENT = '\0absent';

/** Every row of the files, skipped ones included, in their order. Names are indices into the log's lists. */
export interface Rows {
  readonly task: Int32Array;
  readonly model: Int32Array;
  readonly answer: Int32Array;
  /** Tells apart the ways in which equal answers are written. */
  readonly spelling: Int32Array;
  /** From 0 to 1, or NaN where the row has none. */
  readonly confidence: Float64Array;
  /** In the code-point order of their names, with NaN where a row has none. */
  readonly signals: readonly { readonly name: string; readonly values: Float64Array }[];
  /** What each call cost, or NaN where that is unknown. Null if the log has no costs. */
  readonly cost: Float64Array | null;
  /** RIGHT, WRONG or NOT_GRADED. */
  readonly grade: Int8Array;
  readonly line: Int32Array;
}

export interface AnswerDetails {
  readonly answer: Answer | null;
  readonly likeness?: Record<string, number>;
  /** These are read only by field. */
  readonly correctAnswers?: object[];
  readonly fieldConfidences?: Record<string, number | null>;
  readonly fieldGrades?: Record<string, boolean | null>;
}

/** Predictions and their grades, in columns, so that a million rows stay small. */
export interface Log {
  readonly rows: Rows;
  /** In the order of their first rows. */
  readonly taskIds: readonly string[];
  readonly taskCount: number;
  readonly taskWorkload: Int32Array;
  /** The rows that stand, task by task, each task's in the order of `byModel`. */
  readonly predictions: Int32Array;
  /** Task t has the predictions from `taskStart[t]` up to `taskStart[t + 1]`. */
  readonly taskStart: Int32Array;
  readonly models: readonly string[];
  readonly workloads: readonly string[];
  /** Equal answers share one entry, unless the log was read with `verbatimAnswers`. */
  readonly answers: readonly string[];
  readonly files: readonly { readonly origin: Origin; readonly firstRow: number }[];
  /** By task, 1 for those of the review sample that the log marks. Only their grades are a fair measure. */
  readonly fairSample?: Uint8Array | null;
  /** By task, where any of its answers is long or an object. */
  readonly forms: ReadonlyMap<number, AnswerForm>;
  /** By row, in a log that is read for sending by field or as text. */
  readonly details?: readonly AnswerDetails[];
  /** By row, where the answers have been compared as text. */
  readonly wordings?: readonly (Wording | undefined)[];
  /** By task, where each is a field: the number of its document, its path, and how many fields that has. */
  readonly fields?: {
    readonly documents: Int32Array;
    readonly paths: readonly string[];
    readonly counts: readonly number[];
  };
  /** What was guessed, skipped or settled while reading. */
  readonly notes: readonly string[];
}

export function rowsOfTask(log: Log, task: number): Int32Array {
  return log.predictions.subarray(log.taskStart[task], log.taskStart[task + 1]);
}

/** Tasks with one number were answered and graded together, and are one piece of evidence. */
export const documentOf = ({ fields }: Log, task: number): number => fields?.documents[task] ?? task;

export function confidenceOfRow({ confidence }: Rows, row: number): number | null {
  return Number.isNaN(confidence[row]) ? null : confidence[row];
}

export function signalsOfRow({ signals }: Rows, row: number): Signal[] | undefined {
  let present: Signal[] | undefined;
  for (let i = 0; i < signals.length; i++) {
    const value = signals[i].values[row];
    if (!Number.isNaN(value)) (present ??= []).push([signals[i].name, value]);
  }
  return present;
}

export function originOfRow(files: Log['files'], row: number): Origin {
  return (files.findLast(({ firstRow }) => firstRow <= row) ?? files[0]).origin;
}

/** Such as "log.csv, line 12". */
export function placeOfRow(log: Log, row: number): string {
  return originOfRow(log.files, row).at(log.rows.line[row]);
}

// The latest tasks on which every model was asked. Plans are tried out on them.
import type { Candidate, Signal, Task, Wording } from '../methods/method';

export interface KeptCandidate {
  readonly slot: number;
  readonly confidence: number | null;
  readonly signals: readonly Signal[] | null;
  /** The index of the task's first candidate with the same answer, or null for no answer. */
  readonly answer: number | null;
  readonly grade: boolean | null;
  readonly wording?: Wording;
}

export interface KeptTask {
  readonly workload: string | null;
  readonly candidates: readonly KeptCandidate[];
}

/**
 * A kept task, with an array for each field of its candidates. A calibrator holds a thousand for each pool, and as
 * objects they would be most of its heap.
 */
export interface PackedTask {
  readonly workload: string | null;
  /** Each candidate's slot, answer and grade, as `codeOf` joins them. */
  readonly codes: readonly number[];
  /** −1 where none was stated. */
  readonly confidences: readonly number[];
  /** Null if no candidate has any. */
  readonly signals: readonly KeptCandidate['signals'][] | null;
  /** Empty for a candidate that was not compared as text. */
  readonly wordings?: readonly Wording[];
}

/** By chunk number. A task's number counts from the first that was ever kept. */
export type Sample = Map<number, readonly PackedTask[]>;

const GRADES = [null, false, true];

/** From the lowest bit: two bits for the grade, eight for the slot, and then the answer plus one. */
function codeOf({ slot, answer, grade }: KeptCandidate): number {
  return GRADES.indexOf(grade) | (slot << 2) | (((answer ?? -1) + 1) << 10);
}

function pack({ workload, candidates }: KeptTask): PackedTask {
  return {
    workload,
    codes: candidates.map(codeOf),
    confidences: candidates.map(({ confidence }) => confidence ?? -1),
    signals: candidates.some(({ signals }) => signals) ? candidates.map(({ signals }) => signals) : null,
    ...(candidates.some(({ wording }) => wording) && {
      wordings: candidates.map(({ wording = [] }) => wording),
    }),
  };
}

function unpack({ workload, codes, confidences, signals, wordings }: PackedTask): KeptTask {
  const candidates = codes.map((code, index) => ({
    slot: (code >> 2) & 0xff,
    confidence: confidences[index] < 0 ? null : confidences[index],
    signals: signals?.[index] ?? null,
    answer: code >> 10 === 0 ? null : (code >> 10) - 1,
    grade: GRADES[code & 3],
    wording: wordings?.[index].length ? wordings[index] : undefined,
  }));
  return { workload, candidates };
}

const CHUNK = 8;
const MOST_TASKS = 1024;
const MOST_CANDIDATES = 10_000;

export const chunkOfKept = (number: number): number => Math.floor(number / CHUNK);

/** The chunks that a sample can still hold once so many tasks have been kept, oldest first. */
export function possibleChunks(kept: number): number[] {
  const end = Math.ceil(kept / CHUNK);
  const length = Math.min(end, MOST_TASKS / CHUNK);
  return Array.from({ length }, (_, index) => end - length + index);
}

export function keepTask(
  sample: Sample,
  number: number,
  { workload, candidates }: Task,
  members: ReadonlyMap<string, { slot: number }>,
): void {
  const known = candidates.filter(({ model }) => members.has(model));
  const kept = known.map(({ model, confidence, signals, answer, wording }) => ({
    wording,
    slot: members.get(model)!.slot,
    confidence,
    signals: signals ?? null,
    answer: answer === null ? null : known.findIndex((other) => other.answer === answer),
    grade: null,
  }));
  const chunk = chunkOfKept(number);
  sample.set(chunk, [...(sample.get(chunk) ?? []), pack({ workload, candidates: kept })]);
  if (number % CHUNK !== 0) return;
  const chunks = Math.min(MOST_TASKS, MOST_CANDIDATES / kept.length) / CHUNK;
  for (const each of sample.keys()) if (each <= chunk - chunks) sample.delete(each);
}

/** Does nothing if the task has left the sample. */
export function gradeKept(sample: Sample, number: number, gradeOf: (slot: number) => boolean | null): void {
  const chunk = chunkOfKept(number);
  const tasks = sample.get(chunk);
  const task = tasks?.[number % CHUNK];
  if (!tasks || !task) return;
  const codes = unpack(task).candidates.map((each) =>
    codeOf({ ...each, grade: gradeOf(each.slot) ?? each.grade }),
  );
  sample.set(chunk, tasks.with(number % CHUNK, { ...task, codes }));
}

/** Oldest first, in whatever order the chunks were loaded. */
export function keptTasks(sample: Sample): KeptTask[] {
  return [...sample].sort((a, b) => a[0] - b[0]).flatMap(([, tasks]) => tasks.map(unpack));
}

export function sampleSize(sample: Sample): number {
  let size = 0;
  for (const tasks of sample.values()) size += tasks.length;
  return size;
}

export function candidateOf(
  { confidence, signals, answer, wording }: KeptCandidate,
  model: string,
): Candidate {
  return {
    model,
    confidence,
    wording,
    signals: signals ?? undefined,
    answer: answer === null ? null : `${answer}`,
  };
}

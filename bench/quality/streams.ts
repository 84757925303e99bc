// The real logs, and ways to rearrange their tasks.
import { join } from 'node:path';
import { documentsOf, type LoggedTask, seededRandom, shuffled } from '#core';
import { type Log, readLog, type ReadOptions, tasksOf } from '#offline/backtest';

const plain = (name: string): [string, ReadOptions] => [`${name}.csv`, {}];

const FILES = {
  frontier: plain('frontier'),
  spread: plain('spread'),
  'one-strong': plain('one-strong'),
  equals: plain('equals'),
  'no-answers': plain('no-answers'),
  signals: plain('signals'),
  'no-confidence': plain('no-confidence'),
  sentences: ['sentences.jsonl', {}],
  programs: ['programs.jsonl', {}],
  phrases: ['graders.jsonl', {}],
  extractions: ['extractions.jsonl', {}],
  'sentences as text': ['sentences.jsonl', { match: 'text' }],
  'programs as text': ['programs.jsonl', { match: 'text' }],
  'phrases as text': ['graders.jsonl', { match: 'text' }],
  'no-confidence as text': ['no-confidence.csv', { match: 'text' }],
  'frontier as text': ['frontier.csv', { match: 'text' }],
  'spread as text': ['spread.csv', { match: 'text' }],
  'extractions by field': ['extractions.jsonl', { byField: true }],
} satisfies Record<string, [string, ReadOptions]>;

export const FILE_NAMES = [...new Set(Object.values(FILES).map(([file]) => file))];
/** The logs of multiple choice and short answers. */
export const STREAM_NAMES = [
  'frontier',
  'spread',
  'one-strong',
  'equals',
  'no-answers',
  'signals',
  'no-confidence',
] as const;
export type ChoiceStream = (typeof STREAM_NAMES)[number];
export type StreamName = keyof typeof FILES;
export type Logs = ReadonlyMap<StreamName, Log>;

export async function readLogs(folder: string): Promise<Logs> {
  const logs = new Map<StreamName, Log>();
  for (const [name, [file, options]] of Object.entries(FILES))
    logs.set(name as StreamName, await readLog([join(folder, file)], options));
  return logs;
}

export function tasksIn(logs: Logs, name: StreamName): LoggedTask[] {
  return tasksOf(logs.get(name)!);
}

export function mixed(tasks: readonly LoggedTask[], seed: number): LoggedTask[] {
  return shuffled([...documentsOf(tasks)], seededRandom(seed)).flat();
}

/** The review sample is drawn from the ids, so each run needs its own. */
export function withFreshIds(tasks: readonly LoggedTask[], seed: number): LoggedTask[] {
  return [...documentsOf(tasks)].flatMap((parts, index) =>
    parts.map((part) => ({ ...part, id: `${seed}-${index}` })),
  );
}

/** `indices` are ascending. */
export function keeping(task: LoggedTask, indices: readonly number[]): LoggedTask {
  return {
    ...task,
    candidates: indices.map((index) => task.candidates[index]),
    grades: indices.map((index) => task.grades[index]),
  };
}

export function modelAlone(tasks: readonly LoggedTask[], name: string): LoggedTask[] {
  return tasks.flatMap((task) => {
    const index = task.candidates.findIndex(({ model }) => model === name);
    return index < 0 ? [] : keeping(task, [index]);
  });
}

export function bestModelOf(tasks: readonly LoggedTask[]): string {
  const right = new Map<string, number>();
  for (const { candidates, grades } of tasks) {
    candidates.forEach(({ model }, index) =>
      right.set(model, (right.get(model) ?? 0) + Number(grades[index])),
    );
  }
  return [...right].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
}

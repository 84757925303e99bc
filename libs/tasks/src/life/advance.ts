// A task's state machine: an event goes in, the task changes, and facts come out.
import type { TaskEvent } from '#formats';
import type { Facts, Surroundings } from './facts';
import { gradesOf } from './grading';
import { join } from './joining';
import { judgementOf } from './judgement';
import { recordGrades, recordPredictions } from './recording';
import { recordSelection } from './selecting';
import type { Task } from './task';

/** `predecessor` is the task that had the id until this event. */
export function record(task: Task, event: TaskEvent, pool: Surroundings, predecessor?: Task): Facts {
  if (event.type === 'predicted') return recordPredictions(task, event, pool);
  if (event.type === 'graded') return recordGrades(task, event, pool);
  return recordSelection(task, event, pool, predecessor);
}

/** Runs `recording`, and then draws the consequences of the task's grades as they stand. */
export function* advance(task: Task, { type }: TaskEvent, recording: Facts, pool: Surroundings): Facts {
  const before = judgementOf(task, pool.record.settings);
  let isNews = false;
  for (const fact of recording) {
    isNews ||= fact.type !== 'repeated';
    yield fact;
  }
  if (!isNews || task.grades.length === 0) return;
  const now = judgementOf(task, pool.record.settings);
  // An import sends all of a task's predictions before its outcomes.
  const isKnownComplete = type === 'graded' && pool.imported;
  if (now.teaches) yield* join(task, gradesOf(task, now.opinions), pool, isKnownComplete);
  const { selection } = task;
  const replaced = selection?.isGradeCounted ? before.verdict : null;
  if (selection && now.verdict !== null && now.verdict !== replaced) {
    selection.isGradeCounted = true;
    yield { type: 'reviewed', correct: now.verdict, replaced };
  }
  yield { type: 'judged', before, now };
}

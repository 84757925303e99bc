// Whether a task has all of its predictions. The two inboxes are read independently, so an outcome proves nothing.
import type { Surroundings } from './facts';
import type { Task } from './task';

/** How long a graded task waits for further predictions. */
export const SETTLE_AFTER_MS = 10_000;
/** Until this many tasks have settled, the pool does not know which models to expect. */
const TASKS_TO_KNOW_MODELS = 20;
/** A model that has been absent from this many settled tasks in a row is no longer expected. */
const EXPECTED_FOR_TASKS = 100;

/** Predictions have lately come after their outcomes, as they do while a backlog is read. */
export function isOutOfOrder({ settling }: Surroundings['record'], clock: number): boolean {
  return clock - settling.outOfOrderAt <= SETTLE_AFTER_MS;
}

function hasExpectedModels(
  { models, settling }: Surroundings['record'],
  present: ReadonlySet<string>,
): boolean {
  if (settling.tasks < TASKS_TO_KNOW_MODELS) return false;
  for (const [name, { lastSettled }] of models) {
    if (settling.tasks - lastSettled < EXPECTED_FOR_TASKS && !present.has(name)) return false;
  }
  return true;
}

/** `isAllGraded` says that each prediction so far has a grade. */
export function looksComplete(task: Task, { record, clock }: Surroundings, isAllGraded: boolean): boolean {
  if (task.selection) return true;
  const present = new Set<string>();
  for (const { model } of task.predictions) present.add(model);
  if (task.grades.some(({ model, isAdvisory }) => !isAdvisory && model !== null && !present.has(model)))
    return false;
  if (task.sentTogether && !isOutOfOrder(record, clock)) return true;
  return isAllGraded && hasExpectedModels(record, present);
}

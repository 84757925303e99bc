// The tasks that wait for a review or a second opinion, oldest first, and the count of those that are overdue.
import type { EventContext } from '../event-context';
import type { Task } from '../life/task';
import { load, PAUSE, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { findTask, type Pool, saveReviews } from '../storage/pool';
import { dequeue, enqueue, queuedOf, slotsOf } from '../storage/queues';
import { countOnDay } from './daily-counts';
import { gateSaver } from './gating';

/** It bounds the work of one event. The next events go on. */
const SLOTS_PASSED_TOGETHER = 256;

function addToWorkload(
  { reviews }: Pool,
  { workload }: Task,
  count: 'pending' | 'overdue',
  change: 1 | -1,
): void {
  const record = reviews.gate.workloads.get(workload ?? '');
  if (!record) return;
  // The workload may have made room for another since the review was asked for, and have come back.
  record[count] = Math.max(0, record[count] + change);
  record.revision += 1;
}

function wait(
  pool: Pool,
  queue: 'review' | 'opinion',
  taskId: string,
  task: Task,
  clock: number,
): Step<number> {
  return enqueue(pool, queue, { ...queuedOf(taskId, task, clock), workload: task.workload });
}

/** The task, or those of its fields that still wait for their review. */
const awaitedIn = (task: Task): Task[] =>
  task.fields?.filter(({ gated, selection }) => gated?.review && !selection!.isGradeCounted) ?? [task];

const isOverdue = ({ reviews }: Pool, { reviewSlot }: Task): boolean => reviewSlot! < reviews.overdueUntil;

/** `part` is the task, or one of its fields. A document waits once, for all of them. */
export function* askForReview(
  pool: Pool,
  taskId: string,
  task: Task,
  part: Task,
  context: EventContext,
): Step {
  if (task.reviewSlot === null) {
    task.reviewSlot = yield* wait(pool, 'review', taskId, task, context.clock);
    if (task.reviewSlot === pool.reviews.overdueUntil) pool.reviews.nextAskedAt = context.clock;
  }
  addToWorkload(pool, part, 'pending', 1);
  if (isOverdue(pool, task)) yield* tellOverdue(pool, part, context);
}

export function* completeReview(pool: Pool, task: Task, part: Task): Step {
  if (task.reviewSlot === null || (task.fields && !part.gated?.review)) return;
  if (isOverdue(pool, task)) yield* countOnDay(pool, part, { overdue: 1 }, -1);
  stopCounting(pool, task, part);
  if (!task.fields || awaitedIn(task).length === 0) yield* closeReview(pool, task);
}

function stopCounting(pool: Pool, task: Task, part: Task): void {
  addToWorkload(pool, part, 'pending', -1);
  if (isOverdue(pool, task)) addToWorkload(pool, part, 'overdue', -1);
}

function* closeReview(pool: Pool, task: Task): Step {
  pool.reviews.overdue -= Number(isOverdue(pool, task));
  yield* dequeue(pool, 'review', task.reviewSlot!);
  task.reviewSlot = null;
}

export function* setOpinionNeeded(
  pool: Pool,
  taskId: string,
  task: Task,
  isNeeded: boolean,
  clock: number,
): Step {
  if (isNeeded) task.opinionSlot ??= yield* wait(pool, 'opinion', taskId, task, clock);
  else if (task.opinionSlot !== null) {
    yield* dequeue(pool, 'opinion', task.opinionSlot);
    task.opinionSlot = null;
  }
}

function* tellUnreviewed(pool: Pool, task: Task, isMoot: boolean, context: EventContext): Step {
  yield* countOnDay(pool, task, isMoot ? { asked: -1 } : { overdue: 1 });
  const saveGate = gateSaver(pool, task.workload);
  pool.model.apply(task, { type: 'unreviewed', isMoot });
  saveGate(context);
}

function* tellOverdue(pool: Pool, part: Task, context: EventContext): Step {
  addToWorkload(pool, part, 'overdue', 1);
  yield* tellUnreviewed(pool, part, false, context);
}

/** For a task that is let go while it may still wait. If that `isMoot`, the reviewers are not to blame. */
export function* stopWaiting(
  pool: Pool,
  taskId: string,
  task: Task,
  isMoot: boolean,
  context: EventContext,
): Step {
  yield* setOpinionNeeded(pool, taskId, task, false, context.clock);
  if (task.reviewSlot === null) return;
  for (const part of awaitedIn(task)) {
    if (!isOverdue(pool, task)) yield* tellUnreviewed(pool, part, isMoot, context);
    stopCounting(pool, task, part);
  }
  yield* closeReview(pool, task);
  pool.reviews.missed += Number(!isMoot);
  saveReviews(pool);
}

/** No review becomes overdue up to this time. */
export function nextOverdue({ record: { queues, settings }, reviews }: Pool): number {
  const mayWait = queues.review.size > reviews.overdue;
  return mayWait ? reviews.nextAskedAt + 1000 * settings.reviewWithinSeconds : Infinity;
}

export function* markOverdue(pool: Pool, context: EventContext): Step {
  const { key, entries, record, reviews } = pool;
  if (nextOverdue(pool) >= context.trustedClock) return;
  const { first, next } = record.queues.review;
  const start = (reviews.overdueUntil = Math.max(first, reviews.overdueUntil));
  const slots = yield* slotsOf(pool, 'review', start, Math.min(next, start + SLOTS_PASSED_TOGETHER));
  const dueBefore = context.trustedClock - 1000 * record.settings.reviewWithinSeconds;
  yield* load(
    entries,
    slots.flatMap((waiting) => (waiting && waiting.at < dueBefore ? KEYS.task(key, waiting.taskId) : [])),
  );
  for (const waiting of slots) {
    if (waiting) {
      reviews.nextAskedAt = waiting.at;
      if (waiting.at >= dueBefore) break;
      const task = (yield* findTask(pool, waiting.taskId))!;
      reviews.overdue += 1;
      for (const part of awaitedIn(task)) yield* tellOverdue(pool, part, context);
      yield PAUSE;
    }
    reviews.overdueUntil += 1;
  }
  saveReviews(pool);
}

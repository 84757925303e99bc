// Which of a pool's tasks are kept, and for how long.
import { LIMITS } from '#core/schema';
import type { TaskEvent } from '#formats';
import type { EventContext } from '../event-context';
import { isGraded, newTask, type Task, TASK_QUEUES, type TaskQueue } from '../life/task';
import { countMatch } from '../monitoring/graders';
import type { Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { findTask, type Pool, savePool } from '../storage/pool';
import {
  dequeue,
  dropQueue,
  enqueue,
  oldestIn,
  queuedOf,
  type QueueName,
  taskIdsIn,
  unlist,
} from '../storage/queues';
import { stopWaiting } from './review-queue';
import { settleById } from './settling';

/** An import sends a request of predictions and then its outcomes, so a request's worth of tasks always has room. */
const FEWEST_IMPORTS_KEPT = LIMITS.batchLength;

function queueFor(event: TaskEvent): TaskQueue {
  return event.type === 'graded' ? 'early' : event.imported ? 'imported' : 'live';
}

export function* openTask(pool: Pool, event: TaskEvent, { clock }: EventContext): Step<Task> {
  const { counts, settings, queues } = pool.record;
  const queue = queueFor(event);
  const task = newTask({ sequence: counts.tasks++, queue, slot: queues[queue].next }, clock, settings.match);
  counts.open += 1;
  yield* enqueue(pool, queue, queuedOf(event.taskId, task, clock));
  return task;
}

/** A task that an outcome opened moves in among the others with its first prediction. */
export function* promoteEarlyTask(pool: Pool, task: Task, event: TaskEvent, { clock }: EventContext): Step {
  yield* dequeue(pool, 'early', task.slot);
  countMatch(pool, task);
  task.queue = queueFor(event);
  task.slot = yield* enqueue(pool, task.queue, queuedOf(event.taskId, task, clock));
}

function expiryOf({ record: { queues, settings } }: Pool, queue: TaskQueue): number {
  return queues[queue].size === 0 ? Infinity : queues[queue].oldestAt + settings.maxTaskAgeSeconds * 1000;
}

/** When the oldest task becomes too old. */
export function nextExpiry(pool: Pool): number {
  return Math.min(expiryOf(pool, 'live'), expiryOf(pool, 'imported'), expiryOf(pool, 'early'));
}

function hasExcess(pool: Pool, queue: TaskQueue, clock: number): boolean {
  const { queues, settings } = pool.record;
  const room = queue === 'imported' ? Math.max(settings.maxTasks, FEWEST_IMPORTS_KEPT) : settings.maxTasks;
  return expiryOf(pool, queue) < clock || queues[queue].next - queues[queue].first > room;
}

export function* expire(pool: Pool, context: EventContext): Step {
  for (const queue of TASK_QUEUES) {
    while (hasExcess(pool, queue, context.trustedClock)) yield* dropOldest(pool, queue, context);
  }
}

/** As live tasks fill the pool, the imported ones that are older than all of them give up their room. */
export function* makeRoomForLiveTasks(pool: Pool, context: EventContext): Step {
  const {
    queues: { live, imported },
    settings,
  } = pool.record;
  while (imported.size > 0 && live.size > 0 && live.size + imported.size > settings.maxTasks) {
    const { status, sequence } = yield* oldestIn(pool, 'imported');
    const mayAwaitOutcome = status === 'open' && imported.size <= FEWEST_IMPORTS_KEPT;
    if (mayAwaitOutcome || sequence > (yield* oldestIn(pool, 'live')).sequence) return;
    yield* dropOldest(pool, 'imported', context);
  }
}

function* dropOldest(pool: Pool, queue: TaskQueue, context: EventContext): Step {
  const { counts, queues } = pool.record;
  const { taskId, status, awaitsReview, awaitsOpinion } = yield* oldestIn(pool, queue);
  if (awaitsReview || awaitsOpinion)
    yield* stopWaiting(pool, taskId, (yield* findTask(pool, taskId))!, false, context);
  if (status === 'unsettled') yield* settleById(pool, taskId, context);
  if (status === 'open') {
    counts.open -= 1;
    counts.expired += 1;
    context.eventCounts.expired += 1;
  }
  pool.entries.delete(KEYS.task(pool.key, taskId));
  yield* unlist(pool, queue, queues[queue].first);
  savePool(pool);
}

/** Lets a task go before its time. If that `isMoot`, a review that it waits for does not count as missed. */
export function* dropTask(
  pool: Pool,
  taskId: string,
  task: Task,
  isMoot: boolean,
  context: EventContext,
): Step {
  yield* stopWaiting(pool, taskId, task, isMoot, context);
  if (task.phase === 'unsettled') yield* settleById(pool, taskId, context);
  if (!isGraded(task)) pool.record.counts.open -= 1;
  pool.entries.delete(KEYS.task(pool.key, taskId));
  yield* unlist(pool, task.queue, task.slot);
  savePool(pool);
}

export function* dropAllTasks(pool: Pool): Step {
  for (const queue of TASK_QUEUES) {
    for (const taskId of yield* taskIdsIn(pool, queue)) pool.entries.delete(KEYS.task(pool.key, taskId));
  }
  for (const queue of Object.keys(pool.record.queues) as QueueName[]) dropQueue(pool, queue);
}

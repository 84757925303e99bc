// A graded task that may get more predictions is unsettled. It waits in a queue until it looks complete or its time is up.
import type { EventContext } from '../event-context';
import { isOutOfOrder, looksComplete, SETTLE_AFTER_MS } from '../life/completeness';
import { settleDocument } from '../life/documents';
import { settle } from '../life/joining';
import { partsOf, type Task } from '../life/task';
import { load, PAUSE, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { findTask, type Pool } from '../storage/pool';
import { oldestIn, type Queued, tasksIn } from '../storage/queues';
import { applyFacts, surroundingsOf } from './apply-facts';

/** While predictions keep coming after their outcomes, tasks wait longer, but no longer than this. */
const LONGEST_WAIT_MS = 300_000;
/** A backlog over several inbox partitions shuffles the tasks. This many at a time are put back in their order. */
const SORTED_TOGETHER = 4096;
const LOADED_TOGETHER = 64;
/** One event settles only about a third of a second's worth, so that the fold can commit. The next events go on. */
const WORK_PER_EVENT = 1_000_000;

/** It grows as the time to learn a task does. */
function workOf({ predictions: { length }, fields }: Task): number {
  return (length * (length + 10) + 100) * (fields?.length ?? 1);
}

/** Returns the work that it took. */
export function* settleById(pool: Pool, taskId: string, context: EventContext): Step<number> {
  const task = (yield* findTask(pool, taskId))!;
  const own = { ...context, imported: task.queue === 'imported' };
  yield* applyFacts(
    pool,
    taskId,
    task,
    (task.fields ? settleDocument : settle)(task, surroundingsOf(pool, own)),
    own,
  );
  yield PAUSE;
  return workOf(task);
}

/** The oldest unsettled task is due once the clock has passed this. */
export function nextSettlement({ record: { queues, settling } }: Pool): number {
  const { size, oldestAt } = queues.unsettled;
  if (size === 0) return Infinity;
  return Math.min(oldestAt + LONGEST_WAIT_MS, Math.max(oldestAt, settling.outOfOrderAt) + SETTLE_AFTER_MS);
}

function* dueTasks(pool: Pool, clock: number): Step<Queued[]> {
  const { first, next } = pool.record.queues.unsettled;
  const dueBefore = clock - (isOutOfOrder(pool.record, clock) ? LONGEST_WAIT_MS : SETTLE_AFTER_MS);
  const due: Queued[] = [];
  for (let slot = first; slot < next && due.length < SORTED_TOGETHER; slot += LOADED_TOGETHER) {
    const waiting = yield* tasksIn(pool, 'unsettled', slot, slot + LOADED_TOGETHER);
    due.push(...waiting.filter(({ at }) => at < dueBefore));
    if (waiting.some(({ at }) => at >= dueBefore)) break;
  }
  return due.sort((a, b) => a.sequence - b.sequence);
}

export function* settleDueTasks(pool: Pool, context: EventContext): Step {
  const { record } = pool;
  if (nextSettlement(pool) >= context.clock) return;
  const due = yield* dueTasks(pool, context.clock);
  let work = 0;
  for (const [index, { taskId }] of due.entries()) {
    if (index % LOADED_TOGETHER === 0) {
      const ahead = due.slice(index, index + LOADED_TOGETHER);
      yield* load(
        pool.entries,
        ahead.map((each) => KEYS.task(pool.key, each.taskId)),
      );
    }
    if ((work += yield* settleById(pool, taskId, context)) > WORK_PER_EVENT) return;
  }
  // The pool may only now know which models to expect, and the tasks behind need then wait no longer.
  while (record.queues.unsettled.size > 0 && work <= WORK_PER_EVENT) {
    const { taskId } = yield* oldestIn(pool, 'unsettled');
    const task = (yield* findTask(pool, taskId))!;
    const isAllGraded = partsOf(task).every(({ predictions }) => predictions.every(({ joined }) => joined));
    if (!looksComplete(task, surroundingsOf(pool, context), isAllGraded)) return;
    work += yield* settleById(pool, taskId, context);
  }
}

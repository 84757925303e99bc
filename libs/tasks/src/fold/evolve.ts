import {
  isErasure,
  type LedgerEvent,
  type PoolEvent,
  poolKey,
  type TaskEvent,
  type Unreadable,
} from '#formats';
import type { EventContext, EventCounts } from '../event-context';
import { advance, record } from '../life/advance';
import { advanceDocument, isDocument } from '../life/documents';
import { isAnotherTask } from '../life/selecting';
import { partsOf, type Task } from '../life/task';
import { noteMissingId, noteReusedId } from '../monitoring/task-ids';
import type { Step } from '../storage/entries';
import { findTask, type Pool } from '../storage/pool';
import { inPool, PoolFailure } from '../storage/pool-failure';
import { erasedAmong, expireTombstones, nextTombstoneExpiry, restampTombstones } from '../storage/tombstones';
import { applyFacts, surroundingsOf } from './apply-facts';
import { configure } from './configuring';
import { eraseAgain, erasePool, eraseTask, eraseTenant } from './erasure';
import { readClock, stampOf } from './ledger-time';
import { resetModel, retireModel } from './models';
import { addPool, deletePool, isSetAside, type Partition, wakePool } from './partition';
import { restamp } from './restamping';
import { dropTask, expire, makeRoomForLiveTasks, nextExpiry, openTask, promoteEarlyTask } from './retention';
import { markOverdue, nextOverdue } from './review-queue';
import { nextSettlement, settleDueTasks } from './settling';

export interface StoredEvent {
  readonly offset: number;
  /** When it was appended, in milliseconds. */
  readonly at: number;
  readonly event: LedgerEvent | Unreadable;
}

/** The fold. Its result depends on the events and their append times, and on nothing else. */
export function* evolve(
  partition: Partition,
  { offset, at, event }: StoredEvent,
  eventCounts: EventCounts,
): Step {
  // A restored ledger begins with these, and its events are older.
  if (event.type === 'opened' || event.type === 'restoring') return;
  const { progress } = partition;
  if (readClock(progress, at)) yield* turnBack(partition);
  const imported = 'imported' in event && event.imported === true;
  const context = {
    clock: stampOf(progress),
    trustedClock: progress.clock,
    position: offset + 1,
    imported,
    eventCounts,
  };
  if (context.clock > partition.nothingDueUntil) yield* passDeadlines(partition, context);
  if (nextTombstoneExpiry(partition) < progress.clock) yield* expireTombstones(partition, progress.clock);
  if (isErasure(event)) progress.erasedUntil = context.position;

  if (event.type === 'unreadable') {
    if (!event.owner) progress.unreadable += 1;
    else if (!isSetAside(progress, poolKey(event.owner))) {
      throw new PoolFailure(poolKey(event.owner), 'The ledger holds a damaged event of this pool.');
    }
    return;
  }
  if (event.type === 'tenantErased') return yield* eraseTenant(partition, event, context);
  if (event.type === 'erasuresRecovered') return yield* eraseAgain(partition, event.hashes, context);
  // A rebuild may have excluded all of an event's grades.
  if (!('pool' in event) || (event.type === 'graded' && event.grades.length === 0)) return;
  yield* inPool(poolKey(event), evolvePool(partition, event, context));
}

function* turnBack(partition: Partition): Step {
  const now = stampOf(partition.progress);
  for (const pool of partition.pools.values()) yield* inPool(pool.key, restamp(pool, now));
  yield* restampTombstones(partition, now);
  partition.nothingDueUntil = 0;
}

const nextDueIn = (pool: Pool): number => Math.min(nextExpiry(pool), nextSettlement(pool), nextOverdue(pool));

function* passDeadlines(partition: Partition, context: EventContext): Step {
  function* pass(pool: Pool): Step {
    yield* settleDueTasks(pool, context);
    yield* expire(pool, context);
    yield* markOverdue(pool, context);
  }
  let nothingDueUntil = Infinity;
  for (const pool of partition.pools.values()) {
    if (nextDueIn(pool) < context.clock) yield* inPool(pool.key, pass(pool));
    nothingDueUntil = Math.min(nothingDueUntil, nextDueIn(pool));
  }
  partition.nothingDueUntil = nothingDueUntil;
}

function* evolvePool(partition: Partition, event: PoolEvent, context: EventContext): Step {
  const key = poolKey(event);
  if (event.type === 'poolDeleted') return yield* deletePool(partition, key, context);
  if (event.type === 'poolErased') return yield* erasePool(partition, key, event.allowsReuse, context);
  if (event.type === 'taskErased') yield* eraseTask(partition, key, event.erasedId, context);
  if (isSetAside(partition.progress, key)) return;
  let pool = partition.pools.get(key);
  const kept = pool && 'taskId' in event ? yield* findTask(pool, event.taskId) : undefined;
  const mayBeErased = !kept && (partition.progress.tombstones !== undefined || pool?.hasErasedIds);
  if ('taskId' in event && mayBeErased && (yield* erasedAmong(partition, key, [event.taskId])).length > 0) {
    context.eventCounts.erased += 1;
    return;
  }
  const opensPool = 'taskId' in event || event.type === 'configured';
  if (opensPool) pool ??= yield* addPool(partition, event, context);
  if (!pool) return;
  if (pool.record.isDormant && opensPool && event.type !== 'graded') wakePool(partition, pool);

  if ('taskId' in event) yield* evolveTask(pool, kept, event, context);
  else if (event.type === 'configured') yield* configure(pool, event.settings, context);
  else if (event.type === 'selectedWithoutId') noteMissingId(pool, context.clock);
  else if (event.type === 'modelReset') resetModel(pool, event.model, context);
  else if (event.type === 'modelRetired') retireModel(pool, event.model, context);
  yield* expire(pool, context);
  partition.nothingDueUntil = Math.min(partition.nothingDueUntil, nextDueIn(pool));
}

function* evolveTask(pool: Pool, found: Task | undefined, event: TaskEvent, context: EventContext): Step {
  const { taskId } = event;
  const isSuperseded =
    found && event.type === 'selected' && isAnotherTask(found, event, pool.record.settings);
  const [kept, predecessor] = isSuperseded ? [undefined, found] : [found];
  if (predecessor) {
    noteReusedId(pool);
    // An answer that was accepted, and can no longer be graded, is a hole in the sample.
    yield* dropTask(
      pool,
      taskId,
      predecessor,
      partsOf(predecessor).every(({ selection }) => selection?.abstained !== false),
      context,
    );
  }
  const task = kept ?? (yield* openTask(pool, event, context));
  const isFirstPrediction = event.type !== 'graded' && (!kept || task.queue === 'early');
  if (isFirstPrediction && kept) yield* promoteEarlyTask(pool, task, event, context);
  if (isFirstPrediction && !context.imported) pool.record.live.tasksSinceOutcome += 1;

  const around = surroundingsOf(pool, context);
  const facts = isDocument(task, event)
    ? advanceDocument(task, event, around, predecessor)
    : advance(task, event, record(task, event, around, predecessor), around);
  if (!(yield* applyFacts(pool, taskId, task, facts, context))) return;
  if (isFirstPrediction && !context.imported) yield* makeRoomForLiveTasks(pool, context);
}

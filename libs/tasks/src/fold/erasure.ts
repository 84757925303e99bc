// Takes every trace of a task's id out of the state, and blocks the id. What a pool has learnt goes only with the pool.
import type { EventOf } from '#formats';
import type { EventContext } from '../event-context';
import { TASK_QUEUES } from '../life/task';
import { forgetGrades } from '../monitoring/graders';
import { PAUSE, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { findTask, type Pool } from '../storage/pool';
import { inPool } from '../storage/pool-failure';
import { clearDeparted, type QueueName, taskIdsIn } from '../storage/queues';
import { addTombstone, erasedAt, hashOf } from '../storage/tombstones';
import { deletePool, forgetTenant, isSetAside, type Partition, poolsOfTenant } from './partition';
import { dropTask } from './retention';

function* removeTask(pool: Pool, taskId: string, context: EventContext): Step {
  const task = yield* findTask(pool, taskId);
  if (task) {
    yield* dropTask(pool, taskId, task, true, context);
    forgetGrades(pool, task);
  }
  yield* forgetExpired(pool);
}

function* forgetExpired(pool: Pool): Step {
  for (const queue of Object.keys(pool.record.queues) as QueueName[]) yield* clearDeparted(pool, queue);
}

function* keptIds(pool: Pool | undefined): Step<string[]> {
  let ids: string[] = [];
  if (pool) for (const queue of TASK_QUEUES) ids = ids.concat(yield* taskIdsIn(pool, queue));
  return ids;
}

/** The id is blocked even where there is no such pool yet: its first event may still be on its way. */
export function* eraseTask(partition: Partition, key: string, taskId: string, context: EventContext): Step {
  const pool = partition.pools.get(key);
  if (pool) yield* removeTask(pool, taskId, context);
  else if (isSetAside(partition.progress, key)) partition.entries.delete(KEYS.task(key, taskId));
  yield* addTombstone(partition, hashOf(key, taskId), context.clock);
}

export function* erasePool(
  partition: Partition,
  key: string,
  allowsReuse: boolean | undefined,
  context: EventContext,
): Step {
  for (const taskId of allowsReuse ? [] : yield* keptIds(partition.pools.get(key))) {
    yield* addTombstone(partition, hashOf(key, taskId), context.clock);
    yield PAUSE;
  }
  yield* deletePool(partition, key, context);
  // This one blocks nothing. It tells a redrive that the pool's older dead letters are erased.
  yield* addTombstone(partition, hashOf(key), context.clock);
}

export function* eraseTenant(
  partition: Partition,
  { tenant, allowsReuse }: EventOf<'tenantErased'>,
  context: EventContext,
): Step {
  for (const key of poolsOfTenant(partition, tenant))
    yield* inPool(key, erasePool(partition, key, allowsReuse, context));
  forgetTenant(partition, tenant);
  yield* addTombstone(partition, hashOf(tenant), context.clock);
}

/** For erasures that the ledger has lost, of which only the tombstones were left. */
export function* eraseAgain(partition: Partition, hashes: string[], context: EventContext): Step {
  const times = yield* erasedAt(partition, hashes);
  const lost = new Set(hashes.filter((_, index) => times[index] === undefined));
  if (lost.size === 0) return;
  for (const hashed of lost) yield* addTombstone(partition, hashed, context.clock);
  function* sweep(pool: Pool): Step {
    for (const taskId of yield* keptIds(pool)) {
      if (lost.has(hashOf(pool.key, taskId))) yield* removeTask(pool, taskId, context);
      yield PAUSE;
    }
    yield* forgetExpired(pool);
  }
  for (const pool of partition.pools.values()) yield* inPool(pool.key, sweep(pool));
}

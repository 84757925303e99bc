import { poolKey } from '#formats';
import { load, PAUSE, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import type { Pool } from '../storage/pool';
import { pageKeyOf, pageKeysOf, type QueueName } from '../storage/queues';
import { taskCodec } from '../storage/task-codec';
import { hashOf } from '../storage/tombstones';
import type { StoredEvent } from './evolve';
import type { Partition } from './partition';

/** The page that each queue grows in, and those from which `arrivals` new tasks could push the oldest. */
function endPagesOf(pool: Pool, arrivals: number): string[] {
  const { queues, settings } = pool.record;
  return (Object.keys(queues) as QueueName[]).flatMap((queue) => {
    const { first, next } = queues[queue];
    if (next === 0) return [];
    const leaving = Math.max(0, Math.min(arrivals, next + arrivals - first - settings.maxTasks));
    return [...pageKeysOf(pool, queue, first, first + leaving + 1), pageKeyOf(pool, queue, next)];
  });
}

/** Loads what a batch is likely to need in two reads, where `evolve` alone would ask for each entry in turn. */
export function* prefetch({ entries, pools, progress }: Partition, batch: readonly StoredEvent[]): Step {
  const tasks = new Map<string, Pool | undefined>();
  const erasures = new Set<string>();
  for (const { event } of batch) {
    if (!('taskId' in event)) continue;
    const key = poolKey(event);
    tasks.set(KEYS.task(key, event.taskId), pools.get(key));
    if (progress.tombstones) erasures.add(KEYS.tombstone(hashOf(key, event.taskId)));
  }
  const arrivals = new Map<Pool, number>();
  for (const pool of tasks.values()) if (pool) arrivals.set(pool, (arrivals.get(pool) ?? 0) + 1);
  const ends = [...arrivals].flatMap(([pool, count]) => endPagesOf(pool, count));
  for (const { key, days } of arrivals.keys()) ends.push(...days.slice(-1).map((day) => KEYS.day(key, day)));
  yield* load(entries, [...tasks.keys(), ...ends, ...erasures]);

  const pages = new Set<string>();
  for (const [key, pool] of tasks) {
    try {
      const task = pool && entries.find(key, taskCodec(pool.record.names));
      if (!task || task.phase === 'settled') continue;
      pages.add(pageKeyOf(pool, task.queue, task.slot));
      if (task.unsettledSlot !== null) pages.add(pageKeyOf(pool, 'unsettled', task.unsettledSlot));
      if (task.opinionSlot !== null) pages.add(pageKeyOf(pool, 'opinion', task.opinionSlot));
      if (task.reviewSlot !== null) pages.add(pageKeyOf(pool, 'review', task.reviewSlot));
    } catch {
      // `evolve` meets the same damage, and reports it at the right offset.
    }
    yield PAUSE;
  }
  yield* load(entries, [...pages]);
}

// Finds a gap in a partition's state from the state alone, by following what each entry says of others.
import { hasErrorTarget } from '#core';
import { loadCatalogue, loadPools } from '../fold/partition';
import { TASK_QUEUES } from '../life/task';
import { historyKeys } from '../monitoring/history';
import { windowKeys } from '../monitoring/window';
import { Entries, type Step } from '../storage/entries';
import { KEYS, ownerOf } from '../storage/keys';
import { EntryMap } from '../storage/entry-map';
import type { Pool } from '../storage/pool';
import { PoolFailure } from '../storage/pool-failure';
import { pageKeysOf, type QueueName, taskIdsIn } from '../storage/queues';

/** Whether `hasGaps` reads an entry's value. Of any other, it only needs to know that it is there. */
export const isFollowed = (key: string): boolean => !key.startsWith('t\t');

function* keysNamedBy(pool: Pool, has: (key: string) => boolean): Step<string[]> {
  const { key, record } = pool;
  const { models, settings, queues } = record;
  const keys = [KEYS.serving(key), KEYS.alarms(key), ...pool.days.map((day) => KEYS.day(key, day))];
  if (!record.carriedScores && [...models.values()].some(({ graded }) => graded > 0))
    keys.push(KEYS.scores(key));
  if (hasErrorTarget(settings) || queues.review.next > 0) keys.push(KEYS.reviews(key));
  if (settings.budget !== null) keys.push(KEYS.cascade(key));
  for (const [name, model] of models)
    keys.push(...windowKeys(key, name, model), ...historyKeys(key, name, model));
  const pages = (Object.keys(queues) as QueueName[]).flatMap((queue) =>
    pageKeysOf(
      pool,
      queue,
      queues[queue].first - (queues[queue].first % record.pageLength),
      queues[queue].next,
    ),
  );
  if (!pages.every(has)) return pages;
  for (const queue of TASK_QUEUES)
    for (const taskId of yield* taskIdsIn(pool, queue)) keys.push(KEYS.task(key, taskId));
  return keys;
}

export function hasGaps(stored: Map<string, Buffer>): boolean {
  const [store, entries] = [new EntryMap(stored), new Entries()];
  const has = (key: string): boolean => stored.has(key);
  const { pools } = store.run(entries, loadCatalogue(entries));
  if (pools.length === 0) return [...stored.keys()].some((key) => ownerOf(key) !== '');
  try {
    const loaded = store.run(entries, loadPools(entries, pools));
    return loaded.some((pool) => !store.run(entries, keysNamedBy(pool, has)).every(has));
  } catch (error) {
    if (error instanceof PoolFailure) return true;
    throw error;
  }
}

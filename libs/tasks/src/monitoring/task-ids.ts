// How callers name their tasks, as far as it has lately gone wrong.
import { type Pool, savePool } from '../storage/pool';
import type { PoolRecord } from '../storage/pool-record';

const REMEMBERED_SELECTIONS = 500;

/** About how many of the latest selections came under the id of another. */
export function reusedIdsOf({ reusedIds, abstentions }: PoolRecord): number {
  return reusedIds
    ? reusedIds.count * Math.exp((reusedIds.at - abstentions.total) / REMEMBERED_SELECTIONS)
    : 0;
}

export function noteReusedId({ record }: Pool): void {
  record.reusedIds = { count: reusedIdsOf(record) + 1, at: record.abstentions.total };
}

export function noteMissingId(pool: Pool, clock: number): void {
  pool.record.withoutIdAt = clock;
  savePool(pool);
}

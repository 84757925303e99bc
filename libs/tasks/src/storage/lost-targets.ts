// A pool that is deleted with an error target must not come back as one that accepts everything. Its mark is named by a
// hash, so it can outlast an erasure.
import { z } from 'zod';
import { entryCodec } from '#formats';
import { type Entries, load, type Step } from './entries';
import { KEYS } from './keys';
import { hashOf } from './tombstones';

const markCodec = entryCodec('mark of a lost target', z.literal(true));

export const lostTargetKey = (pool: string): string => KEYS.lostTarget(hashOf(pool));

export function markLostTarget(entries: Entries, pool: string): void {
  entries.put(lostTargetKey(pool), true, markCodec);
}

export function* hasLostTarget(entries: Entries, pool: string): Step<boolean> {
  yield* load(entries, [lostTargetKey(pool)]);
  return entries.find(lostTargetKey(pool), markCodec) === true;
}

import { LRUCache } from 'lru-cache';
import { Refusal } from '#api';
import { poolKey, type PoolName } from '#formats';
import { KEYS, poolCodec } from '#tasks';
import type { Clock } from '../ports/clock';
import { SharedReads } from '../state/shared-reads';
import type { StateReader } from '../state/state-reader';

const POOLS_REMEMBERED = 10_000;
const REMEMBERED_FOR_MS = 1000;

export const NOT_DECLARED =
  'has not been configured, and CALIBRANT_POOLS is "declared". Check its name, or configure it first';

export function undeclaredPool(pool: string): Refusal {
  return new Refusal('not-found', `The pool ${JSON.stringify(pool)} ${NOT_DECLARED}.`);
}

/** Finds the pools that nobody has configured. While the state is unknown it finds none, so that no event is lost. */
export class DeclaredPools {
  /** By `poolKey`, when it was last seen to be configured. */
  private readonly confirmedAt = new LRUCache<string, number>({ max: POOLS_REMEMBERED });
  private readonly reads: SharedReads<PoolName, boolean>;

  constructor(
    reader: StateReader,
    private readonly clock: Clock,
    deadlineMs: number,
  ) {
    this.reads = new SharedReads(clock, deadlineMs, poolKey, async (name) => {
      const key = KEYS.pool(poolKey(name));
      const { values, isBehind, hasLostWrites } = await reader.readPool(name, [key]);
      const bytes = values.get(key);
      return isBehind || hasLostWrites || (bytes ? poolCodec.decode(bytes).configured : false);
    });
  }

  async undeclaredAmong(tenant: string, pools: Iterable<string>): Promise<Set<string>> {
    const undeclared = new Set<string>();
    const check = async (pool: string): Promise<void> => {
      const [key, now] = [poolKey({ tenant, pool }), this.clock.monotonic()];
      if (now - (this.confirmedAt.get(key) ?? -Infinity) < REMEMBERED_FOR_MS) return;
      if ((await this.reads.read({ tenant, pool })) === false) undeclared.add(pool);
      else this.confirmedAt.set(key, now);
    };
    await Promise.all([...new Set(pools)].map(check));
    return undeclared;
  }
}

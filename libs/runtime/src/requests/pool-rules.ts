import { LRUCache } from 'lru-cache';
import { Refusal } from '#api';
import { DEFAULT_SETTINGS } from '#core/schema';
import { type AnswerRules, poolKey, type PoolName } from '#formats';
import { KEYS, poolCodec } from '#tasks';
import type { Clock } from '../ports/clock';
import { SharedReads } from '../state/shared-reads';
import type { StateReader } from '../state/state-reader';

const POOLS_REMEMBERED = 10_000;

export const NOT_DECLARED =
  'has not been configured, and CALIBRANT_POOLS is "declared". Check its name, or configure it first';

export function undeclaredPool(pool: string): Refusal {
  return new Refusal('not-found', `The pool ${JSON.stringify(pool)} ${NOT_DECLARED}.`);
}

export interface Rules extends AnswerRules {
  isConfigured: boolean;
}

/** What taking in an event has to know of its pool. */
export class PoolRules {
  /** By `poolKey`, for while the store is away. */
  private readonly configured = new LRUCache<string, Rules>({ max: POOLS_REMEMBERED });
  private readonly reads: SharedReads<PoolName, Rules | undefined>;

  constructor(reader: StateReader, clock: Clock, deadlineMs: number) {
    this.reads = new SharedReads(clock, deadlineMs, poolKey, async (name) => {
      const key = KEYS.pool(poolKey(name));
      const { values, isBehind, hasLostWrites } = await reader.readPool(name, [key]);
      const bytes = values.get(key);
      const record = bytes ? poolCodec.decode(bytes) : undefined;
      const { match, byField } = record?.settings ?? DEFAULT_SETTINGS;
      if (hasLostWrites || (isBehind && !record?.configured)) return undefined;
      return { match, byField, isConfigured: record?.configured === true };
    });
  }

  /** By pool. One whose state is unknown is left out. */
  async of(tenant: string, pools: Iterable<string>): Promise<Map<string, Rules>> {
    const found = new Map<string, Rules>();
    const read = async (pool: string): Promise<void> => {
      const key = poolKey({ tenant, pool });
      const rules = (await this.reads.read({ tenant, pool })) ?? this.configured.get(key);
      this.configured.set(key, rules?.isConfigured ? rules : undefined);
      if (rules) found.set(pool, rules);
    };
    await Promise.all([...new Set(pools)].map(read));
    return found;
  }
}

import { LRUCache } from 'lru-cache';
import { correctionsOf, initialLearners, type Knowledge } from '#core';
import { DEFAULT_SETTINGS } from '#core/schema';
import { poolKey, type PoolName } from '#formats';
import { isSetAside, KEYS, lostTargetKey, type ServingEntry, stateVersion } from '#tasks';
import type { Clock } from '../ports/clock';
import { SharedReads } from '../state/shared-reads';
import type { PoolReading, StateReader } from '../state/state-reader';
import { PoolCopy } from './pool-copy';

const COPIES_KEPT = 10_000;
/** With no calibrator for this long, selections are degraded. */
const DEGRADED_AFTER_MS = 120_000;

export interface Current extends Knowledge {
  readonly serving: ServingEntry;
  readonly stateVersion: string;
  readonly degraded: boolean;
  /** The ledger's events of this pool are dropped: it is set aside, or its tenant has no room for it. */
  readonly dropsEvents?: boolean;
  readonly mayHaveErased?: boolean;
}

interface Kept {
  copy: PoolCopy;
  /** By the monotonic clock, when a calibrator last looked after it. */
  attendedAt: number;
}

/** Nothing learnt: every method then goes by raw confidence. */
const COLD: ServingEntry = {
  version: 0,
  settings: DEFAULT_SETTINGS,
  isConfigured: false,
  hasLostTarget: false,
  targetThreshold: 0,
  workloadThresholds: new Map(),
  plan: null,
  corrections: correctionsOf(initialLearners()),
};

/** Reads a pool's corrections from the store at request time, and falls back on what it read last. */
export class ServingSource {
  private readonly copies = new LRUCache<string, Kept>({ max: COPIES_KEPT });
  private readonly reads: SharedReads<PoolName, Current>;

  constructor(
    reader: StateReader,
    private readonly clock: Clock,
    deadlineMs: number,
  ) {
    // A reading that comes too late for its requests still renews the copy.
    this.reads = new SharedReads(clock, deadlineMs, poolKey, async (name, keys) => {
      const key = poolKey(name);
      let reading = this.copies.has(key) ? await reader.readPool(name, keys) : undefined;
      // Only a pool that does not exist needs its mark, which takes a hash to find.
      if (!reading?.values.get(KEYS.serving(key)))
        reading = await reader.readPool(name, [...keys, lostTargetKey(key)]);
      return this.adopt(name, reading);
    });
  }

  async current(name: PoolName, workloads: readonly (string | null)[]): Promise<Current> {
    const key = poolKey(name);
    const keys = [
      KEYS.serving(key),
      KEYS.erased(key),
      ...workloads.map((workload) => KEYS.workload(key, workload ?? '')),
    ];
    return (await this.reads.read(name, keys)) ?? this.bestCopy(key);
  }

  private adopt(name: PoolName, reading: PoolReading): Current {
    const { values, head, generation, isBehind, hasLostWrites, unattendedMs } = reading;
    const key = poolKey(name);
    const earlier = this.copies.get(key)?.copy;
    // What was read before is the better guess until the store has caught up.
    if (hasLostWrites) return this.bestCopy(key);
    const bytes = values.get(KEYS.serving(key));
    const dropsEvents =
      isSetAside(head.progress, key) || (!bytes && head.fullTenants?.includes(name.tenant) === true);
    const degraded = isBehind || dropsEvents || unattendedMs > DEGRADED_AFTER_MS;
    const mayHaveErased = head.progress.tombstones !== undefined || Boolean(values.get(KEYS.erased(key)));
    const status = { degraded, dropsEvents, mayHaveErased, unattendedMs };
    if (!bytes) {
      this.copies.delete(key);
      const serving = { ...COLD, hasLostTarget: Boolean(values.get(lostTargetKey(key))) };
      return { serving, stateVersion: stateVersion(generation, 0), isKnown: !degraded, ...status };
    }
    const copy = new PoolCopy(
      generation,
      bytes,
      (workload) => values.get(KEYS.workload(key, workload)),
      earlier,
    );
    const { serving } = copy;
    // Part way through a recovery, the settings may be ones that were replaced long ago.
    const isKnown = earlier !== undefined || !head.isRecovering;
    if (isKnown) this.copies.set(key, { copy, attendedAt: this.clock.monotonic() - unattendedMs });
    return { serving, stateVersion: stateVersion(generation, serving.version), isKnown, ...status };
  }

  private bestCopy(key: string): Current {
    const { copy, attendedAt = 0 } = this.copies.get(key) ?? {};
    const serving = copy?.serving ?? COLD;
    return {
      serving,
      stateVersion: stateVersion(copy?.generation ?? 0, serving.version),
      degraded: true,
      isKnown: copy !== undefined,
      unattendedMs: this.clock.monotonic() - attendedAt,
      lacks: (workload) => copy?.lacks(workload) === true,
    };
  }
}

import pLimit from 'p-limit';
import { type LedgerIdentity, STATE_FORMAT } from '#formats';
import {
  belongsTo,
  Entries,
  type EventCounts,
  evolve,
  fullTenantsOf,
  initialProgress,
  noEventCounts,
  openPartition,
  type Partition,
  PAUSE,
  PoolFailure,
  prefetch,
  type SetAside,
  type Step,
  type StoredEvent,
} from '#tasks';
import type { Clock } from '../ports/clock';
import type { LedgerRecord } from '../ports/ledger';
import type { Store } from '../ports/store';
import {
  type Attendance,
  CURRENT,
  decodeHead,
  ERASURES_SHARD,
  HEAD,
  type Head,
  stateShard,
  toJson,
} from '../state/shards';
import { StaleStateError } from './errors';
import { fingerprintOf, type Folded } from './history';
import { Scheduler } from './scheduler';

/** A restart loses no more work than this, however slow the events are to fold. */
const COMMIT_EVERY_MS = 1000;
/** Enough to share the cost of a read, and few enough that the tasks of the widest pool arrive without a stall. */
const PREFETCHED_EVENTS = 256;

/** A quiet partition is written this often, or more often for a pool whose reviews are due sooner than three times that. */
const HEARTBEAT_MS = 30_000;

export type DecodedRecord = LedgerRecord & StoredEvent;

export interface Committed {
  events: readonly StoredEvent[];
  eventCounts: EventCounts;
  /** The pools that these events set aside. */
  failures: readonly SetAside[];
}

export interface ShardAddress {
  store: Store;
  clock: Clock;
  ledger: LedgerIdentity;
  partition: number;
  generation: number;
}

interface Changes {
  position: number;
  head: Head;
  changes: [string, Buffer | null][];
  /** How many the store holds at that position, by its own count, without `CURRENT`. */
  entries: number;
}

/** One generation of one partition's state: it feeds the pure fold from the store, and commits what changed. */
export class Projection {
  /** The stored position, which guards each commit. Null until the shard has been written. */
  stored: number | null = null;
  state!: Partition;
  head!: Head;
  /** Whether the store said, when it was opened, that the fold was keeping up. */
  wasCurrent = false;
  private catchUpTo = 0;
  /** When this object took the state up, and where the ledger ended then. */
  private takenUp = { at: 0, end: 0 };
  /** It guards each commit too: a copy of the store from another history of the ledger may have the same position. */
  private storedHead: Buffer | undefined;
  private seenAt = 0;
  private hasAnnouncedErasures = false;
  readonly shard: string;
  /** While a snapshot is taken: the entries that commits have changed, with their latest values. */
  private tracked: Map<string, Buffer | null> | undefined;
  /** A commit and a count of the shard never overlap. */
  private readonly inTurn = pLimit(1);

  private constructor(readonly address: ShardAddress) {
    this.shard = stateShard(address.generation, address.partition);
  }

  static async open(address: ShardAddress): Promise<Projection> {
    const projection = new Projection(address);
    projection.stored = (await address.store.read(projection.shard, [])).position;
    if (projection.position < 0) {
      // The restoring of a snapshot was cut short.
      await address.store.drop(projection.shard);
      projection.stored = null;
    }
    await projection.load();
    return projection;
  }

  get position(): number {
    return this.stored ?? 0;
  }

  get isCatchingUp(): boolean {
    return this.position < this.catchUpTo;
  }

  /** How far the stored state has come, and in which history of the ledger. */
  get folded(): Folded {
    const { last, progress } = this.storedHead ? decodeHead(this.storedHead) : this.head;
    return { position: this.position, last, clock: progress.clock };
  }

  /** Writes the head. If it `isBehind`, selections are marked degraded until the state reaches the ledger's `end`. */
  takeUp(end: number, isBehind: boolean): Promise<void> {
    this.takenUp = { at: this.address.clock.now(), end };
    this.catchUpTo = isBehind ? end : 0;
    return this.commit(this.position);
  }

  /** For a generation that takes another's place: it is as far behind the ledger, and shows as little, as that one. */
  takeOver({ head, takenUp, isCatchingUp }: Projection): Promise<void> {
    [this.head.isRecovering, this.head.erasuresUntil] = [head.isRecovering, head.erasuresUntil];
    return this.takeUp(takenUp.end, isCatchingUp);
  }

  /** Reads through the fold's own entries. */
  ask<Result>(question: (state: Partition) => Step<Result>): Promise<Result> {
    return this.run(this.state.entries, question(this.state));
  }

  /** Commits as it goes. After a rejection this object is ahead of the store, and must be dropped. */
  async fold(batch: readonly DecodedRecord[], onCommit?: (committed: Committed) => void): Promise<void> {
    for (let rest = batch; rest.length > 0;) {
      const committed = await this.foldUntilCommit(rest);
      onCommit?.(committed);
      rest = rest.slice(committed.events.length);
    }
  }

  private async foldUntilCommit(batch: readonly DecodedRecord[]): Promise<Committed> {
    const failures: SetAside[] = [];
    for (;;) {
      const attempt: Attempt = { failures, eventCounts: noEventCounts(), folded: 0 };
      try {
        await this.run(this.state.entries, foldSome(this.state, batch, attempt, this.address.clock));
        const events = batch.slice(0, attempt.folded);
        // A pool whose new state cannot be stored stays as it was before all of these events.
        attempt.folded = 0;
        const last = events.at(-1)!;
        this.head.last = fingerprintOf(last);
        await this.commit(last.offset + 1);
        return { events, eventCounts: attempt.eventCounts, failures };
      } catch (error) {
        if (!(error instanceof PoolFailure)) throw error;
        // The event may have been half applied, so the batch starts again from the stored state.
        failures.push({ pool: error.pool, offset: batch[attempt.folded].offset, reason: error.message });
        await this.load();
      }
    }
  }

  /** For a quiet partition. Rejects if another process has moved the stored position. */
  async verify(): Promise<void> {
    const [current] = await this.read([CURRENT]);
    // A calibrator that has since lost the partition may have removed `CURRENT`.
    if ((!current || this.isHeartbeatDue) && !this.isCatchingUp) await this.commit(this.position);
  }

  private get isHeartbeatDue(): boolean {
    let interval = HEARTBEAT_MS;
    for (const { record } of this.state.pools.values())
      interval = Math.min(interval, (1000 * record.settings.reviewWithinSeconds) / 3);
    return Math.abs(this.address.clock.now() - this.seenAt) >= interval;
  }

  /** The entries that commits change during `work`, as they are at a position that is no older than its end. */
  async trackChanges(work: () => Promise<void>): Promise<Changes> {
    const tracked = (this.tracked = new Map<string, Buffer | null>());
    try {
      await work();
      return await this.inTurn(async () => {
        const entries = await this.address.store.count(this.shard);
        const [head, current] = await this.read([HEAD, CURRENT]);
        const { position } = this;
        return {
          position,
          head: decodeHead(head!),
          changes: [...tracked],
          entries: entries - (current ? 1 : 0),
        };
      });
    } finally {
      this.tracked = undefined;
    }
  }

  private async load(): Promise<void> {
    const { ledger } = this.address;
    const [head, current] = await this.read([HEAD, CURRENT]);
    this.head = head
      ? decodeHead(head)
      : { format: STATE_FORMAT, ledgerId: ledger.id, amendedUntil: 0, progress: initialProgress() };
    this.storedHead = head ? Buffer.from(head) : undefined;
    this.wasCurrent = current !== null;
    const { progress } = this.head;
    for (;;) {
      const entries = new Entries();
      try {
        this.state = await this.run(entries, openPartition(entries, progress, ledger.partitions));
        return;
      } catch (error) {
        if (!(error instanceof PoolFailure)) throw error;
        progress.setAside.push({ pool: error.pool, offset: this.position, reason: error.message });
      }
    }
  }

  private run<Result>(entries: Entries, step: Step<Result>): Promise<Result> {
    return Scheduler.of(this.address.clock).runInSlices(step, entries, (keys) => this.read(keys));
  }

  private async read(keys: string[]): Promise<(Buffer | null)[]> {
    const { position, values } = await this.address.store.read(this.shard, [...keys, HEAD]);
    const head = values.pop();
    const isAnother = this.storedHead !== undefined && !head?.equals(this.storedHead);
    if (position !== this.stored || isAnother) throw new StaleStateError();
    return values;
  }

  /** Before the commit that holds the first, so that a sender is told from the moment at which it is confirmed. */
  private async announceErasures(): Promise<void> {
    const { progress, pools } = this.state;
    if (this.hasAnnouncedErasures) return;
    if (!progress.tombstones && ![...pools.values()].some(({ hasErasedIds }) => hasErasedIds)) return;
    await this.address.store.commit(ERASURES_SHARD, {
      expected: null,
      position: 0,
      puts: new Map(),
      deletes: [],
    });
    this.hasAnnouncedErasures = true;
  }

  private commit(position: number): Promise<void> {
    return this.inTurn(() => this.write(position));
  }

  private async write(position: number): Promise<void> {
    const { puts, deletes, purged } = this.state.entries.takeChanges();
    for (const key of purged.length > 0 ? await allKeys(this.address.store, this.shard) : [])
      if (purged.some((pool) => belongsTo(key, pool))) deletes.push(key);
    await this.announceErasures();
    // From this commit on the shard may hold entries of today's versions, which an older release must not read.
    this.head.format = STATE_FORMAT;
    const fullTenants = fullTenantsOf(this.state);
    this.head.fullTenants = fullTenants.length > 0 ? fullTenants : undefined;
    const isUpToDate = position >= this.takenUp.end;
    if (isUpToDate) this.head.isRecovering = this.head.erasuresUntil = undefined;
    const head = toJson(this.head);
    puts.set(HEAD, head);
    this.seenAt = this.address.clock.now();
    const attendance: Attendance = { takenUpAt: isUpToDate ? this.takenUp.at : 0, seenAt: this.seenAt };
    if (position >= this.catchUpTo) puts.set(CURRENT, toJson(attendance));
    else deletes.push(CURRENT);
    const holds = this.storedHead && ([HEAD, this.storedHead] as const);
    if (
      !(await this.address.store.commit(this.shard, {
        expected: this.stored,
        holds,
        position,
        puts,
        deletes,
      }))
    ) {
      throw new StaleStateError();
    }
    [this.stored, this.storedHead] = [position, head];
    if (!this.tracked) return;
    for (const [key, value] of puts) this.tracked.set(key, value);
    for (const key of deletes) this.tracked.set(key, null);
  }
}

/** It reads the whole shard, so it is for rare repairs. */
async function allKeys(store: Store, shard: string): Promise<Set<string>> {
  const keys = new Set<string>();
  for await (const page of store.scan(shard)) for (const [key] of page) keys.add(key);
  if (keys.size !== (await store.count(shard))) throw new Error('The store left entries out of a scan.');
  return keys;
}

interface Attempt {
  /** Found by earlier attempts at the same events. */
  readonly failures: readonly SetAside[];
  readonly eventCounts: EventCounts;
  /** How many events have been applied whole. */
  folded: number;
}

/** Folds the first of the events, and as many more as make up one commit. */
function* foldSome(state: Partition, batch: readonly StoredEvent[], attempt: Attempt, clock: Clock): Step {
  const commitAt = clock.monotonic() + COMMIT_EVERY_MS;
  for (const stored of batch) {
    if (attempt.folded % PREFETCHED_EVENTS === 0) {
      yield* prefetch(state, batch.slice(attempt.folded, attempt.folded + PREFETCHED_EVENTS));
    }
    for (const failure of attempt.failures) {
      if (failure.offset !== stored.offset) continue;
      state.progress.setAside.push(failure);
      state.pools.delete(failure.pool);
    }
    yield* evolve(state, stored, attempt.eventCounts);
    attempt.folded += 1;
    const isRetrying = attempt.failures.some(({ offset }) => offset > stored.offset);
    if (state.entries.isDueForCommit || (clock.monotonic() > commitAt && !isRetrying)) return;
    yield PAUSE;
  }
}

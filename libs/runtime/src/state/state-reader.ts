import { type ChangeReply, Refusal } from '#api';
import { partitionOf, type PoolEvent, poolKey, type PoolName } from '#formats';
import {
  CLOCK_TOLERANCE_MS,
  Entries,
  ERASED_FOR_DAYS,
  erasedAmong,
  isSetAside,
  KEYS,
  stampOf,
  type StateView,
  type Step,
} from '#tasks';
import type { Clock } from '../ports/clock';
import type { Positions } from '../ports/ledger';
import type { Store } from '../ports/store';
import { systemClock } from '../ports/system-clock';
import { AttendanceWatch } from './attendance-watch';
import { PositionWatch } from './position-watch';
import {
  CURRENT,
  decodeAttendance,
  decodeHead,
  ERASURES_SHARD,
  HEAD,
  type Head,
  liveGeneration,
  readLayout,
  stateShard,
} from './shards';

const APPLIED_DEADLINE_MS = 5000;
const LOOK_UP_DEADLINE_MS = 3000;

export const WAS_ERASED = `has been erased, and events for it are dropped for ${ERASED_FOR_DAYS} days`;

interface LiveReading {
  generation: number;
  position: number;
  head: Head;
  isBehind: boolean;
  /** For how long the state has not been kept up with the ledger. */
  unattendedMs: number;
  /** This process has read a later state before: the store has lost writes, and no calibrator has made up for them. */
  hasLostWrites: boolean;
  values: (Buffer | null)[];
}

export interface PoolReading extends Omit<LiveReading, 'values'> {
  values: ReadonlyMap<string, Buffer | null>;
}

interface Reached {
  position: number;
  head: Head;
  takenUpAt: number;
}

/** Reads the live generation's state from any process, with the store alone. */
export class StateReader {
  private partitions: number | undefined;
  private readonly generations = new Map<number, number>();
  /** By partition, as last read. */
  private readonly heads = new Map<number, { bytes: Buffer; head: Head }>();
  /** By partition, the furthest state that has been read. */
  private readonly furthest = new Map<number, Reached>();
  private readonly attendance = new Map<number, AttendanceWatch>();
  private readonly watches = new Map<number, PositionWatch>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock = systemClock,
  ) {}

  /** Rejects if the store is down, or holds no state for the pool's partition. */
  async readPool(name: PoolName, keys: readonly string[]): Promise<PoolReading> {
    const reading = await this.read(
      partitionOf(name, this.partitions ?? (await this.partitionCount())),
      keys,
    );
    return { ...reading, values: new Map(keys.map((key, index) => [key, reading.values[index]])) };
  }

  async hasErasures(): Promise<boolean> {
    return (await this.store.read(ERASURES_SHARD, [])).position !== null;
  }

  lookUp<Result>(name: PoolName, query: (view: StateView, name: PoolName) => Step<Result>): Promise<Result> {
    return withinDeadline(this.clock, async () =>
      this.runQuery(partitionOf(name, await this.partitionCount()), (view) => query(view, name)),
    );
  }

  lookUpEverywhere<Result>(query: (view: StateView) => Step<Result>): Promise<Result[]> {
    return withinDeadline(this.clock, async () => {
      const length = await this.partitionCount();
      return Promise.all(Array.from({ length }, (_, partition) => this.runQuery(partition, query)));
    });
  }

  /** Whether the store passes these positions before the deadline. */
  async hasApplied(positions: Positions): Promise<boolean> {
    const reached = [...positions].map(([partition, position]) => {
      let watch = this.watches.get(partition);
      if (!watch) {
        watch = new PositionWatch(this.clock, async () => {
          // A state that is behind may be of another history of the ledger, where the position means nothing.
          const { position, isBehind } = await this.read(partition, []);
          return isBehind ? -1 : position;
        });
        this.watches.set(partition, watch);
      }
      return watch.reaches(position, APPLIED_DEADLINE_MS);
    });
    return !(await Promise.all(reached)).includes(false);
  }

  /** Waits for events that were appended at these positions, and says whether the fold took them or dropped them. */
  async confirm(events: readonly PoolEvent[], positions: Positions): Promise<Omit<ChangeReply, 'accepted'>> {
    if (!(await this.hasApplied(positions))) return { applied: false };
    try {
      for (const event of new Map(events.map((each) => [poolKey(each), each])).values()) {
        const why = await this.whyDropped(event);
        if (why) return { applied: false, reason: `The pool ${JSON.stringify(event.pool)} ${why}` };
        const taskIds = events.flatMap((each) =>
          'taskId' in each && poolKey(each) === poolKey(event) ? each.taskId : [],
        );
        const [erased] = await this.erasedAmong(event, taskIds);
        if (erased !== undefined)
          return { applied: false, reason: `The task ${JSON.stringify(erased)} ${WAS_ERASED}.` };
      }
    } catch {
      return { applied: false };
    }
    return { applied: true };
  }

  /** Those of a pool's ids whose events the fold drops. */
  async erasedAmong(name: PoolName, taskIds: string[]): Promise<string[]> {
    if (taskIds.length === 0) return [];
    return this.runQuery(partitionOf(name, await this.partitionCount()), (view) =>
      erasedAmong(view, poolKey(name), taskIds),
    );
  }

  private async whyDropped(event: PoolEvent): Promise<string | undefined> {
    const key = poolKey(event);
    const { progress, fullTenants } = this.heads.get(partitionOf(event, await this.partitionCount()))!.head;
    if (isSetAside(progress, key))
      return 'is set aside, and takes no events. Rebuild the state, or delete the pool.';
    const opensPool = 'taskId' in event || event.type === 'configured';
    if (!opensPool || !fullTenants?.includes(event.tenant)) return undefined;
    const { values } = await this.readPool(event, [KEYS.pool(key)]);
    return values.get(KEYS.pool(key))
      ? undefined
      : 'was not created: the tenant has reached its limit of pools. Delete some first.';
  }

  private async read(partition: number, keys: readonly string[]): Promise<LiveReading> {
    let generation = this.generations.get(partition);
    for (;;) {
      generation ??= await liveGeneration(this.store, partition);
      const { position, values } = await this.store.read(stateShard(generation, partition), [
        ...keys,
        HEAD,
        CURRENT,
      ]);
      const [current, headBytes] = [values.pop(), values.pop()];
      if (position !== null && headBytes) {
        this.generations.set(partition, generation);
        const head = this.noteHead(partition, headBytes);
        const { takenUpAt = 0, seenAt } = current ? decodeAttendance(current) : {};
        const hasLostWrites = this.noteProgress(partition, { position, head, takenUpAt });
        const unattendedMs =
          seenAt === undefined
            ? this.clock.now() - stampOf(head.progress)
            : this.attendanceOf(partition).unattendedMs(seenAt);
        return { generation, position, head, isBehind: !current, unattendedMs, hasLostWrites, values };
      }
      const live = await liveGeneration(this.store, partition);
      if (live === generation) {
        this.partitions = undefined;
        throw new Error(`No calibrator has written partition ${partition} yet.`);
      }
      generation = live;
    }
  }

  private attendanceOf(partition: number): AttendanceWatch {
    if (!this.attendance.has(partition)) this.attendance.set(partition, new AttendanceWatch(this.clock));
    return this.attendance.get(partition)!;
  }

  /** Returns whether the store has lost writes. It has not if a calibrator has started over since, on a shorter ledger. */
  private noteProgress(partition: number, reached: Reached): boolean {
    const before = this.furthest.get(partition) ?? reached;
    // A time in the future came from a wrong clock.
    const lastTakenUpAt = before.takenUpAt > this.clock.now() + CLOCK_TOLERANCE_MS ? 0 : before.takenUpAt;
    const isSameHistory =
      reached.head.ledgerId === before.head.ledgerId && reached.takenUpAt <= lastTakenUpAt;
    if (reached.position < before.position && isSameHistory) return true;
    this.furthest.set(partition, { ...reached, takenUpAt: Math.max(reached.takenUpAt, lastTakenUpAt) });
    return false;
  }

  private noteHead(partition: number, bytes: Buffer): Head {
    let last = this.heads.get(partition);
    if (!last?.bytes.equals(bytes)) {
      // The reply's buffer is a slice of a larger one, which it would keep alive.
      this.heads.set(partition, (last = { bytes: Buffer.from(bytes), head: decodeHead(bytes) }));
    }
    return last.head;
  }

  private async partitionCount(): Promise<number> {
    this.partitions ??= (await readLayout(this.store))?.partitions;
    if (this.partitions === undefined) throw new Error('No calibrator has written the store yet.');
    return this.partitions;
  }

  /**
   * A query finds its keys step by step, while the calibrator goes on writing. So it is run again on one
   * read of all the keys that it has wanted so far, until that read is enough.
   */
  private async runQuery<Result>(
    partition: number,
    query: (view: StateView) => Step<Result>,
  ): Promise<Result> {
    const keys: string[] = [];
    for (;;) {
      const { generation, position, head, isBehind, hasLostWrites, values } = await this.read(
        partition,
        keys,
      );
      const erasuresUntil = hasLostWrites ? this.furthest.get(partition)!.head.progress.erasedUntil : 0;
      if (position < Math.max(head.erasuresUntil ?? 0, erasuresUntil ?? 0))
        throw new Error('It is being recovered, and has erasures yet to apply.');
      const entries = new Entries();
      keys.forEach((key, index) => entries.fill(key, values[index]));
      const next = query({
        entries,
        generation,
        progress: head.progress,
        isBehind: isBehind || hasLostWrites,
      }).next();
      if (next.done) return next.value;
      keys.push(...next.value);
    }
  }
}

async function withinDeadline<Result>(clock: Clock, work: () => Promise<Result>): Promise<Result> {
  let cancel!: () => void;
  const late = new Promise<never>((_resolve, reject) => {
    cancel = clock.after(LOOK_UP_DEADLINE_MS, () => reject(new Error('The store did not answer in time.')));
  });
  try {
    return await Promise.race([work(), late]);
  } catch (cause) {
    if (cause instanceof Refusal && cause.code === 'invalid') throw cause;
    throw new Refusal('unavailable', `The state cannot be read: ${(cause as Error).message}`, { cause });
  } finally {
    cancel();
  }
}

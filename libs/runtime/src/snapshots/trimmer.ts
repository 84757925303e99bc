// Deletes the events and snapshots that have outlived the ledger's period, but only what a snapshot can replace.
import { CLOCK_DOUBT_MS, CLOCK_TOLERANCE_MS } from '#tasks';
import type { BackEnds } from '../projection/back-ends';
import { readLeases } from '../projection/generations';
import type { Projection } from '../projection/projection';
import type { Snapshot } from './format';
import type { Shelves } from './shelves';

/** A share of the ledger's period. */
const TRIM_EVERY = 1 / 20;

export class Trimmer {
  private trimmedFor: number | undefined;
  /** The date less the monotonic time, and since when that has stayed the same. */
  private steady = { offset: -Infinity, since: 0 };

  constructor(
    private readonly backEnds: BackEnds,
    private readonly projection: Projection,
    private readonly shelves: Shelves,
  ) {}

  async trim(keepMs: number): Promise<void> {
    const { shelves } = this;
    const { ledger, store } = this.backEnds;
    const { partition } = this.projection.address;
    const step = keepMs * TRIM_EVERY;
    const time = Math.floor(Math.floor((this.trustedNow() - keepMs) / step) * step);
    if (time === this.trimmedFor) return;

    // Someone may have deleted the snapshots, or changed their topic, since the last time.
    await shelves.list();
    const whyNotLasting = shelves.kept.archived.length > 0 && (await shelves.logs.archived.whyNotLasting());
    if (whyNotLasting) throw new Error(`No events are deleted. ${whyNotLasting}`);
    const { start } = await ledger.bounds(partition);
    const base = this.chooseBase(time, start > 0);
    if (!base) return;
    const offset = base.clock < time ? base.position : 0;
    const { archived, latest } = shelves.kept;
    const mustVerify = offset > start || base !== archived[0];
    if (mustVerify && !(await shelves.isWhole(base))) return;
    // A rebuild that is running reads the base and the events after it.
    if ((await readLeases(store, partition)).size > 0) return;

    shelves.heartbeat();
    const deletions = [
      await ledger.trim(partition, { offset, time }),
      await shelves.keepOnly('archived', archived.slice(archived.indexOf(base))),
      await shelves.keepOnly(
        'latest',
        latest.filter(({ begunAt }) => begunAt >= base.begunAt),
      ),
    ];
    // The last process may have ended between deleting and compacting.
    if (deletions.includes(true) || this.trimmedFor === undefined)
      await Promise.all([ledger.compact(), store.compact()]);
    if (offset > start) this.backEnds.log.info({ partition, before: offset }, 'Deleted old events');
    this.trimmedFor = time;
  }

  /** This machine's clock counts for more than the ledger's time only once it has run steadily for a while. */
  private trustedNow(): number {
    const { clock } = this.backEnds;
    const [now, monotonic] = [clock.now(), clock.monotonic()];
    if (Math.abs(now - monotonic - this.steady.offset) > CLOCK_TOLERANCE_MS)
      this.steady = { offset: now - monotonic, since: monotonic };
    const ledgerTime = this.projection.head.progress.clock;
    // A partition that has had no event has no time, and nothing to lose.
    if (monotonic - this.steady.since >= CLOCK_DOUBT_MS || ledgerTime === 0) return now;
    return Math.min(now, ledgerTime + CLOCK_TOLERANCE_MS);
  }

  /**
   * The base is the oldest archived snapshot that is kept, and a rebuild starts from it. It moves on only to one of the
   * live generation, since one from before a rebuild would bring back what that rebuild corrected.
   */
  private chooseBase(time: number, isTrimmed: boolean): Snapshot | undefined {
    const { archived } = this.shelves.kept;
    const aged = Math.max(
      0,
      archived.findLastIndex(({ clock }) => clock < time),
    );
    const next = archived
      .slice(aged)
      .find(({ generation }) => generation === this.projection.address.generation);
    // A rebuild's copy of an aged snapshot can be torn. A younger one in its place would shorten the next rebuild's reach.
    const isTooYoung = next !== undefined && next.clock >= time;
    return isTrimmed && (aged === 0 || isTooYoung) ? archived[0] : next;
  }
}

import { type Clock, sleep } from '#runtime';

/** By default a broker adds up what a client wrote in the last 11 seconds. */
const WINDOW_MS = 11_000;
const SMALLEST_RECORD_BYTES = 4096;
/**
 * To exceed a quota by this share throttles every writer who shares it for the same share of the window. The broker can
 * add a second when its window rolls on, and the two together have to stay well within a write's deadline.
 */
const OVERSHOOT = 1 / 100;
/** For each window of writing, the limit rises by this much, because what held it down may have passed. */
const GROWTH = 1.02;

/**
 * Keeps bulk writes to one broker within the part of a producer quota that other writes leave free. A quota goes by
 * user or by client id, so a connection of one's own is no escape, and a client learns of it only by exceeding it.
 * So records are small until much has passed unhindered, and the first throttle halves the pace.
 */
export class QuotaPacer {
  private recent: { at: number; bytes: number }[] = [];
  /** In bytes to a window, as is `limit`. */
  private proven = 0;
  private limit = Infinity;

  constructor(private readonly clock: Clock) {}

  get recordBytes(): number {
    return Math.max(SMALLEST_RECORD_BYTES, Math.floor(OVERSHOOT * this.proven));
  }

  /** Resolves when the next record may be written. */
  async wrote(bytes: number, wasThrottled: boolean, signal: AbortSignal): Promise<void> {
    const { clock } = this;
    const now = clock.monotonic();
    this.recent = [...this.recent.filter(({ at }) => at > now - WINDOW_MS), { at: now, bytes }];
    const written = this.recent.reduce((sum, each) => sum + each.bytes, 0);
    if (wasThrottled) {
      this.proven = this.limit = Math.max(SMALLEST_RECORD_BYTES, written / 2);
      return sleep(clock, WINDOW_MS, signal);
    }
    this.proven = Math.max(this.proven, written);
    if (this.limit === Infinity) return;
    const share = bytes / this.limit;
    this.limit *= GROWTH ** share;
    await sleep(clock, share * WINDOW_MS, signal);
  }
}

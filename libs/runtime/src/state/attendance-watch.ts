import type { Clock } from '../ports/clock';

interface Sighting {
  seenAt: number;
  /** By this process's monotonic clock: the calibrator wrote that value between these two times. */
  after: number;
  before: number;
  lastReadAt: number;
}

/** Says for how long no calibrator has written a partition. */
export class AttendanceWatch {
  private last: Sighting | undefined;

  constructor(private readonly clock: Clock) {}

  /** `seenAt` is by the calibrator's clock, which may differ from ours. So what this process has seen itself bounds it. */
  unattendedMs(seenAt: number): number {
    const now = this.clock.monotonic();
    if (this.last?.seenAt !== seenAt)
      this.last = { seenAt, after: this.last?.lastReadAt ?? -Infinity, before: now, lastReadAt: now };
    this.last.lastReadAt = now;
    return Math.min(now - this.last.after, Math.max(now - this.last.before, this.clock.now() - seenAt));
  }
}

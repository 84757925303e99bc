import { LIMITS, UsageError } from '#api';
import { counted, printable } from '#offline/report';
import { type Event, requestsOf } from './chunks';
import type { Endpoint } from './endpoint';

const REJECTIONS_SHOWN = 100;

/** Posts a file's events, and keeps track of the rows that are rejected. */
export class Delivery {
  readonly rejected = new Set<number>();
  /** A pool's events are applied in order, so the latest receipt speaks for all before it. */
  private applied = true;

  constructor(
    private readonly placeOf: (row: number) => string,
    private readonly tell: (line: string) => void,
  ) {}

  /** Returns how many events were accepted. */
  async post(endpoint: Endpoint, events: readonly Event[], wait: boolean): Promise<number> {
    let accepted = 0;
    for (const request of requestsOf(events)) {
      if (Buffer.byteLength(request[0].body) + '[]'.length > LIMITS.bodyBytes) {
        this.reject(request[0].row, 'the row is larger than a request may be');
        continue;
      }
      const receipt = await endpoint.post(
        request.map(({ body }) => body),
        wait,
      );
      if (receipt.reason)
        throw new Error(`${printable(receipt.reason, 500)} The rest of the log was not sent.`);
      for (const { index, pointer, detail } of receipt.rejected) {
        const field = pointer.replace(/^#?(\/\d+)?\/?/, '');
        this.reject(
          (request[index] ?? request[0]).row,
          detail.includes(field) ? detail : `${field}: ${detail}`,
        );
      }
      accepted += receipt.accepted;
      if (receipt.accepted > 0) this.applied = receipt.applied === true;
    }
    return accepted;
  }

  /** Throws if any row was rejected. */
  conclude(summary: string, hasSent: boolean, advice = 'It is safe to send the corrected log again'): void {
    const state = this.applied
      ? 'All of them are applied.'
      : 'They are logged, but not all are applied yet: the calibrator is behind, or not running.';
    console.log(hasSent ? `${summary} ${state}` : summary);
    const { size } = this.rejected;
    if (size === 0) return;
    const listed = size > REJECTIONS_SHOWN ? `; the first ${REJECTIONS_SHOWN} are listed above` : '';
    throw new UsageError(`${counted(size, 'row')} rejected${listed}. ${advice}.`);
  }

  private reject(row: number, reason: string): void {
    this.rejected.add(row);
    if (this.rejected.size > REJECTIONS_SHOWN) return;
    this.tell(`Rejected ${this.placeOf(row)}: ${printable(reason, 500)}`);
  }
}

// What a pool with a review sample keeps of it: the gate that holds its error target, and counts of its reviews.
import { z } from 'zod';
import {
  DOUBTS,
  type Gate,
  GATE_STATUSES,
  type Guard,
  initialGate,
  type Tally,
  type WorkloadGate,
} from '#core';
import { adapted, count, entryCodec, time } from '#formats';
import { namesOnly, use, workloadNames } from './by-workload';

const number = z.number();

const tally: z.ZodType<Tally> = z.strictObject({
  age: number,
  selections: number,
  accepted: number,
  reviewed: number,
  reviewedSquares: number,
  wrong: number,
  pairs: number.default(0),
  pairsFirstWrong: number.default(0),
  pairsBothWrong: number.default(0),
});

const bytes = z.instanceof(Uint8Array);
const counts = z.array(count);

const guard: z.ZodType<Guard> = z.strictObject({
  since: count,
  selections: count,
  recent: bytes,
  evidence: z.strictObject({ indices: counts, levels: counts, rights: counts }),
  trustedFrom: count,
  doubt: z.enum(DOUBTS).nullable(),
  completion: z.strictObject({ asked: count, resolved: count, first: count, results: bytes }),
  undrawn: number,
  unsteered: count,
  grades: count,
  threshold: number,
  status: z.enum(GATE_STATUSES).nullable(),
});

const gate: z.ZodType<Gate> = z.strictObject({
  selections: count,
  age: number,
  fieldsPerTask: number.default(1),
  tally,
  gradedAbstentions: z.strictObject({ all: number, sampled: number }),
  mistakes: z.strictObject({ right: number, overturned: number }),
  unanswered: count,
  shared: guard,
  workloads: workloadNames<WorkloadGate>(),
});

export const workloadReviewsCodec = entryCodec<WorkloadGate>(
  "workload's reviews",
  z.strictObject({
    use,
    revision: count,
    tally,
    guard: guard.nullable().default(null),
    pending: count,
    overdue: count,
  }),
);

const reviews = z.strictObject({
  gate,
  done: count,
  missed: count,
  overdue: count,
  /** In the queue of reviews, those before this slot are overdue. */
  overdueUntil: count,
  /** When the one in that slot was asked for. */
  nextAskedAt: time,
});
export type Reviews = z.infer<typeof reviews>;

export const reviewsCodec = adapted<Reviews>(
  entryCodec('record of reviews', reviews),
  (value) => ({ ...value, gate: { ...value.gate, workloads: namesOnly(value.gate.workloads) } }),
  (stored) => stored,
);

export function initialReviews(): Reviews {
  return {
    gate: initialGate(),
    done: 0,
    missed: 0,
    overdue: 0,
    overdueUntil: 0,
    nextAskedAt: 0,
  };
}

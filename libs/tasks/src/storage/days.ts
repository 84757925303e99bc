// What a pool served, reviewed and spent on each day. It outlasts the tasks, and holds nothing of any one of them.
import { z } from 'zod';
import { ERROR_TARGET_SCOPES } from '#core/schema';
import { byName, count, entryCodec, time } from '#formats';

export const DAY_MS = 86_400_000;
export const DAYS_KEPT = 400;

/** In UTC, from 1970. */
export const dayOf = (milliseconds: number): number => Math.floor(milliseconds / DAY_MS);

const sum = z.number().default(0);

const counts = z.strictObject({
  served: sum,
  accepted: sum,
  /** Of the review sample. An overdue review has no grade yet. */
  asked: sum,
  done: sum,
  overdue: sum,
  spend: sum,

  // The rest are over accepted answers.
  /** Those that had a chance of being in the sample, and those that were in it. */
  drawnFrom: sum,
  sampled: sum,
  /** Those that had a target, those for which it was their workload's own, and the sum of the targets. */
  targeted: sum,
  heldAlone: sum,
  allowed: sum,
  reviewed: sum,
  errors: sum,
  /** Each review weighs the inverse of its review rate. */
  weight: sum,
  weightSquared: sum,
  errorWeight: sum,
  errorWeightSquared: sum,
  /** Under `byField`, with the fields of other workloads in the same documents. */
  pairs: sum,
  pairsFirstWrong: sum,
  pairsBothWrong: sum,
});
export type Counts = z.infer<typeof counts>;

export const noCounts = (): Counts => counts.parse({});

/** A count that is taken back may have been made under another day or workload, and never goes below 0. Pairs may, within one workload. */
export function addCounts(total: Counts, terms: Partial<Counts>, sign = 1): void {
  for (const name in terms) {
    const kind = name as keyof Counts;
    total[kind] = Math.max(
      kind.startsWith('pairs') ? -Infinity : 0,
      Math.min(Number.MAX_VALUE, total[kind] + sign * terms[kind]!),
    );
  }
}

/** The settings that bear on what is accepted. */
export const policy = z.strictObject({
  maxErrorRate: z.number().nullable(),
  errorTargetScope: z.enum(ERROR_TARGET_SCOPES),
  reviewRate: z.number().nullable(),
  reviewWithinSeconds: z.number(),
  confirmErrors: z.boolean(),
  minProbability: z.number(),
  budget: z.number().nullable(),
  frozen: z.boolean(),
});

const day = z.strictObject({
  /** Tasks with no workload go by the empty name, and so do those whose workload has no room. */
  workloads: byName(counts),
  /** Each from the day's first selection under it. */
  settings: z.array(policy.extend({ from: time })),
});
export type Day = z.infer<typeof day>;

export const dayCodec = entryCodec('day of counts', day);
export const daysCodec = entryCodec('list of days', z.array(count));

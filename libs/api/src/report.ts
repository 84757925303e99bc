// What a pool served, reviewed and spent in a period.
import { z } from 'zod';
import { ERROR_TARGET_SCOPES } from '#core/schema';
import { degraded, proportion } from './responses';

const number = z.number();
const count = z.int();
const date = z.iso.date();

const A_DATE = 'must be a date such as 2026-03-01';
/** Of a time, only its day in UTC counts. */
const givenDate = z.union([date, z.iso.datetime({ offset: true })], A_DATE);

export const reportQuery = z
  .strictObject({
    from: givenDate.optional().describe('The first day, in UTC. By default, the first that is kept.'),
    to: givenDate.optional().describe('The last day, which is included. By default, the latest.'),
  })
  .refine(({ from, to }) => !from || !to || !(Date.parse(from.slice(0, 10)) > Date.parse(to)), {
    path: ['to'],
    message: 'must not be before from',
  });
export type ReportQuery = z.infer<typeof reportQuery>;

const figures = {
  served: count,
  accepted: count,
  acceptedShare: number.nullable(),
  reviewsAsked: count,
  reviewsDone: count,
  reviewsOverdue: count.describe('Past their time, and still with no grade.'),
  reviewedShare: number.nullable().describe('Of the accepted answers in the review sample.'),
  errors: count.describe('Accepted answers of the sample that were wrong.'),
  errorRate: proportion.describe('Among all accepted answers, with a 95% interval.'),
  maxErrorRate: number.nullable().describe('Where it changed, its mean over the accepted answers.'),
  spend: number,
  verdict: z.enum(['met', 'missed', 'not shown']),
  reason: z.string(),
};
export type PeriodFigures = z.infer<z.ZodObject<typeof figures>>;

const workloads = z.array(z.object({ workload: z.string().nullable(), ...figures }));

export const poolReport = z.object({
  degraded,
  pool: z.string(),
  from: date.nullable(),
  to: date.nullable(),
  countedSince: date.nullable().describe('The first day that the pool has counts of.'),
  ...figures,
  workloads,
  days: z
    .array(
      z.object({
        date,
        ...figures,
        workloads,
        settings: z
          .array(
            z.object({
              from: z.iso.datetime(),
              maxErrorRate: number.nullable(),
              errorTargetScope: z.enum(ERROR_TARGET_SCOPES),
              reviewRate: number.nullable(),
              reviewWithinSeconds: number,
              confirmErrors: z.boolean(),
              minProbability: number,
              budget: number.nullable(),
              frozen: z.boolean(),
            }),
          )
          .describe('Those in force. Of more than eight, the first seven and the last.'),
      }),
    )
    .describe('Those with a selection, oldest first.'),
});
export type PoolReport = z.infer<typeof poolReport>;

// The entries of a pool's drift detectors and of their alarms.
import { z } from 'zod';
import { BEHAVIOURS, DRIFT_DIRECTIONS, type DriftDetector, type WorkloadDetector } from '#core';
import { adapted, byName, count, entryCodec, time } from '#formats';
import { namesOnly, use, workloadNames } from './by-workload';

const number = z.number();
const numbers = z.array(number);

const reference = z.strictObject({
  intercept: number,
  slope: number,
  interceptVariance: number,
  covariance: number,
  slopeVariance: number,
});

const detector: z.ZodType<DriftDetector> = z.strictObject({
  models: byName(z.strictObject({ reference, evidence: numbers })),
  evidence: numbers,
  tasks: count,
  open: z.strictObject({ task: count, grades: count, ratioSums: numbers, workload: z.string() }).nullable(),
  quietUntil: z.strictObject({ pool: numbers, model: numbers }),
  workloads: workloadNames<WorkloadDetector>(),
});

/** Imports have their own, so that one in the midst of live traffic neither raises a live alarm nor hides one. */
export type Detectors = Record<'live' | 'imported', DriftDetector>;

const withoutWorkloads = (each: DriftDetector): DriftDetector => ({
  ...each,
  workloads: namesOnly(each.workloads),
});

export const detectorsCodec = adapted<Detectors>(
  entryCodec('drift detector', z.strictObject({ live: detector, imported: detector })),
  ({ live, imported }) => ({ live: withoutWorkloads(live), imported: withoutWorkloads(imported) }),
  (stored) => stored,
);

export const workloadDetectorCodec = entryCodec<WorkloadDetector>(
  "workload's drift detector",
  z.strictObject({
    use,
    revision: count,
    newUntil: count.nullable(),
    references: byName(reference),
    evidence: numbers,
  }),
);

const direction = z.enum(DRIFT_DIRECTIONS);

const alarms = z.strictObject({
  count,
  /** Oldest first. */
  latest: z.array(
    z.strictObject({
      at: time,
      gradedTasks: count,
      scope: z.enum(['pool', 'model']),
      direction,
      models: z.array(z.string()),
      workloads: z.array(z.string()),
      imported: z.boolean(),
      /** For an alarm that needed no grade: what has changed, from what to what, and at which of the pool's selections. */
      behaviour: z
        .strictObject({ basis: z.enum(BEHAVIOURS), usually: number, lately: number, selections: count })
        .optional(),
    }),
  ),
  /** When live grades last signalled each direction. Imports can push such an alarm out of `latest`, but not out of here. */
  lastLiveAt: z.record(direction, time.nullable()),
});
export type Alarms = z.infer<typeof alarms>;

export const alarmsCodec = entryCodec('list of drift alarms', alarms);

// A pool's settings and counts: all of it that is small and changes with most events.
import { z } from 'zod';
import { noFormCounts } from '#core';
import { DEFAULT_SETTINGS, storedSettings } from '#core/schema';
import { byName, count, entryCodec, type PoolName, time } from '#formats';
import { use } from './by-workload';
import { emptyRingBuffer, ringBuffer } from './ring-buffer';
import { storedScores } from './scores';

const modelRecord = z.strictObject({
  predictions: count,
  withoutConfidence: count,
  graded: count,
  /** The index, among the graded, of the first one in the window. */
  windowStart: count,
  /** The pool's live `gradedTasks` at this model's latest grade. */
  lastLiveTask: count,
  lastOutcomeAt: time.nullable(),
  /** When live grades last showed it drifting. */
  lastDriftAt: time.nullable(),
  /** Tasks with a lower sequence number were opened before a reset, and teach nothing about this model. */
  firstTask: count,
  historyPoints: count,
  /** The pool's `settling.tasks` when the model was last seen in a settled task, or when it was new. */
  lastSettled: count,
  /** Its answers in recorded selections, and what they cost. */
  calls: count,
  spend: z.number(),
});
export type ModelRecord = z.infer<typeof modelRecord>;

const livePool = z.strictObject({
  gradedTasks: count,
  tasksSinceOutcome: count,
  lastOutcomeAt: time.nullable(),
});
export type LivePool = z.infer<typeof livePool>;

const sum = z.number().default(0);
const formCounts = z.strictObject({
  tasks: sum,
  long: sum,
  object: sum,
  several: sum,
  equal: sum,
  compared: sum,
  alike: sum,
  checked: sum,
  matched: sum,
});

/** Short, since a task rewrites its whole page. */
const PAGE_LENGTH = 8;

/** A queue's slots run from `first` up to, but not including, `next`. `size` leaves out the vacant ones. */
const queueEnds = z.strictObject({ first: count, next: count, size: count, oldestAt: time });
const emptyQueue = (): z.infer<typeof queueEnds> => ({ first: 0, next: 0, size: 0, oldestAt: 0 });

const poolRecord = z.strictObject({
  tenant: z.string(),
  pool: z.string(),
  settings: storedSettings,
  configured: z.boolean(),
  /** It was deleted while it had an error target, and has not been configured since. */
  hasLostTarget: z.boolean().default(false),
  /** The ledger position after the last event that changed what the selector reads. */
  version: count,
  models: byName(modelRecord),
  /** Model names that stored tasks refer to by number. It only grows, up to a limit. */
  names: byName(count),
  /** It was deleted, and has had only outcomes since. They wait here unseen, in case their predictions follow. */
  isDormant: z.boolean(),
  /** The slots in a page of a queue. It never changes. */
  pageLength: count.min(1),
  queues: z.strictObject({
    live: queueEnds,
    imported: queueEnds,
    early: queueEnds,
    unsettled: queueEnds,
    review: queueEnds,
    opinion: queueEnds.default(emptyQueue),
  }),
  /** `tasks` counts all that were ever opened, and so is the next task's sequence number. */
  counts: z.strictObject({
    tasks: count,
    open: count,
    graded: count,
    expired: count,
    conflicts: count,
    dropped: count,
    /** Kept abstentions outside the review sample that have no grade. */
    awaitingAnswer: count.default(0),
  }),
  settling: z.strictObject({
    /** How many graded tasks have had their candidates fixed. */
    tasks: count,
    /** When a prediction last came after its task's outcome. */
    outOfOrderAt: time,
  }),
  live: livePool,
  /** A decayed count of the selections that came under the id of another, as of the pool's selection at `at`. */
  reusedIds: use.nullable().default(null),
  /** When a selection last came with no id, in a pool with an error target. */
  withoutIdAt: time.nullable().default(null),
  forms: formCounts.default(noFormCounts),
  /** A reviewer has graded equal answers by how they were written, so a grade passes only to the same text. */
  heedsSpelling: z.boolean().default(false),
  abstentions: ringBuffer,
  /** Decayed counts of selections, and of those of them that were graded. */
  grading: z.strictObject({
    accepted: z.number(),
    acceptedGraded: z.number(),
    abstained: z.number(),
    abstainedGraded: z.number(),
  }),
  /** Format 1 held the scores. They move to their own entry when the record is first rewritten. */
  carriedScores: storedScores.optional(),
});
export type PoolRecord = z.infer<typeof poolRecord>;

export const poolCodec = entryCodec('pool', poolRecord);

export function newPoolRecord({ tenant, pool }: PoolName): PoolRecord {
  return {
    tenant,
    pool,
    settings: { ...DEFAULT_SETTINGS },
    configured: false,
    hasLostTarget: false,
    reusedIds: null,
    withoutIdAt: null,
    forms: noFormCounts(),
    heedsSpelling: false,
    version: 0,
    models: new Map(),
    names: new Map(),
    isDormant: false,
    pageLength: PAGE_LENGTH,
    queues: {
      live: emptyQueue(),
      imported: emptyQueue(),
      early: emptyQueue(),
      unsettled: emptyQueue(),
      review: emptyQueue(),
      opinion: emptyQueue(),
    },
    settling: { tasks: 0, outOfOrderAt: 0 },
    counts: { tasks: 0, open: 0, graded: 0, expired: 0, conflicts: 0, dropped: 0, awaitingAnswer: 0 },
    live: { gradedTasks: 0, tasksSinceOutcome: 0, lastOutcomeAt: null },
    abstentions: emptyRingBuffer(),
    grading: { accepted: 0, acceptedGraded: 0, abstained: 0, abstainedGraded: 0 },
  };
}

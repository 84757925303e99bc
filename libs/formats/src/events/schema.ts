// The events of the current ledger format. An optional field can be added here with no new format: a release that does
// not know it halts at the first event that holds it.
import { z } from 'zod';
import { ABSTENTION_CAUSES, ANSWER_FORMS, METHOD_NAMES } from '#core';
import { keptDetails, storedSettingsChange } from '#core/schema';

const text = z.string();
const ratio = z.number().min(0).max(1);
const whole = z.int().min(0);

/**
 * An answer's digest under the normalized rule, the exact one and the value one. Null where a rule leaves nothing. The
 * last is left off where it equals the first.
 */
const digests = z.tuple([text.nullable(), text.nullable(), text.nullable().optional()]);

const aboutPool = { tenant: text, pool: text, keyId: text.optional() };
const aboutTask = {
  ...aboutPool,
  taskId: text,
  digestKey: text.optional(),
  imported: z.literal(true).optional(),
};
const value = {
  confidence: ratio.nullable(),
  answer: digests.optional(),
  wording: z.array(whole).readonly().optional(),
};
const prediction = { model: text, ...value, ...keptDetails };
const forecast = { calibrated: ratio, probability: ratio.nullable() };
const aboutAnswers = { workload: text.optional(), form: z.enum(ANSWER_FORMS).optional() };

const verdict = {
  selected: whole,
  abstained: z.boolean(),
  /** Why it was abstained on whatever its answer. */
  veto: z.enum(ABSTENTION_CAUSES).optional(),
  /** Absent if the pool's was unknown. */
  threshold: ratio.optional(),
};

/** Under `byField`. The values are parallel to the event's predictions, and null for a reply that is no object. */
const field = <Shape extends z.ZodRawShape>(shape: Shape) => ({
  path: text,
  values: z.array(z.strictObject(shape).nullable()),
});

const correctAnswers = {
  correctAnswer: digests.optional(),
  /** Further answers that are right too. Only beside `correctAnswer`. */
  otherAnswers: z.array(digests).optional(),
};

/** The ids of the erased tasks are not blocked. */
const allowsReuse = z.literal(true).optional();

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.strictObject({ type: z.literal(type), ...shape });
}

export const ledgerEvent = z.discriminatedUnion('type', [
  event('opened', { id: text, partitions: whole }),
  event('predicted', {
    ...aboutTask,
    ...aboutAnswers,
    predictions: z.array(z.strictObject(prediction)),
    fields: z.array(z.strictObject(field(value))).optional(),
  }),
  event('selected', {
    ...aboutTask,
    ...aboutAnswers,
    candidates: z.array(z.strictObject({ ...prediction, ...forecast })),
    ...verdict,
    fields: z.array(z.strictObject({ ...field({ ...value, ...forecast }), ...verdict })).optional(),
    method: z.enum(METHOD_NAMES),
    degraded: z.boolean(),
    stateVersion: text,
    /** Where the pool had a review sample: the task's probability of being in it, and whether it was. */
    sample: z.strictObject({ reviewRate: ratio.positive(), review: z.boolean() }).optional(),
    /** The models that were still available, if there were any. */
    unasked: z.array(text).optional(),
    /** Where the pool had a budget: whether the task was drawn to explore, and if not, the steps of the plan in force. */
    cascade: z
      .strictObject({
        explored: z.boolean(),
        steps: z
          .array(z.strictObject({ models: z.array(text).readonly(), below: ratio, above: ratio.optional() }))
          .readonly(),
      })
      .optional(),
  }),
  event('graded', {
    ...aboutTask,
    grades: z.array(
      z.strictObject({
        model: text.optional(),
        correct: z.boolean().optional(),
        ...correctAnswers,
        /** What those say of each field, by `fieldKey`. A branch is an object, and says nothing of the fields that it leaves out. */
        correctFields: z
          .array(z.strictObject({ key: text, ...correctAnswers, isBranch: z.literal(true).optional() }))
          .optional(),
        /** By `fieldKey`. With no `rightFields`, all the others are right. */
        wrongFields: z.array(text).optional(),
        rightFields: z.array(text).optional(),
        revision: whole.optional(),
        source: text.optional(),
        /** The revision corrects a grade whatever its source, as all did in formats 1 and 2. */
        ofAnySource: z.literal(true).optional(),
      }),
    ),
  }),
  /** A pool with an error target has had a selection with no task id. A selector says so at most once a minute. */
  event('selectedWithoutId', aboutPool),
  event('configured', { ...aboutPool, settings: storedSettingsChange }),
  event('modelReset', { ...aboutPool, model: text }),
  event('modelRetired', { ...aboutPool, model: text }),
  event('poolDeleted', aboutPool),
  event('taskErased', { ...aboutPool, erasedId: text }),
  event('poolErased', { ...aboutPool, allowsReuse }),
  /** It is appended to every partition. */
  event('tenantErased', { tenant: text, allowsReuse }),
  /** The ledger has lost its latest events, and these are the tombstones that the store still had. */
  event('erasuresRecovered', { hashes: z.array(text) }),
  /** One comes before a backup's events in each partition, and one after. */
  event('restoring', { isDone: z.boolean() }),
  event('rebuilt', {
    generation: whole,
    /** Revisions and exclusions are taken from before this offset of the same partition, and apply only before it. */
    amendedUntil: whole,
    /** Each leaves out the grades of one `source` or API key that were appended in [from, to), in milliseconds. */
    exclusions: z.array(z.strictObject({ tenant: text, grader: text, from: whole, to: whole })),
    /** If given, the event is void where a generation later than this one is already live. */
    replaces: whole.nullable(),
  }),
  /** It only brings its append time, so that deadlines pass on a partition with no traffic. */
  event('clockTicked', {}),
]);

export type CurrentEvent = z.infer<typeof ledgerEvent>;

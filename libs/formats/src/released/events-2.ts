// Ledger format 2, as release 2 wrote it. It is frozen.
import { z } from 'zod';
import type { CurrentEvent } from '../events/schema';
import { boundedRate, withinBounds } from './bounds';
import type { EventV1 } from './events-1';

const text = z.string();
const ratio = z.number().min(0).max(1);
const whole = z.int().min(0);
const method = z.enum(['joint', 'margin']);

/**
 * An answer's digest under the normalized rule, the exact one and the value one. Null where a rule leaves nothing. The
 * last is left off where it equals the first.
 */
const digests = z.tuple([text.nullable(), text.nullable(), text.nullable().optional()]);

/** In the place of the value digest of an answer from format 1, which had none. */
export const NO_VALUE_DIGEST = '';

const aboutPool = { tenant: text, pool: text, keyId: text.optional() };
const aboutTask = {
  ...aboutPool,
  taskId: text,
  digestKey: text.optional(),
  imported: z.literal(true).optional(),
};
const prediction = {
  model: text,
  confidence: ratio.nullable(),
  answer: digests.optional(),
  signals: z.array(z.tuple([text, z.number()])).optional(),
  cost: z.number().min(0).optional(),
};

const modelChange = z.strictObject({ inheritFrom: text.nullish(), cost: z.number().min(0).nullish() });

/** What is absent stays as it is, and what is null goes back to its default. */
const settingsChange = z.strictObject({
  method: method.nullish(),
  match: z.enum(['normalized', 'exact', 'value']).nullish(),
  minProbability: ratio.nullish(),
  maxErrorRate: ratio.positive().nullish(),
  reviewRate: ratio.positive().nullish(),
  budget: z.number().positive().nullish(),
  maxRounds: whole.min(1).nullish(),
  window: whole.min(1).nullish(),
  maxTaskAgeSeconds: whole.min(1).nullish(),
  maxTasks: whole.min(1).nullish(),
  frozen: z.boolean().nullish(),
  models: z.array(z.tuple([text, modelChange.nullable()])).nullish(),
});

export const eventV2 = z.discriminatedUnion('type', [
  z.object({ type: z.literal('opened'), id: text, partitions: whole }),
  z.object({
    type: z.literal('predicted'),
    ...aboutTask,
    workload: text.optional(),
    predictions: z.array(z.object(prediction)),
  }),
  z.object({
    type: z.literal('selected'),
    ...aboutTask,
    workload: text.optional(),
    candidates: z.array(z.object({ ...prediction, calibrated: ratio, probability: ratio.nullable() })),
    selected: whole,
    method,
    abstained: z.boolean(),
    degraded: z.boolean(),
    stateVersion: text,
    threshold: ratio.optional(),
    sample: z.object({ reviewRate: ratio.positive(), review: z.boolean() }).optional(),
    unasked: z.array(text).optional(),
    cascade: z
      .object({
        explored: z.boolean(),
        steps: z.array(z.object({ models: z.array(text).readonly(), below: ratio })).readonly(),
      })
      .optional(),
  }),
  z.object({
    type: z.literal('graded'),
    ...aboutTask,
    grades: z.array(
      z.object({
        model: text.optional(),
        correct: z.boolean().optional(),
        correctAnswer: digests.optional(),
        otherAnswers: z.array(digests).optional(),
        revision: whole.optional(),
        source: text.optional(),
      }),
    ),
  }),
  z.object({ type: z.literal('configured'), ...aboutPool, settings: settingsChange }),
  z.object({ type: z.literal('modelReset'), ...aboutPool, model: text }),
  z.object({ type: z.literal('modelRetired'), ...aboutPool, model: text }),
  z.object({ type: z.literal('poolDeleted'), ...aboutPool }),
  z.object({ type: z.literal('taskErased'), ...aboutPool, erasedId: text }),
  z.object({ type: z.literal('poolErased'), ...aboutPool }),
  z.object({ type: z.literal('tenantErased'), tenant: text }),
  z.object({
    type: z.literal('rebuilt'),
    generation: whole,
    amendedUntil: whole,
    exclusions: z.array(z.object({ tenant: text, grader: text, from: whole, to: whole })),
    replaces: whole.nullable(),
  }),
  z.object({ type: z.literal('clockTicked') }),
]);

export type EventV2 = z.infer<typeof eventV2>;

function upcastDigests(old: [string | null, string | null] | undefined): z.infer<typeof digests> | undefined {
  return old && [old[0], old[1], NO_VALUE_DIGEST];
}

export function upcastToV2(event: EventV1): EventV2 {
  switch (event.type) {
    case 'rebuilt':
      return { ...event, replaces: null };
    case 'predicted':
      return {
        ...event,
        predictions: event.predictions.map((each) => ({ ...each, answer: upcastDigests(each.answer) })),
      };
    case 'selected':
      return {
        ...event,
        candidates: event.candidates.map((each) => ({ ...each, answer: upcastDigests(each.answer) })),
      };
    case 'graded':
      return {
        ...event,
        grades: event.grades.map((each) => ({ ...each, correctAnswer: upcastDigests(each.correctAnswer) })),
      };
    default:
      return event;
  }
}

export function upcastToV3(event: EventV2): CurrentEvent {
  switch (event.type) {
    case 'configured': {
      const { models, ...values } = event.settings;
      const rows =
        models && Object.fromEntries(models.map(([name, row]) => [name, row && withinBounds(row)]));
      return { ...event, settings: { ...withinBounds(values), ...(rows !== undefined && { models: rows }) } };
    }
    case 'selected': {
      const { sample } = event;
      return sample ? { ...event, sample: { ...sample, reviewRate: boundedRate(sample.reviewRate) } } : event;
    }
    case 'graded':
      return {
        ...event,
        grades: event.grades.map((grade) => (grade.revision ? { ...grade, ofAnySource: true } : grade)),
      };
    // Later events that used the same ids again were accepted, and a replay has to keep them.
    case 'poolErased':
    case 'tenantErased':
      return { ...event, allowsReuse: true };
    default:
      return event;
  }
}

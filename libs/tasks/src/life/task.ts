// All that is kept of a task. The schema is its stored layout too.
import { z } from 'zod';
import { MATCH_RULES, type MatchRule } from '#client/equal-answers';
import { ABSTENTION_CAUSES, ANSWER_FORMS, METHOD_NAMES, newReceipt } from '#core';
import { keptDetails } from '#core/schema';
import { ABSENT, count, time } from '#formats';

const text = z.string();
const number = z.number();
// A field with its default takes no room, so each default is what a task has in the end, as a rule.
const flag = z.boolean().default(false);
const usuallyTrue = z.boolean().default(true);
const orNull = <Value extends z.ZodType>(value: Value) => value.nullable().default(null);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default(() => []);

/**
 *     open ──selected──▶ served ──graded──▶ settled
 *       │                                     ▲ ▲
 *       ├──graded, and it looks complete──────┘ │
 *       └──graded──▶ unsettled ──complete, or its time is up
 *
 * The candidates are fixed once it is served or settled.
 */
const PHASES = ['open', 'served', 'unsettled', 'settled'] as const;

/** Outcomes that wait for a prediction, and imports, are kept apart so that they push out no live task. */
export const TASK_QUEUES = ['live', 'imported', 'early'] as const;
export type TaskQueue = (typeof TASK_QUEUES)[number];

/** The id of the digest key, if any, followed by the digest under the task's rule. */
const answer = orNull(text);
/** Further correct answers. With `answer` first they are distinct and sorted, so their order as sent is not kept. */
const otherAnswers = z.array(text).optional();

/** `model` is how a model is named: by a string, or in the store also by its number in the pool. */
// eslint-disable-next-line @typescript-eslint/explicit-module-boundary-types -- The task's type is inferred from it.
export function taskSchema<Model>(model: z.ZodType<Model>) {
  const prediction = z.strictObject({
    model,
    confidence: orNull(number),
    answer,
    isAbsent: z.boolean().optional(),
    spelling: count.optional(),
    wording: z.array(count).readonly().optional(),
    ...keptDetails,
    candidate: usuallyTrue,
    /** The first of the task's successive selections that it was a candidate of, from 0. */
    round: orNull(count),
    /** What its call has been counted at, while either its cost or its selection has not come. */
    assumedCost: number.optional(),
    /** Set once, by a state that has learnt nothing of this task, or as served. */
    calibrated: orNull(number),
    probability: orNull(number),
    /** While its task is unsettled: what MARGIN said of it before learning its grade. */
    marginForecast: orNull(number),
    /** Its first grade has been used. No later one is a second sample. */
    joined: usuallyTrue,
  });

  /** It grades a model if it names one, every answer if it holds the correct one, and otherwise the selection. */
  const grade = z.strictObject({
    model: model.nullable(),
    answer,
    otherAnswers,
    correct: orNull(z.boolean()),
    /** As in the event. A field's own grade has an empty `wrongFields` if its source told the fields apart. */
    correctFields: z.array(z.strictObject({ key: text, answer, otherAnswers, isBranch: flag })).optional(),
    wrongFields: z.array(text).optional(),
    rightFields: z.array(text).optional(),
    revision: count.default(0),
    source: orNull(text),
    keyId: orNull(text),
    /** Its source was advisory when it came. */
    isAdvisory: flag,
  });

  const steps = z
    .array(z.strictObject({ models: z.array(model).readonly(), below: number, above: number.optional() }))
    .readonly();
  const selection = z.strictObject({
    model,
    answer,
    method: z.enum(METHOD_NAMES),
    stateVersion: text,
    abstained: flag,
    degraded: flag,
    /** Why it was abstained on whatever its answer. */
    veto: orNull(z.enum(ABSTENTION_CAUSES)),
    /** Another selection among the same candidates chose another answer. */
    disputed: flag,
    /** How many earlier selections of the task it has replaced. */
    round: count.default(0),
    /** As served. Null if it was unknown. */
    threshold: orNull(number),
    /** The reviewers' verdict on its answer has been counted. */
    isGradeCounted: usuallyTrue,
    /** Null if the pool had no budget. */
    cascade: z.strictObject({ explored: flag, steps }).nullable().default(null),
  });

  /** A prediction or a grade that lost to an earlier one. */
  const conflict = z.strictObject({
    model: model.nullable(),
    answer,
    otherAnswers,
    confidence: orNull(number),
    correct: orNull(z.boolean()),
    revision: count.default(0),
    source: orNull(text),
    ...keptDetails,
  });

  const task = z.strictObject({
    /** Its place among the pool's tasks, in the order of their first events. */
    sequence: count,
    openedAt: time,
    match: z.enum(MATCH_RULES).default('normalized'),
    workload: orNull(text),
    form: z.enum(ANSWER_FORMS).optional(),
    phase: z.enum(PHASES).default('settled'),
    /** Its predictions are several, and all came in one record. */
    sentTogether: usuallyTrue,
    /** In the order of `byModel`. */
    predictions: listOf(prediction),
    /** For each source and each thing that it has graded, the highest revision. */
    grades: listOf(grade),
    selection: orNull(selection),
    conflicts: listOf(conflict),
    /** What each way of selecting would have picked, from the fixing until all of those are graded. */
    picks: listOf(z.strictObject({ strategy: text, model })),

    // Its `Receipt` from the pool's model.
    gated: z
      .strictObject({
        probability: number.nullable(),
        abstained: z.boolean(),
        reviewRate: number,
        review: z.boolean(),
        index: count,
        age: number,
        hasOwnTarget: flag,
        wasShut: flag,
        reviewNumber: orNull(count),
        evidenceIndex: orNull(count),
      })
      .nullable()
      .default(null),
    sampleNumber: orNull(count),
    metFreeze: flag,

    // Where the pool's books have it: in one of `TASK_QUEUES`, and while it waits, in the queue for that.
    queue: z.enum(TASK_QUEUES).default('live'),
    slot: count,
    unsettledSlot: orNull(count),
    reviewSlot: orNull(count),
    opinionSlot: orNull(count),
    /** Its place among the pool's selections, from 0, if that is known. */
    selectionIndex: orNull(count),
    /** The day on which its selection is counted, from the day on which it opened. Null if it is on none. */
    countedAfterDays: z.int().nullable().default(0),

    /** When its first grade came, the pool had seen equal answers graded by how they were written. */
    heedsSpelling: z.literal(true).optional(),

    // For a field of a document.
    path: text.optional(),
    /** It stands for its document wherever tasks have to be independent. */
    isLead: z.literal(true).optional(),
  });
  /** A document holds its calls, its grades as they were sent and its places in the queues. All else is its fields'. */
  return task.extend({ fields: z.array(task).optional() });
}

export type Task<Model = string> = z.infer<ReturnType<typeof taskSchema<Model>>>;
export type StoredPrediction = Task['predictions'][number];
export type StoredGrade = Task['grades'][number];
export type StoredSelection = NonNullable<Task['selection']>;
export type Conflict = Task['conflicts'][number];

export function newTask(
  place: Pick<Task, 'sequence' | 'queue' | 'slot'>,
  openedAt: number,
  match: MatchRule,
): Task {
  return {
    sequence: place.sequence,
    openedAt,
    match,
    phase: 'open',
    sentTogether: false,
    predictions: [],
    grades: [],
    selection: null,
    conflicts: [],
    picks: [],
    ...newReceipt(null),
    queue: place.queue,
    slot: place.slot,
    unsettledSlot: null,
    reviewSlot: null,
    opinionSlot: null,
    selectionIndex: null,
    countedAfterDays: 0,
  };
}

/** What is gated and graded: the task's fields, or else the task. */
export const partsOf = (task: Task): Task[] => task.fields ?? [task];

/** How it was drawn for the review sample. A document is drawn as a whole. */
export const drawOf = (task: Task): Task['gated'] => partsOf(task).find(({ gated }) => gated)?.gated ?? null;

/** A grade has joined a prediction. */
export const isGraded = ({ phase }: Task): boolean => phase === 'unsettled' || phase === 'settled';
export const hasFixedCandidates = ({ phase }: Task): boolean => phase === 'served' || phase === 'settled';

/** A grade that names a model always says whether it was right. */
export function isPrediction({ model, correct }: Conflict): boolean {
  return model !== null && correct === null;
}

export type Answers = Pick<StoredGrade, 'answer' | 'otherAnswers'>;

export function answersOf({ answer, otherAnswers = [] }: Answers): string[] {
  return answer === null ? [] : [answer, ...otherAnswers];
}

export type GradeKind = 'model' | 'correctAnswer' | 'selection';

export function kindOf(grade: StoredGrade): GradeKind {
  return grade.model !== null ? 'model' : grade.answer !== null ? 'correctAnswer' : 'selection';
}

export const isAbsent = (answer: string | null): true | undefined => answer?.endsWith(ABSENT) || undefined;

/** It says that a document is wrong, and not where. */
export const isVague = ({ correct, wrongFields }: StoredGrade): boolean => correct === false && !wrongFields;

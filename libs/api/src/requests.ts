import { z } from 'zod';
import { comparableAnswer } from '#client/equal-answers';
import { LIMITS, method, name, named, ratio, sentDetails, wholeNumber } from '#core/schema';
import { answer } from './answer';

export const DEFAULT_TENANT = 'default';

const AN_OBJECT = 'must be an object';

const path = z.string('must be a path such as to.city');
const paths = z
  .array(path, 'must be an array of paths')
  .max(LIMITS.fieldsPerTask, `must hold at most ${LIMITS.fieldsPerTask} paths`);

const byName = <Value>(value: z.ZodType<Value>, most: number) =>
  named(z.string(), value)
    .refine((given) => Object.keys(given ?? {}).length <= most, `must hold at most ${most} numbers`)
    .nullish();

const candidate = z.strictObject(
  {
    model: name,
    confidence: ratio.nullish().describe('The confidence that the model stated, if it stated one.'),
    ...sentDetails,
    answer: answer
      .nullish()
      .describe('Only digests of it are kept. With none, the model agrees with nobody.'),
    fieldConfidences: byName(ratio.nullable(), LIMITS.valuesPerTask).describe('Under `byField`, by path.'),
    likeness: byName(ratio, LIMITS.candidatesPerTask).describe(
      'Under `match: text`, from a client that sends digests: how alike its answer is to those of other models.',
    ),
  },
  AN_OBJECT,
);

const workload = name.nullish().describe("The kind of work. A task's first one stands.");

export const prediction = z.strictObject(
  { pool: name, taskId: name, ...candidate.shape, workload },
  AN_OBJECT,
);
export type Prediction = z.infer<typeof prediction>;

const isEmpty = (given: unknown): boolean =>
  typeof given === 'string' && comparableAnswer(given, 'normalized') === null;

export const outcome = z
  .strictObject(
    {
      pool: name,
      taskId: name,
      model: name
        .optional()
        .describe('Whose answer `correct` grades. With none, it grades the selected answer.'),
      correct: z
        .boolean({
          error: ({ input }) =>
            input === null
              ? 'must be true or false; if there is no grade, send no outcome'
              : `must be the JSON value true or false, not ${typeof input === 'object' ? 'an array or object' : `a ${typeof input}`}`,
        })
        .optional(),
      correctAnswer: answer.optional().describe('Grades every answer to the task. Instead of `correct`.'),
      correctAnswers: z
        .array(answer, 'must be an array of answers')
        .min(1, 'must hold at least one answer')
        .max(LIMITS.correctAnswers, `must hold at most ${LIMITS.correctAnswers} answers`)
        .optional()
        .describe('As `correctAnswer`, where any of several is right.'),
      wrongFields: paths
        .optional()
        .describe('Under `byField`: these are wrong, and the rest are right. Instead of `correct`.'),
      rightFields: paths.optional().describe('With it, a field that neither list names stays ungraded.'),
      source: name.nullish().describe("Who graded. Each source's grades are kept apart."),
      revision: wholeNumber(0, 2 ** 31 - 1)
        .optional()
        .describe("A higher one corrects the same source's earlier grade. The default is 0."),
    },
    AN_OBJECT,
  )
  .superRefine(({ model, correct, correctAnswer, correctAnswers, wrongFields, rightFields }, context) => {
    const refuse = (path: (string | number)[], message: string): void =>
      context.addIssue({ code: 'custom', path, message });
    const field = correctAnswers ? 'correctAnswers' : 'correctAnswer';
    if (wrongFields ?? rightFields) {
      const listed = [wrongFields ? 'wrongFields' : 'rightFields'];
      if (correctAnswer !== undefined || correctAnswers)
        refuse(listed, `cannot be given together with ${field}`);
      else if (correct === Boolean(wrongFields?.length))
        refuse(listed, 'contradicts correct, which can be left out');
      else if (rightFields?.some((each) => wrongFields?.includes(each)))
        refuse(listed, 'names a field that rightFields names too');
    } else if (correctAnswer === undefined && !correctAnswers) {
      if (correct === undefined)
        refuse(['correct'], 'is required, unless correctAnswer or correctAnswers is given');
    } else if (correct !== undefined) {
      refuse([field], 'cannot be given together with correct');
    } else if (correctAnswers && correctAnswer !== undefined) {
      refuse([field], 'cannot be given together with correctAnswer');
    } else if (model !== undefined) {
      refuse(['model'], `cannot be given with ${field}, which grades every model`);
    } else {
      const empty = (correctAnswers ?? [correctAnswer]).findIndex(isEmpty);
      if (empty >= 0) refuse(correctAnswers ? [field, empty] : [field], 'must not be empty');
    }
  });
export type Outcome = z.infer<typeof outcome>;

export const selectRequest = z
  .strictObject(
    {
      pool: name,
      taskId: name.optional().describe('With it, the predictions and the selection are recorded.'),
      method: method.optional(),
      minProbability: ratio.optional().describe('Abstain below this. Refused under margin.'),
      workload,
      candidates: z
        .array(candidate, 'must be an array of candidates')
        .max(LIMITS.candidatesPerTask, `must hold at most ${LIMITS.candidatesPerTask} candidates`),
      available: z
        .array(name, 'must be an array of model names')
        .max(LIMITS.candidatesPerTask, `must hold at most ${LIMITS.candidatesPerTask} models`)
        .nullish()
        .describe('Models that you could still ask. With it, `candidates` may be empty.'),
    },
    AN_OBJECT,
  )
  .superRefine(({ candidates, available }, context) => {
    const refuse = (path: (string | number)[], message: string): void =>
      context.addIssue({ code: 'custom', path, message });
    const models = new Set<string>();
    const repeated = candidates.findIndex(({ model }) => models.size === models.add(model).size);
    if (repeated >= 0) refuse(['candidates', repeated, 'model'], 'is named twice');
    else if (!available && models.size === 0) refuse(['candidates'], 'must hold at least one candidate');
    else if (available && new Set([...models, ...available]).size > LIMITS.candidatesPerTask)
      refuse(['available'], `must name at most ${LIMITS.candidatesPerTask} models, the candidates included`);
  });
export type SelectRequest = z.infer<typeof selectRequest>;

const flag = z
  .enum(['true', 'false'], 'must be true or false')
  .transform((text) => text === 'true')
  .optional();

export const changeQuery = z.strictObject({
  wait: flag.describe('Reply once later selections see the change, and say so in `applied`.'),
});
export const ingestQuery = changeQuery.extend({
  import: flag.describe('This is history: it trains the learners and raises no alert.'),
});
export const historyQuery = z.strictObject({
  model: name.optional().describe("Only this model's points."),
});

export const taskQuery = z.strictObject({
  explain: flag.describe('Add `explanation`: what each model adds to its answer.'),
});

const cursor = z
  .string()
  .regex(/^\d{1,15}(\.\d{1,15})*$/, 'must be the nextCursor of an earlier page')
  .optional()
  .describe('The `nextCursor` of the page before.');

const TASK_FILTERS = ['open', 'graded', 'review', 'abstained'] as const;
export const taskListQuery = z.strictObject({
  status: z
    .enum(TASK_FILTERS, `must be one of: ${TASK_FILTERS.join(', ')}`)
    .optional()
    .describe('`review` lists the tasks that wait for a review, and `abstained` the abstentions.'),
  workload: name.optional(),
  limit: z
    .preprocess(Number, wholeNumber(1, LIMITS.tasksPerPage))
    .optional()
    .describe('The most tasks on a page. The default is 10.'),
  cursor,
});
export type TaskListQuery = z.infer<typeof taskListQuery>;

export const reviewListQuery = z.strictObject({
  reviewer: name
    .optional()
    .describe(
      'The `source` of their grades. Each gets an order of their own, and no task that they have graded.',
    ),
  workload: name.optional(),
  limit: taskListQuery.shape.limit,
  cursor,
});
export type ReviewListQuery = z.infer<typeof reviewListQuery>;

export const taskExportQuery = z.strictObject({
  since: z.iso
    .datetime({ offset: true, error: 'must be a time such as 2026-01-05T09:30:00Z' })
    .optional()
    .describe('Only tasks whose first prediction came at this time or later. Give it with every page.'),
  cursor,
});
export type TaskExportQuery = z.infer<typeof taskExportQuery>;

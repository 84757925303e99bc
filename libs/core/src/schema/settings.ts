// Every setting of a pool, declared once. Requests, replies, ledger events and stored entries all derive from here.
import { z } from 'zod';
import { MATCH_RULES } from '#client/equal-answers';
import { cost, method, name, ratio, wholeNumber } from './fields';
import { LIMITS } from './limits';

const AT_LEAST_SMALLEST_RATE = `must be at least ${LIMITS.smallestRate.toFixed(6)}`;
const amount = cost.max(LIMITS.largestCost, 'must be at most 1e15');
const errorTarget = ratio
  .min(
    LIMITS.smallestRate,
    `${AT_LEAST_SMALLEST_RATE}, since no evidence can show that nothing is ever wrong`,
  )
  .lt(1, 'must be below 1 (send 5% as 0.05)');

export const ERROR_TARGET_SCOPES = ['pool', 'workload'] as const;
export const GRADER_ROLES = ['reviewer', 'advisory'] as const;

/** The id stays out of the host's name, so that no caller can choose where a reviewer is sent. */
const taskUrl = z
  .string('must be a string')
  .max(2000, 'must be at most 2000 characters')
  .refine(
    (text) =>
      /^https?:\/\/[^\s/\\?#{}@]+[/?#]\S*$/i.test(text) && text.includes('{taskId}') && URL.canParse(text),
    'must be an http or https address with {taskId} after the host, such as https://example.com/tickets/{taskId}',
  );

/** Replays depend on the defaults, so a released one never changes. A new setting's default is how pools behaved before it. */
export const VALUES = {
  method: method
    .describe('What a selection uses unless it names a method. All methods keep learning.')
    .default('joint'),
  match: z
    .enum(MATCH_RULES, `must be one of: ${MATCH_RULES.join(', ')}`)
    .describe(
      'When two answers are equal. Under `text`, answers that share wording also support each other. A task keeps the rule that was in force at its first event.',
    )
    .default('normalized'),
  byField: z
    .boolean('must be true or false')
    .describe('Answers are objects, and each field is selected, gated and graded by itself.')
    .default(false),
  minProbability: ratio
    .describe('Selections below this probability abstain. It has no effect under margin.')
    .default(0),
  maxErrorRate: errorTarget
    .nullable()
    .describe('The share of accepted answers that may be wrong. It needs `reviewRate`.')
    .default(null),
  errorTargetScope: z
    .enum(ERROR_TARGET_SCOPES, `must be one of: ${ERROR_TARGET_SCOPES.join(', ')}`)
    .describe('Whether `maxErrorRate` is held over the whole pool, or within each workload.')
    .default('pool'),
  reviewRate: ratio
    .min(LIMITS.smallestRate, `${AT_LEAST_SMALLEST_RATE}; null turns the review sample off`)
    .nullable()
    .describe('The share of tasks in the review sample. 1 says that every task gets graded.')
    .default(null),
  reviewWithinSeconds: wholeNumber(1, 400 * 86_400)
    .describe('How long a review may take. After that it is overdue, and tells against the gate.')
    .default(86_400),
  confirmErrors: z
    .boolean('must be true or false')
    .describe('A sampled answer that is graded wrong is put up for a second reviewer.')
    .default(false),
  taskUrl: taskUrl.nullable().describe('Where a reviewer can read a task.').default(null),
  budget: amount
    .min(LIMITS.smallestBudget, 'must be at least 1e-15; null takes the budget off')
    .nullable()
    .describe('The mean cost of a task, exploration included. With no costs known, a call costs 1.')
    .default(null),
  maxRounds: wholeNumber(1, 8).describe('The most steps of a cascade.').default(4),
  window: wholeNumber(10, 10_000)
    .describe("How many of a model's latest graded predictions its scores cover.")
    .default(500),
  maxTaskAgeSeconds: wholeNumber(1, 400 * 86_400)
    .describe('How long after its first event a task is kept.')
    .default(14 * 86_400),
  maxTasks: wholeNumber(1, 1_000_000)
    .describe(
      'How many tasks are kept. The oldest go first. Imports and early outcomes have as much room again.',
    )
    .default(100_000),
  frozen: z
    .boolean('must be true or false')
    .describe('Outcomes are joined and scored, but nothing is learnt.')
    .default(false),
};

/** Settings that have a row for each name. A row may leave out any field. */
export const TABLES = {
  models: {
    of: 'model',
    fields: {
      inheritFrom: name.describe('The model whose learning this one starts from.'),
      cost: amount.describe("What a call costs, in the caller's own unit, until real costs are seen."),
    },
  },
  workloads: {
    of: 'workload',
    fields: { maxErrorRate: errorTarget.describe("A target of its own, in place of the pool's.") },
  },
  graders: {
    of: 'source',
    fields: {
      role: z
        .enum(GRADER_ROLES, `must be one of: ${GRADER_ROLES.join(', ')}`)
        .describe(
          'An advisory grader closes no review and teaches nothing. One that is not listed is a reviewer.',
        ),
    },
  },
};

export type Values = z.output<z.ZodObject<typeof VALUES>>;
export type TableName = keyof typeof TABLES;
export type Row<Table extends TableName> = Partial<z.output<z.ZodObject<(typeof TABLES)[Table]['fields']>>>;
export const TABLE_NAMES = Object.keys(TABLES) as TableName[];

export type PoolSettings = Values & { [Table in TableName]: Map<string, Row<Table>> };

export function isAdvisory({ graders }: Pick<PoolSettings, 'graders'>, source: string | null): boolean {
  return graders.get(source ?? '')?.role === 'advisory';
}

/** Why a pool could not hold its error target under these settings, if it could not. */
export function whyTargetCannotHold(settings: PoolSettings): string | undefined {
  const { maxErrorRate, workloads, reviewRate, method } = settings;
  if (maxErrorRate === null && workloads.size === 0) return undefined;
  if (reviewRate === null)
    return 'maxErrorRate needs reviewRate: unless a random share of accepted answers is graded, their errors cannot be seen';
  if (method === 'margin')
    return 'maxErrorRate cannot be held under margin, whose share of the vote is not a probability';
  return undefined;
}

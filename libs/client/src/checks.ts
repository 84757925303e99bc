// The service's rules, applied at the call, so that a mistake raises where it was made and during an outage too.
import { type Answer, comparableAnswer, MATCH_RULES, textOf } from './equal-answers/match';
import type { Candidate, CascadeRequest, Outcome, Prediction, SelectRequest } from './types';

const NAME_LENGTH = 200;
const ANSWER_LENGTH = 100_000;
const NESTING = 32;
const CANDIDATES = 256;
const CORRECT_ANSWERS = 256;
const SIGNALS = 8;
const SIGNAL_NAME_LENGTH = 64;
const LARGEST_INT32 = 2 ** 31 - 1;

/** Gives what the value must be, if it is not that. */
type Rule = (value: unknown) => string | false;

const optional =
  (rule: Rule): Rule =>
  (value) =>
    value !== undefined && rule(value);

const nullish =
  (rule: Rule): Rule =>
  (value) =>
    value !== undefined && value !== null && rule(value);

const name: Rule = (value) =>
  (typeof value !== 'string' || value.length > NAME_LENGTH || /^\.{0,2}$|[\p{Cc}\p{Cs}]/u.test(value)) &&
  `a string of 1 to ${NAME_LENGTH} characters, with no control characters, and not "." or ".."`;

const ratio: Rule = (value) =>
  !(typeof value === 'number' && value >= 0 && value <= 1) && 'a number on a scale of 0 to 1';

const wholeNumberFrom =
  (least: number): Rule =>
  (value) =>
    !(typeof value === 'number' && Number.isInteger(value) && value >= least && value <= LARGEST_INT32) &&
    `a whole number from ${least} to ${LARGEST_INT32}`;

const oneOf =
  (...allowed: unknown[]): Rule =>
  (value) =>
    !allowed.includes(value) && allowed.join(' or ');

/** By the length of its prototype chain, so that an object from another realm passes too. */
const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' &&
  value !== null &&
  !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);

/** A Date or a Map is refused: the service would not get what the caller sees. */
function isJson(value: unknown, depth: number): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (depth > NESTING || !(Array.isArray(value) || isPlainObject(value))) return false;
  return Object.values(value).every((item) => item === undefined || isJson(item, depth + 1));
}

const answer: Rule = (value) =>
  !isJson(value, 1) &&
  `a string, a boolean, a finite number below 2^53, or plain objects and arrays of these, at most ${NESTING} deep`;

const answers: Rule = (value) =>
  Array.isArray(value) && value.length > 0 && value.length <= CORRECT_ANSWERS
    ? value.some((each) => answer(each)) && `a list in which each is ${answer(undefined)}`
    : `an array of 1 to ${CORRECT_ANSWERS} answers`;

const cost: Rule = (value) =>
  !(typeof value === 'number' && Number.isFinite(value) && value >= 0) && 'a finite number, 0 or more';

const signals: Rule = (value) => {
  if (!isPlainObject(value)) return 'a plain object of names and numbers';
  if (Object.keys(value).some((key) => key.length > SIGNAL_NAME_LENGTH || name(key)))
    return `named by 1 to ${SIGNAL_NAME_LENGTH} characters, with no control characters, and not "." or ".."`;
  const present = Object.values(value).filter((each) => each !== undefined && each !== null);
  return (present.length > SIGNALS || !present.every(Number.isFinite)) && `at most ${SIGNALS} finite numbers`;
};

const models: Rule = (value) => {
  const entries = isPlainObject(value) ? Object.entries(value) : [];
  if (
    entries.length === 0 ||
    entries.length > CANDIDATES ||
    entries.some(([, call]) => typeof call !== 'function')
  )
    return `a plain object of 1 to ${CANDIDATES} names and functions`;
  return entries.some(([model]) => name(model)) && `named by ${name(undefined)}`;
};

const matchRule = oneOf(...MATCH_RULES);

const match: Rule = (value) =>
  (isPlainObject(value) ? Object.values(value) : [value]).some(matchRule) &&
  `${matchRule(undefined)}, or a plain object of pools and these`;

const byField: Rule = (value) =>
  (isPlainObject(value) ? Object.values(value) : [value]).some(oneOf(true, false)) &&
  'true or false, or a plain object of pools and these';

const fieldConfidences: Rule = (value) =>
  !(isPlainObject(value) && !Object.values(value).some(nullish(ratio))) &&
  'a plain object of paths and numbers on a scale of 0 to 1';

const paths: Rule = (value) =>
  !(Array.isArray(value) && value.every((each) => typeof each === 'string')) && 'an array of paths';

const REPLY = {
  confidence: nullish(ratio),
  answer: optional(answer),
  signals: nullish(signals),
  cost: nullish(cost),
  fieldConfidences: nullish(fieldConfidences),
};
const CANDIDATE = { model: name, ...REPLY };
const PREDICTION = { ...CANDIDATE, pool: optional(name), taskId: name, workload: optional(name) };
const OUTCOME = {
  pool: optional(name),
  taskId: name,
  model: optional(name),
  correct: optional(oneOf(true, false)),
  correctAnswer: optional(answer),
  correctAnswers: optional(answers),
  wrongFields: optional(paths),
  rightFields: optional(paths),
  source: optional(name),
  revision: optional(wholeNumberFrom(0)),
};
const TASK = {
  pool: optional(name),
  taskId: optional(name),
  method: optional(name),
  minProbability: optional(ratio),
  workload: optional(name),
};
const SELECTION: Record<keyof SelectRequest, Rule> = {
  candidates: (value) =>
    !(Array.isArray(value) && value.length > 0 && value.length <= CANDIDATES) &&
    `an array of 1 to ${CANDIDATES}`,
  ...TASK,
};
const CASCADE: Record<keyof CascadeRequest, Rule> = {
  ...TASK,
  taskId: name,
  models,
  modelTimeoutMs: optional(wholeNumberFrom(1)),
};
const OPTIONS: Record<string, Rule> = {
  pool: name,
  url: (value) =>
    !(typeof value === 'string' && /^https?:\/\//i.test(value) && URL.canParse(value)) &&
    'an http or https URL',
  apiKey: optional((value) => !(typeof value === 'string' && /^[!-~]+$/.test(value)) && 'a key, unspaced'),
  digestKey: optional((value) => !(typeof value === 'string' && value) && 'a string that is not empty'),
  match: optional(match),
  byField: optional(byField),
  selectTimeoutMs: optional(wholeNumberFrom(1)),
  flushTimeoutMs: optional(wholeNumberFrom(1)),
  maxBuffered: optional(wholeNumberFrom(1)),
  onDrop: optional((value) => typeof value !== 'function' && 'a function'),
};

function check(subject: string, value: unknown, rules: Record<string, Rule>): void {
  if (typeof value !== 'object' || value === null) throw new TypeError(`${subject} must be an object`);
  const unknown = Object.keys(value).find((field) => !Object.hasOwn(rules, field));
  if (unknown !== undefined) throw new TypeError(`${unknown} is not a known field of ${subject}`);
  for (const [field, rule] of Object.entries(rules)) {
    const wanted = rule((value as Record<string, unknown>)[field]);
    if (wanted) throw new TypeError(`${field} must be ${wanted}`);
  }
}

export const checkOptions = (options: unknown): void => check('the options', options, OPTIONS);

export const checkPrediction = (prediction: Prediction): void =>
  check('a prediction', prediction, PREDICTION);

export function checkOutcome(outcome: Outcome): void {
  check('an outcome', outcome, OUTCOME);
  const { correct, correctAnswer, correctAnswers, wrongFields, rightFields, model } = outcome;
  if ([correct, correctAnswer, correctAnswers, wrongFields].filter((each) => each !== undefined).length !== 1)
    throw new TypeError('Give either correct or correctAnswer or correctAnswers or wrongFields');
  if (rightFields && !wrongFields)
    throw new TypeError('rightFields goes with wrongFields, which may be empty');
  if (correct !== undefined || wrongFields) return;
  const field = correctAnswers ? 'correctAnswers' : 'correctAnswer';
  if (model !== undefined) throw new TypeError(`model cannot be given with ${field}`);
  if ([...(correctAnswers ?? [correctAnswer])].some((each) => comparableAnswer(each, 'normalized') === null))
    throw new TypeError(`${field} must not be empty`);
}

export function checkSelection(request: SelectRequest): void {
  check('a selection', request, SELECTION);
  const { candidates } = request;
  for (const candidate of candidates) check('a candidate', candidate, CANDIDATE);
  if (new Set(candidates.map(({ model }) => model)).size < candidates.length)
    throw new TypeError('A model is named twice');
  checkThreshold(request);
}

export function checkCascade(request: CascadeRequest): void {
  check('a cascade', request, CASCADE);
  checkThreshold(request);
}

/** These only describe an answer that has been paid for, so a bad one is left out and the answer is kept. */
const EXTRAS = ['cost', 'signals', 'fieldConfidences'] as const;

/** A copy of the fields that are sent, which later changes to the model's reply cannot reach. */
export function candidateOf(model: string, reply: unknown): Candidate {
  const any: Rule = () => false;
  check("a model's reply", reply, { ...REPLY, cost: any, signals: any, fieldConfidences: any, raw: any });
  const candidate: Record<string, unknown> = { ...(reply as object), model, raw: undefined };
  const faults = EXTRAS.flatMap((field) => {
    const wanted = REPLY[field](candidate[field]);
    if (!wanted) return [];
    const given = candidate[field];
    const usable = isPlainObject(given)
      ? Object.entries(given).filter(([key, value]) => !REPLY[field]({ [key]: value }))
      : [];
    candidate[field] =
      usable.length > 0 && !REPLY[field](Object.fromEntries(usable)) ? Object.fromEntries(usable) : undefined;
    return `${field} must be ${wanted}`;
  });
  if (faults.length > 0)
    console.error(
      `calibrant: a part of the reply of ${JSON.stringify(model)} is left out: ${faults.join('; ')}.`,
    );
  return JSON.parse(JSON.stringify(candidate)) as Candidate;
}

export const checkReviewOptions = (options: unknown, fields: string[]): void =>
  check('the options', options, Object.fromEntries(fields.map((field) => [field, optional(name)])));

function checkThreshold({ method, minProbability }: Pick<SelectRequest, 'method' | 'minProbability'>): void {
  if (method === 'margin' && minProbability !== undefined)
    throw new TypeError('minProbability cannot be used under margin');
}

export function checkAnswerLength(value: Answer | null | undefined): void {
  if (value && textOf(value).length > ANSWER_LENGTH)
    throw new TypeError(`An answer must be at most ${ANSWER_LENGTH} characters, unless digestKey is set`);
}

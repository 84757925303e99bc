import type { Answer } from '../equal-answers/match';
import { claimIn } from './claim';
import { type Span, valueSpans } from './json-spans';
import { alignedReply, type Reply, type Token } from './logprobs';
import { isUnfinished, readResponse, warnOfShape, warnOnce } from './responses';

/** How several tokens' probabilities become one. `product` is the probability of the whole sequence. */
export type Aggregation = 'product' | 'geometric-mean' | 'mean' | 'min';

export interface TokenOptions {
  /** Count only the tokens that spell this. */
  answer?: Exclude<Answer, object>;
  /** Count only the tokens of this JSON field's value, such as `city` or `stops.0.city`. */
  field?: string;
  /** The default is `product`. */
  aggregation?: Aggregation;
}

type Aggregate = (logprobs: number[]) => number;

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

const AGGREGATES = new Map<Aggregation, Aggregate>([
  ['product', (logprobs) => Math.exp(sum(logprobs))],
  ['geometric-mean', (logprobs) => Math.exp(sum(logprobs) / logprobs.length)],
  ['mean', (logprobs) => sum(logprobs.map(Math.exp)) / logprobs.length],
  ['min', (logprobs) => Math.exp(logprobs.reduce((a, b) => Math.min(a, b)))],
]);

/** Of any script. Signs that change an answer, as in -5, 5% and C#, are not punctuation here. */
const PUNCTUATION = /^(?:(?![-#%&@/\\‰－＃％])[\p{P}\s`])*$/u;
/** A mark within a word or a number, with the characters on either side: 3.5, .5 and snake_case. */
const INNER_MARK = /^(?:[A-Za-z0-9]\S[A-Za-z0-9]|[^]\.\d)$/;
/** What makes a mention part of something else: -5, 0.5, 1,500, 3/5 and C#. */
const JOINED_BEFORE = String.raw`[A-Za-z0-9]|\d\.`;
const JOINED_BEFORE_DIGIT = String.raw`[-−–.]|\d[,/:]`;
const JOINED_AFTER = String.raw`[A-Za-z0-9#+]|\.\d|(?<=\d)[,/:]\d`;
const ANSWER_LABEL = /answer(?: is)?[\s:="'*([]*$/i;
const LABEL_REACH = 24;

/**
 * The confidence in a provider's response or a framework's result, from its tokens' log-probabilities. With neither `answer` nor `field` the
 * whole reply, less its punctuation, is the answer. Undefined if the reply is unfinished, the tokens do not spell its content,
 * the answer is not found, or a token of it has no figure.
 */
export function tokenConfidence(response: unknown, options: TokenOptions = {}): number | undefined {
  const { answer, field } = options;
  const aggregate = aggregateNamed(options.aggregation);
  if (answer !== undefined && field !== undefined) throw new TypeError('Give answer or field, not both');
  const { text, tokens } = readReply(response);
  if (answer !== undefined) return score(within(tokens, answerSpans(text, String(answer))), aggregate);
  if (field !== undefined) {
    const values = [...valueSpans(text)].filter(([path]) => `${path}.`.startsWith(`${field}.`));
    const spans = values.map(([, span]) => span);
    return score(within(tokens, spans), aggregate);
  }
  const words = tokens.filter(
    ({ start, end }) =>
      !PUNCTUATION.test(text.slice(start, end)) ||
      INNER_MARK.test((text[start - 1] ?? ' ') + text.slice(start, end + 1)),
  );
  return score(words, aggregate);
}

/** The token confidence of each value in structured output, by dotted path. A field that has none is left out. */
export function fieldConfidences(
  response: unknown,
  { aggregation }: Pick<TokenOptions, 'aggregation'> = {},
): Record<string, number> {
  const aggregate = aggregateNamed(aggregation);
  const { text, tokens } = readReply(response);
  return Object.fromEntries(
    [...valueSpans(text)].flatMap(([path, span]) => {
      const confidence = score(within(tokens, [span]), aggregate);
      return confidence === undefined ? [] : [[path, confidence]];
    }),
  );
}

function readReply(value: unknown): Reply {
  const response = readResponse(value);
  if (!response && value !== null && value !== undefined) warnOfShape(value);
  if (response?.advice && response.tokens.length === 0)
    warnOnce(`this result has no log-probabilities. ${response.advice}`);
  const reply = response && !isUnfinished(response) && alignedReply(response);
  return reply && !claimIn(reply.text).isUnclosed ? reply : { text: '', tokens: [] };
}

function aggregateNamed(name: Aggregation = 'product'): Aggregate {
  const aggregate = AGGREGATES.get(name);
  if (!aggregate) throw new TypeError(`aggregation must be one of: ${[...AGGREGATES.keys()].join(', ')}`);
  return aggregate;
}

function within(tokens: Token[], spans: Span[]): Token[] {
  return tokens.filter((token) => spans.some(([start, end]) => token.start < end && token.end > start));
}

function score(tokens: Token[], aggregate: Aggregate): number | undefined {
  const logprobs = tokens.flatMap(({ logprob }) => logprob ?? []);
  return tokens.length > 0 && logprobs.length === tokens.length ? aggregate(logprobs) : undefined;
}

/** The mention that the reply gives as its answer, or else the last after "Answer:", or else the first
 * that is not one of "A or B": a repetition is near certain.
 */
function answerSpans(text: string, answer: string): Span[] {
  const literal = answer.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  if (literal === '') return [];
  const [from, to] = claimIn(text).answer?.span ?? [0, 0];
  const isOffered = ({ 0: { length }, index }: RegExpExecArray): boolean =>
    text.endsWith(' or ', index) || text.startsWith(' or ', index + length);
  const before = /^\d/.test(literal) ? `${JOINED_BEFORE}|${JOINED_BEFORE_DIGIT}` : JOINED_BEFORE;
  for (const flags of ['g', 'gi']) {
    const whole = new RegExp(`(?<!${before})${literal}(?!${JOINED_AFTER})`, flags);
    const mentions = [...text.matchAll(whole)];
    const labelled = mentions.filter(({ index }) =>
      ANSWER_LABEL.test(text.slice(Math.max(0, index - LABEL_REACH), index)),
    );
    const mention =
      mentions.find(({ index }) => index >= from && index < to) ??
      labelled.at(-1) ??
      mentions.find((each) => !isOffered(each)) ??
      mentions.at(0);
    if (mention) return [[mention.index, mention.index + mention[0].length]];
  }
  return [];
}

// The shapes of providers' responses and frameworks' results, recognised by their fields so that none is a dependency.

export interface ModelResponse {
  /** The reply's content. Empty if it has none, as in a tool call; undefined if the response leaves it out. */
  text: string | undefined;
  /** The chosen tokens, each in its provider's form. They may cover more than the content. */
  tokens: unknown[];
  /** Reasoning that came apart from the content. */
  reasoning?: unknown;
  finishReason?: unknown;
  /** What the caller can do to get the tokens, where the response has none. */
  advice?: string;
  /** Structured output that a framework has parsed. */
  parsed?: unknown;
}

/** Stands for the finish reason of one chunk of a stream. */
const CHUNK = 'incomplete';
const UNFINISHED =
  /length|max_\w*tokens|window|filter|safety|recitation|refusal|abort|cancel|error|fail|pause|incomplete|in_progress/i;
const MAX_WARNINGS = 100;
const warned = new Set<string>();

export function at(value: unknown, ...path: (string | number)[]): unknown {
  try {
    return path.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
  } catch {
    // The AI SDK's getters throw for what a result lacks.
    return undefined;
  }
}

export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const has = (value: unknown, key: string): boolean =>
  typeof value === 'object' && value !== null && key in value;

const firstFilled = (...lists: unknown[]): unknown[] =>
  lists.map(list).find(({ length }) => length > 0) ?? [];

/** What was cut off may have changed the answer, the number or the model's mind. */
export const isUnfinished = ({ finishReason }: ModelResponse): boolean =>
  typeof finishReason === 'string' && UNFINISHED.test(finishReason);

function isText(part: unknown): boolean {
  const kind = at(part, 'part_kind') ?? at(part, 'type') ?? 'text';
  return (kind === 'text' || kind === 'output_text') && !at(part, 'thought');
}

/** Content is a string, or parts of which only some are the reply. */
function textIn(content: unknown): string {
  if (typeof content === 'string') return content;
  return list(content)
    .filter(isText)
    .map((part) => (typeof part === 'string' ? part : (at(part, 'text') ?? at(part, 'content'))))
    .filter((text) => typeof text === 'string')
    .join('');
}

const textIfGiven = (content: unknown): string | undefined =>
  content === undefined ? undefined : textIn(content);

const reasoningIn = (message: unknown): unknown =>
  at(message, 'reasoning_content') ?? at(message, 'reasoning') ?? at(message, 'thinking');

/** From what stands under `logprobs`: a list, or its wrapping in chat completions, Gemini or legacy completions. */
function tokensIn(logprobs: unknown): unknown[] {
  return firstFilled(
    list(logprobs).flat(),
    at(logprobs, 'content'),
    at(logprobs, 'chosenCandidates'),
    at(logprobs, 'chosen_candidates'),
    list(at(logprobs, 'tokens')).map((token, index) => ({
      token,
      logprob: at(logprobs, 'token_logprobs', index),
    })),
  );
}

const tokensOfParts = (parts: unknown, ...path: string[]): unknown[] =>
  list(parts).flatMap((part) => (isText(part) ? tokensIn(at(part, ...path)) : []));

/** A choice of a completion, or Ollama's response, which has the same form. */
function fromChoice(choice: unknown): ModelResponse {
  const message = at(choice, 'message');
  const isChunk =
    at(choice, 'done') === false ||
    (!message && (has(choice, 'delta') || at(choice, 'finish_reason') === null));
  // An echoed prompt's first token has no figure, and nothing marks where the reply starts.
  const isEchoed = at(choice, 'logprobs', 'token_logprobs', 0) === null;
  return {
    text: message
      ? textIn(at(message, 'content'))
      : textIfGiven(at(choice, 'text') ?? at(choice, 'response')),
    tokens: isEchoed ? [] : tokensIn(at(choice, 'logprobs')),
    reasoning: reasoningIn(message ?? choice),
    finishReason: isChunk ? CHUNK : (at(choice, 'finish_reason') ?? at(choice, 'done_reason')),
  };
}

function fromResponsesApi(response: unknown): ModelResponse {
  const parts = list(at(response, 'output')).flatMap((item) => list(at(item, 'content')).filter(isText));
  return {
    text: parts.some((part) => has(part, 'text')) ? textIn(parts) : undefined,
    tokens: tokensOfParts(parts, 'logprobs'),
    finishReason: at(response, 'incomplete_details', 'reason') ?? at(response, 'status'),
  };
}

function fromGemini(candidate: unknown): ModelResponse {
  return {
    text: has(candidate, 'content') ? textIn(at(candidate, 'content', 'parts')) : undefined,
    tokens: tokensIn(at(candidate, 'logprobsResult') ?? at(candidate, 'logprobs_result')),
    finishReason: at(candidate, 'finishReason') ?? at(candidate, 'finish_reason'),
  };
}

/** vLLM as a library has one table a step, by token id. */
function fromVllm(output: unknown): ModelResponse {
  return {
    text: textIfGiven(at(output, 'text')),
    tokens: list(at(output, 'token_ids')).map((id, step) => at(output, 'logprobs', step, String(id))),
    finishReason: at(output, 'finish_reason'),
  };
}

const LANGCHAIN_REASONS = [
  'finish_reason',
  'finishReason',
  'done_reason',
  'stop_reason',
  'stopReason',
  'status',
];

function fromLangChain(message: unknown): ModelResponse {
  const [content, metadata] = [at(message, 'content'), at(message, 'response_metadata')];
  const [reason] = LANGCHAIN_REASONS.flatMap((name) => at(metadata, name) ?? []);
  const isChunk =
    /Chunk$/.test(String(at(message, 'constructor', 'name'))) || at(message, 'type') === 'AIMessageChunk';
  return {
    text: textIn(content),
    tokens: firstFilled(
      tokensIn(at(metadata, 'logprobs') ?? at(metadata, 'logprobs_result')),
      tokensOfParts(content, 'logprobs'),
      fromResponsesApi(metadata).tokens,
    ),
    reasoning: reasoningIn(at(message, 'additional_kwargs')),
    finishReason: reason ?? (isChunk ? CHUNK : undefined),
  };
}

function fromPydanticAi(response: unknown): ModelResponse {
  const parts = list(at(response, 'parts'));
  const thinking = parts.findLast((part) => at(part, 'part_kind') === 'thinking');
  return {
    text: textIn(parts),
    tokens: firstFilled(
      tokensIn(at(response, 'provider_details', 'logprobs')),
      tokensOfParts(parts, 'provider_details', 'logprobs'),
    ),
    reasoning: at(thinking, 'content'),
    finishReason: at(response, 'finish_reason'),
  };
}

/** The provider's own body is preferred: the SDK drops tokens' bytes, and most providers' tokens altogether. */
function fromAiSdk(result: unknown): ModelResponse {
  const body = readResponse(at(result, 'response', 'body'));
  const providers = Object.values(at(result, 'providerMetadata') ?? {});
  return {
    text: textIfGiven(at(result, 'text') ?? at(result, 'content')) ?? body?.text,
    tokens: firstFilled(body?.tokens, ...providers.map((metadata) => tokensIn(at(metadata, 'logprobs')))),
    reasoning: at(result, 'reasoningText'),
    finishReason: at(result, 'finishReason', 'unified') ?? at(result, 'finishReason'),
    advice: body
      ? undefined
      : "Ask the provider for logprobs, and the AI SDK for the provider's body with include: {responseBody: true}.",
    parsed: at(result, 'object'),
  };
}

function withParsed(response: ModelResponse | undefined, parsed: unknown): ModelResponse | undefined {
  return response && { ...response, parsed };
}

/** Undefined for an object of no known shape. */
export function readResponse(value: unknown): ModelResponse | undefined {
  // Merely reading a field of a stream's result would start to consume it.
  if (typeof value !== 'object' || value === null || has(value, 'textStream')) return undefined;
  const field = (...path: (string | number)[]): unknown => at(value, ...path);
  const isList = (key: string): boolean => Array.isArray(field(key));
  const holdsObjects = (key: string): boolean =>
    isList(key) && list(field(key)).every((item) => typeof item === 'object');

  if (holdsObjects('choices')) return fromChoice(field('choices', 0));
  if (holdsObjects('candidates')) return fromGemini(field('candidates', 0));
  if (has(field('outputs', 0), 'token_ids')) return fromVllm(field('outputs', 0));

  if (has(value, 'response_metadata')) return fromLangChain(value);
  if (has(value, 'lc')) return readResponse(field('kwargs'));
  if (has(value, 'raw') && has(value, 'parsed'))
    return withParsed(readResponse(field('raw')), field('parsed'));
  if (isList('generations')) return readResponse(list(field('generations')).flat()[0]);
  if (has(field('message'), 'response_metadata')) return fromLangChain(field('message'));
  if (isList('messages')) {
    const parsed = field('structuredResponse') ?? field('structured_response');
    return withParsed(readResponse(list(field('messages')).at(-1)), parsed);
  }

  if (isList('parts')) return fromPydanticAi(value);
  if (has(field('response'), 'parts')) return withParsed(fromPydanticAi(field('response')), field('output'));

  if (has(value, 'providerMetadata') || has(value, 'finishReason')) return fromAiSdk(value);
  if (isList('steps') && has(field('steps', 0), 'finishReason'))
    return fromAiSdk(list(field('steps')).at(-1));

  if (holdsObjects('output')) return fromResponsesApi(value);
  if (has(value, 'logprobs') || has(field('message'), 'content') || has(value, 'done'))
    return fromChoice(value);
  if (has(value, 'role') && has(value, 'content'))
    return { text: textIn(field('content')), tokens: [], finishReason: field('stop_reason') };
  return undefined;
}

/** An agent makes the same mistake with every task. */
export function warnOnce(message: string): void {
  if (warned.has(message) || warned.size >= MAX_WARNINGS) return;
  warned.add(message);
  console.warn(`calibrant: ${message}`);
}

/** It shows no value. */
export function warnOfShape(value: unknown): void {
  const isObject = typeof value === 'object' && value !== null;
  const fields = isObject ? Object.keys(value).map((key) => key.slice(0, 40)) : [];
  const shape = `${(Object(value) as object).constructor?.name ?? 'Object'} with fields ${JSON.stringify(fields.slice(0, 8))}`;
  warnOnce(
    `no confidence can be read from a response of unknown shape (${shape}). ` +
      "Pass the provider's whole response or the framework's result, once it is complete.",
  );
}

import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import OpenAI, { APIError } from 'openai';
// Node 20's own fetch never settles if its first connection is reset at once.
import { Agent, fetch } from 'undici';
import { z } from 'zod';
import { UsageError } from '#api';
import { counted, printable, quoted } from '#offline/report';
import { OUT_OF_QUOTA, withStandardError } from './failures';
import { reply, type Reply, type ReplyFile, usage } from './reply-file';

export interface EndpointOptions {
  baseUrl: string;
  apiKey: string | undefined;
  retries: number;
  /** Further fields of every request. */
  body: Record<string, unknown>;
  onRetry(status: number): void;
}

export interface Request {
  /** The question that is asked about. Two with the same words still get a reply each. */
  about: string;
  model: string;
  content: string | OpenAI.ChatCompletionContentPart[];
  logprobs?: boolean;
  sampling?: { seed: number; temperature: number };
}

/** These can be about one question, as with a content filter or a prompt that is too long. */
const REFUSALS = [400, 413, 422];
const CONFIGURATION_ERRORS = [401, 403, 404, 405];
/** This many refusals before a model's first reply mean that the options are wrong, not the questions. */
const REFUSALS_TO_GIVE_UP = 5;
/** A reasoning model on a slow machine sends nothing until it has finished. */
const REPLY_TIMEOUT_MS = 3_600_000;

const completion = z.object({ choices: z.array(reply).min(1), usage });

function statusOf(error: unknown): number {
  return error instanceof APIError ? Number(error.status) : NaN;
}

function isOutOfQuota(error: unknown): boolean {
  return error instanceof APIError && error.code === OUT_OF_QUOTA;
}

function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause
    ? rootCause(error.cause)
    : error.message || String((error as NodeJS.ErrnoException).code);
}

const refuses = (parameter: RegExp, error: unknown): boolean =>
  [400, 403, 422].includes(statusOf(error)) && parameter.test(rootCause(error));

/** An OpenAI-compatible endpoint that is never asked for a reply which the file already holds. */
export class Endpoint {
  readonly counts = { asked: 0, resumed: 0, cutShort: 0 };
  private readonly client: OpenAI;
  // undici's own limits of 300 s would end the wait first.
  private readonly dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  private readonly unreachable = new AbortController();
  private readonly answering = new Set<string>();
  private readonly withoutLogprobs = new Set<string>();
  private readonly withoutSeed = new Set<string>();
  private readonly refusals = new Map<string, { count: number; first: string }>();
  private reached = false;
  private failure: Error | undefined;

  constructor(
    private readonly options: EndpointOptions,
    private readonly replies: ReplyFile,
  ) {
    setMaxListeners(0, this.unreachable.signal);
    this.client = new OpenAI({
      baseURL: options.baseUrl,
      // The SDK insists on a key, and local servers need none.
      apiKey: options.apiKey ?? 'none',
      defaultHeaders: options.apiKey === undefined ? { Authorization: null } : {},
      maxRetries: options.retries,
      timeout: REPLY_TIMEOUT_MS,
      logLevel: 'off',
      fetch: (url, init) => this.watchedFetch(url, init),
    });
  }

  /** Undefined if the endpoint refuses this one request. After any other failure, nothing more is sent. */
  async ask(request: Request): Promise<Reply | undefined> {
    const { about, model } = request;
    // A reply with log-probabilities serves a request without them just as well.
    let answer = this.replies.get(this.keyOf({ ...request, logprobs: true }));
    if (!answer && request.logprobs && this.withoutLogprobs.has(model))
      request = { ...request, logprobs: false };
    if (!request.logprobs) answer ??= this.replies.get(this.keyOf(request));
    if (answer) this.counts.resumed += 1;
    else {
      if (this.failure) throw this.failure;
      const isSeeded = request.sampling !== undefined && !this.withoutSeed.has(model);
      try {
        answer = await this.send(request, isSeeded);
      } catch (error) {
        if (isSeeded && refuses(/\bseed\b/i, error)) {
          this.withoutSeed.add(model);
          return this.ask(request);
        }
        if (request.logprobs && refuses(/log[ _-]?prob/i, error)) {
          this.withoutLogprobs.add(model);
          return this.ask(request);
        }
        if (REFUSALS.includes(statusOf(error)) && !isOutOfQuota(error) && this.tolerates(request, error))
          return undefined;
        throw (this.failure ??= this.explained(error, model));
      }
      try {
        this.replies.add(this.keyOf(request), about, model, answer);
      } catch (error) {
        throw (this.failure ??= new Error(`Cannot save replies: ${rootCause(error)}`));
      }
      this.counts.asked += 1;
    }
    this.answering.add(model);
    if (answer.finish_reason === 'length') this.counts.cutShort += 1;
    return answer;
  }

  notes(): string[] {
    const { cutShort } = this.counts;
    return [
      ...[...this.withoutLogprobs].map(
        (model) => `${quoted(model)} gives no log-probabilities, so no token confidence.`,
      ),
      ...[...this.refusals].map(
        ([model, { count, first }]) =>
          `${counted(count, 'request')} to ${quoted(model)} refused, and not scored. First, ${first}`,
      ),
      ...(cutShort > 0
        ? [`${counted(cutShort, 'request')} ran into the token limit. Such a reply has no confidence.`]
        : []),
    ];
  }

  private bodyOf({
    model,
    content,
    logprobs,
    sampling,
  }: Request): OpenAI.ChatCompletionCreateParamsNonStreaming {
    return {
      ...this.options.body,
      model,
      messages: [{ role: 'user', content }],
      ...(logprobs && { logprobs }),
      ...sampling,
    };
  }

  private keyOf(request: Request): string {
    const identity = [this.options.baseUrl, request.about, this.bodyOf(request)];
    return createHash('sha256').update(JSON.stringify(identity)).digest('hex');
  }

  /** A seed that is not sent still tells the samples apart in the file. */
  private async send(request: Request, isSeeded: boolean): Promise<Reply> {
    const body = { ...this.bodyOf(request), ...(request.sampling && !isSeeded && { seed: undefined }) };
    const signal = this.reached ? undefined : this.unreachable.signal;
    const parsed = completion.safeParse(await this.client.chat.completions.create(body, { signal }));
    if (!parsed.success) throw new Error('its reply is not a chat completion. Check --base-url');
    return { ...parsed.data.choices[0], usage: parsed.data.usage };
  }

  /** An endpoint that has never answered is most likely a wrong address, so the SDK's retries are called off. */
  private async watchedFetch(url: string | URL | globalThis.Request, init?: RequestInit): Promise<Response> {
    try {
      const options = { ...init, dispatcher: this.dispatcher } as unknown as RequestInit;
      const received = await (fetch as typeof globalThis.fetch)(url, options);
      this.reached = true;
      const response = await withStandardError(received);
      const advice = response.headers.get('x-should-retry');
      if (advice ? advice === 'true' : response.status === 429 || response.status >= 500)
        this.options.onRetry(received.status);
      return response;
    } catch (error) {
      if (!this.reached) {
        this.failure ??= new Error(`Cannot reach ${this.options.baseUrl}: ${this.shown(error)}.`);
        this.unreachable.abort();
      }
      throw error;
    }
  }

  private tolerates({ model, about }: Request, error: unknown): boolean {
    const refusals = this.refusals.get(model) ?? {
      count: 0,
      first: `${quoted(about)}: ${this.shown(error)}`,
    };
    this.refusals.set(model, refusals);
    refusals.count += 1;
    return this.answering.has(model) || refusals.count < REFUSALS_TO_GIVE_UP;
  }

  private explained(error: unknown, model: string): Error {
    const status = statusOf(error);
    const message = `${this.options.baseUrl} failed for ${quoted(model)}: ${this.shown(error).replace(/\.$/, '')}.`;
    if (isOutOfQuota(error))
      return new UsageError(
        `${message} The account is out of quota or credit (${OUT_OF_QUOTA}). Add some, and run this again.`,
      );
    if (status === 401) return new UsageError(`${message} The key is taken from OPENAI_API_KEY.`);
    return [...CONFIGURATION_ERRORS, ...REFUSALS].includes(status)
      ? new UsageError(message)
      : new Error(message);
  }

  /** Some servers repeat the key in their errors. */
  private shown(error: unknown): string {
    const { apiKey } = this.options;
    return printable(apiKey ? rootCause(error).replaceAll(apiKey, '[key]') : rootCause(error), 400);
  }
}

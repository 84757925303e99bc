import { setTimeout as sleep } from 'node:timers/promises';
import type { MatchRule } from './equal-answers/match';
import {
  candidateOf,
  checkAnswerLength,
  checkCascade,
  checkOptions,
  checkOutcome,
  checkPrediction,
  checkReviewOptions,
  checkSelection,
} from './checks';
import { ModelCalls } from './model-calls';
import { Outbox } from './outbox';
import { type Disguise, outgoingAnswer, outgoingCandidates } from './outgoing';
import { reviewsOf, tasksForReview } from './reviews';
import { KnownThresholds } from './thresholds';
import { backoffMs, Transport } from './transport';
import type {
  Candidate,
  CascadeRequest,
  CascadeResult,
  ClientOptions,
  Drop,
  Outcome,
  Prediction,
  Review,
  ReviewOptions,
  Selection,
  SelectRequest,
  Stats,
  TaskForReview,
} from './types';
import { localVote, localVoteByField, noAnswer, withOwnValues } from './vote';

const SELECT_ATTEMPTS = 3;
const REMEMBERED_SELECTIONS = 100_000;

interface Task {
  pool: string;
  taskId?: string;
}

/** One request to the selector, and what came of it. */
interface Exchange {
  asked: SelectRequest & Task;
  /** The candidates as they left the process. */
  sent: Candidate[];
  /** Undefined in an outage. */
  reply?: Selection & { next?: string[] };
  attempts: number;
}

/** No name holds a line break. */
const keyOf = ({ pool, taskId }: Task): string => `${pool}\n${taskId}`;

const warn = ({ count, reason, detail }: Drop): void =>
  console.error(`calibrant: dropped ${count} (${reason}). ${detail}`);

/** A client for one pool, or several. An outage throws only from the lists of reviews; a wrong argument, key or URL always does. */
export class Calibrant {
  // Truly private, so that logging a client shows no key.
  readonly #digestKey: string | undefined;
  readonly #transport: Transport;
  readonly #outbox: Outbox;
  readonly #pool: string;
  readonly #match: MatchRule | Map<string, MatchRule>;
  readonly #byField: boolean | Map<string, boolean>;
  /** Those whose latest reply had fields. */
  readonly #poolsByField = new Set<string>();
  readonly #selectTimeoutMs: number;
  readonly #thresholds = new Map<string, KnownThresholds>();
  readonly #counts = { fallbacks: 0, unrecorded: 0 };
  /** By pool and task, the model that was served, where the service may have no record of that or a different one. */
  readonly #served = new Map<string, string>();
  #isClosed = false;

  constructor(options: ClientOptions) {
    const url = options.url ?? (process.env.CALIBRANT_URL || 'http://127.0.0.1:8080');
    const apiKey = options.apiKey ?? (process.env.CALIBRANT_API_KEY || undefined);
    checkOptions({ ...options, url, apiKey });
    const { maxBuffered = 10_000, flushTimeoutMs = 5000, match = 'normalized', onDrop = warn } = options;
    this.#pool = options.pool;
    this.#digestKey = options.digestKey;
    this.#match = typeof match === 'string' ? match : new Map(Object.entries(match));
    this.#byField =
      typeof options.byField === 'object'
        ? new Map(Object.entries(options.byField))
        : options.byField === true;
    this.#selectTimeoutMs = options.selectTimeoutMs ?? 2000;
    this.#transport = new Transport(url, apiKey);
    this.#outbox = new Outbox(this.#transport, { maxBuffered, flushTimeoutMs, onDrop });
  }

  get stats(): Stats {
    return { ...this.#outbox.counts, ...this.#counts };
  }

  /** Says which answer to trust. If the service does not reply in time, it votes locally and sets `fallback`. */
  async select(request: SelectRequest): Promise<Selection> {
    this.#checkOpen();
    checkSelection(request);
    return this.#conclude(await this.#exchange(request));
  }

  /**
   * Asks the models that the pool's plan names, in steps, and selects among their answers. A model whose function throws,
   * takes too long or returns what cannot be sent is left out, and listed in `failures`.
   */
  async cascade<Raw = unknown>(request: CascadeRequest<Raw>): Promise<CascadeResult<Raw>> {
    this.#checkOpen();
    checkCascade(request);
    const { models, modelTimeoutMs = 120_000, ...task } = request;
    const calls = new ModelCalls(models, modelTimeoutMs, (model, reply) => {
      const candidate = candidateOf(model, reply);
      if (this.#digestKey === undefined) checkAnswerLength(candidate.answer);
      return candidate;
    });
    let step: Exchange;
    do step = await this.#exchange({ ...task, candidates: calls.candidates }, calls.available);
    while (await calls.follow(step.reply?.next));
    return {
      ...(calls.candidates.length > 0 ? this.#conclude(step) : noAnswer(step.reply)),
      replies: Object.fromEntries(calls.replies),
      failures: Object.fromEntries(calls.failures),
    };
  }

  /** Queues an answer that did not pass through `select`. */
  predict(prediction: Prediction): void {
    this.#checkOpen();
    checkPrediction(prediction);
    const task = this.#inPool(prediction);
    this.#send('predictions', {
      ...task,
      ...outgoingCandidates([prediction], this.#disguiseOf(task))[0],
      pool: task.pool,
      likeness: undefined,
    });
  }

  /** Queues a grade: of one model, of every answer by the correct one or ones, or with `correct` alone of the selected answer. */
  outcome(outcome: Outcome): void {
    this.#checkOpen();
    checkOutcome(outcome);
    const task = this.#inPool(outcome);
    const {
      correct,
      correctAnswer,
      correctAnswers,
      wrongFields,
      model = this.#served.get(keyOf(task)),
    } = outcome;
    const disguise = this.#disguiseOf(task);
    const subject = {
      model: correct === undefined && !wrongFields ? undefined : model,
      correctAnswer: outgoingAnswer(correctAnswer, disguise),
      correctAnswers: correctAnswers?.map((each) => outgoingAnswer(each, disguise)),
    };
    this.#send('outcomes', { ...task, ...subject });
  }

  /** All the work that waits for a person, the most useful first. It throws in an outage. */
  reviews(options: ReviewOptions = {}): AsyncGenerator<Review> {
    this.#checkOpen();
    checkReviewOptions(options, ['pool', 'reviewer', 'workload']);
    const { pool = this.#pool, reviewer, workload } = options;
    return reviewsOf(this.#transport, pool, { reviewer, workload });
  }

  /** The ungraded tasks of the review sample, oldest first. It throws in an outage, so that none is taken for an empty list. */
  awaitingReview(options: { pool?: string } = {}): AsyncGenerator<TaskForReview> {
    this.#checkOpen();
    checkReviewOptions(options, ['pool']);
    return tasksForReview(this.#transport, options.pool ?? this.#pool);
  }

  /** Sends what is queued, and says whether that finished in time. It throws a refusal met since the last flush. */
  async flush(): Promise<boolean> {
    const isEmpty = await this.#outbox.drain();
    const { refusal } = this.#outbox;
    this.#outbox.refusal = undefined;
    if (refusal) throw refusal;
    return isEmpty;
  }

  /** Flushes, drops what is left, and closes the connections. */
  async close(): Promise<void> {
    this.#isClosed = true;
    try {
      await this.flush();
    } finally {
      this.#outbox.abandon();
      this.#transport.close();
    }
  }

  async #exchange(request: SelectRequest, available?: string[]): Promise<Exchange> {
    // The caller may change its request while this waits for the reply.
    const candidates = request.candidates.map((candidate) => ({ ...candidate }));
    const asked = this.#inPool({ ...request, candidates });
    const sent = outgoingCandidates(candidates, this.#disguiseOf(asked));
    const { reply: given, attempts } = await this.#ask(
      JSON.stringify({ ...asked, candidates: sent, available }),
    );
    const winner = candidates.find(({ model }) => model === given?.model);
    // Something other than the selector may have replied, such as a proxy.
    const isSelectors =
      (winner || given?.fields || candidates.length === 0) && (!available || Array.isArray(given?.next));
    if (!given || !isSelectors) return { asked, sent, attempts };
    const reply = {
      ...given,
      answer: winner?.answer ?? null,
      ...(given.fields && withOwnValues(candidates, given.fields)),
      abstainedBecause: given.abstainedBecause ?? null,
      threshold: given.threshold ?? null,
      review: given.review ?? false,
      fallback: false,
    };
    this.#thresholdsOf(asked).note(asked, reply);
    this.#poolsByField[given.fields ? 'add' : 'delete'](asked.pool);
    return { asked, sent, reply, attempts };
  }

  /** For a final selection only: the service records no other. */
  #conclude({ asked, sent, reply, attempts }: Exchange): Selection {
    const { pool, taskId, workload, candidates } = asked;
    const { match, byField } = this.#disguiseOf(asked);
    const vote = byField || this.#poolsByField.has(pool) ? localVoteByField : localVote;
    const selection = reply ?? vote(candidates, this.#thresholdsOf(asked).inForce(asked), match);
    if (selection.fallback) this.#counts.fallbacks += 1;
    if (taskId === undefined) return selection;

    const key = keyOf(asked);
    // An object that is composed of fields is no one model's answer.
    if (!selection.fields && (!selection.recorded || attempts > 1 || this.#served.has(key)))
      this.#remember(key, selection);
    if (!selection.recorded) {
      this.#counts.unrecorded += 1;
      for (const each of sent) this.#send('predictions', { ...each, pool, taskId, workload });
    }
    return selection;
  }

  async #ask(body: string): Promise<Pick<Exchange, 'reply' | 'attempts'>> {
    const deadline = performance.now() + this.#selectTimeoutMs;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), this.#selectTimeoutMs);
    let attempts = 0;
    try {
      while (attempts < SELECT_ATTEMPTS) {
        const waitMs = Math.max(this.#transport.holdMs('select'), attempts && backoffMs(attempts));
        if (performance.now() + waitMs >= deadline) break;
        if (waitMs > 0) await sleep(Math.ceil(waitMs));
        attempts += 1;
        const reply = await this.#transport.post('select', body, timeout.signal);
        if (reply) return { reply: reply as unknown as Selection, attempts };
      }
      return { attempts };
    } finally {
      clearTimeout(timer);
    }
  }

  #remember(key: string, { model }: Selection): void {
    this.#served.set(key, model);
    if (this.#served.size > REMEMBERED_SELECTIONS) this.#served.delete(this.#served.keys().next().value!);
  }

  #inPool<Request extends { pool?: string }>(request: Request): Request & { pool: string } {
    return { ...request, pool: request.pool ?? this.#pool };
  }

  #disguiseOf({ pool, taskId = '' }: Task): Disguise {
    const match = typeof this.#match === 'string' ? this.#match : (this.#match.get(pool) ?? 'normalized');
    const byField = typeof this.#byField === 'boolean' ? this.#byField : this.#byField.get(pool) === true;
    return { key: this.#digestKey, match, byField, pool, taskId };
  }

  #thresholdsOf({ pool }: Task): KnownThresholds {
    if (!this.#thresholds.has(pool)) this.#thresholds.set(pool, new KnownThresholds());
    return this.#thresholds.get(pool)!;
  }

  #send(route: 'predictions' | 'outcomes', item: Task & Record<string, unknown>): void {
    this.#outbox.add(route, keyOf(item), item);
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new Error('This client is closed.');
  }
}

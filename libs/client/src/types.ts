import type { Answer, MatchRule } from './equal-answers/match';

export interface ClientOptions {
  /** For every call that names no `pool` of its own. */
  pool: string;
  /** The default is CALIBRANT_URL, or else http://127.0.0.1:8080. */
  url?: string;
  /** The default is CALIBRANT_API_KEY. */
  apiKey?: string;
  /** With it, only a keyed digest of each answer is sent. All who write to the pool need the same key. */
  digestKey?: string;
  /** The pool's rule for equal answers, for digests and the local vote. One for all pools, or one by pool. The default is `normalized`. */
  match?: MatchRule | Readonly<Record<string, MatchRule>>;
  /** The pool's `byField`, for digests and the local vote. One for all pools, or one by pool. */
  byField?: boolean | Readonly<Record<string, boolean>>;
  /** How long `select` takes at most, retries included. The default is 2,000. */
  selectTimeoutMs?: number;
  /** How long `flush`, `close` and the flush at exit take at most. The default is 5,000. */
  flushTimeoutMs?: number;
  /** How many predictions and outcomes may wait. The default is 10,000. */
  maxBuffered?: number;
  /** Told of whatever is dropped. The default writes a line to standard error. */
  onDrop?: (drop: Drop) => void;
}

export interface Candidate {
  model: string;
  /** Absent or null if the model stated none. The candidate still votes. */
  confidence?: number | null;
  answer?: Answer | null;
  /** Up to 8 further numbers on any scale, such as a verifier's score. Null or undefined counts as missing. */
  signals?: Readonly<Record<string, number | null | undefined>> | null;
  /** Under `byField`: by path, as `fieldConfidences` returns them. */
  fieldConfidences?: Readonly<Record<string, number | null>> | null;
  /** What the call cost, in your own unit. */
  cost?: number | null;
}

export interface Prediction extends Candidate {
  pool?: string;
  taskId: string;
  workload?: string;
}

interface Grades {
  correct: boolean;
  model: string;
  correctAnswer: Answer;
  correctAnswers: readonly Answer[];
  /** Under `byField`: these are wrong, and the rest are right. */
  wrongFields: readonly string[];
  /** With it, a field that neither list names stays ungraded. */
  rightFields: readonly string[];
}

type Only<Needed extends keyof Grades, Allowed extends keyof Grades = never> = Pick<Grades, Needed> &
  Partial<Pick<Grades, Allowed> & Record<Exclude<keyof Grades, Needed | Allowed>, undefined>>;

export type Outcome = { pool?: string; taskId: string; source?: string; revision?: number } & (
  | Only<'correct', 'model'>
  | Only<'correctAnswer'>
  | Only<'correctAnswers'>
  | Only<'wrongFields', 'model' | 'rightFields'>
);

export interface SelectRequest {
  pool?: string;
  candidates: readonly Candidate[];
  /** With it, the candidates and the selection are recorded. */
  taskId?: string;
  /** The service checks the name, so a method that is newer than this client can be used. */
  method?: 'joint' | 'margin' | (string & {});
  minProbability?: number;
  workload?: string;
}

export interface FieldSelection {
  /** Null if the field is absent. */
  answer: Answer | null;
  model: string;
  probability: number | null;
  abstained: boolean;
  abstainedBecause: string | null;
  threshold: number | null;
}

export interface Selection {
  answer: Answer | null;
  model: string;
  /** Under `byField`, by path. `answer` is then composed of them, and `abstained` is true if any of them is. */
  fields?: Record<string, FieldSelection>;
  probability: number | null;
  abstained: boolean;
  /** Null if the answer was accepted. Otherwise a code, such as `below-threshold`, `gate-shut` or `degraded`. */
  abstainedBecause: string | null;
  /** The probability below which this selection abstains. Null if it is unknown. */
  threshold: number | null;
  /** Please grade this task, even if it was accepted. False in a fallback. */
  review: boolean;
  /** The service did not answer in time, and this is a local vote by stated confidence. */
  fallback: boolean;
  /** `raw` in a fallback. */
  method: string;
  stateVersion: string | null;
  degraded: boolean;
  recorded: boolean;
  candidates: {
    model: string;
    confidence: number | null;
    calibrated: number;
    probability: number | null;
    observations: number;
  }[];
}

export interface ModelReply<Raw = unknown> extends Omit<Candidate, 'model'> {
  /** Whatever else you want back, such as the provider's response. It is never sent. */
  raw?: Raw;
}

/** Asks one model. `signal` is aborted when its time is up. */
export type ModelCall<Raw = unknown> = (call: {
  signal: AbortSignal;
}) => ModelReply<Raw> | PromiseLike<ModelReply<Raw>>;

export interface CascadeRequest<Raw = unknown> extends Omit<SelectRequest, 'candidates'> {
  taskId: string;
  /** By name. In an outage the first that answers is the only one paid for. */
  models: Readonly<Record<string, ModelCall<Raw>>>;
  /** How long one model may take. The default is 120,000. */
  modelTimeoutMs?: number;
}

export interface CascadeResult<Raw = unknown> extends Omit<Selection, 'model'> {
  /** Null if no model answered. The task is then abstained on. */
  model: string | null;
  /** What each model that answered returned. */
  replies: Record<string, ModelReply<Raw>>;
  /** Why each of the others that were asked gave no answer. */
  failures: Record<string, unknown>;
}

export interface ReviewOptions {
  pool?: string;
  /** The `source` of this person's grades. They get an order of their own, and no task that they have graded. */
  reviewer?: string;
  workload?: string;
}

export interface TaskForReview {
  taskId: string;
  /** When the service first heard of it, in ISO 8601. */
  openedAt: string;
}

export interface Review extends TaskForReview {
  reason: 'second-opinion' | 'sample' | 'abstained';
  abstained: boolean;
  workload: string | null;
  /** Whose answer was served. */
  model: string;
  /** For the sample: when it is overdue. */
  dueAt: string | null;
  /** From the pool's `taskUrl`. */
  url: string | null;
  /** Under `byField`. */
  fields?: { path: string; model: string; abstained: boolean }[];
}

export interface Drop {
  /** The buffer was full, the service said no, or there was no acknowledgement before the end. */
  reason: 'overflow' | 'refused' | 'unsent';
  count: number;
  detail: string;
}

export interface Stats {
  /** Predictions and outcomes that the service acknowledged. */
  sent: number;
  buffered: number;
  dropped: number;
  /** Selections made by the local vote. */
  fallbacks: number;
  /** Selections with a task id that the service did not record. */
  unrecorded: number;
}

/** The service refused a request: an argument, the key or the URL is wrong. It never stands for an outage. */
export class CalibrantError extends Error {
  override readonly name = 'CalibrantError';

  constructor(
    message: string,
    readonly status: number,
    /** A JSON Pointer to the field at fault. */
    readonly pointer?: string,
  ) {
    super(message);
  }
}

/** A further number about a prediction, such as a token probability or a verifier's score. Finite, on any scale. */
export type Signal = readonly [name: string, value: number];

/** How many signals a candidate may carry. */
export const MAX_SIGNALS = 8;

/** How many workloads a pool tells apart. Past that it keeps those in use. */
export const MAX_WORKLOADS = 64;

/** An answer's place among those that were compared, and then its likeness, from 0 to 100, to each one before it, nearest first. */
export type Wording = readonly number[];

/** From 0 to 1. Undefined if the two have not been compared. */
export function likenessBetween({ wording: a }: Candidate, { wording: b }: Candidate): number | undefined {
  const percent = a && b && a[0] !== b[0] ? (a[0] > b[0] ? a : b)[Math.abs(a[0] - b[0])] : undefined;
  return percent === undefined ? undefined : percent / 100;
}

/** One model's answer to a task. */
export interface Candidate {
  readonly model: string;
  /** Null if the model stated none. */
  readonly confidence: number | null;
  /** Distinct names in code-point order. Any of a pool's signals may be missing. */
  readonly signals?: readonly Signal[];
  /** Equal strings are equal answers, and null agrees with nobody. Only the equality may influence a result. */
  readonly answer: string | null;
  /** Its answer is that a field is absent. Models agree on that far more easily than on a value. */
  readonly isAbsent?: boolean;
  /** Where the task's answers have been compared as text. */
  readonly wording?: Wording;
}

/** What a method is told about a task. */
export interface Task {
  readonly workload: string | null;
  /** Distinct models in the order of `byModel`, so that no result depends on the order in which they were sent. */
  readonly candidates: readonly Candidate[];
}

/** A method's view of one task. The arrays run parallel to the candidates. */
export interface Assessment {
  readonly calibrated: readonly number[];
  /** Null where the method cannot say how likely an answer is. */
  readonly probability: readonly number[] | null;
  /** The index of the candidate with the highest `calibrated` among those that gave the winning answer. */
  readonly selected: number;
}

/** A task with grades. They may come in several examples, and each grade is fresh in exactly one. */
export interface TrainingExample extends Task {
  /** Every grade known so far, the fresh ones included; null where there is none. */
  readonly grades: readonly (boolean | null)[];
  /** The indices of the grades that are new, ascending. Never empty. */
  readonly fresh: readonly number[];
  /** How many tasks this one counts for. Above 0, and 1 for an ordinary one. */
  readonly weight: number;
  /**
   * Where the method's own doubt decided which tasks got graded, this further weight undoes that choice. It is for
   * whatever is estimated from less than all of the task's candidates. Above 0, and by default 1.
   */
  readonly importance?: number;
  /** For a field, how many its document has. Together they take the time of one task. */
  readonly fields?: number;
}

/** A graded prediction that came after its task's candidates were fixed. */
export interface LateExample {
  readonly workload: string | null;
  readonly candidate: Candidate;
  readonly correct: boolean;
  readonly weight: number;
}

/**
 * An online method for one pool. `conformance.spec.ts` holds the checks that every one must pass.
 *
 * `State` and `Serving` are stored as CBOR, so they are plain data: objects with fixed keys, arrays, Maps, typed
 * arrays, strings and finite numbers.
 */
export interface Method<State, Serving = State> {
  /** Whether what it learns about one model depends on the others. If so, it has to see a task's candidates together. */
  readonly comparesModels: boolean;
  initial(): State;
  /** A copy that may learn for a while and then be dropped, leaving the state as it is. By default, a deep one. */
  preview?(state: State): State;
  /** The part of the state that `assess` needs, which the selector reads. Cheap: it shares memory with the state. */
  serving(state: State): Serving;
  /** Changes nothing, and accepts models and workloads that it has never seen. */
  assess(serving: Serving, task: Task): Assessment;
  learn(state: State, example: TrainingExample): void;
  learnLate(state: State, example: LateExample): void;
  /** Starts a model from what is held about `parent`. Does nothing if that is unknown, or the model has learnt anything. */
  inherit(state: State, model: string, parent: string): void;
  /** Drops all that is held about a model. */
  forget(state: State, model: string): void;
}

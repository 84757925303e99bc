// What a task's state machine reads and says. It changes nothing but its own task.
import type * as core from '#core';
import type { PoolRecord } from '../storage/pool-record';
import type { Judgement } from './judgement';
import type { StoredGrade, StoredPrediction, StoredSelection, Task } from './task';

/** The pool as it stands. Each fact is applied before the machine goes on, so it shows here at once. */
export interface Surroundings {
  readonly record: Readonly<Pick<PoolRecord, 'settings' | 'models' | 'settling' | 'heedsSpelling'>>;
  readonly learners: core.Learners;
  /** The ledger's time, in milliseconds. */
  readonly clock: number;
  readonly imported: boolean;
}

export interface Served extends core.Served {
  readonly selection: StoredSelection;
  readonly replaced: StoredSelection | null;
}

export interface Graded extends core.Graded {
  /** The task had no grade before. */
  readonly isFirst: boolean;
  readonly models: readonly string[];
  /** The new grades of those models. */
  readonly news: readonly { candidate: StoredPrediction; correct: boolean }[];
  /** As `example`, with the predictions that are no candidates. */
  readonly exampleOfAll: core.TrainingExample | undefined;
}

export interface Settled extends core.Settled {
  readonly models: readonly string[];
}

/** These concern only the pool's counts. */
export type Note =
  | { readonly type: 'predicted'; readonly prediction: StoredPrediction }
  /** A source has given a grade that it had not given before. */
  | { readonly type: 'gradeGiven'; readonly grade: StoredGrade }
  | { readonly type: 'judged'; readonly before: Judgement; readonly now: Judgement }
  /** The task has changed in a way that the pool need not count. */
  | { readonly type: 'amended' }
  /** In turn: it changed nothing; it lost to an earlier one; it had no room. */
  | { readonly type: 'repeated' | 'conflicted' | 'dropped' }
  /** Predictions came after an outcome. */
  | { readonly type: 'overtaken' };

export type Fact = (Served | core.Paid | Graded | Settled | core.Reviewed | Note) & {
  /** The field that it is about, if the task is a document. */
  readonly field?: Task;
};

export type Facts<Result = void> = Generator<Fact, Result, void>;

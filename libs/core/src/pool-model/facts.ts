// What can happen to a task, as far as a pool learns from it. The fold and the backtest tell the same facts.
import type { FinalSelection, PaidTask } from '../cascade/cascade';
import type { Served as ServedAnswer } from '../gate/review';
import type { Candidate, TrainingExample } from '../methods/method';
import type { Reviews } from '../scores/clusters';

/** A selection has become the task's own. It takes the place of any earlier one. */
export interface Served extends Pick<ServedAnswer, 'probability' | 'abstained'> {
  readonly type: 'served';
  /** Where the pool had a review sample: the task's probability of being in it, and whether it was. */
  readonly sample: Pick<ServedAnswer, 'reviewRate' | 'review'> | undefined;
  /** For a field, how many its document has. */
  readonly fields?: number;
}

/** Calls were made: for the task's selection, after it, or for a task that has none and so is history. */
export type Paid = { readonly type: 'paid' } & (
  | { readonly for: 'selection'; readonly calls: FinalSelection }
  | { readonly for: 'further' | 'history'; readonly calls: PaidTask }
);

interface WithGrades {
  /** All of the task's predictions, and in parallel each one's grade as it now stands. */
  readonly predictions: readonly Candidate[];
  readonly grades: readonly (boolean | null)[];
  /** What the candidates' grades teach that is new, if anything. */
  readonly example: TrainingExample | undefined;
}

/** Predictions have had their first grades. */
export interface Graded extends WithGrades {
  readonly type: 'graded';
  /** Otherwise more candidates may come, and `Settled` follows. */
  readonly isSettled: boolean;
  /** Those among them that came after the candidates were fixed. */
  readonly late?: readonly { workload: string | null; candidate: Candidate; correct: boolean }[];
  /** The selected answer is among those that have been graded wrong. */
  readonly isSelectionWrong?: boolean;
  /** The models that the task teaches about. */
  readonly models?: readonly string[];
}

/** A task that was graded early has all its candidates. Its example holds all their grades. */
export interface Settled extends WithGrades {
  readonly type: 'settled';
}

/** The reviewers' verdict on the selected answer is new, or has changed. */
export interface Reviewed {
  readonly type: 'reviewed';
  readonly correct: boolean;
  /** The verdict that it takes the place of. */
  readonly replaced: boolean | null;
  /** For a field, the verdicts so far on the other accepted fields of its document. */
  readonly siblings?: Reviews;
}

/** A review that was asked for has not come in time, or never can. */
export interface Unreviewed {
  readonly type: 'unreviewed';
  /** That says nothing about the reviewers, as when the task was erased. */
  readonly isMoot: boolean;
}

export type PoolFact = Served | Paid | Graded | Settled | Reviewed | Unreviewed;

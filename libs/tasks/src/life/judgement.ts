// Where a task's graders stand. What an event changes is the difference between this before it and after it.
import type { PoolSettings } from '#core/schema';
import { type Agreement, noAgreement } from '../storage/graders';
import {
  isDirect,
  isOneSided,
  majorityOf,
  standingGrades,
  type Opinion,
  opinionsOf,
  selectedIndexOf,
  votesOn,
  votesOnSelection,
} from './grading';
import { isVague as isVagueGrade, type Task } from './task';

export interface Judgement {
  readonly opinions: readonly Opinion[];
  /** On the selected answer. A tie counts as wrong. */
  readonly verdict: boolean | null;
  readonly needsOpinion: boolean;
  /** The gate can take a verdict back and the learners cannot, so they wait until the grades are fit to learn from. */
  readonly teaches: boolean;
  /** Where more reviewers have decided on a sampled answer that the first graded wrong: whether it was right. */
  readonly isOverturned: boolean | null;
  /** By source, with the other reviewers. */
  readonly agreements: ReadonlyMap<string | null, Agreement>;
}

export const NO_JUDGEMENT: Judgement = {
  opinions: [],
  verdict: null,
  needsOpinion: false,
  teaches: false,
  isOverturned: null,
  agreements: new Map(),
};

/** A grade of the selection is one verdict, however many models gave that answer. */
function agreementOf(opinion: Opinion, opinions: readonly Opinion[], selected: number): Agreement {
  const agreement = noAgreement();
  const others = opinions.filter((each) => each !== opinion);
  opinion.grades.forEach((grade, index) => {
    if (!isDirect(grade) || (grade.by === 'selection' && index !== selected)) return;
    const reference = majorityOf(votesOn(others, index).filter(isDirect));
    if (!reference) return;
    const kind = reference.correct ? 'right' : 'wrong';
    agreement[kind] += 1;
    agreement[`${kind}Agreed`] += Number(grade.correct === reference.correct);
  });
  return agreement;
}

export function judgementOf(task: Task, { confirmErrors }: PoolSettings): Judgement {
  if (task.grades.length === 0) return NO_JUDGEMENT;
  const opinions = opinionsOf(task);
  const isFair = !isOneSided(task);
  const isVague =
    task.path !== undefined && standingGrades(task).some((grade) => !grade.isAdvisory && isVagueGrade(grade));
  const votes = isFair ? votesOnSelection(task, opinions) : [];
  const majority = majorityOf(votes);
  const isConfirming = confirmErrors && task.gated?.review === true && votes[0]?.correct === false;
  // Reviewers who are called in because of an error would seem to disagree far more than they do.
  const compared =
    opinions.length > 1 ? opinions.filter(({ isAdvisory }) => isAdvisory || !isConfirming) : [];
  const needsOpinion =
    votes.length > 0 && (isVague || majority === null || (isConfirming && votes.length === 1));
  return {
    opinions,
    verdict: votes.length === 0 ? null : majority?.correct === true,
    needsOpinion,
    teaches: isFair && !isVague && !needsOpinion,
    isOverturned: isConfirming && votes.length > 1 && majority ? majority.correct : null,
    agreements: new Map(
      compared.map((each) => [each.source, agreementOf(each, opinions, selectedIndexOf(task))]),
    ),
  };
}

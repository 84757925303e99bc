// Puts a task's stored grades to its predictions: each source's by themselves, and then the reviewers' by majority.
import { type Evidence, groupBy, type ResolvedGrade, resolveGrades } from '#core';
import { DIGEST_LENGTH } from '#formats';
import { isAbsent, isPrediction, isVague, kindOf, type StoredGrade, type Task } from './task';

type Given = Pick<StoredGrade, 'model' | 'answer' | 'otherAnswers' | 'correct'>;
/** Parallel to the task's predictions. */
export type Grades = (ResolvedGrade | null)[];

/** All that one source has said of a task. */
export interface Opinion {
  readonly source: string | null;
  readonly isAdvisory: boolean;
  readonly grades: Grades;
}

/** Digests under different keys say nothing about each other. */
function comparable(a: string | null, b: string | null): boolean {
  return a !== null && b !== null && a.slice(0, -DIGEST_LENGTH) === b.slice(0, -DIGEST_LENGTH);
}

function resolve({ predictions, selection, match, heedsSpelling }: Task, grades: readonly Given[]): Grades {
  const byModel = new Map<string, boolean>();
  const evidence: Evidence = { byModel, heedsSpelling };
  for (const { model, answer: correctAnswer, otherAnswers, correct } of grades) {
    if (model !== null) byModel.set(model, correct === true);
    else if (correctAnswer !== null) {
      evidence.isCorrectAnswer = (answer) => {
        if (answer === correctAnswer || otherAnswers?.includes(answer)) return true;
        // As text, a different answer may be the same in other words.
        const mayBeAlike = match === 'text' && !isAbsent(answer) && !isAbsent(correctAnswer);
        return comparable(answer, correctAnswer) && !mayBeAlike ? false : null;
      };
    } else if (selection && correct !== null) {
      const spelling = predictions.find((each) => each.model === selection.model)?.spelling;
      evidence.selection = { model: selection.model, answer: selection.answer, spelling, correct };
    }
  }
  return resolveGrades(predictions, evidence);
}

/** A grade that fails a whole document gives way, in each field, to a reviewer who has told the fields apart. */
export function standingGrades({ grades, path }: Task): StoredGrade[] {
  const isExact = ({ isAdvisory, wrongFields, answer }: StoredGrade): boolean =>
    !isAdvisory && (wrongFields !== undefined || answer !== null);
  return path !== undefined && grades.some(isExact) ? grades.filter((grade) => !isVague(grade)) : grades;
}

/** As text, a correct answer can show an answer right and never wrong. With nothing else, the pool would see no errors. */
export function isOneSided({ match, grades }: Task): boolean {
  return match === 'text' && grades.every(({ isAdvisory, answer }) => isAdvisory || answer !== null);
}

/** In the order of each source's first grade. */
export function opinionsOf(task: Task): Opinion[] {
  return [...groupBy(standingGrades(task), ({ source }) => source)].map(([source, given]) => {
    const own = given.filter(({ isAdvisory }) => !isAdvisory);
    return { source, isAdvisory: own.length === 0, grades: resolve(task, own.length === 0 ? given : own) };
  });
}

export const isDirect = (grade: ResolvedGrade | null): grade is ResolvedGrade =>
  grade !== null && grade.by !== 'equalAnswer';

/** The grades that count for one prediction. An inherited one counts only where nobody has graded it directly. */
export function votesOn(opinions: readonly Opinion[], index: number): ResolvedGrade[] {
  const votes = opinions.flatMap(({ isAdvisory, grades }) => (isAdvisory ? [] : (grades[index] ?? [])));
  return votes.some(isDirect) ? votes.filter(isDirect) : votes;
}

/** Null for a tie. */
export function majorityOf(votes: readonly ResolvedGrade[]): ResolvedGrade | null {
  const lead = votes.reduce((sum, { correct }) => sum + (correct ? 1 : -1), 0);
  return lead === 0 ? null : votes.find(({ correct }) => correct === lead > 0)!;
}

/** Each prediction's grade as the task now stands. */
export function gradesOf(task: Task, opinions: readonly Opinion[] = opinionsOf(task)): Grades {
  if (opinions.length === 1 && !opinions[0].isAdvisory) return opinions[0].grades;
  return task.predictions.map((_, index) => majorityOf(votesOn(opinions, index)));
}

export function selectedIndexOf({ predictions, selection }: Task): number {
  return selection ? predictions.findIndex(({ model }) => model === selection.model) : -1;
}

/**
 * The reviewers' votes on the selected answer. A grade that lost to an earlier one of its source votes too, until that
 * is revised: two people may share a name, or send none.
 */
export function votesOnSelection(task: Task, opinions: readonly Opinion[]): ResolvedGrade[] {
  const index = selectedIndexOf(task);
  if (index < 0) return [];
  const votes = votesOn(opinions, index);
  for (const conflict of task.conflicts) {
    const isVoid = ({ source, revision, isAdvisory }: StoredGrade): boolean =>
      source === conflict.source && (isAdvisory || revision > conflict.revision);
    const vote = isPrediction(conflict) || task.grades.some(isVoid) ? null : resolve(task, [conflict])[index];
    if (isDirect(vote) && !votes.every(({ correct }) => correct === vote.correct)) votes.push(vote);
  }
  return votes;
}

export function whyNotJoined(task: Task, grade: StoredGrade): string | null {
  if (grade.isAdvisory) return 'Its source is advisory.';
  if (isOneSided(task))
    return 'Under match "text" a correct answer cannot show that another is wrong, so it counts only beside a grade with `correct`.';
  if (task.fields && grade.answer !== null && !grade.correctFields)
    return 'The task has fields, and this correct answer was not taken by field.';
  if (resolve(task, [grade]).some((resolved) => resolved)) return null;
  switch (kindOf(grade)) {
    case 'model':
      return 'This model has no prediction yet.';
    case 'correctAnswer':
      return task.predictions.some(({ answer }) => answer !== null)
        ? 'The answers were digested under a different secret, or by a release without this match rule, so they cannot be compared.'
        : 'No prediction with an answer has come yet.';
    case 'selection':
      return task.selection
        ? 'The selected answer lost to an earlier prediction of the same model.'
        : 'No selection has been recorded yet.';
  }
}

// From what graders said of a task to a grade for each of its predictions.

interface Answered {
  readonly model: string;
  readonly answer: string | null;
  /** Tells apart the ways in which equal answers are written, such as `return X` and `return x`. */
  readonly spelling?: number;
}

/** All that graders have said of one task. */
export interface Evidence {
  /** Whether each model that was graded by name was right. */
  byModel?: ReadonlyMap<string, boolean>;
  /** Compares an answer with the correct one. Null where the two cannot be compared. */
  isCorrectAnswer?: (answer: string) => boolean | null;
  /** The selected prediction, and whether it was right. */
  selection?: Answered & { correct: boolean };
  /** A grade passes only to an answer that is written the same. */
  heedsSpelling?: boolean;
}

export type GradeSource = 'model' | 'correctAnswer' | 'selection' | 'equalAnswer';

export interface ResolvedGrade {
  correct: boolean;
  by: GradeSource;
}

/**
 * The most direct evidence wins: the model's own grade, the correct answer, the selection's grade, and last the grades
 * of equal answers, if all of those agree. Null where there is none.
 */
export function resolveGrades(
  predictions: readonly Answered[],
  { byModel, isCorrectAnswer, selection, heedsSpelling }: Evidence,
): (ResolvedGrade | null)[] {
  const keyOf = ({ answer, spelling }: Answered): string | null =>
    heedsSpelling && answer !== null ? `${answer} ${spelling}` : answer;
  let byAnswer: Map<string | null, boolean | null> | undefined;
  return predictions.map((prediction): ResolvedGrade | null => {
    const { model, answer } = prediction;
    const own = byModel?.get(model);
    if (own !== undefined) return { correct: own, by: 'model' };
    const matches = answer === null ? null : (isCorrectAnswer?.(answer) ?? null);
    if (matches !== null) return { correct: matches, by: 'correctAnswer' };
    if (selection && keyOf(prediction) === keyOf(selection) && (answer !== null || model === selection.model))
      return { correct: selection.correct, by: 'selection' };
    if (answer === null || !byModel) return null;
    const shared = (byAnswer ??= gradesByAnswer(predictions, byModel, keyOf)).get(keyOf(prediction));
    return typeof shared === 'boolean' ? { correct: shared, by: 'equalAnswer' } : null;
  });
}

/** Null for an answer that was graded both ways. */
function gradesByAnswer(
  predictions: readonly Answered[],
  byModel: ReadonlyMap<string, boolean>,
  keyOf: (prediction: Answered) => string | null,
): Map<string | null, boolean | null> {
  const grades = new Map<string | null, boolean | null>();
  for (const prediction of predictions) {
    const [key, correct] = [keyOf(prediction), byModel.get(prediction.model)];
    if (correct !== undefined)
      grades.set(key, grades.has(key) && grades.get(key) !== correct ? null : correct);
  }
  return grades;
}

/** Whether two answers that are equal, and written differently, have been graded differently. */
export function isGradedBySpelling(
  predictions: readonly Answered[],
  grades: readonly (boolean | null)[],
): boolean {
  return predictions.some(
    ({ answer, spelling }, right) =>
      grades[right] === true &&
      answer !== null &&
      predictions.some(
        (other, wrong) => grades[wrong] === false && other.answer === answer && other.spelling !== spelling,
      ),
  );
}

import type { TaskView } from '#api';
import { likenessBetween } from '#core';
import { showDetails } from '#core/schema';
import { gradesOf, whyNotJoined } from '../life/grading';
import {
  type Answers,
  answersOf,
  isGraded,
  isPrediction,
  kindOf,
  drawOf,
  type StoredPrediction,
  type StoredSelection,
  type Task,
} from '../life/task';
import { isoTime } from './wording';

type GroupOf = (answer: string | null) => number | null;

/** Numbers answers from 1, as it meets them. */
export function answerGroups(): GroupOf {
  const groups = new Map<string, number>();
  return (answer) => {
    if (answer === null) return null;
    if (!groups.has(answer)) groups.set(answer, groups.size + 1);
    return groups.get(answer)!;
  };
}

export function likenessOf(own: StoredPrediction, { predictions }: Task): Record<string, number> | undefined {
  const toOther = (other: StoredPrediction): [string, number][] => {
    const likeness = likenessBetween(own, other);
    return likeness === undefined ? [] : [[other.model, likeness]];
  };
  return own.wording && Object.fromEntries(predictions.flatMap(toOther));
}

function viewPredictions(task: Task, groupOf: GroupOf): TaskView['predictions'] {
  const grades = task.fields ? [] : gradesOf(task);
  return task.predictions.map((prediction, index) => ({
    model: prediction.model,
    confidence: prediction.confidence,
    ...showDetails(prediction),
    answerGroup: groupOf(prediction.answer),
    likeness: likenessOf(prediction, task),
    // Every prediction of an unsettled task will be one.
    candidate: prediction.candidate || task.phase === 'unsettled',
    calibrated: prediction.calibrated,
    probability: prediction.probability,
    correct: grades[index]?.correct ?? null,
    gradedBy: grades[index]?.by ?? null,
  }));
}

type Field = NonNullable<TaskView['fields']>[number];

function viewSelection({
  model,
  abstained,
  veto,
  threshold,
}: StoredSelection): NonNullable<Field['selection']> {
  return { model, abstained, abstainedBecause: abstained ? (veto ?? 'below-threshold') : null, threshold };
}

function viewField(field: Task): Field {
  const groupOf = answerGroups();
  return {
    path: field.path!,
    predictions: viewPredictions(field, groupOf),
    absentGroup: groupOf(field.predictions.find(({ isAbsent }) => isAbsent)?.answer ?? null),
    selection: field.selection && viewSelection(field.selection),
  };
}

export function viewTask(pool: string, taskId: string, task: Task): Omit<TaskView, 'degraded'> {
  const groupOf = answerGroups();
  // Ascending, so one that a model gave comes first.
  const groupsOf = (answers: Answers): number[] =>
    answersOf(answers)
      .map((answer) => groupOf(answer)!)
      .sort((a, b) => a - b);
  const { selection } = task;
  const gated = drawOf(task);
  return {
    pool,
    taskId,
    workload: task.workload,
    openedAt: isoTime(task.openedAt),
    status: isGraded(task) ? 'graded' : 'open',
    predictions: viewPredictions(task, groupOf),
    fields: task.fields?.map(viewField),
    selection: selection && {
      ...viewSelection(selection),
      method: selection.method,
      review: gated?.review ?? false,
      reviewRate: gated?.reviewRate ?? null,
      cascade: selection.cascade,
      degraded: selection.degraded,
      stateVersion: selection.stateVersion,
      disputed: selection.disputed,
    },
    outcomes: task.grades.map((grade) => ({
      grades: kindOf(grade),
      model: grade.model,
      correct: grade.correct,
      answerGroup: groupsOf(grade).at(0) ?? null,
      answerGroups: groupsOf(grade),
      revision: grade.revision,
      source: grade.source,
      role: grade.isAdvisory ? 'advisory' : 'reviewer',
      keyId: grade.keyId,
      notJoined: whyNotJoined(task, grade),
    })),
    conflicts: task.conflicts.map((conflict) => ({
      kind: isPrediction(conflict) ? 'prediction' : 'outcome',
      model: conflict.model,
      confidence: conflict.confidence,
      ...showDetails(conflict),
      correct: conflict.correct,
      answerGroup: groupsOf(conflict).at(0) ?? null,
    })),
  };
}

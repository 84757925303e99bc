import type { TaskView } from '#api';
import { showDetails } from '#core/schema';
import { gradesOf, whyNotJoined } from '../life/grading';
import { type Answers, answersOf, isGraded, isPrediction, kindOf, type Task } from '../life/task';
import { isoTime } from './wording';

export function viewTask(pool: string, taskId: string, task: Task): Omit<TaskView, 'degraded'> {
  const groups = new Map<string, number>();
  const groupOf = (answer: string | null): number | null => {
    if (answer === null) return null;
    if (!groups.has(answer)) groups.set(answer, groups.size + 1);
    return groups.get(answer)!;
  };
  // Ascending, so one that a model gave comes first.
  const groupsOf = (answers: Answers): number[] =>
    answersOf(answers)
      .map((answer) => groupOf(answer)!)
      .sort((a, b) => a - b);
  const grades = gradesOf(task);
  const { selection } = task;
  return {
    pool,
    taskId,
    workload: task.workload,
    openedAt: isoTime(task.openedAt),
    status: isGraded(task) ? 'graded' : 'open',
    predictions: task.predictions.map(
      ({ model, confidence, answer, candidate, calibrated, probability, ...details }, index) => ({
        model,
        confidence,
        ...showDetails(details),
        answerGroup: groupOf(answer),
        // Every prediction of an unsettled task will be one.
        candidate: candidate || task.phase === 'unsettled',
        calibrated,
        probability,
        correct: grades[index]?.correct ?? null,
        gradedBy: grades[index]?.by ?? null,
      }),
    ),
    selection: selection && {
      model: selection.model,
      method: selection.method,
      abstained: selection.abstained,
      abstainedBecause: selection.abstained ? (selection.veto ?? 'below-threshold') : null,
      threshold: selection.threshold,
      review: task.gated?.review ?? false,
      reviewRate: task.gated?.reviewRate ?? null,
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

// Joins a task's grades to its predictions, each exactly once.
import { type Paid, type TrainingExample, trainingExample } from '#core';
import { looksComplete } from './completeness';
import type { Facts, Graded, Surroundings } from './facts';
import { fixCandidates, forecastUnsettled } from './forecasts';
import { gradesOf, type Grades as ResolvedGrades, selectedIndexOf } from './grading';
import { hasFixedCandidates, isGraded, type StoredPrediction, type Task } from './task';

type Grades = readonly (boolean | null)[];

export function callsOf({ workload }: Task, candidates: StoredPrediction[]): Paid['calls'] {
  return {
    workload,
    candidates,
    costs: candidates.map(({ cost }) => cost ?? null),
    counted: candidates.map(({ assumedCost }) => assumedCost),
  };
}

/** A task teaches nothing about a model that has been retired or reset since it was opened. */
function taughtIn(task: Task, { record }: Surroundings): StoredPrediction[] {
  return task.predictions.filter(
    ({ model }) => (record.models.get(model)?.firstTask ?? Infinity) <= task.sequence,
  );
}

function exampleOf(
  task: Task,
  grades: Grades,
  candidates: StoredPrediction[],
  isWhole = false,
): TrainingExample | undefined {
  const known =
    candidates.length === grades.length
      ? grades
      : candidates.map((each) => grades[task.predictions.indexOf(each)]);
  return trainingExample(
    { workload: task.workload, candidates },
    known,
    (index) => !isWhole && candidates[index].joined,
  );
}

/** Marks the new grades as used. */
function takeNewGrades(task: Task, pool: Surroundings, grades: Grades, isSettled: boolean): Graded {
  const { predictions, workload } = task;
  const taught = taughtIn(task, pool);
  const exampleOfAll = exampleOf(task, grades, taught);
  const candidates = isSettled ? taught.filter(({ candidate }) => candidate) : taught;
  const example = candidates.length === taught.length ? exampleOfAll : exampleOf(task, grades, candidates);
  const news = (exampleOfAll?.fresh ?? []).map((index) => ({
    workload,
    candidate: taught[index],
    correct: exampleOfAll!.grades[index] === true,
  }));
  const late = isSettled ? news.filter(({ candidate }) => !candidate.candidate) : [];
  const isFirst = !isGraded(task);
  predictions.forEach((prediction, index) => (prediction.joined ||= grades[index] !== null));
  task.phase = isSettled ? 'settled' : 'unsettled';
  const models = taught.map(({ model }) => model);
  return {
    type: 'graded',
    isFirst,
    isSettled,
    isSelectionWrong: grades[selectedIndexOf(task)] === false,
    predictions,
    grades,
    models,
    news,
    late,
    example,
    exampleOfAll,
  };
}

/** A task that has its candidates and a grade, and no selection, is history. */
function* payForHistory(task: Task): Facts {
  if (!task.selection) yield { type: 'paid', for: 'history', calls: callsOf(task, task.predictions) };
}

export function* join(
  task: Task,
  resolved: ResolvedGrades,
  pool: Surroundings,
  isKnownComplete: boolean,
): Facts {
  const grades = resolved.map((grade) => grade && grade.correct);
  const hasNews = task.predictions.some(({ joined }, index) => !joined && grades[index] !== null);
  if (!hasNews && task.phase !== 'unsettled') return;
  if (hasFixedCandidates(task)) return yield takeNewGrades(task, pool, grades, true);

  const isComplete = isKnownComplete || looksComplete(task, pool, !grades.includes(null));
  if (task.phase === 'open' && isComplete) {
    fixCandidates(pool, task, task.predictions);
    yield* payForHistory(task);
    return yield takeNewGrades(task, pool, grades, true);
  }
  if (hasNews) {
    // Each model's own correction and scores change at once. What compares the models waits for `settle`.
    forecastUnsettled(pool, task);
    yield takeNewGrades(task, pool, grades, false);
  }
  if (isComplete) yield* settle(task, pool);
}

/** Fixes an unsettled task's candidates, so that they are learnt from together. */
export function* settle(task: Task, pool: Surroundings): Facts {
  const { predictions } = task;
  fixCandidates(pool, task, predictions);
  task.phase = 'settled';
  yield* payForHistory(task);
  const grades = gradesOf(task).map((grade) => grade && grade.correct);
  const taught = taughtIn(task, pool);
  const example = exampleOf(task, grades, taught, true);
  yield { type: 'settled', predictions, grades, example, models: taught.map(({ model }) => model) };
}

// What each fact adds to a pool's counts, scores and drift test.
import { countCorrectAnswer, isGradedBySpelling, type Paid, type Reviewed } from '#core';
import type { EventContext } from '../event-context';
import type { Fact, Graded, Served, Settled } from '../life/facts';
import { answersOf, type StoredGrade, type Task } from '../life/task';
import { watchTask } from '../monitoring/drift';
import { countGrade, countJudgement, countVerdict } from '../monitoring/graders';
import { addGradedSelection, addSelection } from '../monitoring/grading-rates';
import { noteLiveOutcome, noteModelOutcome } from '../monitoring/live-scores';
import { scorePicks } from '../monitoring/scoreboard';
import { scorePrediction } from '../monitoring/scores';
import type { Pool } from '../storage/pool';
import { pushResult, replaceResult } from '../storage/ring-buffer';
import { distrustEvidence } from './gating';
import { countDrop, notePrediction } from './models';

/** It is a whole task, or the field that stands for its document. */
const isIndependent = ({ path, isLead }: Task): boolean => path === undefined || isLead === true;

function countCorrect({ record }: Pool, { predictions }: Task, grade: StoredGrade): void {
  const correct = answersOf(grade);
  if (correct.length === 0 || predictions.length === 0) return;
  countCorrectAnswer(
    record.forms,
    predictions.filter(({ answer }) => correct.includes(answer!)).length / predictions.length,
  );
}

function countSelection(pool: Pool, task: Task, { selection, replaced }: Served): void {
  const { abstentions } = pool.record;
  if (!replaced) task.selectionIndex = pushResult(abstentions, selection.abstained);
  else if (task.selectionIndex !== null) replaceResult(abstentions, task.selectionIndex, selection.abstained);
  addSelection(pool.record, selection, replaced);
}

/** Returns what the calls have added to the spend. */
export function countSpend(
  { record }: Pool,
  task: Task,
  { candidates, costs, counted }: Paid['calls'],
  charges: readonly number[],
): number {
  candidates.forEach(({ model: name }, index) => {
    const prediction = costs[index] === null && task.predictions.find((each) => each.model === name);
    if (prediction && charges[index] > 0) prediction.assumedCost = charges[index];
    const model = record.models.get(name);
    if (!model) return;
    model.calls += Number(counted?.[index] === undefined);
    model.spend = Math.max(0, model.spend + charges[index]);
  });
  return charges.reduce((sum, each) => sum + each, 0);
}

function noteSettledModels({ record }: Pool, { models }: Graded | Settled): void {
  for (const name of models) record.models.get(name)!.lastSettled = record.settling.tasks;
}

function countGrades(pool: Pool, task: Task, fact: Graded, isScored: boolean, context: EventContext): void {
  const { record } = pool;
  if (fact.isFirst) {
    record.counts.open -= 1;
    record.counts.graded += 1;
    if (fact.isSettled) record.settling.tasks += 1;
  }
  if (fact.isSettled) noteSettledModels(pool, fact);
  if (!context.imported) noteLiveOutcome(record.live, fact.isFirst, context.clock);
  for (const { candidate, correct } of fact.news) {
    const { model: name, confidence, calibrated } = candidate;
    const model = record.models.get(name)!;
    if (!context.imported) noteModelOutcome(record, model, context.clock);
    const sample = { confidence, calibrated: calibrated!, correct };
    if (isScored) scorePrediction(pool, { name, model, workload: task.workload }, sample, context);
  }
  if (!fact.isSettled || !isScored) return;
  if (fact.exampleOfAll && isIndependent(task)) watchTask(pool, task.sequence, fact.exampleOfAll, context);
  scorePicks(pool, task, fact.grades);
}

function countReview(pool: Pool, task: Task, fact: Reviewed): void {
  countVerdict(pool, task, fact);
  if (fact.replaced !== null) return;
  addGradedSelection(pool.record, task.selection!);
  if (task.gated?.review && isIndependent(task)) pool.reviews.done += 1;
}

/** Call once the pool's model has had the fact. */
export function book(
  pool: Pool,
  task: Task,
  fact: Exclude<Fact, { type: 'amended' }>,
  isScored: boolean,
  context: EventContext,
): void {
  const { counts, settling } = pool.record;
  switch (fact.type) {
    case 'paid':
      return;
    case 'predicted':
      return notePrediction(pool, fact.prediction, context);
    case 'overtaken':
      settling.outOfOrderAt = context.clock;
      return;
    case 'repeated':
      context.eventCounts.duplicates += 1;
      return;
    case 'conflicted':
      counts.conflicts += 1;
      context.eventCounts.conflicts += 1;
      return;
    case 'dropped':
      return countDrop(pool, context);
    case 'served':
      return countSelection(pool, task, fact);
    case 'graded':
      return countGrades(pool, task, fact, isScored, context);
    case 'settled':
      settling.tasks += 1;
      noteSettledModels(pool, fact);
      if (fact.example && isIndependent(task)) watchTask(pool, task.sequence, fact.example, context);
      return scorePicks(pool, task, fact.grades);
    case 'reviewed':
      return countReview(pool, task, fact);
    case 'gradeGiven':
      countCorrect(pool, task, fact.grade);
      return countGrade(pool, task, fact.grade);
    case 'judged':
      pool.record.heedsSpelling ||= fact.now.opinions.some(
        ({ isAdvisory, grades }) =>
          !isAdvisory &&
          isGradedBySpelling(
            task.predictions,
            grades.map((grade) => grade && grade.correct),
          ),
      );
      if (countJudgement(pool, task, fact.before, fact.now)) distrustEvidence(pool, 'judge', context);
  }
}

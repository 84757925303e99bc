// Counts what each grader says, and how that compares with the reviewers.
import { estimateOf, type Reviewed, useItem } from '#core';
import { type Opinion, selectedIndexOf } from '../life/grading';
import type { Judgement } from '../life/judgement';
import type { StoredGrade, Task } from '../life/task';
import { type Agreement, type Grader, newGrader } from '../storage/graders';
import { type Pool, saveGraders } from '../storage/pool';
import { watchJudge } from './judge-watch';

const MOST_SOURCES = 64;
const MOST_UNKNOWN_MODELS = 8;
/** The counts of the latest grades span about 500. */
const DECAY = 0.998;

export function countGrade(pool: Pool, task: Task, { source, model }: StoredGrade): void {
  const { graders, record } = pool;
  const { lately } = graders;
  const now = ++graders.grades;
  useItem(graders.sources, source ?? '', { now, limit: MOST_SOURCES }, newGrader).grades += 1;
  for (const kind of Object.keys(lately) as (keyof typeof lately)[]) lately[kind] *= DECAY;
  lately.grades += 1;
  if (task.queue === 'early') lately.withoutTask += 1;
  else if (model !== null && !record.models.has(model))
    useItem(graders.unknownModels, model, { now, limit: MOST_UNKNOWN_MODELS }, (use) => ({ use }));
  saveGraders(pool);
}

/** For a task whose grades came before its first prediction. */
export function countMatch(pool: Pool, { grades }: Task): void {
  const { lately } = pool.graders;
  lately.withoutTask = Math.max(0, lately.withoutTask - grades.length);
  saveGraders(pool);
}

/** A source may be a person's name, so one that graded only an erased task goes with it. */
export function forgetGrades(pool: Pool, { grades }: Task): void {
  const { sources } = pool.graders;
  for (const { source } of grades) {
    const grader = sources.get(source ?? '');
    if (grader && --grader.grades <= 0) sources.delete(source ?? '');
    saveGraders(pool);
  }
}

export function countVerdict(
  { graders: { lately } }: Pool,
  { gated, grades }: Task,
  { replaced }: Reviewed,
): void {
  if (replaced === true && grades.some(({ revision }) => revision > 0)) lately.corrected += 1;
  if (replaced === null && gated && !gated.abstained) lately[gated.review ? 'sampled' : 'unsampled'] += 1;
}

function addAgreements({ graders }: Pool, { agreements, isOverturned }: Judgement, sign: 1 | -1): void {
  // A source may have made room for another since it was counted, and the settings may have changed.
  const add = (sum: number, term: number): number => Math.max(0, sum + sign * term);
  for (const [source, terms] of agreements) {
    const sums = graders.sources.get(source ?? '')?.agreement;
    if (sums)
      for (const kind of Object.keys(terms) as (keyof Agreement)[]) sums[kind] = add(sums[kind], terms[kind]);
  }
  const { confirmations } = graders;
  confirmations.decided = add(confirmations.decided, Number(isOverturned !== null));
  confirmations.overturned = add(confirmations.overturned, Number(isOverturned === true));
}

function extendRun(grader: Grader, { grades }: Opinion): void {
  const says = (correct: boolean): number => Number(grades.some((grade) => grade?.correct === correct));
  const step = says(true) - says(false);
  const goesOn = step * grader.run > 0;
  grader.turns += Number(!goesOn && grader.tasks > 0);
  grader.tasks += 1;
  grader.run = goesOn ? grader.run + step : step;
}

/** Returns whether an advisory grader has begun to fail many more of the accepted answers. */
export function countJudgement(pool: Pool, task: Task, before: Judgement, now: Judgement): boolean {
  const { gate } = pool.reviews;
  addAgreements(pool, before, -1);
  addAgreements(pool, now, 1);
  let isAlarmed = false;
  for (const opinion of now.opinions) {
    const grader = pool.graders.sources.get(opinion.source ?? '');
    const hasSpoken = ({ source, grades }: Opinion): boolean =>
      source === opinion.source && grades.some(Boolean);
    if (!grader || !hasSpoken(opinion) || before.opinions.some(hasSpoken)) continue;
    // A document counts once in a run of verdicts and for the judge's alarm.
    if (task.path !== undefined && !task.isLead) continue;
    extendRun(grader, opinion);
    const verdict =
      opinion.isAdvisory && task.gated?.abstained === false && opinion.grades[selectedIndexOf(task)];
    if (!verdict) continue;
    const traffic = { selections: gate.selections, acceptedShare: estimateOf(gate.tally).acceptedShare ?? 0 };
    isAlarmed = watchJudge(grader.watch, verdict.correct, traffic) || isAlarmed;
  }
  saveGraders(pool);
  return isAlarmed;
}

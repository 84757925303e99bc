// What a reader of the figures should know about the log that they come from.
import { assumedConfidence, countAnswers, type FormFault, formFaults, noFormCounts } from '#core';
import { counted, quoted } from '#offline/report';
import type { Costs } from './costs/study';
import { type Log, NONE, NOT_GRADED, rowsOfTask } from './log/log';
import type { Run } from './replay/replay';
import type { Scenario } from './replay/scenario';
import type { Stream } from './replay/stream';
import { MAX_SLICES } from './score/slice';

/** The tasks on which one answer is graded both right and wrong. */
function contradictoryTasks({ rows, predictions, taskIds, answers }: Log): string[] {
  const seenIn = new Int32Array(answers.length).fill(NONE);
  const gradeSeen = new Int8Array(answers.length);
  const tasks = new Set<number>();
  for (let i = 0; i < predictions.length; i++) {
    const row = predictions[i];
    const answer = rows.answer[row];
    if (answer === NONE || rows.grade[row] === NOT_GRADED) continue;
    if (seenIn[answer] === rows.task[row] && gradeSeen[answer] !== rows.grade[row]) tasks.add(rows.task[row]);
    seenIn[answer] = rows.task[row];
    gradeSeen[answer] = rows.grade[row];
  }
  return [...tasks].map((task) => taskIds[task]);
}

const FORM_ADVICE: Partial<Record<FormFault, string>> = {
  'sentences-never-agree':
    'The answers are long and hardly ever equal, so no model supports another. Say --match text.',
  'objects-never-agree':
    'The answers are objects and hardly ever equal, so no model supports another. Say --by-field.',
  'never-alike':
    'No two answers share any wording, so --match text adds nothing. It needs the answers themselves, or a column "likeness".',
};
const MOST_TASKS_SURVEYED = 2000;

/** What to do about answers that the log's rule cannot compare. */
export function adviceOnAnswers(log: Log): string[] {
  if (log.forms.size === 0 || log.fields) return [];
  const counts = noFormCounts();
  for (let task = 0; task < log.taskCount; task += Math.ceil(log.taskCount / MOST_TASKS_SURVEYED)) {
    const candidates = Array.from(rowsOfTask(log, task), (row) => ({
      model: '',
      confidence: null,
      answer: log.answers[log.rows.answer[row]] ?? null,
      wording: log.wordings?.[row],
    }));
    countAnswers(counts, log.forms.get(task), candidates);
  }
  const advice = formFaults(counts, { match: log.wordings ? 'text' : 'normalized', byField: false }).flatMap(
    (fault) => FORM_ADVICE[fault] ?? [],
  );
  return advice.length === 0 && counts.object > counts.tasks / 2
    ? [
        'The answers are objects, and are compared whole. To select and accept each field by itself, say --by-field.',
      ]
    : advice;
}

export function caveatsOf(
  { log, taskOfStep, episodes, history }: Stream,
  run: Run,
  scenario: Scenario,
): string[] {
  const { delay, feedback, reviewRate } = scenario;
  const notes: string[] = [];
  if (log.answers.length === 0 && log.models.length > 1) {
    notes.push('The log has no answers, so no model agrees with another, and there is no majority vote.');
  }
  const unstated = log.predictions.reduce(
    (sum, row) => sum + Number(Number.isNaN(log.rows.confidence[row])),
    0,
  );
  if (unstated > 0) {
    notes.push(
      `No confidence is stated for ${counted(unstated, 'prediction')}. The raw vote, margin and the baselines ` +
        `count each as ${assumedConfidence({ confidence: null })}. The scores of the stated confidence leave them out, and all others include them.`,
    );
  }
  const contradictory = contradictoryTasks(log);
  if (contradictory.length > 0) {
    notes.push(
      `Equal answers have different grades on ${counted(contradictory.length, 'task')}, such as ` +
        `${quoted(contradictory[0])}. If the answer column holds the right answer and not the model's, ` +
        'say --column answer=NAME; if case or spacing matters, say --match exact.',
    );
  }
  const { fairSample } = log;
  if (fairSample) {
    const size = fairSample.reduce((sum, each) => sum + each, 0);
    notes.push(
      `Every grade can be learnt, but only the ${counted(size, 'task')} of the log's review sample are scored, since the others were graded for being doubtful.`,
    );
  }
  const ungraded = new Set(
    taskOfStep.filter((task, step) => fairSample?.[task] !== 0 && run.outcome[step] === NOT_GRADED),
  ).size;
  if (ungraded > 0) {
    notes.push(
      `The selected answer is not graded on ${counted(ungraded, 'task')}. Each method's accuracy leaves out ` +
        'its ungraded selections, and is biased if grading depended on the answer.',
    );
  }
  if (delay > 0 && delay >= episodes[0].tasks.length - history - 1) {
    notes.push(`With --delay ${delay}, no outcome arrives in time to be of use.`);
  }
  if (reviewRate !== null && reviewRate < 1 && (feedback === 'all' || feedback === 'chosen')) {
    notes.push(
      'As in a pool, the grade of an accepted answer outside the review sample is not learnt. ' +
        'If every task gets graded, say --review-rate 1.',
    );
  }
  if (Math.max(log.models.length, log.workloads.length) > MAX_SLICES) {
    notes.push(`Only the ${MAX_SLICES} largest models and workloads have figures of their own.`);
  }
  return notes;
}

export function costCaveatsOf(
  { log, taskOfStep }: Stream,
  costs: Costs | null,
  { budget }: Scenario,
): string[] {
  if (!costs) return [];
  const { cost } = log.rows;
  const notes: string[] = [];
  const unpriced = log.predictions.reduce((sum, row) => sum + Number(!cost || Number.isNaN(cost[row])), 0);
  if (!cost)
    notes.push('The log has no usable costs, so a call costs 1 and the budget is a number of calls.');
  else if (unpriced > 0)
    notes.push(
      `No cost is stated for ${counted(unpriced, 'prediction')}. Each counts at its model's mean cost, or at the dearest model's if it has none.`,
    );
  if (costs.tasks < taskOfStep.length) {
    notes.push(
      `The sweep of budgets plays ${counted(costs.tasks, 'task')}, evenly spaced. --budget plays them all.`,
    );
  }
  if (budget !== null) {
    notes.push(
      'Every method but best-single sees only the answers that the cascade asked for. ' +
        'The scores of confidence, and those by model, are of those answers.',
    );
  }
  return notes;
}

// The order in which an example reaches the parts of the state. Each part learns before those that it reads from.
import type { Candidate, LateExample, Task, TrainingExample } from '../method';
import { type AnswerGrades, answerGradesOf, countKnown, evidenceOfEach } from './answer-grades';
import { mixedChances } from './assess';
import { decayedLead, leadGained, likeliest } from './best-model-fallback';
import { learnCorrection } from './correction';
import { featuresOf, type TaskFeatures } from './features';
import { addProcessNoise } from './filter';
import { inferOutcomes } from './inference';
import { prepareLikeness } from './likeness';
import { learnLink, learnLogit } from './link';
import { learnOneRight } from './one-right';
import { learnOverlap, provedExclusive } from './overlap';
import type { JointParameters } from './parameters';
import { learnSeveralRight } from './several-right';
import { addGrade, decayShiftSignal, extraProcessNoise } from './shift-signal';
import { noteSignals, prepareSignals } from './signals';
import { assignSlot, type JointState, noteUngraded, servingOf } from './state';
import { linkFor, prepareLinks, subsetOf } from './subsets';
import { addToRecord } from './track-record';
import { prepareUnstated } from './unstated';
import { advanceWorkload, prepareWorkload } from './workloads';

export function learn(parameters: JointParameters, state: JointState, example: TrainingExample): void {
  const { candidates, grades, fresh, importance = 1 } = example;
  // Whether a task was graded depends on all its candidates. Only the parts that see fewer need the importance.
  const weight = example.weight * (candidates.length > 1 ? importance : 1);
  const known = countKnown(grades);
  // Time passes once for a task, and outcomes are inferred once, however many examples its grades come in.
  const opensTask = known === fresh.length;
  if (opensTask) state.tasks += 1;
  const slots = prepare(
    parameters,
    state,
    example,
    fresh.map((index) => candidates[index]),
  );
  const serving = servingOf(parameters, state);
  const task = featuresOf(parameters, serving, example);
  const answerGrades = answerGradesOf(task.answers, example);
  const compared = candidates.length > 1;
  const inferred =
    opensTask && known < grades.length && task.closest === 0 && provedExclusive(parameters, state.overlap)
      ? inferOutcomes(parameters, serving.oneRight, task, answerGrades, grades)
      : [];
  const outcomes = fresh.map((i) => ({ candidate: i, outcome: Number(grades[i]) }));
  outcomes.push(...inferred);
  const evidence = evidenceOfEach(parameters, known + inferred.length);

  if (opensTask) decayShiftSignal(parameters, state.shiftSignal);
  for (const { candidate, outcome } of outcomes) {
    addGrade(state.shiftSignal, task.candidates[candidate].chance, outcome, evidence, weight);
  }
  if (opensTask) advanceOneTask(parameters, state, example);

  const soft: (number | null)[] = grades.map((grade) => (grade === null ? null : Number(grade)));
  for (const { candidate, outcome } of inferred) soft[candidate] = outcome;
  if (!soft.includes(null)) learnSubset(parameters, state, { ...example, weight }, soft as number[]);
  if (compared)
    learnAnswers(parameters, state, task, answerGrades, mixedChances(parameters, serving, task), example);
  // Unequal weights bend the link, which would move a model's mean unless its correction made up for it.
  const link = importance === 1 ? undefined : state.calibratedLink.mean;
  for (const { candidate, outcome } of outcomes) {
    const { corrected } = task.candidates[candidate];
    if (grades[candidate] !== null)
      noteSignals(parameters, state.signals, candidates[candidate], corrected, outcome, weight);
    learnLogit(state.calibratedLink, parameters.calibratedLink, corrected, outcome, weight * evidence);
    learnCorrection(
      parameters.correction,
      state.correction,
      task.candidates[candidate],
      outcome,
      weight * evidence,
      link,
    );
  }
  for (const i of fresh) addToRecord(parameters, state.records, slots[i], Number(grades[i]), weight);
  if (!opensTask || outcomes.length === grades.length) return;
  const ungraded = grades.map((grade) => grade === null);
  for (const { candidate } of inferred) ungraded[candidate] = false;
  for (let i = 0; i < grades.length; i++)
    if (ungraded[i]) noteUngraded(parameters, state, example.workload, candidates[i].model);
}

/** Makes the weights that are about to learn, and returns the candidates' slots. */
function prepare(
  parameters: JointParameters,
  state: JointState,
  { workload, candidates }: Task,
  graded: readonly Candidate[],
): number[] {
  prepareLinks(parameters, state.links, candidates.length);
  prepareWorkload(parameters, state, { workload, candidates }, state.tasks);
  prepareLikeness(parameters, state.likeness, candidates);
  for (const candidate of graded) {
    prepareSignals(parameters, state.signals, candidate, state.tasks);
    if (candidate.confidence === null) prepareUnstated(parameters, state.unstated, candidate.model);
  }
  return candidates.map(({ model }) => assignSlot(parameters, state, model));
}

function learnSubset(
  parameters: JointParameters,
  state: JointState,
  { workload, candidates, weight }: TrainingExample,
  outcomes: readonly number[],
): void {
  const subset = subsetOf(candidates.length, state.tasks);
  if (!subset) return;
  const serving = servingOf(parameters, state);
  const task = featuresOf(parameters, serving, {
    workload,
    candidates: subset.map((index) => candidates[index]),
  });
  const answerGrades = task.answers.map(({ supporters }) => ({
    outcome: supporters.reduce((sum, supporter) => sum + outcomes[subset[supporter]], 0) / supporters.length,
    fresh: true,
  }));
  const link = linkFor(state.links, subset.length);
  addProcessNoise(link, parameters.link, 1, 0);
  learnLink(parameters, link, mixedChances(parameters, serving, task), answerGrades, weight);
}

function advanceOneTask(
  parameters: JointParameters,
  state: JointState,
  { workload, candidates, fields = 1 }: TrainingExample,
): void {
  const tasks = 1 / fields;
  // One hard document looks like a shift, since its fields go wrong together.
  const extraNoise = tasks * tasks * extraProcessNoise(parameters, state.shiftSignal);
  advanceWorkload(parameters, state, { workload, candidates }, { tasks, extraNoise });
  addProcessNoise(state.correction, parameters.correction, tasks, extraNoise);
  addProcessNoise(state.calibratedLink, parameters.calibratedLink, tasks, extraNoise);
  if (candidates.length === 1) return;
  addProcessNoise(state.oneRight, parameters.oneRight, tasks, extraNoise);
  addProcessNoise(state.severalRight, parameters.severalRight, tasks, extraNoise);
  addProcessNoise(linkFor(state.links, candidates.length), parameters.link, tasks, extraNoise);
  state.lead = decayedLead(parameters, state.lead);
}

function learnAnswers(
  parameters: JointParameters,
  state: JointState,
  task: TaskFeatures,
  answerGrades: AnswerGrades,
  chances: readonly number[],
  { weight, fields = 1 }: TrainingExample,
): void {
  state.lead += weight * leadGained(answerGrades[likeliest(chances)], answerGrades[task.bestModelAnswer]);
  learnLink(parameters, linkFor(state.links, task.candidates.length), chances, answerGrades, weight / fields);
  learnOverlap(parameters, state.overlap, task, answerGrades, state.severalRight.mean, weight);
  learnOneRight(parameters, state.oneRight, task, answerGrades, weight);
  learnSeveralRight(parameters, state.severalRight, task, answerGrades, weight);
}

export function learnLate(
  parameters: JointParameters,
  state: JointState,
  { workload, candidate, correct, weight }: LateExample,
): void {
  const alone = { workload, candidates: [candidate] };
  const [slot] = prepare(parameters, state, alone, alone.candidates);
  addProcessNoise(state.correction, parameters.correction, 1 / state.slots.size, 0);
  addProcessNoise(state.calibratedLink, parameters.calibratedLink, 1 / state.slots.size, 0);
  const [features] = featuresOf(parameters, servingOf(parameters, state), alone).candidates;
  const { corrected } = features;
  noteSignals(parameters, state.signals, candidate, corrected, Number(correct), weight);
  learnLogit(state.calibratedLink, parameters.calibratedLink, corrected, Number(correct), weight);
  learnCorrection(parameters.correction, state.correction, features, Number(correct), weight);
  addToRecord(parameters, state.records, slot, Number(correct), weight);
}

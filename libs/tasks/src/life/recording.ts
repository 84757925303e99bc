// Writes predictions and grades on their task. Where two have the same identity, the first one stands.
import { compareCodePoints } from '#core';
import { compareDetails, type Details, detailsOf, isAdvisory, LIMITS } from '#core/schema';
import { type Digests, digestUnder, type EventOf, spellingUnder, type TaskEvent } from '#formats';
import type { Facts, Note, Surroundings } from './facts';
import { forecastAlone } from './forecasts';
import {
  type Answers,
  type Conflict,
  drawOf,
  hasFixedCandidates,
  isAbsent,
  isVague,
  type StoredGrade,
  type StoredPrediction,
  type Task,
} from './task';

const CONFLICTS_PER_TASK = 32;
/** Enough for four sources to grade every candidate, the selection and the correct answer. */
const GRADES_PER_TASK = 4 * (LIMITS.candidatesPerTask + 2);

const REPEATED: Note = { type: 'repeated' };
export const AMENDED: Note = { type: 'amended' };
const DROPPED: Note = { type: 'dropped' };

export type Stated = EventOf<'predicted'>['predictions'][number];

export function answerOf(
  { match }: Task,
  { digestKey }: TaskEvent,
  digests: Digests | undefined,
): string | null {
  return digestUnder(match, digests, digestKey);
}

function correctAnswersOf(
  task: Task,
  event: TaskEvent,
  {
    correctAnswer,
    otherAnswers,
  }: Pick<EventOf<'graded'>['grades'][number], 'correctAnswer' | 'otherAnswers'>,
): Answers {
  if (!otherAnswers) return { answer: answerOf(task, event, correctAnswer) };
  const all = [correctAnswer, ...otherAnswers].flatMap((digests) => answerOf(task, event, digests) ?? []);
  const [answer = null, ...others] = [...new Set(all)].sort();
  return others.length === 0 ? { answer } : { answer, otherAnswers: others };
}

function haveSameAnswers(a: Answers, b: Answers): boolean {
  return a.answer === b.answer && a.otherAnswers?.join() === b.otherAnswers?.join();
}

function addConflict({ conflicts }: Task, conflict: Conflict): Note {
  const repeats = (known: Conflict): boolean =>
    known.model === conflict.model &&
    haveSameAnswers(known, conflict) &&
    known.confidence === conflict.confidence &&
    known.correct === conflict.correct &&
    known.source === conflict.source &&
    known.revision === conflict.revision &&
    compareDetails(known, conflict) === 'same' &&
    compareDetails(conflict, known) === 'same';
  if (conflicts.some(repeats)) return REPEATED;
  if (conflicts.length < CONFLICTS_PER_TASK) conflicts.push(conflict);
  return { type: 'conflicted' };
}

export function predictionConflict(
  task: Task,
  lost: Pick<StoredPrediction, 'model' | 'answer' | 'confidence'> & Details,
): Note {
  const { model, answer, confidence } = lost;
  return addConflict(task, {
    model,
    answer,
    confidence,
    correct: null,
    revision: 0,
    source: null,
    ...detailsOf(lost),
  });
}

/** How a prediction that came again relates to the one that stands. */
export function relationOf(
  task: Task,
  event: TaskEvent,
  earlier: StoredPrediction,
  stated: Stated,
): ReturnType<typeof compareDetails> {
  const isOnlyCost =
    event.type === 'predicted' &&
    stated.cost !== undefined &&
    stated.confidence === null &&
    !stated.answer &&
    !stated.signals;
  if (isOnlyCost) return compareDetails({ cost: earlier.cost }, stated);
  const isAlike =
    earlier.confidence === stated.confidence && earlier.answer === answerOf(task, event, stated.answer);
  return isAlike ? compareDetails(earlier, stated) : 'different';
}

interface Added {
  note: Note;
  /** The model's prediction. Undefined if the task has no room for it. */
  standing?: StoredPrediction;
}

export function addPrediction(task: Task, event: TaskEvent, stated: Stated): Added {
  const { predictions } = task;
  const { model, confidence } = stated;
  const answer = answerOf(task, event, stated.answer);
  const details = detailsOf(stated);
  const standing = predictions.find((prediction) => prediction.model === model);
  if (standing) {
    const relation = relationOf(task, event, standing, stated);
    if (relation === 'same') return { standing, note: REPEATED };
    if (relation !== 'adding') return { standing, note: predictionConflict(task, { ...stated, answer }) };
    Object.assign(standing, details);
    return { standing, note: AMENDED };
  }
  if (predictions.length >= LIMITS.candidatesPerTask) return { note: DROPPED };
  const prediction = {
    model,
    confidence,
    answer,
    candidate: false,
    round: null,
    calibrated: null,
    probability: null,
    marginForecast: null,
    joined: false,
    isAbsent: isAbsent(answer),
    spelling: spellingUnder(task.match, stated.answer),
    ...details,
  };
  let place = predictions.length;
  while (place > 0 && compareCodePoints(predictions[place - 1].model, model) > 0) place--;
  if (place === predictions.length) predictions.push(prediction);
  else predictions.splice(place, 0, prediction);
  return { note: { type: 'predicted', prediction }, standing: prediction };
}

/** A cost that comes after the task's selection was spent on it all the same. */
function* payLate(task: Task, prediction: StoredPrediction, { imported }: Surroundings): Facts {
  const { cost, round, assumedCost = 0 } = prediction;
  if (!task.selection || cost === undefined || imported) return;
  const counted = [round === null ? undefined : assumedCost];
  prediction.assumedCost = round === null ? cost : undefined;
  yield {
    type: 'paid',
    for: 'further',
    calls: { workload: task.workload, candidates: [prediction], costs: [cost], counted },
  };
}

/** A task keeps one comparison of its answers: the latest that covers more of them, or that a selection went by. */
export function noteWording(task: Task, event: TaskEvent, given: readonly Stated[]): void {
  const compared = given.filter((stated) => {
    const known = stated.wording && task.predictions.find(({ model }) => model === stated.model);
    return known && known.answer === answerOf(task, event, stated.answer);
  });
  const isWider = compared.length > task.predictions.filter(({ wording }) => wording).length;
  if (compared.length < 2 || !(isWider || (event.type === 'selected' && !task.selection))) return;
  for (const prediction of task.predictions)
    prediction.wording = compared.find(({ model }) => model === prediction.model)?.wording;
}

export function* recordPredictions(task: Task, event: EventOf<'predicted'>, pool: Surroundings): Facts {
  // The gate keeps a selection under the workload that it was served for.
  if (event.workload !== undefined && task.workload === null && !drawOf(task)) {
    task.workload = event.workload;
    yield AMENDED;
  }
  const before = task.predictions.length;
  for (const stated of event.predictions) {
    const { note, standing } = addPrediction(task, event, stated);
    yield note;
    if (standing && (note === AMENDED || note.type === 'predicted')) yield* payLate(task, standing, pool);
    if (standing && hasFixedCandidates(task)) forecastAlone(pool, task, standing);
  }
  if (task.predictions.length === before) return;
  task.form ??= event.form;
  noteWording(task, event, event.predictions);
  task.sentTogether = before === 0 && task.predictions.length > 1;
  if (task.grades.length > 0) yield { type: 'overtaken' };
}

const keysIn = ({ correctFields, rightFields, wrongFields = [] }: StoredGrade): string | undefined =>
  (correctFields?.map(({ key }) => key) ?? (rightFields && [...rightFields, ...wrongFields]))?.sort().join();

export function addGrade(task: Task, grade: StoredGrade, ofAnySource = false): Note {
  const { grades } = task;
  const { model, answer, otherAnswers, correct, revision, source } = grade;
  const place = grades.findIndex(
    (each) =>
      (ofAnySource || each.source === source) &&
      each.model === model &&
      (each.answer === null) === (answer === null) &&
      keysIn(each) === keysIn(grade),
  );
  if (place < 0) {
    if (grades.length >= GRADES_PER_TASK) return DROPPED;
    grades.push(grade);
    return { type: 'gradeGiven', grade };
  }
  const earlier = grades[place];
  if (earlier.revision > revision) return REPEATED;
  if (
    earlier.revision < revision ||
    (earlier.isAdvisory && !grade.isAdvisory) ||
    (isVague(earlier) && grade.wrongFields)
  ) {
    // A verdict that has been counted stays a reviewer's, so that its correction is counted too.
    grades[place] = { ...grade, isAdvisory: grade.isAdvisory && earlier.isAdvisory };
    return AMENDED;
  }
  const isSame = earlier.correct === correct && haveSameAnswers(earlier, grade);
  if (isSame && (!grade.wrongFields || earlier.wrongFields?.join() === grade.wrongFields.join()))
    return REPEATED;
  const answers = { answer, ...(otherAnswers && { otherAnswers }) };
  return addConflict(task, { model, ...answers, confidence: null, correct, revision, source });
}

/** Parallel to the event's. */
export function gradesIn(task: Task, event: EventOf<'graded'>, { record }: Surroundings): StoredGrade[] {
  return event.grades.map(({ wrongFields, rightFields, correctFields, ...given }) => ({
    model: given.model ?? null,
    ...correctAnswersOf(task, event, given),
    correct: given.correct ?? null,
    ...(wrongFields && { wrongFields, rightFields }),
    ...(correctFields && {
      correctFields: correctFields.map((field) => ({
        key: field.key,
        ...correctAnswersOf(task, event, field),
        isBranch: field.isBranch === true,
      })),
    }),
    revision: given.revision ?? 0,
    source: given.source ?? null,
    keyId: event.keyId ?? null,
    isAdvisory: isAdvisory(record.settings, given.source ?? null),
  }));
}

export function* recordGrades(task: Task, event: EventOf<'graded'>, pool: Surroundings): Facts {
  if (task.grades.length === 0 && pool.record.heedsSpelling) task.heedsSpelling = true;
  for (const [index, grade] of gradesIn(task, event, pool).entries())
    yield addGrade(task, grade, event.grades[index].ofAnySource);
}

// What happened to a task, in sentences. They rest only on what was recorded with it, so they never change.
import type { TaskView } from '#api';
import { counted, listed, percent } from '../format';
import { type Answer, answerOf, isCorrected } from './answers';

/** Sums that differ by less are a tie, whatever the order of their terms. */
const TIE = 1e-9;
const ALIKE = 0.5;

const mention = ({ supporters }: Answer): string => `the ${answerOf(supporters)}`;
const sentence = (text: string): string => text[0].toUpperCase() + text.slice(1);

/** With as many digits as it takes to tell them apart. */
function apart(a: number, b: number): [string, string] {
  const digits = [0, 1, 2].find((each) => percent(a, each) !== percent(b, each)) ?? 0;
  return [percent(a, digits), percent(b, digits)];
}

type Selection = NonNullable<TaskView['selection']>;

/** For an abstention whose answer did not matter. */
const CAUSES: Partial<Record<NonNullable<Selection['abstainedBecause']>, string>> = {
  'gate-shut': 'The gate was shut: the pool was accepting nothing.',
  degraded: "The pool's state was out of date, so it accepted nothing.",
  'pool-deleted': 'The pool had been deleted while it had an error target, so it accepted nothing.',
  'no-answer': 'No model had given an answer.',
};

export function headline({ selection, predictions, fields }: TaskView, answers: Answer[]): string {
  if (selection && fields) {
    const served = fields.flatMap((field) => field.selection ?? []);
    return `Accepted ${served.filter(({ abstained }) => !abstained).length} of ${counted(served.length, 'field')}.`;
  }
  if (!selection)
    return predictions.length === 0 ? 'No prediction has come yet.' : 'No selection was recorded.';
  const selected = answers.find(({ isSelected }) => isSelected);
  const choice = selected ? mention(selected) : `the answer of ${listed([selection.model])}`;
  const probability = selected?.probability ?? null;
  const chance = probability === null ? '' : `, ${percent(probability)} likely to be right`;
  return selection.abstained ? `Abstained. The best was ${choice}${chance}.` : `Selected ${choice}${chance}.`;
}

function aboutThreshold(
  { threshold, abstained, abstainedBecause }: Selection,
  { probability }: Answer,
): string[] {
  const cause = abstainedBecause && CAUSES[abstainedBecause];
  if (cause) return [cause];
  if (threshold === null) return abstained ? ["The pool's threshold was unknown."] : [];
  if (threshold === 0) return [];
  if (abstained && threshold === 1) return ['The threshold was 100%: the pool was accepting nothing.'];
  if (probability === null)
    return [`The threshold was ${percent(threshold)}, and margin gives no probability.`];
  const [reached, needed] = apart(probability, threshold);
  return [
    abstained
      ? `The threshold was ${needed}, so ${reached} was not enough.`
      : `The threshold was ${needed}, so it was accepted.`,
  ];
}

/** How a rival stood against the selected answer, by the figure that the method chose on. */
function against(rival: Answer, selected: Answer): string {
  if (rival.probability !== null && selected.probability !== null) {
    const [theirs, own] = apart(rival.probability, selected.probability);
    return `, but it was ${theirs} likely, against ${own}`;
  }
  const [theirs, own] = [rival.calibratedSum, selected.calibratedSum];
  return theirs === null || own === null || theirs > own
    ? ''
    : `, but its calibrated confidences added up to ${theirs.toFixed(2)}, against ${own.toFixed(2)}`;
}

function aboutLikeness({ predictions }: TaskView, { supporters }: Answer): string[] {
  const alike = predictions.filter(
    (each) =>
      !supporters.includes(each) && supporters.some(({ likeness }) => (likeness?.[each.model] ?? 0) >= ALIKE),
  );
  return alike.length > 0
    ? [`${listed(alike.map(({ model }) => model))} shared at least half of its wording.`]
    : [];
}

export function reasons(task: TaskView, answers: Answer[]): string[] {
  const { selection, predictions, status } = task;
  const selected = answers.find(({ isSelected }) => isSelected);
  if (task.fields) return [];
  if (!selection || !selected) {
    if (selection || predictions.length === 0) return [];
    return status === 'graded'
      ? ['These figures are what the pool would have said, with no look at the outcome.']
      : ['Its calibrated confidences are set by a selection, or by its first outcome.'];
  }
  const candidates = answers.reduce((sum, { supporters }) => sum + supporters.length, 0);
  const largest = (size: (answer: Answer) => number): Answer =>
    answers.reduce((best, each) => (size(each) > size(best) + TIE ? each : best), selected);
  const [commonest, loudest] = [
    largest(({ supporters }) => supporters.length),
    largest(({ statedSum }) => statedSum),
  ];
  const own = selected.supporters.find(({ model }) => model === selection.model)!;
  return [
    ...aboutThreshold(selection, selected),
    candidates === 1
      ? 'No other model answered.'
      : `${selected.supporters.length} of ${counted(candidates, 'model')} gave it.`,
    ...aboutLikeness(task, selected),
    ...(commonest !== selected
      ? [`${sentence(mention(commonest))} had more supporters${against(commonest, selected)}.`]
      : loudest !== selected
        ? [`Stated confidence alone would have chosen ${mention(loudest)}${against(loudest, selected)}.`]
        : []),
    own.correct === null
      ? selection.review
        ? 'It waits for a review.'
        : 'It has no grade yet.'
      : `It turned out ${own.correct ? 'right' : 'wrong'}${isCorrected(task, own) ? ', by a corrected grade' : ''}.`,
  ];
}

export function warnings(task: TaskView): string[] {
  const { selection, outcomes, conflicts, predictions } = task;
  const subject = (model: string | null): string => (model === null ? '' : ` for ${listed([model])}`);
  const answerIn = (group: number | null): string => {
    if (group === null) return 'no answer';
    const supporters = predictions.filter(({ answerGroup }) => answerGroup === group);
    return supporters.length > 0 ? `the ${answerOf(supporters)}` : 'another answer';
  };
  const claim = ({ kind, confidence, correct, answerGroup }: TaskView['conflicts'][number]): string => {
    if (kind === 'prediction')
      return `${confidence === null ? 'no confidence' : percent(confidence)}, ${answerIn(answerGroup)}`;
    if (correct === null) return answerIn(answerGroup);
    return correct ? 'right' : 'wrong';
  };
  return [
    ...(selection?.degraded
      ? ['The selection was degraded: its corrections were out of date or absent.']
      : []),
    ...(selection?.disputed ? ['A later selection chose another answer.'] : []),
    ...(outcomes.some(({ revision }) => revision > 0)
      ? [
          'A grade was corrected. The gate counts the new one, and the learners keep any that they had taken until a rebuild.',
        ]
      : []),
    ...outcomes.flatMap(({ model, notJoined }) =>
      notJoined === null ? [] : [`An outcome${subject(model)} has not joined. ${notJoined}`],
    ),
    ...conflicts.map(
      (conflict) =>
        `A conflicting ${conflict.kind}${subject(conflict.model)} (${claim(conflict)}) lost to the first.`,
    ),
  ];
}

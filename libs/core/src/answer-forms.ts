// Notices answers that the pool's rule cannot compare, such as sentences under `normalized`, and names the cure.
import { type Answer, isDocument, type MatchRule } from '#client/equal-answers';
import { type Candidate, likenessBetween } from './methods/method';
import { groupByAnswer } from './methods/vote';

export const ANSWER_FORMS = ['long', 'object'] as const;
export type AnswerForm = (typeof ANSWER_FORMS)[number];

const LONG_BYTES = 24;
/** The sums span about 500 tasks. */
const DECAY = 0.998;
const FEWEST_TASKS = 20;
/** Even wrong labels coincide more often than this. */
const SELDOM = 0.15;

export function formOf(answers: readonly (Answer | null | undefined)[]): AnswerForm | undefined {
  if (answers.some(isDocument)) return 'object';
  const isLong = (answer: unknown): boolean =>
    typeof answer === 'string' && Buffer.byteLength(answer) >= LONG_BYTES;
  return answers.some(isLong) ? 'long' : undefined;
}

/** Decayed sums over tasks. */
export interface FormCounts {
  tasks: number;
  long: number;
  object: number;
  /** Those with several answers: their number, the shares of their pairs that are equal, those compared as text, and those alike. */
  several: number;
  equal: number;
  compared: number;
  alike: number;
  /** Those with a correct answer: their number, and the shares of their answers that equal it. */
  checked: number;
  matched: number;
}

export function noFormCounts(): FormCounts {
  return {
    tasks: 0,
    long: 0,
    object: 0,
    several: 0,
    equal: 0,
    compared: 0,
    alike: 0,
    checked: 0,
    matched: 0,
  };
}

export function countAnswers(
  counts: FormCounts,
  form: AnswerForm | null | undefined,
  candidates: readonly Candidate[],
): void {
  for (const name of ['tasks', 'long', 'object', 'several', 'equal', 'compared', 'alike'] as const)
    counts[name] *= DECAY;
  counts.tasks += 1;
  if (form) counts[form] += 1;
  const given = candidates.filter(({ answer }) => answer !== null);
  if (!form || given.length < 2) return;
  const pairs = (size: number): number => size * (size - 1);
  counts.several += 1;
  counts.equal +=
    groupByAnswer(given).reduce((sum, { length }) => sum + pairs(length), 0) / pairs(given.length);
  counts.compared += Number(given.every(({ wording }) => wording));
  counts.alike += Number(
    given.some(
      (each) => each !== given[0] && (each.answer === given[0].answer || likenessBetween(given[0], each)),
    ),
  );
}

export function countCorrectAnswer(counts: FormCounts, shareEqual: number): void {
  counts.checked = counts.checked * DECAY + 1;
  counts.matched = counts.matched * DECAY + shareEqual;
}

export type FormFault =
  | 'sentences-never-agree'
  | 'objects-never-agree'
  | 'sentences-never-correct'
  | 'objects-never-correct'
  | 'not-compared'
  | 'never-alike'
  | 'no-objects';

export function formFaults(
  counts: FormCounts,
  { match, byField }: { match: MatchRule; byField: boolean },
): FormFault[] {
  const { tasks, long, object, several, equal, compared, alike, checked, matched } = counts;
  if (tasks < FEWEST_TASKS) return [];
  if (byField) return object < tasks / 2 ? ['no-objects'] : [];
  if (long + object < tasks / 2) return [];
  const kind = object > long ? 'objects' : 'sentences';
  const faults: FormFault[] =
    checked >= FEWEST_TASKS && matched < SELDOM * checked ? [`${kind}-never-correct`] : [];
  if (several < FEWEST_TASKS) return faults;
  if (match !== 'text') return equal < SELDOM * several ? [`${kind}-never-agree`, ...faults] : faults;
  if (compared < several / 2) return ['not-compared', ...faults];
  return alike < (SELDOM * several) / 3 ? ['never-alike', ...faults] : faults;
}

// Grading by the correct answer.
import { type Answer, comparableAnswer, type MatchRule } from '#client/equal-answers';
import { formOf } from '#core';
import { isMissing, type Origin } from '#offline/files';
import { counted, quoted, quotedList } from '#offline/report';
import { WARNING } from './doubts';
import { NOT_GRADED, RIGHT, WRONG } from './log';
import { nestedIn } from './nested-cells';

/** Any item of a list is right. So is the list itself, since the answer may be an array. */
export function acceptedAnswers(cell: string, nested: object | undefined): (Answer | null)[] {
  const list = nested ?? nestedIn(cell);
  return [nested ?? cell, ...(Array.isArray(list) ? (list as (Answer | null)[]) : [])];
}

function gradeByEquality(answer: string, accepted: readonly (Answer | null)[], match: MatchRule): number {
  const given = comparableAnswer(answer, match);
  const expected = accepted.map((each) => comparableAnswer(each, match));
  if (given !== null && expected.includes(given)) return RIGHT;
  // A list with nothing in it names no correct answer.
  const named = expected.length > 1 ? expected.slice(1) : expected;
  return named.every((each) => each === null || (each === '[]' && expected.length === 1))
    ? NOT_GRADED
    : WRONG;
}

/** Fewer wrong answers than this may be bad luck. */
const FEWEST_FOR_ONE_MODEL = 10;
const LONGEST_SEARCHED_ANSWER = 2000;

interface ModelRecord {
  right: number;
  wrong: number;
  /** Wrong answers that hold the correct one among other words. */
  wordy: number;
  /** Wrong answers that are long, and those that are objects. */
  long: number;
  objects: number;
  /** Wrong answers that are whole numbers one below the correct one, and one above. */
  below: number;
  above: number;
  example: string;
}

const WHOLE_NUMBER = /^\s*\d{1,3}(?:\.0)?\s*$/;

function isAmongWords(gold: string, answer: string): boolean {
  if (gold === '' || answer.length <= gold.length) return false;
  const end = answer.slice(-LONGEST_SEARCHED_ANSWER);
  const at = end.lastIndexOf(gold);
  return at >= 0 && !/[\p{L}\p{N}]/u.test((end[at - 1] ?? '') + (end[at + gold.length] ?? ''));
}

/** Grades a file's answers, and looks for signs that they are not written as the correct ones are. */
export class GoldGrader {
  private readonly records = new Map<string, ModelRecord>();

  constructor(
    private readonly origin: Origin,
    private readonly match: MatchRule,
  ) {}

  grade(model: string, answer: string, gold: string, nested: object | undefined, line: number): number {
    const accepted = acceptedAnswers(gold, nested);
    const grade = gradeByEquality(answer, accepted, this.match);
    if (grade === NOT_GRADED) return grade;
    let record = this.records.get(model);
    if (!record)
      this.records.set(
        model,
        (record = { right: 0, wrong: 0, wordy: 0, long: 0, objects: 0, below: 0, above: 0, example: '' }),
      );
    if (grade === RIGHT) record.right += 1;
    else {
      record.wrong += 1;
      record.example ||= `${quoted(answer)} against ${quoted(gold)} at ${this.origin.place(line)}`;
      record.objects += Number(answer.startsWith('{') && gold.startsWith('{'));
      record.long += Number(formOf([answer]) === 'long');
      const gap = WHOLE_NUMBER.test(answer) && WHOLE_NUMBER.test(gold) ? Number(answer) - Number(gold) : 0;
      if (Math.abs(gap) === 1) record[gap < 0 ? 'below' : 'above'] += 1;
      if (isAmongWords(gold.trim(), answer)) record.wordy += 1;
      const doubt = this.doubt(answer, gold, accepted);
      if (doubt) this.origin.tally(`graded wrong ${doubt}`, line);
    }
    return grade;
  }

  private doubt(answer: string, gold: string, accepted: readonly (Answer | null)[]): string | undefined {
    const { match } = this;
    if (answer.trim() === '') return 'for having no answer';
    if (match !== 'value' && gradeByEquality(answer, accepted, 'value') === RIGHT)
      return 'that --match value would grade right';
    if (gold.startsWith('{') && !answer.startsWith('{'))
      return 'against an object. Name its field, as in --column correct_answer=gold.text';
    if (isMissing(gold)) return 'against a correct answer such as "N/A". If there is none, leave it blank';
    if (/[|;,]| or /.test(gold) && gradeByEquality(answer, gold.split(/[|;]|, | or /), match) === RIGHT)
      return 'whose answer is a part of the correct one. To accept any part, write a list such as ["a", "b"]';
    return undefined;
  }

  warnings(): string[] {
    const records = [...this.records];
    const isAllWrong = records.every(([, { right }]) => right === 0);
    const neverRight = records.filter(
      ([, { right, wrong }]) => right === 0 && (isAllWrong || wrong >= FEWEST_FOR_ONE_MODEL),
    );
    const start = `${WARNING}${this.origin.name}:`;
    const advice = 'Write both in one form, name other columns with --column, or add a column "correct".';
    const total = (kind: 'right' | 'wrong' | 'long' | 'objects'): number =>
      records.reduce((sum, [, record]) => sum + record[kind], 0);
    if (total('long') >= Math.max(FEWEST_FOR_ONE_MODEL, 2 * total('right'), total('wrong') / 2)) {
      const cure =
        total('objects') > total('wrong') / 2
          ? 'They are objects, so say --by-field.'
          : 'A right one in other words is graded wrong. Add a column "correct" with a grade for each answer, and say --match text.';
      return [`${start} the answers are long, and seldom equal the correct answer. ${cure}`];
    }
    const shifted = records.filter(
      ([, { below, above, right, wrong }]) =>
        Math.max(below, above) > Math.max(2, right, wrong / 2, 2 * Math.min(below, above)),
    );
    if (shifted.length > 0) {
      const side = shifted[0][1].below > shifted[0][1].above ? 'below' : 'above';
      return [
        `${start} most wrong answers of ${quotedList(shifted.map(([model]) => model))} are one ${side} the correct answer. ` +
          'If one column counts from 0 and the other from 1, count both alike.',
      ];
    }
    if (neverRight.length > 0) {
      const whose = isAllWrong ? '' : ` of ${quotedList(neverRight.map(([model]) => model))}`;
      return [
        `${start} no answer${whose} ever equals the correct answer, so all are graded wrong, such as ${neverRight[0][1].example}. ${advice}`,
      ];
    }
    return records
      .filter(([, { wordy, wrong }]) => wordy >= Math.max(3, wrong / 4))
      .map(
        ([model, { wordy }]) =>
          `${start} ${counted(wordy, 'answer')} of ${quoted(model)} hold the correct answer among other words, and are graded wrong. ${advice}`,
      );
  }
}

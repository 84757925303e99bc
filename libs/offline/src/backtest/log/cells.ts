// What people write for "right", "wrong" and "total".
import { isMissing } from '#offline/files';
import { quoted } from '#offline/report';
import { columnFlag, shellWord } from './columns';
import { NOT_GRADED, RIGHT, WRONG } from './log';

/** The first cell of a row of totals. */
export const TOTAL = /^(?:grand )?(?:totals?|sum|average|mean):?$/i;

const GRADES = new Map<string, number>([
  ...'1 true t yes y correct right pass passed success ok ✓ ✔ ✅ wahr vrai verdadero ja oui'
    .split(' ')
    .map((word) => [word, RIGHT] as const),
  ...'0 false f no n incorrect wrong fail failed failure ✗ ✘ ❌ falsch faux falso nein non'
    .split(' ')
    .map((word) => [word, WRONG] as const),
]);

const plain = (cell: string): string =>
  cell
    .trim()
    .toLowerCase()
    .replace(/^(-?\d+)[.,]0*$/, '$1');

/** `ungraded` are the values that the user has said mean "no grade". */
export function isUngraded(cell: string, ungraded: readonly string[] = []): boolean {
  return ungraded.some((value) => plain(value) === plain(cell));
}

/** RIGHT, WRONG or NOT_GRADED; undefined for anything else, partial credit included. */
export function gradeOf(cell: string): number | undefined {
  if (cell === '1') return RIGHT;
  if (cell === '0') return WRONG;
  return isMissing(cell) ? NOT_GRADED : GRADES.get(plain(cell));
}

const THIRD_GRADE =
  /^-\d|skip|error|unknown|unsure|unclear|pending|invalid|partial|refus|time|abstain|grade/i;

interface GradeColumn {
  header: string;
  /** An earlier row has held a grade. */
  hasGrades: boolean;
  hasAnswers: boolean;
  hasGold: boolean;
}

export function notAGrade(cell: string, { header, hasGrades, hasAnswers, hasGold }: GradeColumn): string {
  const value = cell.trim();
  const isThird = THIRD_GRADE.test(value) || (hasGrades && value.length > 1);
  const asUngraded = `If it means "no grade", say --ungraded ${shellWord(value)}.`;
  const advice = /^0?[.,]\d+$/.test(value)
    ? `There is no partial credit, so round it. ${asUngraded}`
    : hasAnswers && !hasGold && !isThird
      ? `If the column holds the right answer, say ${columnFlag('correct_answer', header)}. ${asUngraded}`
      : asUngraded;
  const other =
    hasAnswers && hasGold
      ? 'To compare each answer with the correct one instead, say --column correct='
      : 'If another column holds the grades, say --column correct=NAME.';
  return (
    `${quoted(cell)} in the column ${quoted(header)} is not a grade. ` +
    `Write 1 or 0, true or false, or nothing for "not graded". ${advice} ${other}`
  );
}

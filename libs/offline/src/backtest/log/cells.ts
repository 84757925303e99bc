// What people write for "right", "wrong" and "total".
import { isMissing } from '#offline/files';
import { quoted } from '#offline/report';
import { columnFlag } from './columns';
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

/** RIGHT, WRONG or NOT_GRADED; undefined for anything else, partial credit included. */
export function gradeOf(cell: string): number | undefined {
  if (cell === '1') return RIGHT;
  if (cell === '0') return WRONG;
  if (isMissing(cell)) return NOT_GRADED;
  return GRADES.get(
    cell
      .trim()
      .toLowerCase()
      .replace(/^([01])[.,]0*$/, '$1'),
  );
}

/** `canCompare` says that the file also has answers and correct ones. */
export function notAGrade(cell: string, header: string, canCompare: boolean): string {
  const advice = canCompare
    ? 'To compare each answer with the correct one instead, say --column correct='
    : /^\s*0?[.,]\d+\s*$/.test(cell)
      ? 'There is no partial credit, so round it.'
      : `If the column holds the right answer, say ${columnFlag('correct_answer', header)}. ` +
        'If another holds the grades, say --column correct=NAME.';
  return (
    `${quoted(cell)} in the column ${quoted(header)} is not a grade. ` +
    `Write 1 or 0, true or false, or nothing for "not graded". ${advice}`
  );
}

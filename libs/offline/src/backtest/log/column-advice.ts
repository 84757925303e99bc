// What to tell someone whose file lacks a column.
import { quoted, quotedList } from '#offline/report';
import {
  columnFlag,
  type Layout,
  type Role,
  roleOfName,
  ROW_COLUMN,
  simplified,
  WIDE_ADVICE,
} from './columns';
import { spareStems, type WideTable, wideTableOf } from './wide-table';

const INDEX_COLUMN = /^(?:Unnamed: \d+|_*index|__index_level_\d+__|idx)$/i;

const ALSO_CALLED: Partial<Record<Role, RegExp>> = {
  cost: /^(?:costs|spend|spent|price|usd|eur|dollars)$/i,
  answer: /^(?:letter|choice|guess|chosen|selected)$/i,
};

/** The columns that were not recognised, but have a word in their name that is one for the role. */
function likelyColumns(role: Role, names: readonly string[]): string[] {
  const fits = (word = ''): boolean => roleOfName(word) === role || ALSO_CALLED[role]?.test(word) === true;
  return names.filter((name) => {
    const words = name.slice(-100).split(/[\s_.()-]+|(?<=[a-z])(?=[A-Z])/);
    const endsAsOther = !fits(words.at(-1)) && roleOfName(words.at(-1)!) !== undefined;
    return !roleOfName(name) && (ALSO_CALLED[role] ? words.some(fits) && !endsAsOther : fits(words.at(-1)));
  });
}

const likelyColumn = (role: Role, names: readonly string[]): string | undefined =>
  likelyColumns(role, names)[0];

/** For a role that a log can do without. `spare` are the columns that play no part. */
export function passedOver(role: Role, spare: readonly string[]): string | undefined {
  const likely = likelyColumns(role, spare).slice(0, 3);
  const flags = likely.map((name) => columnFlag(role, name)).join(' or ');
  return likely.length > 0 ? `If it is ${likely.map(quoted).join(' or ')}, name it with ${flags}` : undefined;
}

function wideGradeAdvice(wide: WideTable): string {
  const [stem = 'NAME'] = spareStems(wide);
  const model = wide.models[0].name;
  return (
    `If columns such as ${quoted(`${stem}_${model}`)} hold each model's grades, say ${columnFlag('correct', stem)}. ` +
    `If one holds the correct answer, say ${columnFlag('correct_answer', 'NAME')}.`
  );
}

function gradeAdvice(layout: Layout, names: readonly string[]): string {
  const answers = names.filter((name) => roleOfName(name) === 'answer');
  const own = answers.find((name) => simplified(name) !== 'answer');
  const plain = answers.find((name) => simplified(name) === 'answer');
  const wide = plain && wideTableOf(names, { correct_answer: plain });
  if (wide) {
    const models = quotedList(wide.models.map(({ name }) => name));
    return `If ${models} are models, and ${quoted(plain)} is the correct answer, say ${columnFlag('correct_answer', plain)}. Otherwise, add a column of grades.`;
  }
  if (own && plain && layout.correct_answer.length === 0)
    return `If ${quoted(plain)} is the correct answer, say ${columnFlag('correct_answer', plain)} ${columnFlag('answer', own)}.`;
  const score = names.find((name) => /^(?:score|acc|accuracy|exactmatch|em|reward)$/.test(simplified(name)));
  const byGrade = `name a column of grades with ${columnFlag('correct', score ?? likelyColumn('correct', names) ?? 'NAME')}`;
  const label = names.find((name) =>
    /^(?:(?:true|gold)?labels?|truth|solution|answers)$/.test(simplified(name)),
  );
  const lacking = [
    ...(layout.answer.length === 0 ? [columnFlag('answer', likelyColumn('answer', names) ?? 'NAME')] : []),
    ...(layout.correct_answer.length === 0
      ? [columnFlag('correct_answer', label ?? likelyColumn('correct_answer', names) ?? 'NAME')]
      : []),
  ];
  const byAnswer = `compare the answers with ${lacking.join(' ')}`;
  const ways = label !== undefined && score === undefined ? [byAnswer, byGrade] : [byGrade, byAnswer];
  return `Either ${ways.join(', or ')}.`;
}

function idAdvice(names: readonly string[]): string {
  const index = names.find((name) => INDEX_COLUMN.test(name));
  const likely = likelyColumn('task_id', names);
  if (likely === undefined && index !== undefined)
    return `If the index ${quoted(index)} identifies the question, say ${columnFlag('task_id', index)}.`;
  const byRow = ` If each row is a task of its own, say ${columnFlag('task_id', ROW_COLUMN)}.`;
  return `Name it with ${columnFlag('task_id', likely ?? 'NAME')}.${byRow}`;
}

export function missingColumn(
  role: 'task_id' | 'model' | 'correct',
  layout: Layout,
  flatNames: readonly string[],
  wide?: WideTable,
): string {
  const names = wide?.written ?? flatNames;
  const alternative = role === 'correct' ? ' (nor both answer and correct_answer)' : '';
  const advice = {
    task_id: () => idAdvice(names),
    correct: () => (wide ? wideGradeAdvice(wide) : gradeAdvice(layout, names)),
    model: () => `Name it with --column model=NAME, or save the input as a file named after the model.`,
  }[role]();
  const mayBeWide = role !== 'model' && layout.model.length === 0;
  const hasHeader = names.some((name) => roleOfName(name)) || !names.some((name) => /^[\d.]+$/.test(name));
  const shape = !hasHeader
    ? ' If this row is data, add a row of headings above it.'
    : mayBeWide
      ? ` ${WIDE_ADVICE}`
      : '';
  return `there is no ${role} column${alternative}. The columns are ${quotedList(names)}. ${advice}${shape}`;
}

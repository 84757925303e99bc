// A table with one row for each task, and columns for each model, such as `large_answer` and `small_answer`.
import { type ColumnChoices, type Role, roleOfName, simplified } from './columns';

const PER_MODEL: readonly Role[] = ['answer', 'confidence', 'correct', 'cost'];
const LONGEST_HEADING = 200;
const SEPARATOR = /[\s_.:/|-]+/g;
const BRACKETED = /^(.+?)\s*[([]([^()[\]]+)[)\]]$/;
const CONTAINER = /^(?:models|predictions|responses|results|outputs|candidates)\./;
/** These name a part, a rank or a draft of one model's reply, as in `answer_index`, `top2_prob` and `initial_answer`. */
const NOT_A_MODEL =
  /^(?:(?:top|token|rank|option|choice)[ _-]?\d*|index|idx|id|key|letter|label|text|raw|parsed|initial|original|draft|revised|final)$/i;

export interface WideTable {
  /** The file's own header. */
  written: readonly string[];
  /** The header of the same table with one row for each prediction. */
  names: string[];
  /** The positions of the columns that hold for the whole task. They start each row. */
  shared: number[];
  /** Each model's positions of the columns that follow `model`, with -1 for one that it lacks. */
  models: { name: string; positions: number[] }[];
  /** A shared column that is named like a model's answer, and taken for the correct one. */
  goldColumn: string | undefined;
}

type RoleOf = (name: string) => Role | undefined;

/** The longest known name at either end of the header is the role, and the rest is the model. */
function split(header: string, roleOf: RoleOf = roleOfName): { model: string; role: Role } | undefined {
  if (header.length > LONGEST_HEADING) return undefined;
  const [, outside, inside] = BRACKETED.exec(header) ?? [];
  if (inside !== undefined && !/\p{L}/u.test(inside)) return split(outside, roleOf);
  if (inside === undefined && roleOfName(header)) return undefined;
  const cuts = inside === undefined ? [] : [[outside, inside]];
  for (const { index, 0: mark } of header.matchAll(SEPARATOR))
    cuts.push([header.slice(0, index), header.slice(index + mark.length)]);
  const [best] = cuts
    .flatMap(([left, right]) => [
      [left, right],
      [right, left],
    ])
    .filter(([name, model]) => model !== '' && !/[([]/.test(name) && roleOf(name))
    .sort(([a], [b]) => b.length - a.length);
  const role = best && roleOf(best[0]);
  return role && PER_MODEL.includes(role) && !NOT_A_MODEL.test(best[1])
    ? { model: best[1].replace(CONTAINER, ''), role }
    : undefined;
}

/** `--column correct=judge` makes `judge_large` the grade of `large`, in the place of any `correct_large`. */
function rolesUnder(choices: ColumnChoices): RoleOf {
  return (name) => {
    const known = roleOfName(name);
    const chosen = PER_MODEL.find((role) => choices[role] && simplified(choices[role]) === simplified(name));
    return chosen ?? (known && choices[known] ? undefined : known);
  };
}

/** Undefined unless two or more models have columns of their own, and the table cannot be read as it stands. */
export function wideTableOf(names: readonly string[], choices: ColumnChoices): WideTable | undefined {
  const isColumn = (choice = ''): boolean =>
    choice !== '' && names.some((name) => simplified(name) === simplified(choice));
  if (choices.model !== undefined || PER_MODEL.some((role) => isColumn(choices[role]))) return undefined;
  const chosen = Object.values(choices);
  const parts = names.map((name) => (chosen.includes(name) ? undefined : split(name, rolesUnder(choices))));
  const roles = names.map((name, at) => (parts[at] || chosen.includes(name) ? undefined : roleOfName(name)));
  const hasGold = roles.includes('correct_answer') || Boolean(choices.correct_answer);
  if (roles.includes('model') || roles.includes('confidence')) return undefined;

  const columnsOf = new Map<string, Map<Role, number>>();
  parts.forEach((part, at) => {
    if (!part) return;
    const columns = columnsOf.get(part.model) ?? new Map<Role, number>();
    if (!columns.has(part.role)) columnsOf.set(part.model, columns.set(part.role, at));
  });
  // A column under the model's bare name holds its answer or its grade. Beside an answer, it may as well be a token.
  for (const [model, columns] of roles.includes('answer') ? [] : columnsOf) {
    if (names.includes(model) && columns.size === 1 && columns.has('confidence'))
      columns.set(hasGold ? 'answer' : 'correct', names.indexOf(model));
  }
  const all = [...columnsOf].filter(([, columns]) => columns.has('answer') || columns.has('correct'));
  // Beside models with several columns, a lone `any_correct` or `majority_answer` is a summary.
  const full = all.filter(([, columns]) => columns.size > 1);
  const models = full.length > 1 ? full : all;
  const isOneModels = roles.includes('correct') || (roles.includes('answer') && hasGold);
  const areAlike = PER_MODEL.some((role) => models.every(([, columns]) => columns.has(role)));
  if (models.length < 2 || (full.length < 2 && (isOneModels || !areAlike))) return undefined;

  const own = PER_MODEL.filter(
    (role) => choices[role] !== '' && models.some(([, columns]) => columns.has(role)),
  );
  if (PER_MODEL.some((role) => choices[role] && !own.includes(role))) return undefined;
  const used = new Set(models.flatMap(([, columns]) => [...columns.values()]));
  const gold =
    hasGold || own.includes('correct')
      ? -1
      : names.findIndex((_, at) => roles[at] === 'answer' || roles[at] === 'correct');
  const shared = [...names.keys()].filter(
    (at) => at === gold || !(used.has(at) || PER_MODEL.some((role) => role === roles[at])),
  );
  return {
    written: names,
    names: [
      ...shared.map((at) => (at === gold ? 'correct_answer' : names[at])),
      'model',
      // The correct answer may be in a column that is itself named `answer`.
      ...own.map((role) => choices[role] ?? (chosen.includes(role) ? role.toUpperCase() : role)),
    ],
    shared,
    models: models.map(([name, columns]) => ({
      name,
      positions: own.map((role) => columns.get(role) ?? -1),
    })),
    goldColumn: names[gold],
  };
}

/** What is left of the unused columns that every model has, such as `judge` of `judge_large` and `judge_small`. */
export function spareStems({ written, shared, models }: WideTable): string[] {
  const stems = models.map(({ name: model }) =>
    shared
      .map((at) => written[at])
      .filter((name) => name.includes(model))
      .map((name) => name.replace(model, '').replace(/^[\s_.:/|()[\]-]+|[\s_.:/|()[\]-]+$/g, '')),
  );
  return stems[0].filter((stem) => stem !== '' && stems.every((own) => own.includes(stem)));
}

/** Whether the header hints at columns for each model, in a form that `wideTableOf` does not read. */
export function looksWide(names: readonly string[]): boolean {
  const roles = names.flatMap((name) => split(name)?.role ?? []);
  return new Set(roles).size < roles.length;
}

/**
 * A pivot table has the roles in one row of headings, repeated or in merged cells, and the models in the next.
 * Returns the two as one header, or undefined if the second row is data.
 */
export function joinedHeadings(names: readonly string[], below: readonly string[]): string[] | undefined {
  const start = names.findIndex((name) => PER_MODEL.some((role) => role === roleOfName(name)));
  const isContinued = (at: number): boolean => names[at] === names[at - 1] || names[at] === `Unnamed: ${at}`;
  const models = below.slice(start);
  if (start < 0 || !isContinued(start + 1) || !models.every((model) => /\p{L}/u.test(model)))
    return undefined;
  if (new Set(models).size > models.length / 2) return undefined;
  let role = '';
  return names.map((name, at) => {
    if (at < start) return name;
    if (!isContinued(at)) role = name;
    return `${role}.${below[at].trim()}`;
  });
}

// Which of a file's columns plays which part.
import { printable, quoted, quotedList } from '#offline/report';

/** Each role's names, best first. Two columns that match at the same rank are ambiguous. */
const NAMES = {
  task_id: [
    'taskid',
    'questionid itemid problemid sampleid exampleid instanceid promptid queryid caseid docid qid',
    'requestid traceid',
    'task question item problem prompt',
    'id',
  ],
  model: ['model', 'modelname modelid llm llmname', 'agent agentname agentid system engine'],
  confidence: [
    'confidence',
    'conf statedconfidence confidencescore modelconfidence verbalizedconfidence llmconfidence',
    'confidencepct confidencepercent confidencepercentage confidencelevel',
    'certainty probability prob',
  ],
  correct: [
    'correct',
    'iscorrect wascorrect correctness isright llmcorrect isllmcorrect modelcorrect ismodelcorrect',
    'right passed pass success outcome grade result verdict',
  ],
  answer: [
    'answer',
    'modelanswer llmanswer predictedanswer finalanswer',
    'prediction predicted pred',
    'response output',
  ],
  correct_answer: [
    'correctanswer',
    'goldanswer gold groundtruth expectedanswer trueanswer referenceanswer answerkey correctoption correctchoice',
    'expected target reference',
  ],
  workload: ['workload', 'dataset benchmark', 'subject category domain topic'],
  signals: ['signals'],
  cost: ['cost', 'costusd usdcost'],
  likeness: ['likeness'],
  field_confidences: ['fieldconfidences'],
  field_grades: ['fieldgrades'],
} as const;

export type Role = keyof typeof NAMES;
export const ROLES = Object.keys(NAMES) as Role[];

/** A header for a role. An empty one means "none", and `A+B` makes a task id or a model of two columns. */
export type ColumnChoices = Partial<Record<Role, string>>;

/** The positions of each role's columns: none where it is absent, and more than one only for the parts of a
 * `task_id` or `model`, or where `cost` is ambiguous, which stops nothing. */
export type Layout = Record<Role, number[]>;

/** The names in a header that are fields within other columns. */
export type NestedNames = Pick<ReadonlySet<string>, 'has'>;

/** Columns that every file has, for `--column`: its name, and the number of the line or item. */
export const FILE_COLUMN = '@file';
export const ROW_COLUMN = '@row';

/** The text as it can be pasted into a shell. */
export function shellWord(text: string): string {
  const word = printable(text);
  if (/^[\p{L}\p{N}_.+@=:/-]+$/u.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

export const columnFlag = (role: Role, header: string): string =>
  `--column ${shellWord(`${role}=${header}`)}`;

export const WIDE_ADVICE =
  'If the table has columns for each model, name them as in large_answer, large_confidence and large_correct, ' +
  'in one row of headings, or write one row for each prediction.';

/** Thrown with a message that lacks only the file and line. */
export class ColumnError extends Error {}

const RANKS = new Map<string, { role: Role; rank: number }>(
  ROLES.flatMap((role) =>
    NAMES[role].flatMap((names, rank) => names.split(' ').map((name) => [name, { role, rank }] as const)),
  ),
);

/** `Confidence (%)`, `confidence` and `CONFIDENCE [0-1]` are one name. */
export function simplified(header: string): string {
  return header
    .slice(0, 200)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\(.*?\)|\[.*?\]|[^\p{L}\p{N}]/gu, '');
}

const MOST_REMEMBERED_NAMES = 10_000;
const roleByName = new Map<string, Role | undefined>();

/** Remembered, because it is asked of the keys of every JSON record. */
export function roleOfName(name: string): Role | undefined {
  if (roleByName.has(name)) return roleByName.get(name);
  const role = RANKS.get(simplified(name))?.role;
  if (roleByName.size < MOST_REMEMBERED_NAMES && name.length < 100) roleByName.set(name, role);
  return role;
}

/** Elsewhere, as in `doc.answer` or `judge.confidence`, a field may well not be the model's. */
const REPLY_FIELD =
  /^((?:model_?)?(?:output|response|prediction|result|completion|parsed)(?:\.parsed)?)\.([^.]+)$/i;
const REPLY_ROLES: readonly Role[] = ['answer', 'confidence', 'correct', 'cost'];
/** Puts a nested field after every plain name. */
const NESTED_RANK = 10;

function replyField(name: string): { role: Role; rank: number; parent: string } | undefined {
  const [, parent, key] = REPLY_FIELD.exec(name) ?? /^(answer)\.(confidence)$/.exec(name) ?? [];
  const known = key === undefined ? undefined : RANKS.get(simplified(key));
  return known && REPLY_ROLES.includes(known.role)
    ? { role: known.role, rank: known.rank + NESTED_RANK, parent }
    : undefined;
}

export function isReplyField(name: string): boolean {
  return replyField(name) !== undefined;
}

function positionsOf(wanted: string, names: readonly string[]): number[] {
  const matching = (same: (name: string) => boolean): number[] =>
    names.flatMap((name, position) => (same(name) ? [position] : []));
  wanted = wanted.normalize('NFC');
  const exact = matching((name) => name.trim() === wanted);
  return exact.length > 0 ? exact : matching((name) => name.trim().toLowerCase() === wanted.toLowerCase());
}

/** How many roles a row would fill if it were the header. */
export function rolesNamed(cells: readonly string[], choices: ColumnChoices): number {
  const roles = new Set(cells.map((cell) => RANKS.get(simplified(cell))?.role));
  for (const role of ROLES) {
    const choice = choices[role];
    if (choice && positionsOf(choice, cells).length > 0) roles.add(role);
  }
  roles.delete(undefined);
  return roles.size;
}

function chosen(role: Role, choice: string, names: readonly string[], final: boolean): number[] {
  if (choice === '') return [];
  const composite = (role === 'task_id' || role === 'model') && positionsOf(choice, names).length === 0;
  return (composite ? choice.split('+') : [choice]).flatMap((part) => {
    const positions = positionsOf(part.trim(), names);
    if (positions.length > 1) throw new ColumnError(`two columns are named ${quoted(part)}. Rename one.`);
    if (positions.length === 0 && final) {
      throw new ColumnError(`--column names ${quoted(part)}, but the columns are ${quotedList(names)}.`);
    }
    return positions;
  });
}

function recognised(
  role: Role,
  names: readonly string[],
  taken: ReadonlySet<number>,
  nested: NestedNames,
): number[] {
  // An object such as {"answer": "B", "confidence": 0.9} is not itself the answer or the grade.
  const parents = names.flatMap((name) => {
    const field = replyField(name);
    return field && (field.role === role || role === 'correct') ? [field.parent] : [];
  });
  const matches = names.flatMap((name, position) => {
    const known = name.startsWith('@') ? undefined : (RANKS.get(simplified(name)) ?? replyField(name));
    return known?.role === role && !taken.has(position) && !parents.includes(name)
      ? [{ name, position, rank: known.rank + (nested.has(name) ? NESTED_RANK : 0) }]
      : [];
  });
  const bestRank = Math.min(...matches.map(({ rank }) => rank));
  const best = matches.filter(({ rank }) => rank === bestRank);
  if (best.length > 1 && role !== 'cost') {
    if (best[0].name === best[1].name) {
      throw new ColumnError(`two columns are named ${quoted(best[0].name)}. Rename one. ${WIDE_ADVICE}`);
    }
    throw new ColumnError(
      `${role} could be any of the columns ${quotedList(best.map(({ name }) => name))}. ` +
        `Choose with ${columnFlag(role, best[0].name)}.`,
    );
  }
  return best.map(({ position }) => position);
}

export function layoutOf(
  names: readonly string[],
  choices: ColumnChoices,
  final: boolean,
  nested: NestedNames = new Set(),
): Layout {
  const layout: Partial<Layout> = {};
  for (const role of ROLES) {
    const choice = choices[role];
    if (choice !== undefined) layout[role] = chosen(role, choice, names, final);
  }
  // The parts of a composite task id keep their own roles: one of them is usually the workload.
  const taken = new Set(
    Object.values(layout).flatMap((positions) => (positions.length > 1 ? [] : positions)),
  );
  for (const role of ROLES) layout[role] ??= recognised(role, names, taken, nested);
  return withCompanions(layout as Layout, names, choices);
}

/** Beside `final_answer`, `final_confidence` is that answer's, and `initial_confidence` is not. */
function withCompanions(layout: Layout, names: readonly string[], choices: ColumnChoices): Layout {
  const prefix = /^(.+)answer$/.exec(simplified(names[layout.answer[0]] ?? ''))?.[1];
  if (prefix === undefined) return layout;
  const used = Object.values(layout).flat();
  for (const role of REPLY_ROLES) {
    const at = names.findIndex((name) => {
      const plain = simplified(name);
      return plain.startsWith(prefix) && RANKS.get(plain.slice(prefix.length))?.role === role;
    });
    if (at >= 0 && !used.includes(at) && layout[role].length === 0 && choices[role] === undefined)
      layout[role] = [at];
  }
  return layout;
}

/** Where the tasks are named by a column such as `question`, the position of an `id` beside it, or else -1. */
export function rivalIdOf(layout: Layout, names: readonly string[], choices: ColumnChoices): number {
  const id = RANKS.get('id')!;
  const isText = RANKS.get(simplified(names[layout.task_id[0]] ?? ''))?.rank === id.rank - 1;
  return isText && choices.task_id === undefined ? names.findIndex((name) => simplified(name) === 'id') : -1;
}

const SIGNAL_PREFIX = /^signals?[\s_.:-]+/i;
const CAMEL_SIGNAL_PREFIX = /^[Ss]ignal(?=[A-Z])/;

export interface SignalColumn {
  name: string;
  position: number;
}

/** The columns named like `signal_token` that play no other part. `--column signals=` turns them off. */
export function signalColumns(
  layout: Layout,
  names: readonly string[],
  choices: ColumnChoices,
): SignalColumn[] {
  if (choices.signals === '') return [];
  const taken = new Set(Object.values(layout).flat());
  const columns: SignalColumn[] = [];
  names.forEach((written, position) => {
    const header = written.trim();
    const prefix = (SIGNAL_PREFIX.exec(header) ?? CAMEL_SIGNAL_PREFIX.exec(header))?.[0];
    if (prefix === undefined || prefix === header || taken.has(position)) return;
    const name = header.slice(prefix.length);
    if (columns.some((column) => column.name === name))
      throw new ColumnError(`two columns hold the signal ${quoted(name)}. Rename one.`);
    columns.push({ name, position });
  });
  return columns;
}

/** The columns that were recognised under another name, so that a wrong guess shows. */
export function guessedColumns(layout: Layout, names: readonly string[], choices: ColumnChoices): string[] {
  return ROLES.flatMap((role) => {
    const name = names[layout[role][0]];
    const guessed =
      name !== undefined &&
      !(role === 'cost' && layout.cost.length > 1) &&
      choices[role] === undefined &&
      simplified(name) !== NAMES[role][0];
    return guessed ? [`${quoted(name)} as ${role}`] : [];
  });
}

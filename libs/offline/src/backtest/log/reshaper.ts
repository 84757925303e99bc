// Stands between a file and the log's reader, which then sees flat columns and one row for each prediction.
import { cellOf, isMissing, isRecord, type Nested, type Origin, type TableReader } from '#offline/files';
import { quoted, quotedList } from '#offline/report';
import { TOTAL } from './cells';
import {
  type ColumnChoices,
  isReplyField,
  type NestedNames,
  type Role,
  roleOfName,
  rolesNamed,
} from './columns';
import { EVAL_TOOL_SHAPES } from './eval-tools';
import { nestedIn } from './nested-cells';
import { joinedHeadings, type WideTable, wideTableOf } from './wide-table';

/** Nested fields are looked for in this many rows. One that `--column` names is found in any. */
const SURVEYED_ROWS = 100;
const MOST_HEADINGS = 2000;
const MAX_FIELDS = 300;
const MAX_FIELD_DEPTH = 4;

/** Their objects are read whole, and their keys are no columns. */
const TABLE_ROLES: (Role | undefined)[] = ['signals', 'likeness', 'field_confidences', 'field_grades'];

interface FlatReader extends Pick<TableReader, 'row'> {
  header(names: readonly string[], line: number, final: boolean, nested: NestedNames, wide?: WideTable): void;
}

interface Header {
  names: readonly string[];
  line: number;
  final: boolean;
}

interface Row {
  cells: readonly string[];
  line: number;
  nested: Nested | undefined;
}

interface Field {
  column: number;
  keys: readonly string[];
  /** Parsing a cell of text is slow, so its fields are taken out only where they are used. */
  isInText: boolean;
}

/** pandas writes a column name of two levels as ('answer', 'large'). */
function withoutTuple(name: string): string {
  const levels = /^\('([^']*)', '([^']*)'\)$/.exec(name);
  return levels ? levels.slice(1).filter(Boolean).join('.') : name;
}

function valueAt(root: unknown, keys: readonly string[]): unknown {
  let value = root;
  for (const key of keys) {
    if (typeof value === 'string') value = nestedIn(value);
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

export class Reshaper implements TableReader {
  readonly shapes = EVAL_TOOL_SHAPES;
  private held: (Header | Row)[] | undefined = [];
  private latest: Header = { names: [], line: 1, final: false };
  private readonly fields = new Map<string, Field>();
  private readonly chosen: string[];
  private readonly neverFound = new Set<string>();
  private extracted: { name: string; field: Field | undefined }[] = [];
  private wide: WideTable | undefined;
  private hasRows = false;

  constructor(
    private readonly origin: Origin,
    private readonly choices: ColumnChoices,
    private readonly next: FlatReader,
  ) {
    this.chosen = Object.values(choices).flatMap((choice) => [choice, ...choice.split('+')]);
  }

  headerLikeness(all: readonly string[]): number {
    // These may be the keys of a whole table's rows.
    const cells = all.slice(0, MOST_HEADINGS);
    const named = rolesNamed(cells, this.choices);
    return named < 2 && wideTableOf(cells, this.choices) ? 2 : named;
  }

  header(written: readonly string[], line: number, final: boolean): void {
    // A column with no heading gets the name that pandas gives it.
    const names = written.map((name, at) => withoutTuple(name.normalize('NFC')) || `Unnamed: ${at}`);
    this.latest = { names, line, final };
    if (this.held) this.held.push(this.latest);
    else this.announce(this.latest);
  }

  row(cells: readonly string[], line: number, nested?: Nested): void {
    if (this.held) {
      this.survey(cells, nested);
      if (this.held.push({ cells, line, nested }) > SURVEYED_ROWS) this.release();
      return;
    }
    // A model may first appear in any row.
    if (this.wide && this.fields.size > 0 && this.survey(cells, nested))
      this.announce({ ...this.latest, line });
    this.pass(cells, line, nested);
  }

  /** Says how the file was understood, once all rows are released. */
  end(): string[] {
    for (const name of this.neverFound) {
      const known = [...this.latest.names, ...this.fields.keys()].filter(
        (each) => !this.neverFound.has(each),
      );
      throw this.origin.error(
        this.latest.line,
        `--column names ${quoted(name)}, but no row has that field. The columns are ${quotedList(known)}.`,
      );
    }
    if (!this.wide) return [];
    const { models, goldColumn } = this.wide;
    const gold = goldColumn === undefined ? '' : `, and ${quoted(goldColumn)} as correct_answer`;
    const names = quotedList(models.map(({ name }) => name));
    return [`${this.origin.name}: read as a wide table, with columns for the models ${names}${gold}.`];
  }

  /** Passes on the rows that were held for the survey. */
  release(): void {
    const held = this.held ?? [];
    this.held = undefined;
    this.joinHeadings(held);
    for (const event of held) {
      // The first records of a JSON file may lack keys, so its rows are read under the fullest header.
      if ('names' in event) continue;
      if (!this.hasRows) this.announce({ ...this.latest, line: held[0].line });
      const blanks = new Array<string>(Math.max(0, this.latest.names.length - event.cells.length)).fill('');
      this.pass([...event.cells.slice(0, this.latest.names.length), ...blanks], event.line, event.nested);
    }
    if (held.length > 0 && !this.hasRows) this.announce(this.latest);
  }

  private joinHeadings(held: (Header | Row)[]): void {
    const [header, second, third] = held;
    if (!second || !('cells' in second) || !('final' in header) || !header.final) return;
    let names = joinedHeadings(header.names, second.cells);
    if (!names) return;
    // pandas gives the names of the index a row of their own.
    const isIndexRow = (cells: readonly string[]): boolean =>
      cells.every(
        (cell, at) =>
          (cell !== '') === (header.names[at] === `Unnamed: ${at}` && names?.[at] === header.names[at]),
      );
    const indexNames = third && 'cells' in third && isIndexRow(third.cells) ? third.cells : undefined;
    names = names.map((name, at) => indexNames?.[at] || name);
    held.splice(1, indexNames ? 2 : 1);
    this.latest = { ...header, names };
  }

  /** Says whether the row has a field that none before it had. */
  private survey(cells: readonly string[], nested: Nested | undefined): boolean {
    const { fields, latest } = this;
    const known = fields.size;
    const visit = (value: unknown, column: number, keys: string[], isInText: boolean): void => {
      if (isRecord(value) && keys.length < MAX_FIELD_DEPTH) {
        for (const key of Object.keys(value)) visit(value[key], column, [...keys, key], isInText);
      } else if (keys.length > 0) {
        const name = [latest.names[column], ...keys].join('.');
        const hasRoom = fields.size < MAX_FIELDS || roleOfName(keys[keys.length - 1]);
        if (hasRoom && !fields.has(name) && fields.size < 2 * MAX_FIELDS)
          fields.set(name, { column, keys, isInText });
      }
    };
    latest.names.forEach((name, column) => {
      if (/^signals?$/i.test(name) || TABLE_ROLES.includes(roleOfName(name)) || name === this.choices.signals)
        return;
      visit(nested?.[column] ?? nestedIn(cells[column] ?? ''), column, [], !nested?.[column]);
    });
    return fields.size > known;
  }

  private addChosenFields(names: readonly string[]): void {
    for (const choice of this.chosen) {
      if (this.fields.has(choice) || names.includes(choice) || choice.includes('+')) continue;
      const path = choice.replace(/\[(\d+)\]/g, '.$1');
      const column = names.findLastIndex((name) => path.startsWith(`${name}.`));
      if (column < 0) continue;
      this.fields.set(choice, {
        column,
        keys: path.slice(names[column].length + 1).split('.'),
        isInText: true,
      });
      this.neverFound.add(choice);
    }
  }

  private announce({ names: own, line, final }: Header): void {
    this.addChosenFields(own);
    const fields = [...this.fields].filter(([name]) => !own.includes(name));
    const names = [...own, ...fields.map(([name]) => name)];
    // Rows that were read as one model's cannot be read again as several models'.
    if (this.wide || !this.hasRows) this.wide = wideTableOf(names, this.choices) ?? this.wide;
    this.extracted = fields.map(([name, field]) => {
      const isUsed =
        !field.isInText || this.wide || roleOfName(name) || isReplyField(name) || this.chosen.includes(name);
      return { name, field: isUsed ? field : undefined };
    });
    this.next.header(this.wide?.names ?? names, line, final, new Map(fields), this.wide);
  }

  private pass(cells: readonly string[], line: number, nested: Nested | undefined): void {
    this.hasRows = true;
    if (this.extracted.length === 0) return this.passFlat(cells, line, nested);
    const allCells = cells.slice(0, this.latest.names.length);
    const objects = [...(nested ?? [])];
    const parsed: (object | undefined)[] = [];
    for (const { name, field } of this.extracted) {
      const value =
        field &&
        valueAt(
          (parsed[field.column] ??= objects[field.column] ?? nestedIn(cells[field.column])),
          field.keys,
        );
      if (value !== undefined) this.neverFound.delete(name);
      if (typeof value === 'object' && value !== null) objects[allCells.length] = value;
      allCells.push(cellOf(value));
    }
    this.passFlat(allCells, line, objects);
  }

  private passFlat(cells: readonly string[], line: number, nested: Nested | undefined): void {
    if (!this.wide) return this.next.row(cells, line, nested);
    if (TOTAL.test(cells[0])) return this.origin.tally('skipped as a total', line);
    const { shared, models } = this.wide;
    const common = shared.map((at) => cells[at]);
    for (const { name, positions } of models) {
      const own = positions.map((at) => cells[at] ?? '');
      if (own.every(isMissing)) this.origin.tally(`with nothing from the model ${quoted(name)}`, line);
      else
        this.next.row(
          [...common, name, ...own],
          line,
          nested && [...shared, -1, ...positions].map((at) => nested[at]),
        );
    }
  }
}

// Reads the flat rows of one of a log's files into the builder.
import { UsageError } from '#api';
import { sortedJson } from '#client/equal-answers';
import {
  ConfidenceColumn,
  isMissing,
  type Nested,
  NumberReader,
  type Origin,
  type Scale,
  STANDARD_INPUT,
} from '#offline/files';
import { counted, quoted, quotedList } from '#offline/report';
import type { LogBuilder } from './builder';
import { TOTAL } from './cells';
import { missingColumn, passedOver } from './column-advice';
import {
  type ColumnChoices,
  ColumnError,
  columnFlag,
  FILE_COLUMN,
  guessedColumns,
  type Layout,
  layoutOf,
  type NestedNames,
  rivalIdOf,
  type Role,
  ROW_COLUMN,
  type SignalColumn,
  signalColumns,
  WIDE_ADVICE,
} from './columns';
import type { ConflictCheck, SpareColumn } from './conflicts';
import { ESCAPED_COLUMN, unescapedName } from './escaped-names';
import type { ReviewMarks } from './review-marks';
import type { RivalId } from './rival-id';
import { type Grading, type GradingOptions, RowGrader } from './row-grader';
import { SignalReader } from './signal-reader';
import { looksWide, type WideTable } from './wide-table';

export interface ReadOptions extends GradingOptions {
  columns?: ColumnChoices;
  scale?: Scale;
  /** Lets a model's first row for a task stand, however many conflict with it. */
  keepFirst?: boolean;
  encoding?: string;
  onBytes?: (bytes: number) => void;
}

const SCALE_NAMES: Record<Scale, string> = {
  1: 'from 0 to 1',
  10: 'from 0 to 10',
  100: 'percentages, from 0 to 100',
  mixed: 'percentages above 1, and fractions otherwise',
};

/** What the files of one log have in common. */
export interface Shared extends Grading {
  builder: LogBuilder;
  conflicts: ConflictCheck;
  marks: ReviewMarks;
  rivalId: RivalId;
}

export class LogFileReader {
  private readonly builder: LogBuilder;
  private readonly grader: RowGrader;
  private readonly addedColumns: string[];
  private spareColumns: { position: number; column: SpareColumn }[] = [];
  private joinedId = '';
  private firstLineWithoutModel = 0;
  private spareNames: string[] = [];
  private rivalIdColumn = -1;
  private readonly choices: ColumnChoices;
  private readonly confidences: ConfidenceColumn;
  private names: readonly string[] = [];
  private layout: Layout;
  private readonly numbers = new NumberReader();
  private readonly signals: SignalReader;
  private signalColumns: SignalColumn[] = [];
  private escapedColumn = -1;
  private readonly withoutConfidence = { count: 0, firstLine: 0 };

  constructor(
    private readonly origin: Origin,
    private readonly shared: Shared,
    private readonly options: ReadOptions,
    private readonly nameOfFile: string | undefined,
  ) {
    const { builder } = shared;
    this.builder = builder;
    this.choices = options.columns ?? {};
    this.grader = new RowGrader(origin, shared, options);
    const chosen = Object.values(this.choices).flatMap((choice) => choice.split('+'));
    this.addedColumns = [FILE_COLUMN, ROW_COLUMN].filter((name) => chosen.includes(name));
    this.confidences = new ConfidenceColumn(origin);
    this.signals = new SignalReader(origin, builder, this.numbers);
    this.layout = layoutOf([], {}, false);
  }

  header(own: readonly string[], line: number, final: boolean, nested: NestedNames, wide?: WideTable): void {
    const names = [...this.addedColumns, ...own];
    this.names = names;
    this.shared.marks.header(names);
    this.escapedColumn = names.indexOf(ESCAPED_COLUMN);
    try {
      this.layout = layoutOf(names, this.choices, final, nested);
      this.signalColumns = signalColumns(this.layout, names, this.choices);
    } catch (error) {
      throw error instanceof ColumnError ? this.origin.error(line, error.message) : error;
    }
    const required: ('task_id' | 'model' | 'correct')[] = ['task_id'];
    if (this.nameOfFile === undefined) required.push('model');
    const hasOtherGrades = this.has('field_grades') || (this.has('answer') && this.has('correct_answer'));
    if (final && !this.shared.join && !hasOtherGrades) required.push('correct');
    const missing = required.find((role) => !this.has(role));
    if (missing) throw this.origin.error(line, missingColumn(missing, this.layout, own, wide));
    const misfit = this.grader.header(names, this.layout);
    if (misfit && final) throw this.origin.error(line, misfit);
    if (this.has('model') && this.firstLineWithoutModel > 0)
      this.name('model', '', this.firstLineWithoutModel);
    const confidence = cellAt(names, this.layout.confidence);
    const inner = names.find((name) => nested.has(name) && name.startsWith(`${confidence}.`));
    if (inner !== undefined) {
      throw this.origin.error(
        line,
        `the column ${quoted(confidence)} holds objects. Name a field, as in ${columnFlag('confidence', inner)}.`,
      );
    }
    this.watchSpareColumns();
    this.rivalIdColumn = rivalIdOf(this.layout, names, this.choices);
    if (this.rivalIdColumn >= 0) this.shared.rivalId.header = names[this.rivalIdColumn];
  }

  private watchSpareColumns(): void {
    const { layout, names } = this;
    const { conflicts } = this.shared;
    const headerOf = (role: Role): string => layout[role].map((position) => names[position]).join('+');
    conflicts.keys = { task: headerOf('task_id'), model: headerOf('model') || undefined };
    this.joinedId = `${headerOf('workload')}+${headerOf('task_id')}`;
    const used = new Set([
      ...Object.values(layout).flat(),
      ...this.signalColumns.map(({ position }) => position),
    ]);
    const spare = [...names.entries()].filter(
      ([position, name]) => !used.has(position) && !names.some((other) => other.startsWith(`${name}.`)),
    );
    this.spareNames = spare.map(([, name]) => name);
    this.spareColumns = spare.flatMap(([position, name]) => {
      const column = conflicts.spareColumn(name);
      return column ? [{ position, column }] : [];
    });
  }

  private has(role: Role): boolean {
    return this.layout[role].length > 0;
  }

  row(own: readonly string[], line: number, ownNested?: Nested): void {
    const { layout, addedColumns: added } = this;
    let cells = own;
    let nested = ownNested;
    if (added.length > 0) {
      cells = [
        ...added.map((name) => (name === ROW_COLUMN ? String(line) : (this.nameOfFile ?? STANDARD_INPUT))),
        ...own,
      ];
      nested &&= [...added.map(() => undefined), ...nested];
    }
    const hasModel = layout.model.length > 0;
    if ((!hasModel || cells[layout.model[0]] === '') && TOTAL.test(own[0]))
      return this.origin.tally('skipped as a total', line);
    if (!hasModel) this.firstLineWithoutModel ||= line;
    for (const { position, column } of this.spareColumns) column.set(this.builder.rowCount, cells[position]);
    const structured = nested?.[layout.answer[0]];
    // As text with sorted keys, it compares under every rule as the object itself does.
    const answer = structured ? sortedJson(structured) : cellAt(cells, layout.answer);
    this.readSignalsAndCost(cells, line, nested);
    const read = this.escapedColumn >= 0 && cells[this.escapedColumn] === '1' ? unescapedName : trimmed;
    const taskId = this.joinedName('task_id', cells, read, line);
    const model = hasModel ? this.joinedName('model', cells, read, line) : (this.nameOfFile ?? '');
    const task = this.builder.taskNamed(taskId);
    if (this.rivalIdColumn >= 0) this.shared.rivalId.add(cells[this.rivalIdColumn].trim(), task, model);
    const grade = this.grader.grade({ layout, cells, nested }, { task, taskId, model, answer }, line);
    const workload = read(cellAt(cells, layout.workload));
    this.builder.add(this.origin, { taskId, model, answer, workload, grade, line }, this.joinedId);
    this.shared.marks.row(task, cells);
    if (!this.confidences.add(cellAt(cells, layout.confidence), line)) {
      this.withoutConfidence.count += 1;
      this.withoutConfidence.firstLine ||= line;
    }
  }

  private readSignalsAndCost(cells: readonly string[], line: number, nested: Nested | undefined): void {
    const { layout, builder } = this;
    if (layout.signals.length + this.signalColumns.length + layout.cost.length === 0) return;
    this.numbers.observe(cellAt(cells, layout.confidence));
    if (layout.signals.length > 0)
      this.signals.readObject(cells[layout.signals[0]], nested?.[layout.signals[0]], line);
    for (const { name, position } of this.signalColumns) this.signals.readCell(name, cells[position], line);
    if (layout.cost.length !== 1) return;
    const cost = cells[layout.cost[0]];
    if (
      cost !== '' &&
      !this.numbers.read(cost, builder.costColumn(), builder.rowCount, 0) &&
      !isMissing(cost)
    ) {
      this.origin.tally('used without a cost, which should be a number of 0 or more', line);
    }
  }

  private joinedName(
    role: Role,
    cells: readonly string[],
    read: (cell: string) => string,
    line: number,
  ): string {
    const positions = this.layout[role];
    return positions.length === 1
      ? this.name(role, read(cells[positions[0]]), line)
      : positions.map((position) => this.name(role, read(cells[position]), line)).join('/');
  }

  private name(role: Role, name: string, line: number): string {
    if (name !== '') return name;
    const merged =
      this.origin.unit === 'row'
        ? ' A merged cell fills only its first row: unmerge it, or save with to_excel(merge_cells=False).'
        : '';
    throw this.origin.error(line, `this row has no ${role}. Fill it in, or remove the row.${merged}`);
  }

  private missingConfidenceNote(): string {
    const { count, firstLine } = this.withoutConfidence;
    const used = `${counted(count, 'row')} used without a confidence`;
    if (this.has('confidence'))
      return `${used} (${count > 1 ? 'first at ' : ''}${this.origin.place(firstLine)})`;
    if (this.choices.confidence === '') return used;
    const spare = this.spareNames.filter((name) => !name.includes('.'));
    const others =
      spare.length > 0 ? `If it is one of ${quotedList(spare, 8)}, name it with ` : 'Name one with ';
    const advice =
      passedOver('confidence', this.spareNames) ?? `${others}${columnFlag('confidence', 'NAME')}`;
    return `${used}, as there is no confidence column. ${advice}`;
  }

  /** Hands the file's confidences to the builder, and says how the file was understood. */
  end(): string[] {
    const header = cellAt(this.names, this.layout.confidence);
    const { values, scale } = this.confidences.resolveScale(header, this.options.scale);
    if (values.length === 0) throw new UsageError(`${this.origin.name} has no rows of data.`);
    this.numbers.settle();
    this.builder.endFile(this.origin, values);

    const notes: string[] = [];
    const guessed = guessedColumns(this.layout, this.names, this.choices);
    if (guessed.length > 0) notes.push(`read ${guessed.join(', ')}`);
    if (scale !== '1' || header.includes('%')) notes.push(`confidences read as ${SCALE_NAMES[scale]}`);
    if (this.withoutConfidence.count > 0) notes.push(this.missingConfidenceNote());
    for (const role of ['answer', 'cost'] as const) {
      const advice = !this.has(role) && this.choices[role] === undefined && passedOver(role, this.spareNames);
      if (advice) notes.push(`no ${role} column was found. ${advice}`);
    }
    if (this.layout.cost.length > 1) {
      const headers = quotedList(this.layout.cost.map((position) => this.names[position]));
      notes.push(`costs are left out, as they could be any of ${headers}. Choose with --column cost=NAME`);
    }
    if (!this.has('model')) {
      const advice = looksWide(this.names) ? `. ${WIDE_ADVICE.slice(0, -1)}` : '';
      notes.push(`no model column, so the model is ${quoted(this.nameOfFile ?? '')}${advice}`);
    }
    if (!this.has('correct') && !this.shared.join)
      notes.push('graded by comparing each answer with the correct one');
    return [
      ...notes.map((note) => `${this.origin.name}: ${note}.`),
      ...this.grader.warnings(this.shared.conflicts.keys.task),
    ];
  }
}

const trimmed = (cell: string): string => cell.trim();

function cellAt(cells: readonly string[], positions: readonly number[]): string {
  return positions.length === 0 ? '' : cells[positions[0]];
}

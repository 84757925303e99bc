import { basename } from 'node:path';
import { UsageError } from '#api';
import { type MatchRule, sortedJson } from '#client/equal-answers';
import {
  ConfidenceColumn,
  displayName,
  isMissing,
  type Nested,
  NumberReader,
  Origin,
  readTable,
  type Scale,
  STANDARD_INPUT,
} from '#offline/files';
import { counted, quoted, quotedList } from '#offline/report';
import { type AnswerDetails, type Cells, detailsOf } from './answer-details';
import { LogBuilder } from './builder';
import { gradeOf, notAGrade, TOTAL } from './cells';
import { likelyColumn, missingColumn } from './column-advice';
import {
  type ColumnChoices,
  ColumnError,
  columnFlag,
  FILE_COLUMN,
  guessedColumns,
  type Layout,
  layoutOf,
  type NestedNames,
  type Role,
  ROW_COLUMN,
  type SignalColumn,
  signalColumns,
  WIDE_ADVICE,
} from './columns';
import { ConflictCheck, type SpareColumn } from './conflicts';
import { WARNING } from './doubts';
import { ESCAPED_COLUMN, unescapedName } from './escaped-names';
import { GoldGrader } from './gold';
import { GradeJoin, readGradeSheet } from './grade-sheet';
import { type Log, NOT_GRADED } from './log';
import { splitByField, withWordings } from './open-ended';
import { Reshaper } from './reshaper';
import { ReviewMarks } from './review-marks';
import { SignalReader } from './signal-reader';
import { gradeFilesAmong, survey } from './survey';
import { looksWide } from './wide-table';

export interface ReadOptions {
  columns?: ColumnChoices;
  scale?: Scale;
  match?: MatchRule;
  /** The answers are objects, and each field is a task. */
  byField?: boolean;
  /** Keeps each answer as written, for sending on. Such a log is not for replaying. */
  verbatimAnswers?: boolean;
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
interface Shared {
  builder: LogBuilder;
  conflicts: ConflictCheck;
  /** By task, the start of the first correct answer that was given for it. */
  golds: string[];
  marks: ReviewMarks;
  /** By row. Undefined where only the answers' equality matters. */
  details: AnswerDetails[] | undefined;
  /** Where some of the files hold only grades. */
  join: GradeJoin | undefined;
}

const CANNOT_GRADE_TEXT =
  'under --match text a correct answer cannot show that an answer in other words is wrong. Add a column "correct" with a grade for each answer.';

const COMPARED_GOLD_LENGTH = 12;

class LogFileReader {
  private readonly builder: LogBuilder;
  private readonly grader: GoldGrader;
  private readonly addedColumns: string[];
  private spareColumns: { position: number; column: SpareColumn }[] = [];
  private joinedId = '';
  private firstLineWithoutModel = 0;
  private readonly otherGolds = { count: 0, firstLine: 0 };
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
    this.grader = new GoldGrader(origin, options.match ?? 'normalized');
    const chosen = Object.values(this.choices).flatMap((choice) => choice.split('+'));
    this.addedColumns = [FILE_COLUMN, ROW_COLUMN].filter((name) => chosen.includes(name));
    this.confidences = new ConfidenceColumn(origin);
    this.signals = new SignalReader(origin, builder, this.numbers);
    this.layout = layoutOf([], {}, false);
  }

  header(own: readonly string[], line: number, final: boolean, nested: NestedNames): void {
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
    if (missing) throw this.origin.error(line, missingColumn(missing, this.layout, own));
    const misfit = final && this.whyRuleCannotGrade();
    if (misfit) throw this.origin.error(line, misfit);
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
  }

  private whyRuleCannotGrade(): string | undefined {
    const { byField, match, verbatimAnswers } = this.options;
    if (this.has('field_grades')) return byField ? undefined : 'this log is graded by field. Say --by-field.';
    if (byField && !verbatimAnswers && !this.shared.join && !this.has('correct_answer'))
      return '--by-field needs the correct object, since a grade of the whole does not say which fields are wrong. Name it with --column correct_answer=NAME.';
    if (match === 'text' && this.has('correct_answer') && (byField || !this.has('correct')))
      return CANNOT_GRADE_TEXT;
    return undefined;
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
    this.spareColumns = names.flatMap((name, position) => {
      const isParent = names.some((other) => other.startsWith(`${name}.`));
      const column = used.has(position) || isParent ? undefined : conflicts.spareColumn(name);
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
    const { grade, gold } = this.gradeOf({ layout, cells, nested }, { taskId, model, answer }, line);
    const workload = read(cellAt(cells, layout.workload));
    const task = this.builder.add(
      this.origin,
      { taskId, model, answer, workload, grade, line },
      this.joinedId,
    );
    this.shared.marks.row(task, cells);
    if (gold !== '') this.checkGold(task, gold, line);
    if (!this.confidences.add(cellAt(cells, layout.confidence), line)) {
      this.withoutConfidence.count += 1;
      this.withoutConfidence.firstLine ||= line;
    }
  }

  /** By field, the grades are among the details. */
  private gradeOf(
    row: Cells,
    { taskId, model, answer }: Record<'taskId' | 'model' | 'answer', string>,
    line: number,
  ): { grade: number; gold: string } {
    const { layout, cells, nested } = row;
    const { byField = false, match } = this.options;
    let joinedGold: Cells['gold'];
    const joined = this.shared.join?.gradeOf(taskId, model, (given) => {
      if (!this.has('answer'))
        throw this.origin.error(line, 'there is no answer column to compare with the correct answers.');
      if (match === 'text') throw this.origin.error(line, CANNOT_GRADE_TEXT);
      joinedGold = given;
      return byField ? NOT_GRADED : this.grader.grade(model, answer, given.cell, given.nested, line);
    });
    const details =
      this.shared.details && detailsOf({ ...row, gold: joinedGold }, byField, this.origin, line);
    if (details) this.shared.details!.push(details);
    if (details?.correctAnswers ?? details?.fieldGrades) return { grade: NOT_GRADED, gold: '' };
    const isCompared = !byField && layout.correct.length === 0 && layout.answer.length > 0;
    const gold = isCompared ? cellAt(cells, layout.correct_answer) : '';
    const grade =
      joined ??
      (isCompared
        ? this.grader.grade(model, answer, gold, nested?.[layout.correct_answer[0]], line)
        : this.writtenGrade(cells, line));
    if (grade === NOT_GRADED) this.origin.tally('not graded', line);
    return { grade, gold };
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

  private writtenGrade(cells: readonly string[], line: number): number {
    const cell = cellAt(cells, this.layout.correct);
    const grade = gradeOf(cell);
    if (grade !== undefined) return grade;
    const header = cellAt(this.names, this.layout.correct);
    throw this.origin.error(line, notAGrade(cell, header, this.has('answer') && this.has('correct_answer')));
  }

  private checkGold(task: number, gold: string, line: number): void {
    const { golds } = this.shared;
    const start = gold.trim().slice(0, COMPARED_GOLD_LENGTH).toLowerCase();
    while (golds.length <= task) golds.push('');
    golds[task] ||= start;
    if (golds[task] === start) return;
    this.otherGolds.count += 1;
    this.otherGolds.firstLine ||= line;
  }

  private warnings(): string[] {
    const { count, firstLine } = this.otherGolds;
    if (count === 0) return this.grader.warnings();
    const mixedUp =
      `${WARNING}${this.origin.name}: in ${counted(count, 'row')}, the correct answer differs from that in an earlier row ` +
      `of the task (first at ${this.origin.place(firstLine)}). If different questions share an id, ` +
      `join a column to it with ${columnFlag('task_id', `NAME+${this.shared.conflicts.keys.task}`)}.`;
    return [...this.grader.warnings(), mixedUp];
  }

  private missingConfidenceNote(): string {
    const { count, firstLine } = this.withoutConfidence;
    const used = `${counted(count, 'row')} used without a confidence`;
    if (this.has('confidence'))
      return `${used} (${count > 1 ? 'first at ' : ''}${this.origin.place(firstLine)})`;
    if (this.choices.confidence === '') return used;
    const likely = likelyColumn('confidence', this.names);
    const candidates = likely === undefined ? `one of ${quotedList(this.names)}` : quoted(likely);
    return `${used}, as there is no confidence column. If it is ${candidates}, name it with ${columnFlag('confidence', likely ?? 'NAME')}`;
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
    return [...notes.map((note) => `${this.origin.name}: ${note}.`), ...this.warnings()];
  }
}

const trimmed = (cell: string): string => cell.trim();

function cellAt(cells: readonly string[], positions: readonly number[]): string {
  return positions.length === 0 ? '' : cells[positions[0]];
}

/** A file with no model column is named after its model. Paths serve where the names do not tell the files apart. */
function namesOfFiles(files: readonly string[]): (string | undefined)[] {
  const stems = files.map((file) =>
    basename(file).replace(/(\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx))?(\.gz)?$/i, ''),
  );
  const names = new Set(stems).size === files.length ? stems : files;
  return files.map((file, index) => (file === STANDARD_INPUT ? undefined : names[index]));
}

/** Reads one log from one or more files; "-" is standard input. Throws a UsageError for what it cannot use. */
export async function readLog(given: readonly string[], options: ReadOptions = {}): Promise<Log> {
  const { columns: choices = {}, encoding, onBytes } = options;
  const surveys =
    given.length > 1 ? await Promise.all(given.map((file) => survey(file, choices, encoding))) : [];
  const sheets = gradeFilesAmong(surveys);
  const join =
    sheets.length > 0 ? new GradeJoin(await readGradeSheet(sheets, { encoding, onBytes })) : undefined;
  const files = given.filter((file) => !sheets.some((sheet) => sheet.file === file));
  // A choice that only a file of grades has a column for does not concern the others.
  const choicesFor = (file: string): ColumnChoices => {
    const own = surveys[given.indexOf(file)]?.columns ?? {};
    const isSheets = (role: string): boolean =>
      !(role in own) && sheets.some(({ columns }) => role in columns);
    return Object.fromEntries(Object.entries(choices).filter(([role]) => !isSheets(role)));
  };

  const builder = new LogBuilder(options.match ?? 'normalized', options.verbatimAnswers);
  const notes: string[] = [];
  const names = namesOfFiles(files);
  const shared: Shared = {
    builder,
    conflicts: new ConflictCheck(),
    golds: [],
    marks: new ReviewMarks(),
    details: options.byField || options.match === 'text' ? [] : undefined,
    join,
  };
  for (const [index, file] of files.entries()) {
    const origin = new Origin(displayName(file));
    const columns = choicesFor(file);
    const reader = new LogFileReader(origin, shared, { ...options, columns }, names[index]);
    const reshaper = new Reshaper(origin, columns, reader);
    const source = { encoding, onBytes, onNote: (note: string) => notes.push(note) };
    // A fault in the rows that are still held comes earlier in the file than any other, so it is the one to report.
    await readTable(file, origin, reshaper, source).finally(() => reshaper.release());
    notes.push(...reshaper.end(), ...reader.end());
  }
  const log = builder.finish(
    [...notes, ...(join?.notes() ?? [])],
    options.keepFirst ? undefined : shared.conflicts,
  );
  const whole = { ...log, fairSample: shared.marks.fairSample(log.taskIds), details: shared.details };
  if (!shared.details || options.verbatimAnswers) return whole;
  return options.byField ? splitByField(whole, options.match ?? 'normalized') : withWordings(whole);
}

// Files with only task ids and grades, such as the export of an annotation tool.
import { UsageError } from '#api';
import { groupBy } from '#core';
import { displayName, isMissing, type Nested, Origin, readTable, type SourceOptions } from '#offline/files';
import { counted, quoted } from '#offline/report';
import { gradeOf, isUngraded, notAGrade, TOTAL } from './cells';
import { missingColumn } from './column-advice';
import {
  type ColumnChoices,
  ColumnError,
  FILE_COLUMN,
  guessedColumns,
  type Layout,
  layoutOf,
  type NestedNames,
  type Role,
  simplified,
} from './columns';
import { WARNING } from './doubts';
import { NOT_GRADED, RIGHT, WRONG } from './log';
import { Reshaper } from './reshaper';

const NAMES_A_GRADER = /^(?:annotator|reviewer|grader|labell?er|rater)(?:id|name|email)?$/;

export interface SheetRow {
  /** Such as "grades.csv, line 12". */
  place: string;
  taskId: string;
  /** With none, a grade is of the answer that was served. */
  model: string | undefined;
  grader: string | undefined;
  correct?: boolean;
  /** In the place of `correct`. */
  gold?: { cell: string; nested: object | undefined };
}

class SheetReader {
  readonly rows: SheetRow[] = [];
  private names: string[] = [];
  private layout: Layout = layoutOf([], {}, false);
  private graderColumn = -1;

  constructor(
    private readonly origin: Origin,
    private readonly choices: ColumnChoices,
    private readonly ungraded?: readonly string[],
  ) {}

  header(own: readonly string[], line: number, final: boolean, nested: NestedNames): void {
    this.names = [...own, FILE_COLUMN];
    this.graderColumn = own.findIndex((name) => NAMES_A_GRADER.test(simplified(name)));
    try {
      this.layout = layoutOf(this.names, this.choices, final, nested);
    } catch (error) {
      throw error instanceof ColumnError ? this.origin.error(line, error.message) : error;
    }
    const { task_id: id, correct, correct_answer: gold } = this.layout;
    const missing = id.length === 0 ? 'task_id' : correct.length + gold.length === 0 ? 'correct' : undefined;
    if (missing && final) throw this.origin.error(line, missingColumn(missing, this.layout, own));
  }

  row(own: readonly string[], line: number, nested?: Nested): void {
    const { layout, origin, names } = this;
    if (TOTAL.test(own[0])) return origin.tally('skipped as a total', line);
    const cells = [...own.slice(0, names.length - 1), origin.name];
    const text = (role: Role): string => layout[role].map((position) => cells[position].trim()).join('/');
    const isCompared = layout.correct.length === 0;
    const cell = text(isCompared ? 'correct_answer' : 'correct');
    if (isMissing(cell) || isUngraded(cell, this.ungraded)) return origin.tally('not graded', line);
    const grade = gradeOf(cell);
    if (!isCompared && grade === undefined) {
      const column = { header: names[layout.correct[0]], hasGrades: this.rows.length > 0 };
      throw origin.error(line, notAGrade(cell, { ...column, hasAnswers: true, hasGold: false }));
    }
    if (text('task_id') === '')
      throw origin.error(line, 'this row has no task_id. Fill it in, or remove the row.');
    this.rows.push({
      place: origin.at(line),
      taskId: text('task_id').normalize('NFC'),
      model: (!isCompared && text('model').normalize('NFC')) || undefined,
      grader: cells[this.graderColumn]?.trim() || undefined,
      ...(isCompared
        ? { gold: { cell, nested: nested?.[layout.correct_answer[0]] } }
        : { correct: grade === RIGHT }),
    });
  }

  notes(): string[] {
    const guessed = guessedColumns(this.layout, this.names, this.choices);
    if (this.graderColumn >= 0) guessed.push(`${quoted(this.names[this.graderColumn])} as the grader`);
    const how = guessed.length > 0 ? `, with ${guessed.join(', ')}` : '';
    return [`${this.origin.name}: read as a file of grades${how}.`, ...this.origin.notes()];
  }
}

export interface GradeSheet {
  rows: SheetRow[];
  notes: string[];
}

export async function readGradeSheet(
  files: readonly { file: string; columns: ColumnChoices }[],
  options: SourceOptions & { ungraded?: readonly string[] },
): Promise<GradeSheet> {
  let [rows, notes]: [SheetRow[], string[]] = [[], []];
  for (const { file, columns } of files) {
    const origin = new Origin(displayName(file));
    const reader = new SheetReader(origin, columns, options.ungraded);
    const reshaper = new Reshaper(origin, columns, reader);
    await readTable(file, origin, reshaper, { ...options, onNote: (note) => notes.push(note) }).finally(() =>
      reshaper.release(),
    );
    [rows, notes] = [rows.concat(reader.rows), [...notes, ...reshaper.end(), ...reader.notes()]];
    if (reader.rows.length === 0) throw new UsageError(`${origin.name} holds no grade.`);
  }
  return { rows, notes };
}

/** Puts a sheet's grades to the predictions of other files. Where several differ, the majority stands. */
export class GradeJoin {
  private readonly byTask: Map<string, SheetRow[]>;
  private readonly unused: Set<SheetRow>;
  /** By task, the model that its grades with no model have been taken for. */
  private readonly assumedModels = new Map<string, string>();

  constructor(private readonly sheet: GradeSheet) {
    this.byTask = groupBy(sheet.rows, ({ taskId }) => taskId);
    this.unused = new Set(sheet.rows);
  }

  /** Undefined where the sheet says nothing of the prediction. */
  gradeOf(
    taskId: string,
    model: string,
    compare: (gold: NonNullable<SheetRow['gold']>) => number,
  ): number | undefined {
    const [task, name] = [taskId.normalize('NFC'), model.normalize('NFC')];
    const rows = this.byTask.get(task)?.filter((row) => (row.model ?? name) === name) ?? [];
    let lead = 0;
    for (const row of rows) {
      this.unused.delete(row);
      if (row.model === undefined && !row.gold) this.assume(row, name);
      const grade = row.gold ? compare(row.gold) : Number(row.correct);
      lead += Number(grade === RIGHT) - Number(grade === WRONG);
    }
    return rows.length === 0 ? undefined : lead > 0 ? RIGHT : lead < 0 ? WRONG : NOT_GRADED;
  }

  private assume({ taskId, place }: SheetRow, model: string): void {
    const earlier = this.assumedModels.get(taskId) ?? model;
    this.assumedModels.set(taskId, model);
    if (earlier === model) return;
    throw new UsageError(
      `${place}: the task ${quoted(taskId)} has answers of ${quoted(earlier)} and ${quoted(model)}, and this grade does not say whose it is. ` +
        'Add a column "model", or give each task\'s "correct_answer" instead.',
    );
  }

  notes(): string[] {
    const { rows, notes } = this.sheet;
    const [first] = this.unused;
    if (!first) return notes;
    const example = `${quoted(first.taskId)}${first.model === undefined ? '' : ` of the model ${quoted(first.model)}`} at ${first.place}`;
    if (this.unused.size === rows.length)
      throw new UsageError(
        `No grade matches a prediction, such as that for ${example}. Check that the files use the same task ids and model names.`,
      );
    const start = this.unused.size > rows.length / 10 ? WARNING : '';
    return [
      ...notes,
      `${start}${counted(this.unused.size, 'grade')} matched no prediction, such as that for ${example}.`,
    ];
  }
}

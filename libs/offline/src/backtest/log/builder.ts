// Gathers rows in any order, and groups them into tasks.
import type { MatchRule } from '#client/equal-answers';
import { type AnswerForm, compareCodePoints, formOf, MAX_SIGNALS } from '#core';
import { NumberColumn, type Origin } from '#offline/files';
import { counted, quoted, quotedList } from '#offline/report';
import { AnswerIndex, spellingOf } from './answer-index';
import { columnFlag } from './columns';
import type { Conflict, ConflictCheck } from './conflicts';
import { doubtsAbout } from './doubts';
import { type Log, NONE, originOfRow, type Rows } from './log';
import { UnicodeNameIndex } from './name-index';

/** A growing list of integers. It takes half the memory of an array of numbers, and makes no work for the garbage collector. */
class Int32List {
  length = 0;
  private buffer = new Int32Array(1024);

  push(value: number): void {
    if (this.length === this.buffer.length) {
      const larger = new Int32Array(this.length * 2);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    this.buffer[this.length++] = value;
  }

  values(): Int32Array {
    return this.buffer.subarray(0, this.length);
  }
}

export interface RowToAdd {
  taskId: string;
  model: string;
  answer: string;
  /** Empty for none. */
  workload: string;
  grade: number;
  line: number;
}

export class LogBuilder {
  private readonly taskIds = new UnicodeNameIndex();
  private readonly models = new UnicodeNameIndex();
  private readonly workloads = new UnicodeNameIndex();
  private readonly answers: AnswerIndex;
  private readonly signals = new Map<string, NumberColumn>();
  private costs: NumberColumn | undefined;
  private readonly taskWorkload: number[] = [];
  private readonly forms = new Map<number, AnswerForm>();
  private readonly task = new Int32List();
  private readonly model = new Int32List();
  private readonly answer = new Int32List();
  private readonly spelling = new Int32List();
  private readonly grade = new Int32List();
  private readonly line = new Int32List();
  private readonly files: { origin: Origin; firstRow: number; confidences: readonly number[] }[] = [];

  constructor(match: MatchRule, verbatimAnswers = false) {
    this.answers = new AnswerIndex(match, verbatimAnswers);
  }

  get rowCount(): number {
    return this.task.length;
  }

  taskNamed(taskId: string): number {
    return this.taskIds.indexOf(taskId);
  }

  /** Returns the index of the row's task. `joinedId` is the task's id with its workload, as `--column` takes it. */
  add(origin: Origin, row: RowToAdd, joinedId = 'WORKLOAD+ID'): number {
    const task = this.taskIds.indexOf(row.taskId);
    const workload = row.workload === '' ? NONE : this.workloads.indexOf(row.workload);
    const earlier = this.taskWorkload[task] ?? NONE;
    if (earlier === NONE) this.taskWorkload[task] = workload;
    else if (workload !== NONE && workload !== earlier) {
      throw origin.error(
        row.line,
        `task ${quoted(row.taskId)} is in the workload ${quoted(row.workload)} here, but in ` +
          `${quoted(this.workloads.list[earlier])} earlier. If each workload numbers its own tasks, join the ` +
          `two columns with ${columnFlag('task_id', joinedId)}. If it is one task, ignore workloads with --column workload=`,
      );
    }
    const form = row.answer.startsWith('{"') ? 'object' : row.answer.length > 1 && formOf([row.answer]);
    if (form && this.forms.get(task) !== 'object') this.forms.set(task, form);
    this.task.push(task);
    this.model.push(this.models.indexOf(row.model));
    this.answer.push(this.answers.indexOf(row.answer));
    this.spelling.push(spellingOf(row.answer));
    this.grade.push(row.grade);
    this.line.push(row.line);
    return task;
  }

  /** A column begins with its first value, so that a blank one takes no memory and counts toward no limit. */
  signalColumn(name: string, origin: Origin, line: number): NumberColumn {
    let column = this.signals.get(name);
    if (column) return column;
    if (this.signals.size === MAX_SIGNALS) {
      throw origin.error(
        line,
        `a log may have ${MAX_SIGNALS} signals, and ${quoted(name)} is one more than ` +
          `${quotedList([...this.signals.keys()])}. Remove or rename one, or ignore all with --column signals=`,
      );
    }
    this.signals.set(name, (column = new NumberColumn()));
    return column;
  }

  costColumn(): NumberColumn {
    return (this.costs ??= new NumberColumn());
  }

  /** Closes a file, with one confidence or NaN for each row added since the last. */
  endFile(origin: Origin, confidences: readonly number[]): void {
    this.files.push({ origin, firstRow: this.rowCount - confidences.length, confidences });
  }

  finish(notes: readonly string[], check?: ConflictCheck): Log {
    const files = this.files.map(({ origin, firstRow }) => ({ origin, firstRow }));
    const confidence = new Float64Array(this.rowCount);
    for (const file of this.files) confidence.set(file.confidences, file.firstRow);

    const cost = this.costs?.finish(this.rowCount);
    const rows: Rows = {
      task: this.task.values(),
      model: this.model.values(),
      answer: this.answer.values(),
      spelling: this.spelling.values(),
      grade: new Int8Array(this.grade.values()),
      line: this.line.values(),
      confidence,
      signals: [...this.signals]
        .sort(([a], [b]) => compareCodePoints(a, b))
        .map(([name, column]) => ({ name, values: column.finish(this.rowCount) })),
      cost: cost?.some((value) => value >= 0) ? cost : null,
    };
    const taskIds = this.taskIds.list;
    const { conflicts, ...grouped } = groupedByTask(rows, taskIds.length, this.models.list, files);
    const split = this.answers
      .tasksSplitBySpelling({ rows, ...grouped })
      .filter((task) => this.forms.get(task) !== 'long');
    const log: Log = {
      rows,
      taskIds,
      taskCount: taskIds.length,
      taskWorkload: new Int32Array(this.taskWorkload),
      ...grouped,
      models: this.models.list,
      workloads: this.workloads.list,
      answers: this.answers.list,
      forms: this.forms,
      files,
      notes: [
        ...notes,
        ...files.flatMap(({ origin }) => origin.notes()),
        ...(split.length > 0 ? [spellingNote(split.length, taskIds[split[0]])] : []),
      ],
    };
    const error = check?.errorFor(conflicts, log);
    if (error) throw error;
    return { ...log, notes: [...log.notes, ...doubtsAbout(log)] };
  }
}

function spellingNote(tasks: number, first: string): string {
  return (
    `On ${counted(tasks, 'task')}, such as ${quoted(first)}, answers that differ only in how they are written ` +
    'count as different, as 29 and 29.00 would. To merge them, say --match value, ' +
    "and set a pool's match to value."
  );
}

function inverse(permutation: readonly number[]): Int32Array {
  const result = new Int32Array(permutation.length);
  permutation.forEach((value, index) => (result[value] = index));
  return result;
}

/** A stable counting sort. */
function sortedBy(rows: Int32Array, keyCount: number, keyOf: (row: number) => number): Int32Array {
  const next = new Int32Array(keyCount + 1);
  for (let i = 0; i < rows.length; i++) next[keyOf(rows[i]) + 1] += 1;
  for (let key = 1; key <= keyCount; key++) next[key] += next[key - 1];
  const sorted = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) sorted[next[keyOf(rows[i])]++] = rows[i];
  return sorted;
}

/** As in the service, a model's first prediction for a task stands. */
function groupedByTask(
  { task, model, answer, confidence, grade, line }: Rows,
  taskCount: number,
  models: readonly string[],
  files: Log['files'],
): Pick<Log, 'predictions' | 'taskStart'> & { conflicts: Conflict[] } {
  const rank = inverse([...models.keys()].sort((a, b) => compareCodePoints(models[a], models[b])));
  const all = task.map((_, row) => row);
  const byModel = sortedBy(all, models.length, (row) => rank[model[row]]);
  const sorted = sortedBy(byModel, taskCount, (row) => task[row]);

  const taskStart = new Int32Array(taskCount + 1);
  const conflicts: Conflict[] = [];
  let kept = 0;
  for (let i = 0; i < sorted.length; i++) {
    const row = sorted[i];
    const first = kept > 0 ? sorted[kept - 1] : NONE;
    if (first !== NONE && task[first] === task[row] && model[first] === model[row]) {
      const same =
        answer[first] === answer[row] &&
        Object.is(confidence[first], confidence[row]) &&
        grade[first] === grade[row];
      if (!same) conflicts.push({ first, row });
      const reason = same
        ? 'repeating an earlier row'
        : 'conflicting with an earlier row of that task and model';
      originOfRow(files, row).tally(`skipped for ${reason}`, line[row]);
    } else {
      sorted[kept++] = row;
      taskStart[task[row] + 1] = kept;
    }
  }
  return { predictions: sorted.subarray(0, kept), taskStart, conflicts };
}

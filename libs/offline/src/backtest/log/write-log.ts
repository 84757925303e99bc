// Exported tasks as the CSV that `readLog` reads.
import type { TaskExport } from '#api';
import { compareCodePoints, MAX_SIGNALS } from '#core';
import { csvCell } from '#offline/files';
import { rolesNamed } from './columns';
import { ESCAPED_COLUMN, escapedName, needsEscape } from './escaped-names';

type Tasks = TaskExport['tasks'];

const COLUMNS = ['task_id', 'workload', 'model', 'answer', 'confidence', 'correct', 'cost'];
const SERVED_COLUMNS = [
  'selected',
  'probability',
  'threshold',
  'abstained',
  'review',
  'review_rate',
  'grader',
];
const FIELD_COLUMNS = ['field_confidences', 'field_grades', 'selected_fields'];
const MOST_SIGNALS_COUNTED = 1000;
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_./:-]*$/u;

/** The reader would take `signal__x` for the signal x, and `signal_s` for the column `signals`. */
function fitsHeader(signal: string): boolean {
  return PLAIN_NAME.test(signal) && rolesNamed([`signal_${signal}`], {}) === 0;
}

function servedCells(selection: Tasks[number]['selection'], model: string): (number | null)[] {
  if (!selection) return SERVED_COLUMNS.slice(1).map(() => null);
  const { probability, threshold, abstained, review, reviewRate } = selection;
  const isSelected = model === selection.model;
  return [
    Number(isSelected),
    isSelected ? probability : null,
    threshold,
    Number(abstained),
    Number(review),
    reviewRate,
  ];
}

type Fields = NonNullable<Tasks[number]['predictions'][number]['fields']>;

/** By path. Those with no value are left out. */
function cellByPath(fields: Fields | undefined, valueOf: (field: Fields[number]) => unknown): string {
  const entries = (fields ?? []).flatMap((field) =>
    valueOf(field) === null ? [] : [[field.path, valueOf(field)]],
  );
  return entries.length === 0 ? '' : csvCell(JSON.stringify(Object.fromEntries(entries)));
}

function answerCell({ answerGroup, fields }: Tasks[number]['predictions'][number]): string | number | null {
  return fields
    ? csvCell(JSON.stringify(Object.fromEntries(fields.map((each) => [each.path, each.answerGroup]))))
    : answerGroup;
}

/** The columns depend on all of the tasks, so each is given to `survey` before any is written. */
export class LogWriter {
  private readonly signalCounts = new Map<string, number>();
  private hasEscapes = false;
  private hasLikeness = false;
  private hasFields = false;

  survey(tasks: Tasks): void {
    const counts = this.signalCounts;
    for (const { taskId, workload, predictions } of tasks) {
      for (const { model, signals, likeness, fields } of predictions) {
        this.hasLikeness ||= likeness !== undefined;
        this.hasFields ||= fields !== undefined;
        this.hasEscapes ||= [taskId, workload ?? '', model].some(needsEscape);
        for (const [name] of signals) {
          if (counts.has(name) || counts.size < MOST_SIGNALS_COUNTED)
            counts.set(name, (counts.get(name) ?? 0) + 1);
        }
      }
    }
  }

  /** A log has room for only so many signals, and the commonest get it. */
  signals(): { kept: string[]; leftOut: string[] } {
    const names = [...this.signalCounts].sort(([, a], [, b]) => b - a).map(([name]) => name);
    return { kept: names.slice(0, MAX_SIGNALS).sort(compareCodePoints), leftOut: names.slice(MAX_SIGNALS) };
  }

  header(): string {
    const { kept } = this.signals();
    const signals = kept.every(fitsHeader) ? kept.map((name) => `signal_${name}`) : ['signals'];
    const optional = [
      ...(this.hasLikeness ? ['likeness'] : []),
      ...(this.hasFields ? FIELD_COLUMNS : []),
      ...(this.hasEscapes ? [ESCAPED_COLUMN] : []),
    ];
    return `${[...COLUMNS, ...signals, 'predicted_at', ...SERVED_COLUMNS, ...optional].join()}\n`;
  }

  rows(tasks: Tasks): string {
    const { kept } = this.signals();
    const hasColumnForEach = kept.every(fitsHeader);
    let text = '';
    for (const { taskId, workload, predictedAt, selection, predictions } of tasks) {
      for (const prediction of predictions) {
        const { model, confidence, correct, cost, signals, graders, likeness, fields } = prediction;
        const names = [taskId, workload ?? '', model];
        const signalCells = hasColumnForEach
          ? kept.map((name) => signals.find(([each]) => each === name)?.[1])
          : [csvCell(JSON.stringify(Object.fromEntries(signals.filter(([name]) => kept.includes(name)))))];
        const cells = [
          ...names.map((name) => csvCell(escapedName(name))),
          answerCell(prediction),
          confidence,
          correct === null ? null : Number(correct),
          cost,
          ...signalCells,
          predictedAt,
          ...servedCells(selection, model),
          csvCell(escapedName(graders.join('; '))),
          ...(this.hasLikeness ? [likeness && csvCell(JSON.stringify(likeness))] : []),
          ...(this.hasFields
            ? (['confidence', 'correct', 'served'] as const).map((part) =>
                cellByPath(fields, (each) => each[part]),
              )
            : []),
          ...(this.hasEscapes ? [Number(names.some(needsEscape))] : []),
        ];
        text += `${cells.join()}\n`;
      }
    }
    return text;
  }
}

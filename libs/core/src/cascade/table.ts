// The sample as a table of tasks by models, with what each answer is worth and how much its vote weighs.
import type { Assessment, Task } from '../methods/method';
import type { PricedModel } from './prices';
import type { CascadeParameters } from './parameters';
import { candidateOf, type KeptTask } from './sample';

export type Assess = (task: Task) => Assessment;

/** In `answers`: the model did not answer. */
export const ABSENT = -1;

export interface Column extends PricedModel {
  /** The first row that speaks for the model. */
  readonly from: number;
  /** Equal numbers in a row are equal answers. */
  readonly answers: Int16Array;
  /** The chance that the answer is right, given all that is known of its task. */
  readonly worth: Float64Array;
  /** The odds that the answer is right, given only itself. */
  readonly odds: Float64Array;
}

export interface Table {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** Each row's candidates, as they were assessed. */
  readonly tasks: readonly Task[];
}

const EDGE = 1e-4;

/** `first` is the number of the first of `kept`. */
export function tabulate(
  parameters: CascadeParameters,
  kept: readonly KeptTask[],
  first: number,
  models: readonly PricedModel[],
  assess: Assess,
): Table {
  const { gradeWeight } = parameters;
  const rows = kept.length;
  const columns = models.map(({ model, slot, since, price }): Column => ({
    model,
    slot,
    since,
    price,
    from: Math.max(0, since - first),
    answers: new Int16Array(rows).fill(ABSENT),
    worth: new Float64Array(rows),
    odds: new Float64Array(rows),
  }));
  const bySlot = new Map(columns.map((column) => [column.slot, column]));
  const tasks = kept.map(({ workload, candidates: all }, row): Task => {
    const entries = all.filter(({ slot }) => row >= (bySlot.get(slot)?.from ?? Infinity));
    const task = {
      workload,
      candidates: entries.map((each) => candidateOf(each, bySlot.get(each.slot)!.model)),
    };
    if (entries.length === 0) return task;
    const { calibrated, probability } = assess(task);
    entries.forEach((entry, i) => {
      const { answers, worth, odds } = bySlot.get(entry.slot)!;
      const chance = (probability ?? calibrated)[i];
      answers[row] = entry.answer ?? all.indexOf(entry);
      worth[row] = entry.grade === null ? chance : chance + gradeWeight * (Number(entry.grade) - chance);
      odds[row] = (calibrated[i] + EDGE) / (1 - calibrated[i] + EDGE);
    });
    return task;
  });
  return { rows, columns, tasks };
}

const FEWEST_BEFORE_CHANGE = 15;
const FEWEST_AFTER_CHANGE = 3;

/** The row from which a model has done clearly better or worse against the others than it did before, if there is one. */
export function rowOfChange(
  { changeEvidence }: CascadeParameters,
  { rows, columns }: Table,
  column: Column,
): number | undefined {
  const leads: { row: number; lead: number }[] = [];
  for (let row = column.from; row < rows; row++) {
    let [sum, count] = [0, 0];
    for (const other of columns) {
      if (other === column || other.answers[row] === ABSENT) continue;
      sum += other.worth[row];
      count += 1;
    }
    if (count > 0 && column.answers[row] !== ABSENT)
      leads.push({ row, lead: column.worth[row] - sum / count });
  }
  const total = leads.reduce((sum, { lead }) => sum + lead, 0);
  const variance =
    leads.reduce((sum, { lead }) => sum + lead * (lead - total / leads.length), 0) / leads.length;
  let [change, clearest]: [number | undefined, number] = [undefined, changeEvidence];
  for (let before = 1, sum = 0; before <= leads.length - FEWEST_AFTER_CHANGE; before++) {
    sum += leads[before - 1].lead;
    const after = leads.length - before;
    const evidence =
      Math.abs(sum / before - (total - sum) / after) / Math.sqrt(variance * (1 / before + 1 / after));
    if (before >= FEWEST_BEFORE_CHANGE && evidence > clearest)
      [change, clearest] = [leads[before].row, evidence];
  }
  return change;
}

import { csvCell } from '#offline/files';
import type { Backtest } from '../backtest';
import { NONE } from '../log/log';

const ROWS_PER_CHUNK = 10_000;

/** One CSV row for each row of the log, in its order; one that was skipped, not asked or history has no figures. Not for a shift. */
export function* traceOf({ stream, runs, summary }: Backtest): Generator<string> {
  const run = runs.get(summary.method);
  if (!run || summary.shift) throw new Error('Only a plain replay has a trace.');
  const { rows, taskIds, models, fields } = stream.log;
  const slotOfRow = new Int32Array(rows.task.length).fill(NONE);
  stream.rowOfSlot.forEach((row, slot) => (slotOfRow[row] = slot));
  const modelCells = models.map(csvCell);

  const showsPolicy = summary.reviewRate !== null || summary.history !== null || summary.budget !== null;
  const { abstained, review } = run.gating ?? {};

  let chunk = `task_id,model,calibrated,probability,selected${showsPolicy ? ',asked,abstained,review' : ''}${fields ? ',field' : ''}\n`;
  for (let row = 0; row < slotOfRow.length; row++) {
    const slot = slotOfRow[row];
    const task = rows.task[row];
    const step = task - stream.history;
    const figures =
      slot === NONE
        ? ',,0'
        : `${Number.isNaN(run.calibrated[slot]) ? '' : run.calibrated[slot]},${run.probability?.[slot] ?? ''},${Number(run.selected[step] === slot)}`;
    const policy = showsPolicy
      ? `,${Number(slot !== NONE)},${abstained?.[step] ?? 0},${review?.[step] ?? 0}`
      : '';
    chunk += `${csvCell(taskIds[task])},${modelCells[rows.model[row]]},${figures}${policy}${fields ? `,${csvCell(fields.paths[task])}` : ''}\n`;
    if ((row + 1) % ROWS_PER_CHUNK === 0) {
      yield chunk;
      chunk = '';
    }
  }
  yield chunk;
}

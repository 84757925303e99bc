// Sends files that hold only grades, for tasks that the pool already has.
import { UsageError } from '#api';
import { acceptedAnswers, documentIn, readGradeSheet, type SheetRow, survey } from '#offline/backtest';
import { counted, quoted } from '#offline/report';
import { columnChoices } from '../load-log';
import type { LogFlags } from '../log-options';
import type { Sending } from './chunks';
import type { Delivery } from './delivery';
import type { Endpoint } from './endpoint';

type SendFlags = LogFlags & Sending;

/** With a model column and no `--source`, a file is a log of models that stated no answer and no confidence. */
export async function holdOnlyGrades(files: readonly string[], flags: SendFlags): Promise<boolean> {
  const surveys = await Promise.all(files.map((file) => survey(file, columnChoices(flags), flags.encoding)));
  const hasSource = flags.source !== undefined;
  return surveys.every((each, index) =>
    each ? each.isBare && each.hasGrades && (hasSource || !each.hasModel) : hasSource && files[index] === '-',
  );
}

function outcomeOf(
  { taskId, model, grader, correct, gold }: SheetRow,
  { pool, source, revision }: SendFlags,
): object {
  const correctAnswers =
    gold &&
    acceptedAnswers(gold.cell, gold.nested ?? documentIn(gold.cell)).filter((answer) => answer !== null);
  const who = grader === undefined ? source : source === undefined ? grader : `${source}/${grader}`;
  return { pool, taskId, model, correct, correctAnswers, source: who, revision };
}

function refuseContradictions(rows: readonly SheetRow[]): void {
  const firsts = new Map<string, SheetRow>();
  for (const row of rows) {
    const subject = JSON.stringify([row.taskId, row.model, row.grader]);
    const first = firsts.get(subject) ?? row;
    firsts.set(subject, first);
    if (first.correct === row.correct && first.gold?.cell === row.gold?.cell) continue;
    throw new UsageError(
      `${row.place}: the task ${quoted(row.taskId)} has another grade at ${first.place}. ` +
        'If they are by different people or of different models, add a column "reviewer" or "model". Nothing was sent.',
    );
  }
}

export async function sendGrades(
  files: readonly string[],
  flags: SendFlags,
  outcomes: Endpoint,
  deliveryOf: (placeOf: (row: number) => string) => Delivery,
): Promise<void> {
  const columns = columnChoices(flags);
  const { rows, notes } = await readGradeSheet(
    files.map((file) => ({ file, columns })),
    { encoding: flags.encoding, ungraded: flags.ungraded },
  );
  for (const note of notes) console.error(`Note: ${note}`);
  refuseContradictions(rows);
  const delivery = deliveryOf((row) => rows[row].place);
  const events = rows.map((each, row) => ({ row, body: JSON.stringify(outcomeOf(each, flags)) }));
  const sent = await delivery.post(outcomes, events, true);
  delivery.conclude(`Sent ${counted(sent, 'outcome')} to the pool ${quoted(flags.pool)}.`, sent > 0);
}

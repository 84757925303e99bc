// Prepares a log of sentences or objects for a replay, as the service would take each task's answers.
import { UsageError } from '#api';
import {
  type Answer,
  comparableAnswer,
  fieldAt,
  fieldsOf,
  isDocument,
  type MatchRule,
  pathsAbove,
  textOf,
} from '#client/equal-answers';
import {
  faultOfDocuments,
  type SentDocument,
  splitFields,
  type Wording,
  wordingsOf,
  workloadOfField,
} from '#core';
import { counted, quoted } from '#offline/report';
import { LogBuilder } from './builder';
import {
  ABSENT,
  confidenceOfRow,
  type Log,
  NONE,
  NOT_GRADED,
  originOfRow,
  placeOfRow,
  rowsOfTask,
} from './log';

export function withWordings(log: Log): Log {
  const wordings = new Array<Wording | undefined>(log.rows.task.length);
  for (let task = 0; task < log.taskCount; task++) {
    const rows = [...rowsOfTask(log, task)];
    const sent = rows.map((row) => ({ ...log.details![row], model: log.models[log.rows.model[row]] }));
    wordingsOf(sent).forEach((wording, index) => (wordings[rows[index]] = wording));
  }
  return { ...log, details: undefined, wordings };
}

/** Undefined where no correct answer names the field. */
function correctValues(
  correctAnswers: readonly ReturnType<typeof fieldsOf>[],
  path: string,
): (Answer | null)[] | undefined {
  const values = correctAnswers.flatMap((fields) => {
    const own = fieldAt(fields, path);
    const isContradicted =
      pathsAbove(path).some((above) => fields!.has(above)) ||
      [...fields!.keys()].some((each) => each.startsWith(`${path}.`));
    return own ? [own.value] : isContradicted ? [null] : [];
  });
  return values.length > 0 ? values : undefined;
}

/** A task for each field of each of the log's tasks. A call's cost is shared among its fields. */
export function splitByField(log: Log, match: MatchRule): Log {
  const builder = new LogBuilder(match);
  const { rows, taskIds, workloads, taskWorkload } = log;
  const [confidences, wordings]: [number[], (Wording | undefined)[]] = [[], []];
  const fields: { document: number[]; paths: string[]; counts: number[] } = {
    document: [],
    paths: [],
    counts: [],
  };
  const { origin } = log.files[0];
  for (let task = 0; task < log.taskCount; task++) {
    const own = [...rowsOfTask(log, task)];
    const sent = own.map((row): SentDocument => ({
      ...log.details![row],
      model: log.models[rows.model[row]],
      confidence: confidenceOfRow(rows, row),
    }));
    const fault = faultOfDocuments(sent.map(({ answer }) => answer));
    if (fault)
      throw new UsageError(
        `${placeOfRow(log, own[0])}: the answers to the task ${quoted(taskIds[task])} ${fault}.`,
      );
    const correctAnswers = (own.map((row) => log.details![row].correctAnswers).find(Boolean) ?? []).map(
      fieldsOf,
    );
    const split = splitFields(sent, match);
    for (const { path, values } of split) {
      const workload = workloadOfField(
        taskWorkload[task] === NONE ? null : workloads[taskWorkload[task]],
        path,
      );
      const correct = correctValues(correctAnswers, path)?.map((each) => comparableAnswer(each, match));
      fields.document.push(task);
      fields.paths.push(path);
      fields.counts.push(split.length);
      values.forEach((given, index) => {
        if (!given) return;
        const row = own[index];
        const { fieldGrades = {} } = log.details![row];
        const written = Object.hasOwn(fieldGrades, path) ? fieldGrades[path] : null;
        const isRight = written ?? correct?.includes(comparableAnswer(given.value, match));
        for (const { name, values: signal } of rows.signals)
          if (!Number.isNaN(signal[row]))
            builder.signalColumn(name, origin, 0).set(builder.rowCount, signal[row]);
        if (rows.cost && !Number.isNaN(rows.cost[row]))
          builder.costColumn().set(builder.rowCount, rows.cost[row] / split.length);
        const answer = given.value === null ? ABSENT : textOf(given.value);
        const grade = isRight === undefined ? NOT_GRADED : Number(isRight);
        builder.add(originOfRow(log.files, row), {
          taskId: `${fields.paths.length}`,
          model: sent[index].model,
          answer,
          workload,
          grade,
          line: rows.line[row],
        });
        confidences.push(given.confidence ?? NaN);
        wordings.push(given.wording);
      });
    }
  }
  if (builder.rowCount === 0)
    throw new UsageError(
      '--by-field needs answers that are JSON objects, and the log has none. Name their column with --column answer=NAME.',
    );
  builder.endFile(origin, confidences);
  const others = log.predictions.filter((row) => !isDocument(log.details![row].answer)).length;
  const notes =
    others > 0 ? [`${counted(others, 'answer')} that are no JSON objects count as no answer.`] : [];
  const documents = Int32Array.from(fields.document);
  return {
    ...builder.finish([]),
    notes: [...log.notes, ...notes],
    taskIds: fields.document.map((task) => taskIds[task]),
    fairSample: log.fairSample && Uint8Array.from(documents, (task) => log.fairSample![task]),
    wordings,
    fields: { documents, paths: fields.paths, counts: fields.counts },
  };
}

import { basename } from 'node:path';
import { UsageError } from '#api';
import { displayName, Origin, readTable, STANDARD_INPUT } from '#offline/files';
import { quoted } from '#offline/report';
import { LogBuilder } from './builder';
import { type ColumnChoices, columnFlag } from './columns';
import { ConflictCheck } from './conflicts';
import { LogFileReader, type ReadOptions, type Shared } from './file-reader';
import { GradeJoin, readGradeSheet } from './grade-sheet';
import type { Log } from './log';
import { splitByField, withWordings } from './open-ended';
import { Reshaper } from './reshaper';
import { ReviewMarks } from './review-marks';
import { RivalId } from './rival-id';
import { gradeFilesAmong, survey } from './survey';

export type { ReadOptions };

/** A file with no model column is named after its model. Paths serve where the names do not tell the files apart. */
function namesOfFiles(files: readonly string[]): (string | undefined)[] {
  const stems = files.map((file) =>
    basename(file).replace(/(\.(csv|tsv|txt|jsonl?|ndjson|parquet|xlsx))?(\.gz)?$/i, ''),
  );
  const names = new Set(stems).size === files.length ? stems : files;
  return files.map((file, index) => (file === STANDARD_INPUT ? undefined : names[index]));
}

async function readFiles(given: readonly string[], options: ReadOptions, rivalId: RivalId): Promise<Log> {
  const { columns: choices = {}, encoding, onBytes, ungraded } = options;
  const surveys =
    given.length > 1 ? await Promise.all(given.map((file) => survey(file, choices, encoding))) : [];
  const sheets = gradeFilesAmong(surveys);
  const join =
    sheets.length > 0
      ? new GradeJoin(await readGradeSheet(sheets, { encoding, onBytes, ungraded }))
      : undefined;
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
    rivalId,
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

/** Reads one log from one or more files; "-" is standard input. Throws a UsageError for what it cannot use. */
export async function readLog(files: readonly string[], options: ReadOptions = {}): Promise<Log> {
  const rival = new RivalId();
  try {
    const log = await readFiles(files, options, rival);
    if (!rival.namesTheTasks) return log;
  } catch (error) {
    if (!rival.namesTheTasks) throw error;
  }
  const finding = `Some tasks read alike, and differ in ${quoted(rival.header)}`;
  if (files.includes(STANDARD_INPUT))
    throw new UsageError(`${finding}. To keep them apart, say ${columnFlag('task_id', rival.header)}.`);
  const columns = { ...options.columns, task_id: rival.header };
  const log = await readFiles(files, { ...options, columns, onBytes: undefined }, rival);
  return { ...log, notes: [`${finding}, so that is read as task_id.`, ...log.notes] };
}

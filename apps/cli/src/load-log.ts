import { stat } from 'node:fs/promises';
import { UsageError } from '#api';
import { type ColumnChoices, type Log, readLog, type ReadOptions, ROLES, WARNING } from '#offline/backtest';
import { STANDARD_INPUT } from '#offline/files';
import { quoted } from '#offline/report';
import type { LogFlags } from './log-options';
import { Progress } from './progress';

export function columnChoices({ column: flags = [] }: LogFlags): ColumnChoices {
  const choices: ColumnChoices = {};
  for (const flag of flags) {
    const role = ROLES.find((each) => flag.startsWith(`${each}=`));
    if (!role) {
      throw new UsageError(
        `--column ${quoted(flag)} should be ROLE=HEADER, with a role from: ${ROLES.join(', ')}.`,
      );
    }
    if (role in choices) throw new UsageError(`--column names ${role} twice.`);
    choices[role] = flag.slice(role.length + 1).trim();
  }
  return choices;
}

async function totalBytes(files: readonly string[]): Promise<number | undefined> {
  // A file that cannot be read is the reader's to report.
  const found = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  return found.every((file) => file?.isFile())
    ? found.reduce((sum, file) => sum + (file?.size ?? 0), 0)
    : undefined;
}

/** Reads a log with progress shown, and prints the reader's notes. */
export async function loadLog(
  files: readonly string[],
  flags: LogFlags,
  options: Pick<ReadOptions, 'verbatimAnswers'> = {},
): Promise<Log> {
  const columns = columnChoices(flags);
  if (files.filter((file) => file === STANDARD_INPUT).length > 1) {
    throw new UsageError('Standard input ("-") can be read only once.');
  }
  const progress = new Progress(
    'Reading',
    await totalBytes(files),
    (bytes) => `${(bytes / 1e6).toFixed(1)} MB`,
  );
  const log = await readLog(files, {
    ...options,
    columns,
    scale: flags.scale,
    encoding: flags.encoding,
    match: flags.match,
    byField: flags.byField,
    keepFirst: flags.keepFirst,
    ungraded: flags.ungraded,
    onBytes: (bytes) => progress.advance(bytes),
  }).finally(() => progress.stop());
  for (const note of log.notes) console.error(note.startsWith(WARNING) ? note : `Note: ${note}`);
  return log;
}

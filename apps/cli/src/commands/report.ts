import { type Command, InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { urlOption } from '../remote/options';
import type { ReportFlags } from '../report/run';

function date(text: string): string {
  if (!z.iso.date().safeParse(text).success)
    throw new InvalidArgumentError('It should be a date such as 2026-03-01.');
  return text;
}

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .summary('show whether the error target held in a period')
    .description(
      'Prints what a pool served, reviewed and spent, by day and workload, for any period of the last 400 days.',
    )
    .requiredOption('--pool <name>', 'the pool')
    .option(
      '--from <date>',
      'the first day, in UTC, such as 2026-03-01 (default: the first that is kept)',
      date,
    )
    .option('--to <date>', 'the last day, which is included (default: the latest)', date)
    .option('--json', 'print every figure as JSON, in place of the tables')
    .option('--html <out.html>', 'write a self-contained page with charts')
    .addOption(urlOption())
    .addHelpText('after', '\nAn API key, with the scope read, is taken from CALIBRANT_API_KEY.')
    .action(async (flags: ReportFlags) => (await import('../report/run.js')).runReport(flags));
}

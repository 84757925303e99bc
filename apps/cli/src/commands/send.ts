import { type Command, InvalidArgumentError } from 'commander';
import { name } from '#core/schema';
import { addLogOptions } from '../log-options';
import { urlOption } from '../remote/options';
import type { SendFlags } from '../send/run';

function source(text: string): string {
  const fault = name.safeParse(text).error?.issues[0].message;
  if (fault) throw new InvalidArgumentError(`It ${fault}.`);
  return text;
}

function revision(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It should be a whole number, such as 1.');
  return Number(text);
}

export function addSendCommand(program: Command): void {
  const command = program
    .command('send')
    .summary('feed a log to a running service')
    .description(
      'Feeds a log to a running service, so that a pool starts warm. Sending it again changes nothing while the pool keeps its tasks.\n' +
        'A file with only task ids and grades grades the tasks that the pool has, or the predictions of the other files.',
    )
    .argument(
      '<file...>',
      'CSV, TSV, JSON, JSON Lines, Parquet or .xlsx, gzipped or not; - is standard input',
    )
    .requiredOption('--pool <name>', 'the pool that learns from the log')
    .option('--source <name>', 'who gave the grades', source)
    .option('--revision <number>', 'correct grades that were sent with a lower number, or none', revision)
    .addOption(urlOption())
    .option('--predictions-url <url>', 'the predictions service, where it runs apart')
    .option('--outcomes-url <url>', 'the outcomes service, where it runs apart')
    .addHelpText('after', '\nAn API key is taken from CALIBRANT_API_KEY.');
  addLogOptions(command).action(async (files: string[], flags: SendFlags) => {
    const { runSend } = await import('../send/run.js');
    await runSend(files, flags);
  });
}

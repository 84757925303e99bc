import { type Command, InvalidArgumentError, Option } from 'commander';
import { ERROR_TARGET_SCOPES, SETTINGS } from '#core/schema';
import type { BacktestFlags } from '../backtest/run';
import { addLogOptions } from '../log-options';

function taskCount(text: string): number {
  if (!/^\d{1,9}$/.test(text))
    throw new InvalidArgumentError('It should be a whole number of tasks, 0 or more.');
  return Number(text);
}

/** Takes the values that a pool's setting takes. */
function asSetting(
  setting: 'maxErrorRate' | 'reviewRate' | 'budget',
  advice: string,
): (text: string) => number {
  return (text) => {
    if (!SETTINGS[setting].safeParse(Number(text)).success)
      throw new InvalidArgumentError(`It should be ${advice}.`);
    return Number(text);
  };
}

const errorRate = asSetting('maxErrorRate', 'a share of at least 0.000001 and below 1, such as 0.05 for 5%');
const reviewRate = asSetting('reviewRate', 'a share from 0.000001 to 1, such as 0.1 for 10%');
const budget = asSetting(
  'budget',
  "a number from 1e-15 to 1e15, in the unit of the log's costs, such as 0.002",
);

const personCost = asSetting('budget', "a number above 0, in the unit of the log's costs, such as 0.5");

export function addBacktestCommand(program: Command): void {
  const command = program
    .command('backtest')
    .summary('replay a log offline, and see what Calibrant would automate, and with which settings')
    .description(
      "Replays a log through the service's own learners, and compares them with simpler ways to select.\n" +
        'A log has one row per prediction: task_id, model, correct, and optionally confidence, answer, workload,\n' +
        'cost, and signals such as signal_judge.',
    )
    .argument(
      '<file...>',
      'CSV, TSV, JSON, JSON Lines, Parquet or .xlsx, gzipped or not; - is standard input',
    )
    .option(
      '--method <name>',
      'study one method, beside raw and margin only (default: joint, beside all the others)',
    )
    .addOption(
      new Option(
        '--max-error <share>',
        'hold the errors among accepted answers at this share; needs --review-rate',
      )
        .argParser(errorRate)
        .conflicts('shift'),
    )
    .addOption(
      new Option(
        '--scope <scope>',
        'hold the error target over the pool, or within each workload (default: pool)',
      )
        .choices(ERROR_TARGET_SCOPES)
        .conflicts('shift'),
    )
    .addOption(
      new Option(
        '--review-rate <share>',
        'put this share of tasks in the review sample, and show what several error targets would automate',
      )
        .argParser(reviewRate)
        .conflicts('shift'),
    )
    .addOption(
      new Option(
        '--budget <cost>',
        'play the cascade at this mean cost of a task; with no costs in the log, a call costs 1',
      )
        .argParser(budget)
        .conflicts('shift'),
    )
    .addOption(
      new Option(
        '--person-cost <cost>',
        "what handing a task to a person costs, in the unit of the log's costs; the cheapest settings are recommended",
      )
        .argParser(personCost)
        .conflicts(['shift', 'sweep']),
    )
    .addOption(
      new Option('--settings <out.yaml>', 'write the recommended settings, for pools apply').conflicts([
        'shift',
        'sweep',
      ]),
    )
    .option('--pool <name>', 'the pool that the settings are for', 'my-pool')
    .option('--no-sweep', 'do not try several budgets and targets, and recommend nothing; much quicker')
    .addOption(
      new Option(
        '--feedback <which>',
        "the grades that are revealed: all, the chosen answer's, abstentions and the review sample, or the sample only (default: all, or review with --review-rate)",
      ).choices(['all', 'chosen', 'review', 'sample']),
    )
    .addOption(
      new Option('--history <tasks>', 'learn this many tasks first, as imported history, and score the rest')
        .argParser(taskCount)
        .conflicts('shift'),
    )
    .option('--delay <tasks>', "reveal a task's outcome after this many more tasks", taskCount, 0)
    .option('--shift <A:B>', 'learn on workload A, go on into workload B, and score only B')
    .option('--json', 'print every figure as JSON, in place of the tables')
    .addOption(new Option('--trace <out.csv>', 'write what the method said of each row').conflicts('shift'))
    .option('--report <out.html>', 'write a self-contained page with charts');
  addLogOptions(command).action(async (files: string[], flags: BacktestFlags) => {
    const { runBacktest } = await import('../backtest/run.js');
    await runBacktest(files, flags);
  });
}

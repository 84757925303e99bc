// The flags that say how to read a log, shared by the commands that read one.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { MATCH_RULES, type MatchRule } from '#client/equal-answers';
import type { Scale } from '#offline/files';

export interface LogFlags {
  column?: string[];
  scale?: Scale;
  encoding?: string;
  match?: MatchRule;
  byField?: boolean;
  keepFirst?: boolean;
  ungraded?: string[];
}

const SCALES: Scale[] = ['1', '10', '100', 'mixed'];

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function scaleOption(): Option {
  return new Option(
    '--scale <top>',
    'the top of the confidence scale, where the file leaves it unclear',
  ).choices(SCALES);
}

export function encodingOption(): Option {
  const description = 'for a file that is not UTF-8, such as windows-1252, utf-16le or shift_jis';
  return new Option('--encoding <name>', description).argParser((name) => {
    try {
      return new TextDecoder(name).encoding;
    } catch {
      throw new InvalidArgumentError('It should be a name such as windows-1252, utf-16le or shift_jis.');
    }
  });
}

export function addLogOptions(command: Command): Command {
  return command
    .optionsGroup('Reading the log:')
    .option(
      '--column <role=header>',
      'the column that holds task_id, model, confidence, correct, answer, correct_answer, workload, signals or cost; repeatable',
      repeated,
    )
    .option('--ungraded <value>', 'a value of the grade column that means "no grade"; repeatable', repeated)
    .addOption(scaleOption())
    .addOption(encodingOption())
    .addOption(
      new Option(
        '--match <rule>',
        "how answers are compared: exact heeds case, value takes 29.00 for 29, and text is for sentences and programs (default: normalized, or for send the pool's)",
      ).choices(MATCH_RULES),
    )
    .option('--by-field', 'the answers are JSON objects: take each field by itself')
    .option('--keep-first', "let a model's first row for a task stand, however many conflict with it")
    .optionsGroup('Options:');
}

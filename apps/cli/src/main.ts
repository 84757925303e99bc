import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { UsageError } from '#api';
import { addAuditCommand } from './commands/audit';
import { addBacktestCommand } from './commands/backtest';
import { addBackupCommands } from './commands/backup';
import { addEraseCommand } from './commands/erase';
import { addExportCommand } from './commands/export';
import { addKeysCommand } from './commands/keys';
import { addPoolsCommand } from './commands/pools';
import { addRebuildCommand } from './commands/rebuild';
import { addRedriveCommand } from './commands/redrive';
import { addReportCommand } from './commands/report';
import { addSendCommand } from './commands/send';
import { addServeCommand } from './commands/serve';

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;

const manifest = readFileSync(join(__dirname, '../../../../package.json'), 'utf8');

const program = new Command('calibrant')
  .description("Learns how far each model's confidence can be trusted, and selects among their answers.")
  .version((JSON.parse(manifest) as { version: string }).version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

addServeCommand(program);
addSendCommand(program);
addExportCommand(program);
addReportCommand(program);
addPoolsCommand(program);
addBacktestCommand(program);
addAuditCommand(program);
addKeysCommand(program);
addRebuildCommand(program);
addRedriveCommand(program);
addEraseCommand(program);
addBackupCommands(program);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : EXIT_USAGE);
  console.error(`calibrant: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(error instanceof UsageError ? EXIT_USAGE : EXIT_FAILED);
});

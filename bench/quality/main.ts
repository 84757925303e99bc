// `npm run bench:quality -- DIR`: the joint method against its targets. Exits with 1 if one is missed.
import { resolve } from 'node:path';
import { UsageError } from '#api';
import { type Table, tableText } from '#offline/report';
import { behaviourFindings, behaviourGateFindings } from './behaviour';
import { badModelFindings, budgetAndTargetFindings, cascadeFindings, otherPoolFindings } from './cascade';
import { costTable } from './cost';
import { enduranceFindings } from './endurance';
import { errorTargetFindings } from './error-target';
import { type Check, type Findings, holds } from './findings';
import { graderFindings } from './graders';
import { otherShiftFindings, shiftFindings, streamFindings } from './in-order';
import { mixedFindings, poorInputFindings, renamingFindings, subsetFindings } from './mixed';
import { openEndedFindings, openEndedGateFindings } from './open-ended';
import { simpleRuleFindings } from './simple-rules';
import { FILE_NAMES, type Logs, readLogs } from './streams';

const PARTS: Record<string, ((logs: Logs) => Findings)[]> = {
  cost: [() => ({ table: costTable(), checks: [] })],
  mixed: [mixedFindings, poorInputFindings, subsetFindings, renamingFindings],
  'in-order': [streamFindings],
  shifts: [shiftFindings, (logs) => shiftFindings(logs, true), otherShiftFindings],
  'error-target': [errorTargetFindings],
  'open-ended': [openEndedFindings, openEndedGateFindings],
  rules: [simpleRuleFindings],
  graders: [graderFindings],
  behaviour: [behaviourFindings, behaviourGateFindings],
  cascade: [cascadeFindings, otherPoolFindings, budgetAndTargetFindings, badModelFindings],
  endurance: [enduranceFindings],
};

function print(table: Table): void {
  process.stdout.write(`${tableText(table)}\n\n`);
}

function targetsTable(checks: readonly Check[]): Table {
  return {
    title: `Targets: ${checks.filter(holds).length} of ${checks.length} met`,
    columns: ['Measure', 'Figure', 'Target', 'Result'],
    rows: checks.map((check) => ({
      cells: [
        check.measure,
        check.figure.toFixed(check.digits),
        `${check.relation} ${check.limit.toFixed(check.digits)}`,
        holds(check) ? 'met' : 'MISSED',
      ],
    })),
  };
}

async function main([directory, ...named]: string[]): Promise<void> {
  if (directory === undefined || named.some((part) => !Object.hasOwn(PARTS, part))) {
    const files = FILE_NAMES.join(', ');
    throw new UsageError(
      `Usage: npm run bench:quality -- DIR [PART…]\nDIR holds the logs ${files}. The parts are ${Object.keys(PARTS).join(', ')}.`,
    );
  }
  // npm runs a script in the package's root, and names the caller's folder in INIT_CWD.
  const logs = await readLogs(resolve(process.env.INIT_CWD ?? '.', directory));
  const checks: Check[] = [];
  for (const measure of (named.length > 0 ? named : Object.keys(PARTS)).flatMap((part) => PARTS[part])) {
    const findings = measure(logs);
    print(findings.table);
    checks.push(...findings.checks);
  }
  print(targetsTable(checks));
  if (!checks.every(holds)) process.exitCode = 1;
}

main(process.argv.slice(2)).catch((error: unknown) => {
  if (!(error instanceof UsageError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exitCode = 2;
});

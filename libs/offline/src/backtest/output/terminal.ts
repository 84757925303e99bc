import { tableText } from '#offline/report';
import { budgetTable, modelCostTable } from '../costs/tables';
import { alternativesTable, gridKey, gridTable, settingsText } from '../decision/wording';
import type { Summary } from '../summary';
import {
  automationTable,
  confidenceTable,
  driftTable,
  modelTable,
  scopeOf,
  selectionTable,
  signalTable,
  workloadAutomationTable,
  workloadTable,
} from './tables';

/** `pool` is the name that the settings are written for. */
export function summaryText(summary: Summary, pool = 'my-pool'): string {
  const { decision } = summary;
  const tables = [
    modelTable,
    workloadTable,
    signalTable,
    driftTable,
    confidenceTable,
    selectionTable,
    modelCostTable,
    budgetTable,
    workloadAutomationTable,
    automationTable,
  ]
    .map((table) => table(summary))
    .filter(({ rows }) => rows.length > 0);
  const verdict = ['Verdict', ...summary.verdict.map((sentence) => `  ${sentence}`)].join('\n');
  if (!decision) return [scopeOf(summary), ...tables.map(tableText), verdict].join('\n\n');
  const settings = settingsText(decision, pool);
  return [
    verdict,
    `${tableText(gridTable(decision))}\n  ${gridKey(decision)}`,
    ...(settings ? [tableText(alternativesTable(decision))] : []),
    `In detail: ${scopeOf(summary)}`,
    ...tables.map(tableText),
    ...(settings
      ? [
          `# The recommended settings. --settings writes them to a file for "calibrant pools apply".\n${settings.trimEnd()}`,
        ]
      : []),
  ].join('\n\n');
}

import { tableText } from '#offline/report';
import { budgetTable, modelCostTable } from '../costs/tables';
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

export function summaryText(summary: Summary): string {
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
  return [scopeOf(summary), ...tables.map(tableText), verdict].join('\n\n');
}

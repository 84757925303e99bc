export { backtest, type BacktestOptions } from './backtest';
export { ruleFinder } from './decision/rules';
export { settingsText } from './decision/wording';
export { type ColumnChoices, ROLES } from './log/columns';
export { WARNING } from './log/doubts';
export { acceptedAnswers } from './log/gold';
export { readGradeSheet, type SheetRow } from './log/grade-sheet';
export { logOf, type LogRow } from './log/log-of';
export {
  confidenceOfRow,
  type Log,
  NONE,
  NOT_GRADED,
  placeOfRow,
  RIGHT,
  rowsOfTask,
  signalsOfRow,
} from './log/log';
export { documentIn } from './log/nested-cells';
export { readLog, type ReadOptions } from './log/read-log';
export { survey } from './log/survey';
export { LogWriter } from './log/write-log';
export { type BacktestMethod, ONLINE_METHODS, type OnlineMethod } from './method-names';
export { summaryText } from './output/terminal';
export { traceOf } from './output/trace';
export { tasksOf } from './replay/replay';
export { type Scenario, scenarioOf } from './replay/scenario';
export type { Shift } from './replay/stream';
export { reportOf } from './report/report';
export type { Summary } from './summary';

/** Bounds on what one request or record may hold. Ledger records are sized by these, so they are not settings. */
export const LIMITS = {
  bodyBytes: 4 * 1024 * 1024,
  nesting: 32,
  tasksPerPage: 1000,
  batchLength: 1000,
  nameLength: 200,
  signalNameLength: 64,
  answerLength: 100_000,
  candidatesPerTask: 256,
  correctAnswers: 256,
  /** Under `byField`: the fields of a task, those times its answers, and the characters of a path. */
  fieldsPerTask: 256,
  valuesPerTask: 4096,
  pathLength: 200,
  rowsPerTable: 256,
  /** The gate divides by the review rate and by the error target. */
  smallestRate: 1e-6,
  /** Budgets and listed costs are multiplied and summed, some of them in single precision. */
  smallestBudget: 1e-15,
  largestCost: 1e15,
  inboxBatchBytes: 16 * 1024 * 1024,
} as const;

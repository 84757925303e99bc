export { backUp } from './backup/back-up';
export { restoreBackup } from './backup/restore-backup';
export { type Clock, sleep } from './ports/clock';
export {
  type AppendOptions,
  type Bounds,
  type Claim,
  Ledger,
  type LedgerRecord,
  type Positions,
  QUIET_MS,
  type SnapshotLog,
  type SnapshotLogName,
  type Tail,
} from './ports/ledger';
export { type Commit, ENTRIES_PER_PAGE, type Reading, Store } from './ports/store';
export { systemClock } from './ports/system-clock';
export type { BackEnds } from './projection/back-ends';
export { type PoolChange, Rebuild } from './projection/rebuild';
export { type FoldedBatch, PartitionWorker } from './projection/worker';
export { Administration } from './requests/administration';
export { PoolRules, type Rules, NOT_DECLARED, undeclaredPool } from './requests/pool-rules';
export { Recorder } from './requests/recorder';
export { Selector } from './requests/selector';
export { BackEndError, type BackEndErrorCode } from './retry/back-end-error';
export { BACKOFF } from './retry/backoff';
export { type Log, OutageLog } from './retry/outage-log';
export { retry } from './retry/retry';
export { StateReader } from './state/state-reader';

export { type EventCounts, noEventCounts } from './event-context';
export { type Amend, Amendments, noteRevisions, type RevisedTasks } from './fold/amendments';
export { evolve, type StoredEvent } from './fold/evolve';
export { CLOCK_DOUBT_MS, CLOCK_TOLERANCE_MS, stampOf } from './fold/ledger-time';
export {
  fullTenantsOf,
  initialProgress,
  isSetAside,
  nextDeadline,
  openPartition,
  type Partition,
  type Progress,
  type SetAside,
} from './fold/partition';
export { prefetch } from './fold/prefetch';
export { type Commons, mergeCommons } from './fold/repartitioning';
export { isOneOff, labelledWorkloads } from './monitoring/workloads';
export { hasGaps, isFollowed } from './queries/gaps';
export {
  listPools,
  listReviews,
  listTasks,
  lookUpExplainedTask,
  lookUpHistory,
  lookUpPool,
  lookUpSettings,
  lookUpTask,
  type StateView,
} from './queries/look-ups';
export { viewPool } from './queries/pool-view';
export {
  type ModelReading,
  type PoolReading,
  readModel,
  readPool,
  readWorkload,
  type WorkloadReading,
} from './queries/readings';
export { lookUpReport } from './queries/report';
export { exportTasks } from './queries/task-export';
export { Entries, PAUSE, type Step } from './storage/entries';
export { EntryMap } from './storage/entry-map';
export { belongsTo, KEYS, ownerOf } from './storage/keys';
export { type ServingEntry, servingCodec, withWorkloads, workloadCodec } from './storage/learners';
export { lostTargetKey } from './storage/lost-targets';
export { type Pool, servingEntryOf, stateVersion } from './storage/pool';
export { poolCodec } from './storage/pool-record';
export { PoolFailure } from './storage/pool-failure';
export { allTombstones, ERASED_FOR_DAYS, erasedAmong, erasedAt, hashOf } from './storage/tombstones';
export { WARNING_CODES } from './warnings';

// Questions to a partition's stored state. Each starts from empty entries, so any process can answer them.
import type {
  PoolHistory,
  PoolList,
  PoolView,
  ReviewList,
  ReviewListQuery,
  TaskList,
  TaskListQuery,
  TaskView,
} from '#api';
import { type PoolSettings, viewSettings } from '#core/schema';
import { poolKey, type PoolName } from '#formats';
import { loadCatalogue, loadPools, poolsOfTenant, type Progress } from '../fold/partition';
import { type Entries, load, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { findTask, type Pool } from '../storage/pool';
import { poolCodec, type PoolRecord } from '../storage/pool-record';
import { taskCodec } from '../storage/task-codec';
import { viewGateHistory } from './gate-history';
import { countsOf, setAsideOf, sortedModels, viewHistory, viewPool } from './pool-view';
import { pageOfReviews } from './review-list';
import { explainTask } from './task-explanation';
import { pageOfTasks } from './task-pages';
import { viewTask } from './task-view';

export interface StateView {
  entries: Entries;
  generation: number;
  progress: Progress;
  /** The fold has not caught up with the ledger. */
  isBehind: boolean;
}

function* findPool({ entries }: StateView, name: PoolName): Step<Pool | undefined> {
  const key = poolKey(name);
  yield* load(entries, [KEYS.pool(key), KEYS.learners(key)]);
  const record = entries.find(KEYS.pool(key), poolCodec);
  return record && !record.isDormant ? (yield* loadPools(entries, [key]))[0] : undefined;
}

export function* lookUpPool(view: StateView, name: PoolName): Step<PoolView | undefined> {
  const pool = yield* findPool(view, name);
  return pool && { ...viewPool(pool, view.generation, view.progress), degraded: view.isBehind };
}

export function* lookUpSettings({ entries }: StateView, name: PoolName): Step<PoolSettings | undefined> {
  const key = KEYS.pool(poolKey(name));
  yield* load(entries, [key]);
  return entries.find(key, poolCodec)?.settings;
}

export function* lookUpHistory(
  view: StateView,
  name: PoolName,
  model?: string,
): Step<PoolHistory | undefined> {
  const pool = yield* findPool(view, name);
  if (!pool) return undefined;
  return {
    models: yield* viewHistory(pool, model),
    gate: yield* viewGateHistory(pool),
    degraded: view.isBehind,
  };
}

export function* listTasks(
  view: StateView,
  name: PoolName,
  query: TaskListQuery,
): Step<TaskList | undefined> {
  const pool = yield* findPool(view, name);
  return pool && { degraded: view.isBehind, ...(yield* pageOfTasks(pool, query)) };
}

export function* listReviews(
  { entries, isBehind }: StateView,
  name: PoolName,
  query: ReviewListQuery,
): Step<ReviewList | undefined> {
  const key = poolKey(name);
  yield* load(entries, [KEYS.pool(key)]);
  const record = entries.find(KEYS.pool(key), poolCodec);
  if (!record || record.isDormant) return undefined;
  return { degraded: isBehind, ...(yield* pageOfReviews({ key, record, entries }, query)) };
}

export function* lookUpTask(
  { entries, isBehind }: StateView,
  name: PoolName,
  taskId: string,
): Step<TaskView | undefined> {
  const keys = [KEYS.pool(poolKey(name)), KEYS.task(poolKey(name), taskId)];
  yield* load(entries, keys);
  const record = entries.find(keys[0], poolCodec);
  const task = record?.isDormant === false && entries.find(keys[1], taskCodec(record.names));
  return task ? { ...viewTask(name.pool, taskId, task), degraded: isBehind } : undefined;
}

/** It reads the whole pool, which the plain look-up of a task has no need of. */
export function* lookUpExplainedTask(
  view: StateView,
  name: PoolName,
  taskId: string,
): Step<TaskView | undefined> {
  const pool = yield* findPool(view, name);
  const task = pool && (yield* findTask(pool, taskId));
  if (!task) return undefined;
  return {
    ...viewTask(name.pool, taskId, task),
    explanation: explainTask(pool, task),
    degraded: view.isBehind,
  };
}

export function* listPools({ entries, progress, isBehind }: StateView, tenant: string): Step<PoolList> {
  const catalogue = yield* loadCatalogue(entries);
  const prefix = poolKey({ tenant, pool: '' });
  const keys = poolsOfTenant({ catalogue, progress }, tenant);
  yield* load(entries, keys.map(KEYS.pool));
  const summaryOf = (
    record: PoolRecord | undefined,
  ): Omit<PoolList['pools'][number], 'pool' | 'setAside'> => ({
    settings: record ? viewSettings(record.settings) : null,
    counts: record ? countsOf(record) : null,
    models: record ? sortedModels(record).map(([model]) => model) : [],
  });
  const pools = keys.flatMap((key) => {
    const heading = { pool: key.slice(prefix.length), setAside: setAsideOf(progress, key) };
    try {
      const record = entries.find(KEYS.pool(key), poolCodec);
      return record?.isDormant ? [] : { ...heading, ...summaryOf(record) };
    } catch {
      // One damaged pool must not hide the others.
      return { ...heading, ...summaryOf(undefined) };
    }
  });
  return { degraded: isBehind, tenant, pools, droppedEvents: catalogue.droppedEvents.get(tenant) ?? 0 };
}

import type { PoolHistory, PoolView } from '#api';
import { compareCodePoints, summariseBands, summariseSignals } from '#core';
import { viewSettings } from '#core/schema';
import type { Progress } from '../fold/partition';
import { alarmsOf } from '../monitoring/drift';
import { historyKeys, pointCodec } from '../monitoring/history';
import { scoreboardOf } from '../monitoring/scoreboard';
import { scoreWindow } from '../monitoring/window';
import { viewWorkload } from '../monitoring/workloads';
import { load, type Step } from '../storage/entries';
import { type Pool, stateVersion } from '../storage/pool';
import type { ModelRecord, PoolRecord } from '../storage/pool-record';
import { shareOf } from '../storage/ring-buffer';
import { warningsOf } from '../warnings';
import { viewCascade } from './cascade-view';
import { viewAlarm } from './drift-view';
import { viewGate } from './gate-view';
import { viewGraders } from './graders-view';
import { isoTime } from './wording';

export function sortedModels({ models }: PoolRecord): [string, ModelRecord][] {
  return [...models].sort(([a], [b]) => compareCodePoints(a, b));
}

export function countsOf({ queues, counts, abstentions }: PoolRecord): PoolView['counts'] {
  return {
    tasks: counts.tasks,
    keptTasks: queues.live.size + queues.imported.size + queues.early.size,
    openTasks: counts.open,
    gradedTasks: counts.graded,
    unsettledTasks: queues.unsettled.size,
    earlyOutcomeTasks: queues.early.size,
    expiredTasks: counts.expired,
    selections: abstentions.total,
    conflicts: counts.conflicts,
    dropped: counts.dropped,
  };
}

export function setAsideOf({ setAside }: Progress, pool: string): PoolView['setAside'] {
  const found = setAside.find((each) => each.pool === pool);
  return found ? { offset: found.offset, reason: found.reason } : null;
}

export function viewPool(pool: Pool, generation: number, progress: Progress): Omit<PoolView, 'degraded'> {
  const { record, scores, learners } = pool;
  const alarms = alarmsOf(pool);
  return {
    pool: record.pool,
    stateVersion: stateVersion(generation, record.version),
    settings: viewSettings(record.settings),
    configured: record.configured,
    setAside: setAsideOf(progress, pool.key),
    counts: countsOf(record),
    warnings: warningsOf(pool, progress.clock).map(({ text }) => text),
    gate: viewGate(pool),
    graders: viewGraders(pool),
    cascade: viewCascade(pool),
    models: sortedModels(record).map(([name, model]) => ({
      model: name,
      predictions: model.predictions,
      withoutConfidence: model.withoutConfidence,
      graded: model.graded,
      observations: learners.observations.get(name) ?? 0,
      lastOutcomeAt: model.lastOutcomeAt === null ? null : isoTime(model.lastOutcomeAt),
      bands: summariseBands(learners.methods.margin, name),
      scores: scoreWindow(pool, name, model),
    })),
    scoreboard: scoreboardOf(scores),
    abstentionRate: shareOf(record.abstentions),
    drift: {
      alarms: alarms.count,
      latest: alarms.latest.map(viewAlarm),
    },
    workloads: [...scores.workloads].map(([name, sums]) => viewWorkload(name, sums)),
    signals: summariseSignals(learners.methods.joint),
  };
}

export function* viewHistory({ key, record, entries }: Pool, only?: string): Step<PoolHistory['models']> {
  const wanted = sortedModels(record).filter(([model]) => only === undefined || model === only);
  const series = wanted.map(([model, each]) => ({
    model,
    keys: historyKeys(key, model, each),
  }));
  yield* load(
    entries,
    series.flatMap(({ keys }) => keys),
  );
  return series.map(({ model, keys }) => ({
    model,
    points: keys.map((point) => {
      const { at, ...scores } = entries.get(point, pointCodec);
      return { at: isoTime(at), ...scores };
    }),
  }));
}

// A pool's state as figures for a scrape, which reads thousands of pools and wants less of each than its view holds.
import type { GateView, LiveScores, PoolView } from '#api';
import { type BandSummary, summariseBands, summariseSignals } from '#core';
import { alarmsOf } from '../monitoring/drift';
import { unevenGrading } from '../monitoring/grading-rates';
import { bestLiveAccuracy, worstLiveExcess } from '../monitoring/live-scores';
import { scoreboardOf } from '../monitoring/scoreboard';
import { scoreWindow } from '../monitoring/window';
import { viewWorkload } from '../monitoring/workloads';
import type { Alarms } from '../storage/drift';
import type { Pool } from '../storage/pool';
import type { LivePool, ModelRecord } from '../storage/pool-record';
import { shareOf } from '../storage/ring-buffer';
import { warningsOf } from '../warnings';
import { viewCascade } from './cascade-view';
import { readGate, readWorkloadGate } from './gate-view';
import { viewGraders } from './graders-view';

export type WorkloadReading = PoolView['workloads'][number] & { gate?: GateView['workloads'][number] };

export interface PoolReading extends Pick<
  PoolView,
  'scoreboard' | 'abstentionRate' | 'signals' | 'cascade' | 'graders'
> {
  gate: ReturnType<typeof readGate>;
  maxErrorRate: number | null;
  isConfigured: boolean;
  awaitingAnswer: number;
  isGradedUnevenly: boolean;
  /** The codes of its warnings. */
  warnings: string[];
  alarms: Alarms;
  live: LivePool;
  bestLiveAccuracy: number | null;
  worstLiveExcess: number | null;
}

export interface ModelReading extends Pick<
  ModelRecord,
  'predictions' | 'withoutConfidence' | 'graded' | 'lastOutcomeAt' | 'lastDriftAt' | 'calls'
> {
  /** Null in a pool with no budget and no costs. */
  spend: number | null;
  scores: LiveScores | null;
  bands: BandSummary[];
}

export function readPool(pool: Pool, now: number): PoolReading {
  const { record } = pool;
  return {
    scoreboard: scoreboardOf(pool.scores),
    abstentionRate: shareOf(record.abstentions),
    signals: summariseSignals(pool.learners.methods.joint),
    gate: readGate(pool),
    cascade: viewCascade(pool),
    maxErrorRate: record.settings.maxErrorRate,
    graders: viewGraders(pool),
    isConfigured: record.configured,
    awaitingAnswer: record.counts.awaitingAnswer,
    warnings: [...new Set(warningsOf(pool, now).map(({ code }) => code))],
    isGradedUnevenly: unevenGrading(record) !== null,
    alarms: alarmsOf(pool),
    live: record.live,
    bestLiveAccuracy: bestLiveAccuracy(pool),
    worstLiveExcess: worstLiveExcess(pool),
  };
}

/** Keyed by the window's ends, not the pool's version: a frozen pool's scores move while its version stands still. */
const scored = new WeakMap<ModelRecord, { from: number; to: number; scores: LiveScores | null }>();

export function readModel(pool: Pool, name: string): ModelReading | undefined {
  const model = pool.record.models.get(name);
  if (!model) return undefined;
  const { predictions, withoutConfidence, graded, windowStart, lastOutcomeAt, lastDriftAt, calls } = model;
  let cached = scored.get(model);
  if (cached?.from !== windowStart || cached.to !== graded) {
    scored.set(model, (cached = { from: windowStart, to: graded, scores: scoreWindow(pool, name, model) }));
  }
  const bands = summariseBands(pool.learners.methods.margin, name);
  const spend = pool.cascade.isInUse ? model.spend : null;
  return {
    predictions,
    withoutConfidence,
    graded,
    lastOutcomeAt,
    lastDriftAt,
    calls,
    spend,
    scores: cached.scores,
    bands,
  };
}

export function readWorkload(pool: Pool, name: string): WorkloadReading | undefined {
  const [sums, gate] = [pool.scores.workloads.get(name), pool.reviews.gate.workloads.get(name)];
  return sums && { ...viewWorkload(name, sums), gate: gate && readWorkloadGate(pool, name, gate) };
}

// A pool as the fold holds it in memory.
import {
  type BehaviourWatch,
  correctionsOf,
  everyMethod,
  type Learners,
  PoolModel,
  thresholdsOf,
  type WorkloadBehaviour,
  type WorkloadDetector,
  type WorkloadGate,
  type WorkloadWeights,
} from '#core';
import type { Task } from '../life/task';
import { behaviourCodec, workloadBehaviourCodec } from './behaviour';
import { WorkloadEntries } from './by-workload';
import { CascadeEntries } from './cascade';
import { type Detectors, workloadDetectorCodec } from './drift';
import { type Entries, load, type Step } from './entries';
import { type Graders, gradersCodec } from './graders';
import { KEYS } from './keys';
import { learnersCodec, type ServingEntry, servingCodec, workloadCodec } from './learners';
import { poolCodec, type PoolRecord } from './pool-record';
import { type Reviews, reviewsCodec, workloadReviewsCodec } from './reviews';
import { type Scores, scoresCodec } from './scores';
import { taskCodec } from './task-codec';

/** A model's window chunks end to end. As entries of their own, they would be most of the objects on a calibrator's heap. */
export interface Window {
  firstChunk: number;
  confidences: Float64Array;
  /** One number for each chunk. */
  correct: number[];
  newest?: { key: string; encode: () => Buffer };
}

export interface Pool {
  readonly key: string;
  readonly record: PoolRecord;
  readonly scores: Scores;
  readonly learners: Learners;
  /** By model, each from its first use. */
  readonly windows: Map<string, Window>;
  readonly entries: Entries;
  readonly detectors: Detectors;
  /** Stored only once the pool has had a selection, as are its days. */
  readonly behaviour: BehaviourWatch;
  /** The days that have counts, ascending. */
  readonly days: number[];
  /** Stored only once the pool has had a review sample. */
  readonly reviews: Reviews;
  /** Stored only once the pool has had a grade. */
  readonly graders: Graders;
  readonly cascade: CascadeEntries;
  /** It has ids that were erased under format 2, and so have no tombstones. */
  readonly hasErasedIds?: boolean;
  /** It works on the learners, the gate and the cascade above. */
  readonly model: PoolModel;
  readonly byWorkload: {
    weights: WorkloadEntries<WorkloadWeights>;
    reviews: WorkloadEntries<WorkloadGate>;
    behaviour: WorkloadEntries<WorkloadBehaviour>;
  } & Record<keyof Detectors, WorkloadEntries<WorkloadDetector>>;
}

export function poolOf(parts: Omit<Pool, 'windows' | 'cascade' | 'model' | 'byWorkload'>): Pool {
  const { key, entries, learners, detectors } = parts;
  const ofDetector = (kind: keyof Detectors): WorkloadEntries<WorkloadDetector> =>
    new WorkloadEntries(
      entries,
      detectors[kind].workloads,
      (name) => KEYS.workloadDrift(key, kind, name),
      workloadDetectorCodec,
    );
  const weights = new WorkloadEntries(
    entries,
    learners.methods.joint.workloads,
    (name) => KEYS.workload(key, name),
    workloadCodec,
  );
  const reviews = new WorkloadEntries(
    entries,
    parts.reviews.gate.workloads,
    (name) => KEYS.workloadReviews(key, name),
    workloadReviewsCodec,
  );
  const behaviour = new WorkloadEntries(
    entries,
    parts.behaviour.workloads,
    (name) => KEYS.workloadBehaviour(key, name),
    workloadBehaviourCodec,
  );
  const cascade = new CascadeEntries(entries, key);
  return {
    ...parts,
    windows: new Map(),
    cascade,
    model: new PoolModel(
      parts.record.settings,
      everyMethod(learners),
      parts.reviews.gate,
      cascade.state,
      parts.behaviour,
    ),
    byWorkload: { weights, reviews, behaviour, live: ofDetector('live'), imported: ofDetector('imported') },
  };
}

export function savePool(pool: Pool): void {
  const { key, record, entries } = pool;
  if (record.carriedScores) saveScores(pool);
  entries.put(KEYS.pool(key), record, poolCodec);
  delete record.carriedScores;
}

export function saveScores({ key, scores, entries }: Pool): void {
  entries.put(KEYS.scores(key), scores, scoresCodec);
}

export function saveReviews({ key, reviews, entries, byWorkload }: Pool): void {
  entries.put(KEYS.reviews(key), reviews, reviewsCodec);
  byWorkload.reviews.save();
}

export function saveBehaviour({ key, behaviour, entries, byWorkload }: Pool): void {
  entries.put(KEYS.behaviour(key), behaviour, behaviourCodec);
  byWorkload.behaviour.save();
}

export function saveGraders({ key, graders, entries }: Pool): void {
  entries.put(KEYS.graders(key), graders, gradersCodec);
}

export function servingEntryOf({ record, learners, reviews, cascade }: Pool): ServingEntry {
  return {
    version: record.version,
    settings: record.settings,
    isConfigured: record.configured,
    hasLostTarget: record.hasLostTarget,
    ...thresholdsOf(reviews.gate),
    plan: record.settings.budget === null ? null : cascade.state.plan,
    corrections: correctionsOf(learners),
  };
}

/** Call after any change to what the selector reads. */
export function publishServing(pool: Pool, version: number): void {
  pool.record.version = version;
  savePool(pool);
  pool.entries.publish(KEYS.serving(pool.key), () => servingCodec.encode(servingEntryOf(pool)));
}

/** Call after any change to the learners or the settings. */
export function saveLearning(pool: Pool, version: number): void {
  pool.entries.put(KEYS.learners(pool.key), pool.learners, learnersCodec);
  pool.byWorkload.weights.save();
  publishServing(pool, version);
}

export function stateVersion(generation: number, version: number): string {
  return `${generation}.${version}`;
}

export function* findTask({ key, record, entries }: Pool, taskId: string): Step<Task | undefined> {
  const taskKey = KEYS.task(key, taskId);
  yield* load(entries, [taskKey]);
  return entries.find(taskKey, taskCodec(record.names));
}

export function saveTask({ key, record, entries }: Pool, taskId: string, task: Task): void {
  entries.put(KEYS.task(key, taskId), task, taskCodec(record.names));
}

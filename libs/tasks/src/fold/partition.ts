import { z } from 'zod';
import { hasErrorTarget, initialLearners, newBehaviourWatch, newDriftDetector } from '#core';
import { byName, count, entryCodec, poolKey, type PoolName } from '#formats';
import type { EventContext } from '../event-context';
import { startWatching } from '../monitoring/drift';
import { windowKeys } from '../monitoring/window';
import { behaviourCodec } from '../storage/behaviour';
import { CascadeEntries } from '../storage/cascade';
import { daysCodec } from '../storage/days';
import { detectorsCodec } from '../storage/drift';
import { type Entries, load, type Step } from '../storage/entries';
import { gradersCodec, noGraders } from '../storage/graders';
import { KEYS } from '../storage/keys';
import { learnersCodec } from '../storage/learners';
import { hasLostTarget, markLostTarget } from '../storage/lost-targets';
import { type Pool, poolOf, saveLearning } from '../storage/pool';
import { failureIn } from '../storage/pool-failure';
import { newPoolRecord, poolCodec } from '../storage/pool-record';
import { hasName, recentNames, withName, withoutName } from '../storage/recent-names';
import { initialReviews, reviewsCodec } from '../storage/reviews';
import { emptyScores, scoresCodec } from '../storage/scores';
import { erasedIdsCodec, nextTombstoneExpiry, type TombstonePages } from '../storage/tombstones';
import { CLOCK_TOLERANCE_MS, doubtEndOf, type LedgerTime, stampOf } from './ledger-time';
import { retireModel } from './models';
import { dropAllTasks } from './retention';
import { nextOverdue } from './review-queue';
import { nextSettlement } from './settling';

const POOLS_PER_TENANT = 4096;
const FEWEST_POOLS_PER_PARTITION = 64;

export interface SetAside {
  /** A `poolKey`. */
  pool: string;
  offset: number;
  reason: string;
}

/** Small, and stored with every position. */
export interface Progress extends LedgerTime {
  setAside: SetAside[];
  /** Records that were no event, and named no pool. */
  unreadable: number;
  tombstones?: TombstonePages;
  /** The position after the latest erasure. */
  erasedUntil?: number;
}

const catalogueEntry = z.strictObject({
  /** `poolKey`s, oldest first. */
  pools: z.array(z.string()),
  /** By tenant. */
  droppedEvents: byName(count),
  /** Of the `poolKey`s of the pools that were deleted most lately, and have not begun again. */
  deleted: recentNames,
});
export type Catalogue = z.infer<typeof catalogueEntry>;
export const catalogueCodec = entryCodec('catalogue', catalogueEntry);

/** The state of one ledger partition. */
export interface Partition {
  readonly entries: Entries;
  readonly progress: Progress;
  readonly catalogue: Catalogue;
  /** Those that are not set aside, in the catalogue's order. */
  readonly pools: Map<string, Pool>;
  readonly poolsPerTenant: number;
  /** No task expires or settles up to this time. It may be too early, never too late, and is not stored. */
  nothingDueUntil: number;
}

export function initialProgress(): Progress {
  return { clock: 0, setAside: [], unreadable: 0 };
}

export function isSetAside({ setAside }: Progress, pool: string): boolean {
  return setAside.some((each) => each.pool === pool);
}

/** Loads pools with all that a look-up needs. */
export function* loadPools(entries: Entries, keys: string[]): Step<Pool[]> {
  yield* load(
    entries,
    keys.flatMap((key) => [
      KEYS.pool(key),
      KEYS.scores(key),
      KEYS.learners(key),
      KEYS.drift(key),
      KEYS.alarms(key),
      KEYS.reviews(key),
      KEYS.graders(key),
      KEYS.behaviour(key),
      KEYS.days(key),
      KEYS.erased(key),
      ...CascadeEntries.keysOf(key),
    ]),
  );
  const parts: string[] = [];
  const pools = keys.map((key): Pool => {
    try {
      const record = entries.get(KEYS.pool(key), poolCodec);
      for (const [name, model] of record.models) parts.push(...windowKeys(key, name, model));
      const learners = entries.get(KEYS.learners(key), learnersCodec);
      const pool = poolOf({
        key,
        record,
        scores: entries.find(KEYS.scores(key), scoresCodec) ?? record.carriedScores ?? emptyScores(),
        learners,
        entries,
        detectors: entries.get(KEYS.drift(key), detectorsCodec),
        reviews: entries.find(KEYS.reviews(key), reviewsCodec) ?? initialReviews(),
        graders: entries.find(KEYS.graders(key), gradersCodec) ?? noGraders(),
        behaviour: entries.find(KEYS.behaviour(key), behaviourCodec) ?? newBehaviourWatch(),
        days: entries.find(KEYS.days(key), daysCodec) ?? [],
        hasErasedIds: entries.find(KEYS.erased(key), erasedIdsCodec) !== undefined,
      });
      pool.cascade.fill();
      for (const each of Object.values(pool.byWorkload)) parts.push(...each.keys());
      return pool;
    } catch (error) {
      throw failureIn(key, error);
    }
  });
  yield* load(entries, parts);
  inEach(pools, ({ byWorkload }) => Object.values(byWorkload).forEach((each) => each.fill()));
  return pools;
}

function inEach(pools: Iterable<Pool>, act: (pool: Pool) => void): void {
  for (const pool of pools) {
    try {
      act(pool);
    } catch (error) {
      throw failureIn(pool.key, error);
    }
  }
}

export function* loadCatalogue(entries: Entries): Step<Catalogue> {
  yield* load(entries, [KEYS.catalogue]);
  return entries.find(KEYS.catalogue, catalogueCodec) ?? { pools: [], droppedEvents: new Map(), deleted: [] };
}

export function* openPartition(entries: Entries, progress: Progress, partitions: number): Step<Partition> {
  const catalogue = yield* loadCatalogue(entries);
  const sound = catalogue.pools.filter((key) => !isSetAside(progress, key));
  const pools = new Map((yield* loadPools(entries, sound)).map((pool) => [pool.key, pool]));
  for (const pool of pools.values()) {
    yield* load(entries, pool.cascade.sampleKeys());
    inEach([pool], ({ cascade }) => cascade.fillSample());
  }
  // A partition knows nothing of the others, so each holds a tenant to its share of the limit.
  const poolsPerTenant = Math.max(FEWEST_POOLS_PER_PARTITION, Math.ceil(POOLS_PER_TENANT / partitions));
  return { entries, progress, catalogue, pools, poolsPerTenant, nothingDueUntil: 0 };
}

function isReplaceable({ record }: Pool): boolean {
  return record.isDormant || (record.counts.tasks <= 1 && !record.configured);
}

/** The tenants whose next new pool would be dropped. */
export function fullTenantsOf({ pools, poolsPerTenant }: Partition): string[] {
  if (pools.size < poolsPerTenant) return [];
  const lasting = new Map<string, number>();
  for (const pool of pools.values()) {
    if (!isReplaceable(pool)) lasting.set(pool.record.tenant, (lasting.get(pool.record.tenant) ?? 0) + 1);
  }
  return [...lasting].filter(([, count]) => count >= poolsPerTenant).map(([tenant]) => tenant);
}

/** The time that the ledger has to pass for something to happen that must not wait for traffic. It may be Infinity. */
export function nextDeadline(partition: Partition): number {
  const { pools, progress } = partition;
  // Only another reading can end a doubt about the clock.
  let deadline = progress.ahead ? doubtEndOf(progress) : nextTombstoneExpiry(partition);
  if (progress.behind) deadline = stampOf(progress) + CLOCK_TOLERANCE_MS;
  for (const pool of pools.values())
    deadline = Math.min(deadline, nextSettlement(pool), progress.ahead ? Infinity : nextOverdue(pool));
  return deadline;
}

/** A late outcome must not bring a deleted pool back, so it stays dormant until any other event comes. */
function rememberDeletion({ catalogue, entries }: Partition, key: string): void {
  catalogue.deleted = withName(catalogue.deleted, key);
  entries.put(KEYS.catalogue, catalogue, catalogueCodec);
}

export function wakePool({ catalogue, entries }: Partition, pool: Pool): void {
  pool.record.isDormant = false;
  catalogue.deleted = withoutName(catalogue.deleted, pool.key);
  entries.put(KEYS.catalogue, catalogue, catalogueCodec);
}

/**
 * At a tenant's limit, a new pool takes the place of the oldest that has seen one task only, so that a client
 * which sends a UUID as the pool cannot shut real ones out. With no such pool, the event is dropped.
 */
export function* addPool(
  partition: Partition,
  name: PoolName,
  context: EventContext,
): Step<Pool | undefined> {
  const { catalogue, pools, entries } = partition;
  const siblings = [...pools.values()].filter(({ record }) => record.tenant === name.tenant);
  entries.put(KEYS.catalogue, catalogue, catalogueCodec);
  if (siblings.length >= partition.poolsPerTenant) {
    catalogue.droppedEvents.set(name.tenant, (catalogue.droppedEvents.get(name.tenant) ?? 0) + 1);
    context.eventCounts.dropped += 1;
    const oneOff = siblings.find(isReplaceable);
    if (!oneOff) return undefined;
    yield* removePool(partition, oneOff, context);
  }
  const pool = poolOf({
    key: poolKey(name),
    record: newPoolRecord(name),
    scores: emptyScores(),
    learners: initialLearners(),
    detectors: { live: newDriftDetector(), imported: newDriftDetector() },
    reviews: initialReviews(),
    graders: noGraders(),
    behaviour: newBehaviourWatch(),
    days: [],
    entries,
  });
  pool.record.isDormant = hasName(catalogue.deleted, pool.key);
  pool.record.hasLostTarget = yield* hasLostTarget(entries, pool.key);
  pools.set(pool.key, pool);
  catalogue.pools.push(pool.key);
  startWatching(pool);
  saveLearning(pool, context.position);
  return pool;
}

function* removePool({ catalogue, pools, entries }: Partition, pool: Pool, context: EventContext): Step {
  yield* dropAllTasks(pool);
  pool.cascade.drop();
  for (const name of [...pool.record.models.keys()]) retireModel(pool, name, context);
  for (const key of [
    KEYS.pool,
    KEYS.scores,
    KEYS.learners,
    KEYS.serving,
    KEYS.drift,
    KEYS.alarms,
    KEYS.reviews,
    KEYS.graders,
    KEYS.behaviour,
    KEYS.days,
    KEYS.erased,
  ])
    entries.delete(key(pool.key));
  for (const key of Object.values(pool.byWorkload).flatMap((each) => each.keys())) entries.delete(key);
  for (const day of pool.days) entries.delete(KEYS.day(pool.key, day));
  pools.delete(pool.key);
  catalogue.pools.splice(catalogue.pools.indexOf(pool.key), 1);
  entries.put(KEYS.catalogue, catalogue, catalogueCodec);
}

/** Its record may be unreadable, so its entries are found by their keys. */
function removeSetAsidePool({ catalogue, progress, entries }: Partition, key: string): void {
  entries.purge(key);
  progress.setAside = progress.setAside.filter(({ pool }) => pool !== key);
  catalogue.pools = catalogue.pools.filter((pool) => pool !== key);
  entries.put(KEYS.catalogue, catalogue, catalogueCodec);
}

/** A pool whose settings cannot be read may have had one. */
function* mayHaveTarget({ entries, pools }: Partition, key: string): Step<boolean> {
  yield* load(entries, [KEYS.pool(key)]);
  try {
    const settings = (pools.get(key)?.record ?? entries.find(KEYS.pool(key), poolCodec))?.settings;
    return settings !== undefined && hasErrorTarget(settings);
  } catch {
    return true;
  }
}

export function* deletePool(partition: Partition, key: string, context: EventContext): Step {
  const pool = partition.pools.get(key);
  if (!pool && !isSetAside(partition.progress, key)) return;
  if (yield* mayHaveTarget(partition, key)) markLostTarget(partition.entries, key);
  if (pool) yield* removePool(partition, pool, context);
  else removeSetAsidePool(partition, key);
  rememberDeletion(partition, key);
}

/** The `poolKey`s, with those of the pools that are set aside. */
export function poolsOfTenant(
  { catalogue, progress }: Pick<Partition, 'catalogue' | 'progress'>,
  tenant: string,
): string[] {
  const known = new Set([...catalogue.pools, ...progress.setAside.map(({ pool }) => pool)]);
  return [...known].filter((key) => key.startsWith(poolKey({ tenant, pool: '' })));
}

export function forgetTenant({ catalogue, entries }: Partition, tenant: string): void {
  if (catalogue.droppedEvents.delete(tenant)) entries.put(KEYS.catalogue, catalogue, catalogueCodec);
}

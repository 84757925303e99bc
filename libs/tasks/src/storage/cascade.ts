// A pool's cascade, stored in pieces so that a task rewrites only what it has changed.
import { z } from 'zod';
import {
  type Cascade,
  chunkOfKept,
  initialCascade,
  type Meters,
  type PackedTask,
  type Plan,
  possibleChunks,
  type Strategy,
} from '#core';
import { byName, count, entryCodec } from '#formats';
import type { Entries } from './entries';
import { KEYS } from './keys';

const number = z.number();
const names = z.array(z.string());
const steps = z.array(z.strictObject({ models: names, below: number, above: number.optional() }));

export const storedPlan: z.ZodType<Plan> = z.strictObject({
  steps,
  reserves: names,
  exploreRate: number,
  trials: names.default(() => []),
  barred: names.default(() => []),
});

const meters: z.ZodType<Meters> = z.strictObject({
  tasks: count,
  kept: count,
  plannedAt: count,
  plannedOn: count,
  alarmedAt: count,
  budget: number.nullable(),
  debt: number,
  live: number,
  spend: number,
  explorationSpend: number,
  rungCost: number,
  rungAccuracy: number.nullable(),
  bySlot: z.array(
    z.strictObject({
      price: number,
      priceWeight: number,
      pricedAt: count,
      outliers: number,
      unpriced: count,
      plannedPrice: number,
      absence: count,
      lately: number,
      usually: number,
      watched: count,
      calls: number,
      spend: number,
    }),
  ),
});

const strategy: z.ZodType<Strategy> = z.strictObject({
  members: byName(z.strictObject({ slot: count, since: count })),
  ladder: z.array(z.strictObject({ steps, cost: number, accuracy: number.nullable() })),
});

const metersCodec = entryCodec("cascade's meters", meters);
const strategyCodec = entryCodec("cascade's strategy", z.strictObject({ strategy, plan: storedPlan }));

const signals = z.array(z.tuple([z.string(), number]).readonly()).readonly();
const keptTask: z.ZodType<PackedTask> = z.strictObject({
  workload: z.string().nullable(),
  codes: z.array(count),
  confidences: z.array(number),
  signals: z.array(signals.nullable()).nullable(),
  wordings: z.array(z.array(count).readonly()).optional(),
});
const chunkCodec = entryCodec<readonly PackedTask[]>('chunk of explored tasks', z.array(keptTask));

/** Keeps the entries in step with the cascade. Nothing is stored until the pool has a budget or has seen a cost. */
export class CascadeEntries {
  readonly state: Cascade = initialCascade();
  private stored: Pick<Cascade, 'strategy' | 'plan'>;
  private storedChunks: number[] = [];

  constructor(
    private readonly entries: Entries,
    private readonly pool: string,
  ) {
    this.stored = { strategy: this.state.strategy, plan: this.state.plan };
  }

  static keysOf(pool: string): string[] {
    return [KEYS.cascade(pool), KEYS.strategy(pool)];
  }

  /** Call once `keysOf` are loaded. A look-up needs no more. */
  fill(): void {
    const { entries, pool, state } = this;
    state.meters = entries.find(KEYS.cascade(pool), metersCodec) ?? state.meters;
    this.stored = entries.find(KEYS.strategy(pool), strategyCodec) ?? this.stored;
    state.strategy = this.stored.strategy;
    state.plan = this.stored.plan;
  }

  sampleKeys(): string[] {
    return possibleChunks(this.state.meters.kept).map((chunk) => KEYS.exploredChunk(this.pool, chunk));
  }

  /** Call once `sampleKeys` are loaded. */
  fillSample(): void {
    const { meters, sample } = this.state;
    for (const chunk of possibleChunks(meters.kept)) {
      const tasks = this.entries.find(KEYS.exploredChunk(this.pool, chunk), chunkCodec);
      if (tasks) sample.set(chunk, tasks);
    }
    this.storedChunks = [...sample.keys()];
  }

  get isInUse(): boolean {
    return this.state.meters.tasks > 0 || this.state.meters.budget !== null;
  }

  /** `kept` is the number of a task that has entered the sample, or been graded there. Returns whether the plan has changed. */
  save(kept: number | null = null): boolean {
    const { entries, pool, stored } = this;
    const { meters, strategy, plan, sample } = this.state;
    entries.put(KEYS.cascade(pool), meters, metersCodec);
    const chunk = kept === null ? -1 : chunkOfKept(kept);
    const tasks = sample.get(chunk);
    if (tasks) entries.put(KEYS.exploredChunk(pool, chunk), tasks, chunkCodec);
    // Old chunks leave only when a new one begins.
    if (tasks && chunk > (this.storedChunks.at(-1) ?? -1)) {
      for (const old of this.storedChunks)
        if (!sample.has(old)) entries.delete(KEYS.exploredChunk(pool, old));
      this.storedChunks = [...sample.keys()];
    }
    if (strategy !== stored.strategy || plan !== stored.plan) {
      this.stored = { strategy, plan };
      entries.put(KEYS.strategy(pool), this.stored, strategyCodec);
    }
    return plan !== stored.plan;
  }

  drop(): void {
    for (const key of [...CascadeEntries.keysOf(this.pool), ...this.sampleKeys()]) this.entries.delete(key);
    Object.assign(this.state, initialCascade());
  }
}

// One pool on the real fold and the real choice, with no runtime in between, so that thousands of tasks take a second.
import type {
  Outcome,
  PoolView,
  ReviewList,
  ReviewListQuery,
  SelectRequest,
  Prediction,
  TaskView,
} from '#api';
import { type Choice, choose } from '#core';
import type { SettingsChange } from '#core/schema';
import {
  Digester,
  type LedgerEvent,
  outcomeEvents,
  poolKey,
  predictionEvents,
  questionOf,
  selectionEvent,
} from '#formats';
import {
  Entries,
  EntryMap,
  evolve,
  initialProgress,
  listReviews,
  lookUpTask,
  noEventCounts,
  openPartition,
  type Partition,
  type Pool,
  servingEntryOf,
  type StateView,
  type Step,
  viewPool,
} from '#tasks';

export const NAME = { tenant: 'acme', pool: 'desk' };
const digester = new Digester();

export class FoldedPool {
  /** The ledger's time, in milliseconds. */
  now = Date.UTC(2027, 0, 1);
  private offset = 0;
  private readonly store = new EntryMap();
  private readonly partition: Partition;

  constructor(settings: SettingsChange) {
    const entries = new Entries();
    this.partition = this.store.run(entries, openPartition(entries, initialProgress(), 1));
    this.configure(settings);
  }

  private get pool(): Pool {
    return this.partition.pools.get(poolKey(NAME))!;
  }

  configure(settings: SettingsChange): void {
    this.fold({ type: 'configured', ...NAME, settings });
  }

  select(asked: Omit<SelectRequest, 'pool'>): Choice {
    const request = { ...asked, pool: NAME.pool };
    const serving = servingEntryOf(this.pool);
    const question = questionOf(request, serving.settings);
    const choice = choose(question, { serving, isKnown: true });
    const { taskId } = request;
    const basis = { serving, stateVersion: '0.0', degraded: false };
    if (taskId !== undefined && choice.selected !== null && choice.next.length === 0)
      this.fold(selectionEvent({ ...request, taskId }, question, choice, basis, NAME, digester));
    return choice;
  }

  predict(...predictions: Omit<Prediction, 'pool'>[]): void {
    const items = predictions.map((each) => ({ ...each, pool: NAME.pool }));
    const rules = new Map([[NAME.pool, this.pool.record.settings]]);
    for (const event of predictionEvents(items, { ...NAME, rules }, digester)) this.fold(event);
  }

  task(taskId: string): TaskView {
    this.store.commit(this.partition.entries);
    return this.ask((view) => lookUpTask(view, NAME, taskId))!;
  }

  grade(...outcomes: Omit<Outcome, 'pool'>[]): void {
    const items = outcomes.map((each) => ({ ...each, pool: NAME.pool }));
    for (const event of outcomeEvents(items, NAME, digester)) this.fold(event);
  }

  view(): Omit<PoolView, 'degraded'> {
    return viewPool(this.pool, 0, this.partition.progress);
  }

  get awaitsOpinions(): boolean {
    return this.pool.record.queues.opinion.size > 0;
  }

  reviews(query: ReviewListQuery = {}): ReviewList {
    return this.ask((view) => listReviews(view, NAME, query))!;
  }

  /** From the fold's own entries, so nothing has to be stored first. */
  ask<Result>(question: (view: StateView) => Step<Result>): Result {
    const { entries, progress } = this.partition;
    return this.store.run(entries, question({ entries, generation: 0, progress, isBehind: false }));
  }

  fold(event: LedgerEvent): void {
    const { entries } = this.partition;
    this.store.run(
      entries,
      evolve(this.partition, { offset: this.offset++, at: this.now, event }, noEventCounts()),
    );
    if (entries.isDueForCommit) this.store.commit(entries);
  }
}

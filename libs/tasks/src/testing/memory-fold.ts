import { type Outcome, type Prediction, type ReviewListQuery, type TaskListQuery } from '#api';
import { Digester, type Exclusion, type LedgerEvent } from '#formats';
import { outcomeEvents, predictionEvents } from '../../../formats/src/events/from-requests';
import { noEventCounts } from '../event-context';
import { Amendments, noteRevisions } from '../fold/amendments';
import { evolve, type StoredEvent } from '../fold/evolve';
import { CLOCK_TOLERANCE_MS } from '../fold/ledger-time';
import { initialProgress, nextDeadline, openPartition, type Partition } from '../fold/partition';
import { prefetch } from '../fold/prefetch';
import {
  listPools,
  listReviews,
  listTasks,
  lookUpExplainedTask,
  lookUpHistory,
  lookUpPool,
  lookUpTask,
} from '../queries/look-ups';
import { lookUpReport } from '../queries/report';
import { Entries, type Step } from '../storage/entries';
import { EntryMap } from '../storage/entry-map';

export const OWNER = { tenant: 'default', pool: 'p' };
const digester = new Digester();

/** The pure fold, with its entries kept in a Map. */
export class MemoryFold extends EntryMap {
  readonly eventCounts = noEventCounts();
  now = 1_700_000_000_000;
  partition: Partition;
  readonly ledger: StoredEvent[] = [];

  constructor(private readonly partitions = 1) {
    super();
    this.partition = this.open(initialProgress());
  }

  restart(): this {
    this.partition = this.open(structuredClone(this.partition.progress));
    return this;
  }

  foldStored(batch: readonly StoredEvent[]): this {
    const { entries } = this.partition;
    this.run(entries, prefetch(this.partition, batch));
    for (const stored of batch) {
      this.ledger.push(stored);
      this.run(entries, evolve(this.partition, stored, this.eventCounts));
      if (entries.isDueForCommit) this.commit(entries);
    }
    this.commit(entries);
    return this;
  }

  fold(...events: LedgerEvent[]): this {
    return this.foldStored(
      events.map((event, index) => ({ offset: this.ledger.length + index, at: this.now, event })),
    );
  }

  /** Lets time pass with no jump of the clock, up to just before the next event. */
  wait(milliseconds: number): this {
    const end = this.now + milliseconds;
    while (end - this.now > CLOCK_TOLERANCE_MS) {
      this.now += CLOCK_TOLERANCE_MS;
      this.fold({ type: 'clockTicked' });
    }
    this.now = end;
    return this;
  }

  /** Lets time pass, as a quiet partition's calibrator does, until no task is unsettled. */
  settle(): this {
    for (
      let due = nextDeadline(this.partition);
      due < this.now + CLOCK_TOLERANCE_MS;
      due = nextDeadline(this.partition)
    ) {
      this.now = Math.max(this.now, due + 1);
      this.fold({ type: 'clockTicked' });
    }
    return this;
  }

  /** Another fold of the same events, with their revisions in place. */
  rebuilt(exclusions: Exclusion[] = []): MemoryFold {
    const revised = new Map();
    for (const stored of this.ledger) noteRevisions(revised, stored);
    const amendments = new Amendments(
      { amendedUntil: this.ledger.length, exclusions },
      revised,
      this.partitions,
    );
    for (const stored of this.ledger) amendments.trace(stored);
    return new MemoryFold(this.partitions).foldStored(this.ledger.map(amendments.amend));
  }

  /** Every entry, in a form that compares byte for byte. */
  dump(): Record<string, string> {
    return Object.fromEntries([...this.stored].map(([key, bytes]) => [key, bytes.toString('base64')]));
  }

  pool(pool = OWNER.pool) {
    return this.ask((view) => lookUpPool(view, { ...OWNER, pool }));
  }

  history() {
    return this.ask((view) => lookUpHistory(view, OWNER));
  }

  pools(tenant = OWNER.tenant) {
    return this.ask((view) => listPools(view, tenant));
  }

  task(taskId = 't') {
    return this.ask((view) => lookUpTask(view, OWNER, taskId));
  }

  explained(taskId = 't') {
    return this.ask((view) => lookUpExplainedTask(view, OWNER, taskId));
  }

  tasks(query: TaskListQuery = {}) {
    return this.ask((view) => listTasks(view, OWNER, query));
  }

  reviews(query: ReviewListQuery = {}) {
    return this.ask((view) => listReviews(view, OWNER, query));
  }

  report(period = {}) {
    return this.ask((view) => lookUpReport(view, OWNER, period));
  }

  observations() {
    return Object.fromEntries(this.pool().models.map(({ model, observations }) => [model, observations]));
  }

  bands() {
    return Object.fromEntries(this.pool().models.map(({ model, bands }) => [model, bands]));
  }

  private ask<Result>(question: (view) => Step<Result>): Result {
    const entries = new Entries();
    return this.run(
      entries,
      question({ entries, generation: 0, progress: this.partition.progress, isBehind: false }),
    );
  }

  private open(progress): Partition {
    const entries = new Entries();
    return this.run(entries, openPartition(entries, progress, this.partitions));
  }
}

type Stated = [
  model: string,
  confidence: number | null,
  answer?: Prediction['answer'],
  extras?: Pick<Prediction, 'signals' | 'cost'>,
];
interface Where {
  taskId?: string;
  pool?: string;
  tenant?: string;
  imported?: boolean;
  workload?: string;
  digester?: Digester;
}

export function predicted(stated: Stated[], where: Where = {}): LedgerEvent {
  const { taskId = 't', pool = OWNER.pool, tenant = OWNER.tenant, imported, workload } = where;
  const items: Prediction[] = stated.map(([model, confidence, answer, extras]) => ({
    pool,
    taskId,
    model,
    confidence,
    answer,
    workload,
    ...extras,
  }));
  return predictionEvents(items, { tenant, imported }, where.digester ?? digester)[0];
}

export function graded(grades: Partial<Outcome>[], where: Where = {}): LedgerEvent {
  const { taskId = 't', pool = OWNER.pool, tenant = OWNER.tenant, imported } = where;
  const items = grades.map((grade) => ({ pool, taskId, ...grade }));
  return outcomeEvents(items, { tenant, imported }, where.digester ?? digester)[0];
}

/** Each candidate is served at half its stated confidence. */
export function selected(stated: Stated[], index: number, where: Where = {}): LedgerEvent {
  const { predictions, ...about } = predicted(stated, where) as any;
  const candidates = predictions.map((each) => ({
    ...each,
    calibrated: (each.confidence ?? 0.5) / 2,
    probability: null,
  }));
  const served = { method: 'margin', abstained: false, degraded: false, stateVersion: '0.0' };
  return { ...about, type: 'selected', candidates, selected: index, ...served };
}

export function configured(settings: object, pool = OWNER.pool): LedgerEvent {
  return { type: 'configured', ...OWNER, pool, settings };
}

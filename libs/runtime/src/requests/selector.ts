import { LRUCache } from 'lru-cache';
import { Refusal, type SelectReply, type SelectRequest } from '#api';
import { choose, workloadOfField } from '#core';
import { type Digester, type Origin, poolKey, type PoolName, questionOf, selectionEvent } from '#formats';
import type { Clock } from '../ports/clock';
import type { Ledger } from '../ports/ledger';
import type { StateReader } from '../state/state-reader';
import { undeclaredPool } from './pool-rules';
import { ErasedIds } from './erased-ids';
import { replyOf, unrecorded } from './select-reply';
import { ServingSource } from './serving-source';

const MISSING_ID_NOTED_EVERY_MS = 60_000;

function refuseThresholdUnderMargin(method: string | undefined, { minProbability }: SelectRequest): void {
  if (method !== 'margin' || minProbability === undefined) return;
  const detail = 'minProbability cannot be used under margin, whose share of the vote is not a probability';
  throw new Refusal('invalid', detail, { pointer: '/minProbability' });
}

export interface RequestPorts {
  ledger: Ledger;
  reader: StateReader;
  clock: Clock;
  digester: Digester;
  /** How long a request waits for the store. */
  storeDeadlineMs: number;
  /** Pools that nobody has configured are refused. */
  needsDeclaredPools?: boolean;
}

/** Answers a request from the pool's current state, and records the selection if it is the task's final one. */
export class Selector {
  private readonly source: ServingSource;
  private readonly erasedIds: ErasedIds;
  /** By `poolKey`. */
  private readonly missingIdNotedAt = new LRUCache<string, number>({ max: 1000 });

  constructor(
    private readonly ports: RequestPorts,
    private readonly onUnrecorded: () => void,
  ) {
    this.source = new ServingSource(ports.reader, ports.clock, ports.storeDeadlineMs);
    this.erasedIds = new ErasedIds(ports.reader, ports.clock, ports.storeDeadlineMs);
  }

  async select(origin: Origin, request: SelectRequest): Promise<SelectReply> {
    const { pool, taskId, workload = null } = request;
    refuseThresholdUnderMargin(request.method, request);
    const name = { tenant: origin.tenant, pool };
    let current = await this.source.current(name, [workload]);
    const { settings, isConfigured } = current.serving;
    if (this.ports.needsDeclaredPools && current.isKnown && !isConfigured) throw undeclaredPool(pool);
    refuseThresholdUnderMargin(request.method ?? settings.method, request);
    const asked = questionOf(request, settings);
    if (asked.fields?.length && !current.lacks)
      current = await this.source.current(
        name,
        asked.fields.map(({ path }) => workloadOfField(workload, path)),
      );
    const choice = choose(asked, current);
    const reply = replyOf(request, asked, choice, current);
    if (choice.abstainedBecause === 'no-task-id') this.noteMissingId(name);
    if (taskId === undefined || choice.selected === null || choice.next.length > 0) return reply;
    if (!current.mayHaveErased || (await this.erasedIds.among(name, [taskId])).length === 0) {
      const event = selectionEvent(
        { ...request, taskId },
        asked,
        choice,
        current,
        origin,
        this.ports.digester,
      );
      reply.recorded = await this.ports.ledger.append([event]).then(
        () => !current.dropsEvents,
        () => false,
      );
    }
    if (reply.recorded) return reply;
    this.onUnrecorded();
    return replyOf(request, asked, unrecorded(choice), current);
  }

  /** So that the pool can warn its owner. */
  private noteMissingId(name: PoolName): void {
    const now = this.ports.clock.monotonic();
    if (now - (this.missingIdNotedAt.get(poolKey(name)) ?? -Infinity) < MISSING_ID_NOTED_EVERY_MS) return;
    this.missingIdNotedAt.set(poolKey(name), now);
    this.ports.ledger.append([{ type: 'selectedWithoutId', ...name }]).catch(() => undefined);
  }
}

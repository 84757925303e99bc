import { Inject, Injectable, type Provider } from '@nestjs/common';
import { RpcException } from '@nestjs/microservices';
import type { FastifyRequest } from 'fastify';
import type { Counter } from 'prom-client';
import type { z } from 'zod';
import { type InboxRecord, letterOf } from '#adapters/kafka';
import {
  type Batch,
  type DeadLetter,
  ingestQuery,
  type IngestReply,
  ItemReader,
  Refusal,
  validate,
} from '#api';
import { Digester, faultUnder, mayDependOnRules, type Sent, type ToEvents } from '#formats';
import {
  Ledger,
  NOT_DECLARED,
  PoolRules,
  Recorder,
  type Rules,
  StateReader,
  systemClock,
  undeclaredPool,
} from '#runtime';
import type { Settings } from '../config/settings';
import { Health } from '../health';
import { Metrics } from '../metrics';
import { InjectSettings } from '../shared.module';
import { withoutAccepted } from './letters';
import { parseRecordValue } from './record-value';

/** Records of one inbox topic, and so of one tenant. */
export interface InboxBatch {
  tenant: string;
  records: InboxRecord[];
}

export interface Kind<Item> {
  name: 'prediction' | 'outcome';
  schema: z.ZodType<Item>;
  toEvents: ToEvents<Item>;
}

/** Knative sends `Prefer: reply`, and takes a response body that is no CloudEvent for a failed delivery. */
function isFromKnative({ prefer }: FastifyRequest['headers']): boolean {
  return prefer !== undefined && /(^|,)\s*reply\s*($|[,;])/i.test(String(prefer));
}

const KIND = Symbol('Kind');

export function provideIntake<Item>(kind: Kind<Item>): Provider[] {
  return [Intake, { provide: KIND, useValue: kind }];
}

/** Validates predictions or outcomes, from HTTP or from an inbox, and appends the good ones to the ledger. */
@Injectable()
export class Intake<Item extends Sent> {
  private readonly recorder: Recorder<Item>;
  private readonly poolRules: PoolRules;
  private readonly needsDeclaredPools: boolean;
  private readonly items: ItemReader<Item>;
  private readonly ingested: Counter<'kind' | 'result'>;

  constructor(
    @Inject(KIND) private readonly kind: Kind<Item>,
    private readonly ledger: Ledger,
    digester: Digester,
    reader: StateReader,
    @InjectSettings() { STORE_DEADLINE_MS: storeDeadlineMs, POOLS }: Settings,
    health: Health,
    metrics: Metrics,
  ) {
    this.recorder = new Recorder(
      { ledger, reader, digester, clock: systemClock, storeDeadlineMs },
      kind.toEvents,
    );
    this.poolRules = new PoolRules(reader, systemClock, storeDeadlineMs);
    this.needsDeclaredPools = POOLS === 'declared';
    this.items = new ItemReader(kind.schema);
    this.ingested = metrics.counter({
      name: 'calibrant_ingested_total',
      help: 'Predictions and outcomes received, over HTTP and from the inboxes.',
      labelNames: ['kind', 'result'],
    });
    this.count(0, 0);
    health.startsWith('the ledger', ledger.open());
  }

  async fromHttp({ caller, query, headers, body }: FastifyRequest): Promise<IngestReply | undefined> {
    const { wait, import: imported } = validate(ingestQuery, query);
    const valid = this.items.read(body, headers, 'ce-');
    const rules = await this.rulesFor(caller.tenant, valid.accepted);
    const batch = this.admitted(valid, rules);
    const { rejected: invalid } = batch;
    if (batch.accepted.length === 0) {
      this.count(0, invalid.length);
      const stray = valid.accepted.find((item) => this.isUndeclared(rules.get(item.pool)));
      if (stray) throw undeclaredPool(stray.pool);
      throw new Refusal('invalid', invalid[0].detail, { pointer: invalid[0].pointer, rejected: invalid });
    }
    const reply = await this.recorder.record({ ...caller, imported, rules }, batch, wait);
    this.count(reply.accepted, invalid.length, reply.rejected.length);
    const rejected = [...invalid, ...reply.rejected].sort((a, b) => a.index - b.index);
    // If anything was not taken Knative does get the body, so that it counts a failure and nothing is lost unseen.
    // An erased id is the exception: Knative would keep it in a dead-letter sink.
    if (invalid.length === 0 && (reply.applied !== false || reply.accepted === 0) && isFromKnative(headers))
      return undefined;
    return { ...reply, rejected };
  }

  /** Each record counts as one request, so what is learnt does not depend on how Kafka happened to batch them. */
  async fromInbox({ tenant, records }: InboxBatch): Promise<DeadLetter[]> {
    const read = records.map((record) => {
      try {
        return this.items.read(parseRecordValue(record.value), record.headers, 'ce_');
      } catch (error) {
        if (error instanceof Refusal) return error;
        throw error;
      }
    });
    const rules = await this.rulesFor(
      tenant,
      read.flatMap((each) => (each instanceof Refusal ? [] : each.accepted)),
    );
    const requests: Item[][] = [];
    const letters: DeadLetter[] = [];
    let rejectedCount = 0;
    for (const [index, valid] of read.entries()) {
      if (valid instanceof Refusal) {
        letters.push(letterOf(records[index], valid.message));
        rejectedCount += 1;
        continue;
      }
      const { accepted, rejected } = this.admitted(valid, rules);
      requests.push(accepted);
      if (rejected.length > 0)
        letters.push(withoutAccepted(letterOf(records[index], rejected[0].detail, rejected)));
      rejectedCount += rejected.length;
    }
    const { events, erased } = await this.recorder.prepare({ tenant, rules }, requests);
    // Nest hands an RpcException to the transport, which retries, without logging it as a fault.
    await this.ledger
      .append(events, { withoutDeadline: true })
      .catch(({ message }: Error) => Promise.reject(new RpcException(message)));
    this.count(requests.flat().length - erased.length, rejectedCount, erased.length);
    return letters;
  }

  private rulesFor(tenant: string, items: readonly Item[]): Promise<Map<string, Rules>> {
    const concerned = this.needsDeclaredPools ? items : items.filter(mayDependOnRules);
    return this.poolRules.of(
      tenant,
      concerned.map(({ pool }) => pool),
    );
  }

  /** While a pool's state is unknown it passes, so that no event is lost. */
  private isUndeclared(rules: Rules | undefined): boolean {
    return this.needsDeclaredPools && rules?.isConfigured === false;
  }

  private faultOf(item: Item, rules: Rules | undefined): [field: string, fault: string | undefined] {
    return this.isUndeclared(rules) ? ['pool', NOT_DECLARED] : faultUnder(rules, item);
  }

  private admitted(batch: Batch<Item>, rules: ReadonlyMap<string, Rules>): Batch<Item> {
    if (rules.size === 0) return batch;
    const [kept, rejected]: [number[], Batch<Item>['rejected']] = [[], [...batch.rejected]];
    batch.accepted.forEach((item, at) => {
      const [field, fault] = this.faultOf(item, rules.get(item.pool));
      if (!fault) return void kept.push(at);
      const { index, pointer } = batch.placeOf(at);
      rejected.push({ index, pointer: `${pointer}/${field}`, detail: `${field} ${fault}` });
    });
    return {
      accepted: kept.map((at) => batch.accepted[at]),
      rejected: rejected.sort((a, b) => a.index - b.index),
      placeOf: (at) => batch.placeOf(kept[at]),
    };
  }

  private count(accepted: number, rejected: number, erased = 0): void {
    for (const [result, items] of Object.entries({ accepted, rejected, erased }))
      this.ingested.inc({ kind: this.kind.name, result }, items);
  }
}

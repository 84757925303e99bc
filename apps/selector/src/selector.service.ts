import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { ROUTES, selectRequest, validate } from '#api';
import { Digester } from '#formats';
import { Ledger, Selector, StateReader, Store, systemClock } from '#runtime';
import { Health, InjectSettings, Metrics, serveDirectly, type Settings } from '#service';

/** A selector is of use without Kafka or Redis, so it waits for them only this long before it takes traffic. */
const START_UP_WAIT_MS = 10_000;

@Injectable()
export class SelectorService implements OnModuleInit {
  constructor(
    private readonly ledger: Ledger,
    private readonly digester: Digester,
    private readonly http: HttpAdapterHost,
    private readonly reader: StateReader,
    private readonly metrics: Metrics,
    @InjectSettings() private readonly settings: Settings,
    store: Store,
    health: Health,
  ) {
    const connected = Promise.all([ledger.open(), store.connected()]);
    health.startsWith('the ledger and the store', Promise.race([connected, sleep(START_UP_WAIT_MS)]));
  }

  onModuleInit(): void {
    const degraded = this.metrics.counter({
      name: 'calibrant_degraded_selections_total',
      help: 'Selections made from an old copy of the corrections, or from raw confidence.',
    });
    const unrecorded = this.metrics.counter({
      name: 'calibrant_unrecorded_selections_total',
      help: 'Selections with a taskId that the ledger did not acknowledge, or that the fold would drop.',
    });
    const { ledger, reader, digester, settings } = this;
    const ports = {
      ledger,
      reader,
      digester,
      clock: systemClock,
      storeDeadlineMs: settings.STORE_DEADLINE_MS,
      needsDeclaredPools: settings.POOLS === 'declared',
    };
    const selector = new Selector(ports, () => unrecorded.inc());
    serveDirectly(this.http, ROUTES.select, async ({ caller, body }) => {
      const reply = await selector.select(caller, validate(selectRequest, body));
      if (reply.degraded) degraded.inc();
      return reply;
    });
  }
}

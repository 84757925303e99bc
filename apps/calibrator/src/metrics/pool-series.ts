// Turns pools into series at each scrape, a few milliseconds at a time, so that the fold and the API keep running.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Counter, Gauge, type Registry } from 'prom-client';
import { type Pool, readModel, readPool, readWorkload } from '#tasks';
import { admit, type AdmittedPool, type Counts, LEVELS } from './admission';
import { BUDGET_FAMILIES, CALL_FAMILIES } from './cascade-families';
import { GATE_FAMILIES, GRADER_FAMILIES, WORKLOAD_GATE_FAMILIES } from './gate-families';
import { BIN_FAMILIES, type Family, MODEL_FAMILIES, POOL_FAMILIES, WORKLOAD_FAMILIES } from './pool-families';

const LONGEST_TURN_MS = 10;

type Labels = Record<string, string>;
interface Series {
  labels: Labels;
  value: number;
}
/** By the family's name. */
type Scrape = Map<string, Series[]>;

const TENANT_FAMILIES: Family<{ omitted: Counts; unreadable: number }>[] = [
  {
    name: 'calibrant_metrics_omitted',
    help: "How many of a tenant's pools, workloads, models, or models' bin sums are left out of this scrape at a limit.",
    labels: ['level'],
    samples: ({ omitted }) => LEVELS.map((level) => [omitted[level], level]),
  },
  {
    name: 'calibrant_metrics_unreadable_pools',
    help: 'Pools that are left out of this scrape because their state is damaged.',
    samples: ({ unreadable }) => [[unreadable]],
  },
];

const OF_POOL = [...POOL_FAMILIES, ...GATE_FAMILIES, ...GRADER_FAMILIES, ...BUDGET_FAMILIES];
const OF_WORKLOAD = [...WORKLOAD_FAMILIES, ...WORKLOAD_GATE_FAMILIES];
const OF_MODEL = [...MODEL_FAMILIES, ...CALL_FAMILIES];

const FAMILIES: Family<never>[] = [
  ...TENANT_FAMILIES,
  ...OF_POOL,
  ...OF_WORKLOAD,
  ...OF_MODEL,
  ...BIN_FAMILIES,
];

function add<Reading>(scrape: Scrape, families: Family<Reading>[], reading: Reading, owner: Labels): void {
  for (const family of families) {
    const series = scrape.get(family.name)!;
    for (const [value, ...own] of family.samples(reading)) {
      if (value === null || value === undefined) continue;
      const labels = family.labels ? { ...owner } : owner;
      family.labels?.forEach((label, index) => (labels[label] = own[index]));
      series.push({ labels, value });
    }
  }
}

/** Adds all of the pool's series, or none if its state is damaged. */
function addPool(scrape: Scrape, { pool, workloads, models, hasBins }: AdmittedPool): boolean {
  const lengths = [...scrape.values()].map((series) => series.length);
  try {
    const owner = { tenant: pool.record.tenant, pool: pool.record.pool };
    add(scrape, OF_POOL, readPool(pool, Date.now()), owner);
    for (const workload of workloads) {
      const reading = readWorkload(pool, workload);
      if (reading) add(scrape, OF_WORKLOAD, reading, { ...owner, workload });
    }
    for (const model of models) {
      const reading = readModel(pool, model);
      if (!reading) continue;
      add(scrape, OF_MODEL, reading, { ...owner, model });
      if (hasBins) add(scrape, BIN_FAMILIES, reading, { ...owner, model });
    }
    return true;
  } catch {
    [...scrape.values()].forEach((series, index) => (series.length = lengths[index]));
    return false;
  }
}

async function scrapePools(pools: Iterable<Pool>): Promise<Scrape> {
  const scrape: Scrape = new Map(FAMILIES.map(({ name }) => [name, []]));
  let turnStart = performance.now();
  for (const { tenant, admitted, omitted } of admit(pools)) {
    let unreadable = 0;
    for (const each of admitted) {
      if (!addPool(scrape, each)) unreadable += 1;
      if (performance.now() - turnStart < LONGEST_TURN_MS) continue;
      await nextTurn();
      turnStart = performance.now();
    }
    add(scrape, TENANT_FAMILIES, { omitted, unreadable }, { tenant });
  }
  return scrape;
}

export function registerPoolSeries(registry: Registry, pools: () => Iterable<Pool>): void {
  // The registry asks for every family at once, so they share one reading, as do scrapes that overlap.
  let pending: Promise<Scrape> | undefined;
  const scrape = (): Promise<Scrape> =>
    (pending ??= scrapePools(pools()).finally(() => (pending = undefined)));

  FAMILIES.forEach(({ name, help }, place) => {
    const configuration = { name, help, registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(configuration) : new Gauge(configuration);
    const describe = metric.get.bind(metric);
    // Not through `set`, which joins labels into a key unescaped: names that hold commas and colons would collide.
    metric.get = async (): ReturnType<typeof describe> => {
      const values = (await scrape()).get(name)!;
      // A family is written out as soon as this returns, so each takes a turn of its own.
      for (let turn = 0; turn < place; turn++) await nextTurn();
      return { ...(await describe()), values };
    };
  });
}

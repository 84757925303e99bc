import { Registry } from 'prom-client';
import { KEYS } from '#tasks';
import { graded, MemoryFold, predicted } from '../../../../libs/tasks/src/testing/memory-fold';
import { admit, FULL_TENANTS, ONE_OFF_LIMIT, TENANT_LIMITS } from './admission';
import { registerPoolSeries } from './pool-series';

const names = (prefix: string, length: number) => Array.from({ length }, (_, i) => `${prefix}-${i}`);

function tasks(count: number, pool: string, models: string[], tenant = 'default') {
  return names('task', count).map((taskId) =>
    predicted(
      models.map((model) => [model, 0.9]),
      { tenant, pool, taskId },
    ),
  );
}

function gradedTask(pool: string, model: string) {
  return [...tasks(1, pool, [model]), graded([{ model, correct: false }], { pool, taskId: 'task-0' })];
}

async function scrape(fold: MemoryFold) {
  const registry = new Registry();
  registerPoolSeries(registry, () => fold.partition.pools.values());
  return (await registry.metrics()).split('\n').filter((line) => line.startsWith('calibrant_'));
}

test('a model with no grade has no scores', async () => {
  expect(
    (await scrape(new MemoryFold().fold(...tasks(1, 'p', ['m'])))).filter((line) => line.includes('pool=')),
  ).toEqual([
    'calibrant_pool_configured{tenant="default",pool="p"} 0',
    'calibrant_drift_alarms_total{tenant="default",pool="p"} 0',
    'calibrant_graded_ratio{tenant="default",pool="p",model="m"} 0',
    'calibrant_without_confidence_ratio{tenant="default",pool="p",model="m"} 0',
    'calibrant_model_calls_total{tenant="default",pool="p",model="m"} 0',
  ]);
});

test('names that hold commas, colons and quotes keep series of their own', async () => {
  const fold = new MemoryFold().fold(
    ...gradedTask('y,pool:z', 'x'),
    ...gradedTask('z', 'x,pool:y'),
    ...gradedTask('"', '\\'),
  );
  expect((await scrape(fold)).filter((line) => line.startsWith('calibrant_accuracy_ratio'))).toEqual([
    String.raw`calibrant_accuracy_ratio{tenant="default",pool="\"",model="\\"} 0`,
    'calibrant_accuracy_ratio{tenant="default",pool="y,pool:z",model="x"} 0',
    'calibrant_accuracy_ratio{tenant="default",pool="z",model="x,pool:y"} 0',
  ]);
});

test('a damaged pool is left out whole and counted, and the others are scraped', async () => {
  const fold = new MemoryFold().fold(...gradedTask('damaged', 'm'), ...gradedTask('sound', 'm'));
  fold.stored.set(KEYS.windowChunk('default\tdamaged', 'm', 0), Buffer.from([0x1c]));
  const lines = await scrape(fold.restart());
  expect(lines.filter((line) => line.includes('"damaged"'))).toEqual([]);
  expect(lines).toContain('calibrant_metrics_unreadable_pools{tenant="default"} 1');
  expect(lines).toContain('calibrant_accuracy_ratio{tenant="default",pool="sound",model="m"} 0');
});

test("one-off names crowd out neither the tenant's real pools and models nor another tenant", async () => {
  const fold = new MemoryFold().fold(
    ...names('junk', 1000).flatMap((pool) => tasks(1, pool, ['m'])),
    ...tasks(1, 'real', names('junk', 200)),
    ...tasks(3, 'real', ['true-model']),
    ...tasks(1, 'small', ['m'], 'other'),
  );
  const lines = await scrape(fold);
  expect(lines).toEqual(
    expect.arrayContaining([
      'calibrant_graded_ratio{tenant="default",pool="real",model="true-model"} 0',
      'calibrant_graded_ratio{tenant="other",pool="small",model="m"} 0',
      `calibrant_metrics_omitted{tenant="default",level="pools"} ${1000 - ONE_OFF_LIMIT}`,
      `calibrant_metrics_omitted{tenant="default",level="models"} ${1200 - ONE_OFF_LIMIT}`,
      'calibrant_metrics_omitted{tenant="other",level="models"} 0',
    ]),
  );
  expect(lines.filter((line) => line.startsWith('calibrant_graded_ratio'))).toHaveLength(ONE_OFF_LIMIT + 2);
});

function inWorkloads(pool: string, workloads: string[], confidence: number | null) {
  return workloads.flatMap((workload, index) => {
    const where = { pool, taskId: `task-${index}`, workload, imported: true };
    return [predicted([['m', confidence]], where), graded([{ model: 'm', correct: index === 0 }], where)];
  });
}

test('a workload gets series from its second task, and nothing raw is made up for a model with no confidence', async () => {
  const lines = await scrape(new MemoryFold().fold(...inWorkloads('p', ['w', 'w', 'once'], null)));
  expect(lines).toEqual(
    expect.arrayContaining([
      'calibrant_workload_samples{tenant="default",pool="p",workload="w"} 2',
      'calibrant_workload_accuracy_ratio{tenant="default",pool="p",workload="w"} 0.5',
      'calibrant_without_confidence_ratio{tenant="default",pool="p",model="m"} 1',
      'calibrant_metrics_omitted{tenant="default",level="workloads"} 1',
      expect.stringMatching(/^calibrant_workload_confidence_ratio.*"calibrated"/),
      expect.stringMatching(/^calibrant_calibration_error_ratio.*"calibrated"/),
    ]),
  );
  expect(lines.filter((line) => /stage="raw"|"once"/.test(line))).toEqual([]);
});

describe('past the limits', () => {
  const crowded = (tenant: string) =>
    names('pool', 30).flatMap((pool) => tasks(2, pool, names('m', 100), tenant));
  const exported = (admitted) => admitted.reduce((sum, { models }) => sum + models.length, 0);

  test('the same models are chosen in any order, and bins go by whole pools', () => {
    const pools = [...new MemoryFold().fold(...crowded('a')).partition.pools.values()];
    const chosen = (order) =>
      admit(order)[0].admitted.map(({ pool, ...rest }) => ({ pool: pool.key, ...rest }));
    expect(chosen(pools.toReversed())).toEqual(chosen(pools));
    expect(exported(chosen(pools))).toBe(TENANT_LIMITS.models);
    const withBins = exported(chosen(pools).filter(({ hasBins }) => hasBins));
    expect(withBins).toBeGreaterThanOrEqual(200);
    expect(withBins).toBeLessThanOrEqual(TENANT_LIMITS.bins);
    expect(admit(pools)[0].omitted).toEqual({
      pools: 0,
      models: 3000 - TENANT_LIMITS.models,
      bins: 3000 - withBins,
      workloads: 0,
    });
  });

  test('workloads are cut off at their limit', () => {
    const twice = [...names('w', 60), ...names('w', 60)];
    const fold = new MemoryFold().fold(...names('pool', 18).flatMap((pool) => inWorkloads(pool, twice, 0.9)));
    expect(admit(fold.partition.pools.values())[0].omitted.workloads).toBe(18 * 60 - TENANT_LIMITS.workloads);
  });

  test('large tenants share what a small one leaves', () => {
    const fold = new MemoryFold().fold(
      ...['a', 'b', 'c'].flatMap(crowded),
      ...tasks(2, 'p', names('m', 10), 'small'),
    );
    const share = Math.floor((FULL_TENANTS * TENANT_LIMITS.models - 10) / 3);
    expect(admit(fold.partition.pools.values()).map(({ admitted }) => exported(admitted))).toEqual([
      share,
      share,
      share,
      10,
    ]);
  });
});

// Grafana does not run here. Its queries do, on a real Prometheus that scrapes the demo.
import { takeTasks } from '#core';
import { feedDemo } from '../../../apps/cli/src/serve/demo';
import { demoTasks, STORY } from '../../../apps/cli/src/serve/demo-story';
import { buildDashboard, DASHBOARD_FILE } from '../../../tools/dashboard/dashboard';
import { startPrometheus } from '../../../tools/servers/prometheus';
import { atEnd, onKafka, Server } from '../../support/deployment';
import { eventually, until } from '../../support/until';
import { objectionsOf, read, RULES, RULES_FILE } from '../../support/monitoring';

const dashboard = JSON.parse(read(DASHBOARD_FILE));
const VARIABLES = {
  namespace: '.*',
  tenant: 'default',
  pool: 'demo',
  model: '.*',
  __rate_interval: '1m',
  __interval_ms: '15000',
};
const filled = (query: string) => query.replace(/\$(\w+)/g, (_, name) => VARIABLES[name]);

const stopping = new AbortController();
let server: Server;
let prometheus: string;

async function ask(path: string, parameters: Record<string, string> = {}) {
  const reply: any = await (
    await fetch(`${prometheus}/api/v1/${path}?${new URLSearchParams(parameters)}`)
  ).json();
  if (reply.status !== 'success') throw new Error(reply.error);
  return reply.data;
}

async function values(query: string): Promise<number[]> {
  return (await ask('query', { query: filled(query) })).result.map(({ value }) => Number(value[1]));
}

async function expectData(queries: string[]) {
  const empty = [];
  for (const query of queries) if (!(await values(query)).some(Number.isFinite)) empty.push(query);
  expect(empty).toEqual([]);
}

const metricsText = async () => (await server.api.get('/metrics')).body as string;

/** Models that turn unsure, and a second reviewer who overturns a first. */
async function addWhatTheDemoLacks() {
  await server.api.configure('demo', { confirmErrors: true });
  const { models } = await server.api.pool('demo');
  for (let index = 0; index < 150; index++) {
    const confidence = index > 100 ? 0.05 : 0.9;
    const candidates = models.map(({ model }) => ({ model, answer: 'A', confidence }));
    await server.api.select({ pool: 'demo', taskId: `added-${index}`, candidates });
  }
  for (const [source, correct] of Object.entries({ ann: false, bo: true, cy: true })) {
    await server.api.grade([
      { pool: 'demo', taskId: 'added-0', source, correct },
      { pool: 'demo', taskId: 'added-1', source, correct: true },
    ]);
  }
}

beforeAll(async () => {
  server = await Server.create(onKafka());
  const [started] = await Promise.all([
    startPrometheus([new URL(server.url).host], [RULES_FILE]),
    server.start(),
  ]);
  atEnd(() => started.remove());
  prometheus = started.url;
  // It starts shortly before the shift and has every task graded, so that the alarm comes soon.
  const stream = demoTasks();
  takeTasks(stream, STORY.shiftsAt - 300);
  const fed = feedDemo(server.url, console, stopping.signal, { stream });
  atEnd(() => (stopping.abort(), fed));
  await until(() => server.api.pool('demo'));
  await server.api.configure('demo', { reviewRate: 1 });
});

test('the committed dashboard is what `npm run dashboard` generates', () => {
  expect(dashboard).toEqual(JSON.parse(JSON.stringify(buildDashboard())));
});

test("the demo's shift fires the drift alert, and marks the graphs", async () => {
  await eventually(async () => {
    expect((await ask('alerts')).alerts).toContainEqual(
      expect.objectContaining({
        state: 'firing',
        labels: expect.objectContaining({
          alertname: 'CalibrantDrift',
          pool: 'demo',
          direction: 'overconfident',
        }),
      }),
    );
  }, 90_000);
  // A scrape has a quarter of a second, and one that a busy server misses leaves every series stale.
  stopping.abort();
  await eventually(() => expectData([dashboard.annotations.list[0].expr]));
});

test("every panel's queries, and every recording rule, have data", async () => {
  await addWhatTheDemoLacks();
  const queries = dashboard.panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
  expect(queries.length).toBeGreaterThan(30);
  await eventually(() => expectData([...queries, ...RULES.flatMap(({ record }) => record ?? [])]), 15_000);
  const { groups } = await ask('rules');
  expect(groups.flatMap(({ rules }) => rules.map(({ health }) => health))).toEqual(RULES.map(() => 'ok'));
});

test('every series that a rule selects exists', async () => {
  await expectData(
    RULES.flatMap(({ expr }) => expr.match(/(?<![:\w])(calibrant|process)_\w+(\{.*?\})?/g) ?? []),
  );
});

test.each(['tenant', 'pool', 'model'])('the variable %s has values', async (name) => {
  const { query } = dashboard.templating.list.find((each) => each.name === name);
  const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(filled(query));
  expect(await ask(`label/${label}/values`, { 'match[]': series })).not.toEqual([]);
});

test("the documented sum over bins gives each model's own ECE", async () => {
  const [, aggregate] = /```promql\n(.+?)```/s.exec(read('docs/metrics.md'));
  const ofModels = aggregate.replaceAll('by (pool', 'by (model, pool');
  const gaps = await values(`abs((${ofModels}) - on (model, stage) calibrant_calibration_error_ratio)`);
  expect(gaps).toHaveLength(8);
  expect(Math.max(...gaps)).toBeLessThan(1e-12);
});

test('promtool has no objection to the metrics', async () => {
  expect(objectionsOf(['check', 'metrics'], await metricsText())).toBe('');
});

test('the reference lists every metric, with its type and labels, and no other', async () => {
  // The demo sends no signal.
  const task = { pool: 'with-signal', taskId: 't' };
  await server.api.select({ ...task, candidates: [{ model: 'm', confidence: 0.9, signals: { judge: 4 } }] });
  await server.api.grade({ ...task, correct: true });
  const text = await metricsText();
  const exposed = [...text.matchAll(/^# TYPE (calibrant_\w+) (\w+)/gm)].map(([, name, type]) => {
    const [, labels = ''] = new RegExp(`^${name}(?:_sum)?(?:\\{(.*)\\})? `, 'm').exec(text);
    const own = [...labels.matchAll(/(\w+)="/g)].map(([, label]) => label);
    return `${name} ${type} ${own.sort()}`;
  });
  const documented = read('docs/metrics.md')
    .split('\n## ')
    .flatMap((section) => {
      const shared = /^Every series here has (.+?)\./m.exec(section)?.[1] ?? '';
      return [...section.matchAll(/^\| `(calibrant_\w+)` +\| (\w+) +\|(.*?)\|/gm)].map(
        ([, name, type, own]) => {
          const labels = [...(shared + own).matchAll(/`(\w+)`/g)].map(([, label]) => label);
          return `${name} ${type} ${labels.sort()}`;
        },
      );
    });
  expect(documented.sort()).toEqual(exposed.sort());
});

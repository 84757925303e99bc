import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { simulateShifts, takeTasks } from '#core';
import { atEnd, calibrant, embedded, Server, temporaryFolder } from '../support/deployment';

const folder = temporaryFolder();
function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

let server: Server;
beforeAll(async () => (server = await Server.start(embedded())));
const run = (...args: string[]) => calibrant(args, { CALIBRANT_URL: server.url });

/** Passes requests on to the server, and says in each reply from the nth on that the state is degraded. */
async function degradedFrom(nth: number): Promise<string> {
  let requests = 0;
  const proxy = createServer((request, response) => {
    void server.api
      .get(request.url)
      .then(({ body }) => response.end(JSON.stringify({ ...body, degraded: ++requests >= nth })));
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  atEnd(() => proxy.close());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

describe('export', () => {
  const rows = takeTasks(simulateShifts(5), 600).flatMap(({ workload, candidates, grades }, task) =>
    candidates
      .map(({ model, answer, confidence }, index) => ({
        task_id: ['=x', '-', "'=x", '@a,"b"', 't'][task % 5] + Math.floor(task / 5),
        workload: task % 9 === 0 ? undefined : `+${workload}`,
        model: index === 0 ? `=${model}` : model,
        answer: (task + index) % 23 === 0 ? undefined : answer,
        confidence: (task + index) % 11 === 0 ? undefined : confidence,
        signal_judge: task > 300 ? Number(grades[index]) - ((task * index) % 7) / 3 : undefined,
        cost: (index + 1) / 100,
        correct: (task + index) % 13 === 0 ? undefined : grades[index],
      }))
      .reverse(),
  );
  const log = file('log.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
  let exported: string;
  beforeAll(async () => {
    await run('send', log, '--pool', 'a/b');
    exported = file('export.csv', (await run('export', '--pool', 'a/b')).stdout);
  });

  test.each([[[]], [['--max-error', '0.2', '--review-rate', '0.5']]])(
    "the export of an imported log has that log's figures with %j",
    async (flags) => {
      const [before, after] = await Promise.all(
        [log, exported].map((each) => run('backtest', each, '--json', ...flags)),
      );
      expect([before.status, after.status]).toEqual([0, 0]);
      // The export orders a task's rows by model, which moves the last bits of sums of costs.
      const figures = (json: string) =>
        JSON.parse(
          json
            .replaceAll(log, '')
            .replaceAll(exported, '')
            .replace(/at line \d+/g, ''),
          (_, value) => (typeof value === 'number' ? value.toPrecision(10) : value),
        );
      expect(figures(after.stdout)).toEqual(figures(before.stdout));
    },
  );

  test('sent to another pool, it is exported the same', async () => {
    await run('send', exported, '--pool', 'copy');
    const withoutTimes = (text: string) => text.replace(/[\d-]+T[\d:.]+Z/g, '');
    const { stdout } = await run('export', '--pool', 'copy');
    expect(stdout.split('\n')).toHaveLength(rows.length + 2);
    expect(withoutTimes(stdout)).toBe(withoutTimes(readFileSync(exported, 'utf8')));
  });

  test('--since leaves out older tasks', async () => {
    await server.api.predict({ pool: 'copy', taskId: 'new', model: 'a', answer: 'secret' });
    const { openedAt } = await server.api.task('copy', 'new');
    expect((await run('export', '--pool', 'copy', '--since', openedAt)).stdout).toBe(
      `task_id,workload,model,answer,confidence,correct,cost,predicted_at,selected,probability,threshold,abstained,review,review_rate,grader\nnew,,a,1,,,,${openedAt},,,,,,,\n`,
    );
  });

  test('an erased task is gone from the next export', async () => {
    await server.api.predict({ pool: 'erasing', taskId: 'kept', model: 'a' });
    await server.api.predict({ pool: 'erasing', taskId: 'ann@example.com', model: 'a' });
    await fetch(`${server.url}/v1/pools/erasing/tasks/ann%40example.com?wait=true`, { method: 'DELETE' });
    expect((await run('export', '--pool', 'erasing')).stdout).toMatch(/^task_id,.*\nkept,.*\n$/);
  });

  test('it prints nothing for an unknown pool, or if the state turns degraded on a later page', async () => {
    expect(await run('export', '--pool', 'absent')).toEqual({
      status: 2,
      stdout: '',
      stderr: 'calibrant: There is no pool "absent".\n',
    });
    expect(await run('export', '--pool', 'a/b', '--url', await degradedFrom(2))).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('degraded'),
    });
  });
});

describe('pools apply', () => {
  const pools = file(
    'pools.yaml',
    'pools:\n  007: {}\n  x/y:\n    maxErrorRate: 0.05\n    reviewRate: 0.1\n',
  );
  const DIFFERENCE =
    '007 (new)\nx/y\n  maxErrorRate: none -> 0.05\n  reviewRate: none -> 0.1\n  window: 50 -> 500\n  models.m.cost: 2 -> none\n';
  const listed = async () => (await server.api.get('/v1/pools')).body;
  beforeAll(async () => {
    await server.api.configure('x/y', { window: 50, models: { m: { cost: 2 } } });
    await server.api.configure('unnamed', { window: 50 });
  });

  test('a dry run, a file with one wrong pool and a degraded state change nothing', async () => {
    const before = await listed();
    expect((await run('pools', 'apply', pools, '--dry-run')).stdout).toBe(
      `${DIFFERENCE}Dry run: would change 2 of 2 pools.\n`,
    );
    expect(await run('pools', 'apply', file('bad.yaml', 'pools:\n  a: {}\n  b: {window: 1}'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('bad.yaml, line 3'),
    });
    expect(await run('pools', 'apply', pools, '--url', await degradedFrom(1))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('degraded'),
    });
    expect(await listed()).toEqual(before);
  });

  test('it changes the named pools, and a second time writes nothing', async () => {
    expect((await run('pools', 'apply', pools)).stdout).toBe(`${DIFFERENCE}Changed 2 of 2 pools.\n`);
    const applied = await server.api.pool('x/y');
    expect(applied.settings).toMatchObject({ maxErrorRate: 0.05, reviewRate: 0.1, window: 500 });
    expect((await server.api.pool('unnamed')).settings.window).toBe(50);
    expect((await run('pools', 'apply', pools)).stdout).toBe('No changes: 2 pools up to date.\n');
    expect((await server.api.pool('x/y')).stateVersion).toBe(applied.stateVersion);
  });
});

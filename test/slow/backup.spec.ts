// All traffic here is simulated.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simulateShifts, takeTasks } from '#core';
import type { Api } from '../support/api';
import {
  BIN,
  calibrant,
  commandIn,
  embedded,
  type Env,
  onKafka,
  Server,
  temporaryFolder,
} from '../support/deployment';
import { withBackEnds } from '../support/state';
import { eventually, until } from '../support/until';

const POOLS = ['gated', 'plain', 'budgeted', 'a/b'];
const TASKS = takeTasks(simulateShifts(5), 120);
let folder: string;
beforeAll(() => void (folder = temporaryFolder()));

async function work(api: Api, from: number, until: number): Promise<void> {
  const tasks = TASKS.slice(from, until).map((task, index) => ({
    ...task,
    pool: POOLS[index % POOLS.length],
  }));
  await Promise.all(tasks.map(({ pool, taskId, candidates }) => api.select({ pool, taskId, candidates })));
  await api.grade(
    tasks.map(({ pool, taskId, correctAnswer }, index) => ({
      pool,
      taskId,
      correctAnswer,
      source: index % 5 === 0 ? 'bad' : 'good',
    })),
  );
}

async function look(api: Api): Promise<unknown[]> {
  const paths = POOLS.flatMap((pool) =>
    ['', '/history', '/tasks?limit=100', `/tasks/${TASKS[4].taskId}`].map(
      (part) => `/v1/pools/${encodeURIComponent(pool)}${part}`,
    ),
  );
  const replies = await Promise.all(paths.map(async (path) => (await api.get(path)).body));
  // A step of a cascade is not recorded, so it changes nothing.
  const question = { taskId: 'look', candidates: [], available: ['sim-large'] };
  const select = (pool: string) =>
    api.select({ pool, ...(pool === 'gated' ? question : { candidates: TASKS[0].candidates }) });
  return [...replies, ...(await Promise.all(POOLS.map(select)))];
}

async function restoreAndStart(env: Env, file: string, input?: Buffer): Promise<Server> {
  expect(await commandIn(folder)(['restore', file], { env, input })).toMatchObject({ status: 0 });
  return Server.start(env);
}

test('from a trimmed data folder to Kafka and back, the pools are the same, and go on as they would have', async () => {
  const first = embedded();
  const trimming = await Server.start({ ...first, CALIBRANT_LEDGER_KEEP_DAYS: String(1 / 86_400) });
  await trimming.api.configure('gated', { maxErrorRate: 0.3, reviewRate: 1 });
  await trimming.api.configure('budgeted', { budget: 2 });
  await work(trimming.api, 0, 40);
  await until(() => withBackEnds(first, async (ledger) => (await ledger.bounds(0)).start > 80));
  await trimming.stop('SIGTERM');
  const { api } = await Server.start(first);
  await work(api, 40, 100);
  await api.apply('DELETE', `/v1/pools/gated/tasks/${TASKS[0].taskId}`);
  expect(await calibrant(['rebuild', '--exclude', 'bad'], first)).toMatchObject({ status: 0 });
  const expected = await look(api);

  const file = join(folder, 'embedded.backup');
  expect(await calibrant(['backup', file], first)).toMatchObject({ status: 0, stdout: '' });
  const second = onKafka();
  const onServers = await restoreAndStart(second, file);
  await eventually(async () => expect(await look(onServers.api)).toEqual(expected));
  const { stdout } = await calibrant(['rebuild', '--dry-run'], second);
  expect(stdout).toMatch(/"bad"[^]*starts from snapshots[^]*0 of 4 pools differ/);

  const piped = execFileSync(process.execPath, [BIN, 'backup', '-'], {
    env: { ...process.env, ...second },
    stdio: 'pipe',
    timeout: 60_000,
  });
  const back = await restoreAndStart(embedded(), '-', piped);
  await eventually(async () => expect(await look(back.api)).toEqual(expected));

  const late = { pool: 'gated', taskId: TASKS[0].taskId, model: 'm' };
  expect((await back.api.post('/v1/predictions', late)).body).toMatchObject({ accepted: 0 });
  for (const each of [api, back.api])
    await each.grade({ pool: 'plain', taskId: TASKS[41].taskId, correctAnswer: 'other', revision: 1 });
  expect(await back.api.observations('plain')).toEqual(await api.observations('plain'));
});

describe('a restore writes nothing', () => {
  let source: Env;
  let whole: Buffer;
  beforeAll(async () => {
    source = embedded();
    const { api } = await Server.start(source);
    await work(api, 0, 20);
    await calibrant(['backup', join(folder, 'small.backup')], source);
    whole = readFileSync(join(folder, 'small.backup'));
  });

  test.each<[string, () => Buffer, RegExp]>([
    ['cut in half', () => whole.subarray(0, whole.length >> 1), /cut off|no Calibrant backup/],
    ['without its last byte', () => whole.subarray(0, -1), /cut off|no Calibrant backup/],
    [
      'with one bit changed',
      () => Buffer.from(whole.map((byte, at) => (at === whole.length - 40 ? byte ^ 1 : byte))),
      /damaged/,
    ],
    ['that is empty', () => Buffer.alloc(0), /no Calibrant backup/],
    [
      'that is a database',
      () => readFileSync(join(source.CALIBRANT_DATA, 'ledger.db')),
      /no Calibrant backup/,
    ],
  ])('from a file %s', async (_, content, message) => {
    const [env, file] = [embedded(), join(folder, 'bad.backup')];
    writeFileSync(file, content());
    expect(await calibrant(['restore', file], env)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
    expect(readdirSync(env.CALIBRANT_DATA)).toEqual([]);
  });

  test('into a ledger that holds events', async () => {
    const ended = await calibrant(['restore', join(folder, 'small.backup')], source);
    expect(ended).toMatchObject({ status: 2, stderr: expect.stringMatching(/already holds events/) });
  });
});

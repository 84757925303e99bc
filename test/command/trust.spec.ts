// Ordinary mistakes of callers and operators, and grades that come as files.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Calibrant } from '#client';
import { metric } from '../support/api';
import { commandIn, embedded, Server, temporaryFolder } from '../support/deployment';
import { eventually } from '../support/until';

const TARGET = { maxErrorRate: 0.1, reviewRate: 1 };
const candidates = [{ model: 'a', answer: 'A', confidence: 0.99 }];
const folder = temporaryFolder();
const run = commandIn(folder);
const file = (name: string, text: string) => (writeFileSync(join(folder, name), text), name);
let server: Server;

beforeAll(async () => {
  server = await Server.start(embedded());
});

test('a pool that is deleted with a target abstains until it is configured again', async () => {
  const { api } = server;
  const select = (taskId: string) => api.select({ pool: 'gone', taskId, candidates, minProbability: 0 });
  await api.configure('gone', TARGET);
  await select('before');
  await api.apply('DELETE', '/v1/pools/gone');
  expect(await select('first')).toMatchObject({ abstained: true, abstainedBecause: 'pool-deleted' });
  await eventually(async () =>
    expect((await api.pool('gone')).warnings).toEqual([expect.stringMatching(/was deleted/)]),
  );
  expect(await select('second')).toMatchObject({ abstainedBecause: 'pool-deleted' });
  expect(
    await metric(server.url, 'calibrant_pool_warning{tenant="default",pool="gone",warning="target-lost"}'),
  ).toEqual([1]);
  await api.configure('gone', { maxErrorRate: null });
  expect(await select('third')).toMatchObject({ abstained: false, abstainedBecause: null });
});

test('a missing id and a mistyped name each draw a warning', async () => {
  const { api } = server;
  await api.configure('support', TARGET);
  await api.select({ pool: 'support', candidates });
  await api.select({ pool: 'suport', taskId: 't', candidates });
  await eventually(async () => {
    expect((await api.pool('support')).warnings).toEqual([expect.stringMatching(/no taskId/)]);
    expect((await api.pool('suport')).warnings).toEqual([expect.stringMatching(/mistyped/)]);
  });
});

test.each([
  [{ workloads: { law: { maxErrorRate: 0.1 } } }, /needs reviewRate/],
  [{ taskUrl: 'javascript:alert(1)//{taskId}' }, /http or https/],
  [{ taskUrl: 'https://{taskId}.example.com/' }, /after the host/],
  [{ taskUrl: 'https://example.com/{task_id}' }, /\{taskId\}/],
  [{ graders: { judge: { role: 'advisor' } } }, /reviewer, advisory/],
])('the settings %j are refused', async (settings, cause) => {
  const { status, body } = await server.api.call('PATCH', '/v1/pools/new', settings);
  expect([status, body.detail]).toEqual([422, expect.stringMatching(cause)]);
});

test('with CALIBRANT_POOLS=declared, only a pool that has been configured can be used', async () => {
  const { api } = await Server.start(embedded({ CALIBRANT_POOLS: 'declared' }));
  await api.configure('known', { window: 100 });
  const bodies = { select: { candidates }, predictions: candidates[0], outcomes: { correct: true } };
  for (const [route, body] of Object.entries(bodies)) {
    const statusIn = async (pool: string) =>
      (await api.post(`/v1/${route}`, { pool, taskId: 't', ...body })).status;
    expect([await statusIn('knwon'), (await statusIn('known')) < 300]).toEqual([404, true]);
  }
  const mixed = await api.post(
    '/v1/outcomes',
    ['knwon', 'known'].map((pool) => ({ pool, taskId: 'u', correct: true })),
  );
  expect(mixed.body).toMatchObject({ accepted: 1, rejected: [{ index: 0, pointer: '/0/pool' }] });
  expect((await api.get('/v1/pools')).body.pools).toMatchObject([{ pool: 'known' }]);
});

test("an annotation tool's export grades the tasks that wait, which the client lists", async () => {
  const { api, url } = server;
  await api.configure('desk', TARGET);
  for (const taskId of ['1', '2', '3']) await api.select({ pool: 'desk', taskId, candidates });
  const client = new Calibrant({ pool: 'desk', url });
  const waiting = async () => {
    const found = [];
    for await (const { taskId, reason } of client.reviews({ reviewer: 'cy' }))
      found.push(`${taskId} ${reason}`);
    return found;
  };
  const send = (name: string, ...flags: string[]) =>
    run(['send', name, '--pool', 'desk', '--url', url, ...flags]);
  const exported = file(
    'export.csv',
    'id,annotator,label\r\n1,ann,yes\r\n2,ann,yes\r\n2,bob,no\r\n3,ann,\r\n',
  );
  expect(await send(exported, '--source', 'studio', '--column', 'correct=label')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Sent 3 outcomes/),
  });
  expect(await waiting()).toEqual(['2 second-opinion', '3 sample']);
  expect((await api.pool('desk')).graders).toMatchObject([
    { source: 'studio/ann', grades: 2 },
    { source: 'studio/bob' },
  ]);
  expect(await send(file('twice.csv', 'task_id,correct\n3,1\n3,0\n'))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/line 3: .* another grade at .*line 2/),
  });
  await client.close();
});

describe('a file of grades beside a file of predictions', () => {
  const rows = Array.from({ length: 30 }, (_, task) => ({ task, isRight: task % 3 > 0 }));
  const table = (name: string, header: string, rowOf: (row: (typeof rows)[number]) => string) =>
    file(name, [header, ...rows.map(rowOf)].join('\n'));
  const one = table('one.csv', 'task_id,model,answer,confidence', ({ task }) => `${task},m,A,0.8`);
  const two = table('two.csv', 'task_id,model,answer', ({ task }) => `${task},m,A\n${task},n,B`);
  const grades = table('grades.csv', 'ticket,verdict', ({ task, isRight }) => `${task},${isRight}`);
  const gold = table(
    'gold.csv',
    'id,correct_answer',
    ({ task, isRight }) => `${task},${isRight ? 'a' : 'C'}`,
  );
  const TICKET = ['--column', 'task_id=ticket'];

  test.each([[[one, grades, ...TICKET]], [[gold, one]]])('%j gives what one file would', async (args) => {
    const whole = table(
      'whole.csv',
      'task_id,model,answer,confidence,correct',
      ({ task, isRight }) => `${task},m,A,0.8,${isRight}`,
    );
    const [joined, plain] = await Promise.all(
      [args, [whole]].map((each) => run(['backtest', ...each, '--json'])),
    );
    expect(JSON.parse(joined.stdout).methods).toEqual(JSON.parse(plain.stdout).methods);
  });

  test('is sent as one log', async () => {
    await run(['send', two, gold, '--pool', 'joined', '--url', server.url]);
    expect(await server.api.observations('joined')).toEqual({ m: 30, n: 30 });
  });

  test.each([
    [[two, grades, ...TICKET], /does not say whose it is/],
    [[one, file('other.csv', 'id,correct\nx,1\n')], /No grade matches a prediction/],
  ])('%j is refused', async (args, cause) => {
    expect(await run(['backtest', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(cause),
    });
  });
});

test('a period is reported as text, as JSON and as a page, and an export is scored on its sample', async () => {
  const { api, url } = server;
  await api.configure('audited', { maxErrorRate: 0.2, reviewRate: 0.25 });
  const truth = { accepted: 0, wrong: 0 };
  for (let batch = 0; batch < 30; batch++) {
    const tasks = Array.from({ length: 20 }, (_, place) => ({
      taskId: `${batch}-${place}`,
      isSure: place % 2 === 0,
      place,
    }));
    const outcomes = await Promise.all(
      tasks.map(async ({ taskId, isSure, place }) => {
        const sent = [{ model: 'a', answer: 'A', confidence: isSure ? 0.95 : 0.3 }];
        const { abstained, review } = await api.select({
          pool: 'audited',
          taskId,
          workload: '<b>',
          candidates: sent,
        });
        const correct = isSure ? place !== 2 * (batch % 10) : place % 10 === 1;
        if (!abstained) [truth.accepted, truth.wrong] = [truth.accepted + 1, truth.wrong + Number(!correct)];
        return abstained || review ? [{ pool: 'audited', taskId, correct, source: '=ann' }] : [];
      }),
    );
    await api.grade(outcomes.flat());
  }
  const report = (...flags: string[]) => run(['report', '--pool', 'audited', '--url', url, ...flags]);
  const figures = JSON.parse((await report('--json')).stdout);
  expect(figures).toMatchObject({
    served: 600,
    accepted: truth.accepted,
    reviewedShare: 1,
    maxErrorRate: 0.2,
  });
  expect((await report('--from', '2020-01-01', '--html', 'report.html')).stdout).toMatch(
    /no counts from before[^]*By workload[^]*maxErrorRate 0.2/,
  );
  expect(readFileSync(join(folder, 'report.html'), 'utf8')).toMatch(/&#60;b&#62;[^]*<canvas/);
  for (const flags of [
    ['--from', '01/03/2026'],
    ['--from', '2026-03-02', '--to', '2026-03-01'],
    ['--html', file('kept.csv', 'x')],
  ])
    expect((await report(...flags)).status).toBe(2);

  const exported = (await run(['export', '--pool', 'audited', '--url', url])).stdout;
  expect(exported).toMatch(
    /predicted_at,selected,probability,threshold,abstained,review,review_rate,grader\n.*,1,0\.\d+,1,1,[01],0.25,'=ann\n/,
  );
  const backtest = async (text: string) =>
    JSON.parse(
      (
        await run([
          'backtest',
          file('out.csv', text),
          '--max-error',
          '0.2',
          '--review-rate',
          '0.25',
          '--json',
        ])
      ).stdout,
    );
  // Half of the answers are right nine times in ten, and the others one time in five.
  expect(Math.abs((await backtest(exported)).methods.joint.accuracy - 0.55)).toBeLessThan(0.08);
  expect((await backtest(exported.replace('review_rate', 'unknown'))).verdict.join(' ')).toMatch(
    /too few of them to judge/,
  );
});

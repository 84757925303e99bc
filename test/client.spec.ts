import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LIMITS, SCOPES } from '#api';
import { Calibrant, type ClientOptions, type Drop, type ModelCall } from '#client';
import { createKey } from '#service';
import { Outbox } from '../libs/client/src/outbox';
import { Transport } from '../libs/client/src/transport';
import { ROOT } from '../tools/servers/programs';
import { atEnd, embedded, onKafka, Server, temporaryFolder } from './support/deployment';
import { eventually, until } from './support/until';

let server: Server;
beforeAll(async () => (server = await Server.start(embedded())));

const PATIENT = { selectTimeoutMs: 30_000, flushTimeoutMs: 60_000 };
const candidates = [
  { model: 'a', answer: 'Sydney', confidence: 0.7 },
  { model: 'b', answer: ' Canberra', confidence: 0.65 },
  { model: 'c', answer: 'canberra\r\n', confidence: 0.6 },
];

function connect(pool: string, options: Partial<ClientOptions> = {}) {
  const drops: Drop[] = [];
  const onDrop = (drop: Drop) => drops.push(drop);
  return { client: new Calibrant({ pool, url: server.url, onDrop, ...PATIENT, ...options }), drops };
}

const expectGrades = (pool: string, taskId: string, grades: (boolean | null)[], on = server) =>
  eventually(async () =>
    expect((await on.api.task(pool, taskId)).predictions.map(({ correct }) => correct)).toEqual(grades),
  );

/** Takes connections, keeps what it is sent, and never replies. */
async function blackHole() {
  const hole = { url: '', received: '' };
  const listener = createServer((socket) =>
    socket.on('data', (data) => (hole.received += data)).on('error', () => undefined),
  );
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => listener.close());
  hole.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return hole;
}

test.each([undefined, 'a secret'])(
  'with the digest key %j, equal answers vote and are graded together',
  async (digestKey) => {
    const pool = `loop ${digestKey}`;
    const { client } = connect(pool, { digestKey });
    expect(await client.select({ taskId: 't', candidates, method: 'margin' })).toMatchObject({
      answer: ' Canberra',
      fallback: false,
      recorded: true,
    });
    client.outcome({ taskId: 't', correctAnswer: 'CANBERRA' });
    [1, '1', true, ''].forEach((answer, index) =>
      client.predict({ taskId: 'u', model: `m${index}`, confidence: 0.5, answer }),
    );
    client.outcome({ taskId: 'u', correctAnswer: 1 });
    await client.close();
    expect(client.stats).toEqual({ sent: 6, buffered: 0, dropped: 0, fallbacks: 0, unrecorded: 0 });
    await expectGrades(pool, 't', [false, true, true]);
    await expectGrades(pool, 'u', [true, true, false, null]);
    expect(() => client.outcome({ taskId: 't', correct: true })).toThrow(/closed/);
  },
);

test('a service that hangs gets a local vote, and no answer text under a digest key', async () => {
  const hole = await blackHole();
  const { client, drops } = connect('p', {
    url: hole.url,
    digestKey: 'k',
    selectTimeoutMs: 200,
    flushTimeoutMs: 1,
  });
  expect(await client.select({ taskId: 't', candidates, minProbability: 0.5 })).toMatchObject({
    answer: ' Canberra',
    probability: null,
    fallback: true,
    abstained: true,
  });
  await until(() => /v1\/predictions.*\]$/s.test(hole.received));
  expect(hole.received).not.toMatch(/canberra|sydney/i);
  expect(await client.flush()).toBe(false);
  await client.close();
  expect(drops).toMatchObject([{ reason: 'unsent', count: 3 }]);
});

test('the fallback abstains unless the threshold is known to be 0', async () => {
  const own = await Server.create(embedded());
  const [strict, lax] = ['strict', 'lax'].map((pool) => connect(pool, { url: own.url }).client);
  const gate = async (client: Calibrant, request = {}) => {
    const choice = await client.select({ candidates: [{ model: 'm', confidence: 0.99 }], ...request });
    return [choice.fallback, choice.threshold, choice.abstained];
  };
  expect(await gate(lax)).toEqual([true, null, true]);

  await own.start();
  await own.api.configure('strict', { minProbability: 0.95 });
  expect((await gate(strict)).slice(0, 2)).toEqual([false, 0.95]);
  expect(await gate(strict, { minProbability: 0 })).toEqual([false, 0, false]);
  expect(await gate(strict, { method: 'margin' })).toEqual([false, 0, false]);
  expect(await gate(lax)).toEqual([false, 0, false]);

  const { client: targeted } = connect('targeted', { url: own.url });
  await own.api.configure('targeted', { maxErrorRate: 0.05, reviewRate: 0.1 });
  expect(await gate(targeted, { minProbability: 0 })).toEqual([false, 1, true]);

  await own.stop();
  expect(await gate(targeted, { minProbability: 0 })).toEqual([true, 1, true]);
  expect((await lax.select({ candidates })).review).toBe(false);
  await expect(lax.awaitingReview().next()).rejects.toThrow('could not be listed');
  expect(await gate(strict)).toEqual([true, 0.95, true]);
  expect(await gate(strict, { minProbability: 0 })).toEqual([true, 0, false]);
  expect(await gate(lax)).toEqual([true, 0, false]);
  expect(await gate(lax, { minProbability: 0.95 })).toEqual([true, 0.95, true]);
});

test('lists what awaits review, over several pages', async () => {
  const pool = 'to/review?';
  const { client } = connect(pool);
  await server.api.configure(pool, { reviewRate: 1 });
  const ids = Array.from({ length: 1002 }, (_, index) => `t${index}`);
  const select = (taskId: string) => client.select({ taskId, candidates: candidates.slice(0, 1) });
  expect((await select(ids[0])).review).toBe(true);
  for (let first = 1; first < ids.length; first += 50)
    await Promise.all(ids.slice(first, first + 50).map(select));
  client.outcome({ taskId: ids[0], correct: true });
  await eventually(async () => {
    const listed: string[] = [];
    for await (const { taskId } of client.awaitingReview()) listed.push(taskId);
    expect(listed.sort()).toEqual(ids.slice(1).sort());
  });
});

test('only the service judges the name of a method', async () => {
  await expect(connect('p').client.select({ candidates, method: 'newer' })).rejects.toMatchObject({
    status: 422,
    pointer: '/method',
  });
});

test('a selection that the selector serves but cannot record is queued as predictions', async () => {
  const brokers = new URL((await blackHole()).url).host;
  const selector = await Server.create(onKafka({ CALIBRANT_KAFKA_BROKERS: brokers }), 'selector');
  // It serves long before it gives up on Kafka and calls itself ready.
  selector.start().catch(() => undefined);
  await until(() => fetch(`${selector.url}/livez`));
  const { client } = connect('p', { url: selector.url });
  expect(await client.select({ taskId: 't', candidates })).toMatchObject({
    fallback: false,
    recorded: false,
  });
  expect(client.stats).toMatchObject({ buffered: 3, unrecorded: 1, fallbacks: 0 });
  await expect(client.close()).rejects.toThrow('/v1/predictions replied 404');
});

test('what is queued in an outage joins afterwards, and what overflows is counted', async () => {
  const late = await Server.create(embedded());
  const { client, drops } = connect('p', { url: late.url, maxBuffered: 4 });
  expect(await client.select({ taskId: 't', candidates })).toMatchObject({ model: 'b', fallback: true });
  client.outcome({ taskId: 't', correct: true });
  for (const taskId of 'xyz') client.predict({ taskId, model: 'a', confidence: 1 });
  await late.start();
  expect(await client.flush()).toBe(true);
  await expectGrades('p', 't', [null, true, true], late);
  expect(client.stats).toEqual({ sent: 4, buffered: 0, dropped: 3, fallbacks: 1, unrecorded: 1 });
  expect(drops).toMatchObject([1, 2].map((count) => ({ reason: 'overflow', count })));
});

test("batches keep within the service's limits, with each task's predictions before its outcome", async () => {
  const { client } = connect('bulk');
  const tasks = Array.from({ length: 400 }, (_, index) => `t${index}`);
  for (const taskId of tasks) client.outcome({ taskId, correctAnswer: 'Sydney' });
  for (const each of candidates) for (const taskId of tasks) client.predict({ taskId, ...each });
  const answer = 'é'.repeat(LIMITS.answerLength);
  client.outcome({ taskId: 'long', correctAnswer: answer });
  for (let model = 0; model < 25; model++)
    client.predict({ taskId: 'long', model: `m${model}`, confidence: 1, answer });
  await client.close();
  expect(client.stats).toMatchObject({ sent: 1626, dropped: 0 });
  await expectGrades('bulk', 'long', Array(25).fill(true));
  for (const taskId of ['t0', 't250', 't399', 'long']) {
    const { predictions } = await server.api.task('bulk', taskId);
    expect(predictions.filter(({ candidate }) => !candidate)).toEqual([]);
  }
});

test("an item that only the service finds fault with costs its batch's neighbours nothing", async () => {
  const drops: Drop[] = [];
  const options = { ...PATIENT, maxBuffered: 3, onDrop: (drop: Drop) => drops.push(drop) };
  const outbox = new Outbox(new Transport(server.url, undefined), options);
  for (const confidence of [0, 80, 1])
    outbox.add('predictions', 't', { pool: 'mixed', taskId: 't', model: `m${confidence}`, confidence });
  await outbox.drain();
  expect(outbox.counts).toEqual({ sent: 2, buffered: 0, dropped: 1 });
  expect(drops).toEqual([{ reason: 'refused', count: 1, detail: expect.stringMatching(/^confidence/) }]);
});

test.each([undefined, 'a secret'])(
  'with the digest key %j, values and JSON answers vote without a confidence, and any of a list is right',
  async (digestKey) => {
    const pool = `value ${digestKey}`;
    await server.api.configure(pool, { match: 'value' });
    const { client } = connect(pool, { digestKey, match: 'value' });
    const answer = { total: 29, unit: 'EUR' };
    const choice = await client.select({
      taskId: 't',
      method: 'margin',
      candidates: [
        { model: 'a', answer: '30', confidence: 0.7, cost: 0.01 },
        { model: 'b', answer, signals: { judge: 4, token: undefined } },
        { model: 'c', answer: '{"unit": "eur", "total": 29.00}', confidence: null },
      ],
    });
    expect(choice.answer).toBe(answer);
    expect([choice.fallback, ...choice.candidates.map(({ confidence }) => confidence)]).toEqual([
      false,
      0.7,
      null,
      null,
    ]);
    client.predict({ taskId: 't', model: 'd', answer: '**29.0**', signals: { judge: -1 }, cost: 0 });
    client.outcome({ taskId: 't', correctAnswers: [29, { unit: 'EUR', total: 29 }] });
    await client.close();
    await expectGrades(pool, 't', [false, true, true, true]);
    const { predictions } = await server.api.task(pool, 't');
    expect(predictions).toMatchObject([
      { cost: 0.01 },
      { signals: { judge: 4 } },
      {},
      { signals: { judge: -1 } },
    ]);
  },
);

test('calibrant send carries a log with no confidences, with signals, costs and JSON answers', async () => {
  const file = join(temporaryFolder(), 'log.jsonl');
  const gold = ['x', { a: 1, b: 2 }];
  const rows = [
    { model: 'a', answer: { b: 2, a: 1 }, signals: { judge: 4 }, cost: 0.5 },
    { model: 'b', answer: { a: 1, b: 2 }, confidence: 0.9 },
    { model: 'c', answer: 'X.' },
  ];
  writeFileSync(file, rows.map((row) => JSON.stringify({ task_id: 't', gold, ...row })).join('\n'));
  const command = [join(ROOT, 'bin/calibrant.js'), 'send', file, '--pool', 'sent', '--url', server.url];
  expect((await promisify(execFile)(process.execPath, command)).stderr).toContain('--match value');
  const { predictions } = await server.api.task('sent', 't');
  expect(predictions).toMatchObject([
    { confidence: null, signals: { judge: 4 }, cost: 0.5, correct: true },
    { confidence: 0.9, answerGroup: predictions[0].answerGroup, correct: true },
    { confidence: null, correct: false },
  ]);
});

describe('cascade', () => {
  const broken = new Error('overloaded');
  const answers = (answer: string, cost = 1) =>
    jest.fn(async () => ({ answer, confidence: 0.8, cost, raw: `Say ${answer}` }));
  const fails = () => jest.fn(() => Promise.reject(broken));

  test('pays for what the plan names, lets another model stand in, and records only the last step', async () => {
    const pool = 'thrifty';
    // A budget below the cheapest model's cost leaves no room to explore.
    await server.api.configure(pool, { budget: 0.5 });
    const { client } = connect(pool, { digestKey: 'k' });
    for (let task = 0; task < 60; task++) {
      const candidates = [
        { model: 'cheap', answer: 'A', confidence: 0.8, cost: 1 },
        { model: 'dear', answer: 'B', confidence: 0.8, cost: 10 },
      ];
      for (const each of candidates) client.predict({ taskId: `h${task}`, ...each });
      client.outcome({ taskId: `h${task}`, correctAnswer: 'A' });
    }
    await client.flush();
    await expectGrades(pool, 'h59', [true, false]);

    const models = { dear: answers('B', 10), cheap: answers('A') };
    expect(await client.cascade({ taskId: 't', models })).toMatchObject({
      answer: 'A',
      model: 'cheap',
      recorded: true,
      replies: { cheap: { raw: 'Say A' } },
    });
    expect(models.dear).not.toHaveBeenCalled();

    const result = await client.cascade({ taskId: 'u', models: { ...models, cheap: fails() } });
    expect(result).toMatchObject({ answer: 'B', recorded: true, failures: { cheap: broken } });
    client.outcome({ taskId: 'u', correctAnswer: 'b' });
    await client.close();
    await expectGrades(pool, 'u', [true]);
    expect(client.stats).toMatchObject({ sent: 181, unrecorded: 0, fallbacks: 0 });
  });

  test('runs a step at once, and leaves out a model that throws, hangs or returns nonsense', async () => {
    const { client } = connect('unreliable');
    let hung: AbortSignal | undefined;
    let release: () => void;
    const models: Record<string, ModelCall> = {
      waits: () => new Promise((resolve) => (release = () => resolve({ answer: 'A' }))),
      ['__proto__']: () => (release(), { answer: 'A' }),
      hangs: ({ signal }) => new Promise(() => (hung = signal)),
      throws: () => {
        throw broken;
      },
      percent: () => ({ answer: 'B', confidence: 85 }),
      rambles: () => ({ answer: 'x'.repeat(100_001) }),
    };
    const result = await client.cascade({ taskId: 't', models, modelTimeoutMs: 100 });
    expect(result).toMatchObject({ answer: 'A', recorded: true });
    expect(Object.keys(result.replies).sort()).toEqual(['__proto__', 'waits']);
    expect(result.failures).toMatchObject({
      hangs: { name: 'TimeoutError' },
      throws: broken,
      percent: { message: expect.stringMatching(/^confidence must/) },
      rambles: { message: expect.stringMatching(/at most 100000/) },
    });
    expect(hung?.aborted).toBe(true);

    expect(await client.cascade({ taskId: 'u', models: { a: fails() } })).toMatchObject({
      answer: null,
      model: null,
      abstained: true,
      fallback: false,
      recorded: false,
    });
  });

  test('in an outage buys one answer, abstains, and queues it', async () => {
    const options = { url: (await blackHole()).url, selectTimeoutMs: 50, flushTimeoutMs: 1 };
    const { client, drops } = connect('p', options);
    const models = { first: fails(), second: answers('A'), third: answers('B') };
    expect(await client.cascade({ taskId: 't', models })).toMatchObject({
      answer: 'A',
      abstained: true,
      fallback: true,
    });
    expect(Object.values(models).map(({ mock }) => mock.calls.length)).toEqual([1, 1, 0]);
    expect(await client.cascade({ taskId: 'u', models: { a: fails() }, minProbability: 0 })).toMatchObject({
      model: null,
      abstained: true,
      fallback: true,
    });
    await client.close();
    expect(drops).toMatchObject([{ reason: 'unsent', count: 1 }]);
  });

  test('a wrong argument raises before any model is paid for', async () => {
    const { client } = connect('p');
    const a = answers('A');
    for (const [wrong, message] of [
      [{ taskId: undefined }, /^taskId must/],
      [{ models: {} }, /^models must/],
      [{ models: { a, b: 'gpt' } }, /^models must/],
      [{ models: { a, '': a } }, /^models must be named/],
      [{ modelTimeoutMs: 0 }, /^modelTimeoutMs must/],
      [{ method: 'newer' }, /replied 422/],
    ] as const)
      await expect(client.cascade({ taskId: 't', models: { a }, ...wrong } as never)).rejects.toThrow(
        message,
      );
    expect(a).not.toHaveBeenCalled();
  });
});

test('one client keeps its pools apart: digests, rules, thresholds and what it served', async () => {
  const own = await Server.start(embedded());
  await own.api.configure('code', { minProbability: 0.99, match: 'exact' });
  const options = { url: own.url, digestKey: 'k', match: { code: 'exact' }, flushTimeoutMs: 5000 } as const;
  const { client } = connect('prose', options);
  for (const pool of [undefined, 'code']) {
    await client.select({ pool, taskId: 't', candidates });
    client.outcome({ pool, taskId: 't', correctAnswer: 'CANBERRA' });
  }
  await expectGrades('prose', 't', [false, true, true], own);
  await expectGrades('code', 't', [false, false, false], own);

  await own.stop();
  expect(await client.select({ taskId: 'u', candidates })).toMatchObject({ model: 'b', abstained: false });
  expect(await client.select({ pool: 'code', taskId: 'u', candidates })).toMatchObject({
    model: 'a',
    threshold: 0.99,
  });
  expect(await client.select({ pool: 'new', candidates })).toMatchObject({ threshold: null });
  for (const pool of [undefined, 'code']) client.outcome({ pool, taskId: 'u', correct: true });
  await own.start();
  await expectGrades('prose', 'u', [null, true, true], own);
  await expectGrades('code', 'u', [true, null, null], own);
  expect(() => client.predict({ pool: '', taskId: 't', model: 'a' })).toThrow(/^pool must/);
  expect(() => connect('p', { match: { p: 'loose' } as never })).toThrow(/^match must/);
});

test('a wrong argument raises at the call', async () => {
  const { client } = connect('wrong');
  const good = { taskId: 't', model: 'm', confidence: 0.5 };
  const tooDeep = JSON.parse('['.repeat(LIMITS.nesting + 1) + ']'.repeat(LIMITS.nesting + 1));
  const faults = [
    ...[80, '0.5'].map((confidence) => ({ confidence })),
    ...['', '..', 'a\n', 'x'.repeat(LIMITS.nameLength + 1), 7].map((taskId) => ({ taskId })),
    ...[
      { a: [2 ** 53] },
      2 ** 53,
      tooDeep,
      'x'.repeat(LIMITS.answerLength + 1),
      ['x'.repeat(LIMITS.answerLength)],
    ].map((answer) => ({ answer })),
    ...[
      [1],
      { a: '1' },
      { '': 1 },
      { ['x'.repeat(LIMITS.signalNameLength + 1)]: 1 },
      { ...new Array(9).fill(1) },
    ].map((signals) => ({ signals })),
    ...[-1, '1'].map((cost) => ({ cost })),
    { confidense: 1 },
  ];
  for (const fault of faults) {
    expect(() => client.predict({ ...good, ...fault } as any)).toThrow(Object.keys(fault)[0]);
    expect((await server.api.post('/v1/predictions', { pool: 'wrong', ...good, ...fault })).status).toBe(422);
  }
  // As JSON, these would reach the service as something else.
  for (const fault of [
    { confidence: NaN },
    { answer: new Date() },
    { answer: [new Map()] },
    { signals: { a: NaN } },
  ])
    expect(() => client.predict({ ...good, ...fault })).toThrow(Object.keys(fault)[0]);
  const lists = [[], 'B', ['B', ' '], ['B', null]].map((correctAnswers) => ({ correctAnswers }));
  const both = { correctAnswer: 'B', correctAnswers: ['B'] };
  for (const grade of [
    {},
    { correct: null },
    { correctAnswer: ' ' },
    { correctAnswer: 'B', model: 'm' },
    both,
    ...lists,
  ])
    expect(() => client.outcome({ taskId: 't', ...grade } as any)).toThrow(/correct/);
  await expect(client.select({ candidates: [] })).rejects.toThrow(/candidates/);
  await expect(client.select({ candidates: [candidates[0], candidates[0]] })).rejects.toThrow(/twice/);
  expect(() => connect('p', { url: 'localhost:8080' })).toThrow(/url/);
  expect(client.stats.buffered).toBe(0);

  await server.api.configure('wrong', { method: 'margin' });
  await expect(client.select({ candidates, minProbability: 0.5 })).rejects.toMatchObject({
    name: 'CalibrantError',
    status: 422,
    pointer: '/minProbability',
  });
});

describe('with keys and a rate limit', () => {
  const { key, record } = createKey({ tenant: 'acme', scopes: [...SCOPES] });
  let guarded: Server;
  beforeAll(async () => {
    const file = join(temporaryFolder(), 'keys.json');
    writeFileSync(file, JSON.stringify({ keys: [record] }));
    guarded = await Server.start(embedded({ CALIBRANT_KEYS_FILE: file, CALIBRANT_REQUESTS_PER_KEY: '1' }));
  });

  test('a wrong key is no outage', async () => {
    const { client, drops } = connect('p', { url: guarded.url, apiKey: 'wrong' });
    await expect(client.select({ candidates })).rejects.toMatchObject({ status: 401 });
    client.outcome({ taskId: 't', correct: true });
    await expect(client.flush()).rejects.toMatchObject({ status: 401 });
    expect(drops).toMatchObject([{ reason: 'refused', count: 1 }]);
  });

  test('Retry-After is honoured, so no request is turned away twice', async () => {
    const { client } = connect('p', { url: guarded.url, apiKey: key });
    await client.select({ candidates });
    expect(await client.select({ candidates })).toMatchObject({ fallback: false });
    client.outcome({ taskId: 't', correct: true });
    await client.close();
    expect(client.stats.sent).toBe(1);
    const metrics = await (await fetch(`${guarded.url}/metrics`)).text();
    const counts = [...metrics.matchAll(/_count\{.*"429".*\} (\d+)/g)].map(([, count]) => count);
    expect(new Set(counts)).toEqual(new Set(['1']));
  });
});

describe('at exit', () => {
  const agent = (options: Partial<ClientOptions>, last = '') => {
    const script = `const client = new (require('#client').Calibrant)(${JSON.stringify({ pool: 'exit', ...options })});
      client.predict({ taskId: 't', model: 'm', confidence: 1 }); ${last}`;
    return promisify(execFile)(process.execPath, ['-e', script], { cwd: ROOT, timeout: 60_000 });
  };

  test('the queue is sent', async () => {
    expect((await agent({ url: server.url, ...PATIENT })).stderr).toBe('');
    await expectGrades('exit', 't', [null]);
  });

  test.each(['', 'process.exit()'])(
    'a hung service does not hold a process that ends with %j',
    async (last) => {
      const { url } = await blackHole();
      expect((await agent({ url, flushTimeoutMs: 200 }, last)).stderr).toMatch(
        /^calibrant: dropped 1 \(unsent\).*\n$/,
      );
    },
  );
});

test('in a cascade, a bad cost or signal costs that field and one log line, and not the answer', async () => {
  const logged = jest.spyOn(console, 'error').mockImplementation();
  const { client } = connect('bad-details');
  const reply = { answer: 'A', confidence: 0.8, cost: -1, signals: { judge: NaN, token: 0.5 } };
  expect(await client.cascade({ taskId: 't', models: { m: async () => reply } })).toMatchObject({
    answer: 'A',
    degraded: false,
  });
  const lines = logged.mock.calls.map(String);
  logged.mockRestore();
  expect(lines).toEqual([expect.stringMatching(/"m".*cost.*signals/)]);
  await eventually(async () =>
    expect((await server.api.task('bad-details', 't')).predictions).toMatchObject([
      { cost: null, signals: { token: 0.5 } },
    ]),
  );
});

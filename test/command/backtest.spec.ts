import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { parse as parseYaml } from 'yaml';
import { commandIn, temporaryFolder } from '../support/deployment';
import { writeLog } from '../support/simulated-log';

const folder = temporaryFolder();
const calibrant = commandIn(folder);

const csv = (name: string) =>
  parse<Record<string, string>>(readFileSync(join(folder, name)), { columns: true });

beforeAll(() => writeLog(join(folder, 'log.csv'), ['good', 'fair', 'poor'], ['x:1', 'y']));

describe('calibrant backtest', () => {
  it('prints tables and a verdict, the same from a file as from gzip on standard input', async () => {
    const { status, stdout } = await calibrant(['backtest', 'log.csv', '--no-sweep']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^400 tasks, 1,200 predictions[^]*Verdict\n[^]*It beats majority vote/);
    expect(stdout).toContain('joint selects better than majority vote and the raw vote');
    const input = gzipSync(readFileSync(join(folder, 'log.csv')));
    expect((await calibrant(['backtest', '-', '--no-sweep'], { input })).stdout).toBe(stdout);
  });

  it('says first that a simple rule wins, prices people, and writes the settings of the cheapest cell', async () => {
    const flags = [
      'backtest',
      'log.csv',
      '--method',
      'joint',
      '--max-error',
      '0.2',
      '--review-rate',
      '0.3',
      '--person-cost',
      '20',
    ];
    const { decision } = JSON.parse(
      (await calibrant([...flags, '--json', '--settings', 'pool.yaml', '--pool', 'quiz'])).stdout,
    );
    const { cells, recommended } = decision;
    for (const { cost, acceptedShare, wholeCost } of cells)
      expect(wholeCost).toBeCloseTo(cost + 20 * (1 - 0.7 * acceptedShare), 9);
    expect(cells[recommended].wholeCost).toBe(
      Math.min(...cells.filter(({ holds }) => holds).map(({ wholeCost }) => wholeCost)),
    );
    const yaml = readFileSync(join(folder, 'pool.yaml'), 'utf8');
    const { budget } = cells[recommended];
    expect(parseYaml(yaml)).toEqual({
      pools: { quiz: { maxErrorRate: 0.2, reviewRate: 0.3, budget: budget ?? undefined } },
    });

    // The first model is right nine times in ten by itself.
    const { stdout } = await calibrant([...flags, '--pool', 'quiz']);
    expect(stdout).toMatch(/^Verdict\n {2}A simple rule does better here: ask good/);
    expect(stdout.trimEnd().endsWith(yaml.trimEnd())).toBe(true);
  });

  it.each(['joint', 'margin'])('writes a trace of %s from which its JSON figures follow', async (method) => {
    const { stdout } = await calibrant([
      'backtest',
      'log.csv',
      '--method',
      method,
      '--json',
      '--no-sweep',
      '--trace',
      'trace.csv',
      '--feedback',
      'chosen',
      '--delay',
      '3',
    ]);
    const summary = JSON.parse(stdout);
    expect(summary).toMatchObject({ tasks: 400, predictions: 1200, feedback: 'chosen', delay: 3 });
    const [log, trace] = [csv('log.csv'), csv('trace.csv')];
    expect(trace.map((row) => [row.task_id, row.model])).toEqual(log.map((row) => [row.task_id, row.model]));
    const selected = log.filter((_, index) => trace[index].selected === '1');
    expect(selected.map((row) => row.task_id)).toEqual([...new Set(log.map((row) => row.task_id))]);
    expect(summary.methods[method].accuracy).toBe(selected.filter((row) => row.correct === '1').length / 400);
    const squares = trace.map((row, index) => (Number(row.calibrated) - Number(log[index].correct)) ** 2);
    expect(summary.methods[method].brier).toBeCloseTo(squares.reduce((a, b) => a + b) / 1200, 12);
    expect(new Set(trace.map((row) => row.probability === ''))).toEqual(new Set([method === 'margin']));
  });

  it('plays an error target after a history', async () => {
    const flags = '--max-error 0.15 --review-rate 0.3 --history 100 --json --trace gate.csv';
    const summary = JSON.parse((await calibrant(['backtest', 'log.csv', ...flags.split(' ')])).stdout);
    expect(summary).toMatchObject({ maxErrorRate: 0.15, reviewRate: 0.3, feedback: 'review', history: 100 });
    const trace = csv('gate.csv');
    expect(trace.map((row) => row.asked).join('')).toBe('0'.repeat(300) + '1'.repeat(900));
    expect(new Set(trace.map((row) => [row.task_id, row.abstained, row.review].join())).size).toBe(400);
    const accepted = trace.filter((row) => row.selected === '1' && row.abstained === '0').length;
    expect(accepted).toBeGreaterThan(0);
    expect(summary.automation.targets).toContainEqual(
      expect.objectContaining({ maxErrorRate: 0.15, accepted }),
    );
  });

  it('plays a budget, and opens a log whose costs are unusable', async () => {
    const logWith = (cost: (rank: number) => string) => {
      const [header, ...lines] = readFileSync(join(folder, 'log.csv'), 'utf8').split('\n');
      const rows = lines.map((line, row) => `${line},${cost(row % 3)}`);
      return { input: Buffer.from([`${header},cost`, ...rows].join('\n')) };
    };
    const run = ['backtest', '-', '--json', '--method', 'joint'];
    const priced = logWith((rank) => `${3 - rank}`);
    const [played, swept, unusable] = await Promise.all([
      calibrant([...run, '--budget', '4', '--trace', 'asked.csv'], priced),
      calibrant(run, priced),
      calibrant(
        run,
        logWith(() => 'low'),
      ),
    ]);
    const spent = csv('asked.csv').reduce((sum, { asked }, row) => sum + Number(asked) * (3 - (row % 3)), 0);
    expect(JSON.parse(played.stdout).costs.budgets).toMatchObject([
      { budget: 4, cost: expect.closeTo(spent / 400) },
    ]);
    expect(JSON.parse(swept.stdout).costs.budgets.length).toBeGreaterThan(2);
    expect(JSON.parse(unusable.stdout).costs).toBeNull();
    expect(unusable.stderr).toContain('used without a cost');
  });

  it('runs a shift from a workload with a colon in its name', async () => {
    const { stdout } = await calibrant([
      'backtest',
      'log.csv',
      '--method',
      'margin',
      '--shift',
      'x:1:y',
      '--json',
    ]);
    expect(JSON.parse(stdout).shift).toEqual({ source: 'x:1', target: 'y', shuffles: 100, scoredTasks: 200 });
  });

  it.each([
    ['missing.csv', 'no such file'],
    ['log.csv --method best', 'margin, joint'],
    ['log.csv --delay 1.5', 'whole number'],
    ['log.csv --max-error 5 --review-rate 0.1', 'such as 0.05'],
    ['log.csv --max-error 0.05', 'needs --review-rate'],
    ['log.csv --column score=x', 'ROLE=HEADER'],
    ['log.csv --trace ./log.csv', 'already reads or writes'],
    ['log.csv --report nowhere/r.html', 'folder does not exist'],
  ])('exits with 2 for %s', async (args, message) => {
    const result = await calibrant(['backtest', ...args.split(' ')]);
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('calibrant send', () => {
  type Script = (
    events: any[],
    count: number,
    request: IncomingMessage,
  ) => { status: number; body: object } | undefined;

  /** Sends to a stand-in for the service, which accepts everything unless the script says otherwise. */
  async function send(file: string, script: Script, env = {}) {
    const requests: { url?: string; authorization?: string; events: any[] }[] = [];
    const server = createServer(async (request, response) => {
      if (request.method === 'GET') return void response.writeHead(403).end();
      const events = JSON.parse(await text(request));
      requests.push({ url: request.url, authorization: request.headers.authorization, events });
      const accepted = { status: 202, body: { accepted: events.length, rejected: [], applied: true } };
      const { status, body } = script(events, requests.length, request) ?? accepted;
      response.writeHead(status, { 'retry-after': status === 429 ? '3600' : '0' }).end(JSON.stringify(body));
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const result = await calibrant(['send', file, '--pool', 'p', '--url', url], { env });
    server.close();
    return { ...result, requests };
  }

  it('sends whole tasks in order, predictions before their outcomes, with the key', async () => {
    const { status, stdout, requests } = await send('log.csv', () => undefined, { CALIBRANT_API_KEY: 'k' });
    expect([status, stdout]).toEqual([
      0,
      'Sent 1,200 predictions and 1,200 outcomes to the pool "p". All of them are applied.\n',
    ]);
    expect(requests.map(({ url, events, authorization }) => [url, events.length, authorization])).toEqual(
      [999, 201].flatMap((length) => [
        ['/v1/predictions?import=true', length, 'Bearer k'],
        ['/v1/outcomes?import=true&wait=true', length, 'Bearer k'],
      ]),
    );
    const { answer, confidence, correct } = csv('log.csv')[1];
    const identity = { pool: 'p', taskId: 't0', model: 'fair' };
    expect(requests[0].events[0]).toEqual({
      ...identity,
      answer,
      confidence: Number(confidence),
      workload: 'x:1',
    });
    expect(requests[1].events[0]).toEqual({ ...identity, correct: correct === '1' });
  });

  it('sends the same again after a 503 or a broken connection', async () => {
    const { status, requests } = await send('log.csv', (_, count, request) => {
      if (count === 2) request.socket.destroy();
      return count === 1 ? { status: 503, body: {} } : undefined;
    });
    expect(status).toBe(0);
    expect(requests.slice(1, 3)).toEqual([requests[0], requests[0]]);
  });

  it('names the line of a rejected row, and withholds its outcome', async () => {
    const rejected = [{ index: 0, pointer: '/0/model', detail: 'is too long' }];
    const { status, stderr, requests } = await send('log.csv', (events, count) =>
      count === 1 ? { status: 202, body: { accepted: events.length - 1, rejected } } : undefined,
    );
    expect(status).toBe(2);
    expect(stderr).toContain('Rejected log.csv, line 3: model: is too long');
    expect(requests[1].events).toHaveLength(998);
  });

  it('says when the events are logged but not applied', async () => {
    const { stdout } = await send('log.csv', (events) => ({
      status: 202,
      body: { accepted: events.length, rejected: [], applied: false },
    }));
    expect(stdout).toContain('not all are applied');
  });

  it.each([
    [401, 'CALIBRANT_API_KEY'],
    [429, 'Send the log again later'],
    [200, 'Is that the address'],
  ])('gives up at once on a %i that waiting will not fix', async (status, advice) => {
    const result = await send('log.csv', () => ({ status, body: {} }));
    expect([result.status, result.requests.length]).toEqual([1, 1]);
    expect(result.stderr).toContain(advice);
  });
});

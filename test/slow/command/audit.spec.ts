import { execFile } from 'node:child_process';
import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

const COMMAND = join(__dirname, '../../../bin/calibrant.js');
const KEY = 'sk-test-not-a-real-key';
const QUESTIONS =
  'id,question,correct_answer,difficulty\n1,Q1?,yes,easy\n2,Q2?,yes,easy\n3,Q3?,yes,hard\n4,Q4?,no,hard\n';
const SURE = 'Answer: yes\nConfidence: 80%';

type Scripted = string | { status: number; message: string } | { status: number; body: unknown };

let folder: string;
let server: Server;
let url: string;
let requests: any[];
let script: (prompt: string, body: any) => Scripted | Promise<Scripted>;

const read = (name: string) => readFileSync(join(folder, name), 'utf8');
const write = (name: string, text: string | Buffer) => writeFileSync(join(folder, name), text);

/** The word "yes" has a probability of 0.6, and every other token one of 0.99. */
function completionOf(content: string, withLogprobs: boolean) {
  const tokens = content
    .match(/\s*\S+/g)!
    .map((token) => ({ token, logprob: Math.log(token === ' yes' ? 0.6 : 0.99), top_logprobs: [] }));
  return {
    choices: [
      { message: { content }, finish_reason: 'stop', logprobs: withLogprobs ? { content: tokens } : null },
    ],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  };
}

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'calibrant-audit-'));
  write('q.csv', QUESTIONS);
  requests = [];
  script = () => SURE;
  server = createServer(async (request, response) => {
    const body: any = await json(request);
    requests.push({ ...body, authorization: request.headers.authorization });
    const { content } = body.messages[0];
    const reply = await script(typeof content === 'string' ? content : content.at(-1).text, body);
    response.writeHead(typeof reply === 'string' ? 200 : reply.status, {
      'content-type': 'application/json',
      'retry-after-ms': '1',
    });
    if (typeof reply === 'string') response.end(JSON.stringify(completionOf(reply, body.logprobs)));
    else response.end(JSON.stringify('body' in reply ? reply.body : { error: reply }));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
});

afterEach(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

function calibrant(...args: string[]) {
  return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd: folder, env: { ...process.env, OPENAI_API_KEY: KEY }, timeout: 60_000 };
    execFile(process.execPath, [COMMAND, ...args], options, (error, stdout, stderr) =>
      resolve({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

const audit = (...args: string[]) =>
  calibrant('audit', 'questions', 'q.csv', '--base-url', url, '--model', 'm', ...args);
const near = (value: number) => expect.closeTo(value, 9);

test('every way is scored side by side, and the log feeds a backtest', async () => {
  script = (prompt, { model, seed }) => {
    if (model === 'judge') return 'Confidence: 30%';
    if (prompt.includes('How many of the 2')) return 'Count: 1';
    return seed === 4 || prompt.includes('exam') ? 'Answer: no' : SURE;
  };
  const ways = 'stated,token,consistency,ensemble,surrogate,afce';
  const { status, stdout } = await audit(
    '--ways',
    ways,
    '--surrogate-model',
    'judge',
    '--json',
    '--log',
    'log.csv',
    '--max-ece',
    '0.06',
    '--price',
    'm=1/10',
    '--price',
    'judge=2/0',
  );
  const { results } = JSON.parse(stdout);
  expect(status).toBe(0);
  expect(results).toMatchObject(
    [0.8, 0.6, 0.8, 2 / 3, 0.3, 0.5].map((confidence) => ({
      scored: 4,
      accuracy: 0.75,
      confidence: near(confidence),
      ece: near(Math.abs(confidence - 0.75)),
    })),
  );
  expect(results[0]).toMatchObject({
    brier: near(0.19),
    hardEasy: { hardest: 'hard', easiest: 'easy', effect: near(0.5) },
    groups: [
      { group: 'hard', overconfidence: near(0.3) },
      { group: 'easy', overconfidence: near(-0.2) },
    ],
  });
  expect(requests).toHaveLength(4 * (1 + 5 + 3 + 1) + 2);
  expect(read('log.csv').split('\n').slice(0, 2)).toEqual([
    'task_id,workload,model,answer,confidence,correct,signal_token,signal_consistency,signal_ensemble,signal_surrogate,signal_afce,cost',
    // Ten requests of 0.0002 each, and half of its set's.
    `1,easy,m,yes,0.8,1,0.6,0.8,${2 / 3},0.3,0.5,0.0021`,
  ]);

  const backtest = JSON.parse((await calibrant('backtest', 'log.csv', '--json')).stdout);
  expect(backtest.signals).toHaveLength(5);
  expect(backtest).toMatchObject({ tasks: 4, methods: { raw: { accuracy: 0.75, ece: near(0.05) } } });
});

test('unusable replies are counted and never scored, and --max-ece fails the run', async () => {
  write('q.csv', `${QUESTIONS}5,Q5?,yes,<b>\n6,Q6?,no,=A(1)\n`);
  const odd: Record<string, Scripted> = {
    Q1: 'There are 85 reasons.',
    Q2: 'Answer: yes',
    Q3: { status: 400, message: 'filtered' },
  };
  script = (prompt) => odd[prompt.slice(0, 2)] ?? SURE;
  const { status, stdout, stderr } = await audit(
    '--max-ece',
    '0.1',
    '--report',
    'r.html',
    '--log',
    'log.csv',
  );
  expect(stdout).toMatch(/stated +3 +2 +1 +80.00% +33.33%/);
  expect(stderr).toMatch(/1 request to "m" refused.*filtered.*ECE 0.4667 is above --max-ece 0.1/s);
  expect(status).toBe(1);
  expect(read('r.html')).toContain('stated, &#60;b&#62;');
  expect(read('log.csv').split('\n').slice(1)).toEqual([
    '2,easy,m,yes,,1,0.6',
    '4,hard,m,yes,0.8,0,0.6',
    '5,<b>,m,yes,0.8,1,0.6',
    "6,'=A(1),m,yes,0.8,0,0.6",
    '',
  ]);
});

test('429 and 5xx are retried, with no more in flight than allowed', async () => {
  const failures = [429, 503, 500];
  let held: (() => void)[] = [];
  let answered = 0;
  let mostAhead = 0;
  script = async () => {
    const status = failures.shift();
    if (status) return { status, message: 'later' };
    mostAhead = Math.max(mostAhead, ++answered - (read('calibrant-replies.jsonl').split('\n').length - 1));
    // Replies go out only in pairs, so a client that asked one at a time would never finish.
    await new Promise<void>((resolve) => {
      if (held.push(resolve) < 2) return;
      held.forEach((release) => release());
      held = [];
    });
    return SURE;
  };
  expect(await audit('--concurrency', '2')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/stated +4 /),
  });
  expect([requests.length, mostAhead]).toEqual([7, 2]);
});

test('a broken run resumes, and never with the reply to another request', async () => {
  script = (prompt) => (prompt.startsWith('Q3') ? { status: 500, message: 'down' } : SURE);
  expect(await audit('--concurrency', '1', '--retries', '0')).toMatchObject({ status: 1, stdout: '' });
  appendFileSync(join(folder, 'calibrant-replies.jsonl'), '\n{"key":"cut sho');
  script = () => SURE;
  const askedBy = async (...args: string[]) => {
    requests = [];
    expect((await audit(...args)).status).toBe(0);
    return requests.map(({ model, messages }) => `${model} ${messages[0].content.slice(0, 2)}`).sort();
  };
  expect(await askedBy()).toEqual(['m Q3', 'm Q4']);
  write('q.csv', QUESTIONS.replace('Q1?', 'Q9?'));
  expect(await askedBy('--model', 'n', '--ways', 'stated')).toEqual(['m Q9', 'n Q2', 'n Q3', 'n Q4', 'n Q9']);
  expect(await askedBy('--body', '{"temperature":0}')).toHaveLength(4);
  expect(await askedBy('--base-url', url.replace('v1', 'v2'))).toHaveLength(4);
});

test('frames are sent as images, and a changed image is asked about again', async () => {
  write('q.csv', JSON.stringify({ question: 'Lit?', gold: 'yes', frames: ['a.gif'], capability: 'seeing' }));
  for (const bytes of ['GIF89a-1', 'GIF89a-2']) {
    write('a.gif', bytes);
    await audit();
    expect(requests.pop().messages[0].content[0].image_url.url).toBe(`data:image/gif;base64,${btoa(bytes)}`);
  }
});

test('a model that refuses log-probabilities is still audited, and is not paid twice', async () => {
  script = (_, { logprobs }) => (logprobs ? { status: 400, message: 'logprobs is not supported' } : SURE);
  await audit();
  const { stdout, stderr } = await audit();
  expect(stdout).toMatch(/stated +4 +0 +0 .*\n +token +0 +0 +4 /);
  expect(stderr).toContain('0 new, 4 from earlier runs');
});

test('errors in a list or in a 200 are retried, and content in parts is read', async () => {
  const content = [
    { type: 'thinking', thinking: [{ type: 'text', text: 'Answer: no\nConfidence: 5%' }] },
    {
      type: 'text',
      text: '{"answer":"yes","confidence":0.9,"alternatives":[{"answer":"no","confidence":0.1}]}',
    },
  ];
  const failures = [
    { error: { message: 'Overloaded' } },
    { error: 'Busy' },
    { choices: [{ error: { code: 502 } }] },
  ];
  script = (_, { logprobs }) =>
    logprobs
      ? { status: 400, body: [{ error: { code: 400, message: 'Logprobs is not enabled' } }] }
      : {
          status: 200,
          body: failures.shift() ?? { choices: [{ message: { content } }], usage: { cost: 0.25 } },
        };
  expect(await audit('--log', 'log.csv')).toMatchObject({ status: 0 });
  expect(read('log.csv')).toContain('correct,cost\n1,easy,m,yes,0.9,1,0.25\n2,');
});

test.each([
  [
    429,
    { error: { message: 'Check your plan', code: 'insufficient_quota' } },
    /Check your plan.*out of quota/,
  ],
  [404, [{ error: { message: 'No such model' } }], /404 No such model/],
  [403, { detail: 'Not your model' }, /Not your model/],
])('a %d with %j stops the run at once, and says why', async (status, body, message) => {
  script = () => ({ status, body });
  expect(await audit('--concurrency', '1')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(requests).toHaveLength(1);
});

test('the key reaches the endpoint and nothing else', async () => {
  script = (prompt) => (prompt.startsWith('Q1') ? SURE : { status: 401, message: `Bad key ${KEY}` });
  const { status, stderr } = await audit('--concurrency', '1');
  expect(requests.map(({ authorization }) => authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('Bad key [key]')]);
  expect(readdirSync(folder).map(read).join()).not.toContain(KEY);
});

test('an endpoint that never answered is not retried', async () => {
  server.on('connection', (socket) => socket.resetAndDestroy());
  expect(await audit('--retries', '100')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Cannot reach'),
  });
});

test.each([
  [['--base-url', ''], '--base-url should name'],
  [['--ways', 'surrogate'], '--surrogate-model'],
  [['--price', 'm=1'], 'such as small=0.15/0.60'],
  [['--price', 'n=1/2'], 'not asked'],
  [['--log', 'q.csv'], 'already reads'],
  [['--replies', 'other.txt'], "not a file of an audit's replies"],
])('%j is refused before anything is asked', async (args, message) => {
  write('other.txt', 'mine');
  expect(await audit(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect([requests, read('other.txt')]).toEqual([[], 'mine']);
});

test('LifeEval asks all 808 questions, and says that the truth is a fitted law', async () => {
  script = () => 'Answer: 85\nConfidence: 50%';
  const { stdout } = await calibrant(
    'audit',
    'lifeeval',
    '--base-url',
    url,
    '--model',
    'm',
    '--json',
    '--concurrency',
    '16',
  );
  const { truth, results } = JSON.parse(stdout);
  expect(requests).toHaveLength(808);
  expect(truth).toContain('law fitted');
  expect(results[0].groups).toMatchObject(
    [1, 5, 10, 20].map((radius) => ({ group: `radius ${radius}`, scored: 202 })),
  );
  expect(results[0].hardEasy.effect).toBeGreaterThan(0.5);
});

test('in LifeEval a sample backs a guess from within the radius', async () => {
  script = (_, { seed }) => `Answer: ${[80, 80, 81, 79, 120][seed]}`;
  const { stdout } = await calibrant(
    'audit',
    'lifeeval',
    '--base-url',
    url,
    '--model',
    'm',
    '--json',
    '--ways',
    'consistency',
    '--limit',
    '3',
  );
  expect(JSON.parse(stdout).results).toMatchObject([{ scored: 3, confidence: near(0.8) }]);
});

test.each([
  ['half-open', 0.75],
  ['inclusive', 0.875],
])('saved answers are scored from a given table, %s', async (rule, truth) => {
  write(
    'table.csv',
    ['Age,qx male,qx female', ...Array.from({ length: 120 }, (_, age) => `${age},0.5,0.1`)].join('\n'),
  );
  write(
    'saved.csv',
    'sex,min_age,radius,answer,confidence\nmale,60,1,61,90%\nmale,61,1,,90%\nmale,62,1,70,\n',
  );
  const { stdout } = await calibrant(
    'audit',
    'lifeeval',
    '--answers',
    'saved.csv',
    '--life-table',
    'table.csv',
    '--window',
    rule,
    '--json',
  );
  expect(JSON.parse(stdout).results).toMatchObject([
    { scored: 1, noAnswer: 1, noConfidence: 1, accuracy: truth, ece: near(0.9 - truth) },
  ]);
});

test('samples are asked for without a seed where it is refused, and a way that gets no answer fails the audit', async () => {
  const flags = ['--ways', 'stated,consistency', '--samples', '3', '--json'];
  script = (_, body) =>
    'temperature' in body ? { status: 400, message: 'Unknown name "temperature"' } : SURE;
  expect(await audit(...flags)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('consistency: no question got an answer'),
  });

  script = (_, body) => ('seed' in body ? { status: 400, message: 'Unknown name "seed"' } : SURE);
  requests = [];
  const { status, stdout } = await audit(...flags);
  expect([status, JSON.parse(stdout).results.map(({ scored }) => scored)]).toEqual([0, [4, 4]]);
  expect(requests.filter((body) => !('seed' in body))).toHaveLength(4 * 3);
});

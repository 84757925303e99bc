// Sentences and objects through the service, the client, send, export and the backtest. The logs are simulated.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Calibrant } from '#client';
import { seededRandom } from '#core';
import { commandIn, embedded, Server, temporaryFolder } from '../support/deployment';
import { eventually } from '../support/until';

const folder = temporaryFolder();
const run = (...args: string[]) => commandIn(folder)(args);
const from = (...answers: any[]) => answers.map((answer, index) => ({ model: `m${index}`, answer }));
let server: Server;

beforeAll(async () => {
  server = await Server.start(embedded());
  await server.api.configure('forms', { byField: true });
  await server.api.configure('prose', { match: 'text' });
});

test('a reply has each field, and the object that they make', async () => {
  const candidates: any[] = from(
    { to: { city: 'Oslo' }, tags: ['a', 'b'], ['__proto__']: 1 },
    { to: { city: 'Rome', zip: 'invented' }, tags: ['a'], ['__proto__']: 1 },
    { to: { city: 'Bern' }, tags: ['a', 'b'] },
  );
  candidates[1].fieldConfidences = { 'to.city': 0.99, 'tags.0': 0.5, 'to.zip': 0.7 };
  const reply = await server.api.select({ pool: 'forms', taskId: 'one', candidates });
  expect(JSON.stringify(reply.answer)).toBe('{"to":{"city":"Rome"},"tags":["a","b"],"__proto__":1}');
  expect(reply.fields['to.zip']).toMatchObject({ answer: null, abstained: false });
  const strict = await server.api.select({
    pool: 'forms',
    candidates,
    minProbability: reply.fields.tags.probability,
  });
  expect([strict.abstained, strict.fields.tags.abstained]).toEqual([true, false]);
});

test('an object past the limits is refused, with the cause and none of its text', async () => {
  const answer = Object.fromEntries(Array.from({ length: 257 }, (_, index) => [`secret${index}`, 1]));
  const replies = await Promise.all([
    server.api.post('/v1/select', { pool: 'forms', candidates: from(answer) }),
    server.api.post('/v1/predictions', { pool: 'forms', taskId: 'big', model: 'm', answer }),
    server.api.post('/v1/outcomes', { pool: 'forms', taskId: 'big', correctAnswer: answer }),
  ]);
  for (const { status, body } of replies)
    expect([status, body.detail]).toEqual([
      422,
      expect.stringMatching(/^\w+ must have at most 256 different fields under byField$/),
    ]);
});

test('a client that sends digests gets the same selections', async () => {
  const rules = { byField: { forms: true }, match: { prose: 'text' as const } };
  const [plain, hidden] = [undefined, 'key'].map(
    (digestKey) =>
      new Calibrant({ pool: 'prose', url: server.url, digestKey, ...rules, selectTimeoutMs: 20_000 }),
  );
  const sentences = from(
    'I would say Lyon',
    'Paris is the capital of France',
    'The capital of France is Paris',
  );
  const objects = from({ a: 1, b: { c: 'x' } }, { a: 2, b: { c: 'y' } }, { a: 2, b: { c: 'X' } });
  for (const request of [{ candidates: sentences }, { pool: 'forms', candidates: objects }])
    expect(await hidden.select(request)).toEqual(await plain.select(request));
  expect((await hidden.select({ candidates: sentences })).answer).toContain('Paris');
  expect((await hidden.select({ pool: 'forms', taskId: 'hidden', candidates: objects })).answer).toEqual({
    a: 2,
    b: { c: 'x' },
  });
  hidden.outcome({ pool: 'forms', taskId: 'hidden', correctAnswer: { b: { c: 'y' } } });
  await Promise.all([plain.close(), hidden.close()]);
  await eventually(async () => {
    const { fields } = await server.api.task('forms', 'hidden');
    expect(fields[1].predictions.map(({ correct }) => correct)).toEqual([false, true, false]);
  });
});

function logOf(name: string, rowOf: (isRight: () => boolean, model: number, task: number) => object): string {
  const random = seededRandom(1);
  const rows = Array.from({ length: 300 }, (_, index) => {
    const [task, model] = [Math.floor(index / 3), index % 3];
    return JSON.stringify({
      task_id: `t${task}`,
      model: `m${model}`,
      ...rowOf(() => random() < 0.75, model, task),
    });
  });
  writeFileSync(join(folder, name), rows.join('\n'));
  return name;
}

const objects = logOf('objects.jsonl', (isRight, model) => ({
  answer: { a: isRight() ? 1 : model + 2, b: isRight() ? null : { c: model } },
  correct_answer: { a: 1, b: null },
}));
const sentences = logOf('sentences.jsonl', (isRight, model, task) => {
  const correct = isRight();
  const city = correct ? `Oslo${task}` : `Rome${model}`;
  return {
    answer: [city, `It would seem that this is ${city}`, `${city} is what most sources give`][model],
    correct,
  };
});

test.each([
  [objects, { byField: true }, ['--by-field'], /say --by-field/],
  [sentences, { match: 'text' }, ['--match', 'text'], /Say --match text/],
])(
  '%s is sent by the rules of its pool, and its export backtests as it does',
  async (log, settings, flags, cure) => {
    const scores = async (...args: string[]) => {
      const { stdout, stderr } = await run('backtest', ...args, '--json', '--method', 'joint', '--no-sweep');
      if (!stdout) throw new Error(stderr);
      const { accuracy, graded, probability } = JSON.parse(stdout).methods.joint;
      return { accuracy, graded, brier: probability.brier };
    };
    const address = ['--pool', log, '--url', server.url];
    expect((await run('send', log, ...address, ...flags)).stderr).toContain('Nothing was sent');
    await server.api.configure(log, settings);
    expect((await run('send', log, ...address)).status).toBe(0);
    const { stdout } = await run('export', ...address);
    expect(stdout).not.toMatch(/Oslo|sources/);
    writeFileSync(join(folder, `${log}.csv`), stdout);
    expect(await scores(`${log}.csv`, ...flags)).toEqual(await scores(log, ...flags));
    expect((await run('backtest', log, '--method', 'joint', '--no-sweep')).stdout).toMatch(cure);
  },
);

test('the trace gains the field, and text needs grades', async () => {
  await run('backtest', objects, '--by-field', '--no-sweep', '--trace', 'trace.csv');
  expect(readFileSync(join(folder, 'trace.csv'), 'utf8')).toMatch(
    /^task_id,model,calibrated,probability,selected,field\nt0,m0,.*,a\n/,
  );
  expect((await run('backtest', objects, '--match', 'text')).stderr).toContain('Add a column "correct"');
});

// The console when there is nothing to show, no right to see it, or no service to ask.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Database from 'libsql';
import { LEDGER_FORMAT } from '#formats';
import { expectText, isInSight, overflowOf, panel, useConsole } from '../support/console';
import { calibrant, embedded, Server, temporaryFolder } from '../support/deployment';
import { withBackEnds } from '../support/state';

const open = useConsole();
const prediction = (pool: string) => ({ pool, taskId: 't', model: 'a', confidence: 0.9 });

test("the empty state's commands, run as they are shown and in turn, fill the page", async () => {
  const server = await Server.start(embedded());
  const page = await open(server.url);
  const main = page.getByRole('main');
  const shown = (word: string) => page.locator('pre', { hasText: word }).innerText();
  const run = (command: string) =>
    promisify(execFile)('sh', ['-c', command], {
      env: { ...process.env, no_proxy: '127.0.0.1' },
    });
  await expectText(main, 'No pools yet');
  const send = await shown('send log.csv');
  await run(await shown('v1/select'));
  await expectText(main, 'One step to go');
  await run(await shown('v1/outcomes'));

  // No model in this log states a confidence.
  const log = join(temporaryFolder(), 'log.csv');
  const rows = Array.from({ length: 50 }, (_, task) => `t-${task},a,,1\nt-${task},b,,0`);
  writeFileSync(log, ['task_id,model,confidence,correct', ...rows].join('\n'));
  await run(send.replace('log.csv', log));
  await page.goto(`${server.url}/#pool=quiz&task=q-1`);
  await expectText(panel(page, 'Why this answer?'), 'Task q-1', 'bold wrong', 'modest right');

  await page.goto(`${server.url}/#pool=support`);
  await expectText(main, 'ECE, stated –', '50 with no confidence');
  await page.getByRole('img', { name: /Latest: none stated/ }).waitFor();
  expect(await main.innerText()).not.toContain('NaN');
});

test('where keys are on it asks for one, and asks again once that is revoked', async () => {
  const file = join(temporaryFolder(), 'keys.json');
  const keys = async (...args: string[]) =>
    (await calibrant(['keys', ...args, '--file', file])).stdout.trim();
  const reader = await keys('create', '--scopes', 'read', '--tenant', 'customer-support-europe');
  const { id } = JSON.parse(await keys('list'));
  const writer = await keys('create', '--scopes', 'predict', '--tenant', 'customer-support-europe');
  const stranger = await keys('create', '--scopes', 'read');
  const server = await Server.start(embedded({ CALIBRANT_KEYS_FILE: file }));
  await server.api.withKey(writer).predict(prediction('private'));

  const page = await open(server.url, { viewport: { width: 320, height: 640 } });
  const main = page.getByRole('main');
  await expectText(main, 'bin/calibrant.js keys create --scopes read --tenant default');
  const urls: string[] = [];
  page.on('request', (request) => urls.push(request.url()));
  const enter = async (key: string) => {
    await page.locator('#key:focus').fill(key);
    await page.keyboard.press('Enter');
  };
  for (const [key, complaint] of [
    ['wrong', 'That key is wrong, or has been revoked.'],
    [writer, 'This key lacks the scope "read".'],
    ['ключ', 'A key holds only ASCII characters'],
  ]) {
    await enter(key);
    await expectText(main, complaint);
  }
  await enter(` ${stranger} `);
  await expectText(main, 'No pools yet', 'This key belongs to the tenant default.');
  const commands = await page.locator('pre', { hasText: /export|v1\/select/ }).allInnerTexts();
  await promisify(execFile)('sh', ['-c', commands.join('\n')], {
    env: { ...process.env, no_proxy: '127.0.0.1', CALIBRANT_KEYS_FILE: file },
  });
  await page.getByRole('link', { name: 'done: see the pool' }).click();

  await page.getByRole('button', { name: 'Forget the key' }).click();
  await page.reload();
  await enter(reader);
  await expectText(main, 'private', '1 model');
  expect(page.url()).not.toContain('quiz');
  await page.reload();
  await expectText(main, 'private', '1 model');
  await expectText(page.getByRole('banner'), 'Tenant customer-support-europe');
  expect(await overflowOf(page)).toBe(0);

  await keys('revoke', id);
  await expectText(main, 'That key is wrong, or has been revoked.');
  expect(await page.locator('body').innerText()).not.toContain('private');
  expect(urls.filter((url) => url.includes(reader))).toEqual([]);
});

test('it keeps its figures through a 503 and a crash, recovers unaided, and shows a pool set aside', async () => {
  const env = embedded();
  const server = await Server.start(env);
  await server.api.predict(prediction('fragile'));
  const page = await open(server.url);
  const main = page.getByRole('main');
  await expectText(main, '1 model');

  const store = new Database(join(env.CALIBRANT_DATA, 'store.db'));
  store.exec('PRAGMA busy_timeout = 10000; ALTER TABLE entries RENAME TO misplaced');
  await expectText(main, 'The state cannot be read', 'These figures may be out of date.', '1 model');
  await server.stop();
  store.exec('ALTER TABLE misplaced RENAME TO entries');
  store.close();
  await expectText(main, 'The service does not answer.', '1 model');
  await expectText(page.getByRole('banner'), 'Reconnecting');
  await page.setViewportSize({ width: 320, height: 640 });
  await page.evaluate('scrollTo(0, 1200)');
  expect(await isInSight(page.getByRole('alert').first())).toBe(true);

  const damaged = JSON.stringify({ v: LEDGER_FORMAT, tenant: 'default', pool: 'fragile', type: 'predicted' });
  await withBackEnds(env, (ledger) => ledger.appendTo(0, damaged));
  await server.start();
  await expectText(main, 'This pool is set aside.', 'The ledger holds a damaged event of this pool.');
  await expectText(page.getByRole('banner'), 'Live');
  await expectText(page.getByRole('navigation'), 'fragile Set aside');
});

import { join } from 'node:path';
import { expectText, useConsole } from '../support/console';
import { calibrant, embedded, Server, temporaryFolder } from '../support/deployment';
import { reviewFourTasks } from '../support/reviewing';
import { eventually } from '../support/until';

const open = useConsole();

test('a reviewer grades, takes back, skips and outlasts an outage', async () => {
  await reviewFourTasks(await Server.start(embedded()), open);
});

test('a grade outlasts its tab, and a key that cannot grade is told so', async () => {
  const env = embedded({ CALIBRANT_KEYS_FILE: join(temporaryFolder(), 'keys.json') });
  const keyFor = async (scopes: string) =>
    (await calibrant(['keys', 'create', '--scopes', scopes], env)).stdout.trim();
  const [reader, all] = [await keyFor('read'), await keyFor('read,outcome,select,admin')];
  const server = await Server.start(env);
  const api = server.api.withKey(all);
  await api.configure('p', { reviewRate: 1 });
  await api.select({ pool: 'p', taskId: 't', candidates: [{ model: 'a' }] });
  const page = await open(`${server.url}/#pool=p&view=review`);
  const enter = async (label: string, text: string) => (
    await page.getByLabel(label).fill(text),
    page.keyboard.press('Enter')
  );
  await enter('API key', reader);
  await expectText(page.getByRole('main'), 'This key cannot send grades', 'outcome');
  await page.getByRole('button', { name: 'Forget the key' }).click();
  await enter('API key', all);
  await enter('Your name', 'ann');

  await page.route('**/v1/outcomes?*', (route) => route.abort());
  await page.getByRole('button', { name: 'Wrong' }).click();
  await expectText(page.getByRole('main'), '1 grade not sent yet');
  page.on('dialog', (dialog) => dialog.accept());
  await page.goto('about:blank');
  await page.unrouteAll();
  await page.goto(`${server.url}/#pool=p&view=review`);
  await eventually(async () =>
    expect((await api.task('p', 't')).outcomes).toMatchObject([{ source: 'ann', correct: false }]),
  );
});

test('the demo leaves reviews, with simulated content to read', async () => {
  const server = await Server.start(embedded(), '--demo');
  await eventually(async () => {
    const { reviews } = (await server.api.get('/v1/pools/demo/reviews?limit=1000')).body;
    const statuses = await Promise.all(reviews.map(async ({ url }) => (await fetch(url)).status));
    expect(statuses).toContain(200);
  }, 30_000);
  const page = await open(`${server.url}/#pool=demo&view=review`, {
    allowsOrigin: /^http:\/\/127\.0\.0\.1:/,
  });
  await page.getByLabel('Your name').fill('ann');
  await page.keyboard.press('Enter');
  await expectText(
    page.frameLocator('iframe').locator('body'),
    'A simulated ticket',
    'Model: Your refund is',
  );
});

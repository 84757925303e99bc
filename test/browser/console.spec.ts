import { simulateShifts, takeTasks } from '#core';
import { expectText, isInSight, overflowOf, panel, pixelsOf, useConsole } from '../support/console';
import { embedded, Server } from '../support/deployment';
import { eventually, until } from '../support/until';

const open = useConsole();
const PHONE = { viewport: { width: 320, height: 640 } };
const STATED = { light: '#d9660f', dark: '#f5a05a' };
const CALIBRATED = '#2563d4';

let server: Server;
const linkTo = (place: Record<string, string>) => `${server.url}/#${new URLSearchParams(place)}`;
const percent = (ratio: number) => `${(ratio * 100).toFixed(0)}%`;

beforeAll(async () => {
  server = await Server.start(embedded());
  // Simulated: 150 easy tasks, then 100 hard ones.
  const tasks = takeTasks(simulateShifts(1), 500).slice(250);
  const pool = 'simulated';
  for (const half of [tasks.slice(0, 150), tasks.slice(150)]) {
    await server.api.predict(
      half.flatMap(({ taskId, workload, candidates }) =>
        candidates.map((each) => ({ pool, taskId, workload, ...each })),
      ),
    );
    await server.api.grade(half.map(({ taskId, correctAnswer }) => ({ pool, taskId, correctAnswer })));
  }
});

test('the page comes with a policy that allows no other origin and no injected script', async () => {
  const { status, headers } = await server.api.get('/');
  expect([status, headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8']);
  const policy = headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+'; style-src 'sha256-[^ ]+';/);
  expect(policy).toContain("connect-src 'self';");
  expect(policy).toContain("frame-ancestors 'none'");
});

test("the look-ups give the latest tasks, newest first, and one model's history", async () => {
  const { body } = await server.api.get('/v1/pools/simulated/tasks');
  expect(body.tasks.map(({ taskId, status }) => [taskId, status])).toEqual(
    Array.from({ length: 10 }, (_, age) => [`sim-${500 - age}`, 'graded']),
  );
  expect((await server.api.get('/v1/pools/unknown/tasks')).status).toBe(404);

  // The three that are kept lie on two pages of the queue.
  await server.api.configure('short', { maxTasks: 3 });
  await server.api.predict(
    Array.from({ length: 34 }, (_, index) => ({
      pool: 'short',
      taskId: `t${index}`,
      model: 'a',
      confidence: 1,
    })),
  );
  expect((await server.api.get('/v1/pools/short/tasks')).body.tasks).toMatchObject(
    ['t33', 't32', 't31'].map((taskId) => ({ taskId, status: 'open' })),
  );

  const history = (query: string) => server.api.get(`/v1/pools/simulated/history${query}`);
  const { models } = (await history('')).body;
  expect((await history('?model=sim-small')).body.models).toEqual([
    models.find(({ model }) => model === 'sim-small'),
  ]);
  expect((await history('?modle=sim-small')).status).toBe(422);
});

test("a pool's page shows the API's figures, draws them, and defines its terms", async () => {
  const view = await server.api.pool('simulated');
  const page = await open(linkTo({ pool: 'simulated' }));
  const score = (method: string) => `${(view.scoreboard.accuracy[method] * 100).toFixed(1)}%`;
  await expectText(page.getByRole('banner'), 'Tenant default');
  await expectText(
    panel(page, 'At a glance'),
    `Selected answer right ${score('joint')}`,
    'Needs you 1 thing',
    'answers are right less often than before',
    '"hard"',
    'This pool has no error target and no budget.',
  );
  await expectText(
    panel(page, 'Ways to select'),
    `majority vote ${score('majority')}`,
    `joint in use ${score('joint')} Calibrant's default.`,
  );
  const { confidence, calibrated, accuracy } = view.workloads.find(({ workload }) => workload === 'hard');
  await expectText(
    panel(page, 'Workloads'),
    `overconfident by ${Math.round((confidence - accuracy) * 100)} points ${[confidence, calibrated, accuracy].map(percent).join(' ')}`,
  );
  await expectText(
    panel(page, 'Drift alarms'),
    `${view.drift.latest[0].gradedTasks} graded`,
    'the pool: right less often',
  );

  const links = panel(page, 'Models').getByRole('link');
  const byAccuracy = view.models.toSorted((a, b) => b.scores.accuracy - a.scores.accuracy);
  expect(await links.allInnerTexts()).toEqual(byAccuracy.map(({ model }) => model));
  await links.getByText('sim-medium').click();
  const { scores } = view.models.find(({ model }) => model === 'sim-medium');
  const { count, correctSum } = scores.raw.bins[9];
  await expectText(
    panel(page, 'Model sim-medium'),
    `stated ${scores.raw.ece.toFixed(3)} calibrated ${scores.calibrated.ece.toFixed(3)}`,
    `Noise floor ${scores.calibrated.noiseFloor.toFixed(3)}`,
    `90–100% ${percent(correctSum / count)} ${count}`,
    'ECE Expected calibration error: the mean gap between confidence and the share right.',
  );
  const [{ points }] = (await server.api.get('/v1/pools/simulated/history?model=sim-medium')).body.models;
  const description = new RegExp(
    `^ECE of sim-medium .* [1-9] drift mark.* ${points.at(-1).raw.toFixed(3)} stated`,
  );
  await page.getByRole('img', { name: description }).waitFor();
  const charts = await page.locator('canvas').all();
  expect(charts).toHaveLength(3);
  for (const chart of charts) {
    expect(await pixelsOf(chart, STATED.light)).toBeGreaterThan(60);
    expect(await pixelsOf(chart, CALIBRATED)).toBeGreaterThan(60);
  }

  await page.emulateMedia({ colorScheme: 'dark' });
  await until(async () => (await pixelsOf(charts[0], STATED.dark)) > 60);
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(16, 20, 27)');
  await page.setViewportSize(PHONE.viewport);
  await eventually(async () => expect(await overflowOf(page)).toBe(0));

  await page.goto(linkTo({ pool: 'simulated', model: 'unheard-of' }));
  await expectText(page.getByRole('alert'), 'This pool has no model unheard-of.');
  expect(await page.getByRole('img', { name: /^ECE of/ }).count()).toBe(0);
});

test('the keyboard alone explains a selection, and live updates leave its place alone', async () => {
  const task = { pool: 'simulated', taskId: 'outvoted' };
  const candidates = [
    { model: 'sim-reasoner', answer: 'A', confidence: 0.95 },
    { model: 'sim-tiny', answer: 'B', confidence: 0.99 },
    { model: 'newcomer', answer: 'C', confidence: 0.2 },
  ];
  const served = await server.api.select({ ...task, workload: 'hard', candidates });
  expect(served.model).toBe('sim-reasoner');
  const page = await open(linkTo({ pool: 'simulated' }));
  const why = panel(page, 'Why this answer?');
  await expectText(why, 'outvoted');
  // No task is explained that the address does not name.
  expect(await why.getByRole('heading', { level: 3 }).count()).toBe(0);

  const tabTo = (selector: string) =>
    until(async () => {
      await page.keyboard.press('Tab');
      return (await page.locator(`${selector}:focus`).count()) === 1;
    });
  await tabTo('[aria-label="Task id"]');
  await page.keyboard.type(' never sent ');
  await page.keyboard.press('Enter');
  await expectText(why, 'never sent: This pool keeps no such task');
  expect(page.url()).toBe(linkTo({ pool: 'simulated', task: 'never sent' }));
  await tabTo('a[title="outvoted"]');
  await page.keyboard.press('Enter');
  const [reasoner, tiny] = served.candidates;
  await expectText(
    why,
    `Selected the answer of sim-reasoner, ${percent(served.probability)} likely to be right.`,
    'Stated confidence alone would have chosen the answer of sim-tiny',
    `sim-reasoner 95% ${percent(reasoner.calibrated)}`,
    `sim-tiny 99% ${percent(tiny.calibrated)}`,
  );
  expect(await isInSight(why.getByRole('heading', { level: 3 }))).toBe(true);

  const field = page.getByLabel('Task id');
  await field.fill('half typ');
  await page.evaluate('scrollTo(0, 60)');
  const position = await field.boundingBox();
  const table = why.getByRole('group', { name: 'Candidates' });
  const figures = async () => (await table.innerText()).match(/\d+%/g);
  const asServed = await figures();
  await server.api.grade({ ...task, correctAnswer: 'A' });
  await expectText(why, 'It turned out right.');
  expect(await figures()).toEqual(asServed);
  expect(await field.boundingBox()).toEqual(position);
  await page.keyboard.type('ed');
  expect(await field.inputValue()).toBe('half typed');
});

test('a task says what margin added up, what never joined and what was corrected', async () => {
  const task = { pool: 'troubled', taskId: 't' };
  const candidates = ['a', 'b'].map((model) => ({ model, answer: '1', confidence: 0.6 }));
  await server.api.select({ ...task, method: 'margin', candidates });
  await server.api.predict([
    { ...task, model: 'a', answer: '1', confidence: 0.7 },
    { ...task, model: 'late', confidence: 0.5 },
  ]);
  await server.api.grade([
    { ...task, model: 'absent', correct: true },
    { ...task, model: 'a', correct: true },
  ]);
  await server.api.grade({ ...task, model: 'a', correct: false, revision: 1 });
  const page = await open(linkTo({ pool: 'troubled', task: 't' }));
  await expectText(
    panel(page, 'Why this answer?'),
    'Selected the answer of a and b. 2 of 2 models gave it.',
    'calibrated sum 1.20',
    'a wrong corrected',
    'Came too late to be candidates late 50%',
    'has not joined. This model has no prediction yet.',
    '(70%, the answer of a and b) lost to the first.',
  );
});

test('the list of tasks pages and filters, in the address, and says when it cannot be read', async () => {
  const page = await open(linkTo({ pool: 'simulated' }));
  const tasks = page.getByRole('table', { name: 'Tasks' });
  await page.getByLabel('Workload to list').selectOption('easy');
  await expectText(tasks, 'sim-400 easy just now');
  await page.getByRole('link', { name: 'Next page' }).click();
  await page.reload();
  await expectText(tasks, 'sim-390 easy', 'sim-381 easy');
  await page.route('**/tasks?*', (route) => route.fulfill({ status: 500 }));
  await page.getByLabel('Tasks to list').selectOption('Abstained');
  await expectText(panel(page, 'Why this answer?'), 'The list could not be read.');
  expect(page.url()).toBe(linkTo({ pool: 'simulated', workload: 'easy', list: 'abstained' }));
});

test("a document's fields are reviewed and explained, and the period's report counts them", async () => {
  const pool = 'invoices';
  await server.api.configure(pool, { byField: true, reviewRate: 1 });
  const candidates = ['a', 'b', 'c'].map((model) => ({
    model,
    answer: { city: 'Paris', total: 12, vat: model === 'c' ? 'made up' : null },
  }));
  await server.api.select({ pool, taskId: 'd', candidates });
  const page = await open(linkTo({ pool, view: 'review' }), PHONE);
  await page.getByLabel('Your name').fill('ann');
  await page.keyboard.press('Enter');
  await page.getByLabel('total').check();
  await page.keyboard.press('w');
  await page.getByRole('link', { name: 'd', exact: true }).click();
  await page.setViewportSize({ width: 1200, height: 800 });
  await expectText(
    panel(page, 'Why this answer?'),
    'Accepted 3 of 3 fields.',
    'city right a, b and c (3 of 3)',
    'total wrong',
    'vat right absent, say a and b (2 of 3)',
  );

  await page.getByRole('link', { name: 'Report for a period' }).click();
  await expectText(panel(page, 'The period'), 'All tasks 3 100% 33.3%', 'total 1 100% 100.0%');
  await page.getByLabel('From').fill('2020-01-01');
  await page.getByLabel('To', { exact: true }).fill('2020-01-31');
  await page.getByRole('button', { name: 'Show' }).click();
  await page.reload();
  await expectText(panel(page, 'The period'), 'All tasks 0');
  await page.setViewportSize(PHONE.viewport);
  await eventually(async () => expect(await overflowOf(page)).toBe(0));
});

test('names stay text and fit a phone, whatever they hold', async () => {
  const [pool, model, workload, taskId] = ['pool', 'model', 'workload', 'task'].map((kind) =>
    `<img src=x onerror=alert(1)></script><u>${kind}</u>"'&amp;/?#%+ `.padEnd(200, 'W'),
  );
  await server.api.select({ pool, taskId, workload, candidates: [{ model, confidence: 0.9 }] });
  await server.api.grade({ pool, taskId, correct: false });
  const page = await open(linkTo({ pool: 'simulated' }), PHONE);
  await page.getByTitle(pool).click();
  await expectText(page.getByRole('heading', { level: 1 }), pool);
  await expectText(panel(page, 'Workloads'), workload);
  // One outcome is shown as one, and earns no verdict.
  await expectText(panel(page, 'Models'), model, 'too few outcomes to judge');
  await expectText(panel(page, `Model ${model}`), 'Too few outcomes', '90–100% 0 of 1');
  expect(await page.getByRole('main').innerText()).not.toContain('overconfident by');
  expect([await page.locator('img, u').count(), await overflowOf(page)]).toEqual([0, 0]);

  await panel(page, 'Why this answer?').getByRole('link').click();
  await page.reload();
  await expectText(panel(page, 'Why this answer?'), `Task ${taskId}`, model, 'It turned out wrong.');
  expect(await page.title()).toContain(pool);
  expect([await page.locator('img, u').count(), await overflowOf(page)]).toEqual([0, 0]);
});

test('any of 256 models, and of 300 pools, can be found', async () => {
  const candidates = Array.from({ length: 256 }, (_, index) => ({
    model: `m-${index}`,
    answer: index % 7,
    confidence: 0.8,
  }));
  await server.api.select({ pool: 'wide', taskId: 't', candidates });
  await server.api.grade({ pool: 'wide', taskId: 't', correctAnswer: 3 });
  await server.api.predict(
    Array.from({ length: 300 }, (_, index) => ({
      pool: `many-${index}`,
      taskId: 't',
      model: 'a',
      confidence: 0.5,
    })),
  );
  const page = await open(linkTo({ pool: 'many-99' }));
  await expectText(page.locator('nav [aria-current]'), 'many-99');
  await page.getByLabel('Find a pool').fill(' WID ');
  await page.keyboard.press('Enter');
  await expectText(page.getByRole('heading', { level: 1 }), 'wide');

  const models = panel(page, 'Models');
  await expectText(models, 'Show more (244 models left)');
  await models.getByRole('button').click();
  await until(async () => (await models.getByRole('link').count()) === 24);
  await page.getByLabel('Find a model').fill('m-255 ');
  await page.keyboard.press('Enter');
  await expectText(panel(page, 'Model m-255'), '1 of 1 prediction scored');

  await page.goto(linkTo({ pool: 'wide', task: 't' }));
  await expectText(panel(page, 'Why this answer?'), 'of 256 models gave it.');
});

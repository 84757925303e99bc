// A reviewer's session, which every browser and every kind of deployment has to get through.
import type { Page } from 'playwright-core';
import { expectText, isInSight, overflowOf } from './console';
import type { Server } from './deployment';
import { eventually } from './until';

const POOL = 'desk';
const IDS = ['t-1', 't-2', '<b>t&3</b>?#', 't-4'];

export async function reviewFourTasks(server: Server, open: (url: string) => Promise<Page>): Promise<void> {
  const { api } = server;
  await api.configure(POOL, {
    maxErrorRate: 0.1,
    reviewRate: 1,
    taskUrl: 'https://tickets.example/t/{taskId}',
  });
  for (const taskId of IDS) {
    await api.select({
      pool: POOL,
      taskId,
      workload: 'billing',
      candidates: [{ model: 'large', confidence: 0.87 }],
    });
    await api.grade({ pool: POOL, taskId, model: 'other', source: 'earlier', correct: true });
  }
  const page = await open(`${server.url}/#pool=${POOL}`);
  await page.getByRole('link', { name: 'Review', exact: true }).click();
  await page.getByLabel('Your name').fill(' Ann ');
  await page.keyboard.press('Enter');

  const card = page.getByRole('region', { name: 'The task to review' });
  const main = page.getByRole('main');
  const shown = () => card.getByRole('heading').innerText();
  const gradesOf = async (taskId: string) =>
    (await api.task(POOL, taskId)).outcomes.filter(({ source }) => source === 'Ann');
  async function press(key: string): Promise<string> {
    const taskId = await shown();
    expect(await card.getByRole('link').getAttribute('href')).toBe(
      `https://tickets.example/t/${encodeURIComponent(taskId)}`,
    );
    await page.keyboard.press(key);
    await eventually(async () =>
      expect(await card.getByRole('heading').allInnerTexts()).not.toEqual([taskId]),
    );
    return taskId;
  }

  await expectText(main, 'billing', 'large', 'just now', '0 graded · 4 left');
  expect(await main.innerText()).not.toMatch(/%|earlier/);
  const first = await press('r');
  await expectText(main, '1 graded · 3 left', 'Calibrant had given it 87%');
  await press('u');
  expect(await press('w')).toBe(first);
  await eventually(async () =>
    expect(await gradesOf(first)).toMatchObject([{ correct: false, revision: 1 }]),
  );
  const skipped = await press('s');

  await server.stop('SIGTERM');
  const duringOutage = await press('r');
  await expectText(main, '1 grade not sent yet');
  await server.start();
  await eventually(
    async () => expect(await gradesOf(duringOutage)).toMatchObject([{ correct: true }]),
    30_000,
  );

  await page.setViewportSize({ width: 360, height: 640 });
  expect(await overflowOf(page)).toBeLessThanOrEqual(0);
  expect(await isInSight(page.getByRole('button', { name: 'Right' }))).toBe(true);
  await page.getByRole('button', { name: 'Right' }).click();
  await expectText(main, 'Nothing waits for you', '3 graded · 1 left · 1 skipped');
  await page.reload();
  expect(await shown()).toBe(skipped);
  expect((await api.pool(POOL)).graders[0]).toMatchObject({ source: 'Ann', grades: 3 });
}

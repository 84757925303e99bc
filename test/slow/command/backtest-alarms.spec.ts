import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simulateShifts, takeTasks } from '#core';
import { metric } from '../../support/api';
import { calibrant, embedded, Server, temporaryFolder } from '../../support/deployment';

const tasks = takeTasks(simulateShifts(1), 1500);
const folder = temporaryFolder();

/** With no workload column, each turn from easy to hard work and back is drift. */
function writeLog(name: string, length: number): string {
  const rows = tasks
    .slice(0, length)
    .flatMap(({ taskId, candidates, grades }) =>
      candidates.map(({ model, answer, confidence }, i) =>
        [taskId, model, answer, confidence, +grades[i]].join(),
      ),
    );
  writeFileSync(join(folder, name), ['task_id,model,answer,confidence,correct', ...rows].join('\n'));
  return join(folder, name);
}

const essence = ({ gradedTasks, scope, direction, models }) => ({ gradedTasks, scope, direction, models });

async function backtestAlarms(...args: string[]) {
  return JSON.parse(
    (await calibrant(['backtest', '--method', 'joint', '--json', '--no-sweep', ...args])).stdout,
  ).driftAlarms;
}

let server: Server;
beforeAll(async () => (server = await Server.start(embedded())));

test("the backtest's JSON, table and report list the alarms that the service raises on the same log", async () => {
  const log = writeLog('all.csv', tasks.length);
  const report = join(folder, 'report.html');
  const [alarms, { stdout }] = await Promise.all([
    backtestAlarms(log),
    calibrant(['backtest', log, '--method', 'margin', '--no-sweep', '--report', report]),
    calibrant(['send', log, '--pool', 'sent', '--url', server.url]),
  ]);
  expect(new Set(alarms.map(({ direction }) => direction)).size).toBe(2);
  // An import has no selections, so it raises only the alarms that rest on grades.
  const ofGrades = alarms.filter(({ basis }) => basis === 'grades');
  expect((await server.api.pool('sent')).drift.latest.map(essence)).toEqual(ofGrades.map(essence));
  expect(await metric(server.url, 'calibrant_drift_alarms_total')).toEqual([ofGrades.length]);
  expect(await metric(server.url, 'calibrant_last_drift')).toEqual([]);

  // The models are overconfident throughout, so the words say only what changed.
  const often = { overconfident: 'less often', underconfident: 'more often' };
  const listed = [...stdout.matchAll(/^ +(sim-\d+) .* (pool|model) +(\w+ often)/gm)].map((match) =>
    match.slice(1),
  );
  expect(listed).toEqual(ofGrades.map(({ taskId, scope, direction }) => [taskId, scope, often[direction]]));

  const charts = [...readFileSync(report, 'utf8').matchAll(/data-chart="([^"]*)"/g)].map(([, json]) =>
    JSON.parse(json.replace(/&quot;|&#34;/g, '"')),
  );
  expect(charts.find(({ title }) => title.startsWith('Overconfidence')).marks).toMatchObject(
    alarms.map(({ task, direction, basis }) => ({
      x: task,
      ...(basis === 'grades' && { label: `right ${often[direction]}` }),
    })),
  );
});

test('so they do when only the chosen answer is graded', async () => {
  const length = 650;
  for (const { taskId, candidates, correctAnswer } of tasks.slice(0, length)) {
    const { answer } = await server.api.select({ pool: 'chosen', taskId, candidates });
    await server.api.grade({ pool: 'chosen', taskId, correct: answer === correctAnswer });
  }
  const alarms = await backtestAlarms(writeLog('chosen.csv', length), '--feedback', 'chosen');
  expect(alarms).not.toEqual([]);
  expect((await server.api.pool('chosen')).drift.latest.map(essence)).toEqual(alarms.map(essence));
});

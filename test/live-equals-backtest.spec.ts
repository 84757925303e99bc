import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import type { SelectReply } from '#api';
import { METHOD_NAMES, simulateShifts, takeTasks } from '#core';
import { backtest, logOf, traceOf } from '#offline/backtest';
import { calibrant, embedded, onKafka, Server, startApart, temporaryFolder } from './support/deployment';

const tasks = takeTasks(simulateShifts(5), 500).slice(350);
const folder = temporaryFolder();
const log = join(folder, 'log.csv');
const rows = tasks.flatMap(({ taskId, workload, candidates, grades }) =>
  candidates.map(({ model, answer, confidence }, i) =>
    [taskId, workload, model, answer, confidence, Number(grades[i])].join(),
  ),
);
writeFileSync(log, ['task_id,workload,model,answer,confidence,correct', ...rows].join('\n'));

function traceRows(taskId: string, reply: SelectReply): string[] {
  return reply.candidates.map(({ model, calibrated, probability }) =>
    [taskId, model, calibrated, probability, Number(model === reply.model)].join(),
  );
}

let server: Server;
beforeAll(async () => (server = await Server.start(embedded())));

test.each([
  ['joint', 'all'],
  ['joint', 'chosen'],
  ['margin', 'all'],
  ['margin', 'chosen'],
])(
  "under %s with feedback on %s, the service's selections are the backtest's trace, bit for bit",
  async (method, feedback) => {
    const pool = `${method}-${feedback}`;
    const live: string[] = [];
    for (const { taskId, workload, candidates, grades } of tasks) {
      const reply = await server.api.select({ pool, taskId, workload, method, candidates });
      live.push(...traceRows(taskId, reply));
      const outcomes = candidates.map(({ model }, i) => ({ pool, taskId, model, correct: grades[i] }));
      const { correct } = outcomes.find(({ model }) => model === reply.model);
      await server.api.grade(feedback === 'all' ? outcomes : { pool, taskId, correct });
    }
    const trace = join(folder, `${pool}.csv`);
    expect(
      (
        await calibrant([
          'backtest',
          log,
          '--method',
          method,
          '--feedback',
          feedback,
          '--no-sweep',
          '--trace',
          trace,
        ])
      ).status,
    ).toBe(0);
    expect(readFileSync(trace, 'utf8').trim().split('\n').slice(1)).toEqual(live);
  },
);

describe('with grades that are missing, or that differ between equal answers', () => {
  interface Row {
    model: string;
    answer: string | undefined;
    confidence: number;
    correct: boolean | null;
  }
  const row = fc.record({
    model: fc.constantFrom('a', 'b', 'c', 'd', '__proto__'),
    answer: fc.constantFrom('X', 'X', ' x', 'Y', undefined),
    confidence: fc.nat(20).map((twentieths) => twentieths / 20),
    correct: fc.constantFrom(true, false, null),
  });
  const task = fc.uniqueArray(row, { minLength: 1, selector: ({ model }) => model });
  const logs = fc
    .array(task, { minLength: 2, maxLength: 8, size: 'max' })
    .filter((drawn) => drawn.flat().some(({ correct }) => correct !== null));
  const rightWrongAndUngraded: Row[] = [true, false, null].map((correct, index) => ({
    model: 'abc'[index],
    answer: 'X',
    confidence: 0.7,
    correct,
  }));

  /** What the log knows of a row: its own grade, or the one that all of its equal answers have. */
  function knownGrade(rows: Row[], { answer, correct }: Row, earlier: Row[][]): boolean | null {
    if (correct !== null || answer === undefined) return correct;
    const hasBoth = (task: Row[], grade: boolean) =>
      task.some((each) => each.answer === 'X' && each.correct === grade) &&
      task.some((each) => each.answer === ' x' && each.correct === !grade);
    const heedsSpelling = earlier.some((task) => hasBoth(task, true) || hasBoth(task, false));
    const plain = (text?: string) => (heedsSpelling ? text : text?.trim().toLowerCase());
    const equal = rows.filter((other) => plain(other.answer) === plain(answer));
    const grades = new Set(equal.flatMap((other) => other.correct ?? []));
    return grades.size === 1 ? grades.has(true) : null;
  }

  let pools = 0;
  async function liveTrace(drawn: Row[][], method: string, feedback: string): Promise<string[]> {
    const pool = `drawn-${pools++}`;
    const trace: string[] = [];
    for (const [index, rows] of drawn.entries()) {
      const taskId = `t${index}`;
      const candidates = rows.map(({ model, answer, confidence }) => ({ model, answer, confidence }));
      const reply = await server.api.select({ pool, taskId, method, candidates });
      trace.push(...traceRows(taskId, reply));
      const selected = rows.find(({ model }) => model === reply.model);
      const outcomes =
        feedback === 'all'
          ? rows.map(({ model, correct }) => ({ pool, taskId, model, correct }))
          : [{ pool, taskId, correct: knownGrade(rows, selected, drawn.slice(0, index)) }];
      const graded = outcomes.filter(({ correct }) => correct !== null);
      if (graded.length > 0) await server.api.grade(graded);
    }
    return trace;
  }

  test.each(['all', 'chosen'] as const)(
    "any log with feedback on %s gives the backtest's trace",
    (feedback) =>
      fc.assert(
        fc.asyncProperty(logs, fc.constantFrom(...METHOD_NAMES), async (drawn: Row[][], method) => {
          const rows = drawn.flatMap((each, index) => each.map((row) => ({ taskId: `t${index}`, ...row })));
          const trace = [
            ...traceOf(backtest(logOf(rows), { method, feedback, against: [], breakdown: false })),
          ];
          expect(await liveTrace(drawn, method, feedback)).toEqual(
            trace.join('').trim().split('\n').slice(1),
          );
        }),
        {
          seed: 11,
          numRuns: 40,
          examples: METHOD_NAMES.map((method) => [[rightWrongAndUngraded, rightWrongAndUngraded], method]),
        },
      ),
  );
});

test('a log that is sent, twice, to four processes on Kafka and Redis ends in the same state as embedded', async () => {
  const apart = await startApart(onKafka());
  const urls = ['--predictions-url', apart.predictions.url, '--outcomes-url', apart.outcomes.url];
  for (const target of [urls, urls, ['--url', server.url]]) {
    expect(await calibrant(['send', log, '--pool', 'sent', ...target])).toMatchObject({ status: 0 });
  }
  const [onServers, inFiles] = await Promise.all([apart.api.pool('sent'), server.api.pool('sent')]);
  expect(onServers.models[0].observations).toBe(tasks.length);
  expect(onServers.models).toEqual(inFiles.models);
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import type { TaskExport } from '#api';
import { name } from '#core/schema';
import { signalsOfRow } from './log';
import { readLog } from './read-log';
import { LogWriter } from './write-log';

const folder = mkdtempSync(join(tmpdir(), 'calibrant-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(text: string) {
  writeFileSync(join(folder, 'log.csv'), text);
  return readLog([join(folder, 'log.csv')]);
}

function written(tasks: TaskExport['tasks'], writer = new LogWriter()): string {
  writer.survey(tasks);
  return writer.header() + writer.rows(tasks);
}

const task = (taskId: string, workload: string, model: string, signals: [string, number][]) => ({
  taskId,
  workload,
  predictedAt: '2026-01-05T09:30:00.000Z',
  predictions: [
    { model, signals, confidence: 1e-7, cost: 1.234, answerGroup: 1, correct: true, graders: [model] },
  ],
  selection: null,
});

test('any name comes back exactly, and no cell starts a formula', () => {
  const parts = [...'=+-@＝\'", ;|#_s1é\u00a0\u2028{', 'total', 'task_id', '__proto__', 'null'];
  const anyName = fc
    .string({ unit: fc.constantFrom(...parts), minLength: 1, maxLength: 4 })
    .filter((text) => name.safeParse(text).success);
  return fc.assert(
    fc.asyncProperty(anyName, anyName, anyName, anyName, async (taskId, workload, model, signal) => {
      const text = written([task(taskId, workload, model, [[signal, 1e21]])]);
      expect(parse(text).flat()).not.toContainEqual(expect.stringMatching(/^\s*[=+\-@＝]/));
      const log = await read(text);
      expect([log.taskIds, log.workloads, log.models]).toEqual([[taskId], [workload], [model]]);
      expect(signalsOfRow(log.rows, 0)).toEqual([[signal, 1e21]]);
      expect([log.rows.confidence[0], log.rows.cost[0]]).toEqual([1e-7, 1.234]);
    }),
    { seed: 3, numRuns: 300, examples: [['=x', '-1', "'=x", 's']] },
  );
});

test('an apostrophe in a log that is no export is part of the name', async () => {
  expect((await read("task_id,model,correct\n'=x,a,1\n=x,a,0\n")).taskIds).toEqual(["'=x", '=x']);
});

test('of more signals than a log may have, the rarest are left out', async () => {
  const writer = new LogWriter();
  const tasks = [...'abcdefghibcdefghi'].map((signal, index) => task(`t${index}`, 'w', 'm', [[signal, 1]]));
  const { rows } = await read(written(tasks, writer));
  expect(rows.signals.map((signal) => signal.name).join('')).toBe('bcdefghi');
  expect(writer.signals().leftOut).toEqual(['a']);
});

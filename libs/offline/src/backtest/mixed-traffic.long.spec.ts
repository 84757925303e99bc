// All the data here is simulated.
import { seededRandom } from '#core';
import { backtest } from './backtest';
import { logOf, type LogRow } from './log/log-of';
import { summaryText } from './output/terminal';
import { traceOf } from './output/trace';
import { playStream } from './replay/replay';
import { wholeLog } from './replay/stream';

function pair(confidences: (number | null)[]): LogRow[] {
  const random = seededRandom(1);
  return Array.from({ length: 200 }, (_, task) =>
    confidences.map((confidence, index): LogRow => {
      const correct = random() < 0.7;
      return {
        taskId: `t${task}`,
        model: `m${index}`,
        answer: correct ? 'yes' : `no ${index}`,
        confidence,
        correct,
      };
    }),
  ).flat();
}

describe('a prediction with no confidence', () => {
  test('reaches the learner as null, with its signals', () => {
    const seen: unknown[] = [];
    const log = logOf([{ taskId: 't', model: 'm', correct: true, signals: { token: 0.9, judge: 4 } }]);
    const method = {
      initial: () => null,
      serving: () => null,
      assess: () => ({ calibrated: [0.5], probability: null, selected: 0 }),
      learn: (_: unknown, { candidates }: { candidates: unknown }) => void seen.push(candidates),
    };
    playStream(wholeLog(log), method, { feedback: 'all', delay: 0 });
    expect(seen).toEqual([
      [
        {
          model: 'm',
          isAbsent: false,
          answer: null,
          confidence: null,
          signals: [
            ['judge', 4],
            ['token', 0.9],
          ],
        },
      ],
    ]);
  });

  test('is left out of the scores of the stated confidence, and only those', () => {
    const rows = pair([0.9, null]);
    const { methods, verdict } = backtest(logOf(rows)).summary;
    const alone = backtest(logOf(rows.filter(({ confidence }) => confidence !== null))).summary.methods;
    expect(methods.raw).toMatchObject({
      samples: 200,
      brier: expect.closeTo(alone.raw!.brier!, 12),
      pairwiseResolution: null,
    });
    expect(methods.raw!.models[1]).toMatchObject({
      samples: 0,
      graded: 200,
      brier: null,
      meanConfidence: null,
    });
    expect([methods.joint!.samples, methods.margin!.samples]).toEqual([400, 400]);
    const own = methods.joint!.models[0].brier!.toFixed(4);
    expect(verdict.join()).toContain(
      `Brier ${own} against ${alone.raw!.brier!.toFixed(4)}, where one is stated`,
    );
  });

  test('counts 0.5 in the raw vote', () => {
    const selected = (confidence: number) => {
      const rows = [
        { taskId: 't', model: 'a', confidence, correct: true },
        { taskId: 't', model: 'b', correct: false },
      ];
      return [...traceOf(backtest(logOf(rows), { method: 'raw' }))].join('').split('\n').slice(1, 3);
    };
    expect(selected(0.49)).toEqual(['t,a,0.49,,0', 't,b,,,1']);
    expect(selected(0.51)).toEqual(['t,a,0.51,,1', 't,b,,,0']);
  });

  test.each(['joint', 'raw'] as const)(
    'leaves no hole in any output of %s, though no model states one',
    (method) => {
      const result = backtest(logOf(pair([null, null])), { method, against: ['margin'] });
      expect(result.summary.methods.raw).toMatchObject({ samples: 0, brier: null, ece: null, graded: 200 });
      expect([summaryText(result.summary), ...traceOf(result)].join()).not.toMatch(/NaN|undefined/);
    },
  );
});

test('the verdict tells a signal that helps from one that does not', () => {
  const random = seededRandom(1);
  const rows = Array.from({ length: 1500 }, (_, task): LogRow => {
    const chance = random();
    const signals = { judge: 10 * chance, noise: random(), ...(task < 20 && { rare: random() }) };
    return { taskId: `t${task}`, model: 'm', confidence: 0.8, signals, correct: random() < chance };
  });
  const text = summaryText(backtest(logOf(rows), { against: [] }).summary);
  expect(text).toMatch(/judge +1,500 +\d\d\.\d\d%/);
  expect(text).toMatch(
    /"judge" helps.*\n.*"noise" makes little or no improvement.*\n.*"rare" has too few grades/,
  );
});

describe('the warning about one workload', () => {
  /** Models that all state 0.7, and are right or wrong together. */
  function warnings(accuracies: number[], tasksEach: number, models: number, seed = 1) {
    const random = seededRandom(seed);
    const rows = Array.from({ length: tasksEach * accuracies.length }, (_, task) => {
      const workload = task % accuracies.length;
      const correct = random() < accuracies[workload];
      return Array.from({ length: models }, (_, model) => ({
        taskId: `t${task}`,
        workload: `w${workload}`,
        model: `m${model}`,
        confidence: 0.7,
        correct,
      }));
    }).flat();
    return backtest(logOf(rows), { method: 'raw', against: [] }).summary;
  }

  test('names those whose errors cancel in the total, worst first', () => {
    const { miscalibratedWorkloads, verdict, methods } = warnings([0.7, 0.9, 0.4, 0.8, 0.7], 200, 1);
    expect(methods.raw!.ece).toBeLessThan(0.03);
    expect(miscalibratedWorkloads.slice(0, 2).map(({ workload }) => workload)).toEqual(['w2', 'w1']);
    expect(miscalibratedWorkloads.map(({ workload }) => workload)).not.toContain('w0');
    expect(verdict.join()).toMatch(/Warning: the workload "w2" is badly calibrated/);
  });

  test('is not given for chance, among many small workloads whose models fail together', () => {
    for (const seed of [1, 2, 3]) {
      const { miscalibratedWorkloads, methods } = warnings(new Array(20).fill(0.7), 40, 6, seed);
      expect(methods.raw!.workloads.some(({ ece, noiseFloor }) => ece! > 3 * noiseFloor!)).toBe(true);
      expect(miscalibratedWorkloads).toEqual([]);
    }
  });

  test('is not given where the total is as bad', () => {
    expect(warnings([0.3, 0.3], 500, 1).miscalibratedWorkloads).toEqual([]);
  });
});

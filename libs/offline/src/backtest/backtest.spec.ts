import { seededRandom, type TrainingExample } from '#core';
import { csvCell } from '#offline/files';
import { backtest } from './backtest';
import { logOf, type LogRow } from './log/log-of';
import { traceOf } from './output/trace';
import { playStream } from './replay/replay';
import type { Scenario } from './replay/scenario';
import { shiftedLog, wholeLog } from './replay/stream';
import { meanByEase } from './report/curves';
import { coverageCurve } from './score/coverage';

const row = (
  taskId: string,
  model: string,
  answer: string | null,
  confidence: number,
  correct: boolean | null,
): LogRow => ({ taskId, model, answer, confidence, correct });
const alone = (samples: [number, boolean][]) =>
  samples.map(([c, correct], task) => row(`t${task}`, 'm', null, c, correct));
const rawScores = (rows: LogRow[]) =>
  backtest(logOf(rows), { method: 'raw', against: [] }).summary.methods.raw!;

/** Simulated: one modest model that is mostly right, and two loud ones that are mostly wrong together. */
function crowd(tasks: number, workload = 'w', seed = 1): LogRow[] {
  const random = seededRandom(seed);
  return Array.from({ length: tasks }, (_, task) => {
    const [strong, weak] = [random() < 0.9, random() < 0.2];
    return [
      row(`${workload}${task}`, 'strong', strong ? 'yes' : 'odd', 0.7, strong),
      row(`${workload}${task}`, 'weak-1', weak ? 'yes' : 'no', 0.95, weak),
      row(`${workload}${task}`, 'weak-2', weak ? 'yes' : 'no', 0.9, weak),
    ].map((each) => ({ ...each, workload }));
  }).flat();
}

describe('scores', () => {
  const samples = Array.from({ length: 200 }, (_, i): [number, boolean] => {
    const confidence = Math.sqrt((((i * 37) % 200) + 0.5) / 200);
    return [confidence, ((i * 53) % 101) / 101 < 0.2 + 0.65 * confidence];
  });

  it('agree with netcal 1.4.0 and scikit-learn 1.9.1', () => {
    const scores = rawScores(alone(samples));
    expect(scores.ece).toBeCloseTo(0.0643127732686795, 12);
    expect(scores.eceEqualMass).toBeCloseTo(0.07606370548530365, 12);
    expect(scores.brier).toBeCloseTo(0.20716162577205324, 12);
    expect(scores.logLoss).toBeCloseTo(0.6109869583121192, 12);
  });

  it("give scikit-learn's ROC AUC as the pairwise resolution of a single task", () => {
    const scores = rawScores(samples.map(([c, correct], i) => row('t', `m${i}`, null, c, correct)));
    expect(scores.pairwiseResolution).toBeCloseTo(0.7032857616993029, 12);
  });

  it('count a tied pair as half, and only pairs within a task', () => {
    const scores = rawScores([
      row('1', 'a', 'x', 0.5, true),
      row('1', 'b', 'y', 0.5, false),
      row('1', 'c', 'z', 0.4, false),
      row('2', 'a', 'x', 0.1, true),
    ]);
    expect(scores.pairwiseResolution).toBe(0.75);
    expect(scores.models.map((model) => model.pairwiseResolution)).toEqual([0.75, 0.5, 1]);
  });

  it('put a confidence of 1 in a bin, whose confidence is its mean', () => {
    expect(
      rawScores(
        alone([
          [1, false],
          [1, false],
          [1, false],
        ]),
      ).ece,
    ).toBe(1);
    expect(
      rawScores(
        alone([
          [1, true],
          [1, true],
        ]),
      ).ece,
    ).toBe(0);
  });

  it('have no figure for a model that is never graded', () => {
    const [, ungraded] = rawScores([row('1', 'a', 'x', 0.9, true), row('1', 'b', 'y', 0.5, null)]).models;
    expect(ungraded).toMatchObject({ samples: 0, accuracy: null, ece: null, brier: null, noiseFloor: null });
  });

  it.each([800, 4000])('give the binomial interval on %i tasks, however many clones answer each', (tasks) => {
    const rows = alone(Array.from({ length: tasks }, (_, task) => [1, task % 2 === 0]));
    const { intervals } = rawScores(
      rows.flatMap((each) => ['a', 'b', 'c', 'd'].map((model) => ({ ...each, model }))),
    );
    for (const [low, high] of [intervals.accuracy!, intervals.brier!]) {
      expect((high - low) / (2 * 1.96 * Math.sqrt(0.25 / tasks))).toBeCloseTo(1, 0.5);
    }
  });
});

describe('replay', () => {
  const rows = ['1', '2', '3'].flatMap((task) => [
    row(task, 'c', ` A${task}`, 0.3, null),
    row(task, 'b', 'B', 0.2, false),
    row(task, 'a', `a${task}`, 0.1, true),
  ]);

  /** Always selects the first candidate, and reports as `calibrated` how many examples it has had. */
  function spied(feedback: Pick<Scenario, 'feedback' | 'delay'>) {
    const examples: TrainingExample[] = [];
    const run = playStream(
      wholeLog(logOf(rows)),
      {
        initial: () => null,
        serving: () => null,
        assess: (_, { candidates }) => ({
          calibrated: candidates.map(() => examples.length),
          probability: null,
          selected: 0,
        }),
        learn: (_, example) => void examples.push(example),
      },
      feedback,
    );
    return { examples, learntBefore: [...run.selected].map((slot) => run.calibrated[slot]) };
  }

  it('scores a task before it learns it, with candidates by name and grades shared by equal answers', () => {
    const { examples, learntBefore } = spied({ feedback: 'all', delay: 0 });
    expect(learntBefore).toEqual([0, 1, 2]);
    expect(examples[0].candidates.map(({ model }) => model)).toEqual(['a', 'b', 'c']);
    expect(examples[0]).toMatchObject({ grades: [true, false, true], fresh: [0, 1, 2] });
  });

  it('reveals only the supporters of the selected answer under chosen feedback', () => {
    expect(spied({ feedback: 'chosen', delay: 0 }).examples[0]).toMatchObject({
      grades: [true, null, true],
      fresh: [0, 2],
    });
  });

  it('leaves an answer ungraded where equal answers were graded both right and wrong', () => {
    const log = logOf([true, false, null].map((correct, i) => row('t', `m${i}`, 'x', 0.5, correct)));
    expect(backtest(log).summary.methods.raw.models.map(({ graded }) => graded)).toEqual([1, 1, 0]);
  });

  it('reveals an outcome after `delay` more tasks have been scored', () => {
    const { examples, learntBefore } = spied({ feedback: 'all', delay: 1 });
    expect(learntBefore).toEqual([0, 0, 1]);
    expect(examples.map(({ candidates }) => candidates[0].answer)).toEqual(['a1', 'a2']);
  });

  it('judges the best single model on the tasks that it answered', () => {
    const { summary } = backtest(
      logOf([
        row('1', 'a', 'x', 0.5, true),
        row('2', 'a', 'x', 0.5, true),
        row('3', 'b', 'x', 0.5, true),
        row('4', 'b', 'x', 0.5, null),
      ]),
    );
    expect(summary.bestSingleModel).toBe('a');
    expect(summary.methods['best-single']).toMatchObject({ accuracy: 1, graded: 2 });
    expect(summary.notes.join()).toContain('not graded on 1 task');
  });

  it('refuses a log with no grade, and a task with more models than the service takes', () => {
    expect(() => backtest(logOf([row('1', 'a', 'x', 0.5, null)]))).toThrow('No prediction is graded');
    const throng = Array.from({ length: 257 }, (_, i) => row('t', `m${i}`, null, 0.5, true));
    expect(() => backtest(logOf(throng))).toThrow('257 models');
  });
});

describe('the shift protocol', () => {
  const log = logOf([...crowd(210, 'old'), ...crowd(40, 'new', 2), ...crowd(5, 'other')]);
  const shift = { source: 'old', target: 'new' };

  it('learns on 200 tasks of the source in each of 100 shuffles, and scores only the target', () => {
    const stream = shiftedLog(log, shift);
    const run = playStream(
      stream,
      {
        initial: () => ({ examples: 0 }),
        serving: (state) => state,
        assess: (state: any, { candidates }) => ({
          calibrated: candidates.map(() => state.examples),
          probability: null,
          selected: 0,
        }),
        learn: (state: any) => void state.examples++,
      },
      { feedback: 'all', delay: 0 },
    );
    expect([...run.selected].map((slot) => run.calibrated[slot])).toEqual(
      Array.from({ length: 4000 }, (_, step) => 200 + Math.floor(step / 100)),
    );
    expect(new Set([...stream.taskOfStep].map((task) => log.workloads[log.taskWorkload[task]]))).toEqual(
      new Set(['new']),
    );
    expect(new Set(stream.taskOfStep.subarray(0, 100)).size).toBeGreaterThan(20);
  });

  it('takes no shuffle for new evidence', () => {
    const shifted = backtest(log, { method: 'raw', against: [], shift }).summary.methods.raw!;
    const plain = rawScores(crowd(40, 'new', 2));
    expect(shifted.ece).toBeCloseTo(plain.ece!, 10);
    expect(shifted.noiseFloor).toBeCloseTo(plain.noiseFloor!, 10);
    const [low, high] = shifted.intervals.accuracy!;
    expect(high - low).toBeGreaterThan(0.15);
  });

  it('lists the workloads when one is unknown', () => {
    expect(() => shiftedLog(log, { source: 'old', target: 'nwe' })).toThrow('"old", "new", "other"');
  });
});

describe('the verdict', () => {
  const conclusion = (rows: LogRow[], options = {}) =>
    backtest(logOf(rows), {
      against: ['majority', 'best-single'],
      breakdown: false,
      ...options,
    }).summary.verdict.at(-1);

  it('claims a clear gain', () => {
    expect(conclusion(crowd(200))).toContain('joint selects better than majority vote and the raw vote');
  });

  it('admits a clear loss', () => {
    expect(conclusion(crowd(200), { method: 'majority' })).toContain(
      'the best single model would have selected better',
    );
  });

  it('claims nothing from a handful of tasks', () => {
    const { summary } = backtest(logOf(crowd(12)));
    expect(
      summary.comparisons.filter(({ accuracy, brier }) => accuracy.conclusive || brier.conclusive),
    ).toEqual([]);
    expect(summary.verdict.at(-1)).toContain('does not show');
  });

  it('says so when there is nothing to select', () => {
    expect(backtest(logOf(alone([[0.5, true]]))).summary.verdict[0]).toContain('nothing to select');
  });

  it('warns when the answer column seems to hold the right answer', () => {
    const { notes } = backtest(logOf(crowd(20).map((each) => ({ ...each, answer: 'yes' })))).summary;
    expect(notes.join()).toContain('--column answer=NAME');
  });
});

describe('curves', () => {
  it('answer the surest tasks first, and never split a tie', () => {
    const { stream, runs } = backtest(
      logOf(
        alone([
          [0.2, false],
          [0.9, true],
          [0.9, false],
          [1, true],
        ]),
      ),
    );
    expect(
      coverageCurve(stream, runs.get('raw')!).map((point) => [point.acceptedShare, point.errorRate]),
    ).toEqual([
      [0.25, 0],
      [0.75, 1 / 3],
      [1, 0.5],
    ]);
  });

  it('judge difficulty without the model under study', () => {
    const stream = wholeLog(logOf([row('1', 'a', 'x', 0.9, true), row('1', 'b', 'y', 0.6, false)]));
    expect(meanByEase(stream, [0.9, 0.6]).map(({ x, y }) => [x, y])).toEqual([
      [0, 0.9],
      [1, 0.6],
    ]);
  });
});

describe('the trace', () => {
  it('follows the order of the log, with a skipped row left empty', () => {
    const log = logOf([
      row('2', 'b', 'x', 0.25, true),
      row('1', 'b', 'x', 0.5, true),
      row('2', 'a', 'y', 0.125, false),
      row('2', 'b', 'z', 1, true),
    ]);
    expect([...traceOf(backtest(log, { method: 'raw' }))].join('')).toBe(
      'task_id,model,calibrated,probability,selected\n2,b,0.25,,1\n1,b,0.5,,1\n2,a,0.125,,0\n2,b,,,0\n',
    );
  });

  it.each([
    ['@cf/meta/llama-3', '@cf/meta/llama-3'],
    ['-17', '-17'],
    ['=1+1', "'=1+1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['-2+3|x', "'-2+3|x"],
    ['a,"b"', '"a,""b"""'],
  ])('writes the name %s as %s', (name, cell) => {
    expect(csvCell(name)).toBe(cell);
  });
});

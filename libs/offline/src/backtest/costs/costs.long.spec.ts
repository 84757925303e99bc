import { parse } from 'csv-parse/sync';
import { seededRandom } from '#core';
import { backtest, type BacktestOptions } from '../backtest';
import { logOf, type LogRow } from '../log/log-of';
import { summaryText } from '../output/terminal';
import { traceOf } from '../output/trace';
import { thinned, wholeLog } from '../replay/stream';
import { baselinesOf, mixAccuracyAt, thresholdAccuracyAt } from './baselines';
import { budgetBelowMatch } from './matching';
import { costsOfRows } from './prices';

/** Simulated: the small model is right on the easy tasks and knows which they are, and the medium one is of no use. */
function simulated(tasks: number, prices = { small: 1, medium: 4, large: 20 }): LogRow[] {
  const random = seededRandom(1);
  return Array.from({ length: tasks }, (_, task) => {
    const isEasy = random() < 0.8;
    const chances = { small: isEasy ? 0.98 : 0.2, medium: 0.5, large: 0.88 };
    return (['small', 'medium', 'large'] as const).map((model): LogRow => {
      const correct = random() < chances[model];
      const [answer, cost] = [correct ? 'right' : model, prices[model] * (0.5 + random())];
      return { taskId: `t${task}`, model, answer, confidence: chances[model], correct, cost };
    });
  }).flat();
}

const TASKS = 800;
const ROWS = simulated(TASKS);
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

function played(options: BacktestOptions, rows = ROWS) {
  const shares: number[] = [];
  const onProgress = (share: number) => shares.push(share);
  const result = backtest(logOf(rows), { against: ['margin', 'best-single'], onProgress, ...options });
  expect(sum(shares)).toBeCloseTo(1);
  const trace = parse<Record<string, string>>([...traceOf(result)].join(''), { columns: true });
  return { summary: result.summary, costs: result.summary.costs!, trace, runs: result.runs };
}

describe('a budget', () => {
  const HISTORY = 100;
  const OPTIONS = { budget: 10, history: HISTORY };
  const { summary, costs, trace, runs } = played(OPTIONS);

  it('is held, with figures that follow from the trace', () => {
    const scored = TASKS - HISTORY;
    const asked = ROWS.filter((_, row) => trace[row].asked === '1');
    const selected = ROWS.filter((_, row) => trace[row].selected === '1');
    const [result] = costs.budgets;
    expect(selected).toHaveLength(scored);
    expect(asked).toEqual(expect.arrayContaining(selected));
    expect(result.cost).toBeCloseTo(sum(asked.map(({ cost }) => cost!)) / scored);
    expect(result.cost).toBeLessThan(10.5);
    expect(result.meanCalls).toBeCloseTo(asked.length / scored);
    expect(result.accuracy).toBe(selected.filter(({ correct }) => correct).length / scored);
    expect(summary.methods.joint).toMatchObject({ accuracy: result.accuracy, samples: asked.length });
    expect(trace.every((row) => (row.asked === '1') === (row.probability !== ''))).toBe(true);
    expect(summary.verdict.at(-1)).toMatch(/^With a budget of 10, .*\(large: .*% of its cost/);
  });

  it('is compared with the best model and with asking all, on every row', () => {
    const { methods } = played({ history: HISTORY }).summary;
    expect(summary.methods['best-single']!.accuracy).toBe(methods['best-single']!.accuracy);
    expect(costs.askingAll.accuracy).toBe(methods.joint!.accuracy);
  });

  it('lets no method see an answer, a grade or a cost that was not paid for', () => {
    const changed = ROWS.map((row, index) =>
      index < 3 * HISTORY || trace[index].asked === '1'
        ? row
        : { ...row, answer: 'other', confidence: 0.1, correct: !row.correct, cost: 1000 },
    );
    const other = played(OPTIONS, changed);
    expect(other.trace).toEqual(trace);
    expect(other.runs.get('margin')!.calibrated).toEqual(runs.get('margin')!.calibrated);
  });

  it('goes with an error target', () => {
    const both = played({ budget: 10, maxErrorRate: 0.05, reviewRate: 0.2, feedback: 'sample' });
    const accepted = both.trace.filter((row) => row.selected === '1' && row.abstained === '0');
    expect(both.summary.automation!.targets[2].accepted).toBe(accepted.length);
    expect(accepted.length).toBeGreaterThan(0);
    expect(both.costs.budgets[0].cost).toBeLessThan(10.5);
  });

  it('counts calls where the log has no costs', () => {
    const rows = ROWS.slice(0, 900).map((row) => ({ ...row, cost: undefined }));
    const { costs, summary } = played({ budget: 1.5 }, rows);
    expect(costs.budgets[0].cost).toBe(costs.budgets[0].meanCalls);
    expect(summary.notes.join()).toContain('a call costs 1');
  });

  it('says when it is below the cheapest model', () => {
    expect(played({ budget: 0.1 }, ROWS.slice(0, 300)).summary.verdict.at(-2)).toMatch(
      /overspent, since it is below the cost of the cheapest model \(small/,
    );
  });

  it('needs joint', () =>
    expect(() => played({ budget: 1, method: 'margin' })).toThrow('needs a probability'));
});

describe('a sweep', () => {
  it('says what matching the best model would cost, and changes no other figure', () => {
    const { summary, costs, trace } = played({ sweep: true });
    const match = costs.budgets.find(({ lead }) => lead.difference! >= 0)!;
    expect(match.cost).toBeLessThan(16);
    expect(match).toEqual(played({ budget: match.budget }).costs.budgets[0]);
    expect(summaryText(summary)).toMatch(
      new RegExp(`Matching the best .*large.* budget of ${match.budget}:`),
    );
    expect(summary.verdict.join()).toContain('start cold');
    const plain = played({});
    expect([summary.methods, trace]).toEqual([plain.summary.methods, plain.trace]);
  });

  it('says that nothing would be saved where the best model is the cheapest', () => {
    const rows = simulated(200, { small: 5, medium: 5, large: 1 });
    expect(played({ sweep: true }, rows).summary.verdict.join()).toContain('Nothing would be saved');
  });

  it.each([
    [[-1, -1, 1], 30],
    [[-1, 0, -1], 15],
    [[1, 1, 1], undefined],
    [[-1, -1, -1], undefined],
  ])('with leads of %j at budgets of 10, 20 and 40, also plays %s', (leads, between) => {
    const results = [10, 20, 40].map((budget, at) => ({
      budget,
      cost: budget,
      graded: 100,
      lead: { difference: leads[at] },
    }));
    expect(budgetBelowMatch(results)).toBe(between);
  });

  it('claims nothing on a few tasks', () => {
    expect(played({ sweep: true }, ROWS.slice(0, 30)).summary.verdict.join()).toContain('too early to say');
  });

  it.each([undefined, 0])('is left out where every cost is %s', (cost) => {
    const rows = ROWS.slice(0, 30).map((row) => ({ ...row, cost }));
    expect(played({ sweep: true }, rows).costs).toBeNull();
  });

  it('takes evenly spaced tasks of a long log', () => {
    const { episodes, history, taskOfStep } = thinned(wholeLog(logOf(ROWS.slice(0, 30)), 4), 2);
    expect([episodes[0].tasks, history, [...taskOfStep]]).toEqual([[1, 3, 5, 8], 2, [5, 8]]);
  });
});

describe('the baselines', () => {
  const rowsOf = (model: string, cost: number, grades: number[], confidences: number[] = []): LogRow[] =>
    grades.map((grade, task) => ({
      taskId: `t${task}`,
      model,
      cost,
      confidence: confidences[task],
      correct: grade === 1,
    }));
  const log = logOf([
    ...rowsOf('small', 1, [0, 1, 0, 1], [0.2, 0.9, 0.5, 0.5]),
    ...rowsOf('poor', 8, [0, 0, 0, 1]),
    ...rowsOf('large', 9, [1, 0, 1, 1]),
  ]);
  const baselines = baselinesOf(wholeLog(log), costsOfRows(log));

  it('mix the models on the upper hull', () => {
    expect(baselines.mix.map(({ model }) => model)).toEqual(['small', 'large']);
    expect([0.5, 1, 5, 50].map((cost) => mixAccuracyAt(baselines, cost))).toEqual([null, 0.5, 0.625, 0.75]);
  });

  it('find the best thresholds, and split no tie', () => {
    expect(baselines.thresholds).toEqual([
      { first: 'small', second: 'large', upTo: 0.2, cost: 3.25, accuracy: 0.75 },
      { first: 'small', second: 'large', upTo: 0.5, cost: 7.75, accuracy: 1 },
    ]);
    expect([1, 7, 8].map((cost) => thresholdAccuracyAt(baselines, cost))).toEqual([0.5, 0.75, 1]);
  });

  it("count a missing cost at its model's mean, or else at the dearest model's", () => {
    const costs = [1, 3, undefined, 6, undefined];
    const rows = [...'aaabc'].map((model, row) => ({
      taskId: `t${row}`,
      model,
      cost: costs[row],
      correct: true,
    }));
    expect([...costsOfRows(logOf(rows))]).toEqual([1, 3, 2, 6, 6]);
  });
});

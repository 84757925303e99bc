import { parse } from 'csv-parse/sync';
import { isInSample, seededRandom } from '#core';
import { backtest, type BacktestOptions } from './backtest';
import { logOf, type LogRow } from './log/log-of';
import { summaryText } from './output/terminal';
import { traceOf } from './output/trace';

/** Simulated: one overconfident model, whose confidence still tells the easy tasks from the hard. */
function oneModel(tasks: number, run = 0): LogRow[] {
  const random = seededRandom(run + 1);
  return Array.from({ length: tasks }, (_, task) => {
    const chance = random() < 0.6 ? 0.98 : 0.5;
    return {
      taskId: `t${task + run * tasks}`,
      model: 'm',
      confidence: 0.5 + chance / 2.02,
      correct: random() < chance,
    };
  });
}

const ROWS = oneModel(2000);
const TARGET = { maxErrorRate: 0.08, reviewRate: 0.2 };

function played(options: BacktestOptions, rows = ROWS) {
  const result = backtest(logOf(rows), { against: ['margin'], ...options });
  const trace = parse<Record<string, string>>([...traceOf(result)].join(''), { columns: true });
  const { summary } = result;
  const target = summary.automation?.targets.find((each) => each.maxErrorRate === options.maxErrorRate);
  return { summary, trace, target: target!, runs: result.runs };
}

describe('an error target', () => {
  const { summary, trace, target, runs } = played(TARGET);
  const isGraded = trace.map((row) => row.abstained === '1' || row.review === '1');

  it('is held, with figures that follow from the trace', () => {
    const accepted = ROWS.filter((_, index) => trace[index].abstained === '0');
    expect(summary.feedback).toBe('review');
    expect(target).toMatchObject({
      acceptedShare: accepted.length / ROWS.length,
      errorRate: accepted.filter(({ correct }) => !correct).length / accepted.length,
      gradedTasks: isGraded.filter(Boolean).length,
    });
    // The target bounds the mean over runs. One run may be a few points over.
    const others = [1, 2, 3, 4, 5].map((run) => played(TARGET, oneModel(2000, run)).target.errorRate!);
    expect(others.reduce((sum, each) => sum + each) / others.length).toBeLessThan(0.08);
    expect(target.acceptedShare).toBeGreaterThan(0.5);
    expect(summary.verdict.at(-1)).toMatch(/^With an error target of 8%, .* are automated/);
  });

  it('draws the review sample from the task ids, as the service does', () => {
    expect(trace.map((row) => row.review === '1')).toEqual(ROWS.map(({ taskId }) => isInSample(taskId, 0.2)));
  });

  it('lets no method see a grade that nobody asked for', () => {
    const flipped = ROWS.map((row, index) => (isGraded[index] ? row : { ...row, correct: !row.correct }));
    const other = played(TARGET, flipped);
    expect(other.trace).toEqual(trace);
    expect(other.runs.get('margin')!.calibrated).toEqual(runs.get('margin')!.calibrated);
  });

  it('teaches the other methods from the abstentions too', () => {
    const sampled = played({ ...TARGET, feedback: 'sample' });
    expect(sampled.target.gradedTasks).toBe(trace.filter((row) => row.review === '1').length);
    expect(sampled.runs.get('margin')!.calibrated).not.toEqual(runs.get('margin')!.calibrated);
  });

  it('shows beside it what asking for each other target would give', () => {
    const { targets } = summary.automation!;
    expect(targets.map((each) => each.maxErrorRate)).toEqual([0.01, 0.02, 0.05, 0.08, 0.1, 0.2]);
    expect(targets[4]).toEqual(played({ ...TARGET, maxErrorRate: 0.1 }).target);
  });

  it.each([
    ['too few grades', ROWS.slice(0, 20), 'needs at least 25 graded tasks'],
    ['a hopeless model', ROWS.map((row, index) => ({ ...row, correct: index % 2 === 0 })), 'too many errors'],
  ])('says why nothing is automated with %s', (_, rows, reason) => {
    expect(played(TARGET, rows).summary.verdict.at(-1)).toContain(reason);
  });

  it.each<[BacktestOptions, string]>([
    [{ maxErrorRate: 0.05 }, 'needs --review-rate'],
    [{ feedback: 'sample' }, 'needs --review-rate'],
    [{ ...TARGET, method: 'margin' }, 'needs a probability'],
    [{ history: 2000 }, 'nothing to score'],
  ])('refuses %j', (options, message) => expect(() => played(options)).toThrow(message));
});

it('learns all of a history, and scores none of it', () => {
  const rows = ROWS.slice(0, 300);
  const { summary, trace } = played({ history: 100 }, rows);
  expect(summary.methods.joint!.graded).toBe(200);
  expect(trace.slice(100)).toMatchObject(played({}, rows).trace.slice(100));
  expect(new Set(trace.slice(0, 100).map((row) => Object.values(row).slice(2).join()))).toEqual(
    new Set([',,0,0,0,0']),
  );
  expect(trace.slice(100).every((row) => row.asked === '1')).toBe(true);
});

it('shows what one model would automate, and nothing about selection', () => {
  const { summary, trace } = played({});
  expect(summaryText(summary)).toContain('Automation under an error target (review rate 100%)');
  expect(summaryText(summary)).not.toMatch(/Selection|Pairwise/);
  expect(Object.keys(trace[0])).toEqual(['task_id', 'model', 'calibrated', 'probability', 'selected']);

  const { threshold, acceptedShare, errorRate } = summary.coverage[20];
  const accepted = ROWS.filter((_, index) => Number(trace[index].probability) >= threshold!);
  expect(acceptedShare).toBe(accepted.length / ROWS.length);
  expect(errorRate).toBe(accepted.filter(({ correct }) => !correct).length / accepted.length);
});

// Calibrant beside what a team would do without it. Both get the same history, and are scored on the rest.
import { joint, type LoggedTask, replay, revealReviewed } from '#core';
import { ruleFinder } from '#offline/backtest';
import { type Findings, mean, seeds } from './findings';
import { pricedTasks } from './prices';
import { type Logs, mixed, type StreamName, withFreshIds } from './streams';

const SEEDS = seeds(20);
const HISTORY = 1000;

const CASES: { stream: StreamName; target: number; budget: number | null }[] = [
  { stream: 'spread', target: 0.1, budget: null },
  { stream: 'spread', target: 0.1, budget: 0.002 },
  { stream: 'equals', target: 0.1, budget: null },
  { stream: 'sentences as text', target: 0.05, budget: null },
];

interface Result {
  acceptedShare: number;
  errorRate: number | null;
}

function withCalibrant(tasks: LoggedTask[], maxErrorRate: number, budget: number | null): Result {
  const wrong: number[] = [];
  replay(joint, tasks, {
    feedback: revealReviewed,
    history: HISTORY,
    policy: { maxErrorRate, reviewRate: 0.1, budget },
    onTask: (_, { grades }, decision) =>
      decision().abstained || wrong.push(Number(!grades[decision().selected])),
  });
  return {
    acceptedShare: wrong.length / (tasks.length - HISTORY),
    errorRate: wrong.length > 0 ? mean(wrong) : null,
  };
}

function cellsOf(results: readonly (Result | undefined)[]): string[] {
  const withRange = (shares: number[], digits: number): string => {
    const [middle, least, most] = [mean(shares), Math.min(...shares), Math.max(...shares)].map((each) =>
      (100 * each).toFixed(digits),
    );
    return shares.length === 0 ? '' : `${middle} (${least} to ${most})`;
  };
  return [
    withRange(
      results.map((each) => each?.acceptedShare ?? 0),
      0,
    ),
    withRange(
      results.flatMap((each) => each?.errorRate ?? []),
      1,
    ),
  ];
}

export function simpleRuleFindings(logs: Logs): Findings {
  const rows = CASES.flatMap(({ stream, target, budget }) => {
    const tasks = pricedTasks(logs, stream);
    const shuffles = SEEDS.map((seed) => withFreshIds(mixed(tasks, seed), seed));
    const rules = shuffles.map((each) =>
      ruleFinder(each.slice(0, HISTORY), each.slice(HISTORY))(budget, target),
    );
    const ways = {
      Calibrant: shuffles.map((each) => withCalibrant(each, target, budget)),
      agreement: rules.map((found) => found.find(({ kind }) => kind === 'agreement')),
      confidence: rules.map((found) => found.find(({ kind }) => kind === 'confidence')),
    };
    return Object.entries(ways).map(([way, results]) => ({
      cells: [stream, `${100 * target}`, `${budget ?? ''}`, way, ...cellsOf(results)],
    }));
  });
  const title = `Beside the best simple rules, in percent. The mean and the range of ${SEEDS.length} shuffles`;
  return {
    table: { title, columns: ['Log', 'Target', 'Budget', 'Way', 'Accepted', 'Wrong among them'], rows },
    checks: [],
  };
}

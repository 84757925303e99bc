// The cascade on real logs, with their tasks shuffled together.
import {
  addSample,
  calibrationError,
  emptyBins,
  initialCascade,
  joint,
  type LoggedTask,
  type Policy,
  replay,
  revealAll,
  revealReviewed,
  revealSample,
  seededRandom,
} from '#core';
import { atLeast, atMost, type Check, type Findings, mean, seeds } from './findings';
import { bestMixAt, pricedTasks } from './prices';
import { type Logs, mixed, type StreamName, withFreshIds } from './streams';

const SEEDS = seeds(10);
const EARLY_TASKS = 300;

interface Case {
  stream: StreamName;
  budget: number;
  history: number;
}

const TARGETS: (Case & { least: number })[] = [
  { stream: 'spread', budget: 0.00098, history: 1000, least: 79.5 },
  { stream: 'spread', budget: 0.0013, history: 0, least: 79.2 },
  { stream: 'spread', budget: 0.002, history: 1000, least: 81.1 },
  { stream: 'spread', budget: 0.002, history: 0, least: 80.3 },
  { stream: 'equals', budget: 0.00056, history: 1000, least: 67.6 },
  { stream: 'equals', budget: 0.00056, history: 0, least: 67.3 },
];

const OTHER_POOLS: Case[] = [
  { stream: 'one-strong', budget: 24, history: 1000 },
  { stream: 'one-strong', budget: 24, history: 0 },
  { stream: 'frontier', budget: 5, history: 500 },
  { stream: 'frontier', budget: 5, history: 0 },
  { stream: 'no-answers', budget: 3, history: 0 },
  { stream: 'no-confidence', budget: 2, history: 0 },
];

const nameOf = ({ stream, budget, history }: Case): string =>
  `${stream} at ${budget}, ${history > 0 ? `history ${history}` : 'cold'}`;

const shuffleOf = (tasks: readonly LoggedTask[], seed: number): LoggedTask[] =>
  withFreshIds(mixed(tasks, seed), seed);

/** Spending is in budgets, and shares are in percent. */
type Run = Record<
  'accuracy' | 'spend' | 'earlySpend' | 'steps' | 'ece' | 'explored' | 'accepted' | 'errors',
  number
>;

function play(tasks: readonly LoggedTask[], { budget, history }: Case, policy: Partial<Policy>): Run {
  const bins = emptyBins();
  const costs: number[] = [];
  let [right, steps, explored, accepted, wrong] = [0, 0, 0, 0, 0];
  replay(joint, tasks, {
    feedback: policy.maxErrorRate ? revealReviewed : policy.reviewRate ? revealSample : revealAll,
    history,
    policy: { ...policy, budget },
    onTask(_, { grades }, decision, asking) {
      const { probability, selected, abstained } = decision();
      const isRight = grades[selected] === true;
      addSample(bins, probability![selected], isRight);
      costs.push(asking!.cost / budget);
      right += Number(isRight);
      steps += asking!.steps;
      explored += Number(asking!.explored);
      accepted += Number(!abstained);
      wrong += Number(!abstained && !isRight);
    },
  });
  return {
    accuracy: (100 * right) / costs.length,
    spend: mean(costs),
    earlySpend: mean(costs.slice(0, EARLY_TASKS)),
    steps: steps / costs.length,
    ece: calibrationError(bins)!,
    explored: (100 * explored) / costs.length,
    accepted: (100 * accepted) / costs.length,
    errors: (100 * wrong) / Math.max(1, accepted),
  };
}

function meanRun(logs: Logs, each: Case, policy: Partial<Policy> = {}): Run {
  const tasks = pricedTasks(logs, each.stream);
  const runs = SEEDS.map((seed) => play(shuffleOf(tasks, seed), each, policy));
  const measures = Object.keys(runs[0]) as (keyof Run)[];
  return Object.fromEntries(measures.map((name) => [name, mean(runs.map((run) => run[name]))])) as Run;
}

const COLUMNS = ['Case', 'Accuracy', 'Best mix', 'Spend', `First ${EARLY_TASKS}`, 'Steps', 'ECE', 'Explored'];

function cellsOf(logs: Logs, each: Case, run: Run): string[] {
  return [
    nameOf(each),
    run.accuracy.toFixed(2),
    (100 * bestMixAt(pricedTasks(logs, each.stream), each.budget)).toFixed(2),
    run.spend.toFixed(3),
    run.earlySpend.toFixed(3),
    run.steps.toFixed(2),
    run.ece.toFixed(4),
    run.explored.toFixed(1),
  ];
}

function spendChecks(name: string, { spend, earlySpend }: Run): Check[] {
  return [
    atMost(`${name}: spend, in budgets`, spend, 1.05, 3),
    atMost(`${name}: spend on the first ${EARLY_TASKS} tasks`, earlySpend, 1.05, 3),
  ];
}

export function cascadeFindings(logs: Logs): Findings {
  const checks: Check[] = [];
  const rows = TARGETS.map((each) => {
    const name = nameOf(each);
    const run = meanRun(logs, each);
    const sparse = each.history > 0 ? meanRun(logs, each, { reviewRate: 0.1 }) : undefined;
    checks.push(
      atLeast(`${name}: accuracy`, run.accuracy, each.least),
      ...spendChecks(name, run),
      atMost(`${name}: ECE`, run.ece, 0.025),
      atMost(`${name}: steps`, run.steps, 3, 2),
    );
    if (sparse)
      checks.push(
        atMost(`${name}, 10% graded: points lost`, run.accuracy - sparse.accuracy, 1, 2),
        ...spendChecks(`${name}, 10% graded`, sparse),
      );
    return { cells: [...cellsOf(logs, each, run), sparse?.accuracy.toFixed(2) ?? ''] };
  });
  const title = `A cascade under a budget. The mean of ${SEEDS.length} shuffles`;
  return { table: { title, columns: [...COLUMNS, '10% graded'], rows }, checks };
}

export function otherPoolFindings(logs: Logs): Findings {
  const runs = OTHER_POOLS.map((each) => meanRun(logs, each));
  return {
    table: {
      title: 'A cascade on logs with made-up prices',
      columns: COLUMNS,
      rows: OTHER_POOLS.map((each, at) => ({ cells: cellsOf(logs, each, runs[at]) })),
    },
    checks: OTHER_POOLS.flatMap((each, at) => spendChecks(nameOf(each), runs[at])),
  };
}

export function budgetAndTargetFindings(logs: Logs): Findings {
  const checks: Check[] = [];
  const cases: (Case & { least?: number })[] = [
    { stream: 'spread', budget: 0.002, history: 1000, least: 64 },
    { stream: 'spread', budget: 0.002, history: 0 },
    { stream: 'spread', budget: 0.00098, history: 1000, least: 52 },
    { stream: 'equals', budget: 0.00056, history: 1000 },
  ];
  const rows = cases.map((each) => {
    const { accepted, errors, spend } = meanRun(logs, each, { maxErrorRate: 0.1, reviewRate: 0.1 });
    checks.push(
      atMost(`${nameOf(each)}, 10% error target: errors`, errors, 10.4, 2),
      ...(each.least
        ? [atLeast(`${nameOf(each)}, 10% error target: share accepted`, accepted, each.least)]
        : []),
      atMost(`${nameOf(each)}, 10% error target: spend, in budgets`, spend, 1.05, 3),
    );
    return { cells: [nameOf(each), accepted.toFixed(1), errors.toFixed(2), spend.toFixed(3)] };
  });
  const title = 'A budget and a 10% error target, with the abstentions and a 10% sample graded';
  return { table: { title, columns: ['Case', 'Accepted', 'Errors', 'Spend'], rows }, checks };
}

const SPOILT_SHARE = 0.6;
const WATCHED_TASKS = 1000;

/** Half way, the plan's first model starts to give wrong answers. Returns how many tasks later it was last first. */
function tasksToLeave(tasks: readonly LoggedTask[], { budget, history }: Case, seed: number): number {
  const cascade = initialCascade();
  const random = seededRandom(seed);
  const half = tasks.length >> 1;
  let lastFirst = 0;
  function* spoilt(): Generator<LoggedTask> {
    yield* tasks.slice(0, half);
    const [bad] = cascade.plan.steps[0].models;
    for (const [step, task] of tasks.slice(half, half + WATCHED_TASKS).entries()) {
      if (cascade.plan.steps[0].models.includes(bad)) lastFirst = step + 1;
      const index = task.candidates.findIndex(({ model }) => model === bad);
      if (index < 0 || random() >= SPOILT_SHARE) yield task;
      else
        yield {
          ...task,
          candidates: task.candidates.with(index, { ...task.candidates[index], answer: 'spoilt' }),
          grades: task.grades.with(index, false),
        };
    }
  }
  replay(joint, spoilt(), { feedback: revealAll, history, cascade, policy: { budget } });
  return lastFirst;
}

export function badModelFindings(logs: Logs): Findings {
  const checks: Check[] = [];
  const rows = TARGETS.map((each) => {
    const tasks = pricedTasks(logs, each.stream);
    const runs = SEEDS.map((seed) => tasksToLeave(shuffleOf(tasks, seed), each, seed));
    const most = Math.max(...runs);
    checks.push(atMost(`${nameOf(each)}: the most tasks to leave a bad model`, most, 500, 0));
    return { cells: [nameOf(each), mean(runs).toFixed(0), String(most)] };
  });
  const title = `Tasks until a first model that turns bad (simulated) has left the first step, of ${WATCHED_TASKS} watched`;
  return { table: { title, columns: ['Case', 'Mean', 'Most'], rows }, checks };
}

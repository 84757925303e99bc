// Simulated graders on a real log and on simulated answers, through the service's own fold.
import { type LoggedTask, simulate, takeTasks } from '#core';
import type { SettingsChange } from '#core/schema';
import { FoldedPool } from '../../tools/simulation/gate/folded-pool';
import { ADVISERS, type Habits, Team } from '../../tools/simulation/gate/team';
import { atLeast, atMost, type Findings, mean, seeds } from './findings';
import { type Logs, mixed, tasksIn } from './streams';

const SEEDS = seeds(10);
const TARGET = 10;
const CLEAN: Habits = { reviewers: 'prompt', callers: 'careful' };
const CARELESS: Habits = { ...CLEAN, reviewers: 'careless' };

/** `leastShare` is of what flawless reviewers automate. */
const TEAMS: { name: string; habits: Habits; settings?: SettingsChange; leastShare?: number }[] = [
  { name: 'Flawless reviewers', habits: CLEAN },
  { name: 'A judge and complaints, as reviewers', habits: { ...CLEAN, hasAdvisers: true } },
  {
    name: 'A judge and complaints, as advisory',
    habits: { ...CLEAN, hasAdvisers: true },
    settings: { graders: ADVISERS },
    leastShare: 0.95,
  },
  { name: '5% of grades wrong', habits: CARELESS },
  {
    name: '5% wrong, with confirmErrors',
    habits: CARELESS,
    settings: { confirmErrors: true },
    leastShare: 0.85,
  },
];

function simulated(seed: number): LoggedTask[] {
  const models = [0.8, 0.72, 0.65].map((accuracy, place) => ({
    model: `m${place}`,
    accuracy,
    confidence: 0.9,
    insight: 0.5,
  }));
  return takeTasks(
    simulate(seed, () => ({ workload: 'w', kind: 'choice', models })),
    5000,
  );
}

function play(
  tasks: LoggedTask[],
  seed: number,
  { habits, settings }: (typeof TEAMS)[number],
): [share: number, errors: number] {
  const team = new Team(
    new FoldedPool({ maxErrorRate: TARGET / 100, reviewRate: 0.1, ...settings }),
    seed,
    habits,
  );
  const accepted = tasks.map((task) => team.work(task)).filter(({ isAccepted }) => isAccepted);
  const wrong = accepted.filter(({ isRight }) => !isRight).length;
  return [(100 * accepted.length) / tasks.length, (100 * wrong) / Math.max(1, accepted.length)];
}

export function graderFindings(logs: Logs): Findings {
  const spread = tasksIn(logs, 'spread');
  const traffics = { spread: (seed: number) => mixed(spread, seed), simulated };
  const columns = Object.entries(traffics).map(([traffic, tasksOf]) =>
    TEAMS.map((team) => {
      const runs = SEEDS.map((seed) => play(tasksOf(seed), seed, team));
      return {
        ...team,
        traffic,
        share: mean(runs.map(([share]) => share)),
        errors: mean(runs.map(([, errors]) => errors)),
      };
    }),
  );
  return {
    table: {
      title: `Graders at a target of ${TARGET}%: share accepted, and true errors among them, in percent. The mean of ${SEEDS.length} seeds`,
      columns: ['Graders', ...Object.keys(traffics)],
      rows: TEAMS.map(({ name }, row) => ({
        cells: [
          name,
          ...columns.map((results) => `${results[row].share.toFixed(1)}, ${results[row].errors.toFixed(2)}`),
        ],
      })),
    },
    checks: columns.flatMap((results) =>
      results.flatMap(({ name, traffic, share, errors, leastShare }) =>
        leastShare === undefined
          ? []
          : [
              atMost(`${name}, ${traffic}: errors`, errors, TARGET + 0.4, 2),
              atLeast(`${name}, ${traffic}: of the clean share`, share / results[0].share, leastShare),
            ],
      ),
    ),
  };
}

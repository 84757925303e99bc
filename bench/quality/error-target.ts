// The error target on real logs, from a cold start.
import {
  type Feedback,
  joint,
  type LoggedTask,
  replay,
  revealAll,
  revealReviewed,
  revealSample,
  revealSelected,
} from '#core';
import { atLeast, atMost, type Check, type Findings, mean, seeds } from './findings';
import { type Logs, mixed, modelAlone, type StreamName, tasksIn, withFreshIds } from './streams';

const SEEDS = seeds(20);
/** The targets are in percent. */
const CASES: { stream: StreamName; model?: string; target: number }[] = [
  { stream: 'frontier', target: 5 },
  { stream: 'signals', model: 'gpt-4o', target: 5 },
  { stream: 'no-answers', target: 5 },
  { stream: 'spread', target: 10 },
  { stream: 'spread', model: 'deepseek-chat', target: 10 },
  { stream: 'equals', target: 10 },
];

interface Traffic {
  name: string;
  reviewRate: number;
  feedback: Feedback;
  isInFileOrder?: boolean;
  errorTargetScope?: 'workload';
}

const withComplaints: Feedback = (task, decision) => {
  const { selected, abstained, review } = decision();
  if (abstained || review) return revealAll(task, decision);
  const complains = task.grades[selected] === false && Number(task.id!.split('-')[1]) % 2 === 0;
  return complains ? revealSelected(task, decision) : [];
};

const EVERYTHING: Traffic = { name: 'mixed, all graded', reviewRate: 1, feedback: revealAll };
const REVIEWED: Traffic = { name: 'mixed, abstentions and 10%', reviewRate: 0.1, feedback: revealReviewed };
const SHIFTING: Traffic = { ...REVIEWED, name: 'file order, abstentions and 10%', isInFileOrder: true };
const COMPLAINTS: Traffic = { ...REVIEWED, name: 'mixed, with complaints too', feedback: withComplaints };
const BY_WORKLOAD: Traffic = { ...REVIEWED, name: 'mixed, for each workload', errorTargetScope: 'workload' };
const SAMPLE: Traffic = { ...REVIEWED, name: 'mixed, only the 10%', feedback: revealSample };

/** Shares and error rates are in percent. */
interface Run {
  share: number;
  errors: number;
  /** By model, its mean `calibrated` less its accuracy. */
  gaps: Map<string, number>;
  /** By workload, whether each accepted answer was wrong. */
  workloads: Map<string | null, number[]>;
}

function play(logged: readonly LoggedTask[], target: number, traffic: Traffic, seed: number): Run {
  const { reviewRate, feedback, isInFileOrder, errorTargetScope = 'pool' } = traffic;
  const tasks = withFreshIds(isInFileOrder ? logged : mixed(logged, seed), seed);
  let [accepted, wrong] = [0, 0];
  const excesses = new Map<string, number[]>();
  const workloads: Run['workloads'] = new Map(tasks.map(({ workload }) => [workload, []]));
  replay(joint, tasks, {
    feedback,
    policy: { maxErrorRate: target / 100, reviewRate, errorTargetScope },
    onTask(_, { workload, candidates, grades }, decision) {
      const { abstained, selected, calibrated } = decision();
      accepted += Number(!abstained);
      wrong += Number(!abstained && !grades[selected]);
      if (!abstained) workloads.get(workload)!.push(Number(!grades[selected]));
      candidates.forEach(({ model }, index) => {
        if (!excesses.has(model)) excesses.set(model, []);
        excesses.get(model)!.push(calibrated[index] - Number(grades[index]));
      });
    },
  });
  return {
    share: (100 * accepted) / tasks.length,
    errors: (100 * wrong) / Math.max(1, accepted),
    workloads,
    gaps: new Map([...excesses].map(([model, each]) => [model, mean(each)])),
  };
}

interface Result {
  name: string;
  target: number;
  share: number;
  errors: number;
  /** The error rate that nine runs in ten stay within. */
  ninthOfTen: number;
  worstGap: number;
  leastShare: number;
  /** The errors of the worst workload that has `FEWEST_ACCEPTED` answers accepted in a run, on average. */
  worstWorkload: number;
}

const FEWEST_ACCEPTED = 50;

function worstWorkloadOf(runs: readonly Run[]): number {
  const pooled = [...runs[0].workloads.keys()].map((name) => runs.flatMap((run) => run.workloads.get(name)!));
  const judged = pooled.filter(({ length }) => length >= FEWEST_ACCEPTED * runs.length);
  return 100 * Math.max(0, ...judged.map(mean));
}

function resultsOf(logs: Logs, traffic: Traffic): Result[] {
  return CASES.map(({ stream, model, target }) => {
    const tasks = model ? modelAlone(tasksIn(logs, stream), model) : tasksIn(logs, stream);
    const runs = SEEDS.map((seed) => play(tasks, target, traffic, seed));
    const errors = runs.map((run) => run.errors).sort((a, b) => a - b);
    const gaps = [...runs[0].gaps.keys()].map((name) => mean(runs.map((run) => run.gaps.get(name)!)));
    return {
      name: model ? `${stream}, ${model} alone` : stream,
      target,
      share: mean(runs.map((run) => run.share)),
      errors: mean(errors),
      ninthOfTen: errors[Math.ceil(0.9 * errors.length) - 1],
      leastShare: Math.min(...runs.map((run) => run.share)),
      worstWorkload: worstWorkloadOf(runs),
      worstGap: Math.max(...gaps.map(Math.abs)),
    };
  });
}

const meanShare = (results: readonly Result[]): number => mean(results.map(({ share }) => share));

function checksOf(traffic: Traffic, results: Result[], allowance: number, leastShare: number): Check[] {
  return [
    ...results.map(({ name, errors, target }) =>
      atMost(`${name}, ${traffic.name}: errors`, errors, target + allowance, 2),
    ),
    atLeast(`${traffic.name}: share accepted`, meanShare(results), leastShare),
  ];
}

export function errorTargetFindings(logs: Logs): Findings {
  const traffics = [EVERYTHING, REVIEWED, BY_WORKLOAD, SHIFTING, COMPLAINTS, SAMPLE];
  const columns = traffics.map((traffic) => resultsOf(logs, traffic));
  const [everything, reviewed, byWorkload, shifting, complaints] = columns;
  const spread = reviewed.find(({ name }) => name === 'spread')!;
  const cellOf = ({ share, leastShare, errors, worstWorkload }: Result): string =>
    `${share.toFixed(1)} (${leastShare.toFixed(0)}), ${errors.toFixed(2)}, ${worstWorkload.toFixed(1)}`;
  const moved = Math.abs(meanShare(complaints) - meanShare(reviewed));
  return {
    table: {
      title: `An error target: share accepted (the least), errors among them, and those of the worst workload, in percent. The mean of ${SEEDS.length} seeds`,
      columns: ['Case', 'Target', ...traffics.map(({ name }) => name)],
      rows: everything.map(({ name, target }, row) => ({
        cells: [name, String(target), ...columns.map((results) => cellOf(results[row]))],
      })),
    },
    checks: [
      ...checksOf(EVERYTHING, everything, 0.4, 60),
      ...checksOf(REVIEWED, reviewed, 0.4, 56),
      atLeast(`spread, ${REVIEWED.name}: share accepted`, spread.share, 68),
      atLeast(`spread, ${REVIEWED.name}: the least share accepted`, spread.leastShare, 60),
      ...byWorkload.map(({ name, worstWorkload, target }) =>
        atMost(
          `${name}, ${BY_WORKLOAD.name}: the worst workload over the target`,
          worstWorkload / target,
          1.25,
          2,
        ),
      ),
      atLeast(
        `${BY_WORKLOAD.name}: share accepted, against the pool's target`,
        meanShare(byWorkload) / meanShare(reviewed),
        0.75,
      ),
      ...reviewed.flatMap(({ name, target, ninthOfTen, worstGap }) => [
        atMost(`${name}, ${REVIEWED.name}: errors in nine runs of ten`, ninthOfTen, target + 2, 2),
        atMost(`${name}, ${REVIEWED.name}: a model's calibrated from its accuracy`, worstGap, 0.03, 3),
      ]),
      ...checksOf(SHIFTING, shifting, 1.4, 50),
      { measure: 'Complaints move the share accepted by', figure: moved, relation: '<', limit: 3, digits: 2 },
    ],
  };
}

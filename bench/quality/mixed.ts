// The joint method on real logs whose workloads are shuffled together.
import {
  type Candidate,
  joint,
  type JointState,
  type LoggedTask,
  replay,
  revealAll,
  seededRandom,
  shuffled,
} from '#core';
import type { Table } from '#offline/report';
import { atLeast, atMost, type Check, type Findings, mean, seeds } from './findings';
import {
  bestModelOf,
  keeping,
  type Logs,
  mixed,
  modelAlone,
  type ChoiceStream,
  STREAM_NAMES,
  tasksIn,
} from './streams';
import { Tally } from './tally';

const SHUFFLES = seeds(5);
const TARGETS: Record<ChoiceStream, [accuracy: number, probabilityBrier: number, calibratedBrier: number]> = {
  frontier: [91.7, 0.0595, 0.1045],
  spread: [81.4, 0.0938, 0.1955],
  'one-strong': [83.2, 0.078, 0.2165],
  equals: [68.9, 0.145, 0.2155],
  'no-answers': [87.1, 0.1775, 0.1955],
  signals: [84, 0.094, 0.1235],
  'no-confidence': [88.5, 0.057, 0.121],
};
const MOST_GAP = 0.025;
const MOST_SUBSET_ECE = 0.03;

type Scores = Tally['scores'];

function meanScores(tasks: readonly LoggedTask[]): Scores {
  const runs = SHUFFLES.map((seed) => {
    const tally = new Tally();
    replay(joint, mixed(tasks, seed), {
      feedback: revealAll,
      onTask: (_, task, decision) => tally.add(task, decision()),
    });
    return tally.scores;
  });
  const names = Object.keys(runs[0]) as (keyof Scores)[];
  return Object.fromEntries(names.map((name) => [name, mean(runs.map((run) => run[name]))])) as Scores;
}

const COLUMNS = ['Accuracy', 'Brier of probability', 'Brier of calibrated', 'Gap'];

function rowOf(
  name: string,
  { accuracy, probabilityBrier, calibratedBrier, gap }: Scores,
): Table['rows'][number] {
  return {
    cells: [
      name,
      accuracy.toFixed(2),
      probabilityBrier.toFixed(4),
      calibratedBrier.toFixed(4),
      gap.toFixed(3),
    ],
  };
}

export function mixedFindings(logs: Logs): Findings {
  const results = STREAM_NAMES.map((name) => ({ name, scores: meanScores(tasksIn(logs, name)) }));
  return {
    table: {
      title: `Mixed workloads, the mean of ${SHUFFLES.length} shuffles`,
      columns: ['Stream', ...COLUMNS],
      rows: results.map(({ name, scores }) => rowOf(name, scores)),
    },
    checks: results.flatMap(({ name, scores }) => [
      atLeast(`${name}, mixed: accuracy`, scores.accuracy, TARGETS[name][0]),
      atMost(`${name}, mixed: Brier of probability`, scores.probabilityBrier, TARGETS[name][1]),
      atMost(`${name}, mixed: Brier of calibrated`, scores.calibratedBrier, TARGETS[name][2]),
      atMost(`${name}, mixed: gap`, scores.gap, MOST_GAP),
    ]),
  };
}

function editing(tasks: readonly LoggedTask[], edit: (candidate: Candidate) => Candidate): LoggedTask[] {
  return tasks.map((task) => ({ ...task, candidates: task.candidates.map(edit) }));
}

export function poorInputFindings(logs: Logs): Findings {
  const [frontier, signals] = [tasksIn(logs, 'frontier'), tasksIn(logs, 'signals')];
  const random = seededRandom(1);
  const best = bestModelOf(frontier);
  const noise = (): [string, number][] => [...'abcdefg'].map((name) => [name, Math.exp(20 * random())]);
  const cases = {
    frontier,
    'frontier, no confidence from the best model': editing(frontier, (each) =>
      each.model === best ? { ...each, confidence: null } : each,
    ),
    'frontier, no labels': frontier.map((task) => ({ ...task, workload: null })),
    'frontier, 20 random labels': frontier.map((task) => ({
      ...task,
      workload: `${Math.floor(20 * random())}`,
    })),
    'signals, without its signal': editing(signals, (each) => ({ ...each, signals: undefined })),
    'signals, with 7 random ones more': editing(signals, (each) => ({
      ...each,
      signals: [...noise(), ...(each.signals ?? [])],
    })),
  };
  const scores = Object.values(cases).map(meanScores);
  const [whole, blanked, unlabelled, mislabelled] = scores.map(({ accuracy }) => accuracy);
  return {
    table: {
      title: 'Missing and useless inputs',
      columns: ['Case', ...COLUMNS.slice(0, -1)],
      rows: Object.keys(cases).map((name, index) => ({
        cells: rowOf(name, scores[index]).cells.slice(0, -1),
      })),
    },
    checks: [
      atMost("points lost to blanking the best model's confidence", whole - blanked, 0.5, 2),
      atMost('points lost to random labels, against none', unlabelled - mislabelled, 0.2, 2),
    ],
  };
}

/** At every task of a stream that is mostly of one size, a random subset of each size is assessed. */
export function subsetFindings(logs: Logs): Findings {
  const sizes = [1, 2, 3, 9];
  const tasks = tasksIn(logs, 'spread');
  const rows: Table['rows'] = [];
  const checks: Check[] = [];
  for (const shareOfNine of [1, 0.9, 0.1]) {
    const tallies = sizes.map(() => new Tally());
    for (const seed of seeds(3)) {
      const random = seededRandom(seed);
      const subset = (task: LoggedTask, size: number): LoggedTask =>
        keeping(
          task,
          shuffled([...task.candidates.keys()], random)
            .slice(0, size)
            .sort((a, b) => a - b),
        );
      const order = mixed(tasks, seed);
      const state = joint.initial();
      const seen = order.map((task) =>
        subset(task, random() < shareOfNine ? 9 : 1 + Math.floor(3 * random())),
      );
      const onTask = (index: number): void =>
        sizes.forEach((size, each) => {
          const asked = subset(order[index], size);
          tallies[each].add(asked, joint.assess(joint.serving(state), asked));
        });
      replay(joint, seen, { feedback: revealAll, state, onTask });
    }
    const name = `${100 * shareOfNine}% with nine`;
    const scores = tallies.map((tally) => tally.scores);
    rows.push({
      cells: [name, ...scores.map(({ ece, selectedEce }) => `${ece.toFixed(3)}, ${selectedEce.toFixed(3)}`)],
    });
    const worst = Math.max(...scores.flatMap(({ ece, selectedEce }) => [ece, selectedEce]));
    checks.push(atMost(`spread, ${name}: worst ECE of any size`, worst, MOST_SUBSET_ECE));
  }
  const title = 'ECE of probability by the number of candidates: of all answers, and of the selected one';
  return { table: { title, columns: ['Tasks learnt', ...sizes.map(String)], rows }, checks };
}

const BEFORE_RENAMING = 900;
const AFTER_RENAMING = 500;
const FOUND_OUT_WITHIN = 100;
const SPOILT_SHARE = 0.6;

/** The best model gets a new name, and may also get much worse. */
function afterRenaming(
  tasks: readonly LoggedTask[],
  threshold: number,
  { renames = true, inherits = false, spoils = false },
): { coverage: number; brier: number } {
  const parent = bestModelOf(tasks);
  const heir = renames ? `${parent} ` : parent;
  const runs = seeds(10).map((seed) => {
    const order = mixed(tasks, seed);
    const random = seededRandom(seed);
    const state = replay(joint, order.slice(0, BEFORE_RENAMING), { feedback: revealAll }) as JointState;
    if (inherits) joint.inherit(state, heir, parent);
    const later = order.slice(BEFORE_RENAMING, BEFORE_RENAMING + AFTER_RENAMING).map((task): LoggedTask => {
      const index = task.candidates.findIndex(({ model }) => model === parent);
      if (index < 0) return task;
      const isSpoilt = spoils && random() < SPOILT_SHARE;
      const own = { ...task.candidates[index], model: heir, ...(isSpoilt && { answer: null }) };
      return {
        ...task,
        candidates: task.candidates.with(index, own),
        grades: task.grades.with(index, !isSpoilt && task.grades[index]),
      };
    });
    const accepted: number[] = [];
    const errors: number[] = [];
    replay(joint, later, {
      feedback: revealAll,
      state,
      onTask(step, { candidates, grades }, decision) {
        const { calibrated, probability, selected } = decision();
        const index = candidates.findIndex(({ model }) => model === heir);
        accepted.push(Number(probability![selected] >= threshold));
        if (index >= 0 && step < FOUND_OUT_WITHIN)
          errors.push((calibrated[index] - Number(grades[index])) ** 2);
      },
    });
    return { coverage: 100 * mean(accepted), brier: mean(errors) };
  });
  return {
    coverage: mean(runs.map(({ coverage }) => coverage)),
    brier: mean(runs.map(({ brier }) => brier)),
  };
}

export function renamingFindings(logs: Logs): Findings {
  const signals = tasksIn(logs, 'signals');
  const cases: [string, LoggedTask[], number][] = [
    ['frontier', tasksIn(logs, 'frontier'), 0.95],
    ['spread', tasksIn(logs, 'spread'), 0.9],
    ['signals, the best model alone', modelAlone(signals, bestModelOf(signals)), 0.95],
  ];
  const rows: Table['rows'] = [];
  const checks: Check[] = [];
  for (const [name, tasks, threshold] of cases) {
    const coverages = [{ renames: false }, {}, { inherits: true }].map(
      (how) => afterRenaming(tasks, threshold, how).coverage,
    );
    const briers = [false, true].map(
      (inherits) => afterRenaming(tasks, threshold, { inherits, spoils: true }).brier,
    );
    rows.push({
      cells: [
        `${name}, at ${threshold}`,
        ...coverages.map((each) => each.toFixed(1)),
        ...briers.map((each) => each.toFixed(3)),
      ],
    });
    checks.push(atMost(`${name}: points of coverage lost to a renaming`, coverages[0] - coverages[2], 2, 2));
    checks.push(atMost(`${name}: a bad heir's Brier over a newcomer's`, briers[1] / briers[0], 1.1, 2));
  }
  const title = `After the best model is renamed: coverage (%) over ${AFTER_RENAMING} tasks, and a spoilt model's Brier over ${FOUND_OUT_WITHIN}`;
  return {
    table: { title, columns: ['Stream', 'Same name', 'Newcomer', 'Heir', 'Bad newcomer', 'Bad heir'], rows },
    checks,
  };
}

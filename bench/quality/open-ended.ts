// Sentences, programs and extractions, from a cold start.
import { type LoggedTask, methodNamed, replay, revealAll, revealReviewed, squaredError } from '#core';
import { atLeast, atMost, type Findings, mean, seeds } from './findings';
import { bestModelOf, type Logs, mixed, modelAlone, type StreamName, tasksIn, withFreshIds } from './streams';

const SEEDS = seeds(10);
const GATE_SEEDS = seeds(20);

interface Scores {
  accuracy: number;
  /** Of `probability`, or of `calibrated` for MARGIN, which has no other. */
  brier: number;
}

function scoresOf(tasks: readonly LoggedTask[], method: 'joint' | 'margin' = 'joint'): Scores {
  const [right, errors]: number[][] = [[], []];
  for (const seed of SEEDS)
    replay(methodNamed(method), mixed(tasks, seed), {
      feedback: revealAll,
      onTask(_, { grades }, decision) {
        const { selected, probability, calibrated } = decision();
        if (grades[selected] !== null) right.push(Number(grades[selected]));
        grades.forEach(
          (grade, index) =>
            grade !== null && errors.push(squaredError((probability ?? calibrated)[index], grade)),
        );
      },
    });
  return { accuracy: 100 * mean(right), brier: mean(errors) };
}

/** In percent, with the abstentions and a tenth of the rest reviewed. */
function automationOf(tasks: readonly LoggedTask[], target: number): { shares: number[]; errors: number } {
  const runs = GATE_SEEDS.map((seed) => {
    const wrong: number[] = [];
    replay(methodNamed('joint'), withFreshIds(mixed(tasks, seed), seed), {
      feedback: revealReviewed,
      policy: { maxErrorRate: target / 100, reviewRate: 0.1 },
      onTask: (_, { grades }, decision) =>
        decision().abstained || wrong.push(Number(!grades[decision().selected])),
    });
    return wrong;
  });
  return { shares: runs.map(({ length }) => (100 * length) / tasks.length), errors: 100 * mean(runs.flat()) };
}

const withoutSignals = (tasks: readonly LoggedTask[]): LoggedTask[] =>
  tasks.map((task) => ({
    ...task,
    candidates: task.candidates.map((each) => ({ ...each, signals: undefined })),
  }));

const COMPARED = ['sentences', 'programs', 'phrases', 'no-confidence', 'frontier', 'spread'] as const;

export function openEndedFindings(logs: Logs): Findings {
  const pairs = COMPARED.map((name) => ({
    name,
    equal: scoresOf(tasksIn(logs, name)),
    text: scoresOf(tasksIn(logs, `${name} as text`)),
  }));
  const fields = scoresOf(tasksIn(logs, 'extractions by field'));
  const cell = ({ accuracy, brier }: Scores): string => `${accuracy.toFixed(1)}, ${brier.toFixed(3)}`;
  const row = (label: string, tasks: LoggedTask[], ...own: Scores[]): { cells: string[] } => {
    const best = 100 * mean(modelAlone(tasks, bestModelOf(tasks)).map(({ grades }) => Number(grades[0])));
    return { cells: [label, best.toFixed(1), cell(scoresOf(tasks, 'margin')), ...own.map(cell)] };
  };
  const [bare, bareText] = (['programs', 'programs as text'] as const).map((name) =>
    withoutSignals(tasksIn(logs, name)),
  );
  const [sentences, ...others] = pairs;
  return {
    table: {
      title: `Open-ended answers: accuracy in percent, and Brier score. All graded, the mean of ${SEEDS.length} shuffles`,
      columns: ['Log', 'Best model', 'MARGIN', 'joint', 'joint as text'],
      rows: [
        ...pairs.map(({ name, equal, text }) => row(name, tasksIn(logs, name), equal, text)),
        row('programs, without the judge', bare, scoresOf(bare), scoresOf(bareText)),
        row('extractions, whole', tasksIn(logs, 'extractions'), scoresOf(tasksIn(logs, 'extractions'))),
        row('extractions by field', tasksIn(logs, 'extractions by field'), fields),
      ],
    },
    checks: [
      atLeast('sentences as text: accuracy', sentences.text.accuracy, 85.2),
      atMost('sentences as text: Brier score', sentences.text.brier, 0.122),
      ...others.flatMap(({ name, equal, text }) => [
        atMost(`${name} as text: accuracy lost`, equal.accuracy - text.accuracy, 0.5, 2),
        atMost(`${name} as text: Brier score lost`, text.brier - equal.brier, 0.003),
      ]),
      atLeast('extractions by field: accuracy', fields.accuracy, 73.5),
    ],
  };
}

const GATED: { name: StreamName; target: number; least?: number }[] = [
  { name: 'sentences', target: 5 },
  { name: 'sentences as text', target: 5, least: 45 },
  { name: 'extractions', target: 10 },
  { name: 'extractions by field', target: 10, least: 22 },
];

export function openEndedGateFindings(logs: Logs): Findings {
  const results = GATED.map((each) => ({ ...each, ...automationOf(tasksIn(logs, each.name), each.target) }));
  return {
    table: {
      title: `Open-ended answers under an error target, in percent. Abstentions and a tenth reviewed, ${GATE_SEEDS.length} runs`,
      columns: ['Log', 'Target', 'Accepted', 'Range', 'Wrong among them'],
      rows: results.map(({ name, target, shares, errors }) => ({
        cells: [
          name,
          `${target}`,
          mean(shares).toFixed(1),
          `${Math.min(...shares).toFixed(0)} to ${Math.max(...shares).toFixed(0)}`,
          errors.toFixed(2),
        ],
      })),
    },
    checks: results.flatMap(({ name, target, least, shares, errors }) =>
      least === undefined
        ? []
        : [
            atLeast(`${name}: share accepted`, mean(shares), least),
            atMost(`${name}: errors`, errors, target + 0.4, 2),
          ],
    ),
  };
}

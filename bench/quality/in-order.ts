// The joint method's targets on real logs in their own order, measured with the backtest's own replay.
import {
  backtest,
  type BacktestMethod,
  type BacktestOptions,
  type Log,
  type Summary,
} from '#offline/backtest';
import type { Table } from '#offline/report';
import { type Check, type Findings, mean } from './findings';
import { type Logs, STREAM_NAMES, type StreamName } from './streams';

/** Each stream's limits for `probability`. The Brier limits are the scores of a first, simpler joint method. */
const STREAMS = {
  frontier: { brier: 0.0602, ece: 0.025 },
  spread: { brier: 0.0933, ece: 0.015 },
  'one-strong': { brier: 0.0769, ece: 0.015 },
  equals: { brier: 0.145, ece: 0.015 },
  'no-answers': { brier: 0.1828, ece: 0.015 },
};

type Shifts = Partial<Record<StreamName, string[]>>;

const SHIFTS: Shifts = {
  frontier: ['sciq:lsat_ar', 'lsat_ar:sat_en', 'sciq:boolq'],
  spread: ['biology:law', 'law:math', 'math:engineering'],
  'no-answers': ['arc:truthfulqa'],
};

/** No target is set on these. They show how far the figures above carry over. */
const OTHER_SHIFTS: Shifts = {
  frontier: ['boolq:lsat_ar', 'sat_en:boolq'],
  'one-strong': ['psychology:chemistry'],
  equals: ['law:economics', 'health:history'],
  'no-answers': ['truthfulqa:hellaswag', 'mmlu:arc'],
};

/** In points of accuracy. */
const MOST_BELOW_BEST = 0.5;
const LEAST_ABOVE_MARGIN = 3.7;
const MOST_LOST_TO_FEEDBACK = 1;
const MOST_OF_MARGINS_ECE = 0.75;

function summaryOf(log: Log, options: BacktestOptions): Summary {
  return backtest(log, { method: 'joint', against: ['margin'], breakdown: false, ...options }).summary;
}

/** A figure that is missing is NaN, which meets no target. */
function accuracyOf({ methods }: Summary, method: BacktestMethod): number {
  return 100 * (methods[method]?.accuracy ?? NaN);
}

export function streamFindings(logs: Logs): Findings {
  const rows: Table['rows'] = [];
  const checks: Check[] = [];
  const leads: number[] = [];
  for (const name of Object.keys(STREAMS) as (keyof typeof STREAMS)[]) {
    const log = logs.get(name)!;
    const full = summaryOf(log, { against: ['majority', 'best-single', 'margin'] });
    const rivals = (['majority', 'best-single', 'margin'] as const).map((rival) => accuracyOf(full, rival));
    // A log with no answers has no majority.
    const best = Math.max(...rivals.filter(Number.isFinite));
    const joint = accuracyOf(full, 'joint');
    const chosenOnly = summaryOf(log, { feedback: 'chosen', against: [] });
    const chosen = accuracyOf(chosenOnly, 'joint');
    const delayed = accuracyOf(summaryOf(log, { delay: 100, against: [] }), 'joint');
    const brier = full.methods.joint?.probability?.brier ?? NaN;
    const ece = full.methods.joint?.probability?.ece ?? NaN;
    leads.push(joint - accuracyOf(full, 'margin'));

    const accuracies = [...rivals, joint, chosen, delayed].map((accuracy) =>
      Number.isNaN(accuracy) ? '' : accuracy.toFixed(2),
    );
    const scores = [brier, ece, chosenOnly.methods.joint?.ece ?? NaN].map((score) => score.toFixed(4));
    rows.push({ cells: [name, ...accuracies, ...scores] });
    const check = (
      measure: string,
      figure: number,
      relation: Check['relation'],
      limit: number,
      digits = 2,
    ): void => {
      checks.push({ measure: `${name}: ${measure}`, figure, relation, limit, digits });
    };
    check('accuracy', joint, '≥', best - MOST_BELOW_BEST);
    check('points from full feedback, chosen only', Math.abs(joint - chosen), '≤', MOST_LOST_TO_FEEDBACK);
    check('points from full feedback, delay 100', Math.abs(joint - delayed), '≤', MOST_LOST_TO_FEEDBACK);
    check('Brier of probability', brier, '≤', STREAMS[name].brier, 4);
    check('ECE of probability', ece, '≤', STREAMS[name].ece, 4);
  }
  checks.push({
    measure: 'mean points above MARGIN',
    figure: mean(leads),
    relation: '≥',
    limit: LEAST_ABOVE_MARGIN,
    digits: 2,
  });
  const columns = [
    'Stream',
    'Majority',
    'Best single',
    'MARGIN',
    'Joint',
    'Chosen only',
    'Delay 100',
    'Brier',
    'ECE',
    'Calibrated ECE, chosen only',
  ];
  return {
    table: { title: "Selection accuracy (%), and the scores of joint's probability", columns, rows },
    checks,
  };
}

/** The logs prefix MMLU-Pro's subjects with the benchmark's name. */
function workloadNamed({ workloads }: Log, name: string): string {
  return workloads.find((workload) => workload === `mmlu_pro_${name}`) ?? name;
}

function measureShifts(
  logs: Logs,
  shifts: Shifts,
  title: string,
  hideLabels = false,
): { table: Table; means: number[] } {
  const results = STREAM_NAMES.map((name) => [name, logs.get(name)!] as const).flatMap(([name, log]) =>
    (shifts[name] ?? []).map((pair) => {
      const [source, target] = pair.split(':').map((workload) => workloadNamed(log, workload));
      const { margin, joint } = summaryOf(log, { shift: { source, target }, hideLabels }).methods;
      const figures = [margin?.ece, joint?.ece, margin?.brier, joint?.brier].map((figure) => figure ?? NaN);
      return { label: `${name} ${pair}`, figures };
    }),
  );
  const columns = ['MARGIN ECE', 'Joint ECE', 'MARGIN Brier', 'Joint Brier'];
  const means = columns.map((_, column) => mean(results.map(({ figures }) => figures[column])));
  return {
    table: {
      title,
      columns: ['Shift', ...columns],
      rows: [...results, { label: 'mean', figures: means }].map(({ label, figures }) => ({
        cells: [label, ...figures.map((figure) => figure.toFixed(4))],
      })),
    },
    means,
  };
}

export function otherShiftFindings(logs: Logs): Findings {
  return { table: measureShifts(logs, OTHER_SHIFTS, 'Other shifts, with no target').table, checks: [] };
}

export function shiftFindings(logs: Logs, hideLabels = false): Findings {
  const shifts = hideLabels ? 'shifts with no labels' : 'shifts';
  const { table, means } = measureShifts(
    logs,
    SHIFTS,
    `Calibrated confidence under the protocol's ${shifts}`,
    hideLabels,
  );
  const [marginEce, jointEce, marginBrier, jointBrier] = means;
  return {
    table,
    checks: [
      {
        measure: `${shifts}: mean ECE over MARGIN's`,
        figure: jointEce / marginEce,
        relation: '≤',
        limit: MOST_OF_MARGINS_ECE,
        digits: 3,
      },
      { measure: `${shifts}: mean Brier`, figure: jointBrier, relation: '<', limit: marginBrier, digits: 4 },
    ],
  };
}

// The summary as tables of text, which the terminal and the report both show.
import type { DriftDirection } from '#core';
import {
  counted,
  NO_FIGURE,
  percent,
  percentRange,
  points,
  pointsRange,
  printable,
  score,
  scoreRange,
  setting,
  type Table,
} from '#offline/report';
import { featuredTarget } from '../automation-verdict';
import { type BacktestMethod, correctsNothing } from '../method-names';
import type { GateResult } from '../score/automation';
import type { ConfidenceScores } from '../score/confidence-scores';
import type { Difference } from '../score/selection-scores';
import type { MethodScores, Summary } from '../summary';

function entriesOf({ methods }: Summary): [BacktestMethod, MethodScores][] {
  return Object.entries(methods) as [BacktestMethod, MethodScores][];
}

function gradesLearnt({ feedback, reviewRate }: Summary): string {
  if (feedback === 'all') return 'Every grade is learnt';
  if (feedback === 'chosen') return 'Only the grade of the selected answer is learnt';
  const sample = `review sample of ${setting(reviewRate!)}`;
  return feedback === 'review' ? `Each abstention, and a ${sample}, is graded` : `Only a ${sample} is graded`;
}

export function scopeOf(summary: Summary): string {
  const { tasks, predictions, delay, shift, history, budget } = summary;
  const parts = [
    `${summary.documents === null ? '' : `${counted(summary.documents, 'document')}, with each field as a task: `}${counted(tasks, 'task')}, ${counted(predictions, 'prediction')}.`,
    gradesLearnt(summary),
    delay === 0 ? 'straight after its task.' : `${counted(delay, 'task')} late.`,
  ];
  if (history) parts.push(`A history of ${counted(history, 'task')} is learnt first, and not scored.`);
  if (budget !== null) parts.push(`A cascade asks the models, with a budget of ${budget} a task.`);
  if (shift) {
    parts.push(
      `Shift from ${printable(shift.source)} to ${printable(shift.target)}, in ${shift.shuffles} shuffles; ` +
        `only the target's ${counted(shift.scoredTasks, 'task')} are scored.`,
    );
  }
  return parts.join(' ');
}

function finding({ conclusive, difference }: Difference, betterSign: 1 | -1): string {
  if (!conclusive) return 'inconclusive';
  return Math.sign(difference ?? 0) === betterSign ? 'better' : 'worse';
}

/** The gate sees only the sample, and the log knows better. */
function endingOf({ status, interval, isJudged }: GateResult, target: number): string {
  if (!isJudged) return 'cannot be judged';
  return interval !== null && interval[0] > target ? 'target missed' : status.replace('-', ' ');
}

export function automationTable(summary: Summary): Table {
  const { automation, tasks, history } = summary;
  const featured = featuredTarget(summary);
  return {
    title: `Automation under an error target (review rate ${setting(automation?.reviewRate ?? 0)})${summary.hasChoice && summary.budget === null ? ', asking every model' : ''}`,
    columns: [
      'Target',
      'Automated',
      'Wrong among them',
      '95% interval',
      'Tasks graded',
      'Share graded',
      'Gate at the end',
    ],
    endsInList: true,
    emphasis: 'the target that the summary at the top describes',
    rows: (automation?.targets ?? []).map((result) => ({
      cells: [
        setting(result.maxErrorRate),
        percent(result.acceptedShare),
        percent(result.errorRate),
        percentRange(result.interval),
        result.gradedTasks.toLocaleString('en-US'),
        percent(result.gradedTasks / (tasks - (history ?? 0))),
        endingOf(result, result.maxErrorRate),
      ],
      emphasised: result === featured,
    })),
  };
}

export function workloadAutomationTable(summary: Summary): Table {
  const { maxErrorRate = 0, workloads = [] } = featuredTarget(summary) ?? {};
  const scope = summary.errorTargetScope === 'pool' ? 'over all of them' : 'within each';
  return {
    title: `Automation by workload (a target of ${setting(maxErrorRate)}, held ${scope})`,
    columns: ['Workload', 'Tasks', 'Automated', 'Wrong among them', '95% interval', 'Gate at the end'],
    endsInList: true,
    rows: workloads.map((result) => ({
      cells: [
        result.workload ?? 'none',
        result.tasks.toLocaleString('en-US'),
        percent(result.acceptedShare),
        percent(result.errorRate),
        percentRange(result.interval),
        endingOf(result, maxErrorRate),
      ],
    })),
  };
}

export function selectionTable(summary: Summary): Table {
  const { method, hasChoice } = summary;
  return {
    title: 'Selection',
    emphasis: `${method}, the method under test`,
    columns: ['Method', 'Accuracy', '95% interval', `Lead of ${method}`, '95% interval', `${method} is`],
    rows: (hasChoice ? entriesOf(summary) : []).map(([name, { accuracy, intervals }]) => {
      const lead = summary.comparisons.find(({ against }) => against === name)?.accuracy;
      const compared = lead
        ? [points(lead.difference), pointsRange(lead.interval), finding(lead, 1)]
        : ['', '', ''];
      return {
        cells: [name, percent(accuracy), percentRange(intervals.accuracy), ...compared],
        emphasised: name === method,
      };
    }),
  };
}

export function confidenceTable(summary: Summary): Table {
  const cellsOf = (scores: ConfidenceScores): string[] => [
    score(scores.brier),
    scoreRange(scores.intervals.brier),
    score(scores.logLoss),
    score(scores.ece),
    scoreRange(scores.intervals.ece),
    score(scores.eceEqualMass),
    score(scores.noiseFloor),
    ...(summary.hasChoice ? [percent(scores.pairwiseResolution)] : []),
  ];
  return {
    title: 'Confidence',
    emphasis: `${summary.method}, the method under test`,
    columns: [
      'Method',
      'Brier',
      '95% interval',
      'Log loss',
      'ECE',
      '95% interval',
      'Eq. mass',
      'Floor',
      ...(summary.hasChoice ? ['Pairwise'] : []),
    ],
    rows: entriesOf(summary)
      .filter(([name]) => !correctsNothing(name))
      .flatMap(([name, scores]) => {
        const emphasised = name === summary.method;
        const rows = [{ cells: [name, ...cellsOf(scores)], emphasised }];
        if (scores.probability)
          rows.push({ cells: [`${name} probability`, ...cellsOf(scores.probability)], emphasised });
        return rows;
      }),
  };
}

/** The shift protocol scores each task many times, so its counts would overstate the number of grades. */
function countHeading(shift: Summary['shift']): string {
  return shift ? 'Scorings' : 'Graded';
}

function change(before: number | null | undefined, after: number | null): string {
  return after === null ? NO_FIGURE : `${before?.toFixed(3) ?? NO_FIGURE} → ${after.toFixed(3)}`;
}

export function modelTable({ methods, method, bestSingleModel, shift }: Summary): Table {
  return {
    title: `By model (stated → calibrated by ${method})`,
    emphasis: 'the best single model',
    columns: ['Model', countHeading(shift), 'Right', 'Stated', 'Brier', 'ECE', 'Floor'],
    rows: (methods[method]?.models ?? []).map((own, index) => {
      const stated = methods.raw?.models[index];
      return {
        cells: [
          own.model,
          own.graded.toLocaleString('en-US'),
          percent(own.accuracy),
          percent(stated?.meanConfidence ?? null),
          change(stated?.brier, own.brier),
          change(stated?.ece, own.ece),
          own.noiseFloor?.toFixed(3) ?? NO_FIGURE,
        ],
        emphasised: own.model === bestSingleModel,
      };
    }),
  };
}

export function workloadTable(summary: Summary): Table {
  const { methods, method, hasChoice } = summary;
  const names = hasChoice ? ['raw', 'best-single', 'margin', method] : [method];
  const shown = entriesOf(summary).filter(([name]) => names.includes(name));
  return {
    title: `By workload (accuracy, and stated → calibrated by ${method})`,
    columns: [
      'Workload',
      countHeading(summary.shift),
      ...shown.map(([name]) => (hasChoice ? name : 'Right')),
      'Brier',
      'ECE',
      'Floor',
    ],
    rows: (methods[method]?.workloads ?? []).map((own, index) => ({
      cells: [
        own.workload,
        own.graded.toLocaleString('en-US'),
        ...shown.map(([, scores]) => percent(scores.workloads[index].accuracy)),
        change(methods.raw?.workloads[index].brier, own.brier),
        change(methods.raw?.workloads[index].ece, own.ece),
        own.noiseFloor?.toFixed(3) ?? NO_FIGURE,
      ],
    })),
  };
}

export function signalTable({ signals }: Summary): Table {
  return {
    title: 'Signals',
    columns: ['Signal', 'Graded', 'Brier score lowered by'],
    rows: (signals ?? []).map(({ name, samples, brierReduction }) => ({
      cells: [name, samples.toLocaleString('en-US'), percent(brierReduction)],
    })),
  };
}

const ALARMS_LISTED = 50;

/** A direction is relative: a model that has turned "underconfident" may only be less overconfident. */
export function howOften(direction: DriftDirection): string {
  return direction === 'overconfident' ? 'less often' : 'more often';
}

export function driftTable({ driftAlarms }: Summary): Table {
  const alarms = driftAlarms ?? [];
  const part = alarms.length > ALARMS_LISTED ? ` (the latest ${ALARMS_LISTED} of ${alarms.length})` : '';
  return {
    title: `Drift alarms${part}`,
    columns: ['Task', 'Number', 'Workload', 'Scope', 'Now right', 'Models'],
    endsInList: true,
    rows: alarms
      .slice(-ALARMS_LISTED)
      .map(({ taskId, task, workloads, scope, direction, models, basis }) => ({
        cells: [
          taskId,
          task.toLocaleString('en-US'),
          workloads.join(', '),
          scope,
          basis === 'grades' ? howOften(direction) : `unknown: its ${basis} changed`,
          (models.length > 1 ? `${models.length}: ` : '') + models.join(', '),
        ],
      })),
  };
}

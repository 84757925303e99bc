import { calibrationError, noiseFloor } from '#core';
import {
  type Axis,
  type BinSums,
  type ChartSpec,
  type Point,
  reliabilityChart,
  type Series,
  type Tone,
} from '#offline/charts';
import { printable } from '#offline/report';
import type { Backtest } from '../backtest';
import { NONE } from '../log/log';
import { correctsNothing } from '../method-names';
import { howOften } from '../output/tables';
import type { Stream } from '../replay/stream';
import { binsOf } from '../score/confidence-scores';
import { coverageCurve } from '../score/coverage';
import { modelSlices, type Slice, wholeSlice } from '../score/slice';
import { gateStretches, meanByEase, windowsOf } from './curves';

const MAX_MARKS = 30;
const SHARE: Omit<Axis, 'label'> = { format: 'percent', min: 0, max: 1 };

interface Column {
  label: string;
  tone: Tone;
  values: Float64Array;
}

function columnsOf({ runs, summary: { method } }: Backtest, tones: readonly Tone[]): Column[] {
  const corrects = method !== 'raw' && !correctsNothing(method);
  const columns: [string, Tone, Float64Array | null | undefined][] = [
    ['stated', 'stated', runs.get('raw')?.calibrated],
    ['margin', 'comparison', method === 'margin' ? null : runs.get('margin')?.calibrated],
    ['calibrated', 'calibrated', corrects ? runs.get(method)?.calibrated : null],
    ['probability', 'probability', runs.get(method)?.probability],
  ];
  return columns.flatMap(([label, tone, values]) =>
    values && tones.includes(tone) && values.some((value) => !Number.isNaN(value))
      ? [{ label, tone, values }]
      : [],
  );
}

/** The bins, scaled so that a task counts once however often the shift protocol scores it. */
function distinctBins(stream: Stream, slice: Slice, values: Float64Array): BinSums[] {
  const repeats = slice.steps.length / slice.taskCount;
  return binsOf(stream, slice, values).map(({ count, confidenceSum, correctSum }) => ({
    count: count / repeats,
    confidenceSum: confidenceSum / repeats,
    correctSum: correctSum / repeats,
  }));
}

function reliabilityOf(result: Backtest, title: string, slice: Slice, tones: readonly Tone[]): ChartSpec {
  return reliabilityChart(
    title,
    columnsOf(result, tones).map(({ values, ...rest }) => ({
      ...rest,
      bins: distinctBins(result.stream, slice, values),
    })),
  );
}

export function poolReliability(result: Backtest): ChartSpec {
  const tones: Tone[] = ['stated', 'calibrated', 'probability'];
  return reliabilityOf(result, 'Reliability, all models', wholeSlice(result.stream), tones);
}

export function modelReliability(result: Backtest): ChartSpec[] {
  return modelSlices(result.stream).map((slice) =>
    reliabilityOf(result, printable(slice.name), slice, ['stated', 'calibrated']),
  );
}

/** Where each workload begins. None if they are interleaved, when the marks would be a blur. */
function workloadMarks({ log, taskOfStep }: Stream): ChartSpec['marks'] {
  const marks: NonNullable<ChartSpec['marks']> = [];
  let latest = NONE;
  for (let step = 0; step < taskOfStep.length && marks.length <= MAX_MARKS; step++) {
    const workload = log.taskWorkload[taskOfStep[step]];
    if (workload === latest || workload === NONE) continue;
    marks.push({ x: step, label: printable(log.workloads[workload], 30) });
    latest = workload;
  }
  return marks.length > 1 && marks.length <= MAX_MARKS ? marks : [];
}

function taskAxisLabel({ history }: Stream): string {
  return history > 0 ? 'Tasks since the history' : 'Task';
}

export function errorAlongStream(result: Backtest): ChartSpec {
  const { stream, summary } = result;
  const { log, taskOfStep } = stream;
  const columns = columnsOf(result, ['stated', 'comparison', 'calibrated']);
  const windows = columns.map(({ values }) => windowsOf(stream, values));
  const pointsOf = (column: number, measure: typeof calibrationError): Point[] =>
    windows[column].flatMap(({ position, firstStep, bins }) => {
      const y = measure(bins);
      const workload = log.taskWorkload[taskOfStep[firstStep]];
      const note = workload === NONE ? undefined : printable(log.workloads[workload], 60);
      return y === null ? [] : [{ x: position, y, note }];
    });
  const series = columns.map(({ label, tone }, column) => ({
    label: tone === 'calibrated' ? summary.method : label,
    tone,
    points: pointsOf(column, calibrationError),
  }));
  return {
    title: summary.shift ? 'ECE after the shift' : 'ECE along the stream',
    description: 'The expected calibration error of consecutive stretches of tasks, with its noise floor.',
    x: {
      label: summary.shift ? 'Tasks since the shift' : taskAxisLabel(stream),
      format: 'count',
      min: 0,
      max: taskOfStep.length / stream.episodes.length,
    },
    y: { label: 'ECE', format: 'decimal', min: 0 },
    marks: workloadMarks(stream),
    series: [
      ...series,
      {
        label: 'noise floor',
        tone: 'reference',
        points: columns.length > 0 ? pointsOf(columns.length - 1, noiseFloor) : [],
      },
    ],
  };
}

export function driftAlongStream({ stream, summary, runs }: Backtest): ChartSpec {
  const points = windowsOf(stream, runs.get('raw')!.calibrated).flatMap(({ position, bins }) => {
    const count = bins.reduce((sum, bin) => sum + bin.count, 0);
    const gap = bins.reduce((sum, bin) => sum + bin.confidenceSum - bin.correctSum, 0);
    return count === 0 ? [] : [{ x: position, y: gap / count }];
  });
  return {
    title: 'Overconfidence along the stream',
    description: 'Stated confidence less accuracy in consecutive stretches of tasks, with the drift alarms.',
    x: { label: taskAxisLabel(stream), format: 'count', min: 0, max: stream.taskOfStep.length },
    y: { label: 'Stated less right', format: 'percent' },
    marks: summary.driftAlarms?.map(({ task, direction, basis }) => ({
      x: task - stream.history,
      label: basis === 'grades' ? `right ${howOften(direction)}` : `a change of ${basis}`,
      shortLabel: 'drift',
      alarm: true,
    })),
    series: [{ label: 'stated', tone: 'stated', points }],
  };
}

export function gateAlongStream({ stream, summary, runs }: Backtest): ChartSpec {
  const stretches = gateStretches(runs.get(summary.method)!);
  const length = stream.taskOfStep.length;
  const errors = stretches.flatMap(({ position: x, errorRate: y }) => (y === null ? [] : [{ x, y }]));
  return {
    title: 'The gate along the stream',
    description:
      'The share of tasks that is automated, and its error rate, in consecutive stretches of tasks.',
    x: { label: taskAxisLabel(stream), format: 'count', min: 0, max: length },
    y: { label: 'Share', ...SHARE },
    marks: workloadMarks(stream),
    series: [
      {
        label: 'automated',
        tone: 'probability',
        points: stretches.map(({ position: x, acceptedShare: y }) => ({ x, y })),
      },
      { label: 'wrong among them', tone: 'actual', points: errors },
      {
        label: 'target',
        tone: 'reference',
        points: [0, length].map((x) => ({ x, y: summary.maxErrorRate! })),
      },
    ],
  };
}

export function accuracyAgainstCoverage({ stream, runs, summary: { method } }: Backtest): ChartSpec {
  const series = [...runs].map(([name, run]): Series => {
    const own = run.probability ? 'probability' : 'calibrated';
    const tone = name === 'raw' ? 'stated' : name === method ? own : 'comparison';
    const points = coverageCurve(stream, run).map(({ threshold, acceptedShare, errorRate }) => ({
      x: acceptedShare,
      y: 1 - errorRate,
      note: threshold === null ? undefined : `minProbability ${threshold.toFixed(3)}`,
    }));
    return { label: name, tone, points };
  });
  return {
    title: 'Accuracy against coverage',
    description:
      'The accuracy of the selections that each method is surest of, against their share of all tasks.',
    x: { label: 'Tasks answered', ...SHARE },
    y: { label: 'Right', format: 'percent', max: 1 },
    series,
  };
}

export function hardEasyEffect(result: Backtest): ChartSpec {
  const { stream } = result;
  return {
    title: 'The hard-easy effect',
    description: 'Mean confidence and the share of right answers, from the hardest tasks to the easiest.',
    x: { label: 'Other models right (hard to easy)', ...SHARE },
    y: { label: 'Mean', ...SHARE },
    series: [
      ...columnsOf(result, ['stated', 'calibrated', 'probability']).map(({ values, ...rest }) => ({
        ...rest,
        points: meanByEase(stream, values),
      })),
      { label: 'right', tone: 'actual', points: meanByEase(stream, stream.gradeOfSlot) },
    ],
  };
}

import { UsageError } from '#api';
import {
  backtest,
  type Log,
  ONLINE_METHODS,
  type OnlineMethod,
  reportOf,
  type Scenario,
  scenarioOf,
  settingsText,
  type Shift,
  summaryText,
  traceOf,
} from '#offline/backtest';
import { quoted } from '#offline/report';
import { loadLog } from '../load-log';
import type { LogFlags } from '../log-options';
import { checkOutput, writeOutput } from '../output-files';
import { Progress } from '../progress';
import { checkPool } from '../remote/options';

export interface BacktestFlags extends LogFlags {
  method?: string;
  feedback?: Scenario['feedback'];
  delay: number;
  history?: number;
  maxError?: number;
  scope?: Scenario['errorTargetScope'];
  reviewRate?: number;
  budget?: number;
  personCost?: number;
  settings?: string;
  pool: string;
  sweep: boolean;
  shift?: string;
  json?: true;
  trace?: string;
  report?: string;
}

function methodOf(flag: string): OnlineMethod {
  const method = ONLINE_METHODS.find((name) => name === flag.toLowerCase());
  if (!method)
    throw new UsageError(`--method ${quoted(flag)} should be one of: ${ONLINE_METHODS.join(', ')}.`);
  return method;
}

/** Every way to cut A:B in two, since a workload's name may hold a colon of its own. */
function readingsOfShift(flag: string): Shift[] {
  const readings = [...flag.matchAll(/(?<=.):(?=.)/g)].map(({ index }) => ({
    source: flag.slice(0, index),
    target: flag.slice(index + 1),
  }));
  if (readings.length === 0)
    throw new UsageError(`--shift ${quoted(flag)} should name two workloads, as A:B.`);
  return readings;
}

function shiftIn({ workloads }: Log, readings: readonly Shift[]): Shift {
  return (
    readings.find(({ source, target }) => workloads.includes(source) && workloads.includes(target)) ??
    readings[0]
  );
}

export async function runBacktest(files: readonly string[], flags: BacktestFlags): Promise<void> {
  const { trace, report, settings, personCost, pool } = flags;
  checkPool(pool);
  const method = flags.method === undefined ? undefined : methodOf(flags.method);
  const {
    feedback,
    delay,
    history,
    maxError: maxErrorRate,
    scope: errorTargetScope,
    reviewRate,
    budget,
  } = flags;
  const scenario = scenarioOf({
    method,
    feedback,
    delay,
    history,
    maxErrorRate,
    errorTargetScope,
    reviewRate,
    budget,
  });
  const shifts = flags.shift === undefined ? undefined : readingsOfShift(flags.shift);
  if (trace !== undefined) checkOutput('--trace', trace, files);
  if (report !== undefined) checkOutput('--report', report, trace === undefined ? files : [...files, trace]);
  if (settings !== undefined) checkOutput('--settings', settings, [...files, trace ?? '', report ?? '']);
  if ((settings ?? personCost) !== undefined && (method ?? 'joint') !== 'joint')
    throw new UsageError(
      `Settings are recommended only for joint, since ${method} cannot hold an error target.`,
    );
  const log = await loadLog(files, flags);

  const progress = new Progress('Replaying', 1);
  let result;
  try {
    result = backtest(log, {
      method,
      against: method && ['margin'],
      ...scenario,
      sweep: flags.sweep,
      decide: flags.sweep,
      personCost,
      match: flags.match,
      shift: shifts && shiftIn(log, shifts),
      onProgress: (share) => progress.advance(share),
    });
  } finally {
    progress.stop();
  }

  const { summary } = result;
  for (const note of summary.notes.slice(log.notes.length)) console.error(`Note: ${note}`);
  if (trace !== undefined) await writeOutput(trace, traceOf(result));
  if (report !== undefined) await writeOutput(report, [reportOf(result, pool)]);
  console.log(flags.json ? JSON.stringify(summary, null, 2) : summaryText(summary, pool));
  if (settings === undefined) return;
  const text = summary.decision && settingsText(summary.decision, pool);
  if (!text) throw new Error('No settings are recommended for this log, so none were written.');
  await writeOutput(settings, [text]);
}

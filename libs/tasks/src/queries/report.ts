// A period's figures from the daily counts, and whether they show that the error target held.
import type { PeriodFigures, PoolReport, ReportQuery } from '#api';
import { compareCodePoints, designEffect, groupBy, noPairs, type Proportion, proportionOf } from '#core';
import { poolKey, type PoolName } from '#formats';
import { addCounts, type Counts, DAY_MS, dayCodec, dayOf, daysCodec, noCounts } from '../storage/days';
import { load, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { poolCodec } from '../storage/pool-record';
import type { StateView } from './look-ups';
import { isoTime, percent } from './wording';

/** As in the gate, up to a fifth of the sample may go without a grade. */
const LEAST_REVIEWED = 0.8;
/** A few answers may be accepted while a target is being set. */
const LEAST_COVERED = 0.99;

const dateOf = (day: number | undefined): string | null =>
  day === undefined ? null : isoTime(day * DAY_MS).slice(0, 10);

/** The reviews count for less than their number where their weights differ, and more so if the errors weigh most. */
function errorRateOf(counts: Counts): Proportion | null {
  const { weight, weightSquared, errorWeight, errorWeightSquared, errors } = counts;
  if (weight === 0) return null;
  const rate = errors === 0 ? 0 : Math.min(1, errorWeight / weight);
  const variance = (errorWeightSquared * (1 - 2 * rate) + weightSquared * rate * rate) / (weight * weight);
  const byVariance = rate > 0 && rate < 1 && variance > 0 ? (rate * (1 - rate)) / variance : Infinity;
  return proportionOf(
    rate,
    Math.min((weight * weight) / weightSquared, byVariance) / designEffect(counts, rate, weightSquared),
  );
}

function verdictOn(
  counts: Counts,
  errorRate: Proportion | null,
  target: number | null,
): Pick<PeriodFigures, 'verdict' | 'reason'> {
  const { accepted, targeted, drawnFrom, sampled, reviewed, errors } = counts;
  const notShown = (reason: string) => ({ verdict: 'not shown', reason }) as const;
  if (accepted === 0) return notShown('No answer was accepted.');
  if (target === null) return notShown('There was no error target.');
  if (Math.min(targeted, drawnFrom) < LEAST_COVERED * accepted)
    return notShown(
      `${percent(1 - Math.min(targeted, drawnFrom) / accepted)} of the answers were accepted with no error target.`,
    );
  if (!errorRate) return notShown('No accepted answer was reviewed.');
  const missed = {
    verdict: 'missed',
    reason: `The error rate is above ${percent(target)} beyond doubt.`,
  } as const;
  if (reviewed < LEAST_REVIEWED * sampled) {
    // It is missed even if every answer that nobody reviewed was right.
    if (proportionOf(errors / sampled, sampled).low > target) return missed;
    return notShown(`Only ${percent(reviewed / sampled)} of the sample was reviewed.`);
  }
  if (errorRate.low > target) return missed;
  if (errorRate.high <= target)
    return { verdict: 'met', reason: `The error rate is within ${percent(target)} beyond doubt.` };
  return notShown(
    `The error rate is too near ${percent(target)} for these reviews to tell which side it is on.`,
  );
}

function figuresOf(counts: Counts): PeriodFigures {
  const { served, accepted, asked, done, overdue, sampled, reviewed, errors, targeted, allowed, spend } =
    counts;
  const errorRate = errorRateOf(counts);
  const maxErrorRate = targeted > 0 ? Number((allowed / targeted).toPrecision(8)) : null;
  return {
    served,
    accepted,
    acceptedShare: served > 0 ? accepted / served : null,
    reviewsAsked: asked,
    reviewsDone: done,
    reviewsOverdue: overdue,
    reviewedShare: sampled > 0 ? Math.min(1, reviewed / sampled) : null,
    errors,
    errorRate,
    maxErrorRate,
    spend,
    ...verdictOn(counts, errorRate, maxErrorRate),
  };
}

function totalOf(rows: readonly [string, Counts][]): Counts {
  const total = noCounts();
  for (const [, counts] of rows) addCounts(total, counts);
  return total;
}

/** The whole has not met its targets if a workload has missed one of its own. */
function byWorkload(rows: readonly [string, Counts][]): PeriodFigures & Pick<PoolReport, 'workloads'> {
  const whole = figuresOf(totalOf(rows));
  const workloads = [...groupBy(rows, ([name]) => name)]
    .sort(([a], [b]) => compareCodePoints(a, b))
    .map(([name, own]) => {
      const counts = { ...totalOf(own), ...noPairs() };
      const figures = figuresOf(counts);
      if (
        figures.verdict === 'missed' &&
        counts.heldAlone >= counts.accepted / 2 &&
        whole.verdict !== 'missed'
      )
        Object.assign(whole, {
          verdict: 'missed',
          reason: `The workload ${JSON.stringify(name)} missed its own target.`,
        });
      return { workload: name === '' ? null : name, ...figures };
    });
  return { ...whole, workloads };
}

export function* lookUpReport(
  { entries, isBehind }: StateView,
  name: PoolName,
  query: ReportQuery,
): Step<PoolReport | undefined> {
  const key = poolKey(name);
  yield* load(entries, [KEYS.pool(key), KEYS.days(key)]);
  if (entries.find(KEYS.pool(key), poolCodec)?.isDormant !== false) return undefined;
  const kept = entries.find(KEYS.days(key), daysCodec) ?? [];
  const from = query.from === undefined ? kept.at(0) : dayOf(Date.parse(query.from));
  const to = query.to === undefined ? kept.at(-1) : dayOf(Date.parse(query.to));
  const numbers = kept.filter((day) => from! <= day && day <= to!);
  yield* load(
    entries,
    numbers.map((day) => KEYS.day(key, day)),
  );
  const days = numbers.map((day) => entries.get(KEYS.day(key, day), dayCodec));
  return {
    degraded: isBehind,
    pool: name.pool,
    from: dateOf(from),
    to: dateOf(to),
    countedSince: dateOf(kept.at(0)),
    ...byWorkload(days.flatMap(({ workloads }) => [...workloads])),
    days: days.map(({ workloads, settings }, index) => ({
      date: dateOf(numbers[index])!,
      ...byWorkload([...workloads]),
      settings: settings.map((each) => ({ ...each, from: isoTime(each.from) })),
    })),
  };
}

// Counts each fact on the day of its task's selection, however late it comes.
import { addPairs, type Gated, MAX_WORKLOADS, noPairs, ownTargetOf, type Reviewed, targetOf } from '#core';
import type { PoolSettings } from '#core/schema';
import type { EventContext } from '../event-context';
import type { Served } from '../life/facts';
import type { Task } from '../life/task';
import {
  addCounts,
  type Counts,
  type Day,
  dayCodec,
  dayOf,
  DAYS_KEPT,
  daysCodec,
  noCounts,
  policy,
} from '../storage/days';
import { load, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import type { Pool } from '../storage/pool';

const MOST_SETTINGS_IN_A_DAY = 8;
const POLICY = policy.keyof().options;

/** It is about to change. */
function* useDay({ key, entries, days }: Pool, number: number): Step<Day> {
  const isNew = !days.includes(number);
  if (isNew) {
    days.splice(days.findLastIndex((each) => each < number) + 1, 0, number);
    entries.put(KEYS.days(key), days, daysCodec);
  } else yield* load(entries, [KEYS.day(key, number)]);
  const day = isNew ? { workloads: new Map(), settings: [] } : entries.get(KEYS.day(key, number), dayCodec);
  entries.put(KEYS.day(key, number), day, dayCodec);
  return day;
}

function dropDays({ key, entries, days }: Pool, start: number, count: number): void {
  for (const number of days.splice(start, count)) entries.delete(KEYS.day(key, number));
  if (count > 0) entries.put(KEYS.days(key), days, daysCodec);
}

function countsIn({ workloads }: Day, workload: string | null, { workloads: listed }: PoolSettings): Counts {
  const given = workload ?? '';
  const name = workloads.has(given) || workloads.size < MAX_WORKLOADS || listed.has(given) ? given : '';
  if (!workloads.has(name)) workloads.set(name, noCounts());
  return workloads.get(name)!;
}

/** Does nothing for a task whose selection was not counted, or whose day has gone. */
export function* countOnDay(pool: Pool, task: Task, terms: Partial<Counts>, sign = 1): Step {
  const number = dayOf(task.openedAt) + (task.countedAfterDays ?? NaN);
  if (pool.days.includes(number))
    addCounts(countsIn(yield* useDay(pool, number), task.workload, pool.record.settings), terms, sign);
}

function noteSettings({ settings: noted }: Day, settings: PoolSettings, from: number): void {
  const last = noted.at(-1);
  if (last && POLICY.every((name) => last[name] === settings[name])) return;
  const inForce = policy.parse(Object.fromEntries(POLICY.map((name) => [name, settings[name]])));
  noted[Math.min(noted.length, MOST_SETTINGS_IN_A_DAY - 1)] = { ...inForce, from };
}

function termsOfAccepted(
  settings: PoolSettings,
  workload: string | null,
  gated: Gated | null,
): Partial<Counts> {
  const target = targetOf(settings, workload);
  return {
    accepted: 1,
    drawnFrom: Number(gated !== null),
    sampled: Number(gated?.review === true),
    targeted: Number(target !== null),
    heldAlone: Number(ownTargetOf(settings, workload) !== null),
    allowed: target ?? 0,
  };
}

/** `gatedBefore` is as the task had it before this selection. */
export function* countServed(
  pool: Pool,
  task: Task,
  { selection, replaced }: Served,
  gatedBefore: Gated | null,
  { clock, trustedClock }: EventContext,
): Step {
  const { settings } = pool.record;
  const { workload, gated } = task;
  if (!replaced) {
    dropDays(pool, 0, pool.days.findLastIndex((each) => each < dayOf(trustedClock) - DAYS_KEPT) + 1);
    noteSettings(yield* useDay(pool, dayOf(clock)), settings, clock);
    task.countedAfterDays = dayOf(clock) - dayOf(task.openedAt);
  } else if (!replaced.abstained)
    yield* countOnDay(pool, task, termsOfAccepted(settings, workload, gatedBefore), -1);
  yield* countOnDay(pool, task, {
    served: Number(!replaced),
    asked: Number(gated?.review === true && !gatedBefore),
    ...(!selection.abstained && termsOfAccepted(settings, workload, gated)),
  });
}

export function* countReviewed(pool: Pool, task: Task, { correct, replaced, siblings }: Reviewed): Step {
  const { gated } = task;
  if (!gated?.review) return;
  const [isFirst, change] = [Number(replaced === null), Number(!correct) - Number(replaced === false)];
  const weight = 1 / gated.reviewRate;
  const ofAccepted = {
    ...{ reviewed: isFirst, weight: isFirst * weight, weightSquared: isFirst * (weight * weight) },
    ...{ errors: change, errorWeight: change * weight, errorWeightSquared: change * (weight * weight) },
    ...(siblings && addPairs(noPairs(), siblings, { reviewed: isFirst, wrong: change }, weight)),
  };
  yield* countOnDay(pool, task, { done: isFirst, ...(!gated.abstained && ofAccepted) });
}

/** Whatever a wrong clock has counted on a day to come is moved to today. */
export function* restampDays(pool: Pool, now: number): Step {
  const future = pool.days.filter((each) => each > dayOf(now));
  for (const number of future) {
    const [day, today] = [yield* useDay(pool, number), yield* useDay(pool, dayOf(now))];
    for (const [workload, counts] of day.workloads)
      addCounts(countsIn(today, workload, pool.record.settings), counts);
    noteSettings(today, pool.record.settings, now);
  }
  dropDays(pool, pool.days.length - future.length, future.length);
}

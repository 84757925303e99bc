// How the gate has moved, read from the tasks that the pool still keeps. Nothing is stored for it.
import type { PoolHistory } from '#api';
import { hasErrorTarget } from '#core';
import type { Step } from '../storage/entries';
import { type PoolTasks, slotsOf } from '../storage/queues';
import { isoTime } from './wording';
import { loadTasks } from './task-pages';

const STRETCH_LENGTHS = [25, 50, 100, 200];
const MOST_STRETCHES = 40;

export function* viewGateHistory(pool: PoolTasks): Step<PoolHistory['gate']> {
  const { settings, queues } = pool.record;
  if (!hasErrorTarget(settings) && settings.minProbability === 0) return [];
  const { first, next } = queues.live;
  const length =
    STRETCH_LENGTHS.find((each) => next - first <= each * MOST_STRETCHES) ?? STRETCH_LENGTHS.at(-1)!;
  // Whole stretches only: a read that moved on with every task might never find all its keys in a busy pool.
  const end = next - (next % length);
  const start = Math.max(length * Math.ceil(first / length), end - length * MOST_STRETCHES);
  if (start >= end) return [];
  const slots = yield* slotsOf(pool, 'live', start, end);
  const stretches = [];
  for (let at = 0; at < slots.length; at += length) {
    // The queues of release 1 do not say which tasks abstained.
    const queued = slots
      .slice(at, at + length)
      .flatMap((task) => (task && task.abstained !== null ? [task] : []));
    if (queued.length > 0) stretches.push({ tasks: start + at + length, queued, last: queued.at(-1)! });
  }
  const lastTasks = yield* loadTasks(
    pool,
    stretches.map(({ last }) => last),
  );
  return stretches.map(({ tasks, queued }, index) => ({
    at: isoTime(lastTasks[index].openedAt),
    tasks,
    abstainedShare: queued.filter(({ abstained }) => abstained).length / queued.length,
    threshold: lastTasks[index].selection?.threshold ?? null,
  }));
}

// All the work that waits for a person, in the order that helps the gate most: second opinions, since each counts as an
// error meanwhile, then the sample, then the other abstentions. The newest come first, since they tell most about now.
import { Refusal, type ReviewList, type ReviewListQuery } from '#api';
import { drawFor } from '#core';
import type { Step } from '../storage/entries';
import { awaitsAnswer, type PoolTasks, type Queued, type QueueName, slotsOf } from '../storage/queues';
import type { Task } from '../life/task';
import { isoTime } from './wording';
import { loadTasks, MOST_SLOTS_READ } from './task-pages';

const DEFAULT_LIMIT = 10;
/** Each reviewer gets this many of the next tasks in an order of their own, so that two seldom work on the same. */
const SHUFFLED_TOGETHER = 500;
const SLOTS_READ_TOGETHER = [1024, MOST_SLOTS_READ];

const TIERS = ['opinion', 'review', 'live', 'imported'] as const satisfies QueueName[];

/** The slots from `start` up to `end` of a tier are shuffled together, and those up to the rank `after` have been given. */
interface Place {
  tier: number;
  end: number;
  start?: number;
  after?: number;
}

interface Waiting {
  queued: Queued;
  slot: number;
  rank: number;
}

function placeAt(cursor: string | undefined): Place {
  if (cursor === undefined) return { tier: 0, end: Infinity };
  const [tier, end = Infinity, start, after] = cursor.split('.').map(Number);
  if (tier < TIERS.length && (start === undefined || (start <= end && end - start <= 2 * MOST_SLOTS_READ)))
    return { tier, end, start, after };
  throw new Refusal('invalid', 'cursor must come from a page of reviews', { pointer: '/cursor' });
}

const cursorOf = ({ tier, end, start, after }: Place): string =>
  [tier, end, start, after].filter((part) => Number.isFinite(part)).join('.');

/** The next stretch of a tier, newest first, and the slot at which it starts. */
function* stretchAt(
  pool: PoolTasks,
  place: Place,
  { reviewer, workload }: ReviewListQuery,
): Step<[Waiting[], number, number]> {
  const queue = TIERS[place.tier];
  const { first, next } = pool.record.queues[queue];
  const end = Math.max(first, Math.min(next, place.end));
  const isWanted = (queued: Queued): boolean =>
    (queue === 'opinion' || queue === 'review' || awaitsAnswer(queued)) &&
    (workload === undefined || queued.workload === undefined || queued.workload === workload);
  let [found, start]: [Waiting[], number] = [[], end];
  for (const span of SLOTS_READ_TOGETHER) {
    // Spans end at multiples of their length, so that the keys stay the same while a busy pool moves on.
    start = Math.max(first, Math.min(end, place.start ?? (Math.ceil(end / span) - 2) * span));
    const slots = yield* slotsOf(pool, queue, start, end);
    found = slots.flatMap((queued, index) =>
      queued && isWanted(queued) ? { queued, slot: start + index, rank: 0 } : [],
    );
    if (place.start !== undefined || found.length > 0 || start === first) break;
  }
  if (place.start === undefined && found.length > SHUFFLED_TOGETHER) {
    found = found.slice(-SHUFFLED_TOGETHER);
    start = found[0].slot;
  }
  for (const each of found) {
    const drawn =
      reviewer === undefined ? 0 : Math.floor(0x1_0000_0000 * drawFor(reviewer, each.queued.taskId));
    each.rank = drawn * 0x1_0000 + (end - each.slot);
  }
  return [found.filter(({ rank }) => rank > (place.after ?? -1)).sort((a, b) => a.rank - b.rank), start, end];
}

function itemOf(
  { record }: PoolTasks,
  queue: QueueName,
  { taskId, at }: Queued,
  task: Task,
): ReviewList['reviews'][number] {
  const { taskUrl, reviewWithinSeconds } = record.settings;
  const { model, abstained } = task.selection!;
  return {
    taskId,
    reason: queue === 'opinion' ? 'second-opinion' : queue === 'review' ? 'sample' : 'abstained',
    abstained,
    workload: task.workload,
    model,
    openedAt: isoTime(task.openedAt),
    dueAt: queue === 'review' ? isoTime(at + 1000 * reviewWithinSeconds) : null,
    url: taskUrl?.replaceAll('{taskId}', encodeURIComponent(taskId)) ?? null,
    fields: task.fields?.flatMap(({ path, selection }) =>
      selection ? { path: path!, model: selection.model, abstained: selection.abstained } : [],
    ),
  };
}

export function* pageOfReviews(pool: PoolTasks, query: ReviewListQuery): Step<Omit<ReviewList, 'degraded'>> {
  const { reviewer, workload, limit = DEFAULT_LIMIT } = query;
  const { queues, counts } = pool.record;
  const reviews: ReviewList['reviews'] = [];
  let place = placeAt(query.cursor);
  for (
    let stretches = 0;
    place.tier < TIERS.length && reviews.length < limit && stretches < 2 * TIERS.length;
    stretches++
  ) {
    const queue = TIERS[place.tier];
    const [waiting, start, end] = yield* stretchAt(pool, place, query);
    // Only a task that waits for a second opinion has been graded before.
    const tried = queue === 'opinion' ? waiting : waiting.slice(0, limit - reviews.length);
    const tasks = yield* loadTasks(
      pool,
      tried.map(({ queued }) => queued),
    );
    let taken = 0;
    for (; taken < tried.length && reviews.length < limit; taken++) {
      const task = tasks[taken];
      const isOthers = workload !== undefined && task.workload !== workload;
      if (isOthers || task.grades.some(({ source }) => source === reviewer)) continue;
      reviews.push(itemOf(pool, queue, tried[taken].queued, task));
    }
    if (taken < waiting.length) place = { tier: place.tier, end, start, after: waiting[taken - 1].rank };
    else if (start <= queues[queue].first) place = { tier: place.tier + 1, end: Infinity };
    else {
      place = { tier: place.tier, end: start };
      if (waiting.length === 0) break;
    }
  }
  return {
    reviews,
    waiting: queues.opinion.size + queues.review.size + counts.awaitingAnswer,
    nextCursor: place.tier < TIERS.length ? cursorOf(place) : null,
  };
}

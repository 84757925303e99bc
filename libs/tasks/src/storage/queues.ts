// First-in, first-out queues of a pool's tasks. They are stored in pages, so that finding the oldest reads no task.
import { z } from 'zod';
import { entryCodec, time } from '#formats';
import type { Task, TaskQueue } from '../life/task';
import { load, type Step } from './entries';
import { KEYS } from './keys';
import type { Pool } from './pool';
import type { PoolRecord } from './pool-record';

/** So many slots are read at a time from a queue that is walked whole. */
const READ_TOGETHER = 256;

export type QueueName = keyof PoolRecord['queues'];

/** As much of a pool as reading its tasks takes. */
export type PoolTasks = Pick<Pool, 'key' | 'record' | 'entries'>;

const queued = z.strictObject({
  taskId: z.string(),
  /** When it entered the queue. */
  at: time,
  sequence: z.int(),
  status: z.enum(['open', 'unsettled', 'settled']).default('settled'),
  /** Null where release 1 listed the task, which did not say. */
  abstained: z.boolean().nullable().default(false),
  awaitsReview: z.boolean().default(false),
  awaitsOpinion: z.boolean().default(false),
  /** Only for a task that waits for a person, and not where format 2 listed it. */
  workload: z.string().nullable().optional(),
});
export type Queued = z.infer<typeof queued>;

/** An abstention outside the review sample, which has no grade yet. */
export function awaitsAnswer({ abstained, status, awaitsReview, awaitsOpinion }: Queued): boolean {
  return abstained === true && status === 'open' && !awaitsReview && !awaitsOpinion;
}

export function queuedOf(taskId: string, task: Task, at: number): Queued {
  const { sequence, phase, selection, reviewSlot, opinionSlot, workload } = task;
  const listed: Queued = {
    taskId,
    at,
    sequence,
    status: phase === 'served' ? 'open' : phase,
    abstained: selection?.abstained ?? false,
    awaitsReview: reviewSlot !== null,
    awaitsOpinion: opinionSlot !== null,
  };
  if (awaitsAnswer(listed)) listed.workload = workload;
  return listed;
}

/** The pool counts only those that it has listed with their workload, since format 2 counted none. */
function countAwaiting({ record }: Pool, listed: Queued, change: 1 | -1): void {
  if (listed.workload !== undefined) record.counts.awaitingAnswer += change;
}

/** A slot is vacant, and null, once its task has left from the middle of the queue. The first slot never is. */
type Page = (Queued | null)[];
const pageCodec = entryCodec<Page>('queue page', z.array(queued.nullable()));

/** A slot's place within its page. */
const placeOf = ({ record }: PoolTasks, slot: number): number => slot % record.pageLength;

export function pageKeyOf(pool: PoolTasks, queue: QueueName, slot: number): string {
  return KEYS.queuePage(pool.key, queue, Math.floor(slot / pool.record.pageLength));
}

/** The pages that hold the slots from `start` up to, but not including, `end`. */
export function pageKeysOf(pool: PoolTasks, queue: QueueName, start: number, end: number): string[] {
  const keys: string[] = [];
  for (let slot = start; slot < end; slot += pool.record.pageLength - placeOf(pool, slot))
    keys.push(pageKeyOf(pool, queue, slot));
  return keys;
}

function* loadPage(pool: Pool, queue: QueueName, slot: number): Step<[key: string, page: Page]> {
  const key = pageKeyOf(pool, queue, slot);
  yield* load(pool.entries, [key]);
  return [key, pool.entries.get(key, pageCodec)];
}

/** Returns the slot. */
export function* enqueue(pool: Pool, queue: QueueName, task: Queued): Step<number> {
  const ends = pool.record.queues[queue];
  const isNewPage = placeOf(pool, ends.next) === 0;
  const [key, page]: [string, Page] = isNewPage
    ? [pageKeyOf(pool, queue, ends.next), []]
    : yield* loadPage(pool, queue, ends.next);
  page.push(task);
  pool.entries.put(key, page, pageCodec);
  if (ends.size++ === 0) ends.oldestAt = task.at;
  return ends.next++;
}

export function* oldestIn(pool: Pool, queue: QueueName): Step<Queued> {
  const { first } = pool.record.queues[queue];
  const [, page] = yield* loadPage(pool, queue, first);
  return page[placeOf(pool, first)]!;
}

/** What is in these slots, which must lie within the queue's ends. Null where one is vacant. */
export function* slotsOf(pool: PoolTasks, queue: QueueName, start: number, end: number): Step<Page> {
  const keys = pageKeysOf(pool, queue, start, end);
  yield* load(pool.entries, keys);
  const slots = keys.flatMap((key) => pool.entries.get(key, pageCodec));
  return slots.slice(placeOf(pool, start), placeOf(pool, start) + end - start);
}

/** The tasks in these slots, which may reach past the queue's ends. Oldest first. */
export function* tasksIn(pool: Pool, queue: QueueName, from: number, until: number): Step<Queued[]> {
  const { first, next } = pool.record.queues[queue];
  const slots = yield* slotsOf(pool, queue, Math.max(from, first), Math.min(until, next));
  return slots.filter((task) => task !== null);
}

/** Writes into a task's own slot what differs between two listings of it. */
export function* updateQueued(pool: Pool, { queue, slot }: Task, before: Queued, now: Queued): Step {
  const { status, abstained, awaitsReview, awaitsOpinion, workload } = now;
  const isSelectionSame = abstained === before.abstained && awaitsReview === before.awaitsReview;
  if (status === before.status && awaitsOpinion === before.awaitsOpinion && isSelectionSame) return;
  const [key, page] = yield* loadPage(pool, queue, slot);
  const listed = page[placeOf(pool, slot)]!;
  countAwaiting(pool, listed, -1);
  Object.assign(listed, { status, awaitsOpinion, workload }, !isSelectionSame && { abstained, awaitsReview });
  countAwaiting(pool, listed, 1);
  pool.entries.put(key, page, pageCodec);
}

/** Takes a task out of the queue that keeps it. */
export function* unlist(pool: Pool, queue: TaskQueue, slot: number): Step {
  const [, page] = yield* loadPage(pool, queue, slot);
  countAwaiting(pool, page[placeOf(pool, slot)]!, -1);
  yield* dequeue(pool, queue, slot);
}

export function* dequeue(pool: Pool, queue: QueueName, slot: number): Step {
  const { entries } = pool;
  const ends = pool.record.queues[queue];
  ends.size -= 1;
  if (slot > ends.first) {
    const [key, page] = yield* loadPage(pool, queue, slot);
    page[placeOf(pool, slot)] = null;
    return entries.put(key, page, pageCodec);
  }
  do {
    if (placeOf(pool, ++ends.first) === 0) entries.delete(pageKeyOf(pool, queue, ends.first - 1));
    const oldest: Queued | null = ends.first < ends.next ? yield* oldestIn(pool, queue) : null;
    if (oldest) return void (ends.oldestAt = oldest.at);
  } while (ends.first < ends.next);
}

/** Gives the time `now` to the tasks that entered later than that, and returns their ids. */
export function* restampQueue(pool: Pool, queue: QueueName, now: number): Step<string[]> {
  const ends = pool.record.queues[queue];
  const taskIds: string[] = [];
  for (let slot = ends.next - 1; slot >= ends.first; slot--) {
    const [key, page] = yield* loadPage(pool, queue, slot);
    const task = page[placeOf(pool, slot)];
    if (!task) continue;
    if (task.at <= now) break;
    task.at = now;
    taskIds.push(task.taskId);
    pool.entries.put(key, page, pageCodec);
  }
  ends.oldestAt = Math.min(ends.oldestAt, now);
  return taskIds;
}

export function* taskIdsIn(pool: Pool, queue: QueueName): Step<string[]> {
  const { first, next } = pool.record.queues[queue];
  const taskIds: string[] = [];
  for (let slot = first; slot < next; slot += READ_TOGETHER) {
    for (const { taskId } of yield* tasksIn(pool, queue, slot, slot + READ_TOGETHER)) taskIds.push(taskId);
  }
  return taskIds;
}

export function dropQueue(pool: Pool, queue: QueueName): void {
  const { first, next } = pool.record.queues[queue];
  for (const key of pageKeysOf(pool, queue, first - placeOf(pool, first), next)) pool.entries.delete(key);
}

/** A task that has left from the front stays in its page until the page is deleted. This takes those out now. */
export function* clearDeparted(pool: Pool, queue: QueueName): Step {
  const { first } = pool.record.queues[queue];
  if (placeOf(pool, first) === 0) return;
  const [key, page] = yield* loadPage(pool, queue, first);
  pool.entries.put(key, page.fill(null, 0, placeOf(pool, first)), pageCodec);
}

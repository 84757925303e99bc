// Pages of a pool's tasks. A cursor holds a slot for each queue that is read, so tasks that come or go do not shift it.
import { Refusal, type TaskList, type TaskListQuery } from '#api';
import { load, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import type { Pool } from '../storage/pool';
import { type PoolTasks, type Queued, type QueueName, slotsOf } from '../storage/queues';
import { isGraded, type Task, TASK_QUEUES } from '../life/task';
import { taskCodec } from '../storage/task-codec';
import { isoTime } from './wording';

const DEFAULT_LIMIT = 10;
/** A filter that few tasks pass gives a short page after this many slots of a queue. */
export const MOST_SLOTS_READ = 16_384;
const MOST_TASKS_READ = 1000;

interface Walk {
  queues: readonly QueueName[];
  isNewestFirst: boolean;
  isWanted: (task: Queued) => boolean;
  /**
   * For a walk from the oldest task, the slot at which it stops in each queue. Its spans then end at multiples of
   * their length: a read that moved on with every task that expires might never find all its keys in a busy pool.
   */
  ends?: readonly number[];
}

interface Page {
  tasks: Queued[];
  nextCursor: string | null;
}

/** Takes up to `span` slots of each queue from its boundary, and merges them by the tasks' sequence numbers. */
export function* walkSpan(
  pool: PoolTasks,
  { queues, isNewestFirst, isWanted, ends }: Walk,
  boundaries: readonly number[],
  limit: number,
  span: number,
): Step<Page> {
  const runs = [];
  for (const [index, queue] of queues.entries()) {
    const { first } = pool.record.queues[queue];
    const next = Math.max(first, ends?.[index] ?? pool.record.queues[queue].next);
    const at = Math.max(first, Math.min(next, boundaries[index]));
    const reach = at + span - (ends ? at % span : 0);
    const [start, end] = isNewestFirst ? [Math.max(first, at - span), at] : [at, Math.min(next, reach)];
    const slots = yield* slotsOf(pool, queue, start, end);
    // The next to take is last.
    runs.push({ at, slots: isNewestFirst ? slots : slots.reverse(), stop: isNewestFirst ? first : next });
  }
  const step = isNewestFirst ? -1 : 1;
  const tasks: Queued[] = [];
  for (;;) {
    for (const run of runs) for (; run.slots.at(-1) === null; run.at += step) run.slots.pop();
    const left = runs.filter(({ at, stop }) => at !== stop);
    if (left.length === 0) return { tasks, nextCursor: null };
    if (tasks.length === limit || left.some(({ slots }) => slots.length === 0))
      return { tasks, nextCursor: runs.map(({ at }) => at).join('.') };
    const run = left.reduce((a, b) =>
      step * (b.slots.at(-1)!.sequence - a.slots.at(-1)!.sequence) < 0 ? b : a,
    );
    const task = run.slots.pop()!;
    run.at += step;
    if (isWanted(task)) tasks.push(task);
  }
}

function* walkPage(pool: Pool, walk: Walk, limit: number, cursor: string | undefined): Step<Page> {
  const boundaries =
    cursor?.split('.').map(Number) ?? walk.queues.map(() => (walk.isNewestFirst ? Infinity : 0));
  if (boundaries.length !== walk.queues.length)
    throw new Refusal('invalid', 'cursor must come from a page with the same status', { pointer: '/cursor' });
  for (let span = limit; ; span = Math.min(MOST_SLOTS_READ, 16 * span)) {
    const page = yield* walkSpan(pool, walk, boundaries, limit, span);
    if (page.nextCursor === null || page.tasks.length === limit || span === MOST_SLOTS_READ) return page;
  }
}

export function* loadTasks({ key, entries, record }: PoolTasks, queued: readonly Queued[]): Step<Task[]> {
  const keys = queued.map(({ taskId }) => KEYS.task(key, taskId));
  yield* load(entries, keys);
  const codec = taskCodec(record.names);
  return keys.map((each) => entries.get(each, codec));
}

/** For what the queues do not say of a task, the tasks themselves are read. */
function* pageWhere(
  pool: Pool,
  walk: Walk,
  isWanted: (task: Task) => boolean,
  limit: number,
  cursor: string | undefined,
): Step<Page> {
  const page = yield* walkPage(pool, walk, limit, cursor);
  if ((yield* loadTasks(pool, page.tasks)).every(isWanted)) return page;
  const wider = yield* walkPage(pool, walk, MOST_TASKS_READ, cursor);
  const tasks = yield* loadTasks(pool, wider.tasks);
  const found = wider.tasks.filter((_, index) => isWanted(tasks[index]));
  if (found.length <= limit) return { ...wider, tasks: found };
  const ids = new Set(found.map(({ taskId }) => taskId));
  return yield* walkPage(pool, { ...walk, isWanted: ({ taskId }) => ids.has(taskId) }, limit, cursor);
}

function walkFor(status: TaskListQuery['status']): Walk {
  if (status === 'review') return { queues: ['review'], isNewestFirst: false, isWanted: () => true };
  // The queues of release 1 do not say which tasks abstained.
  const isWanted = (task: Queued): boolean =>
    status === 'abstained'
      ? task.abstained !== false
      : status === undefined || (status === 'open') === (task.status === 'open');
  return { queues: TASK_QUEUES, isNewestFirst: true, isWanted };
}

export function* pageOfTasks(
  pool: Pool,
  { status, workload, limit = DEFAULT_LIMIT, cursor }: TaskListQuery,
): Step<Omit<TaskList, 'degraded'>> {
  const isWanted = (task: Task): boolean =>
    (status !== 'abstained' || task.selection?.abstained === true) &&
    (workload === undefined || task.workload === workload);
  const page = yield* pageWhere(pool, walkFor(status), isWanted, limit, cursor);
  const tasks = yield* loadTasks(pool, page.tasks);
  return {
    ...page,
    tasks: tasks.map((task, index) => ({
      taskId: page.tasks[index].taskId,
      openedAt: isoTime(task.openedAt),
      status: isGraded(task) ? 'graded' : 'open',
      workload: task.workload,
      abstained: task.selection?.abstained ?? null,
    })),
  };
}

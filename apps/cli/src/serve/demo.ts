// Plays a coordinator and its reviewers over HTTP, as any client would.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SelectReply } from '#api';
import { drawFor, type SimulatedTask, takeTasks } from '#core';
import type { Log } from '#runtime';
import { DEMO_COSTS, DEMO_SETTINGS, demoTasks } from './demo-story';
import type { Tickets } from './demo-tickets';

const POOL = 'demo';
/** These go with no pause, so that there is something to look at from the start. */
const HEAD_START_TASKS = 600;
/** Concurrent requests share one write to the ledger. */
const TASKS_AT_ONCE = 20;
const TASKS_PER_SECOND = 55;
const RETRY_MS = 1000;
/** So few that the gate takes them for the reviews that people skip anyway. */
const LEFT_FOR_THE_VISITOR = 0.02;

class Refused extends Error {
  constructor(
    readonly status: number,
    body: string,
  ) {
    super(body);
  }
}

async function call(method: string, url: string, body: object): Promise<unknown> {
  const key = process.env.CALIBRANT_API_KEY;
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response.json();
}

/** Returns whether the key was allowed to. */
async function configure(url: string, log: Pick<Log, 'warn'>, tickets?: Tickets): Promise<boolean> {
  try {
    await call('PATCH', `${url}/v1/pools/${POOL}?wait=true`, {
      ...DEMO_SETTINGS,
      taskUrl: tickets?.taskUrl ?? null,
    });
    return true;
  } catch (error) {
    if (!(error instanceof Refused && error.status === 403)) throw error;
    log.warn({ cause: error.message }, 'The demo runs with no error target and no budget');
    return false;
  }
}

async function askInSteps(
  url: string,
  { taskId, workload, candidates }: SimulatedTask,
): Promise<SelectReply> {
  const asked = new Set<string>();
  for (;;) {
    const reply = (await call('POST', `${url}/v1/select`, {
      pool: POOL,
      taskId,
      workload,
      candidates: candidates
        .filter(({ model }) => asked.has(model))
        .map((candidate) => ({ ...candidate, cost: DEMO_COSTS.get(candidate.model) })),
      available: [...DEMO_COSTS.keys()].filter((model) => !asked.has(model)),
    })) as SelectReply;
    if (reply.next.length === 0) return reply;
    for (const model of reply.next) asked.add(model);
  }
}

async function play(
  url: string,
  tasks: SimulatedTask[],
  hasReviewSample: boolean,
  tickets?: Tickets,
): Promise<void> {
  const needsGrade = async (task: SimulatedTask): Promise<boolean> => {
    const { abstained, review, answer } = await askInSteps(url, task);
    if (!abstained && !review) return !hasReviewSample;
    tickets?.add(task.taskId, answer === task.correctAnswer);
    return !tickets || drawFor('visitor', task.taskId) >= LEFT_FOR_THE_VISITOR;
  };
  const isGraded = await Promise.all(tasks.map(needsGrade));
  const outcomes = tasks
    .filter((_, index) => isGraded[index])
    .map(({ taskId, correctAnswer }) => ({ pool: POOL, taskId, correctAnswer, source: 'simulation' }));
  // Waiting keeps the story from running ahead of what the pool has learnt.
  if (outcomes.length > 0) await call('POST', `${url}/v1/outcomes?wait=true`, outcomes);
}

/** Goes on until `stopping`. With `tickets`, it leaves some reviews for the visitor. */
export async function feedDemo(
  url: string,
  log: Pick<Log, 'warn'>,
  stopping: AbortSignal,
  { stream = demoTasks(), tickets }: { stream?: ReturnType<typeof demoTasks>; tickets?: Tickets } = {},
): Promise<void> {
  // The pool outlives the process, and a task id that it already has would be a duplicate.
  const run = Date.now().toString(36);
  let isConfigured: boolean | undefined;
  for (let played = 0; !stopping.aborted;) {
    try {
      isConfigured ??= await configure(url, log, tickets);
      const tasks = takeTasks(stream, TASKS_AT_ONCE).map((task) => ({
        ...task,
        taskId: `${task.taskId}-${run}`,
      }));
      played += tasks.length;
      const pause = played < HEAD_START_TASKS ? 0 : (1000 * tasks.length) / TASKS_PER_SECOND;
      // The pause runs beside the requests, so that a slow disk does not put off the shift.
      await Promise.all([play(url, tasks, isConfigured, tickets), sleep(pause)]);
    } catch (error) {
      if (!stopping.aborted) log.warn({ cause: (error as Error).message }, 'The demo could not send a task');
      await sleep(RETRY_MS);
    }
  }
}

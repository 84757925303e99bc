import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs, type Transport } from './transport';
import type { Review, ReviewOptions, TaskForReview } from './types';

const ATTEMPTS = 3;
const ATTEMPT_TIMEOUT_MS = 10_000;
/** Short, since others do some of a page's reviews while one is worked through. */
const REVIEWS_PER_PAGE = '20';

type List = 'tasks' | 'reviews';
type Query = Record<string, string | undefined>;

async function pageOf(
  transport: Transport,
  pool: string,
  list: List,
  given: Query,
): Promise<Record<string, unknown>> {
  const route = `pools/${encodeURIComponent(pool)}/${list}` as const;
  const query = Object.fromEntries(
    Object.entries(given).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
  for (let failures = 0; failures < ATTEMPTS; failures++) {
    const waitMs = Math.max(transport.holdMs(route), failures && backoffMs(failures));
    if (waitMs > ATTEMPT_TIMEOUT_MS) break;
    if (waitMs > 0) await sleep(Math.ceil(waitMs));
    // This timer keeps the process alive, which that of `AbortSignal.timeout` would not.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), ATTEMPT_TIMEOUT_MS);
    const reply = await transport.get(route, query, timeout.signal).finally(() => clearTimeout(timer));
    if (Array.isArray(reply?.[list])) return reply;
  }
  throw new Error(`The tasks that await review could not be listed: ${transport.failure}.`);
}

/** A page may be empty without being the last. */
async function* itemsOf<Item>(
  transport: Transport,
  pool: string,
  list: List,
  query: Query,
): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await pageOf(transport, pool, list, { ...query, cursor });
    yield* page[list] as Item[];
    cursor = (page.nextCursor as string | null) ?? undefined;
  } while (cursor !== undefined);
}

export async function* tasksForReview(transport: Transport, pool: string): AsyncGenerator<TaskForReview> {
  const tasks = itemsOf<TaskForReview>(transport, pool, 'tasks', { status: 'review', limit: '1000' });
  for await (const { taskId, openedAt } of tasks) yield { taskId, openedAt };
}

export function reviewsOf(
  transport: Transport,
  pool: string,
  filter: Omit<ReviewOptions, 'pool'>,
): AsyncGenerator<Review> {
  return itemsOf(transport, pool, 'reviews', { ...filter, limit: REVIEWS_PER_PAGE });
}

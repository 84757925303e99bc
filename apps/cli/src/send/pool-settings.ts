// What `send` has to know of the pool that it feeds.
import { fetch } from 'undici';
import { z } from 'zod';
import { UsageError } from '#api';
import { DEFAULT_SETTINGS, LIMITS, SETTINGS } from '#core/schema';
import { counted } from '#offline/report';
import type { LogFlags } from '../log-options';

const LOOK_UP_TIMEOUT_MS = 5000;

const settings = z.object({ maxTasks: SETTINGS.maxTasks, match: SETTINGS.match, byField: SETTINGS.byField });
const pools = z.object({ pools: z.array(z.object({ pool: z.string(), settings: settings.nullable() })) });
type Settings = z.infer<typeof settings>;

/** Undefined if the key may not read, or the calibrator is at another address. `url` is the route that lists the pools. */
export async function readSettings(
  url: URL,
  pool: string,
  apiKey: string | undefined,
): Promise<Settings | undefined> {
  try {
    const response = await fetch(url, {
      headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
      redirect: 'manual',
      signal: AbortSignal.timeout(LOOK_UP_TIMEOUT_MS),
    });
    return (
      pools.parse(await response.json()).pools.find((each) => each.pool === pool)?.settings ??
      DEFAULT_SETTINGS
    );
  } catch {
    return undefined;
  }
}

/** The log is read by the pool's rules, since the pool would ignore what other rules add. */
export function rulesFor(
  { match, byField }: LogFlags,
  pool: Settings | undefined,
): Pick<LogFlags, 'match' | 'byField'> {
  const lacking =
    byField && pool?.byField === false
      ? 'byField to true'
      : match === 'text' && pool && pool.match !== 'text' && 'match to "text"';
  if (lacking)
    throw new UsageError(`The pool would not take the log so. Set its ${lacking} first. Nothing was sent.`);
  return { match: match ?? pool?.match, byField: byField ?? pool?.byField };
}

/** A pool knows an event for a retry only while it keeps the task. Undefined where sending the log again would change nothing. */
export function repeatWarning(tasks: number, maxTasks: number | undefined): string | undefined {
  if (tasks <= LIMITS.batchLength || (maxTasks !== undefined && tasks <= maxTasks)) return undefined;
  const limit =
    maxTasks === undefined
      ? "The pool's maxTasks could not be read. If it is lower"
      : `The pool's maxTasks is ${maxTasks.toLocaleString('en-US')}. So`;
  return (
    `The log has ${counted(tasks, 'task')}. ${limit}, all of them are learnt but only the latest are kept, ` +
    'and sending the log again would learn it twice. To be able to repeat it, raise maxTasks first.'
  );
}

// Reads the API, again and again. Paths are relative, so the console also works under a proxy's prefix.
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { ProblemBody } from '#api';

const SHORTEST_PAUSE_MS = 1500;
const LONGEST_PAUSE_MS = 15_000;
/** A slow look-up is repeated less often, so that open consoles do not slow the fold. */
const PAUSE_PER_DURATION = 5;
const DEADLINE_MS = 10_000;

export const ApiKey = createContext<string | null>(null);

export interface Failure {
  /** Null if no reply came. */
  status: number | null;
  detail: string;
}

export interface Reading<Data> {
  /** The latest that was read. It outlasts an outage, but not a refusal. */
  data?: Data;
  failure?: Failure;
}

export function isOutage({ status }: Failure): boolean {
  return status === null || status === 429 || status >= 500;
}

export function poolPath(pool: string, ...rest: string[]): string {
  return ['v1', 'pools', pool, ...rest].map((part) => encodeURIComponent(part.toWellFormed())).join('/');
}

/** With a body, it posts. */
export async function request<Data>(
  path: string,
  key: string | null,
  body?: unknown,
): Promise<Reading<Data>> {
  const isPost = body !== undefined;
  try {
    const response = await fetch(path, {
      method: isPost ? 'POST' : 'GET',
      headers: {
        ...(key !== null && { authorization: `Bearer ${key}` }),
        ...(isPost && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
      cache: 'no-store',
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    if (response.ok) return { data: (await response.json()) as Data };
    // A proxy's error page is not a problem document.
    const problem = (await response.json().catch(() => null)) as Partial<ProblemBody> | null;
    const { status } = response;
    return { failure: { status, detail: problem?.detail ?? `The service answered with status ${status}.` } };
  } catch {
    return { failure: { status: null, detail: 'The service does not answer.' } };
  }
}

/** Keeps a look-up fresh while the page is visible. It never returns what was read for another path. */
export function useLive<Data>(path: string | null): Reading<Data> {
  const key = useContext(ApiKey);
  const [latest, setLatest] = useState<Reading<Data> & { path?: string }>({});

  useEffect(() => {
    if (path === null) return;
    let isWanted = true;
    let timer: number | undefined;
    const refresh = async (): Promise<void> => {
      const startedAt = performance.now();
      const { data, failure } = await request<Data>(path, key);
      if (!isWanted) return;
      setLatest((earlier) => {
        const keepsData = failure && isOutage(failure) && earlier.path === path;
        return { path, failure, data: keepsData ? earlier.data : data };
      });
      const pause = PAUSE_PER_DURATION * (performance.now() - startedAt);
      timer = window.setTimeout(whenVisible, Math.min(Math.max(pause, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS));
    };
    const whenVisible = (): void => {
      if (document.hidden) document.addEventListener('visibilitychange', whenVisible, { once: true });
      else void refresh();
    };
    void refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', whenVisible);
    };
  }, [path, key]);

  return latest.path === path ? latest : {};
}

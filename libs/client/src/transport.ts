import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { CalibrantError } from './types';

export type Route = 'select' | 'predictions' | 'outcomes' | `pools/${string}/${'tasks' | 'reviews'}`;

type Content = { body: string } | { query: Record<string, string> };
/** The reply's body, or undefined in an outage. A refusal throws. */
type Reply = Promise<Record<string, unknown> | undefined>;

const LONGEST_HOLD_MS = 300_000;
const TRY_AGAIN = new Set([408, 425, 429]);

/** Doubles from 50 ms to 5 s, spread out so that many agents do not return at once. */
export const backoffMs = (failures: number): number =>
  Math.min(50 * 2 ** (failures - 1), 5000) * (0.5 + Math.random() / 2);

/** Single attempts over HTTP. It is not `fetch`, whose requests keep a process alive. */
export class Transport {
  /** Why the latest attempt failed, since a wrong host name or certificate looks like any outage. */
  failure = 'no reply';
  private readonly agent: http.Agent;
  private readonly heldUntil = new Map<Route, number>();

  constructor(
    private readonly url: string,
    private readonly apiKey: string | undefined,
  ) {
    this.agent = new (/^https/i.test(url) ? https : http).Agent({ keepAlive: true });
  }

  /** What is left of the route's last Retry-After. */
  holdMs(route: Route): number {
    return Math.max(0, (this.heldUntil.get(route) ?? 0) - performance.now());
  }

  post(route: Route, body: string, signal: AbortSignal): Reply {
    return this.exchange(route, { body }, signal);
  }

  get(route: Route, query: Record<string, string>, signal: AbortSignal): Reply {
    return this.exchange(route, { query }, signal);
  }

  private async exchange(route: Route, content: Content, signal: AbortSignal): Reply {
    let response: http.IncomingMessage;
    let reply: Record<string, unknown> | undefined;
    try {
      response = await this.request(route, content, signal);
      reply = parseObject(await text(response));
    } catch (error) {
      this.failure = signal.aborted ? 'no reply' : ((error as NodeJS.ErrnoException).code ?? String(error));
      return undefined;
    }
    const status = response.statusCode!;
    this.failure = status < 300 ? 'no reply' : `status ${status}`;
    if (status < 300) return reply;
    if (status >= 500 || TRY_AGAIN.has(status)) {
      this.hold(route, response.headers['retry-after']);
      return undefined;
    }
    const { detail = response.statusMessage, pointer } = (reply ?? {}) as Partial<Record<string, string>>;
    throw new CalibrantError(`/v1/${route} replied ${status}: ${detail}`, status, pointer);
  }

  close(): void {
    this.agent.destroy();
  }

  private request(route: Route, content: Content, signal: AbortSignal): Promise<http.IncomingMessage> {
    const url = new URL(this.url);
    url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/${route}`;
    if ('query' in content)
      for (const [name, value] of Object.entries(content.query)) url.searchParams.set(name, value);
    const body = 'body' in content ? content.body : undefined;
    const headers = {
      'content-type': 'application/json',
      ...(this.apiKey && { authorization: `Bearer ${this.apiKey}` }),
    };
    return new Promise((resolve, reject) => {
      (url.protocol === 'https:' ? https : http)
        .request(
          url,
          { method: body === undefined ? 'GET' : 'POST', agent: this.agent, headers, signal },
          resolve,
        )
        // The socket must not keep the process alive. A caller that awaits the reply does so with its timer.
        .on('socket', (socket) => socket.unref())
        .on('error', reject)
        .end(body);
    });
  }

  private hold(route: Route, retryAfter = ''): void {
    const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
    if (ms > 0) this.heldUntil.set(route, performance.now() + Math.min(ms, LONGEST_HOLD_MS));
  }
}

function parseObject(body: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(body);
    return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

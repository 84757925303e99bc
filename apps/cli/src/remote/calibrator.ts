// The calibrator's routes under /v1/pools.
import { z } from 'zod';
import { type Scope, UsageError } from '#api';
import { quoted } from '#offline/report';
import { Connection } from './connection';
import { apiKey, serviceUrl } from './options';

const PATIENCE_MS = 5000;

export const STATE_IS_BEHIND = 'The stored state is degraded: it is behind the ledger, as during a recovery.';

/** An address that lacks the route answers 404 too. */
const noSuchPool = z.object({ code: z.literal('not-found'), detail: z.string().includes('no such pool') });

export function refuseUnknownPool(body: unknown, pool: string): void {
  if (noSuchPool.safeParse(body).success) throw new UsageError(`There is no pool ${quoted(pool)}.`);
}

export class Calibrator extends Connection {
  readonly pools: URL;

  constructor(base: string, scopes: readonly Scope[], onRetry: (message: string) => void) {
    const advice = (status: number): string => {
      if (status === 401 || status === 403)
        return `Set CALIBRANT_API_KEY to a key with the scope ${scopes.join(' and ')}.`;
      if (status === 422 || status >= 429) return 'Run the command again later.';
      return 'Is that the address of a calibrator of this release?';
    };
    super({ apiKey: apiKey(), patienceMs: PATIENCE_MS, advice, onRetry });
    this.pools = serviceUrl(base, 'pools');
  }

  poolUrl(pool: string, below = ''): URL {
    return new URL(`${this.pools.href}/${encodeURIComponent(pool)}${below}`);
  }
}

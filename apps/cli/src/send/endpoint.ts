// One ingestion route. Retries are harmless: the service ignores an event that it already has.
import { z } from 'zod';
import { Connection } from '../remote/connection';

const PATIENCE_MS = 120_000;

const rejection = z.object({ index: z.number().int().min(0), pointer: z.string(), detail: z.string() });
const receipt = z.object({
  accepted: z.number().default(0),
  rejected: z.array(rejection),
  applied: z.boolean().optional(),
  reason: z.string().optional(),
});

export type Receipt = z.infer<typeof receipt>;

function advice(status: number): string {
  if (status === 401 || status === 403) return 'Set CALIBRANT_API_KEY to a key that may write to it.';
  if (status >= 429) return 'Send the log again later.';
  return 'Is that the address of Calibrant? Services that run apart need --predictions-url and --outcomes-url.';
}

export class Endpoint {
  private readonly connection: Connection;

  constructor(
    private readonly url: URL,
    apiKey: string | undefined,
    onRetry: (message: string) => void,
    private readonly events: { isHistory: boolean },
  ) {
    this.connection = new Connection({ apiKey, patienceMs: PATIENCE_MS, advice, onRetry });
  }

  post(bodies: readonly string[], wait: boolean): Promise<Receipt> {
    const query = { ...(this.events.isHistory && { import: 'true' }), ...(wait && { wait: 'true' }) };
    const request = { method: 'POST', url: this.url, query, body: `[${bodies.join(',')}]` } as const;
    return this.connection.request(request, ({ status, body }) => {
      const data = status === 202 || status === 422 ? receipt.safeParse(body).data : undefined;
      return data && data.accepted + data.rejected.length === bodies.length ? data : undefined;
    });
  }
}

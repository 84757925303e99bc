// Stands in for a team's own ticket system: Calibrant stores no text, so a reviewer reads a task at the pool's `taskUrl`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LRUCache } from 'lru-cache';
import { drawFor } from '#core';

const TICKETS_KEPT = 100_000;
const GONE = 'This simulated ticket is old, or from an earlier run of the demo. Skip it.';

/** A sum that the visitor can check, answered as well or as badly as the simulated model did. */
function ticketOf(taskId: string, isRight: boolean): string {
  const [price, postage] = ['price', 'postage'].map((part) => 3 + Math.floor(20 * drawFor(part, taskId)));
  return [
    'A simulated ticket',
    `Customer: My order cost $${price}, and postage $${postage}. How much is my refund, with the postage?`,
    `Model: Your refund is $${price + postage + (isRight ? 0 : 10)}.`,
  ].join('\n\n');
}

export interface Tickets {
  taskUrl: string;
  add(taskId: string, isRight: boolean): void;
}

/** On loopback, until `stopping`. */
export async function serveTickets(stopping: AbortSignal): Promise<Tickets> {
  const tickets = new LRUCache<string, boolean>({ max: TICKETS_KEPT });
  const server = createServer(({ url = '' }, response) => {
    const [taskId, isRight] = [url.slice(1), tickets.get(url.slice(1))];
    const ticket = isRight === undefined ? undefined : ticketOf(taskId, isRight);
    response.writeHead(ticket ? 200 : 404, {
      'content-type': 'text/plain; charset=utf-8',
      connection: 'close',
    });
    response.end(ticket ?? GONE);
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, signal: stopping }).unref(), 'listening');
  return {
    taskUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/{taskId}`,
    add: (taskId, isRight) => void tickets.set(taskId, isRight),
  };
}

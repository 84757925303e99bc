// Selecting among answers that are compared as text, or field by field. The words are made up.
import { LIMITS } from '#api';
import { seededRandom } from '#core';
import type { Stack } from '../../tools/servers/with-stack';
import { interleaved, printRatio, printValue } from './figures';
import { highestRate } from './generators';
import { Rig, withRig } from './rig';

const CONNECTIONS = 64;
const VOCABULARY = 2000;
/** Leaves room for the rest of the body. */
const LARGEST_BYTES = 0.95 * LIMITS.bodyBytes;

const random = seededRandom(1);

function textOf(length: number): string {
  const word = (): string => (1e5 + Math.floor(VOCABULARY * random() * random()) * 7919).toString(36);
  const letters = (): string => word().replace(/\d/g, (digit) => 'aeiouybcdf'[Number(digit)]);
  return Array.from({ length: length / 4 }, letters)
    .join(' ')
    .slice(0, length);
}

const candidatesOf = (count: number, answer: () => unknown): object[] =>
  Array.from({ length: count }, (_, index) => ({ model: `m${index}`, confidence: 0.8, answer: answer() }));

const documentOf = (fields: number, length: number): object =>
  Object.fromEntries(Array.from({ length: fields }, (_, index) => [`f${index}`, textOf(length)]));

export function measureOpenEnded(stack: Stack): Promise<void> {
  return withRig(new Rig(stack), async (rig) => {
    const [{ url }, bare] = await Promise.all([rig.serve(), rig.baseline('http')]);
    const headers = { authorization: `Bearer ${rig.key}`, 'content-type': 'application/json' };
    async function send(method: string, path: string, body: string): Promise<void> {
      const response = await fetch(url + path, { method, headers, body });
      const reply = await response.text();
      if (!response.ok) throw new Error(reply);
    }
    await send('PATCH', '/v1/pools/text?wait=true', '{"match": "text"}');
    await send('PATCH', '/v1/pools/fields?wait=true', '{"byField": true}');

    const usual = Array.from({ length: 100 }, () => ({
      pool: 'text',
      candidates: candidatesOf(5, () => textOf(400)),
    }));
    const [ours, echo] = await interleaved(
      () => highestRate(rig, `${url}/v1/select`, usual, CONNECTIONS),
      () => highestRate(rig, `${bare.url}/echo`, usual, CONNECTIONS),
    );
    printRatio('Select among five texts of 400 characters, against an echo', '/s', ours, echo, {
      atLeast: 0.3,
    });

    let tasks = 0;
    const longestWait = (pool: string, candidates: object[]) => async (): Promise<number> => {
      const body = JSON.stringify({ pool, taskId: `t${tasks++}`, candidates });
      let [isDone, longest] = [false, 0];
      const done = send('POST', '/v1/select', body)
        .then(() => rig.folded())
        .finally(() => (isDone = true));
      while (!isDone) {
        const start = performance.now();
        await (await fetch(`${url}/livez`)).arrayBuffer();
        longest = Math.max(longest, performance.now() - start);
      }
      await done;
      return longest;
    };
    const { candidatesPerTask: most, answerLength, fieldsPerTask, valuesPerTask } = LIMITS;
    const largest = {
      'the most texts': longestWait(
        'text',
        candidatesOf(most, () => textOf(LARGEST_BYTES / most)),
      ),
      'the longest texts': longestWait(
        'text',
        candidatesOf(LARGEST_BYTES / answerLength, () => textOf(answerLength)),
      ),
      'the most fields': longestWait(
        'fields',
        candidatesOf(valuesPerTask / fieldsPerTask, () => documentOf(fieldsPerTask, 300)),
      ),
    };
    const waits = await interleaved(...Object.values(largest));
    Object.keys(largest).forEach((name, index) =>
      printValue(`Slowest /livez during a selection of ${name}`, ' ms', waits[index], { atMost: 100 }),
    );
  });
}

import { resolve } from 'node:path';
import type { Settings } from '#service';

export function welcome(url: string, settings: Settings, isDemo: boolean): string {
  const backing = settings.KAFKA_BROKERS
    ? 'on Kafka and Redis'
    : `embedded, with its data in ${resolve(settings.DATA)}`;
  const key = settings.KEYS_FILE ? ' -H "authorization: Bearer $CALIBRANT_API_KEY"' : '';
  const post = `-H 'content-type: application/json'${key} -d`;
  const next = isDemo
    ? `Four simulated models answer in the pool "demo", in a cascade with a budget and an error target of 5%.
In half a minute their work turns hard, and the gate hands more tasks to people. Then the work eases,
and the gate opens again. The story takes two minutes, and repeats.
Some reviews are left for you, under "Review". The same figures, as JSON:

  curl${key} ${url}/v1/pools/demo`
    : `Ask which answer to trust:

  curl ${url}/v1/select ${post} '{"pool": "quiz", "taskId": "q-1", "candidates": [
    {"model": "bold", "answer": "Sydney", "confidence": 0.9}, {"model": "modest", "answer": "Canberra", "confidence": 0.88}]}'

Say which was right, and then ask again:

  curl '${url}/v1/outcomes?wait=true' ${post} '{"pool": "quiz", "taskId": "q-1", "correctAnswer": "Canberra"}'`;
  const opening = isDemo
    ? `Open the console:  ${url}/#pool=demo\n\nCalibrant is serving at ${url}, ${backing}.`
    : `Calibrant is serving at ${url}, ${backing}.\nThat address is also its console.`;
  return `
${opening}

${next}

The API is described at ${url}/openapi.json. Ctrl-C stops the server.
`;
}

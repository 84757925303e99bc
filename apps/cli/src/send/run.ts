import { placeOfRow } from '#offline/backtest';
import { counted, quoted } from '#offline/report';
import { loadLog } from '../load-log';
import type { LogFlags } from '../log-options';
import { Progress, wholeNumber } from '../progress';
import { apiKey, checkPool, serviceUrl } from '../remote/options';
import { chunksOf, type Sending } from './chunks';
import { Delivery } from './delivery';
import { Endpoint } from './endpoint';
import { holdOnlyGrades, sendGrades } from './grades';
import { readSettings, repeatWarning, rulesFor } from './pool-settings';

export interface SendFlags extends LogFlags, Sending {
  url: string;
  predictionsUrl?: string;
  outcomesUrl?: string;
}

function routeUrl(route: 'predictions' | 'outcomes' | 'pools', flags: SendFlags): URL {
  const own = route === 'pools' ? undefined : flags[`${route}Url`];
  return own === undefined ? serviceUrl(flags.url, route) : serviceUrl(own, route, `--${route}-url`);
}

export async function runSend(files: readonly string[], flags: SendFlags): Promise<void> {
  checkPool(flags.pool);
  const key = apiKey();
  const urls = [routeUrl('predictions', flags), routeUrl('outcomes', flags)];
  if (await holdOnlyGrades(files, flags)) {
    const endpoint = new Endpoint(urls[1], key, console.error, { isHistory: false });
    return sendGrades(files, flags, endpoint, (placeOf) => new Delivery(placeOf, console.error));
  }
  const settings = await readSettings(routeUrl('pools', flags), flags.pool, key);
  const log = await loadLog(files, { ...flags, ...rulesFor(flags, settings) }, { verbatimAnswers: true });
  const warning = repeatWarning(log.taskCount, settings?.maxTasks);
  if (warning) console.error(warning);

  const progress = new Progress('Sending rows', log.predictions.length, wholeNumber);
  const tell = (line: string): void => progress.interrupt(line);
  const [predictions, outcomes] = urls.map((url) => new Endpoint(url, key, tell, { isHistory: true }));
  const delivery = new Delivery((row) => placeOfRow(log, row), tell);
  const sent = { predictions: 0, outcomes: 0 };
  try {
    for (const chunk of chunksOf(log, flags)) {
      const stated = chunk.map(({ row, prediction }) => ({ row, body: prediction }));
      const graded = chunk.flatMap(({ row, outcome }) =>
        outcome === undefined ? [] : [{ row, body: outcome }],
      );
      sent.predictions += await delivery.post(predictions, stated, graded.length === 0);
      const joinable = graded.filter(({ row }) => !delivery.rejected.has(row));
      sent.outcomes += await delivery.post(outcomes, joinable, true);
      progress.advance(chunk.length);
    }
  } finally {
    progress.stop();
  }

  delivery.conclude(
    `Sent ${counted(sent.predictions, 'prediction')} and ${counted(sent.outcomes, 'outcome')} to the pool ${quoted(flags.pool)}.`,
    sent.predictions > 0,
    warning && 'Send only those rows again',
  );
}

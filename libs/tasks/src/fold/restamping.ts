// When the ledger's time goes back, whatever was stamped by the wrong clock takes the present time instead.
import { alarmsOf } from '../monitoring/drift';
import { historyKeys, pointCodec } from '../monitoring/history';
import { dayOf } from '../storage/days';
import { alarmsCodec } from '../storage/drift';
import { load, PAUSE, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { findTask, type Pool, savePool, saveReviews, saveTask } from '../storage/pool';
import { type QueueName, restampQueue } from '../storage/queues';
import { restampDays } from './daily-counts';

/** Returns whether any was in the future. */
function cap<Field extends string>(
  now: number,
  holder: Record<Field, number | null>,
  ...fields: Field[]
): boolean {
  const future = fields.filter((field) => (holder[field] ?? 0) > now);
  for (const field of future) holder[field] = now;
  return future.length > 0;
}

export function* restamp(pool: Pool, now: number): Step {
  const { key, record, entries } = pool;
  for (const queue of Object.keys(record.queues) as QueueName[]) {
    for (const taskId of yield* restampQueue(pool, queue, now)) {
      const task = (yield* findTask(pool, taskId))!;
      for (const part of [task, ...(task.fields ?? [])]) {
        cap(now, part, 'openedAt');
        cap(dayOf(now) - dayOf(part.openedAt), part, 'countedAfterDays');
      }
      saveTask(pool, taskId, task);
      yield PAUSE;
    }
  }
  yield* restampDays(pool, now);
  cap(now, record.settling, 'outOfOrderAt');
  cap(now, record, 'withoutIdAt');
  cap(now, record.live, 'lastOutcomeAt');
  for (const [name, model] of record.models) {
    cap(now, model, 'lastOutcomeAt', 'lastDriftAt');
    const keys = historyKeys(key, name, model);
    yield* load(entries, keys);
    for (const each of keys) {
      const point = entries.get(each, pointCodec);
      if (cap(now, point, 'at')) entries.put(each, point, pointCodec);
    }
  }
  savePool(pool);
  if (cap(now, pool.reviews, 'nextAskedAt')) saveReviews(pool);
  const alarms = alarmsOf(pool);
  for (const alarm of alarms.latest) cap(now, alarm, 'at');
  cap(now, alarms.lastLiveAt, 'overconfident', 'underconfident');
  entries.put(KEYS.alarms(key), alarms, alarmsCodec);
}

// A pool's drift detectors, and the alarms that they have raised.
import {
  type BehaviourAlarm,
  type DriftAlarm,
  forgetInDetector,
  inheritReferences,
  monitorDrift,
  type TrainingExample,
} from '#core';
import type { EventContext } from '../event-context';
import { type Alarms, alarmsCodec, detectorsCodec } from '../storage/drift';
import { KEYS } from '../storage/keys';
import type { Pool } from '../storage/pool';

const ALARMS_KEPT = 50;

function saveDetectors({ key, entries, detectors, byWorkload }: Pool): void {
  entries.put(KEYS.drift(key), detectors, detectorsCodec);
  byWorkload.live.save();
  byWorkload.imported.save();
}

export function startWatching(pool: Pool): void {
  const { key, entries } = pool;
  saveDetectors(pool);
  const lastLiveAt = { overconfident: null, underconfident: null };
  entries.put(KEYS.alarms(key), { count: 0, latest: [], lastLiveAt }, alarmsCodec);
}

export function alarmsOf({ key, entries }: Pool): Alarms {
  return entries.get(KEYS.alarms(key), alarmsCodec);
}

function addAlarm(alarms: Alarms, alarm: Alarms['latest'][number]): void {
  alarms.count += 1;
  if (alarms.latest.push(alarm) > ALARMS_KEPT) alarms.latest.shift();
}

export function raiseBehaviourAlarm(pool: Pool, alarm: BehaviourAlarm, { clock }: EventContext): void {
  const { key, entries, record } = pool;
  const { basis, usually, lately, direction, models, workloads } = alarm;
  const alarms = alarmsOf(pool);
  const behaviour = { basis, usually, lately, selections: record.abstentions.total };
  addAlarm(alarms, {
    at: clock,
    gradedTasks: record.counts.graded,
    scope: 'model',
    direction,
    models,
    workloads,
    imported: false,
    behaviour,
  });
  for (const model of models.flatMap((name) => record.models.get(name) ?? [])) model.lastDriftAt = clock;
  entries.put(KEYS.alarms(key), alarms, alarmsCodec);
}

export function watchTask(
  pool: Pool,
  sequence: number,
  example: TrainingExample,
  { clock, imported }: EventContext,
): void {
  const { key, entries, record, detectors } = pool;
  if (!imported && detectors.imported.tasks > 0) {
    const models = example.fresh.map((index) => example.candidates[index].model);
    inheritReferences(detectors.live, detectors.imported, models, example.workload);
  }
  const alarms = alarmsOf(pool);
  const monitor = {
    detector: imported ? detectors.imported : detectors.live,
    alarms: () => alarms.latest.filter((alarm) => alarm.imported === imported && !alarm.behaviour),
    raise: (alarm: DriftAlarm) =>
      addAlarm(alarms, { at: clock, gradedTasks: record.counts.graded, ...alarm, imported }),
  };
  for (const { direction, models } of monitorDrift(monitor, sequence, example)) {
    entries.put(KEYS.alarms(key), alarms, alarmsCodec);
    if (imported) continue;
    alarms.lastLiveAt[direction] = clock;
    for (const name of models) record.models.get(name)!.lastDriftAt = clock;
  }
  saveDetectors(pool);
}

export function stopWatching(pool: Pool, model: string): void {
  for (const detector of Object.values(pool.detectors)) forgetInDetector(detector, model);
  saveDetectors(pool);
}

import { hasErrorTarget, undoStart } from '#core';
import { changeSettings, isAdvisory, type SettingsChange } from '#core/schema';
import type { EventContext } from '../event-context';
import { trimWindow } from '../monitoring/window';
import type { Step } from '../storage/entries';
import { lostTargetKey } from '../storage/lost-targets';
import { type Pool, saveLearning, saveReviews } from '../storage/pool';
import { distrustEvidence } from './gating';
import { countDrop } from './models';
import { makeRoomForLiveTasks } from './retention';

export function* configure(pool: Pool, change: SettingsChange, context: EventContext): Step {
  const { record, learners } = pool;
  const { settings: earlier } = record;
  const before = earlier.models;
  const { settings, leftOut } = changeSettings(record.settings, change);
  record.settings = settings;
  record.configured = true;
  if (record.hasLostTarget) pool.entries.delete(lostTargetKey(pool.key));
  record.hasLostTarget = false;
  leftOut.forEach(() => countDrop(pool, context));

  for (const name of new Set([...before.keys(), ...settings.models.keys()])) {
    const parent = settings.models.get(name)?.inheritFrom;
    if (parent === before.get(name)?.inheritFrom) continue;
    // A model in use keeps what it has inherited when its entry is tidied away.
    if (parent !== undefined || !record.models.has(name)) undoStart(learners, name);
  }
  for (const [name, model] of record.models) trimWindow(pool, name, model);
  const [hadTarget, wasInUse] = [hasErrorTarget(earlier), pool.cascade.isInUse];
  pool.model.reconfigure(settings);
  if (hadTarget || hasErrorTarget(settings)) saveReviews(pool);
  const wasDemoted = (source: string): boolean =>
    isAdvisory(settings, source) && !isAdvisory(earlier, source);
  if ([...pool.graders.sources.keys()].some(wasDemoted)) distrustEvidence(pool, 'advisory-grades', context);
  if (wasInUse || pool.cascade.isInUse) pool.cascade.save();
  saveLearning(pool, context.position);
  yield* makeRoomForLiveTasks(pool, context);
}

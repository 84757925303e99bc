import { type Candidate, forget, heirsOf, startFresh, startHeirs } from '#core';
import type { EventContext } from '../event-context';
import { stopWatching } from '../monitoring/drift';
import { historyKeys } from '../monitoring/history';
import { dropWindow } from '../monitoring/window';
import { type Pool, saveBehaviour, saveLearning, saveScores } from '../storage/pool';
import type { ModelRecord } from '../storage/pool-record';

const MODELS_PER_POOL = 256;
const NUMBERED_NAMES = 2 * MODELS_PER_POOL;

function newModel({ record }: Pool, firstTask: number): ModelRecord {
  return {
    predictions: 0,
    withoutConfidence: 0,
    graded: 0,
    windowStart: 0,
    lastLiveTask: 0,
    lastOutcomeAt: null,
    lastDriftAt: null,
    firstTask,
    historyPoints: 0,
    lastSettled: record.settling.tasks,
    calls: 0,
    spend: 0,
  };
}

export function countDrop(pool: Pool, { eventCounts }: EventContext): void {
  pool.record.counts.dropped += 1;
  eventCounts.dropped += 1;
}

/**
 * Counts a prediction towards its model. In a full pool, a new model takes the place of the oldest that has
 * predicted only once, so that a client which sends a UUID as the model cannot shut real ones out.
 */
export function notePrediction(
  pool: Pool,
  { model: name, confidence }: Pick<Candidate, 'model' | 'confidence'>,
  context: EventContext,
): void {
  const { models, names } = pool.record;
  let model = models.get(name);
  if (!model) {
    if (!names.has(name) && names.size < NUMBERED_NAMES) names.set(name, names.size);
    if (models.size >= MODELS_PER_POOL) {
      countDrop(pool, context);
      const oneOff = [...models].find(
        ([, { predictions, firstTask }]) => predictions <= 1 && firstTask === 0,
      );
      if (!oneOff) return;
      retireModel(pool, oneOff[0], context);
    }
    models.set(name, (model = newModel(pool, 0)));
  }
  model.predictions += 1;
  if (confidence === null) model.withoutConfidence += 1;
}

/** `heirs` take over what it has learnt, if they have no learning of their own. */
function dropModel(pool: Pool, name: string, heirs: string[], { position }: EventContext): void {
  const model = pool.record.models.get(name);
  if (!model) return;
  startHeirs(pool.learners, pool.record.settings.models, heirs);
  dropWindow(pool, name, model);
  for (const key of historyKeys(pool.key, name, model)) pool.entries.delete(key);
  pool.record.models.delete(name);
  if (pool.scores.models.delete(name)) saveScores(pool);
  forget(pool.learners, name);
  stopWatching(pool, name);
  pool.model.stopAsking(name);
  if (pool.behaviour.tasks > 0) saveBehaviour(pool);
  if (pool.cascade.isInUse) pool.cascade.save();
  saveLearning(pool, position);
}

export function retireModel(pool: Pool, name: string, context: EventContext): void {
  dropModel(pool, name, heirsOf(name, pool.record.settings.models), context);
}

/** Heirs that are yet to appear get what the model learns from here on. */
export function resetModel(pool: Pool, name: string, context: EventContext): void {
  const { models, settings, counts } = pool.record;
  if (!models.has(name)) return;
  const heirs = heirsOf(name, settings.models).filter((heir) => models.has(heir));
  dropModel(pool, name, heirs, context);
  models.set(name, newModel(pool, counts.tasks));
  startFresh(pool.learners, name);
}

// Gives each fact of a task to the pool's model and to its books, and stores what that has changed.
import { countAnswers, type Effect } from '#core';
import type { EventContext } from '../event-context';
import type { Fact, Facts, Surroundings } from '../life/facts';
import type { Task } from '../life/task';
import { raiseBehaviourAlarm } from '../monitoring/drift';
import type { Step } from '../storage/entries';
import { type Pool, publishServing, saveBehaviour, saveLearning, savePool, saveTask } from '../storage/pool';
import { dequeue, enqueue, queuedOf, updateQueued } from '../storage/queues';
import { book, countSpend } from './bookkeeping';
import { countOnDay, countReviewed, countServed } from './daily-counts';
import { gateSaver, publishGate } from './gating';
import { askForReview, completeReview, setOpinionNeeded } from './review-queue';

const NO_EFFECT: Effect = {};

export function surroundingsOf({ record, learners }: Pool, { clock, imported }: EventContext): Surroundings {
  return { record, learners, clock, imported };
}

function tellModel({ model }: Pool, task: Task, fact: Fact): Effect {
  switch (fact.type) {
    case 'served':
    case 'paid':
    case 'graded':
    case 'settled':
    case 'reviewed':
      return model.apply(task, fact);
    default:
      return NO_EFFECT;
  }
}

/** Returns whether the task has changed. */
export function* applyFacts(
  pool: Pool,
  taskId: string,
  task: Task,
  facts: Facts,
  context: EventContext,
): Step<boolean> {
  const { cascade } = pool;
  const listed = queuedOf(taskId, task, context.clock);
  let hasChanged = false;
  for (const fact of facts) {
    hasChanged ||= fact.type !== 'repeated';
    if (fact.type === 'amended') continue;
    const part = fact.field ?? task;
    const gatedBefore = part.gated;
    const saveGate =
      fact.type === 'served' || fact.type === 'reviewed' ? gateSaver(pool, part.workload) : undefined;
    const effect = tellModel(pool, part, fact);
    book(pool, part, fact, effect.isScored === true, context);
    if (fact.type === 'served') yield* countServed(pool, part, fact, gatedBefore, context);
    if (fact.type === 'served' && part.gated?.review && !gatedBefore)
      yield* askForReview(pool, taskId, task, part, context);
    if (fact.type === 'paid' && fact.for !== 'further')
      countAnswers(pool.record.forms, task.form, task.predictions);
    if (fact.type === 'paid' && effect.charges)
      yield* countOnDay(pool, task, { spend: countSpend(pool, task, fact.calls, effect.charges) });
    if (fact.type === 'reviewed') yield* countReviewed(pool, part, fact);
    if (fact.type === 'reviewed' && fact.replaced === null) yield* completeReview(pool, task, part);
    if (fact.type === 'judged' && !fact.field)
      yield* setOpinionNeeded(pool, taskId, task, fact.now.needsOpinion, context.clock);

    if (effect.gate) saveGate!(context);
    if (effect.behaviour) saveBehaviour(pool);
    if (effect.alarm) raiseBehaviourAlarm(pool, effect.alarm, context);
    if (effect.alarm) publishGate(pool, context);
    if (effect.learner) saveLearning(pool, context.position);
    if (effect.cascade && cascade.isInUse && cascade.save(part.sampleNumber))
      publishServing(pool, context.position);
  }
  if (!hasChanged) return false;

  const now = queuedOf(taskId, task, context.clock);
  yield* updateQueued(pool, task, listed, now);
  if (task.phase === 'unsettled') task.unsettledSlot ??= yield* enqueue(pool, 'unsettled', now);
  else if (task.unsettledSlot !== null) {
    yield* dequeue(pool, 'unsettled', task.unsettledSlot);
    task.unsettledSlot = null;
  }
  saveTask(pool, taskId, task);
  savePool(pool);
  return true;
}

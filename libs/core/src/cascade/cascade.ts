// The fold's side of the cascade. docs/cascade-method.md has the equations.
import type { Candidate, Task } from '../methods/method';
import { hasSlipped } from './changes';
import { buildLadder } from './ladder';
import {
  admit,
  boundedCost,
  dropMember,
  fadePrice,
  havePricesMoved,
  modelsOnOffer,
  notePrice,
  priceOf,
  read,
  write,
} from './models';
import { type CascadeSettings, NO_PLAN, type Step } from './next';
import { type CascadeParameters, parametersOf } from './parameters';
import { gradeKept, keepTask, sampleSize } from './sample';
import type { Cascade } from './state';
import { choosePlan, fewestRows, isAlarmed, noteSpend, split } from './steering';
import type { Assess } from './table';

export interface CascadeContext extends CascadeSettings {
  /** Joint's `assess`, on the pool's state of the moment. Called only when the ladder is rebuilt. */
  readonly assess: Assess;
  /** The pool's threshold in force. By default, 0. */
  readonly threshold?: number;
}

export interface PaidTask extends Task {
  /** Parallel to the candidates; null where none was stated. */
  readonly costs: readonly (number | null)[];
}

export interface FinalSelection extends PaidTask {
  /** As served, parallel to the candidates. */
  readonly probability: readonly number[] | null;
  /** The models that were still available, and were not asked. */
  readonly unasked: readonly string[];
  /** From `nextStep`. */
  readonly explored: boolean;
  /** Those of the plan that the task followed, if it followed one. */
  readonly steps?: readonly Step[];
}

/** Rebuilds the ladder and the plan. Call it after any change of the settings. */
export function replan(cascade: Cascade, context: CascadeContext): void {
  const parameters = parametersOf(context);
  const { meters } = cascade;
  const { budget } = context;
  if (budget !== meters.budget) Object.assign(meters, { budget, debt: 0 });
  meters.plannedAt = meters.tasks;
  const models = modelsOnOffer(cascade, context);
  if (budget === null || models.length === 0) {
    if (cascade.strategy.ladder.length > 0) cascade.strategy = { ...cascade.strategy, ladder: [] };
    cascade.plan = NO_PLAN;
    return;
  }
  // The new rungs are costed at the new prices, so what the old ones overran by no longer applies.
  if (havePricesMoved(parameters, meters, models)) Object.assign(meters, { planSpend: 0, planForecast: 0 });
  for (const { slot } of cascade.strategy.members.values()) write(meters, slot, 'plannedPrice', 0);
  for (const { slot, price } of models) write(meters, slot, 'plannedPrice', price);
  const ladder = buildLadder(
    cascade,
    context,
    context.assess,
    split(parameters, cascade, models, budget).planCost,
    context.threshold ?? 0,
  );
  cascade.strategy = { ...cascade.strategy, ladder };
  choosePlan(cascade, context, budget);
}

/** Notes the prices and who is on offer. Returns whether a model that matters to the plan has come or gone. */
function noteModels(
  parameters: CascadeParameters,
  cascade: Cascade,
  { candidates, costs }: PaidTask,
  unasked: readonly string[],
): boolean {
  const { meters, plan } = cascade;
  const offered = new Set([...candidates.map(({ model }) => model), ...unasked]);
  // With a budget that leaves nothing for exploring, a new model's price comes from its first trial.
  const newcomers = plan.exploreRate > 0 ? offered : candidates.map(({ model }) => model);
  for (const model of newcomers) if (!cascade.strategy.members.has(model)) admit(parameters, cascade, model);
  let hasChanged = false;
  for (const [model, { slot }] of cascade.strategy.members) {
    const absence = offered.has(model) ? 0 : read(meters, slot, 'absence') + 1;
    if (absence === parameters.goneAfter)
      hasChanged ||= plan.steps.some(({ models }) => models.includes(model));
    write(meters, slot, 'absence', absence);
    fadePrice(parameters, meters, slot);
  }
  candidates.forEach(({ model }, index) => {
    const slot = cascade.strategy.members.get(model)?.slot;
    if (slot !== undefined && costs[index] !== null) notePrice(parameters, meters, slot, costs[index]);
  });
  return hasChanged;
}

function noteUse(cascade: Cascade, settings: CascadeSettings, selection: FinalSelection): void {
  const parameters = parametersOf(settings);
  const { useDecay, steering } = parameters;
  const { meters, strategy, plan } = cascade;
  const { candidates, costs, probability, explored } = selection;
  for (const { slot } of strategy.members.values()) {
    write(meters, slot, 'calls', read(meters, slot, 'calls') * useDecay);
    write(meters, slot, 'spend', read(meters, slot, 'spend') * useDecay);
  }
  let spend = 0;
  candidates.forEach(({ model }, index) => {
    const cost = boundedCost(costs[index] ?? priceOf(cascade, settings, model));
    spend += cost;
    const slot = strategy.members.get(model)?.slot;
    if (slot === undefined) return;
    write(meters, slot, 'calls', read(meters, slot, 'calls') + 1);
    write(meters, slot, 'spend', read(meters, slot, 'spend') + cost);
    if (!probability || !plan.steps[0]?.models.includes(model)) return;
    if (hasSlipped(parameters, meters, slot, probability[index]) && !isAlarmed(parameters, meters))
      meters.alarmedAt = meters.kept;
  });
  meters.live = meters.live * useDecay + 1;
  meters.explored *= useDecay;
  meters.explorationSpend *= useDecay;
  if (settings.budget === null) return;
  noteSpend(parameters, meters, settings.budget, spend);
  if (explored) {
    meters.explored += 1;
    meters.explorationSpend += Math.max(0, spend - meters.rungCost);
  } else {
    meters.planSpend =
      meters.planSpend * steering.forecastDecay + Math.min(spend, steering.freakSpend * settings.budget);
    meters.planForecast = meters.planForecast * steering.forecastDecay + meters.rungCost;
  }
}

function keepIfWhole(parameters: CascadeParameters, cascade: Cascade, task: Task): number | null {
  const { meters, strategy, sample } = cascade;
  const onOffer = [...strategy.members.values()].filter(
    ({ slot }) => read(meters, slot, 'absence') < parameters.goneAfter,
  );
  if (task.candidates.length < Math.max(2, parameters.exploring.wholeShare * onOffer.length)) return null;
  keepTask(sample, meters.kept, task, strategy.members);
  return meters.kept++;
}

function planningInterval(cascade: Cascade, settings: CascadeSettings): number {
  const parameters = parametersOf(settings);
  const { replanning } = parameters;
  const { meters, plan, sample } = cascade;
  const models = modelsOnOffer(cascade, settings);
  const rows = sampleSize(sample);
  const hasty = replanning.hastyTasksPerRow * rows;
  if (isAlarmed(parameters, meters) || havePricesMoved(parameters, meters, models)) return hasty;
  // An alarm that is over, but unconfirmed, may yet be borne out by the next few rows.
  const sinceAlarm = meters.alarmedAt === null ? Infinity : meters.kept - meters.alarmedAt;
  const fewest = Math.min(fewestRows(parameters, cascade, models), sinceAlarm);
  const growing = (replanning.growth * fewest + 1) / plan.exploreRate;
  return Math.min(replanning.mostTasksBetween, Math.max(hasty, replanning.tasksPerRow * fewest, growing));
}

function advance(cascade: Cascade, context: CascadeContext, isUrgent: boolean): void {
  const { meters, strategy } = cascade;
  meters.tasks += 1;
  if (context.budget === null) return;
  const isUnplanned = strategy.ladder.length === 0 || context.budget !== meters.budget;
  if (isUrgent || isUnplanned) return replan(cascade, context);
  if (meters.tasks - meters.steeredAt < parametersOf(context).steering.every) return;
  if (meters.tasks - meters.plannedAt >= planningInterval(cascade, context)) replan(cascade, context);
  else choosePlan(cascade, context, context.budget);
}

/** A pool with no budget, and no cost so far, keeps nothing. */
function isIdle({ meters }: Cascade, { budget }: CascadeSettings, { costs }: PaidTask): boolean {
  return budget === null && meters.tasks === 0 && costs.every((cost) => cost === null);
}

/** Call once for a live task. Returns its number in the sample, for `noteSampleGrades`, or null if it is not kept. */
export function noteFinalSelection(
  cascade: Cascade,
  context: CascadeContext,
  selection: FinalSelection,
): number | null {
  if (isIdle(cascade, context, selection)) return null;
  const parameters = parametersOf(context);
  const hasChanged = noteModels(parameters, cascade, selection, selection.unasked);
  noteUse(cascade, context, selection);
  const number = selection.explored ? keepIfWhole(parameters, cascade, selection) : null;
  advance(cascade, context, hasChanged);
  return number;
}

/** Call once for an imported task, with all its predictions. Nothing is spent. Returns as `noteFinalSelection` does. */
export function noteImportedTask(cascade: Cascade, context: CascadeContext, task: PaidTask): number | null {
  if (isIdle(cascade, context, task)) return null;
  const parameters = parametersOf(context);
  noteModels(parameters, cascade, task, []);
  const number = keepIfWhole(parameters, cascade, task);
  advance(cascade, context, false);
  return number;
}

/** For a task that was given a number. Grades may come in parts, and again. */
export function noteSampleGrades(
  { strategy, sample }: Cascade,
  number: number,
  candidates: readonly Pick<Candidate, 'model'>[],
  grades: readonly (boolean | null)[],
): void {
  const bySlot = new Map(candidates.map(({ model }, i) => [strategy.members.get(model)?.slot, grades[i]]));
  gradeKept(sample, number, (slot) => bySlot.get(slot) ?? null);
}

/** For when a model may have changed. */
export function exploreAgain({ meters }: Cascade): void {
  if (meters.budget !== null) meters.alarmedAt = meters.kept;
}

/** For a model that is retired or reset. If it is offered again, it starts as a new one. */
export function forgetInCascade(cascade: Cascade, context: CascadeContext, model: string): void {
  if (!cascade.strategy.members.has(model)) return;
  dropMember(cascade, model);
  replan(cascade, context);
}

// The fold's side of the cascade. docs/methods.md explains it.
import type { Candidate, Task } from '../methods/method';
import { buildLadder } from './ladder';
import { admit, metersOf, setMember } from './members';
import { type CascadeSettings, NO_PLAN, type Step } from './next';
import { parametersOf } from './parameters';
import { chargeOf, dearestKnown, modelsOnOffer, namesOnOffer, notePrice, priceOf } from './prices';
import { gradeKept, keepTask, sampleSize } from './sample';
import type { Cascade } from './state';
import { addDebt, choosePlan, fewestRows, splitOf } from './steering';
import type { Assess } from './table';

/** The figures of use span about 1,000 tasks. */
const USE_DECAY = 0.999;

export interface CascadeContext extends CascadeSettings {
  /** Joint's `assess`, on the pool's state of the moment. Called only when the ladder is rebuilt. */
  readonly assess: Assess;
  /** The probability that an answer needs to be accepted. By default, 0. */
  readonly threshold?: number;
}

export interface PaidTask extends Task {
  /** Parallel to the candidates; null where none was stated. */
  readonly costs: readonly (number | null)[];
  /** For a call whose cost comes late, what it has been counted at so far. */
  readonly counted?: readonly (number | undefined)[];
}

export interface FinalSelection extends PaidTask {
  /** As served, parallel to the candidates. */
  readonly probability: readonly (number | null)[];
  /** The models that were still available, and were not asked. */
  readonly unasked: readonly string[];
  /** From `nextStep`. */
  readonly explored: boolean;
  /** Those of the plan that the task followed, if it followed one. */
  readonly steps?: readonly Step[];
}

/** Rebuilds the ladder and the plan. Call it after any change of the settings. */
export function replan(cascade: Cascade, context: CascadeContext): void {
  const { meters } = cascade;
  const { budget } = context;
  if (budget !== meters.budget) Object.assign(meters, { budget, debt: 0 });
  Object.assign(meters, { plannedAt: meters.tasks, plannedOn: meters.kept });
  const models = modelsOnOffer(cascade, context);
  if (budget === null || models.length === 0) {
    if (cascade.strategy.ladder.length > 0) cascade.strategy = { ...cascade.strategy, ladder: [] };
    cascade.plan = NO_PLAN;
    return;
  }
  for (const own of meters.bySlot) own.plannedPrice = 0;
  for (const { slot, price } of models) meters.bySlot[slot].plannedPrice = price;
  const { planCost } = splitOf(cascade, context, models, budget);
  const ladder = buildLadder(cascade, context, context.assess, planCost, context.threshold ?? 0);
  cascade.strategy = { ...cascade.strategy, ladder };
  choosePlan(cascade, context, budget);
}

function noteOffer(
  cascade: Cascade,
  settings: CascadeSettings,
  { candidates }: Task,
  unasked: readonly string[],
): void {
  for (const own of cascade.meters.bySlot) own.absence += 1;
  for (const model of [...candidates.map((each) => each.model), ...unasked]) {
    if (!cascade.strategy.members.has(model)) admit(parametersOf(settings), cascade, model);
    const own = metersOf(cascade, model);
    if (own) own.absence = 0;
  }
}

function notePrices(cascade: Cascade, settings: CascadeSettings, { candidates, costs }: PaidTask): void {
  candidates.forEach(({ model }, index) => {
    const own = metersOf(cascade, model);
    if (own && costs[index] === null) own.unpriced += 1;
    else if (own) notePrice(parametersOf(settings), cascade.meters, own, costs[index]!);
  });
}

/** Counts calls towards the spend, whether they are a selection's or come after it. Returns what each has added. */
export function noteCalls(cascade: Cascade, settings: CascadeSettings, calls: PaidTask): number[] {
  const { meters } = cascade;
  if (isIdle(cascade, settings, calls)) return calls.costs.map(() => 0);
  meters.tasks ||= 1;
  const hadPrices =
    meters.bySlot.some(({ priceWeight }) => priceWeight > 0) || dearestKnown(cascade, settings) !== undefined;
  notePrices(cascade, settings, calls);
  // Until the first price, calls were counted at 1, which was not in the budget's unit.
  if (!hadPrices && dearestKnown(cascade, settings) !== undefined) meters.debt = Math.min(meters.debt, 0);
  const { wrongFactor } = parametersOf(settings).prices;
  return calls.candidates.map(({ model }, index) => {
    const counted = calls.counted?.[index];
    const charge = chargeOf(cascade, settings, model, calls.costs[index]);
    const added = charge - (counted ?? 0);
    const own = metersOf(cascade, model);
    if (own)
      Object.assign(own, {
        calls: own.calls + Number(counted === undefined),
        spend: Math.max(0, own.spend + added),
      });
    meters.spend = Math.max(0, meters.spend + added);
    // What was counted in another unit has been cleared from the debt already.
    const isOtherUnit =
      counted !== undefined && counted > wrongFactor * Math.max(charge, priceOf(cascade, settings, model));
    if (settings.budget !== null) addDebt(meters, settings.budget, isOtherUnit ? charge : added);
    return added;
  });
}

/** The first step sees every task, so a fall in its answers' probability shows long before the sample does. */
function watchFirstStep(
  cascade: Cascade,
  settings: CascadeSettings,
  { candidates, probability }: FinalSelection,
): void {
  const { fall, spans } = parametersOf(settings).slip;
  candidates.forEach(({ model }, index) => {
    const [own, chance] = [metersOf(cascade, model), probability[index]];
    if (!own || chance === null || !cascade.plan.steps[0]?.models.includes(model)) return;
    own.watched += 1;
    own.lately += (chance - own.lately) / Math.min(own.watched, spans[0]);
    own.usually += (chance - own.usually) / Math.min(own.watched, spans[1]);
    if (own.usually - own.lately <= fall) return;
    own.watched = 0;
    exploreAgain(cascade);
  });
}

function keepIfWhole(cascade: Cascade, settings: CascadeSettings, task: Task): number | null {
  const { meters, strategy, sample } = cascade;
  if (
    task.candidates.length <
    Math.max(2, parametersOf(settings).exploring.wholeShare * namesOnOffer(cascade, settings).length)
  )
    return null;
  keepTask(sample, meters.kept, task, strategy.members);
  return meters.kept++;
}

function isLadderStale(cascade: Cascade, settings: CascadeSettings): boolean {
  const { growth, priceFactor, mostTasksBetween } = parametersOf(settings).replanning;
  const { tasks, kept, plannedAt, plannedOn, bySlot } = cascade.meters;
  const models = modelsOnOffer(cascade, settings);
  const prices = new Map(models.map(({ slot, price }) => [slot, price]));
  const hasMoved = bySlot.some(({ plannedPrice: planned }, slot) => {
    const price = prices.get(slot) ?? 0;
    return price > planned * priceFactor || planned > price * priceFactor;
  });
  const [rows, size] = [fewestRows(cascade, models), sampleSize(cascade.sample)];
  const waited = tasks - plannedAt;
  // A search takes time in proportion to the sample, so a larger one waits for more tasks.
  const hasGrown = kept - plannedOn > growth * (rows + 10) && waited > (4 * rows + size) / 8;
  return (hasMoved && waited > size / 32) || hasGrown || waited >= mostTasksBetween;
}

function advance(cascade: Cascade, context: CascadeContext): void {
  const { meters, strategy } = cascade;
  meters.tasks += 1;
  if (context.budget === null) return;
  if (strategy.ladder.length === 0 || context.budget !== meters.budget) return replan(cascade, context);
  if (meters.tasks % parametersOf(context).steering.every !== 0) return;
  if (isLadderStale(cascade, context)) replan(cascade, context);
  else choosePlan(cascade, context, context.budget);
}

/** A pool with no budget, and no cost so far, keeps nothing. */
function isIdle({ meters }: Cascade, { budget }: CascadeSettings, { costs }: PaidTask): boolean {
  return budget === null && meters.tasks === 0 && costs.every((cost) => cost === null);
}

export interface Payment {
  /** Parallel to the candidates. */
  readonly charges: readonly number[];
  /** The task's number in the sample, for `noteSampleGrades`, or null if it is not kept. */
  readonly number: number | null;
}

/** Call once for a live task. */
export function noteFinalSelection(
  cascade: Cascade,
  context: CascadeContext,
  selection: FinalSelection,
): Payment {
  if (isIdle(cascade, context, selection)) return { charges: selection.costs.map(() => 0), number: null };
  const { meters } = cascade;
  noteOffer(cascade, context, selection, selection.unasked);
  for (const own of meters.bySlot) {
    own.calls *= USE_DECAY;
    own.spend *= USE_DECAY;
  }
  meters.live = meters.live * USE_DECAY + 1;
  meters.spend *= USE_DECAY;
  meters.explorationSpend *= USE_DECAY;
  if (context.budget !== null) addDebt(meters, context.budget, -context.budget);
  const charges = noteCalls(cascade, context, selection);
  if (selection.explored && context.budget !== null)
    meters.explorationSpend += Math.max(
      0,
      charges.reduce((sum, each) => sum + each, -meters.rungCost),
    );
  watchFirstStep(cascade, context, selection);
  const number = selection.explored ? keepIfWhole(cascade, context, selection) : null;
  advance(cascade, context);
  return { charges, number };
}

/** Call once for an imported task, with all its predictions. Nothing is spent. Returns its number in the sample. */
export function noteImportedTask(cascade: Cascade, context: CascadeContext, task: PaidTask): number | null {
  if (isIdle(cascade, context, task)) return null;
  noteOffer(cascade, context, task, []);
  notePrices(cascade, context, task);
  const number = keepIfWhole(cascade, context, task);
  advance(cascade, context);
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
  setMember(cascade, model, undefined);
  replan(cascade, context);
}

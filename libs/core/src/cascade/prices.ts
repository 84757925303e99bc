// What a call of each model costs. A price in doubt is never taken for cheap, and is checked until it is not in doubt.
import { compareCodePoints } from '../methods/vote';
import { type Members, metersOf } from './members';
import type { CascadeSettings } from './next';
import { type CascadeParameters, parametersOf } from './parameters';
import type { Meters, ModelMeters } from './state';

/** Keeps sums of costs finite. */
const HIGHEST_COST = 1e30;
/** Above the weight of one cost, and below that of two. */
const CONFIRMED = 1.2;
const CALLS_TO_DOUBT = 3;

export function notePrice(
  { prices }: CascadeParameters,
  meters: Meters,
  own: ModelMeters,
  stated: number,
): void {
  const cost = Math.min(HIGHEST_COST, stated);
  const side =
    Number(cost > own.price * prices.newPriceFactor) - Number(cost < own.price / prices.newPriceFactor);
  const weight =
    own.priceWeight *
    prices.decayByCall *
    Math.exp(Math.log(prices.decayByTask) * (meters.tasks - own.pricedAt));
  const isFarBelow = cost * prices.wrongFactor < own.price;
  const isUnchecked = own.priceWeight < CONFIRMED || meters.tasks - own.pricedAt >= prices.checkEvery[0];
  own.outliers = side * own.outliers > 0 ? own.outliers + side : side;
  const isNew =
    own.priceWeight === 0 || Math.abs(own.outliers) >= prices.newPriceCalls || (isFarBelow && isUnchecked);
  if (isNew && isFarBelow) {
    // The old price was a mistake, so what it ran up was never spent, and the other prices may be as wrong.
    meters.debt = Math.min(meters.debt, 0);
    for (const other of meters.bySlot)
      if (other.price > prices.wrongFactor * cost) other.priceWeight = Math.min(other.priceWeight, 1);
  }
  const counted = own.price > 0 ? Math.min(cost, prices.wrongFactor * prices.wrongFactor * own.price) : cost;
  own.priceWeight = isNew ? 1 : weight + 1;
  own.price = isNew ? cost : own.price + (counted - own.price) / own.priceWeight;
  Object.assign(own, { pricedAt: meters.tasks, unpriced: 0 }, isNew && { outliers: 0 });
}

export interface Price {
  /** The mean of its recent costs, and what the settings say. */
  readonly seen: number | undefined;
  readonly listed: number | undefined;
  readonly doubt: 'far-below-listed' | 'far-above-listed' | undefined;
}

export function readPrice(cascade: Members, settings: CascadeSettings, model: string): Price {
  const own = metersOf(cascade, model);
  const [seen, listed] = [own?.priceWeight ? own.price : undefined, settings.models?.get(model)?.cost];
  if (seen === undefined || listed === undefined) return { seen, listed, doubt: undefined };
  const { wrongFactor } = parametersOf(settings).prices;
  const doubt =
    seen * wrongFactor < listed
      ? 'far-below-listed'
      : seen > listed * wrongFactor
        ? 'far-above-listed'
        : undefined;
  return { seen, listed, doubt };
}

function knownPrice(cascade: Members, settings: CascadeSettings, model: string): number | undefined {
  const { seen, listed, doubt } = readPrice(cascade, settings, model);
  return doubt === 'far-below-listed' ? listed : (seen ?? listed);
}

/** Undefined where no model has a price. A call then costs 1. */
export function dearestKnown(cascade: Members, settings: CascadeSettings): number | undefined {
  const names = [...cascade.strategy.members.keys(), ...(settings.models?.keys() ?? [])];
  const prices = names.flatMap((name) => knownPrice(cascade, settings, name) ?? []);
  return prices.length === 0 ? undefined : Math.max(...prices);
}

export function priceOf(cascade: Members, settings: CascadeSettings, model: string): number {
  return knownPrice(cascade, settings, model) ?? dearestKnown(cascade, settings) ?? 1;
}

/** What a call counts for. */
export function chargeOf(
  cascade: Members,
  settings: CascadeSettings,
  model: string,
  cost: number | null,
): number {
  if (cost === null) return priceOf(cascade, settings, model);
  const { listed, doubt } = readPrice(cascade, settings, model);
  return Math.min(HIGHEST_COST, doubt === 'far-below-listed' ? Math.max(cost, listed!) : cost);
}

/** It keeps answering with no cost, while other models have prices. It could cost anything, so no plan asks it. */
export function isUnpriced(cascade: Members, settings: CascadeSettings, model: string): boolean {
  const calls = metersOf(cascade, model)?.unpriced ?? 0;
  return (
    calls >= CALLS_TO_DOUBT &&
    knownPrice(cascade, settings, model) === undefined &&
    dearestKnown(cascade, settings) !== undefined
  );
}

/** Whether the model should be asked just to see what it costs. */
export function needsTrial(cascade: Members, settings: CascadeSettings, model: string): boolean {
  const { checkShare, checkEvery } = parametersOf(settings).prices;
  const { priceWeight, pricedAt, unpriced } = metersOf(cascade, model)!;
  const { seen, listed, doubt } = readPrice(cascade, settings, model);
  const age = cascade.meters.tasks - pricedAt;
  if (listed !== undefined && doubt !== 'far-above-listed') return false;
  if (seen === undefined) return unpriced < CALLS_TO_DOUBT + age / checkEvery[1] - 1;
  const due = Math.max(
    checkEvery[0],
    Math.min(checkEvery[1], (listed ?? seen) / (checkShare * settings.budget!)),
  );
  return unpriced < CALLS_TO_DOUBT && (priceWeight < CONFIRMED || age >= due);
}

export interface PricedModel {
  readonly model: string;
  readonly slot: number;
  readonly since: number;
  readonly price: number;
}

export function namesOnOffer({ meters, strategy }: Members, settings: CascadeSettings): string[] {
  const { goneAfter } = parametersOf(settings);
  return [...strategy.members].flatMap(([model, { slot }]) =>
    meters.bySlot[slot].absence < goneAfter ? model : [],
  );
}

/** Those that a plan may use, cheapest first. */
export function modelsOnOffer(cascade: Members, settings: CascadeSettings): PricedModel[] {
  const offered = namesOnOffer(cascade, settings);
  const priced = offered.filter((model) => !isUnpriced(cascade, settings, model));
  return (priced.length > 0 ? priced : offered)
    .map((model) => ({
      model,
      ...cascade.strategy.members.get(model)!,
      price: priceOf(cascade, settings, model),
    }))
    .sort((a, b) => a.price - b.price || compareCodePoints(a.model, b.model));
}

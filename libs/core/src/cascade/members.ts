// The models that a cascade knows, and whether they are still on offer.
import type { CascadeParameters } from './parameters';
import type { Cascade, Member, ModelMeters } from './state';

const MAX_MEMBERS = 64;

export type Members = Pick<Cascade, 'meters' | 'strategy'>;

export function metersOf({ meters, strategy }: Members, model: string): ModelMeters | undefined {
  return meters.bySlot[strategy.members.get(model)?.slot ?? -1];
}

/** Undefined drops the model. */
export function setMember(cascade: Cascade, model: string, member: Member | undefined): void {
  const members = new Map(cascade.strategy.members);
  if (member) members.set(model, member);
  else members.delete(model);
  cascade.strategy = { ...cascade.strategy, members };
}

/** Gives a new model a slot. When all are taken, the longest absent model makes room, if any is gone. */
export function admit({ goneAfter }: CascadeParameters, cascade: Cascade, model: string): void {
  const { bySlot, kept, tasks } = cascade.meters;
  if (cascade.strategy.members.size >= MAX_MEMBERS) {
    const [name, { slot }] = [...cascade.strategy.members].reduce((a, b) =>
      bySlot[b[1].slot].absence > bySlot[a[1].slot].absence ? b : a,
    );
    if (bySlot[slot].absence < goneAfter) return;
    setMember(cascade, name, undefined);
  }
  const taken = new Set([...cascade.strategy.members.values()].map(({ slot }) => slot));
  let slot = 0;
  while (taken.has(slot)) slot++;
  bySlot[slot] = {
    price: 0,
    priceWeight: 0,
    pricedAt: tasks,
    outliers: 0,
    unpriced: 0,
    plannedPrice: 0,
    absence: 0,
    lately: 0,
    usually: 0,
    watched: 0,
    calls: 0,
    spend: 0,
  };
  setMember(cascade, model, { slot, since: kept });
}

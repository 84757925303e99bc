// Format 2 held each model's meters as ten numbers in a row, and no total of the spend.

interface MetersV2 extends Record<
  'tasks' | 'kept' | 'plannedAt' | 'debt' | 'live' | 'explorationSpend' | 'rungCost',
  number
> {
  budget: number | null;
  rungAccuracy: number | null;
  alarmedAt: number | null;
  byModel: Float32Array;
}

const WIDTH = 10;

export function metersV3(old: MetersV2): object {
  const {
    tasks,
    kept,
    plannedAt,
    alarmedAt,
    budget,
    debt,
    live,
    explorationSpend,
    rungCost,
    rungAccuracy,
    byModel,
  } = old;
  const bySlot = Array.from({ length: byModel.length / WIDTH }, (_, slot) => {
    const [price, priceWeight, calls, spend, absence, lately, usually, watched, outliers, plannedPrice] =
      byModel.subarray(slot * WIDTH);
    return {
      price,
      priceWeight,
      pricedAt: tasks,
      outliers,
      unpriced: 0,
      plannedPrice,
      absence,
      lately,
      usually,
      watched,
      calls,
      spend,
    };
  });
  return {
    ...{ tasks, kept, plannedAt, budget, debt, live, explorationSpend, rungCost, rungAccuracy, bySlot },
    plannedOn: kept,
    alarmedAt: alarmedAt ?? 0,
    spend: bySlot.reduce((sum, { spend }) => sum + spend, 0),
  };
}

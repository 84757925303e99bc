import type { Log } from '../log/log';

/** By row. As in a pool, a call with no cost counts at its model's mean, or else at the dearest model's, or else 1. */
export function costsOfRows({ rows, models, predictions }: Log): Float64Array {
  const { cost, model } = rows;
  if (!cost) return new Float64Array(model.length).fill(1);
  const [means, counts] = [models.map(() => 0), models.map(() => 0)];
  for (const row of predictions) {
    if (!Number.isNaN(cost[row])) means[model[row]] += (cost[row] - means[model[row]]) / ++counts[model[row]];
  }
  const known = means.filter((_, index) => counts[index] > 0);
  const usual = known.length > 0 ? known.reduce((a, b) => Math.max(a, b)) : 1;
  return cost.map((stated, row) =>
    Number.isNaN(stated) ? (counts[model[row]] > 0 ? means[model[row]] : usual) : stated,
  );
}

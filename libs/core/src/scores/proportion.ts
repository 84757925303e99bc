/** A share with its 95% interval, and how many reviews it rests on, in effect. */
export interface Proportion {
  estimate: number;
  low: number;
  high: number;
  reviews: number;
}

const Z_95 = 1.959964;

/** The interval is Wilson's. */
export function proportionOf(estimate: number, reviews: number): Proportion {
  const pull = (Z_95 * Z_95) / reviews;
  const centre = (estimate + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * estimate * (1 - estimate) + (pull * pull) / 4) / (1 + pull);
  const [low, high] = [Math.max(0, centre - margin), Math.min(1, centre + margin)];
  return { estimate, low, high, reviews: Math.round(reviews) };
}

/** Null where there is nothing to count. */
export function shareWithInterval(part: number, whole: number): Proportion | null {
  return whole > 0 ? proportionOf(part / whole, whole) : null;
}

// A probability as one byte. Levels 1 to 255 are equal steps of the logit, from 0.05 to 0.9992. 0 is an empty place.

export const LEVELS = 256;
const LOWEST_LOGIT = -3;
const STEP = 0.04;

/** The lowest probability of a level. */
export const chanceAt = (level: number): number => 1 / (1 + Math.exp(-LOWEST_LOGIT - STEP * (level - 1)));

/** By level, the chance that an answer is wrong. */
export const EXPECTED_ERRORS = Float64Array.from({ length: LEVELS }, (_, level) => 1 - chanceAt(level + 0.5));

export function levelOf(probability: number): number {
  const level = 1 + Math.floor((Math.log(probability / (1 - probability)) - LOWEST_LOGIT) / STEP);
  return Math.max(1, Math.min(LEVELS - 1, level));
}

/** No target accepts an answer that is more likely wrong than right. */
export const EVEN_ODDS = 0.5;
export const LOWEST_ACCEPTED = levelOf(EVEN_ODDS);

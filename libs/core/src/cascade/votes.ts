// What a set of models would have answered on each task of the table. A search tries hundreds of sets, too many for
// the method itself, so a naive Bayes vote on its calibrated confidences stands in for it.
import type { CascadeParameters } from './parameters';
import { ABSENT, type Table } from './table';

export const LEVELS = 64;

export interface Votes {
  /** How sure the vote is, in equal steps of its logit. 0 where none of the models answered. */
  readonly level: Uint8Array;
  /** That the vote's answer is right. */
  readonly chance: Float64Array;
  /** Of stopping here. With no threshold it is the chance. */
  readonly worth: Float64Array;
}

const LOWEST_LOGIT = -2;
const LEVELS_PER_LOGIT = 7;

/** The chance that a vote of this level is wrong. */
export function errorAt(level: number): number {
  return 1 / (1 + Math.exp(LOWEST_LOGIT + (level + 0.5) / LEVELS_PER_LOGIT));
}

/**
 * Under a threshold, an abstention is worth as much as an answer that only just reaches it. So money goes to the tasks
 * that it can settle.
 */
function worthUnder(
  threshold: number,
  level: Uint8Array,
  chance: Float64Array,
  abstainedWeight: number,
): Float64Array {
  if (threshold <= 0 || threshold >= 1) return chance;
  const margins = new Float64Array(LEVELS);
  for (let row = 0; row < level.length; row++) margins[level[row]] += chance[row] - threshold;
  let accepted = LEVELS;
  for (let at = LEVELS - 1, sum = 0, best = 0; at > 0; at--) {
    sum += margins[at];
    if (sum > best) [best, accepted] = [sum, at];
  }
  const worth = chance.slice();
  for (let row = 0; row < level.length; row++) {
    if (level[row] < accepted) worth[row] = threshold + abstainedWeight * (chance[row] - threshold);
  }
  return worth;
}

/** `members` are indices of columns. */
export function votesOf(
  parameters: CascadeParameters,
  { rows, columns }: Table,
  members: readonly number[],
  threshold: number,
): Votes {
  const { wrongAnswers, abstainedWeight } = parameters.votes;
  const level = new Uint8Array(rows);
  const chance = new Float64Array(rows);
  const voters = members.map((member) => columns[member]);
  // Even a poor model does not count against the answer that it gives.
  const floor = voters.length > 1 ? 1.05 : 0;
  // Models err together, so n votes are worth about √n independent ones.
  const tempering = 1 / Math.sqrt(voters.length);
  const weights = new Float64Array(1 + 0xff);
  for (let row = 0; row < rows; row++) {
    let total = wrongAnswers;
    let highest = 0;
    for (let i = 0; i < voters.length; i++) {
      const voter = voters[i];
      const answer = voter.answers[row];
      if (answer === ABSENT) continue;
      const before = weights[answer];
      const weight = (before || 1) * Math.max(floor, wrongAnswers * voter.odds[row]);
      weights[answer] = weight;
      total += weight - before;
      if (weight <= highest) continue;
      highest = weight;
      chance[row] = voter.worth[row];
    }
    if (highest === 0) continue;
    for (let i = 0; i < voters.length; i++) weights[voters[i].answers[row] & 0xff] = 0;
    const logit = tempering * Math.log(highest / Math.max(1, total - highest));
    level[row] = Math.max(1, Math.min(LEVELS - 1, (logit - LOWEST_LOGIT) * LEVELS_PER_LOGIT));
  }
  return { level, chance, worth: worthUnder(threshold, level, chance, abstainedWeight) };
}

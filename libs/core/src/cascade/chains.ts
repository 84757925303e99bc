// A chain is an order of asking. For a price of accuracy, backward induction gives its best stopping rule.
import type { CascadeParameters } from './parameters';
import type { Table } from './table';
import { errorAt, LEVELS, type Votes, votesOf } from './votes';

/** The columns that each step asks, ascending. */
export type Chain = readonly (readonly number[])[];

/** A step is taken while the vote's level is from the first up to, but not including, the second. */
export type Cut = readonly [from: number, until: number];
const ALWAYS: Cut = [1, LEVELS];

export interface Trial {
  readonly chain: Chain;
  readonly cuts: readonly Cut[];
  readonly cost: number;
  /** The mean worth less λ times cost. */
  readonly score: number;
}

/** Tries chains on a table, and counts the work so that a search can be bounded with no clock. */
export class Trials {
  /** In visits to a cell of the table. */
  work = 0;
  private readonly votes = new Map<bigint, Votes>();
  /** From each row on, the mean worth of asking the models that every row has. It makes spans of rows comparable. */
  private readonly baseline: Float64Array;
  /** By level, the shape of the smooth curve that the gains of going on are drawn towards. */
  private readonly fixable: Float64Array;
  private readonly worth: Float64Array;
  private readonly cost: Float64Array;
  private readonly gains = new Float64Array(LEVELS);
  private readonly costs = new Float64Array(LEVELS);
  private readonly counts = new Float64Array(LEVELS);
  private readonly goesOnAt = new Uint8Array(LEVELS);

  constructor(
    readonly parameters: CascadeParameters,
    readonly table: Table,
    private readonly threshold: number,
  ) {
    const { rows, columns } = table;
    const { smoothingPower, rescuePower } = parameters.search;
    this.fixable = Float64Array.from({ length: LEVELS }, (_, level) => {
      const error = errorAt(level);
      // Below the threshold, the further a task is from it, the less likely is a rescue.
      const [share, power] =
        1 - error < threshold
          ? [(1 - error) / threshold, rescuePower]
          : [error / (1 - threshold), smoothingPower];
      return Math.exp(power * Math.log(share));
    });
    this.worth = new Float64Array(rows);
    this.cost = new Float64Array(rows);
    this.baseline = new Float64Array(rows);
    const { worth } = this.votesOf(columns.flatMap(({ from }, index) => (from === 0 ? index : [])));
    for (let row = rows - 1, sum = 0; row >= 0; row--)
      this.baseline[row] = (sum += worth[row]) / (rows - row);
  }

  votesOf(members: readonly number[]): Votes {
    let key = 0n;
    for (const member of members) key |= 1n << BigInt(member);
    let votes = this.votes.get(key);
    if (!votes) {
      const sorted = members.toSorted((a, b) => a - b);
      this.votes.set(key, (votes = votesOf(this.parameters, this.table, sorted, this.threshold)));
      this.work += this.table.rows * (3 + 2 * members.length);
    }
    return votes;
  }

  /**
   * Chooses a step's cut, given in `worth` and `cost` what going on from it brings each row, and leaves in them what
   * the better of stopping and going on does.
   */
  private decideStep({ level, worth: stopping }: Votes, from: number, price: number, lambda: number): Cut {
    const { worth, cost, gains, costs, counts, fixable } = this;
    const { smoothingRows } = this.parameters.search;
    const { rows } = this.table;
    for (const sums of [gains, costs, counts]) sums.fill(0);
    for (let row = from; row < rows; row++) {
      const at = level[row];
      gains[at] += worth[row] - stopping[row];
      costs[at] += cost[row];
      counts[at] += 1;
    }
    let gain = 0;
    let errors = 1e-9;
    for (let at = 1; at < LEVELS; at++) {
      gain += gains[at];
      errors += counts[at] * fixable[at];
    }
    const mayGiveUp = this.threshold > 0;
    const smoothing = smoothingRows / (smoothingRows + rows - from);
    // The run of levels that gains most. With no threshold it starts at the lowest, since any answer is used.
    let [low, high] = [1, 1];
    gains[0] = 0;
    for (let at = 1, start = 1, sum = 0, best = 0; at < LEVELS; at++) {
      if (counts[at] === 0) continue;
      if (mayGiveUp && sum < 0) [start, sum] = [at, 0];
      const shift = smoothing * ((gain / errors) * counts[at] * fixable[at] - gains[at]);
      sum += gains[at] + shift - lambda * (costs[at] + counts[at] * price);
      gains[at] = shift / counts[at];
      if (sum > best) [best, low, high] = [sum, start, at + 1];
    }
    const { goesOnAt } = this;
    goesOnAt.fill(0).fill(1, low, high)[0] = 1;
    for (let row = from; row < rows; row++) {
      // It multiplies by 1 or 0, since a branch that cannot be predicted takes several times as long.
      const goesOn = goesOnAt[level[row]];
      worth[row] = goesOn * (worth[row] + gains[level[row]]) + (1 - goesOn) * stopping[row];
      cost[row] = goesOn * (cost[row] + price);
    }
    return [low, high > low && counts.subarray(high).every((count) => count === 0) ? LEVELS : high];
  }

  /** `lambda` is the accuracy that a unit of cost has to buy. */
  run(chain: Chain, lambda: number): Trial {
    const { worth, cost, baseline } = this;
    const { rows, columns } = this.table;
    const asked: number[] = [];
    const votes: Votes[] = [];
    const prices: number[] = [];
    let from = 0;
    for (const step of chain) {
      let price = 0;
      for (const index of step) {
        asked.push(index);
        price += columns[index].price;
        from = Math.max(from, columns[index].from);
      }
      prices.push(price);
      votes.push(this.votesOf(asked));
    }
    const count = rows - from;
    const cuts = chain.map(() => ALWAYS);
    worth.set(votes[chain.length - 1].worth);
    cost.fill(0);
    for (let step = chain.length - 1; step > 0; step--)
      cuts[step] = this.decideStep(votes[step - 1], from, prices[step], lambda);
    let worthSum = 0;
    let costSum = 0;
    for (let row = from; row < rows; row++) {
      worthSum += worth[row];
      costSum += cost[row];
    }
    this.work += (count + 200) * chain.length;
    const meanWorth = worthSum / count - baseline[from] + baseline[0];
    const meanCost = prices[0] + costSum / count;
    return { chain, cuts, cost: meanCost, score: meanWorth - lambda * meanCost };
  }

  /** The share of tasks that a trial gets right, whether or not they are accepted. */
  accuracyOf({ chain, cuts }: Trial): number {
    const { rows, columns } = this.table;
    const votes = chain.map((_, step) => this.votesOf(chain.slice(0, step + 1).flat()));
    const from = Math.max(...chain.flat().map((index) => columns[index].from));
    let sum = 0;
    const stops = (level: number, cut: Cut | undefined): boolean =>
      !cut || (level > 0 && (level < cut[0] || level >= cut[1]));
    for (let row = from; row < rows; row++)
      sum += votes.find(({ level }, step) => stops(level[row], cuts[step + 1]))!.chance[row];
    return sum / (rows - from);
  }
}

function without(chain: Chain, column: number): Chain {
  return chain.map((step) => step.filter((each) => each !== column)).filter((step) => step.length > 0);
}

const joined = (step: readonly number[], column: number): number[] => [...step, column].sort((a, b) => a - b);

/** The chains in which one column is dropped, added, moved, or put in another's place. */
export function neighbours(chain: Chain, column: number, maxRounds: number): Chain[] {
  const rest = without(chain, column);
  const chains: Chain[] = rest.length > 0 ? [rest] : [];
  rest.forEach((step, at) => chains.push(rest.with(at, joined(step, column))));
  for (let at = 0; at <= rest.length; at++) {
    const longer = rest.toSpliced(at, 0, [column]);
    if (longer.length <= maxRounds) chains.push(longer);
    // With no round to spare, two steps become one.
    else
      for (let merged = 1; merged < longer.length; merged++) {
        if (merged === at || merged - 1 === at) continue;
        chains.push(longer.toSpliced(merged - 1, 2, longer[merged].reduce(joined, [...longer[merged - 1]])));
      }
  }
  for (const other of rest.flat()) {
    const swap = (each: number): number => (each === other ? column : each === column ? other : each);
    chains.push(chain.map((step) => step.map(swap).sort((a, b) => a - b)));
  }
  return chains;
}

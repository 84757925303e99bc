// Finds the chains that buy the most accuracy near a given mean cost. It goes by turns: the price λ at which the best
// chain so far spends that much, then a local search for a better chain at that price.
import { type Chain, neighbours, type Trial, type Trials } from './chains';

/** The log of λ times the mean cost is sought between these, by halving so many times. */
const LOG_RANGE = [-9, 2];
const BISECTIONS = 7;
const MOST_TURNS = 6;

function bestOf(trials: Trials, chains: Iterable<Chain>, lambda: number): Trial {
  return [...chains].map((chain) => trials.run(chain, lambda)).reduce((a, b) => (b.score > a.score ? b : a));
}

function priceFor(trials: Trials, chains: readonly Chain[], cost: number): number {
  let [low, high] = LOG_RANGE;
  for (let round = 0; round < BISECTIONS; round++) {
    const middle = (low + high) / 2;
    if (bestOf(trials, chains, Math.exp(middle) / cost).cost > cost) low = middle;
    else high = middle;
  }
  return Math.exp((low + high) / 2) / cost;
}

function improve(trials: Trials, start: Trial, lambda: number, { columns, maxRounds }: Scope): Trial {
  const { leastGain, mostWork } = trials.parameters.search;
  const margin = leastGain / Math.sqrt(trials.table.rows);
  let best = start;
  for (const column of columns) {
    if (trials.work > mostWork) break;
    const other = bestOf(trials, neighbours(best.chain, column, maxRounds), lambda);
    if (other.score > best.score + margin) best = other;
  }
  return best;
}

export interface Scope {
  /** Those that a chain may use, in the order in which to try them. */
  readonly columns: readonly number[];
  readonly maxRounds: number;
  /** Above 0. */
  readonly cost: number;
}

/** Trials at rising cost. `known` are chains to start from, such as the last search's. */
export function searchChains(trials: Trials, known: readonly Chain[], scope: Scope): Trial[] {
  const { mostWork, rungs } = trials.parameters.search;
  const chains = [...known, ...scope.columns.map((column) => [[column]])];
  let lambda = priceFor(trials, chains, scope.cost);
  for (let turn = 0; turn < MOST_TURNS && trials.work < mostWork; turn++) {
    const start = bestOf(trials, chains, lambda);
    const best = improve(trials, start, lambda, scope);
    if (best === start) break;
    chains.push(best.chain);
    lambda = priceFor(trials, chains, scope.cost);
  }
  const ladder = rungs.map((rung) => bestOf(trials, chains, lambda * Math.exp(rung)));
  return ladder.filter(({ cost }, at) => at === 0 || cost > ladder[at - 1].cost);
}

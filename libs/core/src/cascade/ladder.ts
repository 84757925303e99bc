// Builds the ladder: the best plans that the sample shows, from the cheapest model alone to well above the budget.
import { type Chain, type Trial, Trials } from './chains';
import { setMember } from './members';
import { type CascadeSettings, certaintyOf, type Step } from './next';
import { parametersOf } from './parameters';
import { modelsOnOffer, type PricedModel } from './prices';
import { keptTasks } from './sample';
import { searchChains } from './search';
import type { Cascade, Rung } from './state';
import { type Assess, rowOfChange, type Table, tabulate } from './table';
import { LEVELS } from './votes';

/** The table, less the tasks from before a model changed. */
function currentTable(cascade: Cascade, settings: CascadeSettings, assess: Assess): Table {
  const parameters = parametersOf(settings);
  const kept = keptTasks(cascade.sample);
  const first = cascade.meters.kept - kept.length;
  const table = tabulate(parameters, kept, first, modelsOnOffer(cascade, settings), assess);
  const columns = table.columns.map((column) => {
    const from = rowOfChange(parameters, table, column);
    if (from === undefined) return column;
    setMember(cascade, column.model, { slot: column.slot, since: first + from });
    return { ...column, from };
  });
  return { ...table, columns };
}

/** Returns the threshold that lets as many tasks go on, after asking some columns, as a cut in their vote does. */
function thresholdFinder(trials: Trials, assess: Assess): (asked: number[], cut: number) => number {
  const { rows, columns, tasks } = trials.table;
  const { thresholdRows } = trials.parameters.search;
  const spreads = new Map<string, { levels: number[]; certainties: number[] }>();
  const spreadOf = (asked: number[]): { levels: number[]; certainties: number[] } => {
    const { level } = trials.votesOf(asked);
    const names = asked.map((index) => columns[index].model);
    const from = Math.max(rows - thresholdRows, ...asked.map((index) => columns[index].from));
    const [levels, certainties]: number[][] = [[], []];
    for (let row = from; row < rows; row++) {
      if (level[row] === 0) continue;
      const candidates = tasks[row].candidates.filter(({ model }) => names.includes(model));
      levels.push(level[row]);
      certainties.push(certaintyOf(assess({ workload: tasks[row].workload, candidates })));
    }
    return { levels, certainties: certainties.sort((a, b) => a - b) };
  };
  return (asked, cut) => {
    if (cut === LEVELS) return 1;
    if (cut === 1) return 0;
    const key = asked.toSorted((a, b) => a - b).join();
    if (!spreads.has(key)) spreads.set(key, spreadOf(asked));
    const { levels, certainties } = spreads.get(key)!;
    const count = levels.filter((level) => level < cut).length;
    return Math.round(500 * ((certainties[count - 1] ?? 0) + (certainties[count] ?? 1))) / 1000;
  };
}

function chainsOf({ ladder }: Cascade['strategy'], usable: Map<string, number>, maxRounds: number): Chain[] {
  const chains = ladder.map(({ steps }) =>
    steps
      .map(({ models }) => models.flatMap((model) => usable.get(model) ?? []).sort((a, b) => a - b))
      .filter((step) => step.length > 0)
      .slice(0, maxRounds),
  );
  return [...new Map(chains.map((chain) => [chain.join(';'), chain])).values()].filter(
    (chain) => chain.flat().length > 1,
  );
}

function alone({ model, price }: PricedModel): Rung {
  return { steps: [{ models: [model], below: 1 }], cost: price, accuracy: null };
}

/** `cost` is what a task that follows the plan may spend. */
export function buildLadder(
  cascade: Cascade,
  settings: CascadeSettings,
  assess: Assess,
  cost: number,
  threshold: number,
): Rung[] {
  const parameters = parametersOf(settings);
  const table = currentTable(cascade, settings, assess);
  const { rows, columns } = table;
  if (columns.length === 0) return [];
  const usable = new Map(
    columns.flatMap(({ model, from }, at) =>
      rows - from >= parameters.search.fewestRows ? [[model, at]] : [],
    ),
  );
  if (usable.size === 0 || cost <= 0 || cost < columns[0].price) return [alone(columns[0])];

  const trials = new Trials(parameters, table, threshold);
  const { maxRounds } = settings;
  // A search may run out of work before its last column, so each starts at another.
  const order = [...usable.values()];
  order.push(...order.splice(0, cascade.meters.kept % order.length));
  const found = searchChains(trials, chainsOf(cascade.strategy, usable, maxRounds), {
    columns: order,
    maxRounds,
    cost,
  });
  const thresholdOf = thresholdFinder(trials, assess);
  const stepsOf = ({ chain, cuts }: Trial): Step[] =>
    chain.map((step, at) => {
      const [above, below] = cuts[at].map((cut) => thresholdOf(chain.slice(0, at).flat(), cut));
      return { models: step.map((index) => columns[index].model), below, ...(above > 0 && { above }) };
    });
  const ladder = found.map((trial) => ({
    steps: stepsOf(trial),
    cost: trial.cost,
    accuracy: trials.accuracyOf(trial),
  }));
  return ladder[0].cost > columns[0].price ? [alone(columns[0]), ...ladder] : ladder;
}

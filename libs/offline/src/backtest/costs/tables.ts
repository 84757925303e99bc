import { amount, NO_FIGURE, percent, points, pointsRange, score, type Table } from '#offline/report';
import type { Summary } from '../summary';
import type { Spend } from './study';
import { bestOf } from './verdict';

export function budgetTable({ costs, budget }: Summary): Table {
  const title =
    'Accuracy against cost, with no error target (the lead is over the best single model; mix and threshold spend as the row does)';
  const columns = [
    'Budget',
    'Cost of a task',
    'Accuracy',
    'Lead',
    '95% interval',
    'Mix',
    'Threshold',
    'ECE',
    'Calls',
    'Steps',
    'Loses to',
  ];
  if (!costs) return { title, columns, rows: [] };
  const cellsOf = ({ cost, accuracy, lead }: Spend): string[] => [
    amount(cost),
    percent(accuracy),
    points(lead.difference),
    pointsRange(lead.interval),
  ];
  const padded = (cells: string[]): string[] => columns.map((_, index) => cells[index] ?? '');
  const best = bestOf(costs);
  const betterModel = ({ cost, accuracy }: Spend): string =>
    costs.models.findLast((each) => each.cost <= cost && accuracy !== null && each.accuracy > accuracy)
      ?.model ?? '';
  return {
    title,
    columns,
    endsInList: true,
    emphasis: 'the budget that was asked for',
    rows: [
      ...costs.budgets.map((result) => ({
        cells: [
          String(result.budget),
          ...cellsOf(result),
          percent(result.bestMix),
          percent(result.bestThreshold),
          score(result.ece),
          result.meanCalls.toFixed(2),
          result.meanSteps.toFixed(2),
          betterModel(result),
        ],
        emphasised: budget !== null,
      })),
      ...(best ? [{ cells: padded(['best single', amount(best.cost), percent(best.accuracy)]) }] : []),
      { cells: padded(['asking all', ...cellsOf(costs.askingAll)]) },
    ],
  };
}

export function modelCostTable({ costs, budget }: Summary): Table {
  const use = budget === null ? undefined : costs?.budgets[0].models;
  return {
    title: use ? 'Each model alone, and its part in the cascade' : 'Each model alone',
    emphasis: 'the best single model',
    columns: ['Model', 'Cost of a task', 'Accuracy', ...(use ? ['Asked on', 'Share of spend'] : [])],
    rows: (costs?.models ?? []).map(({ model, cost, accuracy }) => {
      const own = use?.find((each) => each.model === model);
      const part = own ? [percent(own.shareOfTasks), percent(own.shareOfSpend)] : [NO_FIGURE, NO_FIGURE];
      return {
        cells: [model, amount(cost), percent(accuracy), ...(use ? part : [])],
        emphasised: model === costs?.bestModel,
      };
    }),
  };
}

// The decision in sentences, tables and YAML.
import { stringify } from 'yaml';
import { groupBy } from '#core';
import { amount, counted, NO_FIGURE, setting, type Table } from '#offline/report';
import { type Alternative, type Cell, type Decision, FEWEST_TASKS } from './decision';

const whole = (share: number): string => `${Math.round(100 * share)}%`;
const errors = (rate: number | null): string => (rate === null ? NO_FIGURE : `${(100 * rate).toFixed(1)}%`);
const budgetOf = ({ budget }: Cell): string => (budget === null ? 'every model' : `${budget}`);
const recommendedIn = ({ cells, recommended }: Decision): Cell | undefined => cells[recommended ?? -1];

export const NO_DECISION = `To recommend settings it takes at least ${FEWEST_TASKS} tasks, with nearly every answer graded.`;

function figuresOf({ acceptedShare, errorRate, cost, wholeCost }: Cell | Alternative, range = ''): string {
  const people = wholeCost === null ? '' : `, or ${amount(wholeCost)} with people`;
  return `automates ${whole(acceptedShare)}${range} with ${errors(errorRate)} wrong, for ${amount(cost)} a task${people}`;
}

function bestAlternative(
  cells: readonly Cell[],
  isWanted: (each: Alternative) => boolean,
): Alternative | undefined {
  const found = cells.flatMap(({ alternatives }) => alternatives.filter(isWanted));
  return found
    .sort((a, b) => (a.wholeCost ?? 0) - (b.wholeCost ?? 0) || b.acceptedShare - a.acceptedShare)
    .at(0);
}

/** The first sentence is the conclusion. */
export function decisionSentences(decision: Decision): string[] {
  const { cells, personCost } = decision;
  const cell = recommendedIn(decision);
  const ruleWords = (rule: Alternative): string => `${rule.rule}. That ${figuresOf(rule)}.`;
  if (!cell) {
    const rule = bestAlternative(cells, ({ wins, acceptedShare }) => wins && acceptedShare > 0);
    const nothing = 'Calibrant automates nothing within these error targets on this log.';
    return rule ? [`A simple rule does better here: ${ruleWords(rule)}`, nothing] : [nothing];
  }
  const budget = cell.budget === null ? 'asking every model' : `a budget of ${cell.budget}`;
  const own = `With an error target of ${setting(cell.maxErrorRate)} and ${budget}, Calibrant ${figuresOf(cell, ` (${cell.range.map(whole).join(' to ')})`)}.`;
  const rivals =
    personCost === null ? [cell] : cells.filter(({ maxErrorRate }) => maxErrorRate === cell.maxErrorRate);
  const winner = bestAlternative(
    rivals,
    ({ wins, wholeCost }) => wins && (wholeCost === null || wholeCost < cell.wholeCost!),
  );
  const caution =
    personCost === null
      ? []
      : [
          'That is the cheapest cell, and it puts no price on wrong answers. If its target is too loose, choose one with --max-error.',
        ];
  if (winner) return [`A simple rule does better here: ${ruleWords(winner)}`, own, ...caution];
  if (personCost !== null && cell.wholeCost! >= personCost)
    return [
      `Handing every task to a person, for ${amount(personCost)}, is cheaper than any of these settings.`,
      own,
    ];
  const [within, any] = [bestAlternative([cell], ({ holds }) => holds), bestAlternative([cell], () => true)];
  const comparison = within
    ? `The best simple rule that keeps to the same limits is to ${ruleWords(within)}`
    : any
      ? `The best simple rule misses the target or the budget on the tasks that it was not chosen on: ${ruleWords(any)}`
      : 'No simple rule meets that target within that budget.';
  return [own, comparison, ...caution];
}

function cellText({ acceptedShare, range, holds, wholeCost, alternatives }: Cell): string {
  const marks = `${holds ? '' : '!'}${alternatives.some(({ wins }) => wins) ? '*' : ''}`;
  const [least, most] = range.map((share) => Math.round(100 * share));
  return `${marks}${whole(acceptedShare)} (${least}–${most})${wholeCost === null ? '' : `, ${amount(wholeCost)}`}`;
}

export function gridKey({ history, tasks, samples, reviewRate, personCost }: Decision): string {
  return (
    `The first ${counted(history, 'task')} are imported, and choose the simple rules. The other ${tasks.toLocaleString('en-US')} are scored, with ` +
    `${setting(reviewRate)} reviewed. Each cell has the mean and the range of ${samples} review samples` +
    `${personCost === null ? '' : ', and then the whole cost of a task, people included'}. * A simple rule does better. ! The target or the budget is missed.`
  );
}

export function gridTable(decision: Decision): Table {
  const rows = [...groupBy(decision.cells, ({ budget }) => budget).values()];
  return {
    title: 'The share automated, by budget and error target',
    columns: ['Budget', ...rows[0].map(({ maxErrorRate }) => `${setting(maxErrorRate)} target`)],
    emphasis: 'the budget that is recommended',
    rows: rows.map((cells) => ({
      cells: [budgetOf(cells[0]), ...cells.map(cellText)],
      emphasised: cells.includes(recommendedIn(decision)!),
    })),
  };
}

const KINDS = { confidence: 'One model, by its confidence', agreement: 'Agreement' };

export function alternativesTable(decision: Decision): Table {
  const cell = recommendedIn(decision);
  const rowOf = (
    name: string,
    { acceptedShare, errorRate, cost, holds }: Cell | Alternative,
  ): Table['rows'][number] => ({
    cells: [name, whole(acceptedShare), errors(errorRate), amount(cost), holds ? 'yes' : 'no'],
  });
  return {
    title: 'Beside the simple rules, at the recommended budget and target',
    columns: ['Way', 'Automated', 'Wrong among them', 'Cost of a task', 'Within the limits'],
    rows: cell
      ? [rowOf('Calibrant', cell), ...cell.alternatives.map((each) => rowOf(KINDS[each.kind], each))]
      : [],
  };
}

/** As `pools apply` reads it. Undefined if nothing is recommended. */
export function settingsText({ settings }: Decision, pool: string): string | undefined {
  return settings ? stringify({ pools: { [pool]: settings } }) : undefined;
}

// Whether to adopt Calibrant for a log, and with which settings: budgets against error targets, beside the simple rules.
import type { MatchRule } from '#client/equal-answers';
import type { SettingsChange } from '#core/schema';
import { CostStudy } from '../costs/study';
import { documentOf, type Log, NOT_GRADED, WRONG } from '../log/log';
import { loggedTasks, type Run } from '../replay/replay';
import type { Scenario } from '../replay/scenario';
import { type Stream, thinned, wholeLog } from '../replay/stream';
import { targetResultOf } from '../score/automation';
import { ruleFinder, type RuleResult } from './rules';

/** Each cell is replayed with so many review samples, and so of a long log only so many tasks are. */
const SAMPLES = 3;
const MOST_TASKS = 4000;
const MOST_HISTORY = 1000;
export const FEWEST_TASKS = 200;
const LEAST_GRADED = 0.8;
const DEFAULT_REVIEW_RATE = 0.1;
const USUAL_TARGETS = [0.01, 0.02, 0.05, 0.1, 0.2];
const SHARES_OF_ALL = [1 / 12, 1 / 6, 1 / 3];
/** Less automation than this is seldom worth adopting anything for, and a smaller difference is not worth paying for. */
const USEFUL_SHARE = 0.25;
const NEGLIGIBLE_SHARE = 0.02;
const TOLERATED_OVERSPEND = 1.05;

export interface Alternative extends RuleResult {
  wholeCost: number | null;
  /** Its errors are within the target, or no more than Calibrant's. */
  holds: boolean;
  wins: boolean;
}

export interface Cell {
  /** Null is asking every model. */
  budget: number | null;
  maxErrorRate: number;
  /** The mean over the review samples, and the least and the most. */
  acceptedShare: number;
  range: [number, number];
  errorRate: number | null;
  /** Neither the target nor the budget is missed by more than chance. */
  holds: boolean;
  /** Of a task: of the models, and with `--person-cost` of the people too. */
  cost: number;
  wholeCost: number | null;
  alternatives: Alternative[];
}

export interface Decision {
  /** So many tasks are imported first and choose the rules, and so many are scored. */
  history: number;
  tasks: number;
  samples: number;
  reviewRate: number;
  personCost: number | null;
  cells: Cell[];
  /** An index into `cells`. Null if none automates anything within its target. */
  recommended: number | null;
  settings: SettingsChange | null;
}

export interface DecisionOptions extends Scenario {
  personCost?: number;
  match?: MatchRule;
}

const mean = (values: readonly number[]): number =>
  values.reduce((sum, each) => sum + each, 0) / values.length;

/** The three loosest that the selected answers do not meet as they are. */
function targetsFor({ outcome }: Run): number[] {
  const graded = outcome.filter((each) => each !== NOT_GRADED);
  const errors = graded.filter((each) => each === WRONG).length / graded.length;
  return USUAL_TARGETS.filter((target, index) => index < 3 || target < errors).slice(-3);
}

function budgetsFor({ costOfAll, baselines, stream }: CostStudy): number[] {
  const wanted = stream.log.rows.cost
    ? SHARES_OF_ALL.map((share) => Number((share * costOfAll).toPrecision(1)))
    : [2, 3];
  return [...new Set(wanted)].filter(
    (budget) => budget > baselines.models[0].cost && budget < 0.9 * costOfAll,
  );
}

function recommendedAmong(cells: readonly Cell[]): Cell | undefined {
  const usable = cells.filter(({ holds, acceptedShare }) => holds && acceptedShare > 0);
  if (cells[0].wholeCost !== null) return usable.toSorted((a, b) => a.wholeCost! - b.wholeCost!).at(0);
  const useful = usable.filter(
    ({ acceptedShare, maxErrorRate }) => acceptedShare >= USEFUL_SHARE && maxErrorRate >= 0.05,
  );
  const target =
    useful.length > 0
      ? Math.min(...useful.map((each) => each.maxErrorRate))
      : Math.max(...usable.map((each) => each.maxErrorRate));
  const column = usable.filter(({ maxErrorRate }) => maxErrorRate === target);
  const most = Math.max(...column.map(({ acceptedShare }) => acceptedShare));
  return column.find(({ acceptedShare }) => acceptedShare >= most - NEGLIGIBLE_SHARE);
}

export class DecisionStudy {
  private readonly costs: CostStudy;
  private readonly budgets: (number | null)[];
  private readonly reviewRate: number;

  private constructor(
    private readonly stream: Stream,
    private readonly options: DecisionOptions,
  ) {
    this.costs = new CostStudy(stream);
    this.budgets = options.budget === null ? [...budgetsFor(this.costs), null] : [options.budget];
    this.reviewRate = options.reviewRate ?? DEFAULT_REVIEW_RATE;
  }

  /** Undefined where the log has too few graded tasks. */
  static of(log: Log, options: DecisionOptions): DecisionStudy | undefined {
    const documents = documentOf(log, log.taskCount - 1) + 1;
    if (documents < FEWEST_TASKS) return undefined;
    const whole = wholeLog(log, options.history || Math.min(MOST_HISTORY, Math.floor(documents / 4)));
    const graded = whole.gradeOfSlot.filter((grade) => grade !== NOT_GRADED).length;
    return graded < LEAST_GRADED * whole.gradeOfSlot.length
      ? undefined
      : new DecisionStudy(thinned(whole, MOST_TASKS), options);
  }

  get replays(): number {
    return SAMPLES * this.budgets.length * (this.options.maxErrorRate === null ? 3 : 1);
  }

  /** `ungated` is a run that shows how often the selected answer is wrong. */
  decide(ungated: Run, play: (stream: Stream, scenario: Partial<Scenario>) => Run): Decision {
    const { stream, reviewRate, options } = this;
    const { maxErrorRate, personCost = null } = options;
    const { log, history, episodes } = stream;
    const priced = { ...stream, log: { ...log, rows: { ...log.rows, cost: this.costs.costs } } };
    const tasks = [...loggedTasks(priced, episodes[0].tasks)];
    const findRules = ruleFinder(tasks.slice(0, history), tasks.slice(history));
    const targets = maxErrorRate === null ? targetsFor(ungated) : [maxErrorRate];
    const cells = this.budgets.flatMap((budget) =>
      targets.map((target) => this.cellOf(budget, target, play, findRules(budget, target))),
    );
    const best = recommendedAmong(cells);
    return {
      history,
      tasks: stream.taskOfStep.length,
      samples: SAMPLES,
      reviewRate,
      personCost,
      cells,
      recommended: best ? cells.indexOf(best) : null,
      settings: best ? this.settingsFor(best) : null,
    };
  }

  private wholeCostOf(cost: number, acceptedShare: number): number | null {
    const { personCost } = this.options;
    return personCost === undefined ? null : cost + personCost * (1 - acceptedShare * (1 - this.reviewRate));
  }

  private cellOf(
    budget: number | null,
    maxErrorRate: number,
    play: Parameters<DecisionStudy['decide']>[1],
    rules: RuleResult[],
  ): Cell {
    const { stream, reviewRate, options, costs } = this;
    const feedback = options.reviewRate === null ? 'review' : options.feedback;
    const runs = Array.from({ length: SAMPLES }, (_, sample) => {
      const run = play(
        { ...stream, idSuffix: sample === 0 ? '' : `#${sample}` },
        { budget, maxErrorRate, reviewRate, feedback },
      );
      return {
        ...targetResultOf(stream, options, maxErrorRate, run),
        cost: budget === null ? costs.costOfAll : costs.costOf(run),
      };
    });
    const shares = runs.map((run) => run.acceptedShare);
    const [acceptedShare, cost] = [mean(shares), mean(runs.map((run) => run.cost))];
    const errorRate =
      acceptedShare > 0
        ? mean(runs.map((run) => (run.errorRate ?? 0) * run.acceptedShare)) / acceptedShare
        : null;
    const misses = runs.filter(({ interval }) => interval !== null && interval[0] > maxErrorRate).length;
    const isOver = errorRate !== null && errorRate > maxErrorRate && misses > 0;
    const holds = !isOver && cost <= TOLERATED_OVERSPEND * (budget ?? Infinity);
    const wholeCost = this.wholeCostOf(cost, acceptedShare);
    const alternatives = rules.map((rule): Alternative => {
      const own = this.wholeCostOf(rule.cost, rule.acceptedShare);
      const isWithin =
        (rule.errorRate ?? 1) <= Math.max(maxErrorRate, errorRate ?? 0) &&
        rule.cost <= TOLERATED_OVERSPEND * (budget ?? Infinity);
      const isBetter = own === null ? rule.acceptedShare > acceptedShare : own < wholeCost!;
      return { ...rule, wholeCost: own, holds: isWithin, wins: isWithin && (isBetter || !holds) };
    });
    return {
      budget,
      maxErrorRate,
      acceptedShare,
      range: [Math.min(...shares), Math.max(...shares)],
      errorRate,
      holds,
      cost,
      wholeCost,
      alternatives,
    };
  }

  private settingsFor({ budget, maxErrorRate }: Cell): SettingsChange {
    const { errorTargetScope, match = 'normalized' } = this.options;
    const { rows, fields } = this.stream.log;
    const prices = this.costs.baselines.models.map(
      ({ model, cost }) => [model, { cost: Number(cost.toPrecision(3)) }] as const,
    );
    return {
      ...(match !== 'normalized' && { match }),
      ...(fields && { byField: true }),
      maxErrorRate,
      ...(errorTargetScope !== 'pool' && { errorTargetScope }),
      reviewRate: this.reviewRate,
      ...(budget !== null && { budget }),
      ...(budget !== null && rows.cost && { models: Object.fromEntries(prices) }),
    };
  }
}

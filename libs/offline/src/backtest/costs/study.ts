// Accuracy against cost: the cascade at one budget or at several, beside what can be had without it.
import { calibrationError, describeCascade } from '#core';
import { bestSingle, type Run } from '../replay/replay';
import { MAX_ROUNDS } from '../replay/scenario';
import type { Stream } from '../replay/stream';
import type { Interval } from '../score/bootstrap';
import { binsOf } from '../score/confidence-scores';
import { accuracyDifference, accuracyOf, type Difference } from '../score/selection-scores';
import { type Slice, wholeSlice } from '../score/slice';
import { type Baselines, baselinesOf, mixAccuracyAt, thresholdAccuracyAt } from './baselines';
import { costsOfRows } from './prices';

/** The sweep's budgets, as shares of the best model's cost and of the cost of asking all. */
const SHARES_OF_BEST = [0.25, 0.5, 0.75, 1];
const SHARES_OF_ALL = [1 / 3, 1 / 6, 1 / 12, 2 / 3];
/** A budget closer than this to another, or to the cheapest model's cost, would show nothing new. */
const LEAST_RISE = 1.15;
/** Each is a replay. The shares above are taken in their order until there are so many. */
const MAX_BUDGETS = 5;

export interface Spend {
  /** The mean cost of a task. */
  cost: number;
  accuracy: number | null;
  interval: Interval | null;
  graded: number;
  /** Its accuracy minus the best single model's. */
  lead: Difference;
}

export interface BudgetResult extends Spend {
  budget: number;
  /** Of the selected answers' probability. */
  ece: number | null;
  meanSteps: number;
  meanCalls: number;
  /** The share of tasks on which every model was asked in order to learn. */
  exploredShare: number;
  /** The baselines' accuracy for no more than `cost`. */
  bestMix: number | null;
  bestThreshold: number | null;
  /** After the last task, in the words of a pool's look-up. */
  plan: string;
  /** The models that were asked, the dearest in all first. */
  models: { model: string; shareOfTasks: number; shareOfSpend: number }[];
}

export interface Costs extends Baselines {
  /** How many tasks the figures are of. */
  tasks: number;
  bestModel: string;
  askingAll: Spend;
  /** From the lowest. */
  budgets: BudgetResult[];
}

export class CostStudy {
  /** By row. */
  readonly costs: Float64Array;
  private readonly slice: Slice;
  readonly baselines: Baselines;
  private readonly best: { model: string; run: Run };

  constructor(readonly stream: Stream) {
    const { fields, rows } = stream.log;
    // A field's row holds its share of a call's cost, and a budget is for a whole document.
    this.costs = costsOfRows(stream.log).map((cost, row) =>
      fields && rows.cost ? cost * fields.counts[rows.task[row]] : cost,
    );
    this.slice = wholeSlice(stream);
    this.baselines = baselinesOf(stream, this.costs);
    this.best = bestSingle(stream, new Float64Array());
  }

  get costOfAll(): number {
    const { rowOfSlot, taskOfStep } = this.stream;
    return rowOfSlot.reduce((sum, row) => sum + this.costs[row] / taskOfStep.length, 0);
  }

  /** Between the cheapest model's cost and that of asking all, rounded so that they can be typed. */
  budgetsToSweep(): number[] {
    const { models } = this.baselines;
    const all = this.costOfAll;
    const best = models.find(({ model }) => model === this.best.model)?.cost ?? 0;
    const wanted = [
      ...SHARES_OF_BEST.map((share) => share * best),
      ...SHARES_OF_ALL.map((share) => share * all),
    ];
    const lowest = LEAST_RISE * (models.at(0)?.cost ?? all);
    const budgets: number[] = [];
    for (const budget of wanted.map((each) => Number(each.toPrecision(2)))) {
      const isNew = budgets.every((other) => Math.max(budget / other, other / budget) > LEAST_RISE);
      if (isNew && budget > lowest && budget < all) budgets.push(budget);
    }
    return budgets.slice(0, MAX_BUDGETS).sort((a, b) => a - b);
  }

  /** The mean cost of a task in a run with a budget. */
  costOf({ spending }: Run): number {
    const { rowOfSlot, taskOfStep } = this.stream;
    return rowOfSlot.reduce(
      (sum, row, slot) => sum + (spending!.asked[slot] * this.costs[row]) / taskOfStep.length,
      0,
    );
  }

  resultOf(budget: number, run: Run): BudgetResult {
    const { log, rowOfSlot, taskOfStep } = this.stream;
    const { asked, steps, exploredTasks, cascade } = run.spending!;
    const tasks = taskOfStep.length;
    const use = log.models.map((model) => ({ model, calls: 0, cost: 0 }));
    rowOfSlot.forEach((row, slot) => {
      if (!asked[slot]) return;
      use[log.rows.model[row]].calls += 1 / tasks;
      use[log.rows.model[row]].cost += this.costs[row] / tasks;
    });
    const cost = use.reduce((sum, each) => sum + each.cost, 0);
    const served = new Float64Array(rowOfSlot.length).fill(NaN);
    for (const slot of run.selected) served[slot] = run.probability![slot];
    return {
      budget,
      ...this.spendOf(cost, run),
      ece: calibrationError(binsOf(this.stream, this.slice, served)),
      meanSteps: steps / tasks,
      meanCalls: use.reduce((sum, { calls }) => sum + calls, 0),
      exploredShare: exploredTasks / tasks,
      bestMix: mixAccuracyAt(this.baselines, cost),
      bestThreshold: thresholdAccuracyAt(this.baselines, cost),
      plan: describeCascade(cascade, { budget, maxRounds: MAX_ROUNDS }).plan,
      models: use
        .filter(({ calls }) => calls > 0)
        .sort((a, b) => b.cost - a.cost)
        .map((each) => ({
          model: each.model,
          shareOfTasks: Math.min(1, each.calls),
          shareOfSpend: cost > 0 ? each.cost / cost : 0,
        })),
    };
  }

  /** `askingAll` is joint's run with no budget. */
  summaryOf(budgets: BudgetResult[], askingAll: Run): Costs {
    return {
      tasks: this.stream.taskOfStep.length,
      bestModel: this.best.model,
      budgets,
      askingAll: this.spendOf(this.costOfAll, askingAll),
      ...this.baselines,
    };
  }

  private spendOf(cost: number, run: Run): Spend {
    const { value: accuracy, interval, graded } = accuracyOf(this.stream, this.slice, run);
    return {
      cost,
      accuracy,
      interval,
      graded,
      lead: accuracyDifference(this.stream, this.slice, run, this.best.run),
    };
  }
}

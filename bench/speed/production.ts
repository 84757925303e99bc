// The same simulated traffic in pools with everything on: eight workloads, costs, an error target and a budget.
import {
  decide,
  type Decision,
  initialLearners,
  isInSample,
  learn,
  methodNamed,
  servingOf,
  trainingExample,
} from '#core';
import type { EventOf, TaskEvent } from '#formats';
import { DISTINCT_TASKS, type Items, itemsOf, ledgerEventsOf, MODELS, TASKS, type Traffic } from './workload';

const WORKLOADS = 8;
/** About what the error target settles on. */
const THRESHOLD = 0.8;

/** The better a model, the dearer. */
const costOf = (rank: number): number => (MODELS - rank) ** 2 / 100_000;
export const workloadName = (index: number): string => `workload-${index % WORKLOADS}`;

/** The budget is a third of the cost of asking all. */
const SETTINGS = { maxErrorRate: 0.05, reviewRate: 0.1, budget: 0.00095 };

function productionItemsOf(index: number, pools: number): Items {
  const { predictions, outcomes } = itemsOf(index, pools);
  const workload = workloadName(Math.floor(index / pools));
  return {
    predictions: predictions.map((each, rank) => ({ ...each, workload, cost: costOf(rank) })),
    outcomes,
  };
}

let decisions: Decision[] | undefined;

function decideAll(): Decision[] {
  const learners = initialLearners();
  return TASKS.map(({ candidates, grades }) => {
    const task = { workload: null, candidates };
    const decision = decide(methodNamed('joint'), servingOf(learners, 'joint'), task, THRESHOLD);
    learn(
      learners,
      trainingExample(task, grades, () => false)!,
    );
    return decision;
  });
}

/**
 * A recorded selection and its grades. Every task has all nine answers, as the baselines' have. A cascade asks all only
 * when it explores, which is the most work for the fold.
 */
function productionEventsOf(index: number, pools: number): TaskEvent[] {
  const [predicted, graded] = ledgerEventsOf(productionItemsOf(index, pools));
  const { predictions, ...task } = predicted as EventOf<'predicted'>;
  const { calibrated, probability, selected, abstained } = (decisions ??= decideAll())[
    index % DISTINCT_TASKS
  ];
  const { reviewRate } = SETTINGS;
  const selection: EventOf<'selected'> = {
    ...task,
    type: 'selected',
    fields: undefined,
    candidates: predictions.map((each, rank) => ({
      ...each,
      calibrated: calibrated[rank],
      probability: probability![rank],
    })),
    selected,
    method: 'joint',
    abstained,
    degraded: false,
    stateVersion: '0.0',
    threshold: THRESHOLD,
    sample: { reviewRate, review: isInSample(task.taskId, reviewRate) },
  };
  return [selection, graded];
}

export const PRODUCTION: Traffic = {
  settings: SETTINGS,
  itemsOf: productionItemsOf,
  eventsOf: productionEventsOf,
};

/** Graded tasks with no selection. They spend nothing, so the plan is one that the whole budget can pay for. */
export const PRODUCTION_HISTORY: Traffic = {
  ...PRODUCTION,
  eventsOf: (index, pools) => ledgerEventsOf(productionItemsOf(index, pools)),
};

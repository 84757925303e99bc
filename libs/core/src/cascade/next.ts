// The selector's side of the cascade: from the published plan and a task so far to the models to ask next.
import { drawFor } from '../gate/review';
import type { Assessment } from '../methods/method';
import { compareCodePoints } from '../methods/vote';
import { split } from './allowance';
import { type CascadeParameters, parametersOf } from './parameters';

export interface CascadeSettings {
  readonly budget: number | null;
  readonly maxRounds: number;
  /** What the settings say that a model costs. Real costs take its place, unless they are far below it. */
  readonly models?: ReadonlyMap<string, { readonly cost?: number }>;
  /** By default, `CASCADE_PARAMETERS`. */
  readonly cascadeParameters?: CascadeParameters;
}

export interface Step {
  readonly models: readonly string[];
  /** They are asked while the selected answer's probability is below this. 1 is always, and 0 only with no answer. */
  readonly below: number;
  /** Below this the task is given up, since no step is likely to get it accepted. */
  readonly above?: number;
}

export interface Plan {
  readonly steps: readonly Step[];
  /** The other models in use, cheapest first. They stand in when the steps bring no answer. */
  readonly reserves: readonly string[];
  /** The share of tasks on which every available model is asked. */
  readonly exploreRate: number;
  /** Those that are asked now and then, to see what they cost. */
  readonly trials: readonly string[];
  /** Those that could cost anything, and are otherwise not asked. */
  readonly barred: readonly string[];
}

export interface TaskSoFar {
  readonly taskId?: string;
  readonly candidates: readonly { readonly model: string }[];
  /** Joint's probability of the best answer among those, or its mean over their fields. */
  readonly certainty: () => number;
  readonly available: readonly string[];
  /** The threshold of a workload that has its own target. The plan is made for a typical one. */
  readonly needed?: number;
}

export interface NextStep {
  /** Empty means stop. */
  readonly next: string[];
  /** Whether the task asks every model, whatever they answer. The final selection records it. */
  readonly explored: boolean;
}

/** What the steps' thresholds are compared with. */
export function certaintyOf({ probability, calibrated, selected }: Assessment): number {
  return (probability ?? calibrated)[selected];
}

export const NO_PLAN: Plan = { steps: [], reserves: [], exploreRate: 1, trials: [], barred: [] };

/** Until the calibrator has made a plan, the listed prices hold the budget. With none, the first tasks ask every model. */
function planFromListedPrices(settings: CascadeSettings, models: readonly string[]): Plan {
  const costOf = (model: string): number => settings.models?.get(model)?.cost ?? Infinity;
  const sorted = models.toSorted((a, b) =>
    costOf(a) === costOf(b) ? compareCodePoints(a, b) : costOf(a) - costOf(b),
  );
  const [listed, barred] = [true, false].map((isListed) =>
    sorted.filter((model) => costOf(model) < Infinity === isListed),
  );
  if (listed.length === 0) return { ...NO_PLAN, reserves: sorted };
  const { exploreRate, planCost } = split(parametersOf(settings), listed.map(costOf), 0, settings.budget!);
  const first = listed.findLast((model) => costOf(model) <= planCost) ?? listed[0];
  return { steps: [{ models: [first], below: 1 }], reserves: listed, exploreRate, trials: [], barred };
}

/** For a task with no answer yet. Any step that it passes may have been tried and have failed, so the last asks all. */
function firstModels({ steps, reserves }: Plan, settings: CascadeSettings, open: string[]): string[] {
  const turns = [...steps.map(({ models }) => models), ...reserves.map((model) => [model])];
  for (const models of turns.slice(0, Math.max(1, settings.maxRounds - 1))) {
    const offered = models.filter((model) => open.includes(model));
    if (offered.length > 0) return offered;
  }
  return open;
}

/** Each round moves past at least one step of the plan, which is what bounds the rounds. */
function furtherModels(
  plan: Plan,
  { maxRounds }: CascadeSettings,
  task: TaskSoFar,
  open: string[],
): string[] {
  const steps = plan.steps.slice(0, maxRounds);
  const isAsked = (name: string): boolean => task.candidates.some(({ model }) => model === name);
  // A model on trial is asked with the first step, wherever the plan has it.
  const last = Math.max(
    0,
    steps.findLastIndex(({ models }) =>
      models.some((model) => isAsked(model) && !plan.trials.includes(model)),
    ),
  );
  const certainty = task.certainty();
  const { needed = 0 } = task;
  const fallsShort = needed < 1 && certainty < needed;
  for (const { models, below, above = 0 } of steps.slice(last + 1)) {
    const isSureEnough = below < 1 && certainty >= below && (below === 0 || !fallsShort);
    if (isSureEnough || certainty < above) break;
    const offered = models.filter((model) => open.includes(model));
    if (offered.length > 0) return offered;
  }
  return [];
}

export function nextStep(published: Plan, settings: CascadeSettings, task: TaskSoFar): NextStep {
  const { taskId, candidates } = task;
  const asked = candidates.map(({ model }) => model);
  const unasked = task.available.filter((model) => !asked.includes(model));
  if (settings.budget === null) return { next: unasked, explored: true };
  const plan =
    published.steps.length > 0 ? published : planFromListedPrices(settings, [...asked, ...unasked]);
  const priced = unasked.filter((model) => !plan.barred.includes(model));
  const open = priced.length + asked.length > 0 ? priced : unasked.slice(0, 1);
  // A task with no id teaches nothing, so nothing is tried on it.
  const draw = taskId === undefined ? NaN : drawFor('explore', taskId);
  if (draw < plan.exploreRate) return { next: open, explored: true };
  if (open.length === 0) return { next: [], explored: false };
  if (asked.length > 0) return { next: furtherModels(plan, settings, task, open), explored: false };
  const first = firstModels(plan, settings, open);
  const isTrial = draw > 1 - parametersOf(settings).prices.trialRate;
  const tried = isTrial
    ? plan.trials.find((model) => unasked.includes(model) && !first.includes(model))
    : undefined;
  return { next: tried === undefined ? first : [...first, tried], explored: false };
}

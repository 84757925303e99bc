// The selector's side of the cascade: from the published plan and a task so far to the models to ask next.
import { drawFor } from '../gate/review';
import type { Assessment } from '../methods/method';
import { compareCodePoints } from '../methods/vote';
import { type CascadeParameters, parametersOf } from './parameters';

export interface CascadeSettings {
  readonly budget: number | null;
  readonly maxRounds: number;
  /** What the settings say that a model costs. It is used until real costs are seen. */
  readonly models?: ReadonlyMap<string, { readonly cost?: number }>;
  /** By default, `CASCADE_PARAMETERS`. */
  readonly cascadeParameters?: CascadeParameters;
}

export interface Step {
  readonly models: readonly string[];
  /** They are asked while the selected answer's probability is below this. 1 is always, and 0 only with no answer. */
  readonly below: number;
}

export interface Plan {
  readonly steps: readonly Step[];
  /** The other models in use, cheapest first. They stand in when the steps bring no answer. */
  readonly reserves: readonly string[];
  /** The share of tasks on which every available model is asked. */
  readonly exploreRate: number;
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

/** With no plan, the first tasks are explored. One that has no id teaches nothing, and gets the cheapest model. */
export const NO_PLAN: Plan = { steps: [], reserves: [], exploreRate: 1 };

function cheapestListed(models: readonly string[], settings: CascadeSettings): string {
  const costOf = (model: string): number => settings.models?.get(model)?.cost ?? Number.MAX_VALUE;
  return models.reduce((a, b) => ((costOf(a) - costOf(b) || compareCodePoints(a, b)) <= 0 ? a : b));
}

/** For a task with no answer yet. Any step that it passes may have been tried and have failed, so the last asks all. */
function firstModels({ steps, reserves }: Plan, settings: CascadeSettings, open: string[]): string[] {
  const turns = [...steps.map(({ models }) => models), ...reserves.map((model) => [model])];
  if (turns.length === 0) return [cheapestListed(open, settings)];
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
  const last = steps.findLastIndex(({ models }) => models.some(isAsked));
  const certainty = task.certainty();
  const { needed = 0 } = task;
  const fallsShort = needed < 1 && certainty < needed;
  for (const { models, below } of steps.slice(last + 1)) {
    if (below < 1 && certainty >= below && (below === 0 || !fallsShort)) break;
    const offered = models.filter((model) => open.includes(model));
    if (offered.length > 0) return offered;
  }
  return [];
}

function isKnown({ steps, reserves }: Plan, model: string): boolean {
  return reserves.includes(model) || steps.some(({ models }) => models.includes(model));
}

export function nextStep(plan: Plan, settings: CascadeSettings, task: TaskSoFar): NextStep {
  const { taskId, candidates } = task;
  const open = task.available.filter((name) => !candidates.some(({ model }) => model === name));
  if (settings.budget === null) return { next: open, explored: true };
  const draw = taskId === undefined ? 1 : drawFor('explore', taskId);
  if (draw < plan.exploreRate) return { next: open, explored: true };
  if (open.length === 0) return { next: [], explored: false };
  if (candidates.length > 0) return { next: furtherModels(plan, settings, task, open), explored: false };
  const first = firstModels(plan, settings, open);
  const tried =
    draw < parametersOf(settings).exploring.trialRate
      ? open.filter((model) => !isKnown(plan, model) && !first.includes(model))
      : [];
  return { next: [...first, ...tried], explored: false };
}

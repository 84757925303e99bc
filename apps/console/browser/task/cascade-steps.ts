// A task's way through the cascade, from the plan that was recorded with its selection.
import type { TaskView } from '#api';
import { listed, percent, setting } from '../format';

export interface TakenStep {
  title: string;
  detail: string;
  wasAsked: boolean;
}

type Step = NonNullable<NonNullable<TaskView['selection']>['cascade']>['steps'][number];

/** When the plan takes a step after the first. */
export function conditionOf({ below, above }: Step): string {
  if (below === 0) return 'only if no earlier step brings an answer';
  if (above) return below === 1 ? `from ${setting(above)} up` : `from ${setting(above)} to ${setting(below)}`;
  return below === 1 ? 'always' : `below ${setting(below)}`;
}

function whyStopped(step: Step, probability: number | null): string {
  const rule = `The plan takes this step ${conditionOf(step)}`;
  if (probability === null || step.below === 0) return `${rule}.`;
  if (probability < (step.above ?? 0))
    return `${rule}. At ${percent(probability, 1)} it gave up, since more calls were unlikely to get an answer accepted.`;
  return step.below < 1 && probability >= step.below
    ? `${rule}, and the answer had reached ${percent(probability, 1)}.`
    : 'The plan called for it, but it was not available or the caller stopped.';
}

export function stepsOf({ selection, predictions }: TaskView): TakenStep[] {
  if (!selection?.cascade) return [];
  const asked = predictions.filter(({ candidate }) => candidate).map(({ model }) => model);
  if (selection.cascade.explored) {
    const detail =
      'The task was drawn for exploration, which asks every model to notice one that has changed.';
    return [{ title: `Asked ${listed(asked)}`, detail, wasAsked: true }];
  }
  const probability = predictions.find(({ model }) => model === selection.model)?.probability ?? null;
  const { steps } = selection.cascade;
  const wasAsked = (model: string): boolean => asked.includes(model);
  const lastTaken = steps.findLastIndex(({ models }) => models.some(wasAsked));
  const taken = steps.flatMap((step, index): TakenStep[] => {
    const { models } = step;
    if (models.some(wasAsked)) {
      const missing = models.filter((model) => !wasAsked(model));
      const reason =
        index === 0 ? 'The first step of the plan.' : `The plan takes this step ${conditionOf(step)}.`;
      const detail = missing.length > 0 ? `${reason} No answer came from ${listed(missing)}.` : reason;
      return [{ title: `Asked ${listed(models.filter(wasAsked))}`, detail, wasAsked: true }];
    }
    if (index < lastTaken)
      return [{ title: `Passed over ${listed(models)}`, detail: 'No answer came.', wasAsked: false }];
    const detail =
      index === lastTaken + 1 ? whyStopped(step, probability) : 'It comes after a step that was not taken.';
    return [{ title: `Stopped before ${listed(models)}`, detail, wasAsked: false }];
  });
  const others = asked.filter((model) => !steps.some(({ models }) => models.includes(model)));
  const outside = "Outside the plan: a stand-in, a model on trial, or the caller's own choice.";
  const rest = 'Any other model was left out, as not worth its cost within the budget.';
  return [
    ...taken,
    ...(others.length > 0
      ? [{ title: `Also asked ${listed(others)}`, detail: outside, wasAsked: true }]
      : []),
    ...(steps.length > 0 ? [{ title: 'End of the plan', detail: rest, wasAsked: false }] : []),
  ];
}

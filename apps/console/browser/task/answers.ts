// A task's candidates, gathered by the answer that they back.
import type { TaskView } from '#api';
import { assumedConfidence } from '#core/portable';
import { listed } from '../format';

export type Prediction = TaskView['predictions'][number];

export interface Answer {
  supporters: Prediction[];
  isSelected: boolean;
  /** Null under margin, and before the candidates are fixed. */
  probability: number | null;
  statedSum: number;
  calibratedSum: number | null;
}

/** An answer's text is never stored, and a number could be taken for that text. */
export function answerOf(supporters: readonly Prediction[]): string {
  return `answer of ${listed(supporters.map(({ model }) => model))}`;
}

/** Whether the outcome that grades it has been revised. */
export function isCorrected({ outcomes, predictions }: TaskView, prediction: Prediction): boolean {
  const { gradedBy, answerGroup } = prediction;
  const gradedModels =
    gradedBy === 'equalAnswer'
      ? predictions.filter((each) => each.answerGroup === answerGroup)
      : [prediction];
  return outcomes.some(
    ({ grades, model, revision }) =>
      revision > 0 &&
      (grades === 'model'
        ? (gradedBy === 'model' || gradedBy === 'equalAnswer') &&
          gradedModels.some((each) => each.model === model)
        : grades === gradedBy),
  );
}

/** Until the candidates are fixed, every prediction may still become one. */
export function latePredictions({ predictions }: TaskView): Prediction[] {
  return predictions.some(({ candidate }) => candidate)
    ? predictions.filter(({ candidate }) => !candidate)
    : [];
}

/** The selected answer comes first, and then the likeliest. */
export function answersOf(task: TaskView): Answer[] {
  const late = new Set(latePredictions(task));
  const groups = new Map<number | string, Prediction[]>();
  for (const prediction of task.predictions.filter((each) => !late.has(each))) {
    // A candidate with no answer agrees with nobody.
    const group = prediction.answerGroup ?? prediction.model;
    groups.set(group, [...(groups.get(group) ?? []), prediction]);
  }
  const answers = [...groups.values()].map((supporters): Answer => {
    const selected = supporters.find(({ model }) => model === task.selection?.model);
    return {
      supporters: supporters.toSorted(
        (a, b) => (b.calibrated ?? assumedConfidence(b)) - (a.calibrated ?? assumedConfidence(a)),
      ),
      isSelected: selected !== undefined,
      probability: (selected ?? supporters[0]).probability,
      statedSum: supporters.reduce((sum, each) => sum + assumedConfidence(each), 0),
      calibratedSum: supporters.some(({ calibrated }) => calibrated === null)
        ? null
        : supporters.reduce((sum, { calibrated }) => sum + calibrated!, 0),
    };
  });
  const strength = (answer: Answer): number => answer.probability ?? answer.calibratedSum ?? answer.statedSum;
  return answers.sort((a, b) => Number(b.isSelected) - Number(a.isSelected) || strength(b) - strength(a));
}

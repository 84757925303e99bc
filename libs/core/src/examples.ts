import type { Task, TrainingExample } from './methods/method';

/**
 * What a task's grades teach, or undefined if nothing new. `wasLearnt` says which of them an earlier example of the
 * task has already taught.
 */
export function trainingExample(
  { workload, candidates, fields }: Task & Pick<TrainingExample, 'fields'>,
  grades: readonly (boolean | null)[],
  wasLearnt?: (index: number) => boolean,
): TrainingExample | undefined {
  const fresh: number[] = [];
  for (let index = 0; index < grades.length; index++) {
    if (grades[index] !== null && !wasLearnt?.(index)) fresh.push(index);
  }
  return fresh.length === 0 ? undefined : { workload, candidates, grades, fresh, weight: 1, fields };
}

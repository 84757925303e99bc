// What each model adds to its answer. The weights that served a task are not kept, so today's stand in for them.
import type { TaskView } from '#api';
import { type Assessment, joint, type JointServing, servingOf, withInheritedNames } from '#core';
import type { Pool } from '../storage/pool';
import type { StoredPrediction, Task } from '../life/task';

type Explanation = NonNullable<TaskView['explanation']>;

function recompute({ learners, record }: Pool, { workload, predictions }: Task): Explanation['recomputed'] {
  const candidates = predictions.filter(({ round }) => round !== null);
  if (candidates.length === 0) return null;
  const serving = servingOf(learners, 'joint') as JointServing;
  const assess = (some: StoredPrediction[]): Assessment =>
    joint.assess(
      serving,
      withInheritedNames(
        { workload, candidates: some },
        'joint',
        record.settings.models,
        learners.observations,
      ),
    );
  const whole = assess(candidates);
  return {
    model: candidates[whole.selected].model,
    prefersBestModel: serving.prefersBestModel,
    candidates: candidates.map(({ model, answer }, index) => {
      const others = candidates.toSpliced(index, 1);
      const without = others.length > 0 ? assess(others) : undefined;
      const ally = answer === null ? -1 : others.findIndex((other) => other.answer === answer);
      return {
        model,
        probability: whole.probability![index],
        probabilityWithout: ally < 0 ? null : without!.probability![ally],
        modelWithout: without ? others[without.selected].model : null,
      };
    }),
  };
}

export function explainTask(pool: Pool, task: Task): Explanation {
  return {
    retired: task.predictions.flatMap(({ model }) => (pool.record.models.has(model) ? [] : model)),
    recomputed: task.selection?.method === 'joint' && !task.fields ? recompute(pool, task) : null,
  };
}

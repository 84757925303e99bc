// From a task's candidates to each answer's probability.
import type { Assessment, Task } from '../method';
import { strongestSupporter } from '../vote';
import { likeliest, preferBestModel } from './best-model-fallback';
import { featuresOf, type TaskFeatures } from './features';
import { linked, linkedLogit } from './link';
import { oddsOf } from './one-right';
import type { JointParameters } from './parameters';
import { severalRightChance } from './several-right';
import type { JointServing } from './state';
import { linkFor } from './subsets';

/** The two scorers' chances for each answer, mixed by how exclusive the pool's answers have proved. */
export function mixedChances(
  parameters: JointParameters,
  { oneRight, severalRight, exclusivity }: JointServing,
  task: TaskFeatures,
): number[] {
  const odds = exclusivity > 0 ? oddsOf(parameters, oneRight, task) : [];
  let total = 1;
  for (const each of odds) total += each;
  return task.answers.map((answer, i) => {
    const share = answer.given ? exclusivity * (1 - task.closest) : 0;
    const alone = share > 0 ? odds[i] / total : 0;
    return share === 1
      ? alone
      : share * alone + (1 - share) * severalRightChance(parameters, severalRight, task, answer);
  });
}

/** The link moves each chance by itself, but those of exclusive answers cannot add up to more than 1. */
function capTotal(chances: number[], { answers }: TaskFeatures, exclusivity: number): void {
  let total = 0;
  for (let i = 0; i < answers.length; i++) if (answers[i].given) total += chances[i];
  if (total <= 1) return;
  const scale = 1 - exclusivity + exclusivity / total;
  for (let i = 0; i < answers.length; i++) if (answers[i].given) chances[i] *= scale;
}

export function assess(parameters: JointParameters, serving: JointServing, given: Task): Assessment {
  const task = featuresOf(parameters, serving, given);
  const calibrated = task.candidates.map((candidate) =>
    linkedLogit(serving.calibratedLink, candidate.corrected),
  );
  const probability = calibrated.slice();
  // With nobody else to look at, the two are the same thing.
  if (calibrated.length === 1) return { calibrated, probability, selected: 0 };

  const { answers } = task;
  const chances = mixedChances(parameters, serving, task);
  const link = linkFor(serving.links, calibrated.length);
  for (let i = 0; i < answers.length; i++) chances[i] = linked(link, chances[i]);
  capTotal(chances, task, serving.exclusivity * (1 - task.closest));
  if (serving.prefersBestModel) preferBestModel(chances, task.bestModelAnswer);
  for (let i = 0; i < answers.length; i++) {
    for (const supporter of answers[i].supporters) probability[supporter] = chances[i];
  }
  return {
    calibrated,
    probability,
    selected: strongestSupporter(answers[likeliest(chances)].supporters, calibrated),
  };
}

// What an answer gains from different answers that share its wording. With none, every term is absent.
import { type Candidate, likenessBetween } from '../method';
import type { JointParameters } from './parameters';
import { addSparseNoise, newWeight, type SparseWeight, type Term } from './sparse-weight';

const ONE_TASK = { tasks: 1, extraNoise: 0 };

export interface LikenessWeights {
  /** The mean likeness of two different answers, over so many tasks. Features are measured from it. */
  usual: number;
  tasks: number;
  /** For an answer's mean, highest and lowest likeness to the others, and for the mean over the whole task. */
  shared: Record<keyof JointParameters['likeness']['means'], SparseWeight>;
  /** What support is worth to a model's own answer, and what its support is worth to another's. */
  models: Map<string, { supported: SparseWeight; supporting: SparseWeight }>;
}

export function initialLikeness({ likeness: { means, shared } }: JointParameters): LikenessWeights {
  const weights = Object.entries(means).map(([name, mean]) => [name, [mean, shared.variance]]);
  return {
    usual: 0,
    tasks: 0,
    shared: Object.fromEntries(weights) as LikenessWeights['shared'],
    models: new Map(),
  };
}

export interface Support {
  /** Parallel to the task's distinct answers. */
  readonly terms: readonly (readonly Term[])[];
  /** The likeness of the two different answers that are most alike. */
  readonly closest: number;
}

function likenessesOf(
  own: Candidate,
  candidates: readonly Candidate[],
): { model: string; likeness: number }[] {
  return candidates.flatMap((other) => {
    const likeness = other.answer === own.answer ? undefined : likenessBetween(own, other);
    return likeness === undefined ? [] : { model: other.model, likeness };
  });
}

/** `groups` are the supporters of each distinct answer. Undefined if none has been compared. */
export function supportAmong(
  { shared, models, usual }: LikenessWeights,
  candidates: readonly Candidate[],
  groups: readonly (readonly number[])[],
): Support | undefined {
  if (!candidates.some(({ wording }) => wording)) return undefined;
  let [closest, total] = [0, 0];
  const terms = groups.map((supporters): Term[] => {
    const others = likenessesOf(candidates[supporters[0]], candidates);
    const compared = Math.max(1, others.length + supporters.length - 1);
    const dissent = others.length / compared;
    const own: Term[] = [[shared.equal, (usual * (supporters.length - 1)) / compared]];
    if (others.length === 0) return own;
    const values = others.map(({ likeness }) => likeness);
    const mean = values.reduce((sum, each) => sum + each - usual, 0) / compared;
    closest = Math.max(closest, ...values);
    total += mean * supporters.length;
    own.push(
      [shared.mean, mean],
      [shared.highest, dissent * (Math.max(...values) - Math.min(1, 1.5 * usual))],
      [shared.lowest, dissent * (Math.min(...values) - usual / 2)],
    );
    for (const { model, likeness } of others) {
      const weights = models.get(model);
      if (weights) own.push([weights.supporting, (2 * (likeness - usual)) / Math.sqrt(compared)]);
    }
    for (const index of supporters) {
      const weights = models.get(candidates[index].model);
      if (weights) own.push([weights.supported, mean / supporters.length]);
    }
    return own;
  });
  for (const each of terms) each.push([shared.task, total / candidates.length]);
  return { terms, closest };
}

/** Readies the weights that a task's grades are about to teach. */
export function prepareLikeness(
  { likeness: priors }: JointParameters,
  weights: LikenessWeights,
  candidates: readonly Candidate[],
): void {
  const { shared, models } = weights;
  const compared = candidates.filter(({ wording }) => wording);
  const pairs = compared.flatMap((own) => likenessesOf(own, compared));
  if (pairs.length === 0) return;
  const mean = pairs.reduce((sum, { likeness }) => sum + likeness, 0) / pairs.length;
  weights.usual += (mean - weights.usual) / Math.min(priors.usualTasks, ++weights.tasks);
  for (const weight of Object.values(shared)) addSparseNoise(weight, priors.shared, ONE_TASK);
  for (const { model } of compared) {
    let own = models.get(model);
    if (!own)
      models.set(
        model,
        (own = { supported: newWeight(priors.supported), supporting: newWeight(priors.supporting) }),
      );
    addSparseNoise(own.supported, priors.supported, ONE_TASK);
    addSparseNoise(own.supporting, priors.supporting, ONE_TASK);
  }
}

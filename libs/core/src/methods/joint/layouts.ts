// Which weights each of joint's filters has, and the features that they multiply.
import type { SparsePrior } from './sparse-weight';

/** What is believed of a weight before any outcome. */
export interface WeightPrior<Name extends string = string> extends SparsePrior {
  /** That of the feature that it multiplies. */
  readonly name: Name;
  readonly mean: number;
}

/** The weights are the pool's shared ones, then each model's own, in the order of the models' slots. */
export interface Layout<Shared extends string = string, PerModel extends string = string> {
  readonly shared: readonly WeightPrior<Shared>[];
  readonly perModel: readonly WeightPrior<PerModel>[];
}

export interface StatedFeatures {
  readonly intercept: number;
  readonly slope: number;
}

export type CorrectionLayout = Layout<keyof StatedFeatures, keyof StatedFeatures>;

/** Logits here are corrected ones, unless they are said to be stated. */
export interface SharedFeatures {
  /** Over all the task's candidates. */
  meanLogit: number;
  /** The highest logit among the answer's supporters, less `meanLogit`. */
  bestSupporterLead: number;
  /** The log of the answer's share of the corrected probabilities, over one candidate's fair share. */
  logVoteShare: number;
  /** The same for the stated odds. */
  logStatedOddsShare: number;
  /** These three are divided by the root of the number of candidates. */
  furtherSupporters: number;
  dissenters: number;
  furtherSupportersLogit: number;
  crowdWeight: number;
  /** The task's mean stated logit, times `crowdWeight`. */
  crowdStatedLogit: number;
  /** The best track record among the supporters, as a logit, less their highest logit. */
  trackRecordLead: number;
  /** How much surer than usual the most accurate models are. When they are unsure, the task is hard for everyone. */
  expertConfidenceShift: number;
  /** For a field: 1 if the answer is that it is absent, the log of how many say so, and for a value the share that say so. */
  absent: number;
  absentSupporters: number;
  absentDissenters: number;
}

export interface ScorerLayout extends Layout<keyof SharedFeatures, keyof StatedFeatures> {
  /** Which of a workload's weights are this scorer's. */
  readonly offset: 'oneRight' | 'severalRight';
}

/** A weight for each feature that `means` names, starting there. */
export function sharedWeights(
  means: Partial<SharedFeatures>,
  prior: Omit<WeightPrior, 'name' | 'mean'>,
): ScorerLayout['shared'] {
  return Object.entries(means).map(([name, mean]) => ({
    name: name as keyof SharedFeatures,
    mean,
    ...prior,
  }));
}

/** The ends of a link's pieces, in logits. Each piece has a slope, and the last weight is the height at 0. */
export const KNOTS = [-Infinity, -2.5, -1, 0, 1, 2.5, Infinity];

export interface LinkLayout extends Layout {
  /** Above 0. It keeps the map rising, so that it never changes which answer wins. */
  readonly leastSlope: number;
}

type LinkPriors = Record<'slopeVariance' | 'heightVariance' | 'forgetting' | 'leastSlope', number>;

export function linkLayout({
  slopeVariance,
  heightVariance,
  forgetting,
  leastSlope,
}: LinkPriors): LinkLayout {
  const slope = { mean: 1, variance: slopeVariance, forgetting, shiftSensitivity: 0 };
  const height = { name: 'height', mean: 0, variance: heightVariance, forgetting, shiftSensitivity: 0 };
  return {
    shared: [...KNOTS.slice(1).map((end) => ({ name: `slope below ${end}`, ...slope })), height],
    perModel: [],
    leastSlope,
  };
}

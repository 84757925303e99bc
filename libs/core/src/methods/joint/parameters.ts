// Every tuned number of the joint method. To try others, pass a changed copy to `jointWith`. Numbers that fix the shape
// of stored state, or only keep the arithmetic finite, stay beside their code.
import { type CorrectionLayout, linkLayout, type ScorerLayout, sharedWeights } from './layouts';

export const JOINT_PARAMETERS = {
  /** Beyond this stated logit (a confidence of 0.953), further nines count for less and less. */
  knee: 3,
  /** Slopes pivot on this typical stated logit, so that a slope and its intercept are nearly uncorrelated. */
  pivot: 2,
  /** How alike a task's grades are. They share its difficulty, so nine of them are not nine samples. */
  taskCorrelation: 0.3,

  /** The priors of `calibrated` before its link. A change of work mostly moves the pool's intercept. */
  correction: {
    shared: [
      { name: 'intercept', mean: 0, variance: 0.5, forgetting: 0.003, shiftSensitivity: 1 },
      { name: 'slope', mean: 0, variance: 0.05, forgetting: 0.002, shiftSensitivity: 0.5 },
    ],
    perModel: [
      { name: 'intercept', mean: 0, variance: 1, forgetting: 0.002, shiftSensitivity: 0.5 },
      { name: 'slope', mean: 0, variance: 0.05, forgetting: 0.002, shiftSensitivity: 0.2 },
    ],
  } as CorrectionLayout,

  /** The priors where one answer is right: a vote, weighted partly by `calibrated` and partly by the stated odds. */
  oneRight: {
    offset: 'oneRight',
    shared: sharedWeights(
      {
        meanLogit: 1,
        bestSupporterLead: 0,
        logVoteShare: 1,
        logStatedOddsShare: 0.5,
        furtherSupporters: 0,
        dissenters: 0,
        furtherSupportersLogit: 0,
        crowdWeight: 0,
        crowdStatedLogit: 0,
      },
      { variance: 0.05, forgetting: 0.0001, shiftSensitivity: 0.02 },
    ).concat(
      sharedWeights(
        { absent: 0, absentSupporters: -1, absentDissenters: 0 },
        { variance: 0.5, forgetting: 0.0001, shiftSensitivity: 0 },
      ),
    ),
    perModel: [
      { name: 'intercept', mean: 0, variance: 0.15, forgetting: 0.0003, shiftSensitivity: 0.02 },
      { name: 'slope', mean: 0, variance: 0.001, forgetting: 0.0003, shiftSensitivity: 0.02 },
    ],
  } as ScorerLayout,

  /**
   * The priors where several can be right: the best supporter's track record, moved by how sure the accurate models
   * are, and raised by agreement.
   */
  severalRight: {
    offset: 'severalRight',
    shared: sharedWeights(
      {
        meanLogit: 1,
        bestSupporterLead: 1,
        logVoteShare: 0,
        logStatedOddsShare: 0,
        furtherSupporters: 4,
        dissenters: 0,
        furtherSupportersLogit: 0,
        crowdWeight: 0,
        crowdStatedLogit: 0,
        trackRecordLead: 0.8,
        expertConfidenceShift: 0.5,
      },
      { variance: 0.02, forgetting: 0.0003, shiftSensitivity: 0.02 },
    ),
    perModel: [
      { name: 'intercept', mean: 0, variance: 0.6, forgetting: 0.0003, shiftSensitivity: 0.02 },
      { name: 'slope', mean: 0, variance: 0.01, forgetting: 0.0003, shiftSensitivity: 0.02 },
    ],
  } as ScorerLayout,

  /** The priors of the last step of `probability`. */
  link: linkLayout({ slopeVariance: 0.15, heightVariance: 0.1, forgetting: 0.0002, leastSlope: 0.1 }),
  /** The same for `calibrated`. It forgets as fast as the correction, which spreads too wide while it follows a shift. */
  calibratedLink: linkLayout({
    slopeVariance: 0.3,
    heightVariance: 0.02,
    forgetting: 0.003,
    leastSlope: 0.1,
  }),

  /** Whether a pool's tasks have one right answer or several. */
  overlap: {
    /** The share of the evidence that each task leaves. */
    decay: 0.99,
    /** The weight, in pairs of answers, of the starting belief, which is one right answer. */
    priorPairs: 0.1,
    /** The weight of a task with one graded answer, whose kind can only be guessed from how often answers coincide. */
    singleGradeWeight: 0.1,
  },

  /** When the work has changed, the filters forget faster for a while. */
  shift: {
    /** The errors are summed over about 20 tasks. */
    decay: 0.95,
    /** The squared z-score that is put down to chance. */
    tolerated: 3,
    /** The share of their prior variance that the weights get back for each unit beyond that. */
    noisePerExcess: 0.05,
    /** One coin toss's worth, so that a single miss after near-certain forecasts is not a shift. */
    varianceFloor: 0.25,
  },

  /** Each model's long-run accuracy. */
  trackRecord: {
    /** A record spans about 500 grades. */
    decay: 0.998,
    /** The weight, in grades, of the prior, which is the model's corrected confidence. */
    forecastWeight: 4,
    /** A successor has its parent's accuracy on the strength of at most this many grades. */
    inheritedGrades: 20,
    /** A record spans all workloads. This share of a model's lead in the task's own workload is added to it. */
    workloadShare: 0.5,
  },

  /** What is held against a model that stays ungraded fades. */
  neglect: {
    /** In tasks. Grades that come one by one, or for a sample of the models, leave shorter runs than this. */
    after: 20,
    /** The share that each further task leaves, which halves it in about 140 tasks. */
    kept: 0.995,
  },

  /** The best single model's answer is used while the ensemble trails it. */
  fallback: {
    /** The ensemble's lead spans about 1,000 tasks. */
    decay: 0.999,
    /** How many tasks it may trail by. A single lost one is no reason to fall back. */
    toleratedLosses: 1.5,
  },

  workloads: {
    /** The priors of what a workload adds for all models. */
    shared: {
      intercept: { variance: 0.3, forgetting: 0.0003, shiftSensitivity: 0.2 },
      slope: { variance: 0.01, forgetting: 0.0003, shiftSensitivity: 0 },
      oneRight: { variance: 0.05, forgetting: 0.0003, shiftSensitivity: 0 },
      severalRight: { variance: 0.05, forgetting: 0.0003, shiftSensitivity: 0 },
    },
    /** The priors of what it adds for each. */
    perModel: {
      intercept: { variance: 0.5, forgetting: 0.0003, shiftSensitivity: 0.05 },
      slope: { variance: 0.005, forgetting: 0.0003, shiftSensitivity: 0 },
      oneRight: { variance: 0.01, forgetting: 0.0003, shiftSensitivity: 0 },
      severalRight: { variance: 0.02, forgetting: 0.0003, shiftSensitivity: 0 },
    },
    /** A new workload starts from the typical weights, which are a mean over about this many tasks. */
    typicalSpan: 1000,
  },

  signals: {
    /** The prior of a signal's slope for the pool. */
    slope: { variance: 0.05, forgetting: 0.0003, shiftSensitivity: 0 },
    /** The prior of what a model adds to that slope. */
    modelSlope: { variance: 0.02, forgetting: 0.0003, shiftSensitivity: 0 },
    /** That a signal is there at all may tell something, as when a verifier runs only on answers that parse. */
    presence: { variance: 0.05, forgetting: 0.0003, shiftSensitivity: 0 },
    /** The errors that show whether a signal helps span about 2,000 predictions. */
    errorDecay: 0.9995,
    /** A value is ranked among about the last 1,000. */
    rankDecay: 0.999,
    /** This many values are imagined on either side, which keeps a rank's score near 0 while little has been seen. */
    rankPrior: 2,
  },

  /** Under `match: text`, what different answers that share their wording add to the scorer for several right answers. */
  likeness: {
    means: { mean: 1.5, highest: 1, lowest: 0, task: 0, equal: -2 },
    shared: { variance: 0.2, forgetting: 0.0002, shiftSensitivity: 0 },
    supported: { variance: 0.15, forgetting: 0.0002, shiftSensitivity: 0 },
    supporting: { variance: 0.15, forgetting: 0.0002, shiftSensitivity: 0 },
    /** The usual likeness is a mean over about this many tasks. */
    usualTasks: 2000,
  },

  /** A candidate that stated no confidence. */
  unstated: {
    /** The prior of its intercept for the pool. */
    shared: { variance: 0.5, forgetting: 0.001, shiftSensitivity: 0 },
    /** The prior of its intercept for the model. */
    perModel: { variance: 0.3, forgetting: 0.001, shiftSensitivity: 0 },
  },
};

export type JointParameters = Readonly<typeof JOINT_PARAMETERS>;

// Every tuned number of the cascade. To try others, give a changed copy as a policy's `cascadeParameters`. Numbers that
// fix the shape of stored state, or only keep the arithmetic finite, stay beside their code.

export const CASCADE_PARAMETERS = {
  /** A model that has not been offered for this many tasks is planned without. */
  goneAfter: 25,

  prices: {
    /** The share of its weight that a cost keeps with each task, and with each newer cost. */
    decayByTask: 0.998,
    decayByCall: 0.98,
    /** So many costs in a row that are off by this factor, in one direction, are a new price. */
    newPriceCalls: 5,
    newPriceFactor: 3,
    /** A price that is off by this factor is a mistake: another unit, say, or a cost that was never filled in. */
    wrongFactor: 8,
    /** A model whose price needs checking is asked on this share of tasks, until it has answered. */
    trialRate: 0.05,
    /** A price is checked again once the trial would take this share of the budget, and within these numbers of tasks. */
    checkShare: 0.02,
    checkEvery: [300, 2000],
  },

  steering: {
    /** The plan is taken from the ladder again after this many tasks. */
    every: 16,
    /** A debt is repaid, or a credit spent, over this many tasks. */
    repaymentTasks: 100,
    /** Credit is kept for this many explored tasks, so that a chance run of them does not break the budget. */
    reserveExplorations: 4,
  },

  exploring: {
    /** The share of the budget that explores while the sample says nothing of some model. */
    firstShare: 0.7,
    /** That share has halved when it has this many tasks of each. */
    halvingRows: 50,
    /** It never falls below this. */
    leastShare: 0.04,
    /** A task with a smaller share of the models on offer is not kept: its caller may have cut it short. */
    wholeShare: 0.6,
  },

  /** The ladder is rebuilt when the sample has grown by this share, a price has moved by this factor, or after so many tasks. */
  replanning: { growth: 0.15, priceFactor: 1.5, mostTasksBetween: 1000 },

  /** Exploring starts again when a first model's mean probability over the short span is this far under that over the long one. */
  slip: { fall: 0.13, spans: [40, 500] },
  /** A model's earlier rows are left out once its lead over the others has moved by this many standard errors. */
  changeEvidence: 4,

  /** The weight of an answer's grade, which is true but noisy, against its probability, which shares the method's faults. */
  gradeWeight: 0.3,

  /** The quick vote that stands in for the method during a search. */
  votes: {
    /** It is as if a wrong answer were one of this many, all as likely. */
    wrongAnswers: 3,
    /** An answer that is abstained on counts this much, against one that is accepted. */
    abstainedWeight: 0.05,
  },

  search: {
    /** A model with fewer tasks in the sample is not planned with. */
    fewestRows: 5,
    /** In visits to a cell of the sample. It bounds the time for which a search holds up the fold. */
    mostWork: 2e6,
    /** The ladder's values of λ, as logs of multiples of the one that meets the cost. */
    rungs: [4, 2, 1, 0.4, 0, -0.4, -1, -2.5],
    /** The method itself assesses this many rows, to turn a cut in the vote into a threshold on its own probability. */
    thresholdRows: 160,
    /** A change of chain has to gain this over the root of the number of rows, or else it would follow the noise. */
    leastGain: 0.015,
    /** What going on gains at one level is noisy, so it is drawn towards a curve that weighs as this many rows. */
    smoothingRows: 400,
    /** That curve is this power of the chance of being wrong, and below a threshold that power of the chance of being right. */
    smoothingPower: 1.3,
    rescuePower: 3,
  },
};

export type CascadeParameters = Readonly<typeof CASCADE_PARAMETERS>;

export function parametersOf(settings: {
  readonly cascadeParameters?: CascadeParameters;
}): CascadeParameters {
  return settings.cascadeParameters ?? CASCADE_PARAMETERS;
}

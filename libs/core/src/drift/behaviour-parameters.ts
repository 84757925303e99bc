// Every tuned number of the alarms that need no grades.

export const BEHAVIOUR_PARAMETERS = {
  /** A change counts only beyond this many standard errors of the prediction. */
  tolerance: 1,
  /** One workload's sum has to go this much further, since a new plan does not move all workloads alike. */
  localMargin: 2,
  /** An alarm names the workloads whose own sum has reached this, or else the one with the most. */
  namedAt: 2,
  /** The figures in an alarm span about this many tasks. */
  latelyTasks: 50,

  /** In log odds. */
  agreement: {
    /** The test is for a change that keeps only this share of a model's agreements, or of its dissents. */
    kept: 2 / 3,
    /** No agreement is taken to be surer than this. */
    most: 0.97,
    /** In log likelihood ratio. */
    alarmAt: 11,
    companyVariance: 4,
    workloadVariance: 0.5,
    /** What each task adds to a term's variance, so that slow changes are followed. */
    noise: 1e-5,
  },

  confidence: {
    typical: 0.8,
    /** In standard deviations: the shift that is tolerated, the most that one task counts for, and the sum that alarms. */
    slack: 0.4,
    clip: 2,
    alarmAt: 18,
    companyVariance: 0.04,
    workloadVariance: 0.01,
    noise: 1e-8,
    /** A model's variance starts from this, which weighs as `firstTasks`, and then spans `spreadTasks`. */
    firstVariance: 0.04,
    firstTasks: 3,
    spreadTasks: 1000,
    /** So that a model that always says the same raises no alarm over a point or two. */
    leastVariance: 0.0025,
  },
};

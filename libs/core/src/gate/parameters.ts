// Every tuned number of the gate. To try others, give a changed copy as a policy's `gateParameters`. Numbers that fix
// the shape of stored state stay beside their code.

export const GATE_PARAMETERS = {
  /** A threshold needs this many grades above it, divided by the target. */
  evidenceErrors: 2,
  /** The predicted error rate weighs as this many grades, divided by the target. */
  priorErrors: 12,
  /** The same where the probabilities are further off: within one workload, after a change, and against bad grades. */
  weakPriorErrors: 3,
  /** The estimate has to be this many standard errors under the target. */
  safetyMargin: 0.95,
  /** An abstention outside the sample is evidence if the odds of its answer are within this factor of the threshold's. */
  nearOdds: 1.8,
  /** The log likelihood ratio at which errors count as having risen, so that the grades from before are left out. */
  riseEvidence: 7,
  /** The status is `tightened` once grades have found this many standard errors more errors than were predicted. */
  tightenedAt: 3,
  /** With no wrong answer in between, the threshold is set again after this many selections and grades. */
  steerEvery: 16,
  /** The fields of one document go wrong together, so only about this many of them are evidence for a shared target. */
  witnessesPerDocument: 6,
  /** How alike the errors of two such fields are. */
  fieldCorrelation: 0.2,
  /** The usual number of fields is a mean over about this many documents. */
  sizeDocuments: 50,

  /** So large a share of the sample may be skipped. */
  usualMissing: 0.15,
  /** A sample that lacks this share is not trusted. The test between the two turns at about a fifth. */
  excessiveMissing: 0.3,
  /** The log likelihood ratio at which that test turns, either way. */
  missingEvidence: 9,
  /** The sample counts as not being drawn once this many tasks should have been in it, and none was. */
  undrawnAfter: 14,
  /** Reviews count as stopped once this many have become overdue, with none done in between. */
  reviewsStoppedAfter: 50,

  /** The reported error rate spans the tasks in which about this many reviews are asked for. */
  tallyReviews: 500,
  /** The share of abstentions that get graded is estimated from about the last 1,000 that were. */
  abstentionDecay: 0.999,
  /** The weight, in tasks, of the starting belief that every abstention gets graded. */
  priorAbstentions: 20,
  /** With `confirmErrors`: the share of right answers that a reviewer is first taken to grade wrong, and what that weighs. */
  usualMistakes: 0.04,
  priorMistakeReviews: 50,
};

export type GateParameters = Readonly<typeof GATE_PARAMETERS>;

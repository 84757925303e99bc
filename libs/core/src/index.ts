export {
  ANSWER_FORMS,
  type AnswerForm,
  countAnswers,
  countCorrectAnswer,
  type FormCounts,
  type FormFault,
  formFaults,
  formOf,
  noFormCounts,
} from './answer-forms';
export {
  faultOfDocuments,
  type FieldValue,
  leadAmong,
  type SentDocument,
  type SplitField,
  splitFields,
} from './documents';
export { describeCascade } from './cascade/describe';
export { isUnpriced, priceOf, readPrice } from './cascade/prices';
export { type CascadeSettings, nextStep, type Plan, type Step } from './cascade/next';
export { chunkOfKept, type PackedTask, possibleChunks } from './cascade/sample';
export { type Cascade, initialCascade, type Meters, type Strategy } from './cascade/state';
export {
  ABSTENTION_CAUSES,
  type AbstentionCause,
  type Choice,
  choose,
  type Knowledge,
  type Question,
  type Verdict,
  type Serving,
} from './choose';
export { decide, type Decision, thresholdFor } from './decide';
export {
  type BehaviourAlarm,
  BEHAVIOURS,
  type BehaviourWatch,
  newBehaviourWatch,
  watchBehaviour,
  type WorkloadBehaviour,
} from './drift/behaviour';
export { DRIFT_DIRECTIONS, type DriftDirection } from './drift/detector';
export { type DriftAlarm, monitorDrift } from './drift/monitor';
export {
  type DriftDetector,
  forgetInDetector,
  inheritReferences,
  newDriftDetector,
  type WorkloadDetector,
} from './drift/state';
export { trainingExample } from './examples';
export { isSampleIncomplete } from './gate/completion';
export { evidenceNeeded, type Gate, type Gated, initialGate, type WorkloadGate } from './gate/gate';
export {
  type Doubt,
  DOUBTS,
  GATE_STATUSES,
  type GateStatus,
  type Guard,
  isUndrawn,
  SHUT,
} from './gate/guard';
export { GATE_PARAMETERS } from './gate/parameters';
export { guardOf, haveReviewsStopped, leadOf, statusOf, thresholdIn, thresholdsOf } from './gate/reading';
export { drawFor, isInSample } from './gate/review';
export { estimateOf, type Tally } from './gate/tally';
export { hasErrorTarget, hasWorkloadTargets, ownTargetOf, targetOf, workloadOfField } from './gate/targets';
export { type Evidence, isGradedBySpelling, type ResolvedGrade, resolveGrades } from './grades';
export { groupBy } from './group-by';
export { heirsOf, startFresh, startHeirs, undoStart, withInheritedNames } from './inheritance';
export {
  type Corrections,
  correctionsOf,
  forget,
  initialLearners,
  learn,
  type Learners,
  servingOf,
} from './learners';
export {
  decayedHistogram,
  onlinePlatt,
  slidingHistogram,
  windowedAccuracy,
  windowedRatio,
} from './methods/baselines';
export { joint } from './methods/joint/joint';
export { initialLikeness } from './methods/joint/likeness';
export { JOINT_PARAMETERS } from './methods/joint/parameters';
export { type SignalSummary, summariseSignals } from './methods/joint/signals';
export {
  alignJointServing,
  alignJointState,
  type JointServing,
  type JointState,
} from './methods/joint/state';
export type { WorkloadWeights } from './methods/joint/workloads';
export { type BandSummary, type MarginState, summariseBands } from './methods/margin';
export {
  type Assessment,
  type Candidate,
  MAX_SIGNALS,
  MAX_WORKLOADS,
  type Signal,
  type TrainingExample,
  type Wording,
  likenessBetween,
} from './methods/method';
export { wordingsOf } from './wording';
export { METHOD_NAMES, type MethodName, methodNamed } from './methods/registry';
export {
  assumedConfidence,
  byModel,
  compareCodePoints,
  majorityVote,
  rawVote,
  weightedVote,
} from './methods/vote';
export { type Use, useItem, usesOf } from './most-used';
export type { Graded, Paid, Reviewed, Served, Settled, Unreviewed } from './pool-model/facts';
export { everyMethod, type LoneMethod } from './pool-model/learner';
export { type Effect, newReceipt, PoolModel } from './pool-model/pool-model';
export {
  type Asking,
  documentsOf,
  type Feedback,
  type LoggedTask,
  type Policy,
  replay,
  type ReplayedDecision,
  revealAll,
  revealReviewed,
  revealSample,
  revealSelected,
} from './replay';
export { addPairs, designEffect, noPairs, type Pairs, type Reviews as ReviewCount } from './scores/clusters';
export { type Proportion, proportionOf, shareWithInterval } from './scores/proportion';
export {
  addSample,
  type Bin,
  BIN_COUNT,
  binOf,
  calibrationError,
  emptyBins,
  noiseFloor,
} from './scores/reliability';
export { equalMassError, logLoss, squaredError } from './scores/scores';
export { seededRandom, shuffled } from './synthetic/random';
export { type Scene, simulate, type SimulatedTask, simulateShifts, takeTasks } from './synthetic/simulation';

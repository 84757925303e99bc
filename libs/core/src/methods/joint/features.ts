// The features by which a task's candidates, and each of their distinct answers, are scored.
import type { Candidate, Task } from '../method';
import { groupByAnswer } from '../vote';
import { correctedLogit, type CorrectionInput, statedFeatures } from './correction';
import type { SharedFeatures } from './layouts';
import { type LikenessWeights, supportAmong } from './likeness';
import { sigmoid, slopeFeature, statedLogit } from './logistic';
import type { JointParameters } from './parameters';
import { addSignalTerms, type Signals } from './signals';
import type { Term } from './sparse-weight';
import { recordOdds, type TrackRecords } from './track-record';
import { addUnstatedTerms, type Unstated } from './unstated';
import { type ByWorkload, leadInWorkload, modelOffsets, type Offsets, sharedOffsets } from './workloads';

export interface AnswerFeatures {
  /** The indices of the candidates that gave it. */
  readonly supporters: readonly number[];
  /** False for a candidate that gave none, which may well have meant the same as another. */
  readonly given: boolean;
  readonly shared: Readonly<SharedFeatures>;
  /** From other answers that share its wording. */
  readonly support: readonly Term[];
}

export interface CandidateFeatures extends CorrectionInput {
  /** The model's own weights in the task's workload, if it has any. */
  readonly offsets: Offsets | undefined;
  readonly statedOdds: number;
  /** `calibrated` before its link, and the logit of that. */
  readonly chance: number;
  readonly corrected: number;
  /** The logit of the model's track record, moved by how it does in this workload. */
  readonly skill: number;
}

export interface TaskFeatures {
  readonly candidates: readonly CandidateFeatures[];
  readonly answers: readonly AnswerFeatures[];
  /** The index of the answer of the model with the best track record. */
  readonly bestModelAnswer: number;
  /** 0 for a lone candidate, and near 1 for many, so that what is learnt from many counts for less among few. */
  readonly crowdWeight: number;
  /** The likeness of the two different answers that are most alike. That far, they do not exclude each other. */
  readonly closest: number;
  /** The workload's weights for all models, if it has any. */
  readonly offsets: Offsets | undefined;
}

interface Corrections extends ByWorkload {
  readonly slots: ReadonlyMap<string, number>;
  readonly records: TrackRecords;
  readonly correction: Float64Array;
  readonly signals: Signals;
  readonly unstated: Unstated;
  readonly likeness: LikenessWeights;
}

const TINY = 1e-12;
const NO_TERMS: readonly Term[] = [];

function termsOf(
  parameters: JointParameters,
  { signals, unstated }: Corrections,
  candidate: Candidate,
  slope: number,
  shared: Offsets | undefined,
  own: Offsets | undefined,
): Term[] {
  const terms: Term[] = [];
  if (shared) terms.push([shared.intercept, 1], [shared.slope, slope]);
  if (own) terms.push([own.intercept, 1], [own.slope, slope]);
  if (candidate.confidence === null) addUnstatedTerms(terms, unstated, candidate.model);
  if (candidate.signals) addSignalTerms(parameters, terms, signals, candidate);
  return terms;
}

/** Where stated confidences are compared, a candidate with none is taken to be as sure as the others. */
function meanStatedLogit(parameters: JointParameters, { candidates }: Task): number {
  const logits = candidates.flatMap(({ confidence }) =>
    confidence === null ? [] : statedLogit(parameters, confidence),
  );
  return logits.length === 0 ? parameters.pivot : logits.reduce((sum, logit) => sum + logit) / logits.length;
}

export function featuresOf(parameters: JointParameters, corrections: Corrections, task: Task): TaskFeatures {
  const { slots, records, correction } = corrections;
  const shared = sharedOffsets(corrections, task.workload);
  let standIn: number | undefined;
  const count = task.candidates.length;
  const candidates: CandidateFeatures[] = [];
  let statedTotal = 0;
  let oddsTotal = 0;
  let correctedTotal = 0;
  let voteTotal = TINY;
  let absentCount = 0;
  let expertWeightTotal = 0;
  let expertShiftTotal = 0;
  for (const candidate of task.candidates) {
    const { model, confidence } = candidate;
    const slot = slots.get(model);
    const stated = confidence === null ? parameters.pivot : statedLogit(parameters, confidence);
    const own = statedFeatures(parameters, stated);
    const offsets = modelOffsets(corrections, task.workload, model);
    const terms = termsOf(parameters, corrections, candidate, own.slope, shared, offsets);
    const corrected = correctedLogit(parameters.correction, correction, { slot, stated, own, terms });
    const compared = confidence === null ? (standIn ??= meanStatedLogit(parameters, task)) : stated;
    const statedOdds = Math.exp(compared);
    const chance = sigmoid(corrected);
    const record = recordOdds(parameters, records, slot, chance);
    const skill =
      Math.log(record) + parameters.trackRecord.workloadShare * leadInWorkload(corrections, model, offsets);
    candidates.push({ slot, stated, own, terms, offsets, statedOdds, chance, corrected, skill });
    statedTotal += compared;
    oddsTotal += statedOdds;
    correctedTotal += corrected;
    voteTotal += chance;
    if (candidate.isAbsent) absentCount += 1;
    expertWeightTotal += record * record;
    expertShiftTotal += record * record * (corrected - skill);
  }
  const meanLogit = correctedTotal / count;
  const expertConfidenceShift = expertShiftTotal / expertWeightTotal;
  const crowdWeight = (count - 1) / count;
  const crowdScale = 1 / Math.sqrt(count);

  const answers: AnswerFeatures[] = [];
  let bestModelAnswer = 0;
  let bestSkill = -Infinity;
  const groups = groupByAnswer(task.candidates);
  const support = supportAmong(corrections.likeness, task.candidates, groups);
  for (const supporters of groups) {
    let strongest = -Infinity;
    let skill = -Infinity;
    let corrected = 0;
    let vote = TINY;
    let odds = 0;
    for (const supporter of supporters) {
      const candidate = candidates[supporter];
      if (candidate.corrected > strongest) strongest = candidate.corrected;
      if (candidate.skill > skill) skill = candidate.skill;
      corrected += candidate.corrected;
      vote += candidate.chance;
      odds += candidate.statedOdds;
    }
    if (skill > bestSkill) {
      bestSkill = skill;
      bestModelAnswer = answers.length;
    }
    const { isAbsent = false } = task.candidates[supporters[0]];
    answers.push({
      supporters,
      given: task.candidates[supporters[0]].answer !== null,
      support: support?.terms[answers.length] ?? NO_TERMS,
      shared: {
        meanLogit,
        bestSupporterLead: strongest - meanLogit,
        logVoteShare: Math.log((vote * count) / voteTotal),
        logStatedOddsShare: Math.log((odds * count) / oddsTotal),
        furtherSupporters: (supporters.length - 1) * crowdScale,
        dissenters: (count - supporters.length) * crowdScale,
        furtherSupportersLogit: (corrected - strongest) * crowdScale,
        crowdWeight,
        crowdStatedLogit: crowdWeight * slopeFeature(parameters, statedTotal / count),
        trackRecordLead: skill - strongest,
        expertConfidenceShift,
        absent: Number(isAbsent),
        absentSupporters: isAbsent ? Math.log(supporters.length) : 0,
        absentDissenters: isAbsent ? 0 : absentCount / count,
      },
    });
  }
  return {
    candidates,
    answers,
    bestModelAnswer,
    crowdWeight,
    closest: support?.closest ?? 0,
    offsets: shared,
  };
}

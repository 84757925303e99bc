// What the joint method holds for a pool, and how models get and lose their place in it.
import { deepCopy } from '../../deep-copy';
import { shouldPreferBestModel } from './best-model-fallback';
import { type Filter, firstWeightOf, initialFilter, resetSlot, shrinkSlotToPrior } from './filter';
import { initialLikeness, type LikenessWeights } from './likeness';
import { exclusivity, initialOverlap, type Overlap } from './overlap';
import { JOINT_PARAMETERS, type JointParameters } from './parameters';
import { initialShiftSignal, type ShiftSignal } from './shift-signal';
import type { Signals } from './signals';
import {
  countUngraded,
  inheritRecord,
  moveTowardsOptimism,
  resetRecord,
  type TrackRecords,
} from './track-record';
import { initialUnstated, type Unstated } from './unstated';
import { alignFilter, namesOf, type WeightNames } from './weight-names';
import { type ByWorkload, forgetInWorkloads, inheritOffsets, shrinkOffsets } from './workloads';

/** The filters whose weights multiply features. */
const FILTER_NAMES = ['correction', 'oneRight', 'severalRight'] as const;

export type JointWeightNames = Readonly<Record<(typeof FILTER_NAMES)[number], WeightNames>>;

function weightNamesOf(parameters: JointParameters): JointWeightNames {
  return Object.fromEntries(
    FILTER_NAMES.map((name) => [name, namesOf(parameters[name])]),
  ) as JointWeightNames;
}

/** Stored state is only ever read with the default parameters. */
const WEIGHT_NAMES = weightNamesOf(JOINT_PARAMETERS);

export interface JointState extends ByWorkload {
  weightNames: JointWeightNames;
  /** Where each model is, in the records and in the filters. */
  slots: Map<string, number>;
  records: TrackRecords;
  correction: Filter;
  calibratedLink: Filter;
  oneRight: Filter;
  severalRight: Filter;
  /** One for each size of task, smallest first. */
  links: Filter[];
  overlap: Overlap;
  shiftSignal: ShiftSignal;
  /** The ensemble's recent lead over the best single model, in tasks. */
  lead: number;
  /** How many tasks it has learnt. */
  tasks: number;
  /** A preview shares the real state's `workloads`, and never changes them. */
  isPreview: boolean;
  signals: Signals;
  unstated: Unstated;
  likeness: LikenessWeights;
}

export interface JointServing extends ByWorkload {
  weightNames: JointWeightNames;
  slots: Map<string, number>;
  records: TrackRecords;
  correction: Float64Array;
  calibratedLink: Float64Array;
  oneRight: Float64Array;
  severalRight: Float64Array;
  links: Float64Array[];
  exclusivity: number;
  prefersBestModel: boolean;
  signals: Signals;
  unstated: Unstated;
  likeness: LikenessWeights;
}

export function initialState(parameters: JointParameters): JointState {
  return {
    weightNames: weightNamesOf(parameters),
    slots: new Map(),
    records: [],
    correction: initialFilter(parameters.correction),
    calibratedLink: initialFilter(parameters.calibratedLink),
    oneRight: initialFilter(parameters.oneRight),
    severalRight: initialFilter(parameters.severalRight),
    links: [initialFilter(parameters.link)],
    overlap: initialOverlap(),
    shiftSignal: initialShiftSignal(),
    lead: 0,
    tasks: 0,
    isPreview: false,
    workloads: new Map(),
    typical: null,
    signals: new Map(),
    unstated: initialUnstated(parameters),
    likeness: initialLikeness(parameters),
  };
}

export function previewOf(state: JointState): JointState {
  const copy = deepCopy<JointState>({ ...state, workloads: new Map(), isPreview: true });
  return { ...copy, workloads: state.workloads };
}

export function servingOf(parameters: JointParameters, state: JointState): JointServing {
  return {
    weightNames: state.weightNames,
    slots: state.slots,
    records: state.records,
    correction: state.correction.mean,
    calibratedLink: state.calibratedLink.mean,
    oneRight: state.oneRight.mean,
    severalRight: state.severalRight.mean,
    links: state.links.map(({ mean }) => mean),
    exclusivity: exclusivity(parameters, state.overlap),
    prefersBestModel: shouldPreferBestModel(parameters, state.lead),
    workloads: state.workloads,
    typical: state.typical,
    signals: state.signals,
    unstated: state.unstated,
    likeness: state.likeness,
  };
}

/** Matches a stored state's weights to today's features, by name. */
export function alignJointState(state: JointState): void {
  for (const name of FILTER_NAMES) {
    state[name] = alignFilter(state[name], state.weightNames[name], JOINT_PARAMETERS[name]) ?? state[name];
  }
  state.weightNames = WEIGHT_NAMES;
}

export function alignJointServing(serving: JointServing): void {
  for (const name of FILTER_NAMES) {
    const mean = serving[name];
    serving[name] = alignFilter({ mean }, serving.weightNames[name], JOINT_PARAMETERS[name])?.mean ?? mean;
  }
  serving.weightNames = WEIGHT_NAMES;
}

function clearSlot(parameters: JointParameters, state: JointState, slot: number): void {
  resetRecord(state.records, slot);
  for (const name of FILTER_NAMES) resetSlot(state[name], parameters[name], slot);
}

/** A model's slot, which is the lowest free one if it has none yet. */
export function assignSlot(parameters: JointParameters, state: JointState, model: string): number {
  const known = state.slots.get(model);
  if (known !== undefined) return known;
  const taken = new Set(state.slots.values());
  let slot = 0;
  while (taken.has(slot)) slot++;
  state.slots.set(model, slot);
  clearSlot(parameters, state, slot);
  return slot;
}

function partsByModel({
  signals,
  unstated,
  likeness,
  typical,
}: JointState): { models: Map<string, unknown> }[] {
  return [...signals.values(), unstated, likeness, ...(typical ? [typical] : [])];
}

/** The successor starts where its parent stands, with as much doubt as a newcomer, so that it is found out as fast. */
export function inherit(parameters: JointParameters, state: JointState, model: string, parent: string): void {
  const from = state.slots.get(parent);
  if (from === undefined || state.slots.has(model)) return;
  const to = assignSlot(parameters, state, model);
  for (const name of FILTER_NAMES) {
    const first = (slot: number): number => firstWeightOf(parameters[name], slot);
    state[name].mean.copyWithin(first(to), first(from), first(from + 1));
  }
  inheritRecord(parameters, state.records, to, from);
  if (!state.isPreview) inheritOffsets(parameters, state.workloads, model, parent);
  for (const { models } of partsByModel(state)) {
    if (models.has(parent)) models.set(model, deepCopy(models.get(parent)));
  }
}

export function forget(parameters: JointParameters, state: JointState, model: string): void {
  const slot = state.slots.get(model);
  if (slot === undefined) return;
  state.slots.delete(model);
  if (!state.isPreview) forgetInWorkloads(state.workloads, model);
  for (const { models } of partsByModel(state)) models.delete(model);
  clearSlot(parameters, state, slot);
}

/**
 * Notes that a model answered and was not graded. Where only chosen answers are graded, a good model with an
 * unlucky start would never be chosen again, so what is held against a model that stays ungraded slowly fades.
 */
export function noteUngraded(
  parameters: JointParameters,
  state: JointState,
  workload: string | null,
  model: string,
): void {
  const slot = state.slots.get(model)!;
  const { after, kept } = parameters.neglect;
  if (countUngraded(state.records, slot) <= after) return;
  moveTowardsOptimism(parameters, state.records, slot, kept);
  shrinkOffsets(state, workload, model, kept);
  shrinkSlotToPrior(state.correction, parameters.correction, slot, kept);
  shrinkSlotToPrior(state.severalRight, parameters.severalRight, slot, kept);
}

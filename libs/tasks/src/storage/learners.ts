// The entries that hold what a pool has learnt: all of it for the fold, and the part that the selector reads.
import { z } from 'zod';
import {
  alignJointServing,
  alignJointState,
  initialLikeness,
  JOINT_PARAMETERS,
  type JointServing,
  type JointState,
  type Learners,
  type MarginState,
  type Serving,
  type WorkloadWeights,
} from '#core';
import { storedSettings } from '#core/schema';
import { adapted, byName, count, doubles, entryCodec, singles } from '#formats';
import { namesOnly, use, workloadNames } from './by-workload';
import { storedPlan } from './cascade';

const number = z.number();

const margin: z.ZodType<MarginState> = byName(
  z.array(z.strictObject({ accuracy: number, meanConfidence: number, count })),
);

const filter = z.strictObject({ mean: doubles, covariance: singles });
const names = z.strictObject({ shared: z.array(z.string()), perModel: z.array(z.string()) });
const weight = z.tuple([number, number]);
const offsets = z.strictObject({ intercept: weight, slope: weight, oneRight: weight, severalRight: weight });
const meanOffsets = offsets.extend({ tasks: count });
const jointModels = {
  weightNames: z.strictObject({ correction: names, oneRight: names, severalRight: names }),
  slots: byName(count),
  records: z.array(number),
  workloads: workloadNames<WorkloadWeights>(),
  typical: z.strictObject({ shared: meanOffsets, models: byName(meanOffsets) }).nullable(),
  signals: byName(
    z.strictObject({
      use,
      slope: weight,
      presence: weight,
      models: byName(
        z.strictObject({
          slope: weight,
          ranks: z.strictObject({ values: z.array(number), masses: z.array(number) }),
        }),
      ),
      samples: count,
      errorWith: number,
      errorWithout: number,
    }),
  ),
  unstated: z.strictObject({ shared: weight, models: byName(weight) }),
  likeness: z
    .strictObject({
      usual: number,
      tasks: count,
      shared: z.strictObject({ mean: weight, highest: weight, lowest: weight, task: weight, equal: weight }),
      models: byName(z.strictObject({ supported: weight, supporting: weight })),
    })
    .default(() => initialLikeness(JOINT_PARAMETERS)),
};

const jointState: z.ZodType<JointState> = z.strictObject({
  ...jointModels,
  correction: filter,
  calibratedLink: filter,
  oneRight: filter,
  severalRight: filter,
  links: z.array(filter).min(1),
  overlap: z.strictObject({ seen: number, expected: number }),
  shiftSignal: z.strictObject({ residual: number, variance: number }),
  lead: number,
  tasks: count,
  isPreview: z.boolean(),
});

const jointServing: z.ZodType<JointServing> = z.strictObject({
  ...jointModels,
  correction: doubles,
  calibratedLink: doubles,
  oneRight: doubles,
  severalRight: doubles,
  links: z.array(doubles).min(1),
  exclusivity: number,
  prefersBestModel: z.boolean(),
});

const learners: z.ZodType<Learners> = z.strictObject({
  methods: z.strictObject({ joint: jointState, margin }),
  previews: z.strictObject({ joint: jointState.optional() }),
  observations: byName(count),
});

export interface ServingEntry extends Serving {
  version: number;
  isConfigured: boolean;
}

const serving: z.ZodType<ServingEntry> = z.strictObject({
  version: count,
  settings: storedSettings,
  isConfigured: z.boolean().default(true),
  hasLostTarget: z.boolean().default(false),
  targetThreshold: number,
  workloadThresholds: byName(number).default(() => new Map()),
  plan: storedPlan.nullable(),
  corrections: z.strictObject({
    methods: z.strictObject({ joint: jointServing, margin }),
    observations: byName(count),
  }),
});

function withoutWorkloads<Joint extends Pick<JointState, 'workloads'>>(joint: Joint): Joint {
  return { ...joint, workloads: namesOnly(joint.workloads) };
}

export const learnersCodec = adapted<Learners>(
  entryCodec('set of learners', learners),
  ({ methods, previews, ...rest }) => ({
    methods: { ...methods, joint: withoutWorkloads(methods.joint) },
    previews: previews.joint ? { joint: { ...previews.joint, workloads: new Map() } } : {},
    ...rest,
  }),
  (stored) => {
    const { methods, previews } = stored;
    alignJointState(methods.joint);
    if (previews.joint) {
      alignJointState(previews.joint);
      previews.joint.workloads = methods.joint.workloads;
    }
    return stored;
  },
);

/** The same serving entry, with these workloads' weights. */
export function withWorkloads(entry: ServingEntry, workloads: JointServing['workloads']): ServingEntry {
  const { corrections } = entry;
  const joint = { ...corrections.methods.joint, workloads };
  return { ...entry, corrections: { ...corrections, methods: { ...corrections.methods, joint } } };
}

export const servingCodec = adapted<ServingEntry>(
  entryCodec('serving entry', serving),
  (entry) => withWorkloads(entry, namesOnly(entry.corrections.methods.joint.workloads)),
  (stored) => {
    alignJointServing(stored.corrections.methods.joint);
    return stored;
  },
);

/** Both the fold and the selector read it. */
export const workloadCodec = entryCodec<WorkloadWeights>(
  "workload's weights",
  z.strictObject({ use, revision: count, shared: offsets, models: byName(offsets) }),
);

// The entries of the watch on how models behave, which needs no grades.
import { z } from 'zod';
import type { BehaviourWatch, WorkloadBehaviour } from '#core';
import { adapted, byName, count, entryCodec } from '#formats';
import { namesOnly, use, workloadNames } from './by-workload';

const number = z.number();
const term = z.tuple([number, number]);
const test = z.strictObject({ fall: number, rise: number, lately: number, usually: number });
const tests = z.strictObject({ agreement: test, confidence: test });

const watch: z.ZodType<BehaviourWatch> = z.strictObject({
  tasks: count,
  companies: byName(z.strictObject({ use, agreement: z.array(term), confidence: z.array(term) })),
  models: byName(z.strictObject({ use, tests })),
  workloads: workloadNames<WorkloadBehaviour>(),
});

export const behaviourCodec = adapted<BehaviourWatch>(
  entryCodec('watch on behaviour', watch),
  (value) => ({ ...value, workloads: namesOnly(value.workloads) }),
  (stored) => stored,
);

export const workloadBehaviourCodec = entryCodec<WorkloadBehaviour>(
  "workload's behaviour",
  z.strictObject({
    use,
    revision: count,
    models: byName(
      z.strictObject({ agreement: term, confidence: term, spread: number, stated: count, tests }),
    ),
  }),
);

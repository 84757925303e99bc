// What a pool knows of those who grade for it.
import { z } from 'zod';
import { byName, count, entryCodec } from '#formats';
import { use } from './by-workload';

const number = z.number();

/** Of the answers that other reviewers found right, and wrong: how many the grader saw, and on how many it agreed. */
const agreement = z.strictObject({ right: count, rightAgreed: count, wrong: count, wrongAgreed: count });
export type Agreement = z.infer<typeof agreement>;

export const noAgreement = (): Agreement => ({ right: 0, rightAgreed: 0, wrong: 0, wrongAgreed: 0 });

/** An advisory grader's verdicts on accepted answers. */
const watch = z.strictObject({
  /** A decayed count of them, as of the pool's selection at `at`. */
  covered: number,
  at: count,
  seen: count,
  failRate: number,
  /** The CUSUM for a rise of that rate. */
  sum: number,
});
export type JudgeWatch = z.infer<typeof watch>;

const grader = z.strictObject({
  use,
  grades: count,
  agreement,
  /** The tasks that it has graded, and how many of those ended a run of one verdict. */
  tasks: count,
  turns: count,
  /** The length of its latest run of tasks graded right. Below 0, of tasks graded wrong. */
  run: z.int(),
  watch,
});
export type Grader = z.infer<typeof grader>;

export function newGrader(firstUse: Grader['use']): Grader {
  const unwatched = { covered: 0, at: 0, seen: 0, failRate: 0, sum: 0 };
  return { use: firstUse, grades: 0, agreement: noAgreement(), tasks: 0, turns: 0, run: 0, watch: unwatched };
}

/** Decayed counts of the latest grades, and of some kinds among them. */
const lately = z.strictObject({
  grades: number,
  /** Their task had no prediction, and has had none since. */
  withoutTask: number,
  /** They turned a verdict from right to wrong. */
  corrected: number,
  /** First verdicts on accepted answers, in the review sample and outside it. */
  sampled: number,
  unsampled: number,
});

const graders = z.strictObject({
  grades: count,
  /** By `source`. Grades with none go by the empty name. */
  sources: byName(grader),
  /** Sampled answers that were graded wrong and then decided by more reviewers, and those that were right after all. */
  confirmations: z.strictObject({ decided: count, overturned: count }),
  lately,
  /** Models that grades have named, and that the pool did not have then. */
  unknownModels: byName(z.strictObject({ use })),
});
export type Graders = z.infer<typeof graders>;

export const gradersCodec = entryCodec('record of graders', graders);

export function noGraders(): Graders {
  return {
    grades: 0,
    sources: new Map(),
    confirmations: { decided: 0, overturned: 0 },
    lately: { grades: 0, withoutTask: 0, corrected: 0, sampled: 0, unsampled: 0 },
    unknownModels: new Map(),
  };
}

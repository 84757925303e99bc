import { estimateOf, usesOf } from '#core';
import { isAdvisory } from '#core/schema';
import { unevenGrading } from '../monitoring/grading-rates';
import { listOf, percent } from '../queries/wording';
import type { Grader } from '../storage/graders';
import type { Pool } from '../storage/pool';

/** Fewer of anything than this are taken for accidents. */
const SEVERAL = 10;
const OFTEN = 0.08;
/** A run of one verdict has to be this long, and this many times as long as the source's runs have been. */
const SHORTEST_RUN = { right: 100, wrong: 30 };
const RUN_FACTOR = 25;

/** Those that have not graded for some thousands of grades are left out. */
function activeReviewers({ graders, record }: Pool): [string, Grader][] {
  const isActive = ({ use }: Grader): boolean => usesOf(use, graders.grades) > 0.1;
  return [...graders.sources].filter(
    ([source, each]) => isActive(each) && !isAdvisory(record.settings, source),
  );
}

function disagreementOf({ agreement: { right, rightAgreed, wrong, wrongAgreed } }: Grader): number {
  const disagreed = right + wrong - rightAgreed - wrongAgreed;
  return disagreed < SEVERAL ? 0 : disagreed / (right + wrong);
}

export const GRADER_WARNINGS = {
  'uneven-grading'({ record }: Pool): string[] {
    const rates = unevenGrading(record);
    if (!rates) return [];
    return [
      `${percent(rates.abstained)} of abstentions get graded, and ${percent(rates.accepted)} of accepted answers. That biases what the pool learns and reports. Set reviewRate, and grade the tasks marked for review.`,
    ];
  },

  /** Most of the sample has no grade, and what has one is graded no more often than the tasks outside it. */
  'sample-ignored'({
    graders: { lately },
    reviews: { gate, done },
    record: { settings, queues },
  }: Pool): string[] {
    const { reviewRate } = settings;
    if (reviewRate === null || lately.unsampled < SEVERAL || queues.review.size < Math.max(SEVERAL, done / 4))
      return [];
    const isFollowed = lately.sampled * (1 - reviewRate) > 3 * lately.unsampled * reviewRate;
    const { errorRate } = estimateOf(gate.tally);
    if (isFollowed || !errorRate) return [];
    return [
      `Graders choose their own tasks, and leave much of the review sample ungraded, so the error rate of ${percent(errorRate.estimate)} may be biased. Grade every task marked for review, and list other sources as advisory under graders.`,
    ];
  },

  'graders-disagree'(pool: Pool): string[] {
    const differing = activeReviewers(pool).filter(([, each]) => disagreementOf(each) >= OFTEN);
    if (differing.length < 2) return [];
    const most = Math.max(...differing.map(([, each]) => disagreementOf(each)));
    return [
      `The sources ${listOf(differing.map(([source]) => source).sort())} disagree with other reviewers on up to ${percent(most)} of the answers that both grade. If one is a judge or a customer, set its role to "advisory" under graders. If all are people, set confirmErrors.`,
    ];
  },

  'opinions-overdue'({ record: { queues, settings } }: Pool, now: number): string[] {
    const { size, oldestAt } = queues.opinion;
    if (size < SEVERAL || now - oldestAt <= 1000 * settings.reviewWithinSeconds) return [];
    return [
      `${size} answers wait for a second opinion, and count as wrong meanwhile. Have another reviewer grade them, under a source of their own.`,
    ];
  },

  'grades-corrected': ({ graders: { lately } }: Pool): string[] =>
    lately.corrected >= Math.max(SEVERAL, OFTEN * lately.grades)
      ? [
          'Many answers that were graded right have been revised to wrong, and the pool had trusted the first grades. Send a grade only once it is final, or send the early ones under an advisory source.',
        ]
      : [],

  'grades-of-one-kind': (pool: Pool): string[] =>
    activeReviewers(pool).flatMap(([source, { run, tasks, turns }]) => {
      const [kind, length] = [run > 0 ? 'right' : 'wrong', Math.abs(run)] as const;
      if (length < Math.max(SHORTEST_RUN[kind], (RUN_FACTOR * (tasks - length)) / (turns + 1))) return [];
      return `The last ${length} tasks graded by the source ${listOf([source])} were all graded ${kind}. If it reports only such answers, have it report both kinds, or set its role to "advisory" under graders.`;
    }),

  'grades-unmatched'({ graders: { lately, unknownModels, grades }, record }: Pool): string[] {
    const isUnknown = (model: string): boolean =>
      !record.models.has(model) && usesOf(unknownModels.get(model)!.use, grades) >= SEVERAL / 2;
    const models = [...unknownModels.keys()].filter(isUnknown);
    const { size } = record.queues.early;
    const lacksTasks = size >= SEVERAL && lately.withoutTask >= Math.max(SEVERAL / 2, OFTEN * lately.grades);
    return [
      ...(models.length > 0
        ? [
            `Grades name the model ${listOf(models)}, which has no predictions, so they grade nothing. The pool's models are ${listOf([...record.models.keys()])}: use those names.`,
          ]
        : []),
      ...(lacksTasks
        ? [
            `Grades of ${size} tasks match no prediction or selection. Check that graders send the same pool and task ids as the agents, before the tasks expire.`,
          ]
        : []),
    ];
  },
};

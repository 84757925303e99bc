// The metrics of a pool's review sample, error targets and graders.
import type { PoolReading, WorkloadReading } from '#tasks';
import type { Family } from './pool-families';

const BOUNDS = ['estimate', 'low', 'high'] as const;
/** Callers choose the names of sources, so only a pool's busiest get series. */
const MOST_GRADERS = 8;

export const GATE_FAMILIES: Family<PoolReading>[] = [
  {
    name: 'calibrant_accepted_ratio',
    help: 'The share of recent selections that were accepted, in a pool with a review sample.',
    samples: ({ gate }) => [[gate?.acceptedShare]],
  },
  {
    name: 'calibrant_accepted_error_ratio',
    help: 'The share of accepted answers that are wrong, estimated from the review sample, with its 95% interval.',
    labels: ['bound'],
    samples: ({ gate }) => BOUNDS.map((bound) => [gate?.errorRate?.[bound], bound]),
  },
  {
    name: 'calibrant_max_error_ratio',
    help: "The pool's maxErrorRate.",
    samples: ({ maxErrorRate }) => [[maxErrorRate]],
  },
  {
    name: 'calibrant_threshold_ratio',
    help: 'The probability that an answer needs to be accepted.',
    samples: ({ gate }) => [[gate?.threshold]],
  },
  {
    name: 'calibrant_gate_status',
    help: 'Always 1. The label says what the controller of the error target is doing.',
    labels: ['status'],
    samples: ({ gate }) => (gate?.status ? [[1, gate.status]] : []),
  },
  {
    name: 'calibrant_reviews_pending',
    help: 'Reviews that were asked for, and have no grade yet.',
    samples: ({ gate }) => [[gate?.pendingReviews]],
  },
  {
    name: 'calibrant_reviews_overdue',
    help: 'Pending reviews that have waited longer than the pool allows.',
    samples: ({ gate }) => [[gate?.overdueReviews]],
  },
  {
    name: 'calibrant_second_opinions_pending',
    help: 'Tasks that wait for another reviewer.',
    samples: ({ gate }) => [[gate?.pendingOpinions]],
  },
  {
    name: 'calibrant_abstentions_pending',
    help: 'Kept abstentions outside the review sample that have no grade yet.',
    samples: ({ gate, awaitingAnswer }) => [[gate && awaitingAnswer]],
  },
  {
    name: 'calibrant_reviews_total',
    help: 'Reviews that were done, and those that were missed because their task expired first.',
    labels: ['result'],
    samples: ({ gate }) => [
      [gate?.doneReviews, 'done'],
      [gate?.missedReviews, 'missed'],
    ],
  },
  {
    name: 'calibrant_reviews_stopped',
    help: '1 if the last 50 reviews that came due got no grade.',
    samples: ({ gate }) => [[gate && Number(gate.reviewsHaveStopped)]],
  },
  {
    name: 'calibrant_uneven_grading',
    help: '1 if a pool with no review sample has its abstentions and its accepted answers graded at very different rates.',
    samples: ({ abstentionRate, isGradedUnevenly }) => [
      [abstentionRate === null ? null : Number(isGradedUnevenly)],
    ],
  },
];

export const WORKLOAD_GATE_FAMILIES: Family<WorkloadReading>[] = [
  {
    name: 'calibrant_workload_accepted_ratio',
    help: "The share of a workload's recent selections that were accepted.",
    samples: ({ gate }) => [[gate?.acceptedShare]],
  },
  {
    name: 'calibrant_workload_accepted_error_ratio',
    help: "The share of a workload's accepted answers that are wrong, with its 95% interval.",
    labels: ['bound'],
    samples: ({ gate }) => BOUNDS.map((bound) => [gate?.errorRate?.[bound], bound]),
  },
  {
    name: 'calibrant_workload_max_error_ratio',
    help: "The workload's own error target, or else the pool's.",
    samples: ({ gate }) => [[gate?.maxErrorRate]],
  },
  {
    name: 'calibrant_workload_threshold_ratio',
    help: 'The probability that an answer needs in this workload.',
    samples: ({ gate }) => [[gate?.threshold]],
  },
  {
    name: 'calibrant_workload_gate_status',
    help: "Always 1. The label says what the workload's gate is doing.",
    labels: ['status'],
    samples: ({ gate }) => (gate?.status ? [[1, gate.status]] : []),
  },
];

export const GRADER_FAMILIES: Family<PoolReading>[] = [
  {
    name: 'calibrant_grader_agreement_ratio',
    help: 'Of the answers that other reviewers found right, or wrong, the share on which a source agreed.',
    labels: ['source', 'role', 'verdict'],
    samples: ({ graders }) =>
      graders
        .filter(({ sensitivity, specificity }) => sensitivity ?? specificity)
        .sort((a, b) => b.grades - a.grades)
        .slice(0, MOST_GRADERS)
        .flatMap(({ source, role, sensitivity, specificity }) => [
          [sensitivity?.estimate, source ?? '', role, 'right'],
          [specificity?.estimate, source ?? '', role, 'wrong'],
        ]),
  },
  {
    name: 'calibrant_overturned_ratio',
    help: 'With confirmErrors, the share of sampled errors that more reviewers found right.',
    samples: ({ gate }) => [[gate?.overturnRate?.estimate]],
  },
];

import { z } from 'zod';
import { ABSTENTION_CAUSES, BEHAVIOURS, GATE_STATUSES } from '#core';
import { GRADER_ROLES, method, settingsView, shownDetails } from '#core/schema';
import { answer } from './answer';

const text = z.string();
const number = z.number();
const count = z.int();
const time = z.iso.datetime();

const abstainedBecause = z.enum(ABSTENTION_CAUSES).nullable().describe('Null if the answer was accepted.');
const role = z.enum(GRADER_ROLES);
export const proportion = z
  .object({
    estimate: number,
    low: number,
    high: number,
    reviews: count.describe('How many reviews it rests on, in effect.'),
  })
  .nullable();

export const rejection = z.object({ index: count, pointer: text, detail: text });
export type Rejection = z.infer<typeof rejection>;

export const problem = z
  .object({
    type: text,
    title: text,
    status: count,
    code: text.describe('Stable, for programs.'),
    detail: text,
    pointer: text.optional().describe('A JSON Pointer to the field at fault.'),
    accepted: count.optional(),
    rejected: z.array(rejection).optional(),
  })
  .describe('RFC 9457');
export type ProblemBody = z.infer<typeof problem>;

export const changeReply = z.object({
  accepted: count.describe('How many are in the ledger. Duplicates and conflicts are settled later.'),
  applied: z.boolean().optional().describe('With wait=true: whether later selections see them.'),
  reason: text.optional().describe('Why they were not applied, where waiting longer would not help.'),
});
export type ChangeReply = z.infer<typeof changeReply>;

export const ingestReply = changeReply.extend({ rejected: z.array(rejection) });
export type IngestReply = z.infer<typeof ingestReply>;

export const selectReply = z.object({
  answer: answer.nullable(),
  model: text.nullable().describe('Null if there is no candidate yet.'),
  probability: number.nullable().describe('The chance that the answer is right. Null under margin.'),
  abstained: z.boolean(),
  abstainedBecause,
  fields: z
    .record(
      text,
      z.object({
        answer: answer.nullable(),
        model: text,
        probability: number.nullable(),
        abstained: z.boolean(),
        abstainedBecause,
        threshold: number.nullable(),
      }),
    )
    .optional()
    .describe(
      'Under `byField`, by path. `answer` is then composed of them, and `probability` is the lowest of theirs.',
    ),
  hasErrorTarget: z.boolean().nullable().describe('Whether the pool has any. Null if that is unknown.'),
  threshold: number
    .nullable()
    .describe("The probability that the answer needed. Null if the pool's is unknown, and it then abstains."),
  review: z.boolean().describe('Please grade this task, even if it was accepted.'),
  next: z
    .array(text)
    .describe(
      'Ask these, and select again with their answers added. Until it is empty, nothing is recorded.',
    ),
  method,
  stateVersion: text.describe("Opaque. It changes when the pool's corrections or settings do."),
  degraded: z.boolean().describe('The corrections may be out of date or absent.'),
  recorded: z.boolean().describe('The ledger has acknowledged this selection, and its pool has room.'),
  candidates: z.array(
    z.object({
      model: text,
      confidence: number.nullable(),
      calibrated: number,
      probability: number.nullable(),
      observations: count.describe("How many of this model's outcomes have been learnt."),
    }),
  ),
});
export type SelectReply = z.infer<typeof selectReply>;

const stageScores = z.object({
  ece: number,
  noiseFloor: number.describe('The ECE that a perfectly calibrated model would show on these confidences.'),
  brier: number,
  overconfidence: number.describe('Mean confidence less accuracy.'),
  bins: z.array(z.object({ count, confidenceSum: number, correctSum: number, varianceSum: number })),
});

const liveScores = z.object({
  samples: count,
  withoutConfidence: count.describe('How many of the samples stated no confidence. `raw` leaves them out.'),
  accuracy: number,
  raw: stageScores.nullable().describe('Null if no sample stated a confidence.'),
  calibrated: stageScores,
});
export type StageScores = z.infer<typeof stageScores>;
export type LiveScores = z.infer<typeof liveScores>;

const modelView = z.object({
  model: text,
  predictions: count,
  withoutConfidence: count.describe('How many of its predictions stated no confidence.'),
  graded: count.describe('Outcomes scored. With a `reviewRate`, only those of the review sample are.'),
  observations: count.describe('Outcomes learnt. A frozen pool learns none.'),
  lastOutcomeAt: time.nullable().describe('Imports do not count.'),
  bands: z.array(
    z.object({
      from: number,
      to: number,
      accuracy: number,
      meanConfidence: number,
      count,
      correction: number,
    }),
  ),
  scores: liveScores.nullable().describe("Over the pool's `window`. Null before the first outcome."),
});

const setAside = z.object({ offset: count, reason: text });

const poolCounts = z.object({
  tasks: count.describe('Ever opened.'),
  keptTasks: count,
  openTasks: count.describe('Kept, and not graded yet.'),
  gradedTasks: count,
  unsettledTasks: count.describe('Graded, and waiting for more predictions before joint learns them whole.'),
  earlyOutcomeTasks: count.describe('Open tasks that have an outcome and no prediction.'),
  expiredTasks: count.describe('Let go without a grade.'),
  selections: count,
  conflicts: count,
  dropped: count.describe(
    'Predictions and grades past a limit, and one-off models that made room for others.',
  ),
});

const driftAlarm = z.object({
  at: time,
  gradedTasks: count.describe("The pool's count of graded tasks at that time."),
  scope: z.enum(['pool', 'model']),
  direction: z
    .enum(['overconfident', 'underconfident'])
    .describe('Overconfident: the same stated confidence is now right less often than it was.'),
  models: z.array(text),
  workloads: z.array(text).describe('Those in which the change showed. Empty if the tasks had no label.'),
  basis: z.enum(['grades', ...BEHAVIOURS]).describe('What it rests on. Only the first needs any grade.'),
  detail: text.describe('In plain words.'),
  imported: z.boolean().describe('Found in imported history, so it pages nobody.'),
});

export const degraded = z
  .boolean()
  .describe('The stored state is behind the ledger, as during a recovery, so these figures may be partial.');

const gateFigures = {
  status: z.enum(GATE_STATUSES).nullable().describe('Null with no `maxErrorRate`.'),
  threshold: number.describe('The higher of `minProbability` and the one that holds `maxErrorRate`.'),
  acceptedShare: number.nullable(),
  errorRate: proportion.describe(
    'Among accepted answers, from the review sample alone, with a 95% interval.',
  ),
  pendingReviews: count.describe('Asked for, and not graded yet.'),
  overdueReviews: count.describe('The pending ones that have waited longer than `reviewWithinSeconds`.'),
};

const gateView = z.object({
  ...gateFigures,
  reason: text.describe('The status in plain words.'),
  doneReviews: count,
  missedReviews: count.describe('Asked for, and never graded while the task was kept.'),
  reviewsHaveStopped: z.boolean(),
  pendingOpinions: count.describe('Tasks that wait for another reviewer.'),
  overturnRate: proportion.describe(
    'With `confirmErrors`: the sampled errors that more reviewers found right.',
  ),
  workloads: z.array(
    z.object({ workload: text.nullable(), maxErrorRate: number.nullable(), ...gateFigures }),
  ),
});
export type GateView = z.infer<typeof gateView>;

const graderView = z.object({
  source: text.nullable(),
  role,
  grades: count,
  sensitivity: proportion.describe(
    'Of the answers that other reviewers found right, the share that it did too.',
  ),
  specificity: proportion.describe('Of those that they found wrong, the share that it did too.'),
});

const planSteps = z
  .array(
    z.object({
      models: z.array(text).readonly(),
      below: number.describe(
        "They are asked while the selected answer's probability is below this. 1 is always.",
      ),
      above: number
        .optional()
        .describe('Below this the task is given up, since no step is likely to get it accepted.'),
    }),
  )
  .readonly();

const cascadeView = z.object({
  plan: text.describe('In words, such as "ask A; below 0.85 ask B".'),
  steps: planSteps,
  budget: number.nullable(),
  meanSpend: number.nullable().describe('Of a task, exploration included.'),
  expectedAccuracy: number.nullable().describe('What the plan gets right of the explored tasks.'),
  exploration: z.object({
    rate: number.describe('The share of tasks that now get every model.'),
    meanSpend: number.describe('What that has added to the mean cost of a task.'),
    shareOfSpend: number,
  }),
  models: z
    .array(z.object({ model: text, cost: number, shareOfTasks: number, shareOfSpend: number }))
    .readonly(),
  note: text.nullable().describe('Why the budget cannot be held, if it cannot.'),
});
export type CascadeView = z.infer<typeof cascadeView>;

export const poolView = z.object({
  degraded,
  pool: text,
  stateVersion: text,
  settings: settingsView,
  configured: z
    .boolean()
    .describe('False if it came into being with a task, and its settings were never given.'),
  setAside: setAside.nullable().describe('The pool learns nothing from this ledger offset on.'),
  counts: poolCounts,
  warnings: z.array(text).describe("All that needs the pool's owner, each with what to do."),
  gate: gateView.nullable().describe('Over about the last 500 reviews asked for. Null with no `reviewRate`.'),
  graders: z.array(graderView),
  cascade: cascadeView
    .nullable()
    .describe('Over about the last 1,000 tasks. Null with no `budget` and no costs.'),
  models: z.array(modelView),
  scoreboard: z
    .object({ tasks: count, accuracy: z.record(text, number) })
    .nullable()
    .describe(
      'What each way of selecting would have scored, on the latest tasks where that is known for all.',
    ),
  abstentionRate: number.nullable().describe('Over the latest recorded selections.'),
  drift: z.object({
    alarms: count.describe('Ever raised.'),
    latest: z.array(driftAlarm).describe('The latest 50, oldest first.'),
  }),
  workloads: z.array(
    z.object({
      workload: text
        .nullable()
        .describe('Null gathers the unlabelled, and the labels that made room for others.'),
      samples: count,
      withoutConfidence: count,
      accuracy: number,
      confidence: number.nullable().describe('The mean of those that were stated.'),
      calibrated: number,
    }),
  ),
  signals: z.array(
    z.object({
      name: text,
      samples: count.describe('How many graded predictions have carried it.'),
      brierReduction: number.describe(
        'The share by which it has lately lowered the Brier score of `calibrated`. Near 0, or below, it does not help.',
      ),
    }),
  ),
});
export type PoolView = z.infer<typeof poolView>;

export const poolList = z.object({
  degraded,
  tenant: text.describe('Whose pools these are.'),
  pools: z.array(
    z.object({
      pool: text,
      settings: settingsView.nullable().describe('Null if the pool was set aside and cannot be read.'),
      setAside: setAside.nullable(),
      counts: poolCounts.nullable(),
      models: z.array(text),
    }),
  ),
  droppedEvents: count.describe("Events, and one-task pools, that were dropped at the tenant's pool limit."),
});
export type PoolList = z.infer<typeof poolList>;

const historyPoint = z.object({
  at: time,
  gradedTasks: count,
  samples: count,
  raw: number.nullable().describe('Null if no sample stated a confidence.'),
  calibrated: number,
  noiseFloor: number,
});
export const poolHistory = z.object({
  degraded,
  models: z.array(z.object({ model: text, points: z.array(historyPoint) })),
  gate: z
    .array(
      z.object({
        at: time,
        tasks: count.describe("The pool's count of live tasks at the end of the stretch."),
        abstainedShare: number,
        threshold: number.nullable().describe("As served for the stretch's last task."),
      }),
    )
    .describe(
      'Up to 40 stretches of the latest kept tasks. Empty with no `maxErrorRate` and no `minProbability`.',
    ),
});
export type PoolHistory = z.infer<typeof poolHistory>;

const taskStatus = z.enum(['open', 'graded']);

export const taskList = z.object({
  degraded,
  tasks: z
    .array(
      z.object({
        taskId: text,
        openedAt: time,
        status: taskStatus,
        workload: text.nullable(),
        abstained: z.boolean().nullable().describe('Null with no selection.'),
      }),
    )
    .describe('Newest first. Those that wait for a review come oldest first.'),
  nextCursor: text
    .nullable()
    .describe('Null on the last page. A filtered page may be short without being the last.'),
});
export type TaskList = z.infer<typeof taskList>;

export const reviewList = z.object({
  degraded,
  reviews: z.array(
    z.object({
      taskId: text,
      reason: z.enum(['second-opinion', 'sample', 'abstained']),
      abstained: z.boolean(),
      workload: text.nullable(),
      model: text.describe('Whose answer was served.'),
      openedAt: time,
      dueAt: time.nullable().describe('For the sample: when it is overdue.'),
      url: text.nullable().describe("From the pool's `taskUrl`."),
      fields: z
        .array(z.object({ path: text, model: text, abstained: z.boolean() }))
        .optional()
        .describe('Under `byField`.'),
    }),
  ),
  waiting: count.describe('In the whole pool, for anyone.'),
  nextCursor: text.nullable().describe('Null on the last page. Any other may be short, or empty.'),
});
export type ReviewList = z.infer<typeof reviewList>;

const answerGroup = count.nullable().describe('Equal numbers are equal answers. The text is never stored.');
const stated = { confidence: number.nullable(), ...shownDetails };
const gradeKind = z.enum(['model', 'correctAnswer', 'selection']);

const recomputed = z.object({
  model: text.describe('The one that would be selected now.'),
  prefersBestModel: z
    .boolean()
    .describe(
      "The models together have lately done worse than the best one, so that one's answer is selected.",
    ),
  candidates: z.array(
    z.object({
      model: text,
      probability: number,
      probabilityWithout: number
        .nullable()
        .describe('Of the same answer, with this model left out. Null if no other model gave it.'),
      modelWithout: text.nullable().describe('The one that would be selected with this model left out.'),
    }),
  ),
});

const storedPredictions = z.array(
  z.object({
    model: text,
    ...stated,
    answerGroup,
    likeness: z
      .record(text, number)
      .optional()
      .describe("Under `match: text`: from 0 to 1, to each other model's answer."),
    candidate: z.boolean().describe("Whether it was there when the task's candidates were fixed."),
    calibrated: number.nullable().describe('As served, or as it stood before the task was learnt.'),
    probability: number.nullable(),
    correct: z.boolean().nullable(),
    gradedBy: z.enum([...gradeKind.options, 'equalAnswer']).nullable(),
  }),
);

export const taskView = z.object({
  degraded,
  pool: text,
  taskId: text,
  workload: text.nullable(),
  openedAt: time,
  status: taskStatus,
  predictions: storedPredictions,
  fields: z
    .array(
      z.object({
        path: text,
        predictions: storedPredictions,
        absentGroup: answerGroup.describe('That of the models which left the field out.'),
        selection: z
          .object({ model: text, abstained: z.boolean(), abstainedBecause, threshold: number.nullable() })
          .nullable(),
      }),
    )
    .optional()
    .describe('Under `byField`.'),
  selection: z
    .object({
      model: text,
      method,
      abstained: z.boolean(),
      abstainedBecause,
      threshold: number.nullable().describe('As served. Null if it was unknown.'),
      review: z.boolean(),
      reviewRate: number.nullable().describe("The task's probability of being in the review sample."),
      cascade: z
        .object({
          explored: z.boolean().describe('The task was drawn to get every model.'),
          steps: planSteps.describe('The plan in force at the last step. Empty for an explored task.'),
        })
        .nullable()
        .describe('Null if the pool had no budget.'),
      degraded: z.boolean(),
      stateVersion: text,
      disputed: z.boolean().describe('Another selection among the same candidates chose another answer.'),
    })
    .nullable(),
  outcomes: z.array(
    z.object({
      grades: gradeKind,
      model: text.nullable(),
      correct: z.boolean().nullable(),
      answerGroup,
      answerGroups: z.array(count).describe('Of all its correct answers. `answerGroup` is the first.'),
      revision: count,
      source: text.nullable(),
      role,
      keyId: text.nullable().describe('The API key that sent it.'),
      notJoined: text.nullable().describe('Why it grades no prediction.'),
    }),
  ),
  conflicts: z
    .array(
      z.object({
        kind: z.enum(['prediction', 'outcome']),
        model: text.nullable(),
        ...stated,
        correct: z.boolean().nullable(),
        answerGroup,
      }),
    )
    .describe('What came under an identity that was already taken, and lost.'),
  explanation: z
    .object({
      retired: z.array(text).describe('Its models that the pool no longer has.'),
      recomputed: recomputed
        .nullable()
        .describe("By joint's present weights, not those that served it. Null unless joint selected."),
    })
    .optional()
    .describe('With explain=true.'),
});
export type TaskView = z.infer<typeof taskView>;

export const taskExport = z.object({
  degraded,
  setAside: setAside.nullable().describe('The pool has taken no events from this ledger offset on.'),
  tasks: z
    .array(
      z.object({
        taskId: text,
        workload: text.nullable(),
        predictedAt: time.describe('When its first prediction came.'),
        selection: z
          .object({
            model: text,
            probability: number.nullable(),
            threshold: number.nullable(),
            abstained: z.boolean(),
            review: z.boolean().describe('It was in the review sample.'),
            reviewRate: number.nullable(),
          })
          .nullable()
          .describe('As served.'),
        predictions: z.array(
          z.object({
            model: text,
            ...stated,
            signals: z.array(z.tuple([text, number]).readonly()).readonly(),
            answerGroup,
            correct: z.boolean().nullable().describe('Null too where only an equal answer was graded.'),
            graders: z.array(text).describe('The named reviewers who gave that grade.'),
            likeness: z.record(text, number).optional(),
            fields: z
              .array(
                z.object({
                  path: text,
                  answerGroup: answerGroup.describe('Null if it is absent.'),
                  confidence: number.nullable(),
                  correct: z.boolean().nullable(),
                  served: z
                    .object({
                      probability: number.nullable(),
                      threshold: number.nullable(),
                      abstained: z.boolean(),
                    })
                    .nullable(),
                }),
              )
              .optional(),
          }),
        ),
      }),
    )
    .describe('Oldest first, up to the newest task at the time of the first page.'),
  expired: count.describe('At most this many tasks have expired since the page before, and are passed over.'),
  nextCursor: text.nullable().describe('Null on the last page. Any other may be short, or empty.'),
});
export type TaskExport = z.infer<typeof taskExport>;

// The one place where an entry of a released format becomes a current one.
import { withinBounds } from './bounds';
import { metersV3 } from './cascade-2';
import * as fromFormat1 from './entries-1';
import { reviewsV3 } from './gate-2';
import * as layouts from './layouts-2';
import { taskV3 } from './task-2';

type Step = (older: never) => unknown;
type Fields = Record<string, unknown>;

interface History {
  /** Only for a kind that changed between the two formats. Any other kept version 1 in format 2. */
  from1?: Step;
  /** Names the fields of an entry that format 2 stored by position. */
  layout2?: Step;
  to3?: Step;
}

function withBoundedSettings({ settings, ...entry }: { settings: { models: Map<string, Fields> } }): object {
  const models = new Map([...settings.models].map(([name, model]) => [name, withinBounds(model)]));
  return { ...entry, settings: withinBounds({ ...settings, models }) };
}

function poolV3({ grading, carriedScores, ...pool }: Fields): object {
  return {
    ...withBoundedSettings(pool as never),
    grading: layouts.grading(grading as never),
    ...(carriedScores !== null && { carriedScores }),
  };
}

const STATUSES = ['open', 'settled', 'unsettled'];
const [ABSTAINED, AWAITS_REVIEW] = [1, 2];

function queuePageV3(page: unknown): unknown[] {
  const slots = layouts.queuePage(page as never) as ({ status: number; marks: number | null } | null)[];
  return slots.map((slot) => {
    if (!slot) return null;
    const { status, marks, ...task } = slot;
    return {
      ...task,
      status: STATUSES[status],
      abstained: marks === null ? null : (marks & ABSTAINED) !== 0,
      awaitsReview: ((marks ?? 0) & AWAITS_REVIEW) !== 0,
    };
  });
}

/** By the name that a kind's codec goes by. A kind that is not here has never changed. */
const HISTORIES: Record<string, History | undefined> = {
  catalogue: { from1: fromFormat1.catalogueV2 },
  pool: { from1: fromFormat1.poolV2, layout2: layouts.pool, to3: poolV3 },
  'set of scores': { layout2: layouts.scores },
  'set of learners': { from1: fromFormat1.learnersV2, layout2: layouts.learners },
  'serving entry': { from1: fromFormat1.servingV2, layout2: layouts.serving, to3: withBoundedSettings },
  'drift detector': { from1: fromFormat1.detectorsV2, layout2: layouts.detectors },
  'list of drift alarms': { from1: fromFormat1.alarmsV2 },
  "cascade's meters": { layout2: layouts.meters, to3: metersV3 },
  'chunk of explored tasks': { layout2: layouts.exploredTasks },
  'record of reviews': { layout2: layouts.reviews, to3: reviewsV3 },
  "workload's reviews": { layout2: layouts.workloadReviews },
  'history point': { layout2: layouts.historyPoint },
  'queue page': { from1: fromFormat1.queuePageV2, to3: queuePageV3 },
  task: { from1: fromFormat1.taskV2, to3: taskV3 },
};

export function upgradeEntry(kind: string, version: number, stored: unknown): unknown {
  const { from1, layout2, to3 } = HISTORIES[kind] ?? {};
  const steps = [version === 1 && from1 ? from1 : layout2, to3];
  return steps.reduce((value, step) => (step ? step(value as never) : value), stored);
}

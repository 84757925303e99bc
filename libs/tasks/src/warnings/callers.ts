import { reusedIdsOf } from '../monitoring/task-ids';
import type { Pool } from '../storage/pool';

const SEVERAL_REUSED = 10;
const WITHOUT_ID_FOR_MS = 3_600_000;

export const CALLER_WARNINGS = {
  'ids-reused': ({ record }: Pool): string[] =>
    reusedIdsOf(record) >= SEVERAL_REUSED
      ? [
          'Task ids are being reused for other answers. Each such selection counts as a new task, and the earlier one can no longer be graded. Give each attempt an id of its own.',
        ]
      : [],

  'no-task-id': ({ record: { withoutIdAt } }: Pool, now: number): string[] =>
    withoutIdAt !== null && now - withoutIdAt < WITHOUT_ID_FOR_MS
      ? [
          'Selections have come with no taskId. They could never be reviewed, so they were abstained on. Send a taskId.',
        ]
      : [],
};

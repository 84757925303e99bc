import { alarmsOf } from '../monitoring/drift';
import { describeAlarm } from '../queries/drift-view';
import type { Pool } from '../storage/pool';

/** An alarm is news for this many more tasks, or until a week has passed. */
const ALARM_TASKS = 1000;
const ALARM_MS = 7 * 86_400_000;

export const MODEL_WARNINGS = {
  /** A change for the better needs nobody, and ends the warning of the one before. */
  drift(pool: Pool, now: number): string[] {
    const { counts, abstentions } = pool.record;
    const alarm = alarmsOf(pool).latest.findLast(({ imported }) => !imported);
    if (alarm?.direction !== 'overconfident' || now - alarm.at > ALARM_MS) return [];
    const since = alarm.behaviour
      ? abstentions.total - alarm.behaviour.selections
      : counts.graded - alarm.gradedTasks;
    return since > ALARM_TASKS
      ? []
      : [`${describeAlarm(alarm)} Look for a new version, prompt or kind of work.`];
  },
};

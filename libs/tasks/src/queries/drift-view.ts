import type { PoolView } from '#api';
import type { Alarms } from '../storage/drift';
import { isoTime, listOf, percent } from './wording';

export type Alarm = Alarms['latest'][number];

export function describeAlarm({ scope, direction, models, workloads, behaviour }: Alarm): string {
  const where = workloads.length > 0 ? `, in ${listOf(workloads)}` : '';
  if (!behaviour) {
    const whose = scope === 'model' ? `the answers of ${listOf(models)}` : 'answers';
    return `Grades show that ${whose} are right ${direction === 'overconfident' ? 'less' : 'more'} often than before at the same stated confidence${where}.`;
  }
  const { basis, usually, lately } = behaviour;
  const what = basis === 'confidence' ? 'The stated confidence of' : 'The agreement of';
  const whom =
    basis === 'confidence' ? '' : models.length > 1 ? ' with each other' : ' with the other models';
  return `${what} ${listOf(models)}${whom} has gone from ${percent(usually)} to ${percent(lately)}${where}. This rests on no grade.`;
}

export function viewAlarm(alarm: Alarm): PoolView['drift']['latest'][number] {
  const { behaviour, at, ...rest } = alarm;
  return { ...rest, at: isoTime(at), basis: behaviour?.basis ?? 'grades', detail: describeAlarm(alarm) };
}

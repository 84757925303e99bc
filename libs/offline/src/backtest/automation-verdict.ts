// What an error target came to, in plain words.
import { counted, percent, percentRange, printable, setting } from '#offline/report';
import type { TargetResult } from './score/automation';
import type { Summary } from './summary';

type Figures = Pick<Summary, 'automation' | 'maxErrorRate' | 'errorTargetScope' | 'tasks' | 'history'>;

const DEFAULT_TARGET = 0.05;

/** The target that was asked for. Otherwise 5%, or the strictest looser one at which anything is accepted. */
export function featuredTarget({ automation, maxErrorRate }: Figures): TargetResult | undefined {
  const targets = automation?.targets ?? [];
  if (maxErrorRate !== null) return targets.find((each) => each.maxErrorRate === maxErrorRate);
  const looser = targets.filter((each) => each.maxErrorRate >= DEFAULT_TARGET);
  return looser.find(({ accepted }) => accepted > 0) ?? looser[0];
}

function whyShut({ status, gradesToOpen }: TargetResult): string | undefined {
  if (status === 'gathering-evidence')
    return `it needs at least ${counted(gradesToOpen, 'graded task')} that support the target, and has had too few`;
  if (status === 'tightened') return 'the latest grades found too many errors';
  if (status === 'unreachable') return 'none of the latest answers is likely enough to be right';
  if (status === 'reviews-stopped' || status === 'unverified')
    return 'the reviews that it asked for have not come';
  return undefined;
}

function judgement({ maxErrorRate, errorRate, interval, isJudged }: TargetResult): string {
  if (errorRate !== null && !isJudged)
    return ' The log grades too few of them to judge the target, since the graded ones may be the doubtful ones.';
  if (errorRate === null || errorRate <= maxErrorRate) return '';
  return interval![0] > maxErrorRate
    ? ' The target is missed.'
    : ' That is over the target, but within chance of it.';
}

function workloadSentence(
  { errorTargetScope }: Figures,
  { maxErrorRate, workloads }: TargetResult,
): string[] {
  const over = workloads.filter(
    ({ interval, isJudged }) => isJudged && interval !== null && interval[0] > maxErrorRate,
  );
  if (over.length === 0 || workloads.length === 1) return [];
  const named = over.map(
    ({ workload, errorRate }) => `${printable(workload ?? 'none')} (${percent(errorRate)})`,
  );
  const advice = errorTargetScope === 'pool' ? ' To hold it within each, try --scope workload.' : '';
  return [
    `Warning: the target is missed in ${counted(over.length, 'workload')}: ${named.slice(0, 5).join(', ')}.${advice}`,
  ];
}

/** The last sentence is the conclusion. */
export function automationSentences(figures: Figures): string[] {
  const result = featuredTarget(figures);
  if (!result) return [];
  const { maxErrorRate, accepted, acceptedShare, errorRate, interval, gradedTasks } = result;
  const opening = `With an error target of ${setting(maxErrorRate)},`;
  const reason = whyShut(result);
  if (accepted === 0) return [`${opening} nothing is automated${reason ? `: ${reason}` : ''}.`];
  const scored = figures.tasks - (figures.history ?? 0);
  const errors =
    errorRate === null
      ? 'the log grades none of those'
      : `${percent(errorRate)} of those are wrong (95% interval ${percentRange(interval)})`;
  return [
    ...(reason
      ? [`Warning: by the end of the log the gate is holding answers back, because ${reason}.`]
      : []),
    ...workloadSentence(figures, result),
    `${opening} ${percent(acceptedShare)} of tasks are automated, and ${errors}.${judgement(result)} ` +
      `It took grades for ${gradedTasks.toLocaleString('en-US')} of ${counted(scored, 'task')}.`,
  ];
}

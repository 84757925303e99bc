import type { JSX } from 'preact';
import type { TaskView } from '#api';
import { poolPath, useLive } from '../api';
import { listed, percent } from '../format';
import { linkTo } from '../place';
import type { Review } from './upcoming';

interface Props {
  pool: string;
  reviewer: string;
  review: Review;
  correct: boolean;
}

/** What was hidden while the task was being graded. */
export function LastGrade({ pool, reviewer, review: { taskId, model }, correct }: Props): JSX.Element {
  const { data: task } = useLive<TaskView>(poolPath(pool, 'tasks', taskId));
  const probability = task?.predictions.find((each) => each.model === model)?.probability ?? null;
  const others = (task?.outcomes ?? []).filter(
    (each) => each.source !== reviewer && (each.model ?? model) === model,
  );
  const said = (verdict: boolean): string => {
    const names = others.flatMap((each) => (each.correct === verdict ? (each.source ?? 'someone') : []));
    return names.length > 0 ? ` ${listed(names)} said ${verdict ? 'right' : 'wrong'}.` : '';
  };
  return (
    <p class="last" aria-label="Your last grade">
      You graded{' '}
      <a href={linkTo({ pool, task: taskId })}>
        <bdi>{taskId}</bdi>
      </a>{' '}
      {correct ? 'right' : 'wrong'}.
      {probability !== null && ` Calibrant had given it ${percent(probability)}.`}
      {said(true)}
      {said(false)}
    </p>
  );
}

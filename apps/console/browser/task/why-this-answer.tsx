import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { PoolView, TaskView } from '#api';
import { poolPath, useLive } from '../api';
import { Panel } from '../parts';
import { goTo, type Place } from '../place';
import { Explanation } from './explanation';
import { TaskTable } from './task-list';

export function WhyThisAnswer({ view, place }: { view: PoolView; place: Place }): JSX.Element {
  const taskId = place.task;
  const { data: task, failure } = useLive<TaskView>(
    taskId === undefined ? null : poolPath(view.pool, 'tasks', taskId),
  );
  const [typed, setTyped] = useState('');
  // The last explanation keeps its room while the next is read, or the page would shrink and jump.
  const lastRead = useRef(task);
  if (task || failure || taskId === undefined) lastRead.current = task;

  const submit = (event: Event): void => {
    event.preventDefault();
    if (typed.trim() !== '') goTo({ ...place, task: typed.trim() });
  };
  return (
    <Panel
      title="Why this answer?"
      about="Pick a task to see which models were asked, and why its answer was accepted or not."
      terms={lastRead.current ? ['Stated', 'Calibrated', 'Probability', 'Threshold'] : []}
      control={
        <form class="field" onSubmit={submit}>
          <input
            aria-label="Task id"
            placeholder="Task id"
            required
            autocapitalize="off"
            spellcheck={false}
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
          <button class="primary">Explain</button>
        </form>
      }
    >
      {lastRead.current ? (
        <div aria-busy={!task}>
          <Explanation task={lastRead.current} />
        </div>
      ) : (
        failure && (
          <p class="explanation" role="status">
            <bdi>{taskId}</bdi>: {failure.detail}
          </p>
        )
      )}
      <TaskTable view={view} place={place} />
    </Panel>
  );
}

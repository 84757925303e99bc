import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { PoolView, TaskList } from '#api';
import { poolPath, useLive } from '../api';
import { age } from '../format';
import { goTo, linkTo, type Place } from '../place';
import { Cells, type Column, Head } from '../table';

type Listed = TaskList['tasks'][number];

const PAGE_LENGTH = 10;
const LISTS = {
  '': 'All tasks',
  abstained: 'Abstained',
  review: 'To review',
  open: 'Not graded',
  graded: 'Graded',
};
/** The rows hold still for this long after the pointer or a key has moved among them, so that one can be chosen. */
const HOLD_MS = 3000;

const COLUMNS: Column<Listed>[] = [
  { label: 'Workload', cell: ({ workload }) => workload && <bdi>{workload}</bdi> },
  { label: 'Opened', cell: ({ openedAt }) => age(openedAt) },
  {
    label: 'Decision',
    cell: ({ abstained }) => (abstained === null ? null : abstained ? 'abstained' : 'accepted'),
  },
  { label: 'Grade', cell: ({ status }) => (status === 'graded' ? 'graded' : 'none yet') },
];

export function TaskTable({ view, place }: { view: PoolView; place: Place }): JSX.Element {
  const { list, workload, cursor } = place;
  const query = new URLSearchParams({
    limit: String(PAGE_LENGTH),
    ...(list && { status: list }),
    ...(workload && { workload }),
    ...(cursor && { cursor }),
  });
  const path = `${poolPath(view.pool, 'tasks')}?${query.toString()}`;
  const { data, failure } = useLive<TaskList>(path);
  const shown = useRef({ path, data, heldUntil: 0 });
  if (shown.current.path !== path || !shown.current.data || Date.now() > shown.current.heldUntil)
    shown.current = { path, data, heldUntil: 0 };
  const hold = (): void => void (shown.current.heldUntil = Date.now() + HOLD_MS);
  const page = shown.current.data;

  const known = [...view.workloads, ...(view.gate?.workloads ?? [])].map((each) => each.workload);
  const workloads = new Set([workload, ...known, ...(page?.tasks ?? []).map((each) => each.workload)]);
  const filter = (part: 'list' | 'workload', label: string, options: string[][]): JSX.Element => (
    <select
      aria-label={label}
      value={place[part] ?? ''}
      onChange={({ currentTarget }) => goTo({ ...place, cursor: undefined, [part]: currentTarget.value })}
    >
      {options.map(([value, text = value]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
  return (
    <>
      <div class="offer">
        {filter('list', 'Tasks to list', Object.entries(LISTS))}
        {filter('workload', 'Workload to list', [
          ['', 'All workloads'],
          ...[...workloads].flatMap((name) => (name ? [[name]] : [])).sort(),
        ])}
      </div>
      {failure && <p role="status">The list could not be read. {failure.detail}</p>}
      {page?.tasks.length === 0 && (
        <p class="note">
          {page.nextCursor === null ? 'No such task is kept.' : 'None among the tasks of this page.'}
        </p>
      )}
      {page && page.tasks.length > 0 && (
        <table class="figures" aria-label="Tasks" onPointerMove={hold} onKeyUp={hold}>
          <Head name="Task" columns={COLUMNS} />
          <tbody>
            {page.tasks.map((task) => (
              <tr key={task.taskId}>
                <th scope="row">
                  <a
                    href={linkTo({ ...place, task: task.taskId })}
                    title={task.taskId}
                    aria-current={task.taskId === place.task}
                  >
                    <bdi>{task.taskId}</bdi>
                  </a>
                </th>
                <Cells row={task} columns={COLUMNS} />
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <p class="offer">
        {cursor && <a href={linkTo({ ...place, cursor: undefined })}>First page</a>}
        {page?.nextCursor && <a href={linkTo({ ...place, cursor: page.nextCursor })}>Next page</a>}
      </p>
    </>
  );
}

// One task at a time, with a key for each action.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted, whole } from '../format';
import { Notice, Trouble } from '../parts';
import { LastGrade } from './last-grade';
import { useOutbox } from './outbox';
import { TaskCard } from './task-card';
import { type Review, useUpcoming } from './upcoming';

/** What the reviewer did with a task. */
interface Turn {
  review: Review;
  /** Null for a skip. */
  correct: boolean | null;
  wrongFields: string[];
  /** How many grades have been sent for it. */
  grades: number;
}

interface Action {
  label: string;
  key: string;
  act: (() => void) | undefined;
}

function useKeys(actions: Action[]): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      // On a keyboard with other letters, the key in the same place serves.
      const letter = /^[a-z]$/i.test(event.key)
        ? event.key.toUpperCase()
        : event.code.replace(/Key|Digit/, '');
      latest.current.find(({ key }) => key === letter)?.act?.();
    };
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, []);
}

interface Props {
  tenant: string;
  pool: string;
  workload: string | undefined;
  reviewer: string;
}

export function Desk({ tenant, pool, workload, reviewer }: Props): JSX.Element {
  const outbox = useOutbox(tenant);
  const [turns, setTurns] = useState<Turn[]>([]);
  /** Taken back, and to be shown again, the next one last. */
  const [reopened, setReopened] = useState<Turn[]>([]);
  const unsent = outbox.unsent.filter((grade) => grade.pool === pool && grade.source === reviewer);
  // A grade that an earlier visit left unsent may land between two readings of the list.
  const [sentLate] = useState(() => unsent.map(({ taskId }) => taskId));
  const seen = new Set([...turns.map(({ review }) => review.taskId), ...sentLate]);
  const isNew = ({ taskId }: Review): boolean => !seen.has(taskId);
  const { reviews, waiting, failure } = useUpcoming(
    { pool, reviewer, workload },
    isNew,
    `${turns.length} ${unsent.length}`,
  );

  // The task on show stays until the reviewer has dealt with it, whatever happens to the list.
  const held = useRef<Review | undefined>(undefined);
  if (!held.current || !isNew(held.current)) held.current = reviews?.find(isNew);
  const again = reopened.at(-1);
  const review = again?.review ?? held.current;

  const [marks, setMarks] = useState<{ taskId?: string; paths: string[] }>({ paths: [] });
  const marked = marks.taskId === review?.taskId ? marks.paths : (again?.wrongFields ?? []);
  const paths = review?.fields?.map(({ path }) => path) ?? [];
  const mark = (path: string): void =>
    setMarks({
      taskId: review!.taskId,
      paths: paths.filter((each) => marked.includes(each) !== (each === path)),
    });

  const decide = (correct: boolean | null) => (): void => {
    const { taskId, model, fields } = review!;
    const sent = again?.grades ?? 0;
    const isSent =
      correct !== null && (correct !== again?.correct || String(marked) !== String(again.wrongFields));
    const subject = fields ? { wrongFields: marked } : { model };
    if (isSent) outbox.add({ pool, taskId, ...subject, source: reviewer, correct, revision: sent });
    const turn = isSent ? { correct, wrongFields: marked, grades: sent + 1 } : again;
    setTurns([...turns, { correct: null, wrongFields: [], grades: 0, ...turn, review: review! }]);
    setReopened(reopened.slice(0, -1));
    setMarks({ paths: [] });
  };
  const undo = (): void => {
    setReopened([...reopened, turns.at(-1)!]);
    setTurns(turns.slice(0, -1));
  };
  const actions: Action[] = [
    { label: 'Right', key: 'R', act: review && marked.length === 0 ? decide(true) : undefined },
    {
      label: 'Wrong',
      key: 'W',
      act: review && (!review.fields || marked.length > 0) ? decide(false) : undefined,
    },
    { label: 'Skip', key: 'S', act: review && decide(null) },
    { label: 'Undo', key: 'U', act: turns.length > 0 ? undo : undefined },
  ];
  useKeys([
    ...actions,
    ...paths.slice(0, 9).map((path, index) => ({ label: path, key: `${index + 1}`, act: () => mark(path) })),
  ]);

  const graded = turns.filter(({ correct }) => correct !== null);
  const skipped = turns.length - graded.length;
  const left = Math.max(Number(review !== undefined), (waiting ?? 0) - unsent.length);
  const last = again ? undefined : turns.at(-1);
  return (
    <>
      {failure && <Trouble failure={failure} isStale={false} />}
      {outbox.failure && outbox.unsent.length > 0 && (
        <Notice title={`${counted(outbox.unsent.length, 'grade')} not sent yet.`}>
          {outbox.failure.detail} This browser keeps them, and goes on trying.
        </Notice>
      )}
      {outbox.rejection && <Notice title="A grade was not taken.">{outbox.rejection}</Notice>}
      <div class="progress" role="status">
        <progress value={graded.length} max={Math.max(1, graded.length + left)} aria-label="Progress" />
        {whole(graded.length)} graded · {whole(left)} left{workload !== undefined && ' in the pool'}
        {skipped > 0 && ` · ${whole(skipped)} skipped`}
      </div>
      {review ? (
        <TaskCard review={review} earlier={again?.correct ?? null} marked={marked} onMark={mark} />
      ) : (
        <section class="card task">
          <h2>{reviews ? 'Nothing waits for you' : 'Loading…'}</h2>
          {reviews && <p>New tasks appear here by themselves.</p>}
          {skipped > 0 && <button onClick={() => setTurns(graded)}>Show the skipped again</button>}
        </section>
      )}
      <div class="verdicts">
        {actions.map(({ label, key, act }) => (
          // The second click of a double click would grade a task that nobody has read.
          <button
            key={key}
            class={label.toLowerCase()}
            disabled={!act}
            aria-keyshortcuts={key}
            onClick={({ detail }) => detail < 2 && act?.()}
          >
            {label} <kbd aria-hidden="true">{key}</kbd>
          </button>
        ))}
      </div>
      {last && last.correct !== null && (
        <LastGrade pool={pool} reviewer={reviewer} review={last.review} correct={last.correct} />
      )}
    </>
  );
}

// It shows nothing that could bias a grade: no probability, no verdict, and not why the task is here.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { age } from '../format';
import { store, stored } from '../storage';
import type { Review } from './upcoming';

function Content({ url }: { url: URL }): JSX.Element {
  const [choice, setChoice] = useState(() => stored('embed'));
  // Many sites refuse to be framed, so another host's pages are shown only on request.
  const isEmbedded = choice === null ? url.hostname === location.hostname : choice === 'true';
  const choose = (isChosen: boolean): void => {
    store('embed', String(isChosen));
    setChoice(String(isChosen));
  };
  return (
    <>
      <p class="source">
        <a href={url.href} target="_blank" rel="noopener noreferrer">
          Open the task at {url.host}
        </a>
        <label>
          <input
            type="checkbox"
            checked={isEmbedded}
            onChange={({ currentTarget }) => choose(currentTarget.checked)}
          />{' '}
          Show it here
        </label>
      </p>
      {isEmbedded && (
        <iframe
          key={url.href}
          src={url.href}
          title="The task"
          sandbox="allow-scripts allow-same-origin"
          referrerpolicy="no-referrer"
        />
      )}
    </>
  );
}

interface Props {
  review: Review;
  /** The reviewer's own grade, for a task that they have gone back to. */
  earlier: boolean | null;
  /** The paths of the fields that they have found wrong. */
  marked: readonly string[];
  onMark: (path: string) => void;
}

export function TaskCard({ review, earlier, marked, onMark }: Props): JSX.Element {
  const { taskId, workload, openedAt, model, url, fields } = review;
  return (
    <section class="card task" aria-label="The task to review">
      <h2>
        <bdi>{taskId}</bdi>
      </h2>
      <dl>
        {Object.entries({
          Workload: workload ?? 'none',
          Opened: age(openedAt),
          ...(!fields && { 'Answered by': model }),
        }).map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>
              <bdi>{value}</bdi>
            </dd>
          </div>
        ))}
      </dl>
      {url !== null && /^https?:/i.test(url) && URL.canParse(url) ? (
        <Content url={new URL(url)} />
      ) : (
        <p>
          Calibrant stores no text, so find this task in your own system. With the pool's <code>taskUrl</code>{' '}
          set, it shows here.
        </p>
      )}
      {fields && (
        <fieldset>
          <legend>Tick the fields that are wrong, and choose Wrong. The rest count as right.</legend>
          {fields.map(({ path, model: source }, index) => (
            <label key={path}>
              <input type="checkbox" checked={marked.includes(path)} onChange={() => onMark(path)} />{' '}
              <bdi>{path}</bdi>{' '}
              <small>
                from <bdi>{source}</bdi>
              </small>{' '}
              {index < 9 && <kbd aria-hidden="true">{index + 1}</kbd>}
            </label>
          ))}
        </fieldset>
      )}
      {earlier !== null && (
        <p class="notice">
          You graded it {earlier ? 'right' : 'wrong'}. That stands until you choose otherwise.
        </p>
      )}
    </section>
  );
}

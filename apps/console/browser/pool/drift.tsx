import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { PoolView } from '#api';
import { change, counted, dateAndTime, listed, whole } from '../format';
import { Panel } from '../parts';

const ALARMS_AT_FIRST = 4;
const MODELS_NAMED = 5;

export function Drift({ drift: { alarms, latest } }: Pick<PoolView, 'drift'>): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const shown = latest.toReversed().slice(0, showsAll ? undefined : ALARMS_AT_FIRST);
  return (
    <Panel
      title="Drift alarms"
      about={
        alarms === 0
          ? 'None so far. An alarm means that the same stated confidence is now right more or less often than it was, or that a model behaves differently.'
          : 'When the same stated confidence came to be right less often than before, or more often, or a model began to behave differently.'
      }
    >
      <ul class="alarms">
        {shown.map(
          ({ at, gradedTasks, scope, direction, models, workloads, imported, basis, detail }, age) => (
            <li key={alarms - age}>
              <span>
                {whole(gradedTasks)} graded <small>{imported ? 'imported' : dateAndTime(at)}</small>
              </span>
              <span class={direction === 'overconfident' ? 'tag over' : 'tag good'}>
                {scope === 'pool' ? 'the pool' : 'a model'}:{' '}
                {basis === 'grades' ? change(direction) : `its ${basis} has changed`}
              </span>
              <div>
                <Names models={models} /> {workloads.length > 0 && <small>in {listed(workloads)}</small>}
                {basis !== 'grades' && <p>{detail}</p>}
              </div>
            </li>
          ),
        )}
      </ul>
      {latest.length > ALARMS_AT_FIRST && (
        <button class="more" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show ${alarms > latest.length ? 'the latest' : 'all'} ${latest.length}`}
        </button>
      )}
    </Panel>
  );
}

function Names({ models }: { models: string[] }): JSX.Element {
  const names = models.map((model, place) => [place > 0 && ', ', <bdi key={model}>{model}</bdi>]);
  if (models.length <= MODELS_NAMED) return <span>{names}</span>;
  return (
    <details>
      <summary>{counted(models.length, 'model')}</summary>
      {names}
    </details>
  );
}

import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { PoolHistory, PoolView } from '#api';
import { isOutage, poolPath, useLive } from '../api';
import { counted, whole } from '../format';
import { Notice, Trouble } from '../parts';
import { linkTo, type Place } from '../place';
import { useSteadyDefault } from '../steady';
import { WhyThisAnswer } from '../task/why-this-answer';
import { PoolCalibration } from './calibration';
import { Drift } from './drift';
import { Gate } from './gate';
import { Graders } from './graders';
import { Lead } from './lead';
import { ModelDetail } from './model-detail';
import { Models } from './models';
import { Plan } from './plan';
import { ranked } from './ranking';
import { Scoreboard } from './scoreboard';
import { Workloads } from './workloads';

interface Props {
  place: Place & { pool: string };
  /** From the list of pools, which has it even where the pool cannot be read. */
  setAside: PoolView['setAside'];
  isOutageShown: boolean;
}

/** A task opens at the top, and leaving it returns to where the reader was. */
function useScrollAroundTask(task: string | undefined): void {
  const isTaskShown = task !== undefined;
  const left = useRef<number | null>(null);
  if (isTaskShown) left.current ??= scrollY;
  useLayoutEffect(() => {
    scrollTo(0, isTaskShown ? 0 : (left.current ?? 0));
    if (!isTaskShown) left.current = null;
  }, [task]);
}

export function PoolPage({ place, setAside, isOutageShown }: Props): JSX.Element {
  const { pool, task } = place;
  const { data: view, failure: poolFailure } = useLive<PoolView>(poolPath(pool));
  const overview = task === undefined ? view : undefined;
  useScrollAroundTask(task);

  const isKnown = (name: string): boolean => view?.models.some(({ model }) => model === name) ?? false;
  const best = useSteadyDefault(view && ranked(view, 'share right').at(0)?.model, isKnown);
  const model = place.model ?? best;
  const charted = model !== undefined && isKnown(model) ? model : best;
  const { data: history, failure: historyFailure } = useLive<PoolHistory>(
    overview ? poolPath(pool, 'history') + (charted ? `?model=${encodeURIComponent(charted)}` : '') : null,
  );
  const failure = poolFailure ?? historyFailure;
  // The gate's part is the same for every model, and must not blink when another is chosen.
  const stretches = useRef(history?.gate);
  if (history) stretches.current = history.gate;

  return (
    <>
      <header class="heading">
        {task !== undefined && <a href={linkTo({ ...place, task: undefined })}>← The pool's overview</a>}
        <h1>
          <bdi>{pool}</bdi> {view && isDemo(view) && <span class="tag under">simulated</span>}
        </h1>
        {view && (
          <p>
            {describe(view)} · <a href={linkTo({ pool, view: 'review' })}>Review</a> ·{' '}
            <a href={linkTo({ pool, view: 'report' })}>Report for a period</a>
          </p>
        )}
        {overview && isDemo(overview) && (
          <p class="story">
            No real model is asked. Half a minute in, two workloads turn hard while the models stay as
            confident, and the gate tightens. Then the work eases and the gate opens again. It repeats every
            two minutes.
          </p>
        )}
      </header>
      {setAside && (
        <Notice title="This pool is set aside.">
          It learns nothing from ledger offset {whole(setAside.offset)} on. {setAside.reason}
        </Notice>
      )}
      {failure && !(isOutageShown && isOutage(failure)) && (
        <Trouble failure={failure} isStale={view !== undefined} />
      )}
      {overview && (
        <>
          <Lead view={overview} />
          <div class="pair">
            <Gate view={overview} stretches={stretches.current} />
            <Plan view={overview} />
          </div>
          <Workloads view={overview} />
          <Graders view={overview} />
          <Models view={overview} current={model} />
          {model !== undefined && (
            <ModelDetail
              view={overview}
              model={model}
              isLinked={place.model !== undefined}
              readings={history?.models[0]?.points}
            />
          )}
        </>
      )}
      {view && <WhyThisAnswer view={view} place={place} />}
      {overview && (
        <>
          <div class="pair">
            <PoolCalibration view={overview} />
            <Scoreboard view={overview} />
          </div>
          <Drift drift={overview.drift} />
        </>
      )}
    </>
  );
}

function isDemo({ pool, models }: PoolView): boolean {
  return pool === 'demo' && models.length > 0 && models.every(({ model }) => model.startsWith('sim-'));
}

function describe({ models, counts }: PoolView): string {
  return [
    counted(models.length, 'model'),
    counted(counts.tasks, 'task'),
    `${whole(counts.gradedTasks)} graded`,
    ...(counts.expiredTasks > 0 ? [`${whole(counts.expiredTasks)} expired ungraded`] : []),
    ...(counts.conflicts > 0 ? [counted(counts.conflicts, 'conflicting event')] : []),
  ].join(' · ');
}

import type { JSX } from 'preact';
import type { PoolHistory, PoolView } from '#api';
import type { ChartSpec } from '#offline/charts';
import { change, counted, dateAndTime, percent } from '../format';
import { Chart, NoChart, Panel } from '../parts';

type Stretches = PoolHistory['gate'];

function gateChart(stretches: Stretches, { drift }: PoolView): ChartSpec {
  const [first, last] = [stretches[0], stretches[stretches.length - 1]];
  const marks = drift.latest
    .filter(({ at, imported }) => !imported && at >= first.at)
    .map(({ at, direction }) => ({
      x: (stretches.find((stretch) => stretch.at >= at) ?? last).tasks,
      label: change(direction),
      shortLabel: direction === 'overconfident' ? 'worse' : 'better',
      alarm: true,
    }));
  return {
    title: 'The gate',
    description: `The threshold and the share of tasks abstained on, with ${counted(marks.length, 'drift mark')}. Latest: ${percent(last.abstainedShare)} abstained on.`,
    x: { label: 'Tasks', format: 'count', min: first === last ? 0 : first.tasks, max: last.tasks },
    y: { label: '', format: 'percent', min: 0, max: 1 },
    marks,
    series: [
      {
        label: 'threshold',
        tone: 'calibrated',
        points: stretches.flatMap(({ tasks: x, threshold: y, at }) =>
          y === null ? [] : { x, y, note: dateAndTime(at) },
        ),
      },
      {
        label: 'handed to a person',
        tone: 'comparison',
        points: stretches.map(({ tasks: x, abstainedShare: y, at }) => ({ x, y, note: dateAndTime(at) })),
      },
    ],
  };
}

export function Gate({ view, stretches }: { view: PoolView; stretches?: Stretches }): JSX.Element | null {
  const { minProbability } = view.settings;
  if (!view.gate?.status && minProbability === 0) return null;
  const threshold = view.gate?.threshold ?? minProbability;
  const now = threshold === 1 ? 'No answer is accepted now.' : `An answer now needs ${percent(threshold)}.`;
  const why = view.gate?.status ? view.gate.reason : 'That is fixed by minProbability.';
  return (
    <Panel title="The gate" about={`${now} ${why} A red line is a drift alarm.`} terms={['Threshold']}>
      {stretches?.length ? (
        <Chart spec={gateChart(stretches, view)} />
      ) : (
        <NoChart>{stretches ? 'Too few tasks for a first point.' : 'Loading…'}</NoChart>
      )}
    </Panel>
  );
}

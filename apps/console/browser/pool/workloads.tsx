import type { JSX } from 'preact';
import type { GateView, PoolView } from '#api';
import { counted, percentOrNone, setting, withInterval } from '../format';
import { Lean, Panel, Scale } from '../parts';
import { useShortList } from '../short-list';
import { Cells, type Column, Head } from '../table';

const WORKLOADS_AT_ONCE = 6;

interface Row {
  workload: string | null;
  scores?: PoolView['workloads'][number];
  gated?: GateView['workloads'][number];
}

const GATE_COLUMNS: Column<Row>[] = [
  { label: 'Automated', cell: ({ gated }) => percentOrNone(gated?.acceptedShare) },
  { label: 'Wrong', cell: ({ gated }) => withInterval(gated?.errorRate, 1) },
  { label: 'Target', cell: ({ gated }) => (gated?.maxErrorRate ? setting(gated.maxErrorRate) : null) },
];

const CONFIDENCE_COLUMNS: Column<Row>[] = [
  {
    cell: ({ scores }) =>
      scores && (
        <Scale
          marks={{ actual: scores.accuracy, stated: scores.confidence, calibrated: scores.calibrated }}
        />
      ),
  },
  { label: 'Stated', mark: 'stated', cell: ({ scores }) => percentOrNone(scores?.confidence) },
  { label: 'Calibrated', mark: 'calibrated', cell: ({ scores }) => percentOrNone(scores?.calibrated) },
  { label: 'Right', mark: 'actual', cell: ({ scores }) => percentOrNone(scores?.accuracy) },
];

/** Above 1 it is over its target beyond doubt. One whose own gate is in trouble comes next. */
function troubleOf({ gated }: Row): number {
  if (!gated) return 0;
  const { status, errorRate, maxErrorRate } = gated;
  const overTarget = (errorRate?.low ?? 0) / (maxErrorRate ?? 1);
  return status === null || status === 'holding' ? overTarget : Math.max(1, overTarget);
}

function rowsOf({ workloads, gate }: PoolView): Row[] {
  const rows = new Map<string | null, Row>();
  for (const scores of workloads) rows.set(scores.workload, { workload: scores.workload, scores });
  for (const gated of gate?.workloads ?? [])
    rows.set(gated.workload, { ...rows.get(gated.workload), workload: gated.workload, gated });
  return [...rows.values()].sort((a, b) => troubleOf(b) - troubleOf(a));
}

export function Workloads({ view }: { view: PoolView }): JSX.Element {
  const rows = rowsOf(view);
  const { shown, filter, more } = useShortList(rows, 'workload', WORKLOADS_AT_ONCE);
  const columns = [...(view.gate ? GATE_COLUMNS : []), ...CONFIDENCE_COLUMNS];
  // One task's outcomes go together, so for the size of the noise they count as one.
  const outcomes = view.workloads.reduce((sum, { samples }) => sum + samples, 0);
  const outcomesPerTask = Math.max(1, outcomes / view.counts.gradedTasks);
  return (
    <Panel
      title="Workloads"
      about={
        rows.length > 0
          ? "Your labels for kinds of task. Confidence and the share right cover every model's outcomes so far."
          : 'No outcome yet. Label tasks with a workload to see where the models are overconfident.'
      }
      control={filter}
      terms={
        rows.length === 0
          ? []
          : [...(view.gate ? (['Automated', 'Wrong'] as const) : []), 'Stated', 'Calibrated']
      }
    >
      {shown.length > 0 && (
        <table class="figures">
          <Head name="Workload" columns={columns} />
          <tbody>
            {shown.map((row) => {
              const { workload, scores, gated } = row;
              return (
                <tr key={workload ?? ''}>
                  <th scope="row">
                    {workload === null ? (
                      <em>{rows.length > 1 ? 'All other tasks' : 'All tasks'}</em>
                    ) : (
                      <bdi>{workload}</bdi>
                    )}{' '}
                    <small>{counted(scores?.samples ?? 0, 'outcome')}</small>{' '}
                    {troubleOf(row) > 1 && <span class="tag over">over its target</span>}{' '}
                    {gated?.status && gated.status !== 'holding' && (
                      <span class="tag">{gated.status.replace('-', ' ')}</span>
                    )}{' '}
                    {/* Only then are the two means over the same predictions. */}
                    {scores?.withoutConfidence === 0 && (
                      <Lean
                        gap={scores.confidence! - scores.accuracy}
                        accuracy={scores.accuracy}
                        samples={scores.samples / outcomesPerTask}
                      />
                    )}
                  </th>
                  <Cells row={row} columns={columns} />
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      {more}
    </Panel>
  );
}

import type { JSX } from 'preact';
import type { PeriodFigures, PoolReport } from '#api';
import { poolPath, useLive } from './api';
import { amount, percentOrNone, setting, whole, withInterval } from './format';
import { Panel, Trouble } from './parts';
import { goTo, linkTo, type Place } from './place';
import { Cells, type Column, Head } from './table';

const DEFAULT_DAYS = 30;
const DAY_MS = 86_400_000;
const TONES = { met: 'tag good', missed: 'tag over', 'not shown': 'tag' };

const COLUMNS: Column<PeriodFigures>[] = [
  { label: 'Served', cell: ({ served }) => whole(served) },
  { label: 'Automated', cell: ({ acceptedShare }) => percentOrNone(acceptedShare) },
  { label: 'Wrong', cell: ({ errorRate }) => withInterval(errorRate, 1) },
  {
    label: 'Target',
    cell: ({ maxErrorRate }) => maxErrorRate && setting(Number(maxErrorRate.toPrecision(3))),
  },
  { label: 'Sample reviewed', cell: ({ reviewedShare }) => percentOrNone(reviewedShare) },
  { label: 'Spend', cell: ({ spend }) => amount(spend) },
  { label: 'Verdict', cell: ({ verdict }) => <span class={TONES[verdict]}>{verdict}</span> },
];

function Figures({ name, rows }: { name: string; rows: [string, PeriodFigures][] }): JSX.Element {
  return (
    <table class="figures">
      <Head name={name} columns={COLUMNS} />
      <tbody>
        {rows.map(([title, figures], index) => (
          <tr key={index}>
            <th scope="row">
              <bdi>{title}</bdi>
            </th>
            <Cells row={figures} columns={COLUMNS} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ReportPage({ place }: { place: Place & { pool: string } }): JSX.Element {
  const { pool, to } = place;
  const end = new Date(to ?? Date.now()).getTime() || Date.now();
  const from = place.from ?? new Date(end - (DEFAULT_DAYS - 1) * DAY_MS).toISOString().slice(0, 10);
  const query = new URLSearchParams({ from, ...(to && { to }) });
  const { data: report, failure } = useLive<PoolReport>(`${poolPath(pool, 'report')}?${query.toString()}`);

  const submit = (event: Event): void => {
    event.preventDefault();
    goTo({ ...place, ...Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) });
  };
  return (
    <>
      <header class="heading">
        <a href={linkTo({ pool })}>← The pool's overview</a>
        <h1>
          Report on <bdi>{pool}</bdi>
        </h1>
      </header>
      <form class="offer" key={query.toString()} onSubmit={submit}>
        <label>
          From <input type="date" name="from" defaultValue={from} />
        </label>
        <label>
          To <input type="date" name="to" defaultValue={to} />
        </label>
        <button class="primary">Show</button>
      </form>
      {failure && <Trouble failure={failure} isStale={report !== undefined} />}
      {report && (
        <>
          <Panel title="The period" about={report.reason} terms={['Automated', 'Wrong', 'Verdict']}>
            <Figures
              name="Workload"
              rows={[
                ['All tasks', report],
                ...report.workloads.map((each): [string, PeriodFigures] => [
                  each.workload ?? 'No workload',
                  each,
                ]),
              ]}
            />
          </Panel>
          <Panel title="Days" about="In UTC. A late or revised grade counts on the day of its selection.">
            <Figures name="Day" rows={report.days.toReversed().map((day) => [day.date, day])} />
          </Panel>
        </>
      )}
    </>
  );
}

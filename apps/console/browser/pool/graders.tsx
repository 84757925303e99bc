import type { JSX } from 'preact';
import type { PoolView } from '#api';
import { percent, whole, withInterval } from '../format';
import { Panel } from '../parts';
import { useShortList } from '../short-list';
import { Cells, type Column, Head } from '../table';

type Grader = PoolView['graders'][number];

const GRADERS_AT_ONCE = 8;

const COLUMNS: Column<Grader>[] = [
  { label: 'Role', cell: ({ role }) => role },
  { label: 'Grades', cell: ({ grades }) => whole(grades) },
  { label: 'Sensitivity', cell: ({ sensitivity }) => withInterval(sensitivity) },
  { label: 'Specificity', cell: ({ specificity }) => withInterval(specificity) },
];

export function Graders({ view: { graders, gate } }: { view: PoolView }): JSX.Element | null {
  const { shown, filter, more } = useShortList(graders, 'source', GRADERS_AT_ONCE);
  if (graders.every(({ source }) => source === null)) return null;
  const overturned = gate?.overturnRate
    ? ` Further reviewers overturned ${percent(gate.overturnRate.estimate)} of the ${whole(gate.overturnRate.reviews)} errors that they decided on.`
    : '';
  return (
    <Panel
      title="Graders"
      about={`Each source against the other reviewers, on the answers that both graded.${overturned}`}
      control={filter}
      terms={['Sensitivity', 'Specificity']}
    >
      <table class="figures">
        <Head name="Source" columns={COLUMNS} />
        <tbody>
          {shown.map((grader) => (
            <tr key={grader.source ?? ''}>
              <th scope="row">{grader.source === null ? <em>No source</em> : <bdi>{grader.source}</bdi>}</th>
              <Cells row={grader} columns={COLUMNS} />
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </Panel>
  );
}

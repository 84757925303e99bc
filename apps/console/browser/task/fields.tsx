import type { JSX } from 'preact';
import type { TaskView } from '#api';
import { listed, percentOrNone } from '../format';
import { Cells, type Column, Head } from '../table';
import type { Prediction } from './answers';

type Field = NonNullable<TaskView['fields']>[number];

const selectedOf = ({ predictions, selection }: Field): Prediction | undefined =>
  predictions.find(({ model }) => model === selection?.model);

function supportOf(field: Field): string | null {
  const group = selectedOf(field)?.answerGroup;
  const models = field.predictions.flatMap(({ model, answerGroup }) => (answerGroup === group ? model : []));
  if (models.length === 0) return null;
  return `${group === field.absentGroup ? 'absent, say ' : ''}${listed(models)} (${models.length} of ${field.predictions.length})`;
}

const COLUMNS: Column<Field>[] = [
  { label: 'Value of', cell: supportOf },
  { label: 'Probability', cell: (field) => percentOrNone(selectedOf(field)?.probability) },
  { label: 'Threshold', cell: ({ selection }) => percentOrNone(selection?.threshold) },
  {
    label: 'Decision',
    cell: ({ selection }) =>
      selection &&
      (selection.abstainedBecause
        ? `abstained: ${selection.abstainedBecause.replaceAll('-', ' ')}`
        : 'accepted'),
  },
];

export function Fields({ fields }: { fields: Field[] }): JSX.Element {
  return (
    <div class="scrolls" role="group" aria-label="Fields" tabIndex={0}>
      <table class="figures">
        <Head name="Field" columns={COLUMNS} />
        <tbody>
          {fields.map((field) => {
            const correct = selectedOf(field)?.correct ?? null;
            return (
              <tr key={field.path}>
                <th scope="row">
                  <bdi>{field.path}</bdi>{' '}
                  {correct !== null && (
                    <span class={correct ? 'grade good' : 'grade bad'}>{correct ? 'right' : 'wrong'}</span>
                  )}
                </th>
                <Cells row={field} columns={COLUMNS} />
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

import type { ComponentChildren, JSX } from 'preact';
import type { TaskView } from '#api';
import { amount, dateAndTime, percent, percentOrNone } from '../format';
import { Cells, type Column, Head } from '../table';
import { headline, reasons, warnings } from './account';
import { type Answer, answerOf, answersOf, isCorrected, latePredictions, type Prediction } from './answers';
import { stepsOf } from './cascade-steps';
import { Fields } from './fields';

function columnsOf({ predictions, selection }: TaskView): Column<Prediction>[] {
  const selected = predictions.find(({ model }) => model === selection?.model);
  const alike = ({ model }: Prediction): string | null => percentOrNone(selected?.likeness?.[model]);
  const cost = (each: Prediction): string | null => (each.cost === null ? null : amount(each.cost));
  return [
    { label: 'Stated', cell: ({ confidence }) => percentOrNone(confidence) },
    { label: 'Calibrated', cell: ({ calibrated }) => percentOrNone(calibrated) },
    ...(predictions.some(alike) ? [{ label: 'Like the selected', cell: alike }] : []),
    ...(predictions.some(cost) ? [{ label: 'Cost', cell: cost }] : []),
  ];
}

export function Explanation({ task }: { task: TaskView }): JSX.Element {
  const answers = task.fields ? [] : answersOf(task);
  const late = latePredictions(task);
  const steps = stepsOf(task);
  const columns = columnsOf(task);
  const groupOf = (title: ComponentChildren, predictions: Prediction[], isSelected = false): JSX.Element => (
    <tbody key={predictions[0].model} class={isSelected ? 'selected' : undefined}>
      <tr class="group">
        <th scope="rowgroup" colSpan={columns.length + 1}>
          {title}
        </th>
      </tr>
      {predictions.map((prediction) => (
        <tr key={prediction.model}>
          <ModelCell task={task} prediction={prediction} />
          <Cells row={prediction} columns={columns} />
        </tr>
      ))}
    </tbody>
  );
  return (
    <div class="explanation">
      <p class="note">
        Task <bdi>{task.taskId}</bdi>
        {task.workload !== null && [' · ', <bdi key="workload">{task.workload}</bdi>]} ·{' '}
        {dateAndTime(task.openedAt)}
      </p>
      <h3>{headline(task, answers)}</h3>
      <p>{reasons(task, answers).join(' ')}</p>
      {warnings(task).map((warning, index) => (
        <p class="notice" key={index}>
          {warning}
        </p>
      ))}
      {steps.length > 0 && (
        <ol class="steps" aria-label="Steps of the cascade">
          {steps.map(({ title, detail, wasAsked }, index) => (
            <li key={index} class={wasAsked ? undefined : 'untaken'}>
              <div>
                <strong>{title}</strong>
                <small>{detail}</small>
              </div>
            </li>
          ))}
        </ol>
      )}
      {answers.length > 0 && (
        <div class="scrolls" role="group" aria-label="Candidates" tabIndex={0}>
          <table class="figures">
            <Head name="Model" columns={columns} />
            {answers.map((answer) =>
              groupOf(
                <>
                  <span class="answer">The {answerOf(answer.supporters)}</span>{' '}
                  <span class="strength">{strengthOf(answer)}</span>{' '}
                  {answer.isSelected && (
                    <span class="tag chosen">{task.selection?.abstained ? 'best' : 'selected'}</span>
                  )}
                </>,
                answer.supporters,
                answer.isSelected,
              ),
            )}
            {late.length > 0 && groupOf('Came too late to be candidates', late)}
          </table>
        </div>
      )}
      {task.fields && <Fields fields={task.fields} />}
    </div>
  );
}

function strengthOf({ probability, calibratedSum }: Answer): string {
  if (probability !== null) return `probability ${percent(probability)}`;
  return calibratedSum === null ? '' : `calibrated sum ${calibratedSum.toFixed(2)}`;
}

function ModelCell({ task, prediction }: { task: TaskView; prediction: Prediction }): JSX.Element {
  const { model, correct } = prediction;
  return (
    <th scope="row">
      <bdi>{model}</bdi>{' '}
      {correct !== null && (
        <span class={correct ? 'grade good' : 'grade bad'}>{correct ? 'right' : 'wrong'}</span>
      )}{' '}
      {isCorrected(task, prediction) && <span class="tag over">corrected</span>}
    </th>
  );
}

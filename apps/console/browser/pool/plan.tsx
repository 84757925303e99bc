import type { JSX } from 'preact';
import type { PoolView } from '#api';
import { amount, listed, percent } from '../format';
import { Panel } from '../parts';
import { conditionOf } from '../task/cascade-steps';

export function Plan({ view: { cascade } }: { view: PoolView }): JSX.Element | null {
  if (!cascade?.budget) return null;
  const { steps, models, exploration, expectedAccuracy } = cascade;
  return (
    <Panel
      title="The cascade's plan"
      about="Models are asked in steps, until the answer is likely enough. The plan follows the budget."
      terms={['Probability', 'Exploration']}
    >
      {steps.length === 0 ? (
        <p>For now, every available model is asked.</p>
      ) : (
        <ol class="steps">
          {steps.map((step, index) => {
            const cost = models.reduce(
              (sum, each) => sum + (step.models.includes(each.model) ? each.cost : 0),
              0,
            );
            return (
              <li key={index}>
                <div>
                  <strong title={step.models.join(', ')}>Ask {listed(step.models)}</strong>
                  <small>
                    {index === 0 ? 'On every task' : `By the probability so far: ${conditionOf(step)}`}
                  </small>
                </div>
                <span>
                  <small>costs</small> {amount(cost)}
                </span>
              </li>
            );
          })}
        </ol>
      )}
      {steps.length > 0 && (
        <p class="note">
          Exploration takes {percent(exploration.rate, 1)} of tasks, and has taken{' '}
          {percent(exploration.shareOfSpend)} of the spend.{' '}
          {expectedAccuracy !== null &&
            `On those tasks the plan is ${percent(expectedAccuracy)} right, abstentions included.`}
        </p>
      )}
    </Panel>
  );
}

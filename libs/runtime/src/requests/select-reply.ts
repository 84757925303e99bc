import type { SelectReply, SelectRequest } from '#api';
import { composed } from '#client/equal-answers';
import type { Choice, Verdict } from '#core';
import type { Asked } from '#formats';
import type { Current } from './serving-source';

type Outcome = Pick<SelectReply, 'probability' | 'abstained' | 'abstainedBecause' | 'threshold'>;

function outcomeOf({ probability, abstainedBecause, threshold }: Verdict): Outcome {
  return { probability, abstained: abstainedBecause !== null, abstainedBecause, threshold };
}

function answerOf(
  { candidates }: SelectRequest,
  { fields }: Asked,
  choice: Choice,
): Pick<SelectReply, 'answer' | 'model' | 'fields'> {
  const winner = choice.selected === null ? undefined : candidates[choice.selected];
  if (!fields) return { answer: winner?.answer ?? null, model: winner?.model ?? null };
  if (!choice.fields) return { answer: null, model: null, fields: {} };
  const chosen = choice.fields.map((verdict, place) => ({
    verdict,
    path: fields[place].path,
    ...fields[place].values[verdict.selected!]!,
  }));
  return {
    answer: composed(chosen.map(({ written }) => written)),
    model: winner!.model,
    fields: Object.fromEntries(
      chosen.map(({ path, value, verdict }) => [
        path,
        { answer: value, model: candidates[verdict.selected!].model, ...outcomeOf(verdict) },
      ]),
    ),
  };
}

export function replyOf(request: SelectRequest, asked: Asked, choice: Choice, current: Current): SelectReply {
  // Spreading these two would take a tenth of a selection's time.
  const { answer, model, fields } = answerOf(request, asked, choice);
  const { probability, abstained, abstainedBecause, threshold } = outcomeOf(choice);
  return {
    answer,
    model,
    fields,
    probability,
    abstained,
    abstainedBecause,
    threshold,
    hasErrorTarget: choice.hasErrorTarget,
    review: choice.review,
    next: choice.next,
    method: choice.method,
    stateVersion: current.stateVersion,
    degraded: current.degraded || choice.abstainedBecause === 'degraded',
    recorded: false,
    candidates: asked.candidates.map(({ model, confidence }, index) => ({
      model,
      confidence,
      ...choice.forecasts[index],
      observations: current.serving.corrections.observations.get(model) ?? 0,
    })),
  };
}

/** The gate will never hear of this selection, so no review could find it wrong. */
export function unrecorded(choice: Choice): Choice {
  const refused = <Each extends Verdict>(verdict: Each): Each =>
    verdict.isGated ? { ...verdict, abstainedBecause: verdict.abstainedBecause ?? 'not-recorded' } : verdict;
  return { ...refused(choice), fields: choice.fields?.map(refused) };
}

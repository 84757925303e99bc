// From a request to select to what a method sees of it, and from the choice to its ledger event.
import { Refusal, type SelectRequest } from '#api';
import { comparableAnswer, isDocument } from '#client/equal-answers';
import {
  type Candidate,
  type Choice,
  faultOfDocuments,
  formOf,
  type Question,
  type SplitField,
  splitFields,
  type Verdict,
  wordingsOf,
} from '#core';
import { keepDetails, type PoolSettings } from '#core/schema';
import type { Digester } from './digests';
import { digestedValues } from './fields';
import type { AnswerRules, Origin } from './from-requests';
import type { EventOf } from './ledger-events';

/** No value is compared as the empty string, so that stands for an absent one. */
const ABSENT_VALUE = '';

export interface Asked extends Question {
  fields?: (SplitField & { candidates: (Candidate | null)[] })[];
}

export function questionOf(request: SelectRequest, { match, byField }: AnswerRules): Asked {
  const sent = request.candidates;
  const wordings = match === 'text' && !byField ? wordingsOf(sent) : [];
  const candidates = sent.map((each, index) => ({
    model: each.model,
    confidence: each.confidence ?? null,
    answer: byField ? null : comparableAnswer(each.answer, match),
    wording: wordings[index],
    ...keepDetails(each),
  }));
  if (!byField) return { ...request, candidates };
  const fault = faultOfDocuments(sent.map(({ answer }) => answer));
  if (fault) throw new Refusal('invalid', `candidates ${fault}`, { pointer: '/candidates' });
  const fields = splitFields(sent, match).map(({ path, values }) => ({
    path,
    values,
    candidates: values.map(
      (each, index) =>
        each && {
          ...candidates[index],
          confidence: each.confidence,
          answer: comparableAnswer(each.value, match) ?? ABSENT_VALUE,
          isAbsent: each.value === null,
          wording: each.wording,
        },
    ),
  }));
  return { ...request, candidates, fields };
}

function verdictOf({
  selected,
  abstainedBecause: cause,
  threshold,
}: Verdict): Pick<EventOf<'selected'>, 'selected' | 'abstained' | 'veto' | 'threshold'> {
  return {
    selected: selected!,
    abstained: cause !== null,
    veto: cause === null || cause === 'below-threshold' ? undefined : cause,
    threshold: threshold ?? undefined,
  };
}

/** What the choice was made from. */
interface Basis {
  serving: { settings: PoolSettings };
  stateVersion: string;
  degraded: boolean;
}

export function selectionEvent(
  { pool, taskId, workload, candidates }: SelectRequest & { taskId: string },
  asked: Asked,
  choice: Choice,
  { serving, stateVersion, degraded }: Basis,
  { tenant, keyId }: Origin,
  digester: Digester,
): EventOf<'selected'> {
  const task = { tenant, pool, taskId };
  const digest = digester.forTask(task);
  const { reviewRate } = serving.settings;
  return {
    type: 'selected',
    ...task,
    keyId,
    digestKey: digester.keyId,
    workload: workload ?? undefined,
    form: formOf(candidates.map(({ answer }) => answer)),
    candidates: candidates.map((sent, index) => ({
      model: sent.model,
      confidence: sent.confidence ?? null,
      answer: asked.fields && !isDocument(sent.answer) ? undefined : digest(sent.answer),
      wording: asked.candidates[index].wording,
      ...keepDetails(sent),
      ...choice.forecasts[index],
    })),
    ...verdictOf(choice),
    fields: choice.fields?.map((verdict, place) => {
      const { path, values } = asked.fields![place];
      const digested = digestedValues(digester, task, path, values);
      return {
        path,
        values: digested.map((each, index) => each && { ...each, ...verdict.forecasts[index] }),
        ...verdictOf(verdict),
      };
    }),
    method: choice.method,
    degraded,
    stateVersion,
    sample: reviewRate === null ? undefined : { reviewRate, review: choice.review },
    unasked: choice.unasked,
    cascade: choice.cascade,
  };
}

import { comparableAnswer, composed, fieldAt, fieldsOf, type MatchRule, pathsAmong } from './equal-answers';
import { byName } from './outgoing';
import type { Candidate, CascadeResult, FieldSelection, Selection } from './types';

/** Sums this close are equal, as in the service: 0.1 + 0.2 must not beat 0.3. */
const TIE = 1e-12;

/** As in the service's raw vote, a candidate that stated no confidence counts as even odds. */
const assumedConfidence = ({ confidence }: Candidate): number => confidence ?? 0.5;

/** The answer with the highest sum of stated confidences. Ties go by model name, so order never matters. */
export function localVote(
  candidates: readonly Candidate[],
  threshold: number | null,
  match: MatchRule,
): Selection {
  const groups = new Map<string | Candidate, Candidate[]>();
  for (const candidate of candidates.toSorted(byName)) {
    const key = comparableAnswer(candidate.answer, match) ?? candidate;
    groups.set(key, [...(groups.get(key) ?? []), candidate]);
  }
  const weight = (group: Candidate[]): number =>
    group.reduce((sum, each) => sum + assumedConfidence(each), 0);
  const supporters = [...groups.values()].reduce((a, b) => (weight(b) > weight(a) + TIE ? b : a));
  const { model, answer = null } = supporters.reduce((a, b) =>
    assumedConfidence(b) > assumedConfidence(a) ? b : a,
  );
  return {
    answer,
    model,
    probability: null,
    // A vote gives no probability, so it meets only a threshold that is known to be 0.
    abstained: threshold !== 0,
    abstainedBecause: threshold === 0 ? null : 'degraded',
    threshold,
    review: false,
    fallback: true,
    method: 'raw',
    stateVersion: null,
    degraded: true,
    recorded: false,
    candidates: candidates.map((each) => ({
      model: each.model,
      confidence: each.confidence ?? null,
      calibrated: assumedConfidence(each),
      probability: null,
      observations: 0,
    })),
  };
}

/** Takes each field's value from the answer of the model that was selected for it, since the service may have seen only digests. */
export function withOwnValues(
  candidates: readonly Candidate[],
  chosen: Record<string, FieldSelection>,
): Pick<Selection, 'answer' | 'fields'> {
  const documents = new Map(candidates.map(({ model, answer }) => [model, fieldsOf(answer)]));
  const fields = Object.entries(chosen).map(([path, field]) => ({
    path,
    field,
    own: fieldAt(documents.get(field.model), path),
  }));
  return {
    answer: fields.length === 0 ? null : composed(fields.map(({ own }) => own)),
    fields: Object.fromEntries(
      fields.map(({ path, field, own }) => [path, { ...field, answer: own?.value ?? null }]),
    ),
  };
}

export function localVoteByField(
  candidates: readonly Candidate[],
  threshold: number | null,
  match: MatchRule,
): Selection {
  const documents = candidates.map(({ answer }) => fieldsOf(answer));
  const chosen = pathsAmong(documents).map((path): [string, FieldSelection] => {
    const values = candidates.flatMap(({ model, confidence, fieldConfidences }, index) => {
      const stated =
        fieldConfidences && Object.hasOwn(fieldConfidences, path) ? fieldConfidences[path] : confidence;
      // No value that is present is an empty object, so that stands for an absent one.
      return documents[index]
        ? { model, confidence: stated, answer: documents[index].get(path)?.value ?? {} }
        : [];
    });
    const { answer, model, probability, abstained, abstainedBecause } = localVote(values, threshold, match);
    return [path, { answer, model, probability, abstained, abstainedBecause, threshold }];
  });
  const whole = {
    ...localVote(candidates, threshold, match),
    ...withOwnValues(candidates, Object.fromEntries(chosen)),
  };
  return chosen.length > 0 ? whole : { ...whole, abstained: true, abstainedBecause: 'no-answer' };
}

/** For a cascade in which every model failed. `reply` is the service's last, if it gave one. */
export function noAnswer(reply: Selection | undefined): Omit<CascadeResult, 'replies' | 'failures'> {
  return {
    answer: null,
    model: null,
    probability: null,
    abstained: true,
    abstainedBecause: 'no-answer',
    threshold: reply?.threshold ?? null,
    review: false,
    fallback: !reply,
    method: reply?.method ?? 'raw',
    stateVersion: reply?.stateVersion ?? null,
    degraded: reply?.degraded ?? true,
    recorded: false,
    candidates: [],
  };
}

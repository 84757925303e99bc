import { comparableAnswer, type MatchRule } from './equal-answers/match';
import type { Candidate, CascadeResult, Selection } from './types';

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
  const byName = candidates.toSorted((a, b) => Buffer.compare(Buffer.from(a.model), Buffer.from(b.model)));
  const groups = new Map<string | Candidate, Candidate[]>();
  for (const candidate of byName) {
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

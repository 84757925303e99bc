// Answers as they leave the process: as they are, or as digests with what the service can no longer work out.
import { checkAnswerLength } from './checks';
import { digestOf } from './digest';
import { type Answer, composed, fieldsOf, likenessRows, type MatchRule } from './equal-answers';
import type { Candidate } from './types';

export interface Disguise {
  /** Undefined where answers are sent as they are. */
  key: string | undefined;
  match: MatchRule;
  byField: boolean;
  pool: string;
  taskId: string;
}

export function outgoingAnswer(
  answer: Answer | null | undefined,
  { key, byField, ...task }: Disguise,
): Answer | null | undefined {
  if (key === undefined) {
    checkAnswerLength(answer);
    // A copy, since `select` may queue it after the caller has changed the original.
    return typeof answer === 'object' ? (JSON.parse(JSON.stringify(answer)) as Answer | null) : answer;
  }
  const fields = byField && fieldsOf(answer);
  if (!fields) return digestOf(answer, { key, ...task });
  return composed(
    [...fields].map(([path, { keys, value }]) => ({
      keys,
      value: digestOf(value, { key, ...task, taskId: `${task.taskId}\n${path}` }) ?? null,
    })),
  );
}

export const byName = (a: Candidate, b: Candidate): number =>
  Buffer.compare(Buffer.from(a.model), Buffer.from(b.model));

function likenessByModel(candidates: readonly Candidate[]): Map<string, Record<string, number>> {
  const compared = candidates.filter(({ answer }) => answer !== undefined && answer !== null).sort(byName);
  return new Map(
    likenessRows(compared.map(({ answer }) => answer!)).map((row, place) => [
      compared[place].model,
      Object.fromEntries(row.map((percent, back) => [compared[place - 1 - back].model, percent / 100])),
    ]),
  );
}

export function outgoingCandidates(candidates: readonly Candidate[], disguise: Disguise): Candidate[] {
  const { key, match, byField } = disguise;
  const likeness =
    key !== undefined && match === 'text' && !byField ? likenessByModel(candidates) : undefined;
  return candidates.map((each) => ({
    ...each,
    answer: outgoingAnswer(each.answer, disguise),
    signals: each.signals ? { ...each.signals } : undefined,
    fieldConfidences:
      byField || key === undefined ? each.fieldConfidences && { ...each.fieldConfidences } : undefined,
    likeness: likeness?.get(each.model),
  }));
}

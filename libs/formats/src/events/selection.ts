// From a request to select to what a method sees of it, and from the choice to its ledger event.
import type { SelectRequest } from '#api';
import { comparableAnswer } from '#client/equal-answers';
import type { Candidate, Choice } from '#core';
import { keepDetails, type PoolSettings } from '#core/schema';
import type { Digester } from './digests';
import type { Origin } from './from-requests';
import type { EventOf } from './ledger-events';

export function candidatesOf({ candidates }: SelectRequest, { match }: PoolSettings): Candidate[] {
  return candidates.map((sent) => ({
    model: sent.model,
    confidence: sent.confidence ?? null,
    answer: comparableAnswer(sent.answer, match),
    ...keepDetails(sent),
  }));
}

/** What the choice was made from. */
interface Basis {
  serving: { settings: PoolSettings };
  stateVersion: string;
  degraded: boolean;
}

export function selectionEvent(
  { pool, taskId, workload, candidates }: SelectRequest & { taskId: string },
  choice: Choice,
  { serving, stateVersion, degraded }: Basis,
  { tenant, keyId }: Origin,
  digester: Digester,
): EventOf<'selected'> {
  const digest = digester.forTask({ tenant, pool, taskId });
  const { reviewRate } = serving.settings;
  const cause = choice.abstainedBecause;
  return {
    type: 'selected',
    tenant,
    pool,
    taskId,
    keyId,
    digestKey: digester.keyId,
    workload: workload ?? undefined,
    candidates: candidates.map((sent, index) => ({
      model: sent.model,
      confidence: sent.confidence ?? null,
      answer: digest(sent.answer),
      ...keepDetails(sent),
      ...choice.forecasts[index],
    })),
    selected: choice.selected!,
    method: choice.method,
    abstained: cause !== null,
    veto: cause === null || cause === 'below-threshold' ? undefined : cause,
    degraded,
    stateVersion,
    threshold: choice.threshold ?? undefined,
    sample: reviewRate === null ? undefined : { reviewRate, review: choice.review },
    unasked: choice.unasked,
    cascade: choice.cascade,
  };
}

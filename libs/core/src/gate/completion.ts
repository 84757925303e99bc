// Whether the review sample is being reviewed. Each review counts at the place of its selection, and only once all
// before it are done or overdue: otherwise the quick ones would hide those that never come.
import type { GateParameters } from './parameters';

/** `moot` is a review whose grade the gate has no use for. */
const RESULTS = ['waiting', 'done', 'missing', 'moot'] as const;
export type ReviewResult = (typeof RESULTS)[number];

const TESTED_REVIEWS = 512;
const PER_BYTE = 4;
const GROWTH_BYTES = 16;

/** Reviews are numbered from 0, as they are asked for. */
export interface Completion {
  asked: number;
  /** None before this one is waiting. */
  resolved: number;
  /** The number of the first in `results`. */
  first: number;
  /** Two bits for each. */
  results: Uint8Array;
}

export function emptyCompletion(): Completion {
  return { asked: 0, resolved: 0, first: 0, results: new Uint8Array(0) };
}

function resultOf({ first, results }: Completion, number: number): ReviewResult {
  const place = number - first;
  return RESULTS[(results[Math.floor(place / PER_BYTE)] >> (2 * (place % PER_BYTE))) & 3];
}

/** Returns the review's number. */
export function openReview(completion: Completion): number {
  const { asked, resolved, first, results } = completion;
  if (asked - first === results.length * PER_BYTE) {
    const dropped = Math.max(0, Math.floor((resolved - TESTED_REVIEWS - first) / PER_BYTE));
    completion.first += dropped * PER_BYTE;
    completion.results = new Uint8Array(results.length - dropped + GROWTH_BYTES);
    completion.results.set(results.subarray(dropped));
  }
  return completion.asked++;
}

/** A missing review can still become done. */
export function resolveReview(completion: Completion, number: number, result: ReviewResult): void {
  const place = number - completion.first;
  if (place < 0) return;
  const [byte, shift] = [Math.floor(place / PER_BYTE), 2 * (place % PER_BYTE)];
  completion.results[byte] = (completion.results[byte] & ~(3 << shift)) | (RESULTS.indexOf(result) << shift);
  while (completion.resolved < completion.asked && resultOf(completion, completion.resolved) !== 'waiting')
    completion.resolved += 1;
}

/** A sequential test between the usual share of missing reviews and an excessive one, which turns at either bound. */
function endsIncomplete(
  completion: Completion,
  { usualMissing, excessiveMissing, missingEvidence }: GateParameters,
  end: number,
  isIncomplete: boolean,
): boolean {
  const ofMissing = Math.log(excessiveMissing / usualMissing);
  const ofDone = Math.log((1 - excessiveMissing) / (1 - usualMissing));
  let sum = isIncomplete ? missingEvidence : 0;
  for (let number = Math.max(completion.first, end - TESTED_REVIEWS); number < end; number++) {
    const result = resultOf(completion, number);
    if (result === 'moot') continue;
    sum = Math.max(0, Math.min(missingEvidence, sum + (result === 'done' ? ofDone : ofMissing)));
    if (sum === 0 || sum === missingEvidence) isIncomplete = sum > 0;
  }
  return isIncomplete;
}

/** The latest reviews can clear it before their time is up, if they would even with all that wait counted as missing. */
export function isSampleIncomplete(completion: Completion, parameters: GateParameters): boolean {
  return (
    endsIncomplete(completion, parameters, completion.resolved, false) &&
    endsIncomplete(completion, parameters, completion.asked, true)
  );
}

// Format 2 packed a task into arrays, with each of its strings stated once.
import { boundedRate } from './bounds';

/** From 0 up, the number of one of the pool's model names. From -1 down, one of the task's own strings. */
type Ref = number | null;
type Extras = [cost: number | null, signals: [name: Ref, value: number][]];
type Gated = [probability: unknown, reviewRate: number, review: unknown, index: unknown, age: unknown];

type Selection = [
  model: Ref,
  answer: Ref,
  method: unknown,
  stateVersion: unknown,
  abstained: unknown,
  degraded: unknown,
  disputed: unknown,
  gradedUndisputed: unknown,
  round: unknown,
  index: unknown,
  threshold: unknown,
  gated: Gated | null,
  reviewSlot: unknown,
  isGradeCounted: unknown,
  cascade: [explored: unknown, steps: [models: Ref[], below: unknown][]] | null,
];

type Packed = [
  strings: string[],
  head: [
    unknown,
    unknown,
    match: number,
    workload: Ref,
    fixed: boolean,
    graded: boolean,
    queue: number,
    ...unknown[],
  ],
  predictions: [Ref, unknown, Ref, unknown, unknown, unknown, unknown, unknown, unknown, Extras?][],
  grades: [Ref, Ref | Ref[], unknown, unknown, Ref, Ref][],
  selection: Selection | null,
  conflicts: [Ref, Ref | Ref[], unknown, unknown, Extras?][],
  picks: [string, Ref][],
];

export function taskV3([strings, head, predictions, grades, selection, conflicts, picks]: Packed): object {
  const text = (ref: Ref): string | Ref => (ref === null || ref >= 0 ? ref : strings[-1 - ref]);
  const answersAt = (refs: Ref | Ref[]): object =>
    Array.isArray(refs)
      ? { answer: text(refs[0]), otherAnswers: refs.slice(1).map(text) }
      : { answer: text(refs) };
  const detailsOf = ([cost, signals]: Extras = [null, []]): object => ({
    ...(signals.length > 0 && { signals: signals.map(([name, value]) => [text(name), value]) }),
    ...(cost !== null && { cost }),
  });
  const [sequence, openedAt, match, workload, fixed, graded, queue, ...rest] = head;
  const [slot, sentTogether, unsettledSlot, metFreeze, sampleNumber] = rest;
  const [model, answer, method, stateVersion, abstained, degraded, disputed, , ...more] =
    selection ?? ([] as unknown as Selection);
  const [round, selectionIndex = null, threshold, gated, reviewSlot = null, isGradeCounted, cascade] = more;
  return {
    sequence,
    openedAt,
    match: ['normalized', 'exact', 'value'][match],
    workload: text(workload),
    phase: graded ? (fixed ? 'settled' : 'unsettled') : fixed ? 'served' : 'open',
    sentTogether,
    predictions: predictions.map(
      ([
        model,
        confidence,
        answer,
        candidate,
        calibrated,
        probability,
        joined,
        round,
        marginForecast,
        extras,
      ]) => ({
        ...{ model: text(model), confidence, answer: text(answer), ...detailsOf(extras) },
        ...{ candidate, round, calibrated, probability, marginForecast, joined },
      }),
    ),
    grades: grades.map(([model, answers, correct, revision, source, keyId]) => ({
      ...{ model: text(model), ...answersAt(answers), correct },
      ...{ revision, source: text(source), keyId: text(keyId) },
    })),
    selection: selection && {
      ...{ model: text(model), answer: text(answer), method, stateVersion, abstained, degraded },
      ...{ disputed, round, threshold, isGradeCounted },
      cascade: cascade && {
        explored: cascade[0],
        steps: cascade[1].map(([models, below]) => ({ models: models.map(text), below })),
      },
    },
    conflicts: conflicts.map(([model, answers, confidence, correct, extras]) => ({
      ...{ model: text(model), ...answersAt(answers), confidence, correct },
      ...detailsOf(extras),
    })),
    picks: picks.map(([strategy, model]) => ({ strategy, model: text(model) })),
    gated: gated
      ? {
          probability: gated[0],
          abstained,
          reviewRate: boundedRate(gated[1]),
          review: gated[2],
          index: gated[3],
          age: gated[4],
          evidenceIndex: gated[2] ? gated[3] : null,
        }
      : null,
    ...{ sampleNumber, metFreeze, queue: ['live', 'imported', 'early'][queue] },
    ...{ slot, unsettledSlot, reviewSlot, selectionIndex },
    countedAfterDays: selection ? null : 0,
  };
}

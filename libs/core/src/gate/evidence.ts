// The latest grades that a threshold rests on. They are in the order of their selections, whenever they came, so an old
// review says nothing about today. Any of them can be taken back.
import { EXPECTED_ERRORS } from './levels';

const LENGTH = 800;
/** Under a lower target, right grades share an entry, so that the list still spans enough of them. */
const LOWEST_PLAIN_TARGET = 0.02;

/** Parallel lists. */
export interface Evidence {
  /** Each selection's place among the pool's, ascending. */
  indices: number[];
  levels: number[];
  /** How many right grades an entry stands for. 0 is one wrong grade. */
  rights: number[];
}

export interface Grade {
  readonly index: number;
  readonly level: number;
  readonly correct: boolean;
}

export function noEvidence(): Evidence {
  return { indices: [], levels: [], rights: [] };
}

const placeAfter = ({ indices }: Evidence, index: number): number =>
  indices.findLastIndex((each) => each <= index) + 1;

function remove({ indices, levels, rights }: Evidence, place: number): void {
  for (const list of [indices, levels, rights]) list.splice(place, 1);
}

export function addEvidence(evidence: Evidence, { index, level, correct }: Grade, target: number): void {
  const { indices, levels, rights } = evidence;
  const place = placeAfter(evidence, index);
  const neighbour = place > 0 ? rights[place - 1] : 0;
  if (correct && neighbour > 0 && neighbour < LOWEST_PLAIN_TARGET / target) {
    rights[place - 1] += 1;
    return;
  }
  indices.splice(place, 0, index);
  levels.splice(place, 0, level);
  rights.splice(place, 0, Number(correct));
  if (indices.length > LENGTH) remove(evidence, 0);
}

/** Does nothing for a grade that has left the list. */
export function withdrawEvidence(evidence: Evidence, { index, correct }: Grade): void {
  const { indices, rights } = evidence;
  for (let place = placeAfter(evidence, index) - 1; place >= 0; place--) {
    if (!correct && indices[place] < index) return;
    if (rights[place] > 0 !== correct) continue;
    if (rights[place] > 1) rights[place] -= 1;
    else remove(evidence, place);
    return;
  }
}

export const gradesAt = ({ rights }: Evidence, place: number): number => Math.max(1, rights[place]);

/**
 * The place from which errors have been more frequent than before, beyond what the probabilities explain. 0 if there is
 * none. It is the likeliest change point of a Poisson rate.
 */
export function placeOfRise(evidence: Evidence, target: number, neededLogRatio: number): number {
  const { levels, rights } = evidence;
  const exposureAt = (place: number): number =>
    gradesAt(evidence, place) * Math.max(target, EXPECTED_ERRORS[levels[place]]);
  const fit = (errors: number, exposure: number): number =>
    errors > 0 ? errors * Math.log(errors / exposure) : 0;
  let [errors, exposure] = [0, 0];
  for (let place = 0; place < rights.length; place++) {
    errors += Number(rights[place] === 0);
    exposure += exposureAt(place);
  }
  let [rise, best] = [0, fit(errors, exposure) + neededLogRatio];
  for (let place = rights.length - 1, errorsSince = 0, since = 0; place > 0; place--) {
    since += exposureAt(place);
    if (rights[place] > 0) continue;
    errorsSince += 1;
    if (errorsSince <= since * Math.max(1, errors / exposure)) continue;
    const split = fit(errorsSince, since) + fit(errors - errorsSince, exposure - since);
    if (split > best) [rise, best] = [place, split];
  }
  return rise;
}

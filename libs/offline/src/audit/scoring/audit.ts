import type { Bin } from '#core';
import { printable, score } from '#offline/report';
import { groupedBy } from '../grouped-by';
import type { Observation, Way } from '../question';
import { binsOf, type Figures, figuresOf } from './figures';
import { type HardEasy, hardEasyOf } from './hard-easy';
import { type SignalFigures, signalsOf } from './signals';

export interface Subject {
  title: string;
  /** What the answers were scored against. */
  truth: string;
  /** Whether each truth is a probability, and not one outcome. */
  exactTruths: boolean;
  /** Where the groups' difficulty is known beforehand. */
  hardestFirst: readonly string[] | undefined;
  notes: readonly string[];
}

export interface Result extends Figures {
  /** Null for all the models together. */
  model: string | null;
  way: Way;
  hardEasy: HardEasy | null;
  groups: (Figures & { group: string })[];
  bins: Bin[];
}

export interface Audit extends Omit<Subject, 'hardestFirst'> {
  questions: number;
  /** The first way is the one that the limit and the log go by. */
  ways: Way[];
  results: Result[];
  signals: SignalFigures[];
}

function resultOf(
  model: string | null,
  way: Way,
  observations: readonly Observation[],
  { exactTruths, hardestFirst }: Subject,
): Result {
  const groups = [...groupedBy(observations, ({ group }) => group)];
  if (hardestFirst) groups.sort(([a], [b]) => hardestFirst.indexOf(a) - hardestFirst.indexOf(b));
  return {
    model,
    way,
    ...figuresOf(observations, exactTruths),
    hardEasy: hardEasyOf(observations, hardestFirst),
    groups: groups.some(([group]) => group !== '')
      ? groups.map(([group, members]) => ({ group, ...figuresOf(members, exactTruths) }))
      : [],
    bins: binsOf(observations),
  };
}

export function auditOf(observations: readonly Observation[], subject: Subject): Audit {
  const byModel = groupedBy<Observation, string | null>(observations, ({ model }) => model);
  if (byModel.size > 1) byModel.set(null, [...observations]);
  const { title, truth, exactTruths, notes } = subject;
  const ways = [...new Set(observations.map(({ way }) => way))];
  return {
    title,
    truth,
    exactTruths,
    questions: new Set(observations.map(({ id }) => id)).size,
    ways,
    results: [...byModel].flatMap(([model, own]) =>
      [...groupedBy(own, ({ way }) => way)].map(([way, members]) => resultOf(model, way, members, subject)),
    ),
    signals: signalsOf(observations, ways),
    notes,
  };
}

/** Why the audit fails, if it does. A model must not pass on the few replies that could be read. */
export function failuresOf({ results, ways }: Audit, maxEce: number | undefined): string[] {
  if (results.every(({ scored }) => scored === 0)) return ['No reply could be scored.'];
  const unanswered = results.filter(
    ({ model, scored, noConfidence }) => model !== null && scored + noConfidence === 0,
  );
  if (unanswered.length > 0)
    return unanswered.map(({ model, way }) => `${printable(model!)}, ${way}: no question got an answer.`);
  if (maxEce === undefined) return [];
  return results.flatMap(({ model, way, ece, scored, noAnswer, noConfidence }) => {
    if (model === null || way !== ways[0]) return [];
    const name = `${printable(model)}, ${way}`;
    const total = scored + noAnswer + noConfidence;
    if (ece === null || scored * 2 < total)
      return [`${name}: only ${scored} of ${total} could be scored, too few for --max-ece.`];
    return ece > maxEce ? [`${name}: ECE ${score(ece)} is above --max-ece ${maxEce}.`] : [];
  });
}

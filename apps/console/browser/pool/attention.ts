// What in a pool needs its owner, the most urgent first.
import type { PoolView } from '#api';

export interface Concern {
  title: string;
  detail: string;
}

export function concernsOf(view: PoolView): Concern[] {
  const { setAside, degraded, settings, counts, warnings, gate } = view;
  const when = (applies: boolean, title: string, detail: string): Concern[] =>
    applies ? [{ title, detail }] : [];
  return [
    ...when(setAside !== null, 'It has stopped learning.', 'Rebuild the state, or delete the pool.'),
    ...when(degraded, 'The calibrator is catching up.', 'Until it has, these figures may be partial.'),
    ...warnings.map((detail) => ({ title: '', detail })),
    ...when(gate?.status === 'gathering-evidence', 'Grade the first tasks.', gate?.reason ?? ''),
    ...when(
      settings.frozen,
      'This pool is frozen.',
      'Outcomes are joined and scored, but nothing is learnt.',
    ),
    ...when(
      counts.gradedTasks === 0 && !gate?.status,
      'No outcome yet.',
      'The pool learns once you say which answers were right, with POST /v1/outcomes.',
    ),
  ];
}

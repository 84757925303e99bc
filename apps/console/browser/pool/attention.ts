// What in a pool needs its owner, the most urgent first.
import type { PoolView } from '#api';
import { amount } from '../format';

export interface Concern {
  title: string;
  detail: string;
}

/** A budget bounds a mean, which wanders a little and runs high in a pool's first few hundred tasks. */
const OVERSPEND = 1.1;
const SETTLED_AFTER_SELECTIONS = 500;

function aboutBudget({ cascade, counts }: PoolView): Concern[] {
  if (!cascade?.budget) return [];
  const { note, budget, meanSpend } = cascade;
  if (note !== null) return [{ title: 'The budget cannot be held.', detail: note }];
  if (meanSpend === null || meanSpend <= OVERSPEND * budget || counts.selections < SETTLED_AFTER_SELECTIONS)
    return [];
  const detail = `A task has lately cost ${amount(meanSpend)}, against ${amount(budget)}. Check whether a price has risen, or callers ask models that the plan did not name.`;
  return [{ title: 'The budget is overspent.', detail }];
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
    ...aboutBudget(view),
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

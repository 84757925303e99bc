// The caller's loop, on a logged task: ask what `nextStep` says, until it says stop.
import type { Task } from '../methods/method';
import { type CascadeSettings, certaintyOf, nextStep, type Plan } from './next';
import type { Assess } from './table';

export interface Played {
  /** Indices of the logged task's candidates, ascending. */
  readonly asked: readonly number[];
  readonly steps: number;
  readonly explored: boolean;
}

/** `parts` are the task, or else its fields. All have the same models. */
export function playTask(
  plan: Plan,
  settings: CascadeSettings,
  assess: Assess,
  parts: readonly Task[],
  taskId: string,
  needed: number,
): Played {
  const all = parts[0].candidates;
  let asked: number[] = [];
  const certaintyIn = ({ workload, candidates }: Task): number =>
    certaintyOf(assess({ workload, candidates: asked.map((index) => candidates[index]) }));
  const certainty = (): number => parts.reduce((sum, part) => sum + certaintyIn(part), 0) / parts.length;
  for (let steps = 0; ; steps++) {
    const candidates = asked.map((index) => all[index]);
    const available = all.flatMap(({ model }, index) => (asked.includes(index) ? [] : model));
    const { next, explored } = nextStep(plan, settings, { taskId, candidates, certainty, available, needed });
    if (next.length === 0) return { asked, steps, explored };
    asked = all.flatMap(({ model }, index) => (asked.includes(index) || next.includes(model) ? index : []));
  }
}

// The caller's loop, on a logged task: ask what `nextStep` says, until it says stop.
import type { Task } from '../methods/method';
import { type CascadeSettings, nextStep, type Plan } from './next';
import type { Assess } from './table';

export interface Played {
  /** Indices of the logged task's candidates, ascending. */
  readonly asked: readonly number[];
  readonly steps: number;
  readonly explored: boolean;
}

export function playTask(
  plan: Plan,
  settings: CascadeSettings,
  assess: Assess,
  { workload, candidates: all }: Task,
  taskId: string,
  needed: number,
): Played {
  let asked: number[] = [];
  for (let steps = 0; ; steps++) {
    const candidates = asked.map((index) => all[index]);
    const available = all.flatMap(({ model }, index) => (asked.includes(index) ? [] : model));
    const assessment =
      asked.length > 0 && available.length > 0 ? assess({ workload, candidates }) : undefined;
    const { next, explored } = nextStep(plan, settings, {
      taskId,
      candidates,
      assessment,
      available,
      needed,
    });
    if (next.length === 0) return { asked, steps, explored };
    asked = all.flatMap(({ model }, index) => (asked.includes(index) || next.includes(model) ? index : []));
  }
}

// The parts of a stream that are scored apart: all of it, each workload and each model.
import { compareCodePoints } from '#core';
import { documentOf, NONE, NOT_GRADED } from '../log/log';
import type { Stream } from '../replay/stream';
import { Bootstrap, type BootstrapSize } from './bootstrap';

/** Beyond this many models or workloads, only the largest get figures of their own. */
export const MAX_SLICES = 256;

const WHOLE_BOOTSTRAP: BootstrapSize = { groups: 1000, resamples: 1000 };
const PART_BOOTSTRAP: BootstrapSize = { groups: 200, resamples: 400 };

export interface Slice {
  readonly name: string;
  /** The positions of its tasks in the stream, ascending. `steps[i]` is in the bootstrap's group `groups[i]`. */
  readonly steps: Int32Array;
  readonly groups: Uint16Array;
  /** For a model's slice, its one slot in each step. Otherwise the slice has all the slots of its steps. */
  readonly slots: Int32Array | null;
  readonly gradedSlots: Int32Array;
  readonly groupOfGraded: Uint16Array;
  readonly taskCount: number;
  readonly bootstrap: Bootstrap;
}

function gradedIn(
  { firstSlot, gradeOfSlot }: Stream,
  { steps, slots, groups }: Pick<Slice, 'steps' | 'slots' | 'groups'>,
): Pick<Slice, 'gradedSlots' | 'groupOfGraded'> {
  const most = slots?.length ?? steps.reduce((sum, step) => sum + firstSlot[step + 1] - firstSlot[step], 0);
  const gradedSlots = new Int32Array(most);
  const groupOfGraded = new Uint16Array(most);
  let count = 0;
  for (let i = 0; i < steps.length; i++) {
    const first = slots ? slots[i] : firstSlot[steps[i]];
    const end = slots ? first + 1 : firstSlot[steps[i] + 1];
    for (let slot = first; slot < end; slot++) {
      if (gradeOfSlot[slot] === NOT_GRADED) continue;
      gradedSlots[count] = slot;
      groupOfGraded[count++] = groups[i];
    }
  }
  return { gradedSlots: gradedSlots.subarray(0, count), groupOfGraded: groupOfGraded.subarray(0, count) };
}

function sliceOf(
  stream: Stream,
  name: string,
  steps: Int32Array,
  slots: Int32Array | null,
  size: BootstrapSize,
): Slice {
  const repeats = stream.episodes.length > 1 || stream.log.fields !== undefined;
  // All the steps of one task are resampled together: scoring it again, or another of its fields, is no new evidence.
  const indexOfTask = new Map<number, number>();
  if (repeats) {
    for (const step of steps) {
      const task = documentOf(stream.log, stream.taskOfStep[step]);
      if (!indexOfTask.has(task)) indexOfTask.set(task, indexOfTask.size);
    }
  }
  const taskCount = repeats ? indexOfTask.size : steps.length;
  const bootstrap = new Bootstrap(taskCount, size);
  const assigned = bootstrap.assignGroups();
  const groups = repeats
    ? Uint16Array.from(
        steps,
        (step) => assigned[indexOfTask.get(documentOf(stream.log, stream.taskOfStep[step])) ?? 0],
      )
    : assigned;
  return { name, steps, groups, slots, ...gradedIn(stream, { steps, slots, groups }), taskCount, bootstrap };
}

export function wholeSlice(stream: Stream): Slice {
  const steps = stream.taskOfStep.map((_, step) => step);
  return sliceOf(stream, '', steps, null, WHOLE_BOOTSTRAP);
}

/** The indices of the lists that are not empty, or of the longest of them, ascending. */
function largest(lists: readonly (readonly number[])[]): number[] {
  return [...lists.keys()]
    .filter((index) => lists[index].length > 0)
    .sort((a, b) => lists[b].length - lists[a].length)
    .slice(0, MAX_SLICES)
    .sort((a, b) => a - b);
}

/** In the order of their first rows. */
export function workloadSlices(stream: Stream): Slice[] {
  const { workloads, taskWorkload } = stream.log;
  const steps = workloads.map((): number[] => []);
  stream.taskOfStep.forEach((task, step) => {
    if (taskWorkload[task] !== NONE) steps[taskWorkload[task]].push(step);
  });
  return largest(steps).map((index) =>
    sliceOf(stream, workloads[index], new Int32Array(steps[index]), null, PART_BOOTSTRAP),
  );
}

/** In the order of their names. */
export function modelSlices(stream: Stream): Slice[] {
  const { log, firstSlot, rowOfSlot } = stream;
  const steps = log.models.map((): number[] => []);
  const slots = log.models.map((): number[] => []);
  for (let step = 0; step < stream.taskOfStep.length; step++) {
    for (let slot = firstSlot[step]; slot < firstSlot[step + 1]; slot++) {
      const model = log.rows.model[rowOfSlot[slot]];
      steps[model].push(step);
      slots[model].push(slot);
    }
  }
  return largest(steps)
    .map((model) =>
      sliceOf(
        stream,
        log.models[model],
        new Int32Array(steps[model]),
        new Int32Array(slots[model]),
        PART_BOOTSTRAP,
      ),
    )
    .sort((a, b) => compareCodePoints(a.name, b.name));
}

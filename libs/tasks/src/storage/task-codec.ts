// Tasks are nearly all of the store's memory, so a stored one names its models by their numbers in the pool.
import { z } from 'zod';
import { adapted, type Codec, count, entryCodec } from '#formats';
import { type Task, taskSchema } from '../life/task';

const stored = entryCodec('task', taskSchema(z.union([count, z.string()])));

function withModels<From, To>(task: Task<From>, convert: (model: From) => To): Task<To> {
  const named = <Item extends { model: From }>(item: Item): Omit<Item, 'model'> & { model: To } => ({
    ...item,
    model: convert(item.model),
  });
  const maybeNamed = <Item extends { model: From | null }>(
    item: Item,
  ): Omit<Item, 'model'> & { model: To | null } => ({
    ...item,
    model: item.model === null ? null : convert(item.model),
  });
  const { selection, fields } = task;
  return {
    ...(task as Omit<Task<From>, 'fields'>),
    predictions: task.predictions.map(named),
    grades: task.grades.map(maybeNamed),
    selection: selection && {
      ...named(selection),
      cascade: selection.cascade && {
        ...selection.cascade,
        steps: selection.cascade.steps.map((step) => ({ ...step, models: step.models.map(convert) })),
      },
    },
    conflicts: task.conflicts.map(maybeNamed),
    picks: task.picks.map(named),
    ...(fields && { fields: fields.map((field) => withModels(field, convert)) }),
  };
}

export function taskCodec(names: ReadonlyMap<string, number>): Codec<Task> {
  return adapted(
    stored,
    (task: Task) => {
      // A name gets its number with its first prediction or never, so the bytes do not depend on when they are made.
      const predicted = new Set(task.predictions.map(({ model }) => model));
      return withModels(task, (model) => (predicted.has(model) ? names.get(model) : undefined) ?? model);
    },
    (task) => {
      const byNumber = [...names.keys()];
      return withModels(task, (model) => (typeof model === 'string' ? model : byNumber[model]));
    },
  );
}

// One request's predictions for a task are one ledger record, and so are its grades for a task.
import type { Outcome, Prediction } from '#api';
import { fieldsOf, isDocument } from '#client/equal-answers';
import { faultOfDocuments, formOf, splitFields, wordingsOf } from '#core';
import { DEFAULT_SETTINGS, keepDetails, LIMITS, type PoolSettings } from '#core/schema';
import type { Digester } from './digests';
import { correctFieldsOf, digestedValues, fieldKey } from './fields';
import type { EventOf, TaskEvent } from './ledger-events';

export type AnswerRules = Pick<PoolSettings, 'match' | 'byField'>;

export interface Origin {
  tenant: string;
  keyId?: string;
  imported?: boolean;
  /** By pool, where they are known. */
  rules?: ReadonlyMap<string, AnswerRules>;
}

type AboutTask = Omit<EventOf<'graded'>, 'type' | 'grades'>;

export type ToEvents<Item> = (items: readonly Item[], origin: Origin, digester: Digester) => TaskEvent[];

/** In the order of each task's first item. A task with more items than a record may hold gets several. */
function byTask<Item extends { pool: string; taskId: string }>(
  items: readonly Item[],
  sizeOf: (item: Item) => number = () => 1,
): Item[][] {
  const groups: Item[][] = [];
  const open = new Map<string, { items: Item[]; size: number }>();
  let group: { items: Item[]; size: number } | undefined;
  for (const item of items) {
    const continues = group && group.items[0].taskId === item.taskId && group.items[0].pool === item.pool;
    if (!continues) group = open.get(`${item.pool}\t${item.taskId}`);
    if (!group || group.size + sizeOf(item) > LIMITS.candidatesPerTask) {
      group = { items: [], size: 0 };
      groups.push(group.items);
      open.set(`${item.pool}\t${item.taskId}`, group);
    }
    group.items.push(item);
    group.size += sizeOf(item);
  }
  return groups;
}

function aboutTask(
  { pool, taskId }: { pool: string; taskId: string },
  origin: Origin,
  digester: Digester,
): AboutTask {
  const { tenant, keyId, imported } = origin;
  return { tenant, pool, taskId, keyId, digestKey: digester.keyId, imported: imported || undefined };
}

function predictionEvent(
  predictions: readonly Prediction[],
  origin: Origin,
  digester: Digester,
): EventOf<'predicted'> {
  const task = aboutTask(predictions[0], origin, digester);
  const { match, byField } = origin.rules?.get(task.pool) ?? DEFAULT_SETTINGS;
  const digest = digester.forTask(task);
  const wordings = match === 'text' && !byField ? wordingsOf(predictions) : [];
  const fields = byField ? splitFields(predictions, match) : [];
  return {
    type: 'predicted',
    ...task,
    workload: predictions.find(({ workload }) => workload)?.workload ?? undefined,
    form: formOf(predictions.map(({ answer }) => answer)),
    predictions: predictions.map((sent, index) => ({
      model: sent.model,
      confidence: sent.confidence ?? null,
      answer: byField && !isDocument(sent.answer) ? undefined : digest(sent.answer),
      wording: wordings[index],
      ...keepDetails(sent),
    })),
    fields:
      fields.length === 0
        ? undefined
        : fields.map(({ path, values }) => ({ path, values: digestedValues(digester, task, path, values) })),
  };
}

export const predictionEvents: ToEvents<Prediction> = (items, origin, digester) =>
  byTask(items)
    .flatMap((together) => {
      const isTooLarge =
        origin.rules?.get(together[0].pool)?.byField &&
        faultOfDocuments(together.map(({ answer }) => answer));
      return isTooLarge ? together.map((each) => [each]) : [together];
    })
    .map((predictions) => predictionEvent(predictions, origin, digester));

function sizeOf({
  correctAnswer,
  correctAnswers = [correctAnswer!],
  wrongFields = [],
  rightFields = [],
}: Outcome): number {
  const values = correctAnswers.reduce<number>(
    (sum, each) => sum + (fieldsOf(each)?.size ?? 0),
    wrongFields.length + rightFields.length,
  );
  return Math.max(correctAnswers.length, (LIMITS.candidatesPerTask * values) / LIMITS.valuesPerTask);
}

export const outcomeEvents: ToEvents<Outcome> = (items, origin, digester) =>
  byTask(items, sizeOf).map((outcomes): EventOf<'graded'> => {
    const task = aboutTask(outcomes[0], origin, digester);
    const digest = digester.forTask(task);
    const keysOf = (paths: readonly string[]): string[] =>
      [...new Set(paths)].map((path) => fieldKey(task.taskId, path)).sort();
    // While the pool's rules are out of reach its fields are digested too, so that no grade is lost.
    const mayHaveFields = origin.rules?.get(task.pool)?.byField !== false;
    return {
      type: 'graded',
      ...task,
      grades: outcomes.map(
        ({ model, correct, correctAnswer, correctAnswers, wrongFields, rightFields, revision, source }) => {
          const answers = correctAnswers ?? [correctAnswer];
          const wrong = wrongFields ?? (rightFields && []);
          return {
            model,
            correct: wrong ? wrong.length === 0 : correct,
            correctAnswer: digest(answers[0]),
            otherAnswers: correctAnswers?.slice(1).map((other) => digest(other)!),
            correctFields:
              mayHaveFields && !faultOfDocuments(answers)
                ? correctFieldsOf(digester, task, answers)
                : undefined,
            wrongFields: wrong && keysOf(wrong),
            rightFields: rightFields && keysOf(rightFields),
            revision: revision || undefined,
            source: source ?? undefined,
          };
        },
      ),
    };
  });

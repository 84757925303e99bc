// What the ledger holds of a document's fields.
import { hash } from 'node:crypto';
import { type Answer, fieldsOf, pathsAbove } from '#client/equal-answers';
import type { FieldValue } from '#core';
import type { Digester, TaskName } from './digests';
import type { Digests, EventOf } from './ledger-events';

type CorrectFields = NonNullable<EventOf<'graded'>['grades'][number]['correctFields']>;
type Value = NonNullable<NonNullable<EventOf<'predicted'>['fields']>[number]['values'][number]>;

/** It is no secret, so that the fold can give it to a model that came before a field did. */
export const ABSENT = 'absent______';
export const ABSENT_DIGESTS: Digests = [ABSENT, ABSENT];

/** A grade names a field by this, so that no key is stored which the task does not have already. */
export function fieldKey(taskId: string, path: string): string {
  return hash('sha256', `${taskId}\n${path}`, 'base64url').slice(0, 8);
}

function digesterOf(digester: Digester, task: TaskName, path: string): (value: Answer | null) => Digests {
  const digest = digester.forTask({ ...task, taskId: `${task.taskId}\n${path}` });
  return (value) => digest(value) ?? ABSENT_DIGESTS;
}

export function digestedValues(
  digester: Digester,
  task: TaskName,
  path: string,
  values: readonly (FieldValue | null)[],
): (Value | null)[] {
  const digest = digesterOf(digester, task, path);
  return values.map(
    (each) => each && { confidence: each.confidence, answer: digest(each.value), wording: each.wording },
  );
}

/** A field is right if it is as in any of the answers. Undefined if none is an object. */
export function correctFieldsOf(
  digester: Digester,
  task: TaskName,
  answers: readonly (Answer | undefined)[],
): CorrectFields | undefined {
  const documents = answers.flatMap((answer) => fieldsOf(answer) ?? []);
  if (documents.length === 0) return undefined;
  const paths = new Set(documents.flatMap((fields) => [...fields.keys()]));
  const branches = new Set([...paths].flatMap(pathsAbove));
  return [...new Set([...paths, ...branches])].map((path) => {
    const values = paths.has(path)
      ? documents.flatMap((fields) => fields.get(path) ?? []).map(({ value }) => value)
      : [null];
    const [correctAnswer, ...others] = values.map(digesterOf(digester, task, path));
    return {
      key: fieldKey(task.taskId, path),
      correctAnswer,
      otherAnswers: others.length > 0 ? others : undefined,
      isBranch: branches.has(path) || undefined,
    };
  });
}

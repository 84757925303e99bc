// Under `byField` a task's answers are documents, and each of their fields is decided as a task of its own would be.
import {
  type Answer,
  type Field,
  fieldAt,
  fieldsOf,
  type MatchRule,
  pathsAmong,
} from '#client/equal-answers';
import { drawFor } from './gate/review';
import type { Wording } from './methods/method';
import { LIMITS } from './schema/limits';
import { wordingsOf } from './wording';

export interface SentDocument {
  readonly model: string;
  readonly answer?: Answer | null;
  readonly confidence?: number | null;
  readonly fieldConfidences?: Readonly<Record<string, number | null>> | null;
}

export interface FieldValue {
  /** Null if it is absent, which is an answer too. */
  readonly value: Answer | null;
  /** As the model wrote it. Undefined if it left it out. */
  readonly written: Field | undefined;
  readonly confidence: number | null;
  readonly wording?: Wording;
}

export interface SplitField {
  readonly path: string;
  /** Parallel to the answers. Null for one that is no object. */
  readonly values: readonly (FieldValue | null)[];
}

/** Why these answers to one task are too large to take by field, if they are. It quotes nothing of them. */
export function faultOfDocuments(answers: readonly (Answer | null | undefined)[]): string | undefined {
  const { fieldsPerTask, valuesPerTask, pathLength } = LIMITS;
  const paths = new Set<string>();
  for (const answer of answers) {
    for (const path of fieldsOf(answer)?.keys() ?? []) paths.add(path);
    if (paths.size > fieldsPerTask)
      return `must have at most ${fieldsPerTask} different fields under byField`;
  }
  if (paths.size * answers.length > valuesPerTask)
    return `must have at most ${valuesPerTask} values under byField, which is the fields times the answers`;
  if ([...paths].some((path) => path.length > pathLength || /[\p{Cc}\p{Cs}]/u.test(path)))
    return `must have paths of at most ${pathLength} characters under byField, with no control characters`;
  return undefined;
}

/** An array is one value, so its items' confidences are multiplied. A field with none has its document's. */
function confidencesOf(
  { confidence = null, fieldConfidences }: SentDocument,
  paths: ReadonlySet<string>,
): (path: string) => number | null {
  const ofItems = new Map<string, number>();
  const stated = new Map(Object.entries(fieldConfidences ?? {}));
  for (const [path, value] of stated) {
    const array = [...path.matchAll(/\.\d+(?=\.|$)/g)]
      .map(({ index }) => path.slice(0, index))
      .find((each) => paths.has(each));
    if (array !== undefined && value !== null) ofItems.set(array, (ofItems.get(array) ?? 1) * value);
  }
  return (path) => stated.get(path) ?? ofItems.get(path) ?? confidence;
}

export function splitFields(sent: readonly SentDocument[], match: MatchRule): SplitField[] {
  const documents = sent.map(({ answer }) => fieldsOf(answer));
  const paths = pathsAmong(documents);
  const known = new Set(paths);
  const confidences = sent.map((each) => confidencesOf(each, known));
  return paths.map((path) => {
    const answers = sent.map(({ model }, index) => ({
      model,
      answer: documents[index]?.get(path)?.value ?? null,
    }));
    const wordings = match === 'text' ? wordingsOf(answers, paths.length) : [];
    const values = documents.map(
      (fields, index) =>
        fields && {
          value: answers[index].answer,
          written: fieldAt(fields, path),
          confidence: confidences[index](path),
          wording: wordings[index],
        },
    );
    return { path, values: values.map((each) => each ?? null) };
  });
}

/** The field that stands for its document wherever tasks have to be independent: in the drift tests and the cascade's sample. */
export function leadAmong(taskId: string, count: number): number {
  return Math.floor(count * drawFor('lead', taskId));
}

// An object as fields, and back. An array is one value, and a field that is null, blank or missing is absent.
import type { Answer } from './match';

export interface Field {
  /** The keys that lead to it. Joined by dots, they are its path. */
  readonly keys: readonly string[];
  /** Null if it is absent. */
  readonly value: Answer | null;
}

export const isDocument = (answer: unknown): answer is Record<string, unknown> =>
  typeof answer === 'object' && answer !== null && !Array.isArray(answer);

/** By path. Undefined for an answer that is no object. */
export function fieldsOf(answer: Answer | null | undefined): Map<string, Field> | undefined {
  if (!isDocument(answer)) return undefined;
  const fields = new Map<string, Field>();
  function visit(object: Record<string, unknown>, above: readonly string[]): void {
    for (const [key, value] of Object.entries(object)) {
      const keys = [...above, key];
      if (isDocument(value) && Object.keys(value).length > 0) visit(value, keys);
      else if (value !== undefined) {
        const isAbsent = isDocument(value) || (typeof value === 'string' && value.trim() === '');
        fields.set(keys.join('.'), { keys, value: isAbsent ? null : value });
      }
    }
  }
  visit(answer, []);
  return fields;
}

/** Those of `a.b.c` are `a` and `a.b`. */
export const pathsAbove = (path: string): string[] =>
  [...path.matchAll(/\./g)].map(({ index }) => path.slice(0, index));

/** The paths that any of the objects has, in order of appearance. A null in place of an object only says that its fields are absent. */
export function pathsAmong(documents: readonly (ReadonlyMap<string, Field> | undefined)[]): string[] {
  const paths = [...new Set(documents.flatMap((fields) => [...(fields?.keys() ?? [])]))];
  const branches = new Set(paths.flatMap(pathsAbove));
  const hasValue = (path: string): boolean =>
    documents.some((fields) => (fields?.get(path)?.value ?? null) !== null);
  return paths.filter((path) => !branches.has(path) || hasValue(path));
}

/** What an object says of a path: its own field, or the null that stands above it. */
export function fieldAt(fields: ReadonlyMap<string, Field> | undefined, path: string): Field | undefined {
  return (
    fields?.get(path) ??
    pathsAbove(path)
      .map((above) => fields?.get(above))
      .find((field) => field?.value === null)
  );
}

/** Where a value and an object claim one place, the object gets it. */
export function composed(fields: Iterable<Field | undefined>): Record<string, unknown> {
  const root = {};
  const set = (holder: object, key: string, value: unknown): object =>
    Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
  const own = (holder: object, key: string): unknown => Object.getOwnPropertyDescriptor(holder, key)?.value;
  for (const field of fields) {
    if (!field) continue;
    let holder: object = root;
    for (const key of field.keys.slice(0, -1)) {
      if (!isDocument(own(holder, key))) set(holder, key, {});
      holder = own(holder, key) as object;
    }
    const last = field.keys.at(-1)!;
    if ((own(holder, last) ?? null) === null) set(holder, last, field.value);
  }
  return root;
}

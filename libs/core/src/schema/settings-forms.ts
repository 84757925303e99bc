// The forms that a pool's settings take: shown, changed by a merge patch, and stored.
import { z } from 'zod';
import { name } from './fields';
import { LIMITS } from './limits';
import { named } from './named';
import {
  type PoolSettings,
  type Row,
  TABLE_NAMES,
  type TableName,
  TABLES,
  VALUES,
  type Values,
} from './settings';
import { mapValues, unbounded } from './shapes';

type Patch<Whole> = { [Field in keyof Whole]?: Whole[Field] | null };

export type SettingsView = Values & { [Table in TableName]: Record<string, Row<Table>> };
/** A JSON Merge Patch: what is absent stays as it is, and what is null goes back to its default. */
export type SettingsChange = Patch<
  Values & { [Table in TableName]: Record<string, Patch<Row<Table>> | null> }
>;

type Shape = Record<string, z.ZodType>;
type Adapt = (schema: z.ZodType) => z.ZodType;

/** The types above say what the derived schemas give. The compiler cannot follow the derivation itself. */
const objectOf = <Value>(shape: Shape, adapt: Adapt, more: Shape = {}): z.ZodType<Value> =>
  z.strictObject(
    { ...mapValues(shape, adapt), ...more },
    'must be an object',
  ) as z.ZodType as z.ZodType<Value>;

const GIVEN: Shape = mapValues(VALUES, (value) => value.unwrap());

export const settingsView = objectOf<SettingsView>(
  GIVEN,
  (value) => value,
  mapValues(TABLES, ({ of, fields }) =>
    named(
      name,
      objectOf(fields, (field) => field.optional()),
    ).describe(`By the name of a ${of}.`),
  ),
);

function patchOf(adapt: Adapt): z.ZodType<SettingsChange> {
  const optional: Adapt = (schema) => adapt(schema).nullish();
  const tables = mapValues(TABLES, ({ of, fields }) =>
    named(adapt(name) as z.ZodType<string>, objectOf(fields, optional).nullable())
      .nullish()
      .describe(`Merged by ${of} and by field. Null removes a field, a ${of} or all.`),
  );
  return objectOf(GIVEN, optional, tables);
}

export const settingsChange = patchOf((schema) => schema)
  .superRefine((change, context) => {
    const refuse = (path: string[], message: string): void =>
      context.addIssue({ code: 'custom', path, message });
    for (const table of TABLE_NAMES) {
      if (Object.keys(change[table] ?? {}).length > LIMITS.rowsPerTable)
        refuse([table], `must name at most ${LIMITS.rowsPerTable} ${table}`);
    }
    for (const [model, row] of Object.entries(change.models ?? {})) {
      if (row?.inheritFrom === model) refuse(['models', model, 'inheritFrom'], 'must name another model');
    }
  })
  .describe('Null puts a setting back to its default.');

export const storedSettingsChange = patchOf(unbounded);

/** A setting that was declared after the entry was written takes its default. */
export const storedSettings = objectOf<PoolSettings>(
  VALUES,
  unbounded,
  mapValues(TABLES, ({ fields }) => {
    const row = objectOf(fields, (field) => unbounded(field).optional());
    return z.map(z.string(), row).default(() => new Map());
  }),
);

export const DEFAULT_SETTINGS: Readonly<PoolSettings> = storedSettings.parse({});

export function viewSettings(settings: PoolSettings): SettingsView {
  return { ...settings, ...mapValues(TABLES, (_, table) => Object.fromEntries<object>(settings[table])) };
}

/** `leftOut` names the table of each new row for which there is no room. */
export function changeSettings(
  current: PoolSettings,
  change: SettingsChange,
): { settings: PoolSettings; leftOut: TableName[] } {
  const leftOut: TableName[] = [];
  const tables = mapValues(TABLES, (_, table) => {
    const rows = new Map<string, object>(change[table] === null ? [] : current[table]);
    for (const [key, patch] of Object.entries<object | null>(change[table] ?? {})) {
      const row = patch ? patched(rows.get(key) ?? {}, patch) : {};
      if (Object.keys(row).length === 0) rows.delete(key);
      else rows.set(key, row);
    }
    for (const key of [...rows.keys()].slice(LIMITS.rowsPerTable)) {
      rows.delete(key);
      leftOut.push(table);
    }
    return rows;
  });
  return { settings: storedSettings.parse({ ...patched(current, change), ...tables }), leftOut };
}

/** A field that is null goes. */
function patched(value: object, patch: object): object {
  const given = Object.entries(patch).filter(([, field]) => field !== undefined);
  const merged = Object.entries({ ...value, ...Object.fromEntries(given) });
  return Object.fromEntries(merged.filter(([, field]) => field !== null));
}

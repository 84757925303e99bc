// What a row holds beyond its answer's equality: all of the answer, and what goes with it as text or by field.
import { z } from 'zod';
import { isDocument } from '#client/equal-answers';
import { named } from '#core/schema';
import type { Nested, Origin } from '#offline/files';
import type { Layout } from './columns';
import { acceptedAnswers } from './gold';
import type { AnswerDetails } from './log';
import { nestedIn } from './nested-cells';

const ratio = z.number().min(0).max(1);
const TABLES = {
  likeness: [named(z.string(), ratio), 'models and numbers from 0 to 1'],
  field_confidences: [named(z.string(), ratio.nullable()), 'paths and numbers from 0 to 1'],
  field_grades: [named(z.string(), z.boolean().nullable()), 'paths and true or false'],
} as const;

export interface Cells {
  readonly layout: Layout;
  readonly cells: readonly string[];
  readonly nested: Nested | undefined;
  /** Where the correct answer comes from another file. */
  readonly gold?: { cell: string; nested: object | undefined };
}

export function detailsOf(
  { layout, cells, nested, gold }: Cells,
  byField: boolean,
  origin: Origin,
  line: number,
): AnswerDetails {
  const cellOf = (role: keyof Layout): string => cells[layout[role][0]] ?? '';
  const objectOf = (role: keyof Layout): object | undefined =>
    nested?.[layout[role][0]] ?? nestedIn(cellOf(role));
  function table<Role extends keyof typeof TABLES>(
    role: Role,
  ): z.output<(typeof TABLES)[Role][0]> | undefined {
    if (cellOf(role) === '' && !objectOf(role)) return undefined;
    const [schema, description] = TABLES[role];
    const { data } = schema.safeParse(objectOf(role));
    if (!data) throw origin.error(line, `${role} should be an object of ${description}.`);
    return data as z.output<(typeof TABLES)[Role][0]>;
  }
  if (!byField)
    return { answer: nested?.[layout.answer[0]] ?? (cellOf('answer') || null), likeness: table('likeness') };
  const correct = gold ?? { cell: cellOf('correct_answer'), nested: objectOf('correct_answer') };
  const correctAnswers = acceptedAnswers(correct.cell, correct.nested ?? nestedIn(correct.cell)).filter(
    isDocument,
  );
  return {
    answer: objectOf('answer') ?? (cellOf('answer') || null),
    correctAnswers: correctAnswers.length > 0 ? correctAnswers : undefined,
    fieldConfidences: table('field_confidences'),
    fieldGrades: table('field_grades'),
  };
}

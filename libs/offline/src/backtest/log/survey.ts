// Looks at the columns of a log's files, to tell files of grades from files of predictions.
import { displayName, Origin, readTable, STANDARD_INPUT } from '#offline/files';
import {
  type ColumnChoices,
  FILE_COLUMN,
  layoutOf,
  type NestedNames,
  ROLES,
  ROW_COLUMN,
  signalColumns,
} from './columns';
import { Reshaper } from './reshaper';

export interface Survey {
  file: string;
  /** Those of the user's choices that name a column of this file. */
  columns: ColumnChoices;
  /** It has no answer, confidence, signal or cost. */
  isBare: boolean;
  hasGrades: boolean;
  hasModel: boolean;
}

class FirstRow extends Error {}

/** Undefined for standard input, which can be read only once, and for a file whose fault its reader will report. */
export async function survey(
  file: string,
  choices: ColumnChoices,
  encoding?: string,
): Promise<Survey | undefined> {
  if (file === STANDARD_INPUT) return undefined;
  let [names, nested]: [string[], NestedNames] = [[], new Set()];
  const origin = new Origin(displayName(file));
  const reshaper = new Reshaper(origin, choices, {
    header: (own, _line, _final, fields) =>
      void ([names, nested] = [[FILE_COLUMN, ROW_COLUMN, ...own], fields]),
    row() {
      throw new FirstRow();
    },
  });
  try {
    await readTable(file, origin, reshaper, { encoding, onNote: () => undefined })
      .then(() => reshaper.release())
      .catch((error: Error) => (error instanceof FirstRow ? undefined : Promise.reject(error)));
    const chosen = layoutOf(
      names,
      Object.fromEntries(ROLES.map((role) => [role, choices[role] ?? ''])),
      false,
    );
    const fitting = ROLES.filter((role) => choices[role] === '' || chosen[role].length > 0);
    const columns = Object.fromEntries(fitting.map((role) => [role, choices[role]]));
    const layout = layoutOf(names, columns, false, nested);
    const { answer, confidence, signals, cost, correct, correct_answer: gold, model } = layout;
    const isBare =
      [answer, confidence, signals, cost, signalColumns(layout, names, columns)].flat().length === 0;
    return { file, columns, isBare, hasGrades: correct.length + gold.length > 0, hasModel: model.length > 0 };
  } catch {
    return undefined;
  }
}

/** The files that grade the others' predictions. Where nothing needs them for that, they are logs of their own. */
export function gradeFilesAmong(surveys: readonly (Survey | undefined)[]): Survey[] {
  const sheets = surveys.flatMap((each) => (each?.isBare && each.hasGrades ? each : []));
  const others = surveys.filter((each) => !each || !sheets.includes(each));
  return sheets.filter(({ hasModel }) =>
    others.some((other) => !other?.hasGrades || (other.hasModel && (!hasModel || !other.isBare))),
  );
}

// Lists and objects within a cell: as JSON, or as pandas writes Python's to a CSV file.

/** Keeps the depth far below what would overflow the stack. */
const MAX_BRACKETS = 500;
const PYTHON_TOKEN =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|'([^'\\]*(?:\\.[^'\\]*)*)'?|\b(?:True|False|None|nan|NaN)\b|-?\d[\d.eE+-]*/g;
const JSON_WORDS = new Map([
  ['True', 'true'],
  ['False', 'false'],
  ['None', 'null'],
  ['nan', 'null'],
  ['NaN', 'null'],
]);

function asJsonToken(token: string, singleQuoted: string | undefined): string {
  if (singleQuoted !== undefined) {
    return `"${singleQuoted.replace(/\\.|"/g, (found) => (found === '"' ? '\\"' : found === "\\'" ? "'" : found))}"`;
  }
  // Parsing would round an integer above 2^53.
  if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) return `"${token}"`;
  return JSON_WORDS.get(token) ?? token;
}

/** NumPy prints an array with no commas, and Python a tuple or a set of strings in other brackets. */
function asList(json: string): string {
  const items =
    json
      .trim()
      .slice(1, -1)
      .match(/"[^"\\]*(?:\\.[^"\\]*)*"?|[^\s,"]+/g) ?? [];
  return `[${items.join()}]`;
}

function parsed(json: string): object | undefined {
  try {
    return JSON.parse(json) as object;
  } catch {
    return undefined;
  }
}

/** Undefined for a cell that holds neither. */
export function nestedIn(cell: string): object | undefined {
  if (!/^\s*(?:[[{]|\(['"])/.test(cell) || cell.split(/[[{]/, MAX_BRACKETS + 1).length > MAX_BRACKETS)
    return undefined;
  const json = cell.replace(PYTHON_TOKEN, asJsonToken);
  // Only for strings: (1, 2) is more likely a point, and [1 2] a vector.
  return (
    parsed(json) ??
    (/^\s*[[({]"/.test(json) && /[\])}]$/.test(json.trimEnd()) ? parsed(asList(json)) : undefined)
  );
}

/** Undefined for a cell that holds no object. */
export const documentIn = (cell: string): object | undefined =>
  /^\s*\{/.test(cell) ? nestedIn(cell) : undefined;

export const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;

const MOST_NAMED = 5;

export function listOf(names: readonly string[]): string {
  const rest = names.length - MOST_NAMED;
  const shown = names.slice(0, MOST_NAMED).map((name) => (name === '' ? '(unnamed)' : JSON.stringify(name)));
  return new Intl.ListFormat('en').format(rest > 0 ? [...shown, `${rest} more`] : shown);
}

export function isoTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

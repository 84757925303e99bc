export function whole(count: number): string {
  return count.toLocaleString('en-US');
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Rounding never turns a doubt into a certainty. */
export function percent(ratio: number, digits = 0): string {
  const text = (ratio * 100).toFixed(digits);
  const step = 10 ** -digits;
  if (ratio < 1 && Number(text) === 100) return `>${(100 - step).toFixed(digits)}%`;
  return ratio > 0 && Number(text) === 0 ? `<${step.toFixed(digits)}%` : `${text}%`;
}

/** A share that somebody chose, with no more digits than they gave it. */
export function setting(ratio: number): string {
  return `${Number((ratio * 100).toPrecision(6))}%`;
}

/** A cost, in whatever unit. */
export function amount(cost: number): string {
  return cost.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** It loses its middle, since versions and dates at the end are what tell long names apart. */
export function shortened(name: string, longest: number): string {
  const characters = [...name];
  if (characters.length <= longest) return name;
  const start = Math.floor(longest / 3);
  return [...characters.slice(0, start), '…', ...characters.slice(start + 1 - longest)].join('');
}

/** Names that would look the same when shortened stay whole. */
export function shortenerFor(names: readonly string[], longest: number): (name: string) => string {
  const uses = new Map<string, number>();
  for (const short of names.map((name) => shortened(name, longest)))
    uses.set(short, (uses.get(short) ?? 0) + 1);
  return (name) => (uses.get(shortened(name, longest)) === 1 ? shortened(name, longest) : name);
}

const NAMES_LISTED = 3;

/** For a sentence. Each name is isolated, so that a right-to-left one does not reorder what is around it. */
export function listed(names: readonly string[]): string {
  const shown = names.length > NAMES_LISTED ? names.slice(0, NAMES_LISTED - 1) : names;
  return new Intl.ListFormat('en-GB').format([
    ...shown.map((name) => `\u2068${name}\u2069`),
    ...(shown === names ? [] : [`${names.length - shown.length} more`]),
  ]);
}

export function decimal(value: number): string {
  return value.toFixed(3);
}

export function dateAndTime(isoTime: string): string {
  const time = new Date(isoTime);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, { dateStyle: isToday ? undefined : 'medium', timeStyle: 'medium' });
}

export function percentOrNone(ratio: number | null | undefined, digits = 0): string | null {
  return ratio === null || ratio === undefined ? null : percent(ratio, digits);
}

/** The API's directions are relative: a model that has turned "underconfident" may only be less overconfident. */
export function change(direction: 'overconfident' | 'underconfident'): string {
  return direction === 'overconfident' ? 'right less often' : 'right more often';
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function age(isoTime: string, now = Date.now()): string {
  const elapsed = now - Date.parse(isoTime);
  const [unit, length] = UNITS.find((each) => elapsed >= each[1]) ?? [];
  return unit ? `${counted(Math.floor(elapsed / length), unit)} ago` : 'just now';
}

export function withInterval(
  share: { estimate: number; low: number; high: number } | null | undefined,
  digits = 0,
): string | null {
  return share
    ? `${percent(share.estimate, digits)} (${percent(share.low, digits)} to ${percent(share.high, digits)})`
    : null;
}

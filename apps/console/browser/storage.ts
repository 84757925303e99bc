// The browser may block its storage, or have filled it. What it will not keep lasts until the page is loaded again.

type Kind = 'localStorage' | 'sessionStorage';

const PREFIX = 'calibrant.';
const unkept = new Map<string, string | null>();

export function stored(name: string, kind: Kind = 'localStorage'): string | null {
  try {
    return unkept.has(name) ? unkept.get(name)! : window[kind].getItem(PREFIX + name);
  } catch {
    return null;
  }
}

export function store(name: string, value: string | null, kind: Kind = 'localStorage'): void {
  try {
    if (value === null) window[kind].removeItem(PREFIX + name);
    else window[kind].setItem(PREFIX + name, value);
    unkept.delete(name);
  } catch {
    unkept.set(name, value);
  }
}

/** The values of `localStorage` whose names begin so. */
export function storedUnder(start: string): string[] {
  const names = new Set(unkept.keys());
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith(PREFIX)) names.add(key.slice(PREFIX.length));
  } catch {
    // Then all are in `unkept`.
  }
  return [...names].flatMap((name) => (name.startsWith(start) ? (stored(name) ?? []) : []));
}

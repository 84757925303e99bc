// What is on show lives in the URL's fragment, so that it can be shared and the back button works.
import { useEffect, useState } from 'preact/hooks';

/** `list`, `workload` and `cursor` choose the tasks that are listed, and `from` and `to` the report's days. */
const PARTS = ['pool', 'model', 'task', 'view', 'list', 'workload', 'cursor', 'from', 'to'] as const;

export type Place = Partial<Record<(typeof PARTS)[number], string>>;

export function linkTo(place: Place): string {
  const given = Object.entries(place).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#${new URLSearchParams(given).toString()}`;
}

export function goTo(place: Place): void {
  location.hash = linkTo(place);
}

function currentPlace(): Place {
  const fragment = new URLSearchParams(location.hash.slice(1));
  // A browser would resolve a segment of dots, and read another route.
  const given = PARTS.filter((part) => !/^\.{0,2}$/.test(fragment.get(part) ?? ''));
  return Object.fromEntries(given.map((part) => [part, fragment.get(part)]));
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const follow = (): void => setPlace(currentPlace());
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return place;
}

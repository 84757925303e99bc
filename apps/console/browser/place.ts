// What is on show lives in the URL's fragment, so that it can be shared and the back button works.
import { useEffect, useState } from 'preact/hooks';

export interface Place {
  pool?: string;
  model?: string;
  task?: string;
  view?: 'review';
  workload?: string;
}

export function linkTo(place: Place): string {
  const given = Object.entries(place).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `#${new URLSearchParams(given).toString()}`;
}

export function goTo(place: Place): void {
  location.hash = linkTo(place);
}

function currentPlace(): Place {
  const fragment = new URLSearchParams(location.hash.slice(1));
  // A browser would resolve a segment of dots, and read another route.
  const [pool, model, task, view, workload] = ['pool', 'model', 'task', 'view', 'workload']
    .map((part) => fragment.get(part) ?? '')
    .map((name) => (/^\.{0,2}$/.test(name) ? undefined : name));
  return { pool, model, task, view: view === 'review' ? view : undefined, workload };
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

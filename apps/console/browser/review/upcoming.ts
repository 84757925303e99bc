// The tasks that a reviewer may get next. They are read again after each grade, since others work on the same list.
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { ReviewList } from '#api';
import { ApiKey, type Failure, poolPath, request } from '../api';

export type Review = ReviewList['reviews'][number];

/** Enough to go on working through a short outage. */
const PAGE_LENGTH = 50;
const REFRESH_MS = 3000;

export interface Upcoming {
  /** Undefined until the list has been read. */
  reviews?: Review[];
  waiting?: number;
  failure?: Failure;
}

interface Wanted {
  pool: string;
  reviewer: string;
  workload: string | undefined;
}

async function readUpcoming(
  { pool, reviewer, workload }: Wanted,
  key: string | null,
  isNew: (review: Review) => boolean,
): Promise<Upcoming> {
  const query = new URLSearchParams({ reviewer, limit: String(PAGE_LENGTH), ...(workload && { workload }) });
  for (;;) {
    const { data, failure } = await request<ReviewList>(
      `${poolPath(pool, 'reviews')}?${query.toString()}`,
      key,
    );
    if (!data) return { failure };
    if (data.nextCursor === null || data.reviews.some(isNew))
      return { reviews: data.reviews, waiting: data.waiting };
    query.set('cursor', data.nextCursor);
  }
}

/** It reads again whenever `turn` changes. */
export function useUpcoming(wanted: Wanted, isNew: (review: Review) => boolean, turn: string): Upcoming {
  const key = useContext(ApiKey);
  const [upcoming, setUpcoming] = useState<Upcoming>({});
  const latestTest = useRef(isNew);
  latestTest.current = isNew;
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const refresh = async (): Promise<void> => {
      const read = document.hidden
        ? {}
        : await readUpcoming(wanted, key, (review) => latestTest.current(review));
      if (!isWanted) return;
      setUpcoming((earlier) => ({ ...earlier, failure: undefined, ...read }));
      timer = window.setTimeout(() => void refresh(), REFRESH_MS);
    };
    void refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, turn]);
  return upcoming;
}

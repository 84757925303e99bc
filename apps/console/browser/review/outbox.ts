// A grade is stored in the browser before it is sent, and until the service has it. Sending one twice counts it once.
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import type { IngestReply } from '#api';
import { ApiKey, type Failure, request } from '../api';
import { store, stored, storedUnder } from '../storage';

const RETRY_MS = 1000;
const MOST_AT_ONCE = 500;

export interface Grade {
  pool: string;
  taskId: string;
  /** A task with fields has a model for each, so its grade names none. */
  model?: string;
  source: string;
  correct: boolean;
  wrongFields?: string[];
  revision: number;
}

export interface Outbox {
  add(grade: Grade): void;
  /** With those of other tabs, and of earlier visits. */
  unsent: Grade[];
  failure: Failure | undefined;
  /** Why the latest grade that the service would not take was refused. */
  rejection: string | undefined;
}

export function useOutbox(tenant: string): Outbox {
  const key = useContext(ApiKey);
  const [state, setState] = useState<Pick<Outbox, 'failure' | 'rejection'>>({
    failure: undefined,
    rejection: undefined,
  });
  const start = `grade\t${tenant}\t`;
  const nameOf = ({ pool, taskId, source }: Grade): string => start + [pool, taskId, source].join('\t');
  const unsent = (): Grade[] => storedUnder(start).map((text) => JSON.parse(text) as Grade);

  const send = useMemo(() => {
    let isSending = false;
    return async (): Promise<void> => {
      const grades = unsent().slice(0, MOST_AT_ONCE);
      if (isSending || grades.length === 0) return;
      isSending = true;
      const { data, failure } = await request<IngestReply>('v1/outcomes?wait=true', key, grades);
      isSending = false;
      // A proxy's sign-in page can come with a 200.
      const isSettled = data?.rejected !== undefined || failure?.status === 422;
      for (const grade of isSettled ? grades : [])
        if (stored(nameOf(grade)) === JSON.stringify(grade)) store(nameOf(grade), null);
      const rejection = isSettled
        ? (failure?.detail ?? data?.rejected.at(0)?.detail ?? data?.reason)
        : undefined;
      setState({ failure: isSettled ? undefined : failure, rejection });
      if (isSettled) void send();
    };
  }, [tenant, key]);

  useEffect(() => {
    const warn = (event: Event): void => void (unsent().length > 0 && event.preventDefault());
    const timer = setInterval(() => void send(), RETRY_MS);
    addEventListener('beforeunload', warn);
    void send();
    return () => {
      clearInterval(timer);
      removeEventListener('beforeunload', warn);
    };
  }, [send]);

  const add = (grade: Grade): void => {
    store(nameOf(grade), JSON.stringify(grade));
    void send();
  };
  return { add, unsent: unsent(), ...state };
}

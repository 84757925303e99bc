import type { JSX } from 'preact';
import type { PoolList } from '#api';
import { KEYS_FILE } from './key-prompt';
import { linkTo } from './place';

const SELECTION = `{"pool": "quiz", "taskId": "q-1", "candidates": [
    {"model": "bold", "answer": "Sydney", "confidence": 0.9},
    {"model": "modest", "answer": "Canberra", "confidence": 0.88}]}`;
const OUTCOME = '{"pool": "quiz", "taskId": "q-1", "correctAnswer": "Canberra"}';

/** The first command has been run, and the second is still needed. */
export function isTakingFirstSteps({ pools }: PoolList): boolean {
  return pools.every(
    ({ pool, counts }) => pool === 'quiz' && counts?.tasks === 1 && counts.gradedTasks === 0,
  );
}

export function FirstSteps({ list, hasKey }: { list: PoolList; hasKey: boolean }): JSX.Element {
  const service = new URL('.', location.href).href.slice(0, -1);
  const key = hasKey ? ' \\\n  -H "authorization: Bearer $CALIBRANT_API_KEY"' : '';
  const post = (route: string, body: string): string =>
    `curl '${service}/v1/${route}' -H 'content-type: application/json'${key} \\\n  -d '${body}'`;
  const isEmpty = list.pools.length === 0;
  return (
    <section class="card welcome">
      <h1>{isEmpty ? 'No pools yet' : 'One step to go'}</h1>
      <p>
        A pool is a group of models that answer the same kind of task. It comes into being with its first
        event.
      </p>
      {hasKey && isEmpty && (
        <p class="notice">
          This key belongs to the tenant <bdi>{list.tenant}</bdi>. If you expected pools, they may be another
          tenant's: <code>bin/calibrant.js keys list</code> names each key's tenant.
        </p>
      )}
      {hasKey && (
        <>
          <h2>First, make a key that may send</h2>
          <p>
            Run this in a clone's folder, with the service's file of keys. The service reads the file every
            second.
          </p>
          <pre tabIndex={0}>
            {`export CALIBRANT_API_KEY=$(bin/calibrant.js keys create --scopes select,predict,outcome,read \\\n  --tenant '${list.tenant.replaceAll("'", "'\\''")}' ${KEYS_FILE}) && sleep 2`}
          </pre>
        </>
      )}
      <h2>
        1. Ask which answer to trust{' '}
        {!isEmpty && (
          <a class="tag good" href={linkTo({ pool: 'quiz' })}>
            done: see the pool
          </a>
        )}
      </h2>
      <pre tabIndex={0}>{post('select', SELECTION)}</pre>
      <h2>2. Say which was right</h2>
      <pre tabIndex={0}>{post('outcomes', OUTCOME)}</pre>
      <h2>Or send a log that you already have</h2>
      <p>
        It needs the columns <code>task_id, model, confidence, correct</code>. This is for a clone's folder;
        once installed, the command is <code>calibrant</code>.
      </p>
      <pre tabIndex={0}>{`bin/calibrant.js send log.csv --pool support --url ${service}`}</pre>
      <p>
        To watch simulated models instead, start the service with <code>npm start -- --demo</code>.
      </p>
    </section>
  );
}

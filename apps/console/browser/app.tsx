import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PoolList } from '#api';
import { ApiKey, useLive } from './api';
import { FirstSteps, isTakingFirstSteps } from './first-steps';
import { counted, shortened } from './format';
import { KeyPrompt, rememberKey, storedKey } from './key-prompt';
import { Notice, Trouble } from './parts';
import { usePlace } from './place';
import { PoolNav } from './pool-nav';
import { PoolPage } from './pool/pool-page';
import { ReportPage } from './report-page';
import { ReviewPage } from './review/review-page';
import { useSteadyDefault } from './steady';
import { store, stored } from './storage';

interface Attempt {
  key: string | null;
  number: number;
}

export function App(): JSX.Element {
  const [{ key, number }, setAttempt] = useState<Attempt>(() => ({ key: storedKey(), number: 0 }));
  const changeKey = (next: string | null): void => {
    rememberKey(next);
    setAttempt({ key: next, number: number + 1 });
  };
  // Each key starts from nothing, so that one tenant's figures never show under another's key.
  return (
    <ApiKey.Provider value={key}>
      <Console key={number} hasKey={key !== null} onKey={changeKey} />
    </ApiKey.Provider>
  );
}

/** The address may name a pool of the tenant whose key this tab had before. */
function useTenantsOwnAddress(list: PoolList | undefined, pool: string | undefined): void {
  useEffect(() => {
    if (!list) return;
    const isAnother = (stored('tenant', 'sessionStorage') ?? list.tenant) !== list.tenant;
    if (isAnother && !list.pools.some((each) => each.pool === pool)) location.replace('#');
    store('tenant', list.tenant, 'sessionStorage');
  }, [list?.tenant]);
}

function Console({ hasKey, onKey }: { hasKey: boolean; onKey: (key: string | null) => void }): JSX.Element {
  const { data: list, failure } = useLive<PoolList>('v1/pools');
  const place = usePlace();
  useTenantsOwnAddress(list, place.pool);
  const main = useRef<HTMLElement>(null);
  const pools = list?.pools ?? [];
  const firstPool = useSteadyDefault(pools[0]?.pool, (chosen) => pools.some(({ pool }) => pool === chosen));
  const pool = place.pool ?? firstPool;
  const isRefused = failure?.status === 401 || failure?.status === 403;
  const showsFirstSteps =
    list !== undefined && (pools.length === 0 || (!place.pool && isTakingFirstSteps(list)));
  const shownPool = list && !showsFirstSteps ? pool : undefined;
  const isReviewing = shownPool !== undefined && place.view === 'review';
  const status = isRefused ? 'Locked' : failure ? 'Reconnecting' : list ? 'Live' : 'Connecting';

  useEffect(() => {
    document.title = shownPool === undefined ? 'Calibrant' : `${shownPool} · Calibrant`;
  }, [shownPool]);

  return (
    <>
      <header class="bar">
        <button class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <span class="brand">
          <svg viewBox="0 0 32 32" aria-hidden="true">
            <rect width="32" height="32" rx="8" />
            <path d="M8 24 24 8" />
            <circle cx="16" cy="16" r="4" />
          </svg>
          Calibrant
        </span>
        {list && (
          <span class="tenant" title={list.tenant}>
            Tenant <bdi>{shortened(list.tenant, 24)}</bdi>
          </span>
        )}
        <span role="status" class={`connection ${status.toLowerCase()}`}>
          {status}
        </span>
        <a href="openapi.json">API</a>
        {hasKey && !isRefused && <button onClick={() => onKey(null)}>Forget the key</button>}
      </header>
      <div class={shownPool === undefined || isReviewing ? 'frame alone' : 'frame'}>
        {shownPool !== undefined && !isReviewing && <PoolNav pools={pools} current={shownPool} />}
        <main ref={main} tabIndex={-1}>
          {isRefused && <KeyPrompt refusal={hasKey ? failure : undefined} onKey={onKey} />}
          {failure && !isRefused && (
            <div class="outage">
              <Trouble failure={failure} isStale={list !== undefined} />
            </div>
          )}
          {list && list.droppedEvents > 0 && (
            <Notice title="This tenant has reached its limit of pools.">
              That has cost {counted(list.droppedEvents, 'event')}. Check that no task id is sent as a pool.
            </Notice>
          )}
          {showsFirstSteps && <FirstSteps list={list} hasKey={hasKey} />}
          {isReviewing && (
            <ReviewPage key={shownPool} tenant={list!.tenant} pool={shownPool} workload={place.workload} />
          )}
          {shownPool !== undefined && place.view === 'report' && (
            <ReportPage place={{ ...place, pool: shownPool }} />
          )}
          {shownPool !== undefined && !isReviewing && place.view !== 'report' && (
            <PoolPage
              key={shownPool}
              place={{ ...place, pool: shownPool }}
              setAside={pools.find((each) => each.pool === shownPool)?.setAside ?? null}
              isOutageShown={failure !== undefined}
            />
          )}
        </main>
      </div>
    </>
  );
}

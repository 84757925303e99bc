import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PoolList } from '#api';
import { counted, shortenerFor } from './format';
import { goTo, linkTo } from './place';
import { useShortList } from './short-list';

const POOLS_AT_ONCE = 12;

export function PoolNav({ pools, current }: { pools: PoolList['pools']; current: string }): JSX.Element {
  const open = (pool: string): void => goTo({ pool });
  const { shown, filter, more } = useShortList(pools, 'pool', POOLS_AT_ONCE, { current, open });
  const labelOf = shortenerFor(
    pools.map(({ pool }) => pool),
    36,
  );
  const list = useRef<HTMLUListElement>(null);
  useEffect(
    () => list.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' }),
    [current],
  );
  return (
    <nav aria-label="Pools">
      <p class="eyebrow">{counted(pools.length, 'pool')}</p>
      {filter}
      <ul ref={list}>
        {shown.map(({ pool, models, counts, setAside }) => (
          <li key={pool}>
            <a href={linkTo({ pool })} title={pool} aria-current={pool === current ? 'page' : undefined}>
              <bdi>{labelOf(pool)}</bdi>
              <small class={setAside || !counts ? 'bad' : undefined}>
                {setAside
                  ? 'Set aside'
                  : counts
                    ? `${counted(models.length, 'model')} · ${counted(counts.tasks, 'task')}`
                    : 'Cannot be read'}
              </small>
            </a>
          </li>
        ))}
      </ul>
      {more}
    </nav>
  );
}

// When pools move to a ledger with other partitions, their own entries move as they are. This makes the rest anew.
import { Entries } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { EntryMap } from '../storage/entry-map';
import { addTombstone, datedTombstones } from '../storage/tombstones';
import { type Catalogue, catalogueCodec, initialProgress, loadCatalogue, type Progress } from './partition';

/** What belongs to a whole partition, and to none of its pools. */
export interface Commons {
  stored: Map<string, Buffer>;
  progress: Progress;
}

/**
 * `sources` are the old partitions from which the new one may get pools, and the time is taken from the first. Of those
 * that pass on their counts, each must do so to one new partition only. Tombstones and lost targets name no pool, so all are kept.
 */
export function mergeCommons(
  sources: (Commons & { passesCounts: boolean })[],
  owns: (pool: string) => boolean,
): Commons {
  const catalogue: Catalogue = { pools: [], droppedEvents: new Map(), deleted: [] };
  const { clock, ahead, behind } = sources.at(0)?.progress ?? initialProgress();
  const progress: Progress = { ...initialProgress(), clock, ahead, behind };
  const lostTargets = sources.flatMap(({ stored }) =>
    [...stored].filter(([key]) => key.startsWith(KEYS.lostTarget(''))),
  );
  const tombstones = new Map<string, number>();
  for (const source of sources) {
    const [store, entries] = [new EntryMap(source.stored), new Entries()];
    const { pools, droppedEvents, deleted } = store.run(entries, loadCatalogue(entries));
    catalogue.pools.push(...pools.filter(owns));
    catalogue.deleted = [...new Set([...catalogue.deleted, ...deleted])];
    progress.setAside.push(...source.progress.setAside.filter(({ pool }) => owns(pool)));
    for (const [hashed, at] of store.run(entries, datedTombstones({ entries, progress: source.progress })))
      tombstones.set(hashed, Math.max(at, tombstones.get(hashed) ?? 0));
    if (!source.passesCounts) continue;
    progress.unreadable += source.progress.unreadable;
    for (const [tenant, count] of droppedEvents)
      catalogue.droppedEvents.set(tenant, count + (catalogue.droppedEvents.get(tenant) ?? 0));
  }
  const [store, entries] = [new EntryMap(new Map(lostTargets)), new Entries()];
  entries.put(KEYS.catalogue, catalogue, catalogueCodec);
  for (const [hashed, at] of [...tombstones].sort((a, b) => a[1] - b[1]))
    store.run(entries, addTombstone({ entries, progress }, hashed, at));
  store.commit(entries);
  return { stored: store.stored, progress };
}

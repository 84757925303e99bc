// What the store holds beside the fold's entries, and under which names.
import { type LedgerIdentity, NewerFormatError, STATE_FORMAT } from '#formats';
import type { Progress } from '#tasks';
import type { Store } from '../ports/store';

/** A copy of the ledger's identity, so that readers find a pool's partition without Kafka. */
export const LAYOUT = { shard: 'layout', key: 'ledger' };
/** It holds nothing, and exists once any partition has blocked an erased id. */
export const ERASURES_SHARD = 'erasures';
/** Its position is the partition's live generation. */
export const pointerShard = (partition: number): string => `live:${partition}`;

export const stateShard = (generation: number, partition: number): string => `${generation}:${partition}`;

/** Written with every commit. It is JSON, so that any release can read its format. */
export const HEAD = 'head';
/**
 * Present while the fold keeps up; without it, selections are degraded. It is no part of the fold's state. It works
 * by absence because a full Redis still allows a deletion. Its value is an `Attendance`.
 */
export const CURRENT = 'current';

export interface Attendance {
  /** When a calibrator took the state up, once that one has folded all that the ledger held then, and until then 0. */
  takenUpAt: number;
  /** When it last wrote. It writes even on a quiet partition, so that readers can tell that from one with no calibrator. */
  seenAt: number;
}

export interface Head {
  format: number;
  ledgerId: string;
  /** Events before this offset are folded with their generation's amendments. */
  amendedUntil: number;
  progress: Progress;
  /** The fingerprint of the last record folded. */
  last?: string;
  /** The state was lost, and has not been folded again as far as it had come. */
  isRecovering?: true;
  /** While it catches up: up to this position it may hold what has since been erased, and is shown to nobody. */
  erasuresUntil?: number;
  /** The tenants whose next new pool on this partition would be dropped at the limit. */
  fullTenants?: string[];
}

export const toJson = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
export const fromJson = <Value>(bytes: Buffer): Value => JSON.parse(bytes.toString()) as Value;

export function decodeAttendance(bytes: Buffer): Attendance {
  const stored = fromJson<Attendance | number>(bytes);
  // Format 2 wrote only the first of the times.
  return typeof stored === 'number' ? { takenUpAt: stored, seenAt: stored } : stored;
}

export function decodeHead(bytes: Buffer): Head {
  const head = fromJson<Head>(bytes);
  if (head.format > STATE_FORMAT) throw NewerFormatError.of('The stored state', head.format, STATE_FORMAT);
  return head;
}

export async function readLayout(store: Store): Promise<LedgerIdentity | undefined> {
  const [bytes] = (await store.read(LAYOUT.shard, [LAYOUT.key])).values;
  return bytes ? fromJson<LedgerIdentity>(bytes) : undefined;
}

export async function liveGeneration(store: Store, partition: number): Promise<number> {
  return (await store.read(pointerShard(partition), [])).position ?? 0;
}

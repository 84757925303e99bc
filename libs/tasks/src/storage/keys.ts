/** The names of a partition's stored entries. `pool` is a `poolKey`. Names hold no tabs, so none collide. */
export const KEYS = {
  catalogue: 'catalogue',
  tombstone: (hash: string): string => `tombstone:${hash}`,
  tombstonePage: (page: number): string => `tombstones:${page}`,
  lostTarget: (hash: string): string => `target-lost:${hash}`,
  pool: (pool: string): string => `pool\t${pool}`,
  scores: (pool: string): string => `scores\t${pool}`,
  learners: (pool: string): string => `learners\t${pool}`,
  serving: (pool: string): string => `serving\t${pool}`,
  drift: (pool: string): string => `drift\t${pool}`,
  workload: (pool: string, workload: string): string => `workload\t${pool}\t${workload}`,
  workloadDrift: (pool: string, detector: string, workload: string): string =>
    `drift\t${pool}\t${detector}\t${workload}`,
  behaviour: (pool: string): string => `behaviour\t${pool}`,
  workloadBehaviour: (pool: string, workload: string): string => `behaviour\t${pool}\t${workload}`,
  days: (pool: string): string => `days\t${pool}`,
  day: (pool: string, day: number): string => `day\t${pool}\t${day}`,
  reviews: (pool: string): string => `reviews\t${pool}`,
  workloadReviews: (pool: string, workload: string): string => `reviews\t${pool}\t${workload}`,
  graders: (pool: string): string => `graders\t${pool}`,
  cascade: (pool: string): string => `cascade\t${pool}`,
  strategy: (pool: string): string => `strategy\t${pool}`,
  exploredChunk: (pool: string, chunk: number): string => `explored\t${pool}\t${chunk}`,
  erased: (pool: string): string => `erased\t${pool}`,
  alarms: (pool: string): string => `alarms\t${pool}`,
  task: (pool: string, taskId: string): string => `t\t${pool}\t${taskId}`,
  queuePage: (pool: string, queue: string, page: number): string =>
    queue === 'live' ? `queue\t${pool}\t${page}` : `queue\t${pool}\t${queue}\t${page}`,
  windowChunk: (pool: string, model: string, chunk: number): string => `window\t${pool}\t${model}\t${chunk}`,
  historyPoint: (pool: string, model: string, slot: number): string => `history\t${pool}\t${model}\t${slot}`,
};

/** Whether an entry is one of this pool's. */
export function belongsTo(key: string, pool: string): boolean {
  return `${key}\t`.startsWith(`${pool}\t`, key.indexOf('\t') + 1);
}

/** The `poolKey` in an entry's key. Empty for an entry of the whole partition. */
export function ownerOf(key: string): string {
  return key.split('\t', 3).slice(1).join('\t');
}

/** Tasks, queues, days, past scores and tombstones are too many to keep in memory. All else of an owned pool stays there. */
export function isResident(key: string): boolean {
  if (key.startsWith('t')) return false;
  if (key.startsWith('day\t')) return false;
  return !key.startsWith('queue\t') && !key.startsWith('history\t') && !key.startsWith('erased\t');
}

// A map that is bounded by users' labels keeps those in use, so that neither old labels nor a flood of one-off ones
// can shut a real one out.

export interface Use {
  /** A decayed count of uses, as of `at`. */
  count: number;
  /** The owner's count of tasks at the last use. */
  at: number;
}

/** Halves a count in about 350 tasks. */
const DECAY_RATE = 0.002;

/** The decayed count of uses, now. */
export function usesOf({ count, at }: Use, now: number): number {
  return count * Math.exp(DECAY_RATE * (at - now));
}

/** Counts a use of a name, and returns its item. If that is new and the map is full, the least used makes room. */
export function useItem<Item extends { use: Use }>(
  items: Map<string, Item>,
  name: string,
  { now, limit }: { now: number; limit: number },
  create: (use: Use) => Item,
): Item {
  let item = items.get(name);
  if (!item) {
    if (items.size >= limit) {
      const [leastUsed] = [...items].reduce((a, b) =>
        usesOf(b[1].use, now) < usesOf(a[1].use, now) ? b : a,
      );
      items.delete(leastUsed);
    }
    items.set(name, (item = create({ count: 0, at: now })));
  }
  item.use = { count: usesOf(item.use, now) + 1, at: now };
  return item;
}

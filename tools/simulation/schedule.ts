// All that a seed chooses. A schedule is plain data, and any part of its steps is a schedule too, so it can be shrunk.
import { seededRandom } from '#core';
import { LIMITS, type SettingsChange, settingsChange } from '#core/schema';
import type { Server } from './process';

const [HOUR, DAY] = [3_600_000, 86_400_000];
export const POOLS = ['red', 'green', 'blue'];
export const MODELS = ['a', 'b', 'c', 'd'];

export type Message = 'select' | 'predict' | 'grade' | 'revise' | 'import';

/** A task belongs to the pool `POOLS[task % POOLS.length]`. */
export type Step =
  | { do: 'send'; task: number; messages: Message[]; copies: number }
  | { do: 'configure'; pool: string; settings: SettingsChange }
  | { do: 'resetModel' | 'retireModel'; pool: string; model: string }
  | { do: 'deletePool' | 'erasePool'; pool: string }
  | { do: 'eraseTask' | 'lookUp'; task: number }
  | { do: 'eraseTenant' | 'copyStore' | 'copyLedger' | 'loseStore' | 'moveSlot' | 'expireSnapshots' }
  | { do: 'wait' | 'skip' | 'secondCalibrator'; ms: number }
  | { do: 'crash'; who: 'calibrator' | 'gateway'; inCalls: number }
  | { do: 'trouble'; server: Server; share: number; ms: number }
  | { do: 'wrongClock'; whose: 'ledger' | 'processes' | 'both'; by: number; ms: number }
  | { do: 'olderStore'; restarts: boolean }
  | { do: 'olderLedger'; withSnapshots: boolean; stopsFor: number; regrowsBy: number }
  | { do: 'rebuild'; excludes: boolean; isDryRun: boolean; crashesIn: number | null };

export interface Schedule {
  seed: number;
  partitions: number;
  keepMs: number | undefined;
  /** The snapshots' topic has been made with a retention. */
  snapshotsExpire: boolean;
  steps: Step[];
}

const SETTINGS: Record<keyof SettingsChange, unknown[]> = {
  method: ['joint', 'margin', null],
  match: ['exact', 'value', 'text', null],
  byField: [true, true, null],
  minProbability: [0.6, 1, null],
  maxErrorRate: [0.3, 0.5, 0.999999, LIMITS.smallestRate, 5e-324, null],
  reviewRate: [0.5, 1, 1, LIMITS.smallestRate, 5e-324, null],
  errorTargetScope: ['workload', null],
  reviewWithinSeconds: [1, 5, 7200, null],
  confirmErrors: [true, null],
  taskUrl: ['https://example.com/{taskId}', null],
  workloads: [{ sums: { maxErrorRate: 0.5 } }, { code: { maxErrorRate: LIMITS.smallestRate } }, null],
  graders: [{ careless: { role: 'advisory' } }, null],
  budget: [2, 5, LIMITS.smallestBudget, LIMITS.largestCost, 1e308, null],
  maxRounds: [1, 8],
  window: [10, 10_000],
  maxTaskAgeSeconds: [1, 7200, null],
  maxTasks: [1, 5, null],
  frozen: [true, false, false],
  models: [
    { d: { inheritFrom: 'a' } },
    { a: { cost: 0 }, b: { cost: LIMITS.largestCost } },
    { c: { cost: 1e308 } },
    null,
  ],
};

const ORDERS: Message[][] = [
  ['select', 'grade'],
  ['select', 'grade'],
  ['select'],
  ['predict', 'grade'],
  ['predict', 'select', 'grade', 'revise'],
  ['grade', 'predict'],
  ['import', 'grade'],
];

export function scheduleOf(seed: number): Schedule {
  const random = seededRandom(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const oneOf = <const Item>(items: readonly Item[]): Item => items[below(items.length)];
  const chance = (share: number): boolean => random() < share;
  const [pool, model] = [(): string => oneOf(POOLS), (): string => oneOf(MODELS)];
  let [tasks, skipped] = [0, 0];
  const recent = (): number => Math.max(0, tasks - 1 - below(oneOf([3, 30])));
  const settings = (): SettingsChange => {
    const change = Object.fromEntries(
      Object.entries(SETTINGS).flatMap(([name, values]) => (chance(0.25) ? [[name, oneOf(values)]] : [])),
    );
    // Whatever a request may hold.
    return settingsChange.safeParse(change).data ?? settings();
  };
  const skip = (): Step => {
    // An erased id is free again after 60 days.
    const ms =
      skipped > 40 * DAY
        ? 0
        : oneOf([2 * HOUR, 5 * HOUR, 11 * HOUR, 11 * HOUR, DAY, chance(0.2) ? 15 * DAY : DAY]);
    skipped += ms;
    return { do: 'skip', ms };
  };
  const always: [number, () => Step][] = [
    [30, () => ({ do: 'send', task: tasks++, messages: oneOf(ORDERS), copies: oneOf([1, 1, 1, 2]) })],
    [
      6,
      () => ({
        do: 'send',
        task: recent(),
        messages: [oneOf(['select', 'predict', 'grade', 'revise'])],
        copies: 1,
      }),
    ],
    [12, () => ({ do: 'wait', ms: oneOf([10, 100, 1200, 2500, 12_000]) })],
    [3, () => ({ do: 'lookUp', task: recent() })],
  ];
  // Each seed turns on only some of these, so that none is always drowned by another.
  const features: [number, () => Step][] = [
    [5, () => ({ do: 'configure', pool: pool(), settings: settings() })],
    [1, () => ({ do: oneOf(['resetModel', 'retireModel']), pool: pool(), model: model() })],
    [4, () => ({ do: 'eraseTask', task: recent() })],
    [
      1,
      () => (chance(0.2) ? { do: 'eraseTenant' } : { do: oneOf(['deletePool', 'erasePool']), pool: pool() }),
    ],
    [8, skip],
    [3, () => ({ do: 'crash', who: oneOf(['calibrator', 'calibrator', 'gateway']), inCalls: below(60) })],
    [1, () => ({ do: 'secondCalibrator', ms: oneOf([500, 8000]) })],
    [
      2,
      () => ({
        do: 'trouble',
        server: oneOf(['ledger', 'store']),
        share: oneOf([0.05, 0.3, 1]),
        ms: oneOf([300, 4000]),
      }),
    ],
    [
      2,
      () => ({
        do: 'wrongClock',
        whose: oneOf(['ledger', 'processes', 'both']),
        by: oneOf([365 * DAY, -365 * DAY, 20 * DAY]),
        ms: 4000,
      }),
    ],
    [1, () => ({ do: 'loseStore' })],
    [4, () => (chance(0.5) ? { do: 'copyStore' } : { do: 'olderStore', restarts: chance(0.6) })],
    [
      3,
      () =>
        chance(0.5)
          ? { do: 'copyLedger' }
          : {
              do: 'olderLedger',
              withSnapshots: chance(0.7),
              stopsFor: oneOf([0, 3000]),
              regrowsBy: oneOf([0, 40, 40]),
            },
    ],
    [3, () => ({ do: 'moveSlot' })],
    [
      2,
      () => ({
        do: 'rebuild',
        excludes: chance(0.5),
        isDryRun: chance(0.2),
        crashesIn: chance(0.3) ? below(300) : null,
      }),
    ],
    [1, () => ({ do: 'expireSnapshots' })],
  ];
  const kinds = [...always, ...features.filter(() => chance(0.55))];
  const weighted = kinds.flatMap(([weight, make]) => Array.from({ length: weight }, () => make));
  return {
    seed,
    partitions: oneOf([1, 2, 3]),
    keepMs: chance(0.65) ? 2 * DAY : undefined,
    snapshotsExpire: chance(0.15),
    steps: Array.from({ length: 60 + below(100) }, () => oneOf(weighted)()),
  };
}

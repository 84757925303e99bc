import type { LedgerEvent } from '#formats';
import { configured, graded, MemoryFold, OWNER, predicted, selected } from '../testing/memory-fold';

const ID = 'ada@example.com';
const erased = (erasedId = ID): LedgerEvent => ({ type: 'taskErased', ...OWNER, erasedId });
const where = { taskId: ID };
const holding = (fold: MemoryFold, text: string) =>
  [...fold.stored].filter(([key, bytes]) => key.includes(text) || bytes.includes(text)).map(([key]) => key);
const other = (taskId: string) => selected([['a', 0.9, 'A']], 0, { taskId });
const forReview = { ...selected([['a', 0.9, 'A']], 0, where), sample: { reviewRate: 1, review: true } };
const right = graded([{ model: 'a', correct: true, source: ID }], where);

describe.each<[string, LedgerEvent[]]>([
  ['open', [predicted([['a', 0.9]], where)]],
  ['an early outcome', [right]],
  ['unsettled', [right, predicted([['a', 0.9]], where)]],
  ['imported', [predicted([['a', 0.9]], { ...where, imported: true })]],
  ['waiting for a review', [forReview]],
  ['reviewed', [forReview, right]],
  ['expired', [predicted([['a', 0.9]], where), other('x'), other('y'), other('z')]],
])('a task that is %s', (_, events) => {
  test.each([[[]], [[other('before')]]])('leaves no byte of its id, and the others stay', (before) => {
    const fold = new MemoryFold().fold(
      configured({ reviewRate: 1, maxTasks: 3 }),
      ...before,
      ...events,
      other('after'),
    );
    const others = fold.tasks().tasks.filter(({ taskId }) => taskId !== ID);
    expect(holding(fold, ID)).not.toEqual([]);
    fold.restart().fold(erased(), erased()).settle();
    expect(holding(fold, ID)).toEqual([]);
    expect(fold.tasks().tasks).toEqual(others);
    expect(fold.pool()).toMatchObject({
      counts: { keptTasks: others.length, openTasks: others.length, unsettledTasks: 0 },
      gate: { pendingReviews: 0 },
    });
    expect(holding(fold.rebuilt(), ID)).toEqual([]);
  });
});

const DAY = 86_400_000;
const LATE = [right, predicted([['a', 0.9, 'A']], where), other(ID)];

test.each<[string, LedgerEvent]>([
  ['task', erased()],
  ['pool', { type: 'poolErased', ...OWNER }],
  ['tenant', { type: 'tenantErased', tenant: OWNER.tenant }],
])(
  "after a %s's erasure, no event brings the id back for 60 days, and then nothing is left of it",
  (_, erasure) => {
    const fold = new MemoryFold().fold(other(ID), erasure).restart();
    fold.wait(60 * DAY).fold(...LATE);
    expect([holding(fold, ID), fold.eventCounts.erased]).toEqual([[], 3]);
    expect(holding(fold.rebuilt(), ID)).toEqual([]);
    expect(holding(fold.wait(DAY + 3_600_000), 'tombstone')).toEqual([]);
    expect(fold.fold(...LATE).task(ID).status).toBe('graded');
  },
);

test('any number of erasures holds, each for its own 60 days', () => {
  const ids = Array.from({ length: 1000 }, (_, index) => `id-${index}`);
  const fold = new MemoryFold().fold(...ids.map((id) => erased(id)));
  fold.wait(30 * DAY).fold(erased(ids[0]), ...ids.map(other));
  expect(holding(fold, 'id-')).toEqual([]);
  fold.wait(32 * DAY).fold(other(ids[0]), other(ids[1]));
  expect(fold.tasks().tasks).toMatchObject([{ taskId: ids[1] }]);
});

test("an id is blocked before its pool exists, after the pool's deletion, and in no other pool", () => {
  const fold = new MemoryFold().fold(erased(), other('x'), { type: 'poolDeleted', ...OWNER }, ...LATE);
  expect(holding(fold, ID)).toEqual([]);
  expect(holding(fold.fold(predicted([['a', 0.9]], { ...where, pool: 'another' })), ID)).not.toEqual([]);
});

test('a pool that is erased to be filled again takes the same ids', () => {
  const fold = new MemoryFold().fold(other(ID), { type: 'poolErased', ...OWNER, allowsReuse: true }, ...LATE);
  expect(fold.task(ID).status).toBe('graded');
});

test("a pool's or a tenant's erasure leaves no byte of its name, and touches no other", () => {
  const task = (tenant: string, pool: string) => predicted([['a', 0.9, 'A', { cost: 1 }]], { tenant, pool });
  const fold = new MemoryFold().fold(task('acme', 'sales'), task('acme', 'legal'), task('acme2', 'help'));
  fold.fold({ type: 'taskErased', tenant: 'acme', pool: 'sales', erasedId: 'u' });
  fold.fold({ type: 'poolErased', tenant: 'acme', pool: 'sales' });
  expect(holding(fold, 'sales')).toEqual([]);
  expect(fold.pools('acme').pools).toMatchObject([{ pool: 'legal' }]);
  fold.fold({ type: 'tenantErased', tenant: 'acme' });
  expect([...holding(fold, 'acme\t'), ...holding(fold, 'legal')]).toEqual([]);
  expect(fold.pools('acme2').pools).toMatchObject([{ pool: 'help' }]);
});

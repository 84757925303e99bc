import { LIMITS } from '#api';
import { joint, withInheritedNames } from '#core';
import { decodeEvent, encodeEvent, type LedgerEvent, poolKey } from '#formats';
import { KEYS } from '../storage/keys';
import { servingCodec } from '../storage/learners';
import { configured, graded, MemoryFold, OWNER, predicted } from '../testing/memory-fold';

const patch = (settings: object) => decodeEvent(encodeEvent(configured(settings))) as LedgerEvent;

describe('settings', () => {
  test('null puts each back to its default', () => {
    const defaults = new MemoryFold().fold(predicted([['m', 0.5]])).pool().settings;
    const changed = {
      method: 'margin',
      match: 'value',
      minProbability: 0.5,
      maxErrorRate: 0.1,
      reviewRate: 0.2,
      budget: 0.5,
      maxRounds: 2,
      window: 10,
      maxTaskAgeSeconds: 5,
      maxTasks: 5,
      frozen: true,
      errorTargetScope: 'workload',
      reviewWithinSeconds: 60,
      confirmErrors: true,
      byField: true,
      taskUrl: 'https://example.com/{taskId}',
      models: { m: { cost: 1 } },
      workloads: { w: { maxErrorRate: 0.2 } },
      graders: { judge: { role: 'advisory' } },
    };
    const fold = new MemoryFold().fold(patch(changed));
    expect(fold.pool().settings).toEqual(changed);
    fold.fold(patch(Object.fromEntries(Object.keys(defaults).map((setting) => [setting, null]))));
    expect(fold.pool().settings).toEqual(defaults);
  });

  test('models are merged by name and by field', () => {
    const fold = new MemoryFold().fold(
      patch({
        models: {
          ['__proto__']: { cost: 1 },
          a: { cost: 2, inheritFrom: 'z' },
          b: { cost: 3 },
          c: { cost: 4 },
        },
      }),
    );
    fold
      .restart()
      .fold(
        patch({ models: { ['__proto__']: { inheritFrom: 'a' }, a: { cost: null }, b: null } }),
        patch({ window: 20 }),
      );
    expect(Object.entries(fold.pool().settings.models)).toEqual([
      ['__proto__', { cost: 1, inheritFrom: 'a' }],
      ['a', { inheritFrom: 'z' }],
      ['c', { cost: 4 }],
    ]);
  });

  test('a model past the limit is counted, and one may take the place of another in one change', () => {
    const full = Object.fromEntries(
      Array.from({ length: LIMITS.rowsPerTable }, (_, i) => [`m${i}`, { cost: i }]),
    );
    const fold = new MemoryFold().fold(
      patch({ models: full }),
      patch({ models: { a: { cost: 1 }, b: { cost: 1 }, m0: null } }),
    );
    const { settings, counts } = fold.pool();
    expect([settings.models.a, settings.models.b, counts.dropped]).toEqual([{ cost: 1 }, undefined, 1]);
  });
});

describe('inheritFrom', () => {
  let taskCount = 0;
  const heir = (model: string, inheritFrom: string | null) => patch({ models: { [model]: { inheritFrom } } });
  const retired = (model: string): LedgerEvent => ({ type: 'modelRetired', ...OWNER, model });
  const reset = (model: string): LedgerEvent => ({ type: 'modelReset', ...OWNER, model });
  const appears = (model: string) => predicted([[model, 0.9]], { taskId: `t-${taskCount++}` });

  /** The model always says 0.9, beside a steady one that keeps the pool's shared correction from explaining it. */
  function tasks(model: string, length: number, accuracy: number): LedgerEvent[] {
    return Array.from({ length }, (_, index) => {
      const where = { taskId: `t-${taskCount++}` };
      const grades = [
        { model, correct: index % 10 < 10 * accuracy },
        { model: 'steady', correct: index % 10 !== 5 },
      ];
      return [
        predicted(
          [
            [model, 0.9],
            ['steady', 0.9],
          ],
          where,
        ),
        graded(grades, where),
      ];
    }).flat();
  }
  const poorRecord = (model: string) => tasks(model, 100, 0.2);

  /** As the selector works it out. */
  function served(fold: MemoryFold, model: string): number {
    const { settings, corrections } = servingCodec.decode(fold.stored.get(KEYS.serving(poolKey(OWNER))));
    const asked = { workload: null, candidates: [{ model, confidence: 0.9, answer: null }] };
    const task = withInheritedNames(asked, 'joint', settings.models, corrections.observations);
    return joint.assess(corrections.methods.joint, task).calibrated[0];
  }

  test.each<[string, () => LedgerEvent[]]>([
    ['set after the parent has learnt', () => [...poorRecord('v1'), heir('new', 'v1')]],
    ['set long before', () => [heir('new', 'v1'), ...tasks('v1', 10, 1), ...poorRecord('v1')]],
    [
      "set after the model's first prediction",
      () => [...poorRecord('v1'), appears('new'), heir('new', 'v1')],
    ],
    [
      'through a version that never appeared',
      () => [heir('v2', 'v1'), heir('new', 'v2'), ...poorRecord('v1')],
    ],
    ['with the parent retired first', () => [...poorRecord('v1'), heir('new', 'v1'), retired('v1')]],
    [
      'with the parent reset afterwards',
      () => [...poorRecord('v1'), heir('new', 'v1'), appears('new'), reset('v1')],
    ],
    [
      'from a parent that learns after the grandparent is retired',
      () => [heir('v2', 'v1'), heir('new', 'v2'), ...tasks('v1', 10, 1), retired('v1'), ...poorRecord('v2')],
    ],
    [
      'set after a reset',
      () => [...poorRecord('v1'), ...tasks('new', 10, 1), reset('new'), heir('new', 'v1')],
    ],
    [
      'set, and the model then retired',
      () => [...poorRecord('v1'), ...tasks('new', 10, 1), heir('new', 'v1'), retired('new')],
    ],
  ])('%s, it holds before and after the first outcome', (_, events) => {
    const fold = new MemoryFold().fold(...events()).restart();
    expect(served(fold, 'stranger')).toBeGreaterThan(0.45);
    const before = served(fold, 'new');
    expect(before).toBeLessThan(0.35);

    fold.fold(...tasks('new', 1, 0));
    const forecast = fold.task(`t-${taskCount - 1}`).predictions[0].calibrated;
    expect(Math.abs(forecast - before)).toBeLessThan(0.02);
    expect(fold.observations().new).toBe(1);
    expect(served(fold.fold(retired('v1'), retired('v2')), 'new')).toBeLessThan(0.35);
  });

  test('it holds for a task that is learnt before it settles', () => {
    const fold = new MemoryFold().fold(
      ...poorRecord('v1'),
      heir('new', 'v1'),
      predicted([['new', 0.9]]),
      graded([{ model: 'new', correct: true }]),
    );
    expect(fold.pool().counts.unsettledTasks).toBe(1);
    const unsettled = served(fold, 'new');
    expect(served(fold.settle(), 'new')).toBeCloseTo(unsettled, 6);
    const without = new MemoryFold().fold(
      ...poorRecord('v1'),
      predicted([['new', 0.9]]),
      graded([{ model: 'new', correct: true }]),
    );
    expect(unsettled).toBeLessThan(served(without, 'new') - 0.1);
  });

  test('a better successor goes its own way, and leaves its parent as it was', () => {
    const fold = new MemoryFold().fold(...poorRecord('v1'), heir('new', 'v1'), ...tasks('new', 100, 0.9));
    expect(served(fold, 'new')).toBeGreaterThan(served(fold, 'v1') + 0.25);
  });

  test.each<[string, () => LedgerEvent[]]>([
    [
      'it is reset, even if the setting is sent again',
      () => [heir('new', 'v1'), appears('new'), reset('new'), heir('new', 'v1')],
    ],
    ['the setting is removed before it appears', () => [heir('new', 'v1'), retired('v1'), heir('new', null)]],
    ['the settings form a cycle', () => [heir('new', 'other'), heir('other', 'new')]],
  ])('a model starts as a newcomer if %s', (_, events) => {
    const fold = new MemoryFold().fold(...poorRecord('v1'), ...events());
    expect(served(fold, 'new')).toBe(served(fold, 'stranger'));
  });
});

import fc from 'fast-check';
import type { LedgerEvent } from '#formats';
import { KEYS } from '../storage/keys';
import { learnersCodec } from '../storage/learners';
import { configured, graded, MemoryFold, OWNER, predicted, selected } from '../testing/memory-fold';
import type { StoredEvent } from './evolve';

const RUNS = { seed: 20_260_101, numRuns: 60 };

/** The whole state of every method. */
const learnt = (fold: MemoryFold) =>
  learnersCodec.decode(fold.stored.get(KEYS.learners('default\tp'))).methods;

const model = fc.constantFrom('a', 'b', 'c', '__proto__');
const answer = fc.constantFrom('A', 'a', 'B', '');
const confidence = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
const stated = fc.uniqueArray(fc.tuple(model, confidence, fc.option(answer, { nil: undefined })), {
  minLength: 1,
  selector: ([name]) => name,
});
const where = fc.record({
  imported: fc.constantFrom(false, false, true),
  pool: fc.constantFrom('p', 'q'),
  taskId: fc.nat(11).map((n) => `t${n}`),
});
const revision = fc.constantFrom(0, 0, 0, 1, 2);
const grade = fc.oneof(
  fc.record({ model, correct: fc.boolean(), revision }),
  fc.record({ correctAnswer: fc.constantFrom('A', 'B'), revision }),
  fc.record({ correct: fc.boolean(), revision }),
);
const taskEvent: fc.Arbitrary<LedgerEvent> = fc.oneof(
  fc.tuple(stated, where).map(([each, at]) => predicted(each, at)),
  fc.tuple(stated, fc.nat(), where).map(([each, index, at]) => selected(each, index % each.length, at)),
  fc.tuple(fc.array(grade, { minLength: 1, maxLength: 3 }), where).map(([each, at]) => graded(each, at)),
);
const adminEvent: fc.Arbitrary<LedgerEvent> = fc.oneof(
  fc.integer({ min: 1, max: 8 }).map((maxTasks) => configured({ maxTasks })),
  fc.integer({ min: 1, max: 20 }).map((maxTaskAgeSeconds) => configured({ maxTaskAgeSeconds })),
  fc
    .constantFrom(
      { frozen: true },
      { frozen: false },
      { match: 'exact' },
      { method: 'margin' },
      { budget: 2 },
      { maxErrorRate: 0.5, reviewRate: 1 },
    )
    .map((each) => configured(each)),
  fc
    .tuple(fc.constantFrom('modelReset', 'modelRetired'), model)
    .map(([type, name]) => ({ type, ...OWNER, model: name })),
  fc.constant({ type: 'poolDeleted', ...OWNER }),
);

test('any batch boundaries, and a restart at any of them, leave the same bytes', () => {
  const step = fc.record({
    event: fc.oneof({ arbitrary: taskEvent, weight: 8 }, { arbitrary: adminEvent, weight: 1 }),
    pause: fc.integer({ min: -500, max: 2000 }),
    after: fc.constantFrom('nothing', 'nothing', 'commit', 'restart'),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 120, size: 'max' }), (steps) => {
      let at = 1e12;
      const ledger = steps.map(({ event, pause }, offset) => ({ offset, at: (at += pause), event }));
      const chopped = new MemoryFold();
      let batch: StoredEvent[] = [];
      steps.forEach(({ after }, offset) => {
        batch.push(ledger[offset]);
        if (after === 'nothing') return;
        chopped.foldStored(batch);
        batch = [];
        if (after === 'restart') chopped.restart();
      });
      expect(chopped.foldStored(batch).dump()).toEqual(new MemoryFold().foldStored(ledger).dump());
    }),
    RUNS,
  );
});

test('sending an earlier event again changes no byte, unless its id has had another selection since', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(taskEvent, fc.nat()), { maxLength: 40, size: 'max' }), (steps) => {
      const fold = new MemoryFold();
      steps.forEach(([event, pick], index) => {
        const before = fold.fold(event).dump();
        fold.now += 100;
        const [[again], ...later] = steps.slice(pick % (index + 1), index + 1);
        const isReplaced = later.some(([each]) => each.type === 'selected' && each.taskId === again.taskId);
        if (!isReplaced) expect(fold.fold(again).dump()).toEqual(before);
      });
    }),
    { ...RUNS, numRuns: 30 },
  );
});

test('an outcome may come before its predictions, and every method learns the same', () => {
  const task = fc.record({
    stated,
    correct: fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }),
    isEarly: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(task, { minLength: 1, maxLength: 20 }), (tasks) => {
      const [inOrder, swapped] = [new MemoryFold(), new MemoryFold()];
      tasks.forEach(({ stated: each, correct, isEarly }, index) => {
        const at = { taskId: `t${index}` };
        const outcome = graded(
          each.map(([name], i) => ({ model: name, correct: correct[i] })),
          at,
        );
        inOrder.fold(predicted(each, at), outcome);
        if (isEarly) swapped.fold(outcome);
        swapped.now += 10_000;
        swapped.fold(...each.map((one) => predicted([one], at)), outcome);
        for (const fold of [inOrder, swapped]) fold.settle();
      });
      expect(learnt(swapped)).toEqual(learnt(inOrder));
    }),
    RUNS,
  );
});

test('tasks survive leaving the cache', () => {
  const [whole, chopped] = [new MemoryFold(), new MemoryFold()];
  const tasks = Array.from({ length: 3500 }, (_, i) => ({ taskId: `t${i}` }));
  const events = [
    configured({ maxTasks: 3000 }),
    ...tasks.map((at) => predicted([['a', 0.9]], at)),
    ...tasks.slice(500).map((at) => graded([{ model: 'a', correct: true }], at)),
  ];
  for (let i = 0; i < events.length; i += 100) chopped.fold(...events.slice(i, i + 100));
  expect(chopped.dump()).toEqual(whole.fold(...events).dump());
  expect(chopped.observations()).toEqual({ a: 3000 });
});

test('a rebuild learns what it would have, had the revised grades come first and the excluded ones never', () => {
  const task = fc.record({
    stated,
    first: fc.boolean(),
    revised: fc.option(fc.boolean()),
    isRogue: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(task, { minLength: 1, maxLength: 20 }), (tasks) => {
      const ideal = new MemoryFold();
      const [early, late]: LedgerEvent[][] = [[], []];
      tasks.forEach(({ stated: each, first, revised, isRogue }, index) => {
        const at = { taskId: `t${index}` };
        const about = { model: each[0][0], source: isRogue ? 'rogue' : 'sound' };
        early.push(predicted(each, at), graded([{ ...about, correct: first }], at));
        if (revised !== null) late.push(graded([{ ...about, correct: revised, revision: 1 }], at));
        ideal.fold(predicted(each, at));
        if (!isRogue) ideal.fold(graded([{ ...about, correct: revised ?? first }], at));
      });
      const ledger = [...early, ...late].map((event, offset) => ({ offset, at: ideal.now, event }));
      const exclusions = [{ tenant: OWNER.tenant, grader: 'rogue', from: ideal.now, to: ideal.now + 1 }];
      const rebuilt = new MemoryFold().foldStored(ledger).rebuilt(exclusions);
      expect(learnt(rebuilt.settle())).toEqual(learnt(ideal.settle()));
    }),
    RUNS,
  );
});

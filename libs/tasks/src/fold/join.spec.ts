import { Digester } from '#formats';
import { configured, graded, MemoryFold, OWNER, predicted, selected } from '../testing/memory-fold';

const THREE: [string, number, string][] = [
  ['a', 0.9, 'B'],
  ['b', 0.8, ' b\r\n'],
  ['c', 0.6, 'C'],
];
const verdicts = (fold: MemoryFold) =>
  fold.task().predictions.map(({ correct, gradedBy }) => [correct, gradedBy]);

describe('what an outcome grades', () => {
  test("a model's grade also covers equal answers, and leaves the rest ungraded", () => {
    const fold = new MemoryFold().fold(predicted(THREE), graded([{ model: 'a', correct: false }]));
    expect(verdicts(fold)).toEqual([
      [false, 'model'],
      [false, 'equalAnswer'],
      [null, null],
    ]);
    expect(fold.observations()).toEqual({ a: 1, b: 1, c: 0 });
  });

  test("a model's own grade goes before an inherited one, and is never a second sample", () => {
    const grades = [
      { model: 'a', correct: false },
      { model: 'b', correct: true },
    ];
    const together = new MemoryFold().fold(predicted(THREE), graded(grades));
    expect(together.pool().models[1].scores.accuracy).toBe(1);

    const apart = new MemoryFold().fold(predicted(THREE), graded([grades[0]]), graded([grades[1]]));
    expect(verdicts(apart)[1]).toEqual([true, 'model']);
    expect(apart.observations()).toEqual({ a: 1, b: 1, c: 0 });
  });

  test('the correct answer grades every answer, and no prediction that has none', () => {
    const fold = new MemoryFold().fold(
      predicted([...THREE, ['d', 0.5], ['e', 0.5, ' ']]),
      graded([{ correctAnswer: 'c' }]),
    );
    expect(verdicts(fold).map(([correct]) => correct)).toEqual([false, false, true, null, null]);
  });

  test('under match: exact, case and indentation count', () => {
    const answers: [string, number, string][] = [
      ['a', 0.9, '\nx = 1\r\n'],
      ['b', 0.9, 'X = 1'],
      ['c', 0.9, ' x = 1'],
    ];
    const fold = new MemoryFold().fold(
      configured({ match: 'exact' }),
      predicted(answers),
      graded([{ correctAnswer: 'x = 1' }]),
    );
    expect(verdicts(fold).map(([correct]) => correct)).toEqual([true, false, false]);
  });

  test('a bare grade waits for the selection, and covers its supporters', () => {
    const fold = new MemoryFold().fold(predicted(THREE), graded([{ correct: true }]));
    expect(fold.task().outcomes[0].notJoined).toMatch(/No selection/);
    fold.fold(selected(THREE, 0));
    expect(verdicts(fold)).toEqual([
      [true, 'selection'],
      [true, 'selection'],
      [null, null],
    ]);
  });

  test('a bare grade is of the answer that was served last', () => {
    const fold = new MemoryFold().fold(selected(THREE, 0), selected(THREE, 2), graded([{ correct: true }]));
    expect(fold.observations()).toEqual({ a: 0, b: 0, c: 1 });
    expect(fold.task().selection).toMatchObject({ model: 'c', disputed: true });
  });

  test('a selection that differs after the grade does not take the grade away', () => {
    const fold = new MemoryFold().fold(selected(THREE, 0), graded([{ correct: false }]), selected(THREE, 2));
    expect(verdicts(fold)).toEqual([
      [false, 'selection'],
      [false, 'selection'],
      [null, null],
    ]);
  });

  test('digests under different secrets leave a task ungraded, never wrong', () => {
    const digester = new Digester('another secret');
    const fold = new MemoryFold().fold(predicted(THREE), graded([{ correctAnswer: 'B' }], { digester }));
    expect(fold.observations()).toEqual({ a: 0, b: 0, c: 0 });
    expect(fold.task().outcomes[0].notJoined).toMatch(/different secret/);
  });
});

describe('identity', () => {
  test('the same outcome on either side of midnight is one observation', () => {
    const fold = new MemoryFold();
    fold.now = Date.parse('2026-01-01T23:59Z');
    fold.fold(predicted(THREE), graded([{ model: 'c', correct: true }]));
    fold.now += 120_000;
    fold.fold(graded([{ model: 'c', correct: true }]));
    expect(fold.observations().c).toBe(1);
    expect(fold.eventCounts.duplicates).toBe(1);
  });

  test('the first answer and the first grade stand, and each conflict is counted once and shown', () => {
    const rivals = [predicted([['a', 0.7, 'Z']]), graded([{ model: 'a', correct: false }])];
    const fold = new MemoryFold().fold(
      predicted(THREE),
      graded([{ model: 'a', correct: true }]),
      ...rivals,
      ...rivals,
    );
    expect(fold.task().predictions[0]).toMatchObject({ confidence: 0.9, answerGroup: 1, correct: true });
    expect(fold.task().conflicts).toMatchObject([
      { kind: 'prediction', model: 'a', confidence: 0.7, answerGroup: 3 },
      { kind: 'outcome', model: 'a', correct: false },
    ]);
    expect(fold.pool().counts.conflicts).toBe(2);
  });

  test('a higher revision changes the record at once, and is no second sample', () => {
    const fold = new MemoryFold().fold(predicted(THREE), graded([{ model: 'c', correct: true }]));
    const before = fold.bands();
    fold.fold(
      graded([{ model: 'c', correct: false, revision: 2 }]),
      graded([{ model: 'c', correct: true, revision: 1 }]),
    );
    expect(verdicts(fold)[2]).toEqual([false, 'model']);
    expect(fold.bands()).toEqual(before);
  });
});

describe('no score sees its own outcome', () => {
  test('what was served is what is scored', () => {
    const fold = new MemoryFold().fold(selected(THREE, 0), graded([{ correctAnswer: 'C' }]));
    expect(fold.pool().models[0].scores).toMatchObject({ raw: { ece: 0.9 }, calibrated: { ece: 0.45 } });
  });

  test('grades that come one by one, and late predictions, are scored by a state that has not learnt the task', () => {
    const fold = new MemoryFold().fold(
      predicted(THREE),
      graded([{ model: 'a', correct: false }]),
      graded([{ model: 'c', correct: false }]),
      predicted([['d', 0.7, 'B']]),
    );
    const { predictions } = fold.task();
    expect(predictions.map(({ candidate }) => candidate)).toEqual([true, true, true, false]);
    for (const { calibrated, confidence } of predictions) expect(calibrated).toBeCloseTo(confidence, 12);
    expect(fold.observations()).toEqual({ a: 1, b: 1, c: 1, d: 1 });
  });

  test('the scoreboard counts a task once every pick is graded', () => {
    const stated: [string, number, string][] = [
      ['a', 0.3, 'X'],
      ['b', 0.3, 'X'],
      ['c', 0.95, 'Y'],
    ];
    const fold = new MemoryFold().fold(selected(stated, 2), graded([{ correct: true }]));
    expect(fold.pool().scoreboard).toBeNull();
    fold.fold(graded([{ model: 'a', correct: false }]), graded([{ model: 'b', correct: false }]));
    expect(fold.pool().scoreboard).toMatchObject({ tasks: 1, accuracy: { majority: 0, raw: 1, margin: 1 } });
  });
});

describe('live scores', () => {
  const play = (fold: MemoryFold, from: number, to: number, correct: boolean, imported = false) => {
    for (let i = from; i < to; i++) {
      const where = { taskId: `t${i}`, imported };
      fold.fold(predicted([['a', 1]], where), graded([{ model: 'a', correct }], where));
    }
  };

  test('cover the latest predictions of the window', () => {
    const fold = new MemoryFold().fold(configured({ window: 50 }));
    play(fold, 0, 100, false);
    expect(fold.pool().models[0].scores).toMatchObject({
      samples: 50,
      raw: { ece: 1, brier: 1, overconfidence: 1 },
    });
    play(fold, 100, 140, true);
    expect(fold.pool().models[0].scores.raw.ece).toBeCloseTo(0.2, 12);
    expect(fold.history().models[0].points.map(({ raw }) => raw)).toEqual([1, 1, 1, 1, 0.5]);
    fold.fold(configured({ window: 10 }));
    expect(fold.pool().models[0].scores).toMatchObject({ samples: 10, raw: { ece: 0 } });
  });

  test('are absent before any outcome, and an import sets no time of last outcome', () => {
    const fold = new MemoryFold().fold(predicted([['a', 1]]));
    expect(fold.pool().models[0].scores).toBeNull();
    play(fold, 0, 1, true, true);
    expect(fold.pool().models[0]).toMatchObject({ observations: 1, lastOutcomeAt: null });
  });
});

describe('repair', () => {
  test('a frozen pool scores, and learns nothing of it even after it thaws', () => {
    const outcome = graded([{ correctAnswer: 'B' }]);
    const fold = new MemoryFold().fold(
      configured({ frozen: true }),
      predicted(THREE),
      outcome,
      configured({ frozen: false }),
      outcome,
    );
    expect(fold.pool().models[0]).toMatchObject({ graded: 1, observations: 0 });
    fold.fold(predicted(THREE, { taskId: 'u' }), graded([{ correctAnswer: 'B' }], { taskId: 'u' }));
    expect(fold.observations().a).toBe(1);
  });

  test.each([
    ['modelReset', { a: 0, b: 2, c: 2 }],
    ['modelRetired', { b: 2, c: 2 }],
  ] as const)(
    'after %s, a task that was still open teaches nothing about the model',
    (type, observations) => {
      const fold = new MemoryFold().fold(
        predicted(THREE),
        graded([{ correctAnswer: 'B' }]),
        predicted(THREE, { taskId: 'open' }),
      );
      fold.fold({ type, ...OWNER, model: 'a' }, graded([{ correctAnswer: 'B' }], { taskId: 'open' }));
      expect(fold.observations()).toEqual(observations);
      fold.fold(predicted(THREE, { taskId: 'new' }), graded([{ correctAnswer: 'B' }], { taskId: 'new' }));
      expect(fold.observations().a).toBe(1);
    },
  );
});

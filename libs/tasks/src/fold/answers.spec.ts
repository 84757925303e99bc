import { decodeEvent, type LedgerEvent } from '#formats';
import { configured, graded, MemoryFold, predicted } from '../testing/memory-fold';

const answered = (...answers: any[]) => predicted(answers.map((answer, index) => [`m${index}`, 0.8, answer]));
const gradesIn = (fold: MemoryFold) => fold.task().predictions.map(({ correct }) => correct);

test.each([
  ['normalized', [true, false, false, false]],
  ['exact', [true, false, false, false]],
  ['value', [true, true, true, false]],
])('under %s, the spellings of 29 are graded %j', (match, grades) => {
  const fold = new MemoryFold().fold(configured({ match }), answered(29, '29.00', '**29**', 30));
  // The task keeps its rule.
  fold.restart().fold(configured({ match: null }), graded([{ correctAnswer: '29' }]));
  expect(gradesIn(fold)).toEqual(grades);
});

test("clients' digests stay apart under value, even those that read as numbers", () => {
  const digests = ['1'.repeat(32), `${'1'.repeat(31)}2`, `${'1'.repeat(28)}e999`, `${'1'.repeat(28)}e998`];
  const fold = new MemoryFold().fold(
    configured({ match: 'value' }),
    answered(...digests),
    graded([{ correctAnswer: digests[2] }]),
  );
  expect(gradesIn(fold)).toEqual([false, false, true, false]);
});

test('JSON answers are equal whatever the order of their keys', () => {
  const fold = new MemoryFold().fold(
    answered({ a: 1, b: [1, 2] }, { a: 1, b: [2, 1] }, [1, 2]),
    graded([{ correctAnswer: { b: [1, 2], a: 1 } }]),
  );
  expect(gradesIn(fold)).toEqual([true, false, false]);
});

test('a grade passes only to the same text, once a reviewer has graded equal answers by how they are written', () => {
  const programs: any[] = ['return x', 'return X', 'return x'].map((answer, index) => [
    `m${index}`,
    0.8,
    answer,
  ]);
  const inheritedAfter = (correct: boolean) =>
    gradesIn(
      new MemoryFold()
        .fold(predicted(programs, { taskId: 'earlier' }), predicted(programs))
        .fold(
          graded(
            [
              { model: 'm0', correct: true },
              { model: 'm1', correct },
            ],
            { taskId: 'earlier' },
          ),
        )
        .restart()
        .fold(graded([{ model: 'm0', correct: true }]))
        .restart(),
    );
  expect(inheritedAfter(true)).toEqual([true, true, true]);
  expect(inheritedAfter(false)).toEqual([true, null, true]);
});

describe('several correct answers', () => {
  const first = () =>
    new MemoryFold()
      .fold(
        answered('Lyon', 'Paris', 'City of Paris'),
        graded([{ correctAnswers: ['Lutetia', 'city of paris', 'paris'] }]),
      )
      .restart();

  test('any of them is right', () => {
    expect(gradesIn(first())).toEqual([false, true, true]);
    expect(first().task().outcomes).toMatchObject([
      { grades: 'correctAnswer', answerGroup: 2, answerGroups: [2, 3, 4] },
    ]);
  });

  test('the same list in another order is a duplicate, and a shorter one is a conflict', () => {
    const shorter = graded([{ correctAnswers: ['paris', 'lutetia'] }]);
    const fold = first().fold(
      graded([{ correctAnswers: ['Paris', 'paris', 'Lutetia', 'City of Paris'] }]),
      shorter,
    );
    expect(fold.restart().fold(shorter).eventCounts).toMatchObject({ duplicates: 2, conflicts: 1 });
  });

  test.each([[{ correctAnswer: 'Lyon' }], [{ correctAnswers: ['Lutetia', 'Lyon'] }]])(
    'a rebuild learns the revision %j alone',
    (revised) => {
      const fold = first().fold(graded([{ ...revised, revision: 1 }]));
      expect(gradesIn(fold)).toEqual([true, false, false]);
      expect(
        fold
          .rebuilt()
          .pool()
          .models.map(({ scores }) => scores.accuracy),
      ).toEqual([1, 0, 0]);
    },
  );
});

test("under value, release 1's answers are compared with each other, and never marked wrong against newer ones", () => {
  const ofRelease1 = (event: LedgerEvent) => {
    const withTwoDigests = (key: string, value) =>
      /^(answer|correctAnswer)$/.test(key) ? value?.slice(0, 2) : value;
    return decodeEvent(JSON.stringify({ v: 1, ...event }, withTwoDigests)) as LedgerEvent;
  };
  const open = () =>
    new MemoryFold().fold(configured({ match: 'value' }), ofRelease1(answered('29.00', '30')));
  const outcome = graded([{ correctAnswer: '29.00' }]);
  expect(gradesIn(open().fold(ofRelease1(outcome)))).toEqual([true, false]);
  expect(gradesIn(open().fold(outcome))).toEqual([null, null]);
});

import type { TaskView } from '#api';
import { headline, reasons, warnings } from './account';
import { answersOf, isCorrected } from './answers';
import { stepsOf } from './cascade-steps';

type Row = [model: string, answerGroup: number, probability: number, more?: object];

function taskOf(rows: Row[], selection: object = {}, more: object = {}): TaskView {
  return {
    status: 'open',
    predictions: rows.map(([model, answerGroup, probability, others]) => ({
      ...{ model, answerGroup, probability, confidence: 0.9, calibrated: 0.8, candidate: true },
      ...{ correct: null, gradedBy: null, ...others },
    })),
    selection: { model: rows[0][0], method: 'joint', abstained: false, threshold: 0, ...selection },
    outcomes: [],
    conflicts: [],
    ...more,
  } as unknown as TaskView;
}

const plain = (sentences: string[]) => sentences.join(' ').replace(/[\u2068\u2069]/g, '');
const told = (task: TaskView) => plain([headline(task, answersOf(task)), ...reasons(task, answersOf(task))]);

const THREE_AGAINST_FOUR: Row[] = [
  ...['a', 'b', 'c'].map((model): Row => [model, 2, 0.69]),
  ...['w', 'x', 'y', 'z'].map((model): Row => [model, 1, 0.22]),
];

test('an answer is named by its models, and a minority that wins is explained', () => {
  expect(told(taskOf(THREE_AGAINST_FOUR))).toBe(
    'Selected the answer of a, b and c, 69% likely to be right. 3 of 7 models gave it. The answer of w, x and 2 more ' +
      'had more supporters, but it was 22% likely, against 69%. It has no grade yet.',
  );
});

test('an abstention that no answer could have avoided gives its cause, and no threshold', () => {
  const said = told(
    taskOf([['a', 1, 0.99]], { abstained: true, abstainedBecause: 'degraded', threshold: 0.5 }),
  );
  expect(said).toContain('state was out of date');
  expect(said).not.toContain('not enough');
});

test.each([
  [0.61, 0.87, 'The threshold was 87%, so 61% was not enough.'],
  [0.868, 0.871, 'The threshold was 87.1%, so 86.8% was not enough.'],
  [0.9, 1, 'the pool was accepting nothing.'],
  [0.9, null, "The pool's threshold was unknown."],
])('an abstention at %s shows its threshold of %s', (probability, threshold, sentence) => {
  expect(told(taskOf([['a', 1, probability]], { abstained: true, threshold }))).toContain(sentence);
});

test('only the grades that a revision decides are marked as corrected', () => {
  const rows: Row[] = [
    ['a', 1, 0.6, { correct: false, gradedBy: 'model' }],
    ['ally', 1, 0.6, { correct: false, gradedBy: 'equalAnswer' }],
    ['other', 2, 0.3, { correct: true, gradedBy: 'model' }],
  ];
  const outcomes = [
    { grades: 'model', model: 'a', revision: 1, notJoined: null },
    { grades: 'model', model: 'other', revision: 0, notJoined: null },
  ];
  const task = taskOf(rows, {}, { outcomes });
  expect(task.predictions.map((each) => isCorrected(task, each))).toEqual([true, true, false]);
  expect(told(task)).toContain('It turned out wrong, by a corrected grade.');
  expect(warnings(task)).toEqual([expect.stringContaining('until a rebuild')]);
});

describe("a cascade's steps", () => {
  const steps = [
    { models: ['small'], below: 1 },
    { models: ['medium'], below: 0.9 },
    { models: ['large'], below: 0.7, above: 0.3 },
  ];
  const taken = (models: string[], probability: number, explored = false) =>
    stepsOf(
      taskOf(
        models.map((model) => [model, 1, probability]),
        { cascade: { explored, steps } },
      ),
    ).map(({ title, detail }) => plain([`${title}:`, detail]));

  test('say why each was taken, and why the next was not', () => {
    expect(taken(['small', 'medium'], 0.8)).toEqual([
      'Asked small: The first step of the plan.',
      'Asked medium: The plan takes this step below 90%.',
      'Stopped before large: The plan takes this step from 30% to 70%, and the answer had reached 80.0%.',
      expect.stringMatching(/^End of the plan: Any other model was left out/),
    ]);
    expect(taken(['small', 'medium'], 0.2)[2]).toContain('At 20.0% it gave up');
  });

  test('do not put down to the plan what it did not ask for', () => {
    expect(taken(['medium', 'spare'], 0.5)).toEqual([
      'Passed over small: No answer came.',
      'Asked medium: The plan takes this step below 90%.',
      'Stopped before large: The plan called for it, but it was not available or the caller stopped.',
      expect.stringMatching(/^Also asked spare: Outside the plan/),
      expect.stringMatching(/^End of the plan/),
    ]);
    expect(taken(['small', 'large'], 0.5, true)).toEqual([
      expect.stringMatching(/^Asked small and large: .* exploration/),
    ]);
  });
});

// Simulated callers. What they say of a task depends only on the seed and the task, so a repeat is a true retry.
import {
  type Outcome,
  outcome,
  type Prediction,
  prediction,
  type SelectRequest,
  selectRequest,
  validate,
} from '#api';
import { seededRandom } from '#core';
import { MODELS, POOLS } from './schedule';

export const TENANT = 'acme';
/** Every answer holds it, and nothing that is stored or logged may. */
export const SECRET = 'confidential';
export const BAD_GRADER = 'careless';

export interface Traffic {
  pool: string;
  taskId: string;
  select: SelectRequest;
  predictions: Prediction[];
  grades: Outcome[];
  revision: Outcome[];
}

export function trafficOf(seed: number, task: number): Traffic {
  const random = seededRandom(seed * 10_007 + task);
  const oneOf = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];
  const about = { pool: POOLS[task % POOLS.length], taskId: `task-${task}.` };
  const workload = oneOf([undefined, 'sums', 'code']);
  const hasObjects = seed % 5 < 2;
  const answerOf = (word: string, more: object): string | object =>
    hasObjects ? { word: `${SECRET} ${word}`, ...more } : `${SECRET} ${word}`;
  const [right, wrong] = [
    answerOf('yes', { to: { city: 1, zip: null } }),
    answerOf('no', { to: null, extra: [SECRET] }),
  ];
  const candidates = MODELS.filter((_, index) => index === 0 || random() < 0.7).map((model) => ({
    model,
    confidence: oneOf([0, 1, null, random(), random(), random()]),
    answer: oneOf([right, right, wrong, null]),
    cost: oneOf([undefined, 0, 1, 1, 3, seed % 4 === 0 ? Number.MAX_VALUE : 2]),
    signals:
      seed % 3 === 0
        ? { judge: oneOf([random(), random(), -Number.MAX_VALUE, Number.MAX_VALUE]) }
        : undefined,
  }));
  const source = oneOf([BAD_GRADER, 'careful', undefined]);
  const grades = oneOf<object[]>([
    [{ correctAnswer: right }],
    [{ correctAnswers: [right, `${SECRET} too`] }],
    [{ correct: random() < 0.8 }],
    [hasObjects ? { wrongFields: oneOf([[], ['word'], ['typo']]) } : { correct: true }],
    candidates.map(({ model, answer }) => ({ model, correct: answer === right })),
  ]);
  const revised =
    'correct' in grades[0] ? { ...grades[0], correct: !grades[0].correct } : { correctAnswer: wrong };
  return {
    ...about,
    select: validate(selectRequest, { ...about, workload, candidates }),
    predictions: candidates.map((each) => validate(prediction, { ...about, workload, ...each })),
    grades: grades.map((each) => validate(outcome, { ...about, source, ...each })),
    revision: [validate(outcome, { ...about, ...revised, revision: 1 })],
  };
}

import { seededRandom, shuffled } from '../../synthetic/random';
import { assessing, lateExample, modelsOf, onlyGrades, play, tasksOf } from '../../testing/play';
import { rawVote } from '../vote';
import { joint } from './joint';
import { JOINT_PARAMETERS } from './parameters';
import { alignFilter, namesOf } from './weight-names';

const { correction: CORRECTION, oneRight: ONE_RIGHT } = JOINT_PARAMETERS;
const candidatesOf = (...entries) =>
  entries.map(([answer, confidence], i) => ({ model: `m${i}`, answer, confidence }));
const assess = assessing(joint);
const NINE = modelsOf([0.8, 0.75, 0.7, 0.65, 0.6, 0.55, 0.5, 0.45, 0.4]);

describe('at a cold start', () => {
  test.each([0, 0.1, 0.5, 0.9, 0.99, 1])('a confidence of %d stays as stated', (confidence) => {
    const { calibrated, probability } = assess(joint.initial(), candidatesOf(['a', confidence]));
    expect(Math.abs(calibrated[0] - confidence)).toBeLessThan(0.01);
    expect(probability).toEqual(calibrated);
  });

  test('the selection is nearly always the raw vote', () => {
    const state = joint.initial();
    const tasks = tasksOf('choice', NINE, 500);
    const same = tasks.filter(
      ({ candidates: c }) => c[assess(state, c).selected].answer === c[rawVote(c)].answer,
    );
    expect(same.length).toBeGreaterThan(475);
  });

  test.each([
    ['alone', candidatesOf(['a', 0.9])],
    ['against a rival', candidatesOf(['a', 0.9], ['b', 0.6])],
    ['with no answers', candidatesOf([null, 0.9], [null, 0.6])],
  ])('one wrong outcome visibly lowers a model, %s', (_, candidates) => {
    const state = joint.initial();
    const before = assess(state, candidates);
    joint.learn(state, onlyGrades({ candidates, grades: candidates.map(() => false) }, [0])[0]);
    const after = assess(state, candidates);
    expect(after.calibrated[0]).toBeLessThan(before.calibrated[0] - 0.05);
    expect(after.probability[0]).toBeLessThan(before.probability[0] - 0.05);
  });
});

test("neither the candidates' order nor the answers' spelling changes an assessment", () => {
  const tasks = tasksOf('choice', NINE, 300);
  const { state } = play(joint, tasks);
  const random = seededRandom(1);
  for (const { candidates } of tasks.slice(0, 50)) {
    const expected = assess(state, candidates);
    const respelt = candidates.map((c) => ({ ...c, answer: String(1000 - c.answer.charCodeAt(0)) }));
    expect(assess(state, respelt)).toEqual(expected);
    const order = shuffled([...candidates.keys()], random);
    const reordered = assess(
      state,
      order.map((i) => candidates[i]),
    );
    expect(order[reordered.selected]).toBe(expected.selected);
    order.forEach((i, at) => expect(reordered.probability[at]).toBeCloseTo(expected.probability[i], 12));
  }
});

test('a prediction that comes late corrects its model', () => {
  const { state } = play(joint, tasksOf('choice', NINE, 200));
  const late = { model: 'late', confidence: 0.9, answer: null };
  for (let i = 0; i < 200; i++) joint.learnLate(state, lateExample(late, i % 5 === 0));
  expect(Math.abs(assess(state, [late]).calibrated[0] - 0.2)).toBeLessThan(0.05);
});

test('a forgotten model is a stranger again, and a newcomer takes its room', () => {
  const { state } = play(joint, tasksOf('choice', NINE, 200));
  const size = state.oneRight.covariance.length;
  const alone = (model) => assess(state, [{ model, confidence: 0.9, answer: 'a' }]).calibrated[0];
  expect(alone('m8')).toBeLessThan(alone('stranger') - 0.1);
  joint.forget(state, 'm8');
  const stranger = alone('stranger');
  expect(alone('m8')).toBe(stranger);
  joint.learnLate(state, lateExample({ model: 'new', confidence: 0.9, answer: null }, true));
  expect(alone('new')).toBeGreaterThan(stranger);
  expect(state.oneRight.covariance.length).toBe(size);
});

test("an absent model's variance stops at the prior's", () => {
  const { state } = play(joint, tasksOf('choice', NINE, 50));
  // The last row is the slope of m8, and the row before it ends with the variance of its intercept.
  const lastVariance = () => state.correction.covariance.at(-1 - state.correction.mean.length);
  const prior = CORRECTION.perModel[0].variance;
  expect(lastVariance()).toBeLessThan(0.6 * prior);
  play(joint, tasksOf('choice', NINE.slice(0, 2), 5000), { state });
  expect(lastVariance() / prior).toBeCloseTo(1, 2);
});

test('stored weights follow their names when features are moved, added and dropped', () => {
  const { oneRight } = play(joint, tasksOf('choice', modelsOf(Array(22).fill(0.6)), 30)).state;
  const added = { ...ONE_RIGHT.shared[0], name: 'added', mean: 7 };
  const changed = {
    shared: [added, ...ONE_RIGHT.shared.toReversed()],
    perModel: ONE_RIGHT.perModel.toReversed(),
  };
  const moved = alignFilter(oneRight, namesOf(ONE_RIGHT), changed);
  expect([moved.mean[0], moved.mean[1], moved.mean.at(-1)]).toEqual([
    7,
    oneRight.mean[ONE_RIGHT.shared.length - 1],
    oneRight.mean.at(-2),
  ]);
  expect(alignFilter(moved, namesOf(changed), ONE_RIGHT)).toEqual(oneRight);
});

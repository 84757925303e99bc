// The oracle's scenarios with the habits that once fooled the gate, each by name. All traffic here is simulated.
import { type GateScenario, playGate } from './oracle';
import { BAD_REVIEWERS, CALLERS, type Habits } from './team';

const usual: Habits = { reviewers: 'prompt', callers: 'careful' };
const scenario: GateScenario = {
  seed: 1,
  target: 0.05,
  errorTargetScope: 'pool',
  hardErrors: 0.45,
  usual,
  worst: usual,
  freezes: false,
};

test.each<Partial<Habits>>([
  ...BAD_REVIEWERS.map((reviewers) => ({ reviewers })),
  ...CALLERS.slice(1).map((callers) => ({ callers })),
])('the gate holds with %j', (habit) => {
  expect(playGate({ ...scenario, worst: { ...usual, ...habit } })).toBeUndefined();
});

test('the gate holds in a frozen pool, for each workload, with late reviews', () => {
  const late: Habits = { ...usual, reviewers: 'late' };
  expect(
    playGate({ ...scenario, errorTargetScope: 'workload', usual: late, worst: late, freezes: true }),
  ).toBeUndefined();
});

test('the oracle does object to errors that pass for skipped reviews', () => {
  const worst: Habits = { ...usual, reviewers: 'only-right' };
  expect(playGate({ ...scenario, target: 0.01, hardErrors: 0.18, worst })).toMatch(
    /^Few wrong answers get through/,
  );
});

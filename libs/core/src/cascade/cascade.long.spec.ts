// All traffic here is simulated.
import { decode, encode } from 'cbor-x';
import { joint } from '../methods/joint/joint';
import { replay, revealAll, revealReviewed, revealSample } from '../replay';
import { seededRandom } from '../synthetic/random';
import { simulate, takeTasks } from '../synthetic/simulation';
import { forgetInCascade, replan } from './cascade';
import { describeCascade } from './describe';
import { sampleSize } from './sample';
import { initialCascade } from './state';

const POOL = {
  dud: { accuracy: 0.45, cost: 6 },
  large: { accuracy: 0.88, cost: 12 },
  medium: { accuracy: 0.74, cost: 2 },
  tiny: { accuracy: 0.45, cost: 0.5 },
};
const BUDGET = 6;

function traffic(count: number, poolAt: (index: number) => object = () => POOL, seed = 1) {
  const sceneAt = (index: number) => ({
    workload: 'w',
    kind: 'choice' as const,
    models: Object.entries(poolAt(index)).map(([model, { accuracy }]) => ({
      model,
      accuracy,
      confidence: 0.85,
      insight: 0.6,
    })),
  });
  return takeTasks(simulate(seed, sceneAt), count).map((task, index) => ({
    ...task,
    id: `${seed}-${index}`,
    costs: task.candidates.map(({ model }) => poolAt(index)[model].cost),
  }));
}

const changingAt = (at: number, pool: object) => (index: number) => (index < at ? POOL : pool);

function play(tasks, { policy = {}, cascade = initialCascade(), ...options }: any = {}) {
  const settings = { budget: BUDGET, maxRounds: 4, ...policy };
  const rows = [];
  const state = replay(joint, tasks, {
    feedback: revealAll,
    ...options,
    policy: settings,
    cascade,
    onTask(_, { candidates, grades }, decision, asking) {
      const { selected, abstained } = decision();
      rows.push({
        ...asking,
        abstained,
        right: grades[selected],
        models: candidates.map(({ model }) => model),
      });
    },
  });
  return { rows, cascade, state, summary: describeCascade(cascade, settings) };
}

const meanOf = (rows, field: string): number => rows.reduce((sum, row) => sum + row[field], 0) / rows.length;

/** Among the tasks that followed the plan. */
function shareAsking(rows, model: string): number {
  const planned = rows.filter(({ explored }) => !explored);
  return planned.filter(({ models }) => models.includes(model)).length / planned.length;
}

/** What a random choice between `medium` and `large` gets for the budget. */
const BEST_MIX = 0.74 + (0.14 * (BUDGET - 2)) / 10;

describe('from a cold start', () => {
  const { rows, summary, cascade } = play(traffic(3000));

  it('holds the budget from the first few hundred tasks on', () => {
    for (const count of [300, 1000, 3000])
      expect(meanOf(rows.slice(0, count), 'cost')).toBeLessThan(1.05 * BUDGET);
    expect(meanOf(rows, 'cost')).toBeGreaterThan(0.95 * BUDGET);
  });

  it('beats any mix of single models, and leaves out one that is dear and weak', () => {
    expect(meanOf(rows.slice(1000), 'right')).toBeGreaterThan(BEST_MIX + 0.01);
    expect(shareAsking(rows.slice(1000), 'dud')).toBeLessThan(0.05);
  });

  it('explores less as it learns, and never stops', () => {
    expect(meanOf(rows.slice(-1000), 'explored')).toBeGreaterThan(0.01);
    expect(meanOf(rows.slice(-1000), 'explored')).toBeLessThan(meanOf(rows.slice(0, 300), 'explored') / 2);
  });

  it('describes its plan and its spending', () => {
    const lately = rows.slice(-1000);
    expect(summary.plan).toMatch(/^ask .*medium.*; below 0\.\d+ ask .*large/);
    expect(summary.meanSpend).toBeCloseTo(meanOf(lately, 'cost'), 0);
    expect(Math.abs(summary.expectedAccuracy - meanOf(lately, 'right'))).toBeLessThan(0.05);
    expect(summary.models[0]).toMatchObject({ model: 'large', cost: 12 });
    expect(summary.models.reduce((sum, { shareOfSpend }) => sum + shareOfSpend, 0)).toBeCloseTo(1);
    expect(summary.exploration.shareOfSpend).toBeGreaterThan(0.03);
    expect(summary.exploration.shareOfSpend).toBeLessThan(0.3);
    expect(summary.note).toBeNull();
  });

  it('follows a new budget at once, and forgets a retired model', () => {
    const copy = structuredClone(cascade);
    const assess = (task) => joint.assess(joint.serving(joint.initial()), task);
    const planned = () => copy.plan.steps.flatMap(({ models }) => models);
    forgetInCascade(copy, { budget: BUDGET, maxRounds: 4, assess }, 'large');
    expect([...planned(), ...copy.plan.reserves].sort()).toEqual(['dud', 'medium', 'tiny']);
    replan(copy, { budget: 0.4, maxRounds: 4, assess });
    expect(planned()).toEqual(['tiny']);
  });
});

describe('the budget', () => {
  it('below the cheapest model asks that one, and says so', () => {
    const { rows, summary } = play(traffic(200), { policy: { budget: 0.1 } });
    // Each of the others is asked once more, in case its first cost was wrong.
    expect(rows.slice(1).filter(({ models }) => models.join() !== 'tiny').length).toBeLessThanOrEqual(6);
    expect(summary.plan).toBe('ask tiny');
    expect(summary.note).toMatch(/below the cost of the cheapest model, tiny, which is 0.5/);
  });

  it('that pays for every model asks them all in one step', () => {
    const { rows, summary } = play(traffic(200), { policy: { budget: 21 } });
    expect(rows.every(({ models, steps }) => models.length === 4 && steps === 1)).toBe(true);
    expect(summary.plan).toBe('ask every available model');
  });

  it('holds when costs vary by task', () => {
    const random = seededRandom(2);
    const tasks = traffic(1500).map((task) => {
      const length = -Math.log(1 - random());
      return { ...task, costs: task.costs.map((cost) => cost * length) };
    });
    const { rows } = play(tasks);
    expect(Math.abs(meanOf(rows, 'cost') / BUDGET - 1)).toBeLessThan(0.05);
    expect(meanOf(rows.slice(500), 'right')).toBeGreaterThan(BEST_MIX);
  });

  it('counts calls where no cost is known, and listed costs where there are some', () => {
    const tasks = traffic(600).map((task) => ({ ...task, costs: undefined }));
    const calls = play(tasks, { policy: { budget: 1.5 } }).rows.map(({ models }) => ({
      count: models.length,
    }));
    expect(Math.abs(meanOf(calls, 'count') / 1.5 - 1)).toBeLessThan(0.05);
    const models = new Map(Object.entries(POOL));
    expect(play(tasks, { policy: { models } }).summary.models[0]).toMatchObject({
      model: 'large',
      cost: 12,
    });
  });

  it('is not upset by a free model, or by one absurd cost', () => {
    const tasks = traffic(3000, () => ({ ...POOL, tiny: { accuracy: 0.45, cost: 0 } }));
    tasks[300] = { ...tasks[300], costs: tasks[300].costs.map(() => 1e300) };
    const { rows, summary } = play(tasks);
    expect(Number.isFinite(summary.meanSpend)).toBe(true);
    expect(meanOf(rows.slice(-800), 'cost')).toBeLessThan(1.05 * BUDGET);
    expect(meanOf(rows.slice(-800), 'right')).toBeGreaterThan(BEST_MIX);
  });

  it.each([1, 2])('is spent in at most %i rounds', (maxRounds) => {
    const { rows } = play(traffic(800), { policy: { maxRounds } });
    expect(Math.max(...rows.map(({ steps }) => steps))).toBe(maxRounds);
    expect(Math.abs(meanOf(rows, 'cost') / BUDGET - 1)).toBeLessThan(0.05);
  });
});

describe('when the pool changes', () => {
  const after = (pool: object, count = 2400) =>
    play(traffic(count, changingAt(1200, pool)), { history: 1000 }).rows.slice(200);

  it('leaves a first model that turns bad', () => {
    const rows = after({ ...POOL, medium: { accuracy: 0.25, cost: 2 } });
    expect(shareAsking(rows.slice(0, 30), 'medium')).toBe(1);
    expect(shareAsking(rows.slice(500), 'medium')).toBeLessThan(0.1);
  });

  it('takes up a new model that is good and cheap', () => {
    const rows = after({ ...POOL, fresh: { accuracy: 0.9, cost: 2 } });
    expect(shareAsking(rows.slice(500), 'fresh')).toBeGreaterThan(0.9);
  });

  it('takes up a model that it seldom asked once its price falls', () => {
    const dear = { ...POOL, best: { accuracy: 0.93, cost: 60 } };
    const tasks = traffic(3000, (index) =>
      index < 1200 ? dear : { ...dear, best: { accuracy: 0.93, cost: 2 } },
    );
    const { rows } = play(tasks, { history: 1000 });
    expect(shareAsking(rows.slice(0, 200), 'best')).toBeLessThan(0.1);
    expect(shareAsking(rows.slice(-500), 'best')).toBeGreaterThan(0.9);
  });

  it('drops a first model whose price jumps, and keeps to the budget', () => {
    const rows = after({ ...POOL, medium: { accuracy: 0.74, cost: 30 } });
    expect(shareAsking(rows.slice(100), 'medium')).toBeLessThan(0.05);
    expect(meanOf(rows.slice(0, 600), 'cost')).toBeLessThan(1.05 * BUDGET);
  });

  it('plans without a model that has gone, and takes it back', () => {
    const rest = { dud: POOL.dud, large: POOL.large, tiny: POOL.tiny };
    const poolAt = (index: number) => (index >= 1000 && index < 1400 ? rest : POOL);
    const during = play(traffic(1400, poolAt), { history: 1000 });
    expect(during.summary.plan).not.toMatch(/medium/);
    expect(meanOf(during.rows, 'cost')).toBeLessThan(1.05 * BUDGET);
    const { rows } = play(traffic(1800, poolAt), { history: 1000 });
    expect(shareAsking(rows.slice(-300), 'medium')).toBeGreaterThan(0.9);
  });

  it('answers every task while models are missing at random', () => {
    const random = seededRandom(3);
    const pools = Array.from({ length: 1500 }, () =>
      Object.fromEntries(Object.entries(POOL).filter(([model]) => model === 'dud' || random() > 0.2)),
    );
    const { rows } = play(traffic(1500, (index) => pools[index]));
    expect(rows.every(({ models, steps }) => models.length > 0 && steps <= 4)).toBe(true);
    expect(meanOf(rows, 'cost')).toBeLessThan(1.05 * BUDGET);
    expect(meanOf(rows.slice(500), 'right')).toBeGreaterThan(0.72);
  });
});

describe('with a history', () => {
  const tasks = traffic(2500);
  const graded = play(tasks, { history: 1000 });

  it('starts with a plan, and explores little', () => {
    expect(meanOf(graded.rows.slice(0, 500), 'right')).toBeGreaterThan(BEST_MIX);
    expect(meanOf(graded.rows.slice(0, 500), 'explored')).toBeLessThan(0.05);
  });

  it('needs few grades, and they may be late', () => {
    const { rows } = play(tasks, {
      history: 1000,
      feedback: revealSample,
      delay: 50,
      policy: { reviewRate: 0.1 },
    });
    expect(meanOf(rows, 'right')).toBeGreaterThan(meanOf(graded.rows, 'right') - 0.015);
  });

  it('holds an error target too, by abstaining on what it cannot afford to settle', () => {
    const { rows } = play(tasks, {
      history: 1000,
      feedback: revealReviewed,
      policy: { maxErrorRate: 0.1, reviewRate: 0.3 },
    });
    const accepted = rows.filter(({ abstained }) => !abstained);
    expect(meanOf(accepted, 'right')).toBeGreaterThan(0.885);
    expect(accepted.length / rows.length).toBeGreaterThan(0.5);
    expect(accepted.length / rows.length).toBeLessThan(0.95);
    expect(meanOf(rows, 'cost')).toBeLessThan(1.05 * BUDGET);
  });

  it('keeps a bounded sample, and changes under 1 KB with each task', () => {
    expect(sampleSize(play(tasks, { history: 2500 }).cascade.sample)).toBeLessThanOrEqual(1024);
    expect(encode(graded.cascade.meters).length).toBeLessThan(1000);
  });
});

it('goes on in the same way after a round trip through storage', () => {
  const tasks = traffic(900);
  const { cascade, state } = play(tasks.slice(0, 400));
  const stored = decode(encode(cascade));
  const rest = play(tasks.slice(400), { cascade: stored, state });
  const whole = play(tasks);
  expect(rest.rows).toEqual(whole.rows.slice(400));
  expect(encode(rest.cascade).equals(encode(whole.cascade))).toBe(true);
});

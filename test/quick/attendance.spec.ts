// What a selector does as time passes with no calibrator, in virtual time.
import { Administration } from '#runtime';
import { Gateway, World } from '../../tools/simulation/world';

const ORIGIN = { tenant: 'acme' };
const candidates = [{ model: 'a', confidence: 0.99 }];

async function openPool() {
  const world = new World({ seed: 1, partitions: 1, keepMs: undefined });
  const { time, calibrator } = world;
  const select = (more = {}, gateway = world.gateway) =>
    time.finish(
      'A selection',
      gateway.selector.select(ORIGIN, { pool: 'p', taskId: 'probe', candidates, ...more }),
    );
  const settings = { maxErrorRate: 0.5, reviewRate: 1, reviewWithinSeconds: 600 };
  const administration = new Administration(calibrator.backEnds.ledger, calibrator.reader);
  await time.run(1000);
  await time.finish(
    'A change',
    administration.change({ type: 'configured', ...ORIGIN, pool: 'p', settings }, true),
  );
  for (const taskId of ['a', 'b', 'c', 'd', 'e']) {
    await select({ taskId });
    const outcome = { accepted: [{ pool: 'p', taskId, correct: true }], placeOf: undefined };
    await time.finish('A grade', world.gateway.outcomes.record(ORIGIN, outcome, true));
  }
  return { world, select };
}

test('a quiet pool is not degraded. With no calibrator it is after two minutes, and abstains once reviews are due', async () => {
  const { world, select } = await openPool();
  const replies = async () => [await select(), await select({}, new Gateway(world))];
  await world.time.run(700_000);
  expect(await replies()).toMatchObject(Array(2).fill({ degraded: false, abstainedBecause: null }));
  [world.calibrator.isAlive, world.calibratorStoppedUntil] = [false, Infinity];
  await world.time.run(125_000);
  expect(await replies()).toMatchObject(Array(2).fill({ degraded: true, abstainedBecause: null }));
  await world.time.run(480_000);
  expect(await replies()).toMatchObject(Array(2).fill({ abstainedBecause: 'degraded' }));
  world.calibratorStoppedUntil = 0;
  await world.time.run(5000);
  expect(await select()).toMatchObject({ degraded: false, abstainedBecause: null });
});

test("a selector's copy serves while the store is away, but no longer than reviews may take", async () => {
  const { world, select } = await openPool();
  await select();
  world.trouble.store = 1;
  expect(await select()).toMatchObject({ degraded: true, abstainedBecause: null });
  for (const more of [{ minProbability: 0 }, { method: 'margin' }])
    expect(await select(more, new Gateway(world))).toMatchObject({ abstainedBecause: 'degraded' });
  await world.time.run(601_000);
  expect(await select()).toMatchObject({ abstainedBecause: 'degraded' });
});

test('an answer that cannot be recorded, or has no id, is not accepted', async () => {
  const { world, select } = await openPool();
  expect(await select({ taskId: undefined })).toMatchObject({
    abstained: true,
    abstainedBecause: 'no-task-id',
  });
  world.gateway.backEnds.ledger.append = () => Promise.reject(new Error('Kafka is down.'));
  expect(await select()).toMatchObject({
    abstained: true,
    abstainedBecause: 'not-recorded',
    recorded: false,
  });
});

// A fixed set of seeds. `npm run simulate` runs as many as you like.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { play, shrink } from '../../tools/simulation/run';
import { type Schedule, scheduleOf } from '../../tools/simulation/schedule';

const main = join(__dirname, '../../dist/tools/simulation/main.js');

test('the whole system keeps its invariants', async () => {
  const run = await promisify(execFile)(process.execPath, [main, '--seeds', '20']).catch((failed) => failed);
  expect(run.stdout).toBe('20 of 20 seeds kept every invariant.\n');
});

test("a rebuild that lacks its copy of an aged snapshot does not shorten the next one's reach", async () => {
  const run = await promisify(execFile)(process.execPath, [
    main,
    '--from',
    '983',
    '--seeds',
    '1',
    '--all',
  ]).catch((failed) => failed);
  expect(run.stdout).toBe('1 of 1 seeds kept every invariant.\n');
});

test('one seed gives one run', async () => {
  const [first, second] = [await play(scheduleOf(75)), await play(scheduleOf(75))];
  expect(first.logged.length).toBeGreaterThan(3);
  expect(second).toEqual(first);
});

test('a failure is shrunk to the steps that cause it', async () => {
  const send = (task: number) => ({ do: 'send', task, messages: ['select'], copies: 1 });
  // No request could carry this setting, and its event is damaged.
  const cause = { do: 'configure', pool: 'red', settings: { window: 'wide' } };
  const steps = [send(0), send(1), cause, send(2), { do: 'loseStore' }];
  const schedule = { seed: 1, partitions: 1, snapshotsExpire: false, steps } as Schedule;
  const [shrunk, { broken }] = await shrink(schedule, await play(schedule));
  expect([shrunk.steps, broken]).toEqual([[cause], expect.stringContaining('damages a pool')]);
});

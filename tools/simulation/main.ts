// npm run simulate -- --seeds 1000
import { parseArgs } from 'node:util';
import { gateScenarioOf, playGate } from './gate/oracle';
import { playSpend } from './gate/spend';
import { describeFailure, play, shrink } from './run';
import { scheduleOf } from './schedule';

/** A scenario for the gate or the spend has thousands of tasks, so only some seeds play one. */
const GATE_EVERY = 4;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      seeds: { type: 'string', default: '100' },
      from: { type: 'string', default: '0' },
      all: { type: 'boolean' },
    },
  });
  const [seeds, from] = [Number(values.seeds), Number(values.from)];
  if (!Number.isInteger(seeds) || !Number.isInteger(from) || seeds < 1 || from < 0)
    throw new Error('--seeds and --from must be whole numbers, and --seeds at least 1.');
  let failures = 0;
  for (let seed = from; seed < from + seeds; seed++) {
    const schedule = scheduleOf(seed);
    const result = await play(schedule);
    const scenario = gateScenarioOf(seed);
    const ofGate =
      seed % GATE_EVERY === 0
        ? playGate(scenario)
        : seed % (2 * GATE_EVERY) === 1
          ? playSpend(seed)
          : undefined;
    if ((result.broken ?? ofGate) === undefined) continue;
    process.exitCode = 1;
    if (result.broken !== undefined && !values.all)
      return console.log(describeFailure(...(await shrink(schedule, result))));
    failures += 1;
    console.log(
      `Seed ${seed}: ${result.broken ?? `${ofGate} ${seed % GATE_EVERY === 0 ? JSON.stringify(scenario) : ''}`}`,
    );
    if (!values.all) return;
  }
  console.log(`${seeds - failures} of ${seeds} seeds kept every invariant.`);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 2;
});

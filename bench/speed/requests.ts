// The selector and HTTP ingestion. No calibrator runs meanwhile: in production it has cores of its own.
import type { SelectReply } from '#api';
import type { Stack } from '../../tools/servers/with-stack';
import { ask } from './baselines/ask';
import { interleaved, printRatio, quantile } from './figures';
import { atFixedRate, highestRate, SECONDS, SERIAL } from './generators';
import { PRODUCTION, PRODUCTION_HISTORY, workloadName } from './production';
import { metric, Rig, withRig } from './rig';
import { itemsOf, MODELS, poolName, simulatedTasks } from './workload';

const POOLS = 10;
const CONNECTIONS = 64;
const FIXED_RATE = 2000;
const BATCH_LENGTH = 100;
const CONCURRENT_BATCHES = 8;

function questions(models: number, more: object = {}): object[] {
  return simulatedTasks(models, 100).map(({ candidates }, index) => ({
    pool: poolName(index % POOLS),
    workload: workloadName(Math.floor(index / POOLS)),
    ...more,
    candidates,
  }));
}

/** Requests that bring the answers of a cascade's first step, and are told whom to ask next. */
async function middleSteps(rig: Rig, select: string): Promise<object[]> {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${rig.key}` };
  const nextAfter = async (step: object): Promise<string[]> => {
    const reply = await fetch(select, { method: 'POST', headers, body: JSON.stringify(step) });
    return ((await reply.json()) as SelectReply).next;
  };
  const steps = [];
  for (let index = 0; index < 200; index++) {
    const { predictions } = rig.traffic.itemsOf(index, POOLS);
    const [{ pool, taskId, workload }] = predictions;
    const having = (asked: string[]): object => ({
      pool,
      taskId,
      workload,
      candidates: predictions
        .filter(({ model }) => asked.includes(model))
        .map(({ model, answer, confidence, cost }) => ({ model, answer, confidence, cost })),
      available: predictions.map(({ model }) => model).filter((model) => !asked.includes(model)),
    });
    const step = having(await nextAfter(having([])));
    if ((await nextAfter(step)).length > 0) steps.push(step);
  }
  if (steps.length === 0) throw new Error('No task took a further step.');
  return steps;
}

/** Selections turn degraded two minutes after a calibrator last ran, so one runs for a moment before each measure. */
async function runCalibratorBriefly(
  rig: Rig,
  feed: () => Promise<unknown> = () => rig.configure(POOLS),
): Promise<void> {
  const calibrator = await rig.serve('calibrator');
  await feed();
  await rig.folded();
  await calibrator.process.stop('SIGTERM');
}

/** Returns the addresses of a selector whose pools have learnt the rig's traffic, and of the baseline. */
async function startSelector(rig: Rig): Promise<[selector: string, bare: string]> {
  await runCalibratorBriefly(rig, () => rig.configure(POOLS).then(() => rig.append(1000 * POOLS, POOLS)));
  const [selector, bare] = await Promise.all([rig.serve('selector'), rig.baseline('http')]);
  return [selector.url, bare.url];
}

async function refuseShortcuts(selector: string): Promise<void> {
  for (const shortcut of ['degraded', 'unrecorded']) {
    const count = await metric(selector, `calibrant_${shortcut}_selections_total`);
    if (count !== 0) throw new Error(`${count} selections were ${shortcut}, so these figures do not count.`);
  }
}

export function measureCascadeStep(stack: Stack): Promise<void> {
  return withRig(new Rig(stack, {}, PRODUCTION_HISTORY), async (rig) => {
    const [url, bare] = await startSelector(rig);
    const steps = await middleSteps(rig, `${url}/v1/select`);
    const [ours, echo] = await interleaved(
      () => highestRate(rig, `${url}/v1/select`, steps, CONNECTIONS),
      () => highestRate(rig, `${bare}/echo`, steps, CONNECTIONS),
    );
    await refuseShortcuts(url);
    printRatio('One step of a cascade, against an echo', '/s', ours, echo, { atLeast: 0.8 });
  });
}

export function measureSelect(stack: Stack): Promise<void> {
  return withRig(new Rig(stack, {}, PRODUCTION), async (rig) => {
    const [url, bare] = await startSelector(rig);
    const select = `${url}/v1/select`;
    const rate = (target: string, bodies: object[]) => () => highestRate(rig, target, bodies, CONNECTIONS);

    const plain = questions(MODELS);
    const [ours, echo] = await interleaved(rate(select, plain), rate(`${bare}/echo`, plain));
    printRatio('Select, against an echo', '/s', ours, echo, { atLeast: 0.8 });

    const p99 = (target: string) => async () => {
      const calls = Array.from({ length: FIXED_RATE * SECONDS }, (_, index) => ({
        url: target,
        body: plain[index % plain.length],
      }));
      return quantile(
        (await atFixedRate(rig, calls, FIXED_RATE)).map(({ milliseconds }) => milliseconds),
        0.99,
      );
    };
    await runCalibratorBriefly(rig);
    const [slowest, slowestEcho] = await interleaved(p99(select), p99(`${bare}/echo`));
    printRatio('Select, p99 at 2,000 a second', ' ms', slowest, slowestEcho, { atMost: 3 });

    const microseconds = (models: number) => async () => 1e6 / (await rate(select, questions(models))());
    await runCalibratorBriefly(rig);
    const [few, some, many] = await interleaved(microseconds(9), microseconds(30), microseconds(90));
    printRatio('Time of a selection, 30 candidates against 9', ' µs', some, few, { atMost: 3.33 });
    printRatio('Time of a selection, 90 candidates against 9', ' µs', many, few, { atMost: 10 });

    await runCalibratorBriefly(rig);
    const named = questions(MODELS, { taskId: `task-${SERIAL}` });
    const [recorded, sent] = await interleaved(rate(select, named), rate(`${bare}/send`, named));
    printRatio('Select and record, against one send each', '/s', recorded, sent, { atLeast: 1.3 });

    await refuseShortcuts(url);
  });
}

export function measureIngest(stack: Stack): Promise<void> {
  return withRig(new Rig(stack), async (rig) => {
    const [{ url }, bare] = await Promise.all([rig.serve('predictions'), rig.baseline('http')]);
    const predictions = Array.from({ length: 1000 }, (_, index) => itemsOf(index, POOLS).predictions).flat();
    const compare = async (name: string, items: typeof predictions): Promise<void> => {
      const batches = Array.from({ length: 50 }, (_, index) =>
        items.slice(index * BATCH_LENGTH, (index + 1) * BATCH_LENGTH),
      );
      const [ours, produced] = await interleaved(
        async () =>
          BATCH_LENGTH * (await highestRate(rig, `${url}/v1/predictions`, batches, CONCURRENT_BATCHES)),
        () => ask(`${bare.url}/produce`, { batches, concurrency: CONCURRENT_BATCHES, seconds: SECONDS }),
      );
      printRatio(name, ' events/s', ours, produced, { atLeast: 1 });
    };
    await compare('Ingest batches of 100, whole tasks', predictions);
    await compare(
      'Ingest batches of 100, each of another task',
      predictions.map((each, index) => ({ ...each, taskId: `${each.taskId}-${index}` })),
    );
  });
}

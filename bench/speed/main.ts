// `npm run bench -- [part…]`: each hot path beside its baseline, as a Markdown table. All traffic is simulated.
import { once } from 'node:events';
import { cpus, totalmem } from 'node:os';
import { runWithStack, type Stack } from '../../tools/servers/with-stack';
import { printHeading, ROUNDS } from './figures';
import {
  measureBytesWritten,
  measureEffect,
  measureFold,
  measureManyPools,
  measureManyTasks,
  measureProductionFold,
} from './fold';
import { measureBacktest, measureStartUp } from './offline';
import { measureOpenEnded } from './open-ended';
import { measureRecovery } from './recovery';
import { measureCascadeStep, measureIngest, measureSelect } from './requests';
import { measureSoak } from './soak';
import { measureStalls } from './stalls';
import { measureTrimming } from './trimming';

const PARTS: Record<string, (stack: Stack) => Promise<void>> = {
  select: measureSelect,
  'cascade-step': measureCascadeStep,
  'open-ended': measureOpenEnded,
  ingest: measureIngest,
  fold: measureFold,
  production: measureProductionFold,
  bytes: measureBytesWritten,
  recovery: measureRecovery,
  effect: measureEffect,
  stalls: measureStalls,
  trimming: measureTrimming,
  backtest: measureBacktest,
  'start-up': measureStartUp,
  pools: measureManyPools,
  tasks: measureManyTasks,
  soak: measureSoak,
};

const named = process.argv.slice(2);
if (!named.every((part) => Object.hasOwn(PARTS, part))) {
  console.error(`The parts are: ${Object.keys(PARTS).join(', ')}. With none named, all but soak run.`);
  process.exit(2);
}

runWithStack(
  async (stack) => {
    const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
    console.log(`${machine}, Node ${process.versions.node}, ${ROUNDS} rounds.\n`);
    printHeading();
    const interruption = once(stack.interrupted, 'abort');
    for (const part of named.length > 0 ? named : Object.keys(PARTS).filter((each) => each !== 'soak')) {
      await Promise.race([PARTS[part](stack), interruption]);
      if (stack.interrupted.aborted) return 1;
    }
    return 0;
  },
  { isLongLived: true },
);

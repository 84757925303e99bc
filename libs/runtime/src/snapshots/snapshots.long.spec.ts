// On the real SQLite back ends. A fault is put in by changing what one call of theirs does.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SqliteLedger, SqliteStore } from '#adapters/sqlite';
import type { PoolEvent } from '#formats';
import { lookUpPool, lookUpTask } from '#tasks';
import { until } from '../../../../test/support/until';
import { configured, graded, OWNER, predicted } from '../../../tasks/src/testing/memory-fold';
import { systemClock } from '../ports/system-clock';
import { Rebuild } from '../projection/rebuild';
import { resume } from '../projection/recovery';
import { PartitionWorker } from '../projection/worker';
import { liveGeneration, stateShard } from '../state/shards';
import { StateReader } from '../state/state-reader';
import { listSnapshots } from './format';
import { SnapshotKeeper } from './keeper';
import { takeSnapshot } from './take';

let folder: string;
let ledger: SqliteLedger;
let store: SqliteStore;
let worker: PartitionWorker | undefined;
let logged: string[];
let firstFolded: number | undefined;

const note = (_fields: object, message: string) => void logged.push(message);
const log = { info: note, warn: note, error: note };
const backEnds = (keepMs?: number) => ({
  ledger,
  store,
  clock: systemClock,
  log,
  keepMs,
  skipLostEvents: false,
});

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'calibrant-snapshots-'));
  [worker, logged] = [undefined, []];
  ledger = new SqliteLedger(folder, log);
  store = new SqliteStore(folder);
});

afterEach(async () => {
  await worker?.stop();
  jest.restoreAllMocks();
  await Promise.all([ledger.close(), store.close()]);
  rmSync(folder, { recursive: true });
});

async function append(...events: object[]) {
  await ledger.append(events as PoolEvent[]);
  const { end } = await ledger.bounds();
  if (worker) await until(() => worker.position === end);
}

async function start(keepMs?: number) {
  await worker?.stop();
  firstFolded = undefined;
  worker = new PartitionWorker(0, backEnds(keepMs), ({ batch }) => (firstFolded ??= batch[0].offset));
  await append({ type: 'modelReset', ...OWNER, model: 'none' });
}

const tasks = (prefix: string, length: number, source = 'good') =>
  Array.from({ length }, (_, index) => ({ taskId: `${prefix}${index}` })).flatMap((where) => [
    predicted(
      [
        ['m', 0.9],
        ['n', 0.5],
      ],
      where,
    ),
    graded([{ model: 'm', correct: true, source }], where),
  ]);

const shard = async () => stateShard(await liveGeneration(store, 0), 0);

/** Without the head, whose clock moves with each start, and the mark of the calibrator. */
async function dump() {
  const entries = {};
  for await (const page of store.scan(await shard()))
    for (const [key, bytes] of page)
      if (key !== 'head' && key !== 'current') entries[key] = bytes.toString('base64');
  return entries;
}

async function loseStore() {
  await worker.stop();
  worker = undefined;
  for (const each of [await shard(), 'live:0']) await store.drop(each);
}

const take = () => takeSnapshot(worker.current, ledger.snapshots('latest'), () => undefined);
const learnt = async () => (await new StateReader(store).lookUp(OWNER, lookUpPool)).models[0];

test('a snapshot that is taken while entries come, change and go is the state at one position', async () => {
  await start();
  await append(configured({ maxTasks: 200 }), ...tasks('a', 200));
  const scan = store.scan.bind(store);
  jest.spyOn(store, 'scan').mockImplementationOnce(async function* (name) {
    let round = 0;
    for await (const page of scan(name)) {
      yield page.slice(0, 100);
      await append(...tasks(`b${round++}-`, 50));
      yield page.slice(100);
    }
  });
  const { position, begunAt } = await take();
  expect(position).toBeGreaterThan(begunAt);
  await append(...tasks('c', 5));
  const whole = await dump();
  await loseStore();
  await start();
  expect(firstFolded).toBe(position);
  expect(await dump()).toEqual(whole);
});

describe('the snapshot before is used when the latest', () => {
  const flipped = (record: Buffer) =>
    record.map((byte, at) => (at === record.length >> 1 ? byte ^ 1 : byte)) as Buffer;
  test.each<[string, string, (record: Buffer) => Buffer]>([
    ['has a damaged page', 'p', flipped],
    ['has half a page', 'p', (record) => record.subarray(0, record.length >> 1)],
    ['has a damaged manifest', 'm', flipped],
    ['has no manifest', 'm', () => Buffer.from('p')],
  ])('%s', async (_, kind, spoil) => {
    await start();
    await append(...tasks('a', 20));
    const { position } = await take();
    await append(...tasks('b', 20));
    const latest = ledger.snapshots('latest');
    const write = latest.append.bind(latest);
    jest
      .spyOn(latest, 'append')
      .mockImplementation((record) =>
        write(record.toString('latin1', 0, 1) === kind ? spoil(record) : record),
      );
    await take();
    const whole = await dump();
    await loseStore();
    await start();
    expect(firstFolded).toBe(position);
    expect(await dump()).toEqual(whole);
  });
});

test('a restore that was cut short starts again', async () => {
  await start();
  await append(...tasks('a', 20));
  const { position } = await take();
  const whole = await dump();
  await loseStore();
  await store.commit('0:0', {
    expected: null,
    position: -5,
    puts: new Map([['stray', Buffer.from('x')]]),
    deletes: [],
  });
  await start();
  expect(firstFolded).toBe(position);
  expect(await dump()).toEqual(whole);
});

test('a restored snapshot shows nothing until the erasures after it are applied', async () => {
  await start();
  await append(...tasks('a', 2));
  await take();
  await append({ type: 'taskErased', ...OWNER, erasedId: 'a0' });
  await loseStore();
  await resume(backEnds(), 0, 0, () => undefined);
  const lookUp = () => new StateReader(store).lookUp(OWNER, (view, name) => lookUpTask(view, name, 'a0'));
  await expect(lookUp()).rejects.toThrow(/erasures yet to apply/);
  await start();
  expect(await lookUp()).toBeUndefined();
});

test('only the latest two snapshots are kept', async () => {
  await start();
  for (const prefix of 'abc') await append(...tasks(prefix, 1)).then(take);
  await append(...tasks('d', 510));
  const { id } = await ledger.identify();
  const kept = () => listSnapshots(ledger.snapshots('latest'), id, () => undefined);
  await until(async () => (await kept()).length === 2);
  expect((await kept()).at(-1).position).toBeGreaterThan(1000);
  expect((await ledger.bounds()).start).toBe(0);
});

test('snapshots that fall due together are taken one after the other', async () => {
  await start();
  const steps = [];
  const scan = store.scan.bind(store);
  jest.spyOn(store, 'scan').mockImplementation(async function* (name) {
    steps.push('begins');
    await append(...tasks(`t${steps.length}-`, 1));
    yield* scan(name);
    steps.push('ends');
  });
  const keepers = [1, 2].map(() => new SnapshotKeeper(backEnds(86_400_000), worker.current, () => false));
  await until(() => keepers.every(({ newest }) => newest)).finally(() =>
    keepers.forEach((keeper) => keeper.stop()),
  );
  expect(steps).toEqual(['begins', 'ends', 'begins', 'ends']);
});

describe('with a bounded ledger', () => {
  async function trimAll() {
    await start(1);
    await until(async () => (await ledger.bounds()).start === worker.position);
  }

  async function rebuild(exclude = []) {
    const rebuilding = new Rebuild(backEnds());
    await rebuilding.prepare({ exclude, clearExclusions: false });
    for await (const change of rebuilding.fold(() => undefined)) expect(change.tenant).toBe('default');
    expect(await rebuilding.publish()).toBe(true);
    return rebuilding;
  }

  test('no event is deleted while the snapshots do not read back', async () => {
    await append(...tasks('a', 5));
    const archived = ledger.snapshots('archived');
    const write = archived.append.bind(archived);
    const spoilt = jest
      .spyOn(archived, 'append')
      .mockImplementation((record) => write(record[0] === 0x70 ? record.subarray(0, -1) : record));
    await start(1);
    await until(() => logged.some((line) => line.includes('passed over')));
    expect((await ledger.bounds()).start).toBe(0);
    spoilt.mockRestore();
    await until(async () => (await ledger.bounds()).start > 0);
  });

  test('a rebuild corrects what came after the snapshot, names what did not, and stays corrected', async () => {
    await append(...tasks('old', 4));
    await trimAll();
    await start();
    const revision = (taskId: string) =>
      graded([{ model: 'm', correct: false, revision: 1, source: 'good' }], { taskId });
    await append(...tasks('new', 4), ...tasks('bad', 3, 'bad'), revision('old0'), revision('new0'));
    const { outOfReach } = await rebuild([{ tenant: 'default', grader: 'bad', from: 0, to: Date.now() + 1 }]);
    expect(outOfReach).toMatchObject([{ tasks: [{ taskId: 'old0' }] }]);
    const corrected = { observations: 8, scores: { accuracy: 7 / 8 } };
    expect(await learnt()).toMatchObject(corrected);

    await loseStore();
    await trimAll();
    await start();
    await rebuild();
    expect(await learnt()).toMatchObject(corrected);
  });
});

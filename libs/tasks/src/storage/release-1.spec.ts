// On the bytes that release 1 really stored, and the replies that it gave from them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { decode, encode, Tag } from 'cbor-x';
import { NewerFormatError } from '#formats';
import { graded, MemoryFold, predicted } from '../testing/memory-fold';
import { KEYS } from './keys';
import { learnersCodec, servingCodec } from './learners';
import { PoolFailure } from './pool-failure';
import { poolCodec } from './pool-record';
import { taskCodec } from './task-codec';

const FIXTURES = join(__dirname, '../../../../test/formats/v1');
const load = (name: string) =>
  JSON.parse(String(gunzipSync(readFileSync(join(FIXTURES, `${name}.json.gz`)))));
const { head, position, ...entries } = Object.values<Record<string, string>>(load('redis')).find(
  (shard) => shard.catalogue,
);
const { lookUps } = load('kafka-replies');
const QUIZ = 'default\tquiz';

function release1State(): MemoryFold {
  const fold = new MemoryFold(2);
  for (const [key, value] of Object.entries(entries)) fold.stored.set(key, Buffer.from(value, 'base64'));
  Object.assign(fold.partition.progress, JSON.parse(atob(head)).progress);
  fold.now = fold.partition.progress.clock;
  fold.ledger.length = Number(atob(position));
  return fold.restart();
}

const isTagged = (fold: MemoryFold, key: string): boolean => decode(fold.stored.get(key)) instanceof Tag;

function teach(fold: MemoryFold, taskId: string): MemoryFold {
  const where = { pool: 'quiz', taskId };
  return fold.fold(
    predicted(
      [
        ['sim-large', 0.9, 'A'],
        ['sim-small', 0.6, 'B'],
      ],
      where,
    ),
    graded([{ model: 'sim-large', correct: true }], where),
  );
}

function observations(fold: MemoryFold): number {
  return fold.pool('quiz').models.find(({ model }) => model === 'sim-large').observations;
}

test('untagged entries give the pools that release 1 showed, and reading rewrites none', () => {
  const fold = release1State().fold({ type: 'clockTicked' });
  for (const pool of ['quiz', 'code']) {
    const { stateVersion, ...shown } = lookUps[`/v1/pools/${pool}`];
    // The memory fold is always generation 0.
    expect(fold.pool(pool)).toMatchObject({ ...shown, stateVersion: stateVersion.replace(/^\d+/, '0') });
  }
  expect(fold.dump()).toEqual(entries);
});

test('an upgraded entry is stored under the current version without loss', () => {
  const { stored } = release1State();
  const { names } = poolCodec.decode(stored.get(KEYS.pool(QUIZ)));
  const tasks = [...stored.keys()].filter((key) => key.startsWith(KEYS.task(QUIZ, '')));
  expect(tasks).toHaveLength(50);
  const codecs: [string, any][] = [
    [KEYS.pool(QUIZ), poolCodec],
    [KEYS.learners(QUIZ), learnersCodec],
    [KEYS.serving(QUIZ), servingCodec],
    ...tasks.map((key): [string, unknown] => [key, taskCodec(names)]),
  ];
  for (const [key, codec] of codecs) {
    const upgraded = codec.decode(stored.get(key));
    expect(codec.decode(codec.encode(upgraded))).toEqual(upgraded);
  }
});

test('only what changes is rewritten, and the mixed versions fold on after a restart', () => {
  const fold = release1State();
  const before = observations(fold);
  teach(fold, 'first');
  const keys = [KEYS.pool(QUIZ), KEYS.learners(QUIZ), KEYS.task(QUIZ, 'sim-440'), KEYS.pool('default\tcode')];
  expect(keys.map((key) => isTagged(fold, key))).toEqual([true, true, false, false]);

  teach(fold.restart(), 'second');
  expect(observations(fold)).toBe(before + 2);
  expect(fold.dump()).toEqual(teach(teach(release1State(), 'first'), 'second').dump());
});

test('the scores in an old record outlive its rewriting by a task that is not scored', () => {
  const fold = release1State();
  const { scoreboard, workloads } = fold.pool('quiz');
  fold.fold(predicted([['sim-large', 0.9, 'A']], { pool: 'quiz', taskId: 'ungraded' })).restart();
  expect(isTagged(fold, KEYS.pool(QUIZ))).toBe(true);
  expect(scoreboard.tasks).toBeGreaterThan(0);
  expect(fold.pool('quiz')).toMatchObject({ scoreboard, workloads });
});

test('an old task is still known, so its outcome is not learnt twice', () => {
  const fold = release1State();
  const before = fold.pool('quiz');
  const { correct } = lookUps['/v1/pools/quiz/tasks/sim-439'].predictions.find(
    ({ model }) => model === 'sim-large',
  );
  fold.fold(graded([{ model: 'sim-large', correct }], { pool: 'quiz', taskId: 'sim-439' }));
  expect({ ...fold.pool('quiz'), graders: [] }).toEqual(before);
});

test('old tasks expire from their old queue pages, and leave nothing behind', () => {
  const fold = release1State();
  fold.wait(15 * 86_400_000);
  fold.fold({ type: 'clockTicked' });
  expect([...fold.stored.keys()].filter((key) => key.startsWith('t\t'))).toEqual([]);
});

describe.each([
  ['pool', KEYS.pool(QUIZ)],
  ['learners', KEYS.learners(QUIZ)],
  ['drift', KEYS.drift(QUIZ)],
  ['queue', KEYS.queuePage(QUIZ, 'live', 1)],
  ['task', KEYS.task(QUIZ, 'new')],
])('a %s entry', (_, key) => {
  const foldWith = (bytes: Buffer) => () => {
    const fold = release1State();
    fold.stored.set(key, bytes);
    teach(fold.restart(), 'new');
  };

  test('of a newer version halts the partition', () => {
    expect(foldWith(encode(new Tag({}, 0xca00 + 99)))).toThrow(NewerFormatError);
  });

  test('that is damaged fails its own pool', () => {
    expect(foldWith(encode({ what: 'else' }))).toThrow(PoolFailure);
    expect(foldWith(encode({ what: 'else' }))).toThrow(/^A stored .* is damaged/);
  });
});

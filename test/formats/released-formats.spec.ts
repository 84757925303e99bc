// What a release stored must open, whole, in every later one. The fixtures are never changed: the code is.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { LEDGER_FORMAT, STATE_FORMAT } from '#formats';
import { ledgerEvent } from '../../libs/formats/src/events/schema';
import { KEYS } from '../../libs/tasks/src/storage/keys';
import type { Api } from '../support/api';
import { cleanUp, embedded, type Env, onKafka, Server } from '../support/deployment';
import { administer, produce, topicOf } from '../support/kafka';
import { redisCall } from '../support/redis-topologies';
import { eventually, until } from '../support/until';

const SECRET = { CALIBRANT_DIGEST_SECRET: 'the secret of the fixtures' };
const versions = readdirSync(__dirname).filter((name) => /^v\d+$/.test(name));

afterEach(cleanUp);

test('every format up to the one that this code writes has fixtures', () => {
  for (let format = 1; format <= Math.max(LEDGER_FORMAT, STATE_FORMAT); format++) {
    expect(versions).toContain(`v${format}`);
  }
});

test('those of the latest format have every type of event, and every kind of entry', () => {
  const load = (name: string) =>
    JSON.parse(String(gunzipSync(readFileSync(join(__dirname, `v${STATE_FORMAT}`, `${name}.json.gz`)))));
  const types = load('ledger')
    .flat()
    .map(({ value }) => JSON.parse(value).type);
  expect(new Set(types)).toEqual(new Set(ledgerEvent.options.map(({ shape }) => shape.type.value)));

  const keys = Object.values(load('redis')).flatMap((hash) => Object.keys(hash));
  // A pool's key has a tab in it. Only format 2 wrote `erased`.
  const isMissing = ([, key]) => {
    const pattern = typeof key === 'string' ? key : key('*', '*', '*').replace('\t*', '\t*\t*');
    return !keys.some((each) => new RegExp(`^${pattern.replaceAll('*', '[^\t]*')}$`).test(each));
  };
  expect(
    Object.entries(KEYS)
      .filter(isMissing)
      .map(([name]) => name),
  ).toEqual(['erased']);
});

/** A later release may improve joint, the gate or the planner, so a replay is held to the facts and to MARGIN's bands. */
const DERIVED = new Set([
  'calibrated',
  'probability',
  'scoreboard',
  'drift',
  'points',
  'threshold',
  'plan',
  'steps',
  'expectedAccuracy',
  'exploration',
]);
/** Spend is summed in 32 bits, so its last digits depend on the order of the sums. */
const factsOf = (replies: object) =>
  JSON.parse(
    JSON.stringify(replies, (key, value) => (DERIVED.has(key) ? undefined : value)),
    (key, value) => (value && /^(?:meanSpend|shareOf)/.test(key) ? expect.closeTo(value, 5) : value),
  );

async function expectWhole(api: Api, recorded, isReplayed: boolean): Promise<void> {
  await eventually(async () => {
    const paths = Object.keys(recorded.lookUps);
    const lookUps = Object.fromEntries(
      await Promise.all(paths.map(async (path) => [path, (await api.get(path)).body])),
    );
    expect(lookUps).toMatchObject(isReplayed ? factsOf(recorded.lookUps) : recorded.lookUps);
    if (!isReplayed) expect(await api.select(recorded.question)).toMatchObject(recorded.selection);
  }, 20_000);
  const before = await api.observations('quiz');
  await api.select({ ...recorded.question, taskId: 'new' });
  await api.grade({ pool: 'quiz', taskId: 'new', correctAnswer: 'A' });
  expect((await api.observations('quiz'))['sim-large']).toBe(before['sim-large'] + 1);
}

describe.each(versions)('%s', (version) => {
  const load = (name: string) =>
    JSON.parse(String(gunzipSync(readFileSync(join(__dirname, version, `${name}.json.gz`)))));

  async function restoreLedger(env: Env): Promise<void> {
    const partitions = load('ledger');
    // With the producer's timestamps, which is how a mirror keeps the times of the original appends.
    const topic = {
      topic: topicOf(env, 'ledger'),
      numPartitions: partitions.length,
      configEntries: [{ name: 'retention.ms', value: '-1' }],
    };
    await administer(env, async (admin) => {
      await admin.createTopics({ waitForLeaders: false, topics: [topic] });
      await until(() => admin.fetchTopicOffsets(topic.topic));
    });
    const messages = partitions.flatMap((records, partition) =>
      records.map(({ at, value }) => ({ partition, timestamp: String(at), value })),
    );
    await produce(env, 'ledger', { messages });
  }

  async function restoreRedis(env: Env): Promise<void> {
    for (const [key, hash] of Object.entries<Record<string, string>>(load('redis'))) {
      const fields = Object.entries(hash).flatMap(([field, value]) => [field, Buffer.from(value, 'base64')]);
      await redisCall(
        env.CALIBRANT_REDIS_URL,
        'hset',
        key.replaceAll('calibrant', env.CALIBRANT_NAMESPACE),
        ...fields,
      );
    }
  }

  test.each([
    ['the data folder opens', false],
    ["the data folder's ledger folds again", true],
  ])('%s', async (_name, isReplayed) => {
    const env = embedded(SECRET);
    cpSync(join(__dirname, version, 'data'), env.CALIBRANT_DATA, { recursive: true });
    if (isReplayed) rmSync(join(env.CALIBRANT_DATA, 'store.db'));
    const server = await Server.start(env);
    await expectWhole(server.api, load('embedded-replies'), isReplayed);
    expect(server.output.includes('Restored a snapshot')).toBe(isReplayed && version !== 'v1');
  });

  test.each([
    ['the Redis state opens', false],
    ['the Kafka ledger folds again', true],
  ])('%s', async (_name, isReplayed) => {
    const env = onKafka(SECRET);
    await restoreLedger(env);
    if (!isReplayed) {
      await restoreRedis(env);
      // With the events gone, only the stored state can give the replies.
      const server = await Server.start(env, 'outcomes');
      await server.stop('SIGTERM');
      const partitions = load('ledger').map(({ length }, partition) => ({
        partition,
        offset: String(length),
      }));
      await administer(env, async (admin) => {
        await admin.fetchTopicOffsets(topicOf(env, 'ledger'));
        await admin.deleteTopicRecords({ topic: topicOf(env, 'ledger'), partitions });
      });
    }
    await expectWhole((await Server.start(env)).api, load('kafka-replies'), isReplayed);
  });
});

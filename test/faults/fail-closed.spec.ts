// With the state out of reach or not whole, no reply may claim more than is known.
import { systemClock } from '#runtime';
import { Projection } from '../../libs/runtime/src/projection/projection';
import { decodeRecords } from '../../libs/runtime/src/projection/replay';
import { onKafka, Server } from '../support/deployment';
import { ownRedis } from '../support/redis-topologies';
import { readLedger, withBackEnds } from '../support/state';
import { eventually, until } from '../support/until';

const pool = 'gated';
const question = { pool, candidates: [{ model: 'm', confidence: 0.99 }] };

async function gatedPool() {
  const redis = await ownRedis([]);
  const env = onKafka({ CALIBRANT_REDIS_URL: redis.url, CALIBRANT_KAFKA_PARTITIONS: '1' });
  const server = await Server.start(env);
  await server.api.predict({ pool, taskId: 'first', model: 'm', confidence: 0.99 });
  await server.api.configure(pool, { minProbability: 0.95 });
  return { redis, env, server };
}

test.concurrent('a selector that starts without Redis abstains, whatever the request says', async () => {
  const { redis, env } = await gatedPool();
  await redis.process.stop();
  const { api } = await Server.start({ ...env, CALIBRANT_STORE_DEADLINE_MS: '250' }, 'selector');
  const unknown = { abstained: true, threshold: null, degraded: true };
  expect(await api.select(question)).toMatchObject(unknown);
  for (const demand of [{ minProbability: 0.95 }, { minProbability: 0 }, { method: 'margin' }])
    expect(await api.select({ ...question, ...demand })).toMatchObject(unknown);
  await redis.process.start();
  await eventually(async () => expect(await api.select(question)).toMatchObject({ threshold: 0.95 }));
});

test.concurrent(
  'part way through a recovery, look-ups are marked, and none says that a pool is absent',
  async () => {
    const { env, server } = await gatedPool();
    await server.stop('SIGTERM');
    const [records] = await readLedger(env);
    await withBackEnds(env, async (ledger, store) => {
      // As a calibrator leaves the store when it has replayed all but the last event, the pool's setting.
      await store.drop('0:0');
      const projection = await Projection.open({
        store,
        clock: systemClock,
        ledger: await ledger.open(),
        partition: 0,
        generation: 0,
      });
      projection.head.isRecovering = true;
      await projection.takeUp(records.length, true);
      await projection.fold(decodeRecords(records.slice(0, -1)).batch);
      // An event of a later release halts the fold, which then stays in mid-recovery.
      await ledger.appendTo(0, '{"v":999}');
    });
    const selector = await Server.start(env, 'selector');
    expect(await selector.api.select(question)).toMatchObject({ abstained: true, threshold: null });

    const { api } = await server.start();
    expect(await until(() => api.pool(pool))).toMatchObject({ degraded: true });
    expect((await api.get('/v1/pools')).body.degraded).toBe(true);
    expect((await api.get('/v1/pools/other')).status).toBe(503);
  },
);

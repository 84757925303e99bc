// `node dist/tools/record-fixtures.js test/formats/vN`: stores simulated traffic with every kind of event, on both
// pairs of back ends, and keeps what was stored and what the API said of it. Run it once for each new format.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Redis } from 'ioredis';
import Database from 'libsql';
import { encodeEvent } from '#formats';
import type { LedgerRecord } from '#runtime';
import { createBackEnds, createLogger, loadSettings } from '#service';
import { hashOf } from '#tasks';
import { type Call, LOOK_UPS, play, QUESTION } from './fixture-traffic';
import { ROOT } from './servers/programs';
import { freePort, ServerProcess } from './servers/server-process';
import { runWithStack } from './servers/with-stack';

const BIN = join(ROOT, 'bin/calibrant.js');
const PARTITIONS = 2;

async function snapshotPositions(port: number): Promise<number[]> {
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  return [...metrics.matchAll(/^calibrant_partition_snapshot_position\S+ (\d+)/gm)].map(([, each]) =>
    Number(each),
  );
}

/** A restore and a rolled-back ledger write these. No request does. */
async function appendRareEvents(settings: Record<string, string>): Promise<void> {
  const { ledger } = createBackEnds(loadSettings({}, settings), createLogger('silent', ''));
  await ledger.open();
  const hashes = [hashOf('default', 'quiz', 'erased-before-a-rollback')];
  await ledger.appendTo(0, encodeEvent({ type: 'restoring', isDone: false }));
  await ledger.appendTo(0, encodeEvent({ type: 'restoring', isDone: true }));
  await ledger.appendTo(0, encodeEvent({ type: 'erasuresRecovered', hashes }));
  await ledger.close();
}

/** Returns what the API said at the end. */
async function record(settings: Record<string, string>): Promise<object> {
  await appendRareEvents(settings);
  const port = await freePort();
  const env = {
    ...process.env,
    ...settings,
    CALIBRANT_DIGEST_SECRET: 'the secret of the fixtures',
    // So long that nothing is deleted. It has snapshots taken however short the ledger is.
    CALIBRANT_LEDGER_KEEP_DAYS: '10000',
  };
  const server = await new ServerProcess(
    process.execPath,
    [BIN, 'serve', '--port', String(port)],
    /"Ready"/,
    env,
  ).start();
  const call: Call = async (method, path, body) => {
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  };
  await play(call, async (...args) => {
    const before = await snapshotPositions(port);
    execFileSync(process.execPath, [BIN, ...args], { env });
    // A recovery uses only a snapshot from after the last rebuild.
    while (args[0] === 'rebuild' && (await snapshotPositions(port)).some((each, at) => each <= before[at]))
      await sleep(200);
  });
  const lookUps: Record<string, unknown> = {};
  for (const path of LOOK_UPS) lookUps[`/v1/pools${path}`] = await call('GET', `/v1/pools${path}`);
  const selection = await call('POST', '/v1/select', QUESTION);
  await server.stop('SIGTERM');
  return { lookUps, question: QUESTION, selection };
}

async function readLedger(settings: Record<string, string>): Promise<LedgerRecord[][]> {
  const { ledger } = createBackEnds(loadSettings({}, settings), createLogger('silent', ''));
  await ledger.open();
  const partitions = Array.from({ length: PARTITIONS }, (): LedgerRecord[] => []);
  for (const [partition, records] of partitions.entries()) {
    const tail = ledger.tail(partition, 0);
    while (records.length < (await ledger.bounds(partition)).end) records.push(...(await tail.next()));
  }
  return partitions;
}

async function readRedis(url: string): Promise<Record<string, Record<string, string>>> {
  const redis = new Redis(url);
  const hashes: Record<string, Record<string, string>> = {};
  for (const key of await redis.keys('*')) {
    const fields = Object.entries(await redis.hgetallBuffer(key));
    hashes[key] = Object.fromEntries(fields.map(([field, bytes]) => [field, bytes.toString('base64')]));
  }
  return hashes;
}

runWithStack(async ({ brokers, redisUrl }) => {
  const folder = process.argv[2];
  // It fails if the folder exists: a released format's fixtures are never made again.
  mkdirSync(folder);
  const save = (name: string, value: unknown): void =>
    writeFileSync(join(folder, `${name}.json.gz`), gzipSync(JSON.stringify(value)));

  const data = join(folder, 'data');
  save('embedded-replies', await record({ CALIBRANT_DATA: data }));
  for (const file of ['ledger.db', 'store.db'])
    new Database(join(data, file)).exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  for (const file of readdirSync(data).filter((name) => !name.endsWith('.db')))
    rmSync(join(data, file), { force: true });

  const settings = {
    CALIBRANT_KAFKA_BROKERS: brokers,
    CALIBRANT_REDIS_URL: redisUrl,
    CALIBRANT_KAFKA_PARTITIONS: String(PARTITIONS),
  };
  save('kafka-replies', await record(settings));
  save('redis', await readRedis(redisUrl));
  save('ledger', await readLedger(settings));
  return 0;
});

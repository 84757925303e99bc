import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { name } from '#api';

const whole = (min: number, max: number): z.ZodType<number, string> => {
  const allowed = `a whole number from ${min} to ${max}`;
  return z
    .string()
    .regex(/^\d+$/, allowed)
    .transform(Number)
    .refine((value) => value >= min && value <= max, allowed);
};
const oneOf = <const Values extends [string, ...string[]]>(
  ...values: Values
): z.ZodType<Values[number], string> => z.enum(values, `one of ${values.join(', ')}`);
const flag = oneOf('true', 'false').transform((text) => text === 'true');
const text = z.string();
const secret = z.string().min(16, 'at least 16 characters');
const list = text.transform((value) => value.split(',').map((item) => item.trim()));
const addresses = list.refine(
  (items) => items.every((item) => /^[^\s:/]+:\d{1,5}$/.test(item)),
  'host:port pairs, separated by commas',
);
const fileContent = text.transform((path, context) => {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    context.addIssue({ code: 'custom', message: 'the path of a readable file' });
    return z.NEVER;
  }
});
const redisUrl = text.refine(
  (value) =>
    /^rediss?:\/\/[^/]+(\/\d*)?$/.test(value) && URL.canParse(value) && !/%(?![\da-f]{2})/i.test(value),
  'a URL such as redis://host:6379 or rediss://user:password@host:6379/0, with the password percent-encoded',
);
const httpUrl = text.refine(
  (value) => /^https?:\/\/[^/@]+(\/|$)/.test(value) && URL.canParse(value),
  'an https:// or http:// URL with no credentials in it',
);
const saslExtensions = list.refine(
  (items) => items.every((item) => /^(?!auth=)[A-Za-z]+=[ -~]+$/.test(item)),
  'name=value pairs, separated by commas',
);
const topicTenants = list
  .transform((items) => items.map((item) => item.split('=')))
  .refine(
    (pairs) =>
      pairs.every(
        (pair) => pair.length === 2 && /^[\w.-]{1,249}$/.test(pair[0]) && name.safeParse(pair[1]).success,
      ),
    'topic=tenant pairs, separated by commas',
  )
  .transform((pairs) => new Map(pairs as [string, string][]));

/** Every setting, without its CALIBRANT_ prefix. A test holds the manual to this list. */
export const SETTINGS = z.object({
  HOST: text.prefault('127.0.0.1'),
  PORT: whole(0, 65535).prefault('8080'),
  DATA: text.prefault('.calibrant'),
  NAMESPACE: text
    .regex(/^[\w.-]{1,100}$/, 'up to 100 letters, digits, dots, dashes and underscores')
    .prefault('calibrant'),
  LOG_LEVEL: oneOf('debug', 'info', 'warn', 'error', 'silent').prefault('info'),
  DRAIN_DELAY_MS: whole(0, 60_000).prefault('0'),
  STORE_DEADLINE_MS: whole(1, 10_000).prefault('250'),
  DIGEST_SECRET: secret.optional(),
  POOLS: oneOf('any', 'declared').prefault('any'),
  LEDGER_KEEP_DAYS: text
    .transform(Number)
    .refine((days) => days > 0 && days <= 10_000, 'a number of days above 0 and up to 10000, such as 30')
    .optional(),

  KEYS_FILE: text.optional(),
  ALLOW_UNAUTHENTICATED: flag.prefault('false'),
  METRICS_TOKEN: secret.optional(),
  REQUESTS_PER_KEY: whole(1, 10_000_000).prefault('50000'),

  KAFKA_BROKERS: addresses.optional(),
  KAFKA_PARTITIONS: whole(1, 1024).prefault('12'),
  KAFKA_REPLICATION_FACTOR: whole(1, 9).optional(),
  KAFKA_SESSION_TIMEOUT_MS: whole(1000, 300_000).prefault('10000'),
  KAFKA_TLS: flag.prefault('false'),
  KAFKA_CA_FILE: fileContent.optional(),
  KAFKA_CERT_FILE: fileContent.optional(),
  KAFKA_KEY_FILE: fileContent.optional(),
  KAFKA_SASL_MECHANISM: oneOf('plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer').optional(),
  KAFKA_USERNAME: text.optional(),
  KAFKA_PASSWORD: text.optional(),
  KAFKA_OAUTH_TOKEN_URL: httpUrl.optional(),
  KAFKA_OAUTH_CLIENT_ID: text.optional(),
  KAFKA_OAUTH_CLIENT_SECRET: text.optional(),
  KAFKA_OAUTH_SCOPE: text.optional(),
  KAFKA_OAUTH_AUDIENCE: text.optional(),
  KAFKA_OAUTH_TOKEN_FILE: text.optional(),
  KAFKA_OAUTH_EXTENSIONS: saslExtensions.optional(),
  PREDICTION_TOPICS: topicTenants.optional(),
  OUTCOME_TOPICS: topicTenants.optional(),
  ALLOW_LEDGER_RETENTION: flag.prefault('false'),
  SKIP_LOST_EVENTS: flag.prefault('false'),

  REDIS_URL: redisUrl.optional(),
  REDIS_CLUSTER: flag.prefault('false'),
  REDIS_SENTINELS: addresses.optional(),
  REDIS_SENTINEL_MASTER: text.prefault('mymaster'),
  REDIS_SENTINEL_PASSWORD: text.optional(),
  REDIS_CA_FILE: fileContent.optional(),
  REDIS_CERT_FILE: fileContent.optional(),
  REDIS_KEY_FILE: fileContent.optional(),
});

export type Settings = z.infer<typeof SETTINGS>;

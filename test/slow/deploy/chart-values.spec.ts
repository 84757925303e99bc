// What the chart renders, held to the code that it deploys.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ROUTES } from '#api';
import { DEFAULT_SETTINGS } from '#core/schema';
import { loadSettings } from '#service';
import { SETTINGS } from '../../../libs/service/src/config/settings';
import { SHUTDOWN_LIMIT_MS } from '../../../libs/service/src/start';
import { version } from '../../../package.json';
import { temporaryFolder } from '../../support/deployment';
import { CHART, EVERYTHING_ON, ofKind, provision, render } from './chart';

const read = (file: string) => readFileSync(join(CHART, file), 'utf8');
const podsOf = (objects: any[]) => ofKind(objects, 'Deployment').map(({ spec }) => spec.template.spec);
const settingsOf = (pod: object) =>
  loadSettings(
    {},
    provision(pod, temporaryFolder(), (name, key) =>
      key === 'url' ? 'rediss://redis' : `secret ${name}/${key}`,
    ),
  );

let everything: any[];
beforeAll(async () => {
  everything = await render(EVERYTHING_ON);
});

test('every setting can be given, but for those that the chart decides', () => {
  const { settings, secretSettings, secretFiles } = JSON.parse(read('values.schema.json')).properties;
  const allowed = [settings, secretSettings, secretFiles].flatMap(({ propertyNames }) => propertyNames.enum);
  const decided = ['HOST', 'PORT', 'DATA', 'KEYS_FILE', 'ALLOW_UNAUTHENTICATED'];
  const others = Object.keys(SETTINGS.shape).filter((name) => !decided.includes(name));
  expect(new Set(allowed)).toEqual(new Set(others.map((name) => `CALIBRANT_${name}`)));
});

test("every one of a pool's settings can be given", () => {
  const { properties } = JSON.parse(read('values.schema.json')).properties.pools.additionalProperties;
  expect(new Set(Object.keys(properties))).toEqual(new Set(Object.keys(DEFAULT_SETTINGS)));
});

test.each([
  [{ selector: { replica: 3 } }, /replica/],
  [{ settings: { CALIBRANT_KAFKA_PASSWORD: 'in the clear' } }, /CALIBRANT_KAFKA_PASSWORD/],
  [{ settings: { CALIBRANT_KAFKA_BROKERS: null } }, /CALIBRANT_KAFKA_BROKERS/],
  [{ calibrator: { autoscaling: { enabled: true } } }, /autoscaling/],
  [{ selector: { replicas: 11 } }, /selector.autoscaling.maxReplicas/],
  [{ settings: { CALIBRANT_LEDGER_KEEP_DAYS: 0 } }, /CALIBRANT_LEDGER_KEEP_DAYS/],
  [{ settings: { CALIBRANT_LEDGER_KEEP_DAYS: '30d' } }, /CALIBRANT_LEDGER_KEEP_DAYS/],
  [{ pools: { support: { windw: 50 } } }, /windw/],
  [{ pools: { support: { reviewRate: '0.1' } } }, /reviewRate/],
  [{ ingress: { enabled: true } }, /ingress.host/],
  [{ httpRoute: { enabled: true, hostnames: ['a.example'] } }, /httpRoute.parentRefs/],
  [{ httpRoute: { enabled: true, parentRefs: [{ name: 'public' }] } }, /httpRoute.hostnames/],
  [{ networkPolicy: { enabled: true, from: [] } }, /networkPolicy.from/],
])('%j is refused', async (values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});

test('values and Secrets arrive as the settings that they name', () => {
  expect(settingsOf(podsOf(everything)[0])).toMatchObject({
    PORT: podsOf(everything)[0].containers[0].ports[0].containerPort,
    ALLOW_UNAUTHENTICATED: false,
    KAFKA_BROKERS: ['kafka-0:9093', 'kafka-1:9093'],
    KAFKA_TLS: true,
    KAFKA_PASSWORD: 'secret kafka/password',
    KAFKA_CA_FILE: 'secret kafka-tls/ca.crt',
    REDIS_CA_FILE: 'secret redis-tls/ca.crt',
    REQUESTS_PER_KEY: 2_000_000,
    LEDGER_KEEP_DAYS: 7.5,
  });
});

test.each([
  [{}, 'any'],
  [{ pools: { support: {} } }, 'declared'],
  [{ pools: { support: {} }, settings: { CALIBRANT_POOLS: 'any' } }, 'any'],
])('with %j, every service takes %s pools', async (values, expected) => {
  expect(podsOf(await render(values)).map((pod) => settingsOf(pod).POOLS)).toEqual(Array(4).fill(expected));
});

test('every pod has a read-only root, and time to drain', async () => {
  for (const pod of podsOf([...everything, ...(await render())])) {
    expect(pod.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
    expect(1000 * pod.terminationGracePeriodSeconds).toBeGreaterThan(
      settingsOf(pod).DRAIN_DELAY_MS + SHUTDOWN_LIMIT_MS,
    );
  }
});

test("the image's tag is the package's version, unless the values give one", async () => {
  const tagsOf = (objects: any[]) =>
    podsOf(objects).map(({ containers }) => containers[0].image.split(':')[1]);
  expect(new Set(tagsOf(await render()))).toEqual(new Set([version]));
  expect(tagsOf(everything)).toEqual(['1.0', '1.0', '1.1', '1.0']);
});

test.each([
  [
    'Ingress',
    ({ rules }) =>
      rules[0].http.paths.map(({ path, pathType, backend: { service } }) => [
        path,
        pathType,
        service.name,
        service.port.name,
      ]),
  ],
  [
    'HTTPRoute',
    ({ rules }) =>
      rules.map(({ matches: [{ path }], backendRefs: [{ name, port }] }) => [
        path.value,
        path.type,
        name,
        port,
      ]),
  ],
])("the %s leads each route to its service's pods, and /metrics nowhere", (kind, pathsOf) => {
  const reachedBy = (url: string) =>
    pathsOf(ofKind(everything, kind)[0].spec)
      .filter(([path, type]) => (type === 'Exact' ? url === path : url.startsWith(path)))
      .flatMap(([, , service, wanted]) =>
        ofKind(everything, 'Service').filter(
          ({ metadata, spec }) =>
            metadata.name === service && spec.ports.some(({ name, port }) => [name, port].includes(wanted)),
        ),
      )
      .flatMap(({ spec: { selector } }) =>
        ofKind(everything, 'Deployment').filter(({ spec }) =>
          Object.entries(selector).every(([label, value]) => spec.template.metadata.labels[label] === value),
        ),
      )
      .map(({ spec }) => spec.template.spec.containers[0].args[1]);
  for (const { path, service } of Object.values(ROUTES)) expect(reachedBy(path)).toEqual([service]);
  for (const path of ['/', '/openapi.json']) expect(reachedBy(path)).toEqual(['calibrator']);
  expect(reachedBy('/metrics')).toEqual([]);
});

test("the pools' Job has the calibrators' image, and the network policy lets it reach them", () => {
  const job = ofKind(everything, 'Job')[0].spec.template;
  const calibrator = ofKind(everything, 'Deployment')[2].spec.template;
  expect(job.spec.containers[0].image).toBe(calibrator.spec.containers[0].image);
  const selects = (peers: any[], { metadata: { labels } }: any) =>
    peers.some(
      ({ podSelector }) =>
        podSelector &&
        Object.entries(podSelector.matchLabels).every(([name, value]) => labels[name] === value),
    );
  const { ingress, egress } = ofKind(everything, 'NetworkPolicy')[0].spec;
  expect(selects(ingress[0].from, job)).toBe(true);
  expect(
    selects(
      egress.flatMap(({ to = [] }) => to),
      calibrator,
    ),
  ).toBe(true);
});

test("with no API keys, the pools' Job needs no Secret", async () => {
  const objects = await render({ apiKeys: { enabled: false }, pools: { support: {} } }, 'team');
  expect(ofKind(objects, 'Job')[0].spec.template.spec.containers[0].env).toEqual([
    { name: 'CALIBRANT_URL', value: `http://${ofKind(objects, 'Service')[2].metadata.name}:8080` },
  ]);
});

test('the rules and the dashboard arrive unchanged', () => {
  expect(ofKind(everything, 'PrometheusRule')[0].spec).toEqual(parse(read('files/rules.yaml')));
  const dashboard = ofKind(everything, 'ConfigMap')[0].data['calibrant.json'];
  expect(JSON.parse(dashboard)).toEqual(JSON.parse(read('files/dashboard.json')));
});

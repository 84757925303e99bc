import { launchBrowser, launchFirefox } from '../../support/browser';
import { useConsole } from '../../support/console';
import { embedded, onKafka, Server } from '../../support/deployment';
import { reviewFourTasks } from '../../support/reviewing';

describe.each([
  ['Chromium', 'on Kafka and Redis', launchBrowser, onKafka],
  ['Firefox', 'embedded', launchFirefox, embedded],
  ['Firefox', 'on Kafka and Redis', launchFirefox, onKafka],
])('in %s, %s', (_browser, _deployment, launch, env) => {
  const open = useConsole(launch);

  test('a reviewer grades, takes back, skips and outlasts an outage', async () => {
    await reviewFourTasks(await Server.start(env()), open);
  });
});

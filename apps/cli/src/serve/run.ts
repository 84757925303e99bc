// The only place that composes the other apps.
import { type ServiceName, UsageError } from '#api';
import { loadSettings, startServices } from '#service';
import { calibrator } from '../../../calibrator/src/calibrator.module';
import { outcomes } from '../../../outcomes/src/outcomes.module';
import { predictions } from '../../../predictions/src/predictions.module';
import { selector } from '../../../selector/src/selector.module';
import { feedDemo } from './demo';
import { serveTickets } from './demo-tickets';
import { welcome } from './welcome';

export interface ServeFlags {
  port?: string;
  host?: string;
  data?: string;
  demo?: boolean;
}

export async function runServe(
  only: ServiceName | undefined,
  { port, host, data, demo }: ServeFlags,
): Promise<void> {
  const settings = loadSettings({ PORT: port, HOST: host, DATA: data });
  if (demo && only) throw new UsageError('--demo needs all four services, so name none.');
  if (demo && settings.KEYS_FILE && !process.env.CALIBRANT_API_KEY) {
    throw new UsageError(
      'With API keys on, --demo needs CALIBRANT_API_KEY, with the scopes select and outcome, and admin for its settings.',
    );
  }
  const services = [predictions, outcomes, calibrator, selector].filter(({ name }) => !only || name === only);
  const { url: bound, log, stopping } = await startServices(services, settings);
  if (only || stopping.aborted) return;
  const url = bound.replace('//0.0.0.0:', '//127.0.0.1:').replace('//[::]:', '//[::1]:');
  console.error(welcome(url, settings, demo === true));
  if (demo) await feedDemo(url, log, stopping, { tickets: await serveTickets(stopping) });
}

import { type Browser, chromium, firefox } from 'playwright-core';
import { program } from '../../tools/servers/programs';

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: program('chromium') });
}

/** An ordinary Firefox, through WebDriver BiDi. Playwright is pinned, since from 1.65 it needs a command that ESR 153 lacks. */
export function launchFirefox(): Promise<Browser> {
  return firefox.launch({ channel: 'moz-firefox', executablePath: program('firefox') });
}

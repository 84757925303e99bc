import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { launchBrowser } from './browser';
import { eventually } from './until';

const LIMIT_MS = 20_000;

type Options = BrowserContextOptions & { allowsOrigin?: RegExp };

/**
 * Gives a test file a browser. After each test, its pages must have thrown nothing, broken no rule of their
 * policy, and asked nothing of another origin.
 */
export function useConsole(launch = launchBrowser): (url: string, options?: Options) => Promise<Page> {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await launch();
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  return async (url, { allowsOrigin, ...options } = {}) => {
    const page = await (await browser.newContext({ locale: 'en-US', ...options })).newPage();
    page.setDefaultTimeout(LIMIT_MS);
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on('console', (message) => {
      // The browser also logs each reply that is not a success, and some tests provoke those.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
        faults.push(message.text());
    });
    page.on('request', (request) => {
      const { origin } = new URL(request.url());
      if (origin !== new URL(url).origin && !allowsOrigin?.test(origin))
        faults.push(`Requested ${request.url()}`);
    });
    await page.goto(url);
    return page;
  };
}

export function panel(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true });
}

/** Waits until the element shows each of the texts, whatever the layout's white space and isolation of names. */
export function expectText(element: Locator, ...texts: string[]): Promise<void> {
  return eventually(async () => {
    const shown = (await element.innerText()).replace(/[\u2068\u2069]/g, '').replace(/\s+/g, ' ');
    for (const text of texts) expect(shown).toContain(text);
  }, LIMIT_MS);
}

/** How many of a chart's pixels have exactly this colour. */
export function pixelsOf(chart: Locator, colour: string): Promise<number> {
  return chart.evaluate(
    (canvas: any, wanted) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === wanted) count++;
      }
      return count;
    },
    parseInt(colour.slice(1), 16),
  );
}

/** How far the page reaches beyond the window's width. */
export function overflowOf(page: Page): Promise<number> {
  return page.evaluate('document.documentElement.scrollWidth - innerWidth');
}

export async function isInSight(element: Locator): Promise<boolean> {
  const { x, y, width, height } = await element.boundingBox();
  const window = element.page().viewportSize();
  return x >= 0 && y >= 0 && x + width <= window.width && y + height <= window.height;
}

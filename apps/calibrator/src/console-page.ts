// The console as one document: a proxy has one path to route, and no upgrade can mix two versions' files.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Bundled by the build from apps/console. */
const BUNDLE = join(__dirname, '../../console');

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#2563d4"/>' +
  '<path d="M8 24 24 8" stroke="#fff" stroke-width="2.5"/><circle cx="16" cy="16" r="4" fill="#fff"/></svg>';

export interface ConsolePage {
  html: string;
  /** A Content-Security-Policy that allows this script and this style, and calls to their own origin. */
  policy: string;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

export function loadConsolePage(): ConsolePage {
  const script = readFileSync(join(BUNDLE, 'main.js'), 'utf8');
  const style = readFileSync(join(BUNDLE, 'main.css'), 'utf8');
  return {
    html: `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Calibrant</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
<script type="module">${script}</script></head>
<body><noscript>The console needs JavaScript. Its figures are also at /v1/pools.</noscript></body></html>
`,
    policy: [
      "default-src 'none'",
      `script-src ${hashOf(script)}`,
      `style-src ${hashOf(style)}`,
      "connect-src 'self'",
      'img-src data:',
      // The review page shows a task from the pool's `taskUrl`.
      'frame-src http: https:',
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'none'",
      "require-trusted-types-for 'script'",
    ].join('; '),
  };
}

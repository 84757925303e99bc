// A self-contained page of findings, tables and charts. Every string in a `Page` is text, never markup.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChartSpec } from '#offline/charts';
import { STYLE } from './style';
import type { Table } from './table';
import { printable } from './text';

/** Bundled by the build from libs/offline/browser/page.ts. */
const SCRIPT_PATH = join(__dirname, '../../page.js');

/** Cells that the style colours. */
const FINDINGS = ['better', 'worse', 'inconclusive'];

export interface Figure {
  chart: ChartSpec;
  caption?: string;
}

export type Term = readonly [name: string, meaning: string];

/** Empty tables and charts are left out, and so is a section with nothing else. */
export interface Section {
  title: string;
  text: string;
  tables: Table[];
  figures: Figure[];
  smallFigures?: boolean;
  /** Text to copy, shown as it is. */
  listing?: string;
  /** Defined beneath its tables. */
  terms?: readonly Term[];
}

export interface Page {
  kind: string;
  title: string;
  scope: string;
  headline: string;
  findings: readonly string[];
  tiles: { label: string; value: string; detail: string }[];
  /** Those that the findings and the tiles use. */
  terms: readonly Term[];
  sections: Section[];
  notes: readonly string[];
}

class Markup {
  constructor(readonly source: string) {}
}

type Content = string | Markup | readonly Content[];

function sourceOf(content: Content): string {
  if (typeof content === 'string') return content.replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);
  return content instanceof Markup ? content.source : content.map(sourceOf).join('');
}

/** Escapes whatever is put into it, unless that came from `markup` itself. */
function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.reduce((source, part, index) => source + sourceOf(contents[index - 1]) + part));
}

function tableOf({ title, columns, rows, endsInList, emphasis }: Table): Markup {
  const body = rows.map(
    ({ cells: [name, ...figures], emphasised }) =>
      markup`<tr class="${emphasised ? 'emphasised' : ''}"><th scope="row">${printable(name)}</th>${figures.map(
        (cell) =>
          FINDINGS.includes(cell) ? markup`<td class="${cell}">${cell}</td>` : markup`<td>${cell}</td>`,
      )}</tr>\n`,
  );
  const key = emphasis && rows.some(({ emphasised }) => emphasised);
  return markup`<div class="card table" role="region" aria-label="${title}" tabindex="0"><table class="${endsInList ? 'list' : ''}">
<thead><tr>${columns.map((column) => markup`<th scope="col">${column}</th>`)}</tr></thead>
<tbody>${body}</tbody></table></div>${key ? markup`<p class="key">Highlighted: ${emphasis}.</p>` : ''}\n`;
}

function termsOf(terms: readonly Term[] = []): Content {
  if (terms.length === 0) return '';
  return markup`<dl class="terms">${terms.map(([name, meaning]) => markup`<div><dt>${name}</dt> <dd>${meaning}</dd></div>`)}</dl>`;
}

function figureOf({ chart, caption }: Figure): Markup {
  return markup`<figure class="card"><figcaption><h3>${chart.title}</h3>${caption ? markup`<p>${caption}</p>` : ''}</figcaption>
<div class="plot"><canvas data-chart="${JSON.stringify(chart)}">${chart.description}</canvas></div></figure>\n`;
}

function sectionOf(section: Section): Content {
  const tables = section.tables.filter(({ rows }) => rows.length > 0);
  const figures = section.figures.filter(({ chart }) =>
    chart.series.some(({ tone, points }) => tone !== 'reference' && points.length > 0),
  );
  if (tables.length + figures.length === 0) return '';
  return markup`<section><h2>${section.title}</h2><p>${section.text}</p>
${tables.map(tableOf)}${section.listing ? markup`<pre class="card table" tabindex="0">${section.listing}</pre>` : ''}${termsOf(section.terms)}<div class="figures ${section.smallFigures ? 'small' : ''}">${figures.map(figureOf)}</div></section>\n`;
}

function listOf(items: readonly string[]): Markup {
  return markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

export function renderPage(page: Page): string {
  const script = readFileSync(SCRIPT_PATH, 'utf8');
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(STYLE)}`;
  const tiles = page.tiles.map(
    ({ label, value, detail }) =>
      markup`<div class="card"><dt>${label}</dt><dd class="value">${value}</dd><dd>${detail}</dd></div>`,
  );
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${page.kind}: ${page.title}</title>
<style>${new Markup(STYLE)}</style></head>
<body><main>
<header><p class="kind">${page.kind}</p><h1>${page.title}</h1><p>${page.scope}</p></header>
<section class="card verdict"><h2>${page.headline}</h2>${listOf(page.findings)}</section>
<dl class="tiles">${tiles}</dl>${termsOf(page.terms)}
${page.sections.map(sectionOf)}
${page.notes.length > 0 ? markup`<section class="notes"><h2>Notes on the input</h2>${listOf(page.notes)}</section>` : ''}
</main><script>${new Markup(script)}</script></body></html>
`.source;
}

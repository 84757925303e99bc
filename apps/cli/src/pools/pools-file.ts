// Reads a file of pools' settings. JSON is read as the YAML that it is.
import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from 'yaml';
import { name, Refusal, UsageError, validate } from '#api';
import {
  changeSettings,
  DEFAULT_SETTINGS,
  type PoolSettings,
  settingsChange,
  whyTargetCannotHold,
} from '#core/schema';
import { displayName, readText } from '#offline/files';
import { printable, quoted } from '#offline/report';

const LONGEST_FILE = 4 * 1024 * 1024;
const FAULTS_SHOWN = 20;
const SHAPE = 'The file should hold only "pools:", and under it the name of each pool with its settings.';
const PLAINER_ERRORS: Partial<Record<ErrorCode, string>> = {
  RESOURCE_EXHAUSTION: 'this is nested too deep',
  MULTIPLE_DOCS: 'a second document begins here',
  MULTILINE_IMPLICIT_KEY: 'this should be a name, a colon and a plain space, or a comment that starts with #',
};

/** By name, each pool's whole settings, with the defaults in place of those that the file leaves out. */
export type WantedPools = Map<string, PoolSettings>;

interface Fault {
  offset: number;
  problem: string;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

const startOf = (node: Node | null | undefined): number => node?.range?.[0] ?? 0;

/** Where the path's last key is written, or else the nearest one above it. */
function offsetOf(document: Document, path: readonly string[]): number {
  let node: unknown = document.contents;
  let offset = startOf(document.contents);
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined;
    if (!pair) break;
    [node, offset] = [pair.value, startOf(pair.key as Node)];
  }
  return offset;
}

function syntaxFaults(document: Document): Fault[] {
  // What follows a syntax error is misread, so later ones would only mislead.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const problem = PLAINER_ERRORS[error.code] ?? error.message;
    return [{ offset: error.pos[0], problem: `${printable(problem)}.` }];
  }
  const faults: Fault[] = [];
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (isScalar(key) && seen.size === seen.add(key.source).size)
          faults.push({ offset: startOf(key), problem: `${quoted(key.source ?? '')} is given twice.` });
      }
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.source !== '<<' || key.type !== 'PLAIN') return;
      const resolved = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
      const source = resolved(value);
      if (!(isSeq(source) ? source.items : [source]).map(resolved).every(isMap))
        faults.push({ offset: startOf(key), problem: '"<<" should be followed by settings to merge.' });
    },
    Alias(_, alias) {
      if (!alias.resolve(document))
        faults.push({
          offset: startOf(alias),
          problem: `no anchor ${quoted(alias.source)} comes before this.`,
        });
    },
  });
  return faults;
}

/** Throws a Refusal, as the service would, whose pointer starts at the pool. */
function settingsOf(pool: string, given: unknown): PoolSettings {
  const refuse = (detail: string, pointer = ''): never => {
    throw new Refusal('invalid', detail, { pointer });
  };
  const badName = name.safeParse(pool).error?.issues[0].message;
  if (badName) refuse(`its name ${badName}`);
  if (!isObject(given)) refuse('its settings should be indented under it. For the defaults, write {}');
  const { settings } = changeSettings(DEFAULT_SETTINGS, validate(settingsChange, given));
  const conflict = whyTargetCannotHold(settings);
  return conflict === undefined ? settings : refuse(conflict, '/maxErrorRate');
}

function hintAboutQuotes(refusal: string, value: unknown): string {
  if (refusal.endsWith('must be a string')) return '; put the name in quotes';
  const isQuotedNumber = typeof value === 'string' && /^\d[\d.]*$/.test(value);
  return isQuotedNumber && refusal.includes('number') ? '; write it without quotes' : '';
}

function readPools(document: Document, pools: WantedPools): Fault[] {
  const at = (path: string[], problem: string): Fault => ({ offset: offsetOf(document, path), problem });
  const content: unknown = document.toJS({ maxAliasCount: 10_000 });
  if (!isObject(content)) return [at([], `there are no pools here. ${SHAPE}`)];
  const stray = Object.keys(content).find((key) => key !== 'pools');
  if (stray !== undefined) return [at([stray], `${quoted(stray)} is not known here. ${SHAPE}`)];
  if (!isObject(content.pools)) return [at(['pools'], `there are no pools by name here. ${SHAPE}`)];
  return Object.entries(content.pools).flatMap(([pool, given]) => {
    try {
      pools.set(pool, settingsOf(pool, given));
      return [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const parts = (error.pointer ?? '').split('/').slice(1);
      const path = parts.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
      const hint = hintAboutQuotes(error.message, document.getIn(['pools', pool, ...path]));
      return at(
        ['pools', pool, ...path],
        `in the pool ${quoted(pool)}, ${printable(error.message, 400)}${hint}.`,
      );
    }
  });
}

/** Throws a UsageError that names the line of each wrong pool. */
export function parsePools(text: string, fileName: string): WantedPools {
  const lineCounter = new LineCounter();
  // With `stringKeys`, names such as 007 and 1.10 stay as they are written.
  const options = { lineCounter, stringKeys: true, merge: true, uniqueKeys: false, prettyErrors: false };
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), options);
  const pools: WantedPools = new Map();
  let faults = syntaxFaults(document);
  if (faults.length === 0) faults = readPools(document, pools);
  if (faults.length === 0) return pools;
  const lines = faults
    .sort((a, b) => a.offset - b.offset)
    .slice(0, FAULTS_SHOWN)
    .map(({ offset, problem }) => `${fileName}, line ${lineCounter.linePos(offset).line}: ${problem}`);
  throw new UsageError([...lines, 'Nothing was changed.'].join('\n'));
}

export async function readPoolsFile(file: string, encoding?: string): Promise<WantedPools> {
  let text = '';
  for await (const chunk of readText(file, { encoding })) {
    text += chunk;
    if (text.length > LONGEST_FILE)
      throw new UsageError(`${displayName(file)} is over 4 MiB, too long for settings.`);
  }
  return parsePools(text, displayName(file));
}

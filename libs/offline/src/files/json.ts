import { parse, type ParseError } from 'jsonc-parser';
import { replaceNonFinite, UsageError } from '#api';
import { startingWith, takeHead } from './chunks';
import { rowsOfDocument } from './json-document';
import { COMMENT, MAX_RECORD_LENGTH, type Origin, type TableReader } from './reader';
import { Tabulator } from './records';

const MAX_DOCUMENT_LENGTH = 128 * 1024 * 1024;
/** Far below the depth at which writing a value as text would overflow the stack. */
const MAX_DEPTH = 500;
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g;

function refuseDeepNesting(text: string, origin: Origin, line: number): void {
  if (text.length <= MAX_DEPTH) return;
  let depth = 0;
  for (const [token] of text.matchAll(STRING_OR_BRACKET)) {
    depth += Number(token === '[' || token === '{') - Number(token === ']' || token === '}');
    if (depth > MAX_DEPTH) throw origin.error(line, `this JSON is nested over ${MAX_DEPTH} levels deep.`);
  }
}

class JsonSyntaxError extends Error {
  constructor(
    readonly line: number,
    readonly isAtEnd: boolean,
  ) {
    super(`Not valid JSON at line ${line}.`);
  }
}

const MAYBE_LONG_INTEGER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;

/** Parsing would round an integer above 2^53, and so merge it with its neighbours. */
function withLongIntegersQuoted(text: string): string {
  if (!MAYBE_LONG_INTEGER.test(text)) return text;
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

/** Also reads the bare NaN and Infinity that Python writes, and the trailing commas that people leave. */
function parseLeniently(written: string): unknown {
  const text = withLongIntegersQuoted(written);
  try {
    return JSON.parse(text);
  } catch {
    const standard = replaceNonFinite(text, (word) => (word === 'NaN' ? 'null' : '1e999'))
      .trimEnd()
      .replace(/,$/, '');
    const errors: ParseError[] = [];
    const value: unknown = parse(standard, errors, { allowTrailingComma: true, disallowComments: true });
    if (errors.length === 0) return value;
    throw new JsonSyntaxError(
      standard.slice(0, errors[0].offset).split(/\r\n|\n|\r/).length,
      errors[0].offset >= standard.length,
    );
  }
}

const PYTHON_DICT = /^[\s[]*\{\s*'/;
const PYTHON_ADVICE = 'this is how Python prints a dict, which is not JSON. Write it with json.dumps().';
/** Between indented objects that follow each other, as jq prints them. No JSON string holds a line end. */
const BETWEEN_OBJECTS = /(?<=^\}),?(?=\s*^\{)/gm;

function parseDocument(text: string, origin: Origin): unknown {
  refuseDeepNesting(text, origin, 1);
  try {
    const separated = text.trimStart().startsWith('{') ? text.replace(BETWEEN_OBJECTS, ' ,') : text;
    return parseLeniently(separated === text ? text : `[${separated}]`);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    if (PYTHON_DICT.test(text)) throw origin.error(error.line, PYTHON_ADVICE);
    const problem = error.isAtEnd ? ': the file ends before its brackets close, so it may be cut short' : '';
    throw origin.error(error.line, `this is not valid JSON${problem}.`);
  }
}

async function readDocument(
  chunks: AsyncIterable<string>,
  origin: Origin,
  reader: TableReader,
  onNote: (note: string) => void,
): Promise<void> {
  let text = '';
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length > MAX_DOCUMENT_LENGTH) {
      throw new UsageError(
        `${origin.name} is one JSON value of over 128 MB. Save its rows as JSON Lines or Parquet.`,
      );
    }
  }
  text = text.replace(/[^\r\n]+/g, (line) => (COMMENT.test(line.trimStart()) ? '' : line));
  const document = parseDocument(text, origin);
  const found = rowsOfDocument(document, text, origin.name, reader);
  if (found) origin.unit = 'item';
  if (found?.note) onNote(`${origin.name}: ${found.note}.`);
  const table = new Tabulator(origin, reader);
  (found?.rows ?? [document]).forEach((record, index) => table.add(record, index + 1));
  table.end();
}

async function readLines(chunks: AsyncIterable<string>, origin: Origin, reader: TableReader): Promise<void> {
  const table = new Tabulator(origin, reader);
  let line = 0;
  const take = (text: string): void => {
    line += 1;
    const trimmed = text.trim();
    if (trimmed === '') return;
    if (COMMENT.test(trimmed)) return origin.tally('skipped as a comment', line);
    refuseDeepNesting(trimmed, origin, line);
    let record: unknown;
    try {
      record = parseLeniently(trimmed);
    } catch {
      if (PYTHON_DICT.test(trimmed)) throw origin.error(line, PYTHON_ADVICE);
      throw origin.error(line, 'this is not valid JSON. JSON Lines has one whole object on each line.');
    }
    table.add(record, line);
  };

  let unfinished = '';
  for await (const chunk of chunks) {
    // A carriage return at the end of a chunk may be half of a CRLF.
    const lines = (unfinished + chunk).split(/\r\n|\n|\r(?!$)/);
    unfinished = lines.pop() ?? '';
    lines.forEach(take);
    if (unfinished.length > MAX_RECORD_LENGTH) throw origin.error(line + 1, 'this line is over 32 MB long.');
  }
  take(unfinished);
  table.end();
}

/** Undefined until the text shows the start of a second line. A value that is spread over lines opens no object there. */
function isJsonLines(head: string): boolean | undefined {
  const [first, second] = head
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !COMMENT.test(line));
  if (first?.startsWith('[')) return false;
  if (second === undefined) return undefined;
  if (/[[:]$/.test(first)) return false;
  if (!first.endsWith(',')) return first.endsWith('}') || second.startsWith('{');
  return second.startsWith('{') && first.split('[').length <= first.split(']').length;
}

/** Streams JSON Lines, and reads any other JSON whole. */
export async function readJson(
  chunks: AsyncGenerator<string>,
  origin: Origin,
  reader: TableReader,
  onNote: (note: string) => void,
): Promise<void> {
  let head = '';
  let isLines: boolean | undefined;
  while (isLines === undefined && head.length <= MAX_DOCUMENT_LENGTH) {
    const more = (await takeHead(chunks, head.length + 1)).join('');
    if (more === '') break;
    isLines = isJsonLines((head += more));
  }
  const text = startingWith(head, chunks);
  await (isLines ? readLines(text, origin, reader) : readDocument(text, origin, reader, onNote));
}

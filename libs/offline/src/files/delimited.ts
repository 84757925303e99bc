import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CsvError, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { counted } from '#offline/report';
import { startingWith } from './chunks';
import { COMMENT, MAX_RECORD_LENGTH, type Origin, type TableReader } from './reader';

const DELIMITERS = [',', '\t', ';', '|'];
const LINE_ENDS = ['\r\n', '\n', '\r'];
const LINE_END = /\r\n|\n|\r/g;
export const SEARCHED_LINES = 50;

interface Header {
  delimiter: string;
  /** Whether a space follows each delimiter, so that a quote after a space still opens a cell. */
  spaced: boolean;
  offset: number;
  line: number;
  /** The lines above it that hold anything. */
  titleLines: number[];
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parse(line, { delimiter, relax_quotes: true, ltrim: delimiter !== '\t' })[0] ?? [];
  } catch {
    // A quote is left open, as in a title or a heading that runs over two lines.
    return parse(line, { delimiter, quote: false })[0];
  }
}

function isBlank(cell: string): boolean {
  return cell.trim() === '';
}

/** A spreadsheet saves a comment with as many separators as any other row. */
function isPaddedComment(cells: readonly string[]): boolean {
  return COMMENT.test(cells[0]) && cells.slice(1).every(isBlank);
}

function findHeader(head: string, reader: TableReader): Header {
  let best: Header = { delimiter: ',', spaced: false, offset: 0, line: 1, titleLines: [] };
  let bestLikeness = 0;
  const titleLines: number[] = [];
  let line = 0;
  for (const { 1: text, index: offset } of head.matchAll(/([^\r\n]*)(?:\r\n|\n|\r|$)/g)) {
    line += 1;
    if (/^[\s,;|"]*$/.test(text)) continue;
    for (const delimiter of DELIMITERS) {
      const cells = cellsOf(text, delimiter);
      // A header needs two known names, since a data row may hold the word "correct". If no row has two, the one with
      // the most cells is chosen, so that the error about missing columns quotes it.
      const named = reader.headerLikeness(cells);
      const likeness = named > 1 ? named : 1 - 1 / (cells.filter((cell) => !isBlank(cell)).length + 2);
      if (likeness <= bestLikeness) continue;
      bestLikeness = likeness;
      const spaced = delimiter !== '\t' && text.includes(`${delimiter} `);
      best = { delimiter, spaced, offset, line, titleLines: [...titleLines] };
    }
    if (titleLines.push(line) >= SEARCHED_LINES) break;
  }
  return best;
}

/** Takes each record as it is parsed: a stream's queue would cost time, and lose the parser's line count. */
class RecordParser extends Parser {
  onRecord: (cells: string[]) => void = () => undefined;

  override push(record: string[] | null): boolean {
    if (record === null) return super.push(null);
    try {
      if (!this.destroyed) this.onRecord(record);
    } catch (error) {
      this.destroy(error as Error);
    }
    return true;
  }
}

const MAX_COLUMNS = 5000;

/** Returns a function that takes each record, the header first. */
export function rowChecker(origin: Origin, reader: TableReader): (cells: string[], line: number) => void {
  let names: string[] | undefined;
  return (cells, line) => {
    if (!names) {
      names = cells.map((name) => name.trim());
      if (names.findLastIndex(Boolean) >= MAX_COLUMNS)
        throw origin.error(line, 'this header has over 5,000 columns. Write one row for each prediction.');
      // A spreadsheet may pad every row with thousands of empty cells.
      names = names.slice(0, MAX_COLUMNS);
      return reader.header(names, line, true);
    }
    const first = cells[0].trim();
    if (first === '' && cells.every(isBlank)) return;
    if (first === names[0] && names.every((name, index) => cells[index]?.trim() === name)) {
      return origin.tally('skipped for repeating the header', line);
    }
    if (
      cells.length < names.length ? COMMENT.test(cells[0]) : isBlank(cells[1] ?? '') && isPaddedComment(cells)
    ) {
      return origin.tally('skipped as a comment', line);
    }
    if (cells.length > names.length && !cells.slice(names.length).every(isBlank)) {
      throw origin.error(
        line,
        `this row has ${counted(cells.length, 'cell')} and the header has ${names.length}. ` +
          'Put quotes round any cell that holds the separator, such as a decimal comma.',
      );
    }
    if (cells.length < names.length) {
      origin.tally('shorter than the header, with the missing cells taken as blank', line);
      while (cells.length < names.length) cells.push('');
    }
    reader.row(cells, line);
  };
}

export async function readDelimited(
  head: string,
  rest: AsyncIterable<string>,
  origin: Origin,
  reader: TableReader,
): Promise<void> {
  const header = findHeader(head, reader);
  for (const line of header.titleLines) origin.tally('skipped above the header', line);

  const parser = new RecordParser({
    delimiter: header.delimiter,
    record_delimiter: LINE_ENDS,
    ltrim: header.spaced,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_RECORD_LENGTH,
  });
  const check = rowChecker(origin, reader);
  let line = header.line;
  let parsedLines = 0;
  parser.onRecord = (cells) => {
    check(cells, line);
    // The parser counts a quoted CRLF as two lines, so its count only tells us when to count for ourselves.
    if (parser.info.lines > parsedLines + 1) line += cells.join().match(LINE_END)?.length ?? 0;
    parsedLines = parser.info.lines;
    line += 1;
  };
  const text = startingWith(head.slice(header.offset), rest);
  try {
    await pipeline(Readable.from(text), parser.resume());
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw origin.error(
      line,
      'a quote opens in this row and is not closed. Write a quote inside a cell as "".',
    );
  }
}

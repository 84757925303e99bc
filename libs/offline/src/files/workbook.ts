import { unzipSync } from 'fflate';
import { UsageError } from '#api';
import { printable, quoted, quotedList } from '#offline/report';
import { rowChecker, SEARCHED_LINES } from './delimited';
import type { Origin, TableReader } from './reader';
import { cellOf } from './records';

const MAX_UNPACKED_BYTES = 100e6;
const MAX_CELLS = 5e6;
const FILLED_CELL = /<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d+)["'][^<>]*(?<!\/)>(?!<\/)/g;

interface Sheet {
  name: string;
  rows: string[][];
  headerRow: number;
  likeness: number;
}

/** A zip archive lists its members' names in plain text. */
function refuseOtherArchives(bytes: Buffer, name: string): void {
  if (bytes.includes('xl/workbook.xml')) return;
  if (bytes.includes('_journal/start.json') || bytes.includes('summaries.json')) {
    throw new UsageError(
      `${name} is an Inspect AI log in its binary format. Convert it with ` +
        '"inspect log convert FILE --to json --output-dir FOLDER", and name the JSON file.',
    );
  }
  const what =
    bytes.includes('opendocument.spreadsheet') || bytes.includes('xl/workbook.bin')
      ? 'a spreadsheet, but not an .xlsx one; save it as .xlsx or CSV'
      : bytes.includes('PK\x05\x06')
        ? 'a zip archive; unpack it, and name the files in it'
        : 'a spreadsheet or zip archive that is cut short; copy it again, or save it as CSV';
  throw new UsageError(`${name} is ${what}.`);
}

/** The library fills each sheet out to its farthest cell, in memory. */
function refuseHugeSheets(bytes: Buffer, name: string): void {
  let [unpacked, cells] = [0, 0];
  const parts = unzipSync(bytes, {
    filter({ name: part, originalSize }) {
      if (part.endsWith('.xml') && (unpacked += originalSize) > MAX_UNPACKED_BYTES)
        throw new UsageError(`${name} unpacks to over 100 MB. Save the table as CSV.`);
      return /worksheets\/[^/]+\.xml$/.test(part);
    },
  });
  for (const part of Object.values(parts)) {
    let [width, height, lastColumn] = [0, 0, ''];
    for (const [, letters, row] of Buffer.from(part).toString('latin1').matchAll(FILLED_CELL)) {
      const column = [...letters].reduce((sum, letter) => 26 * sum + parseInt(letter, 36) - 9, 0);
      if (column > width) [width, lastColumn] = [column, letters];
      height = Math.max(height, Number(row));
    }
    if ((cells += width * height) > MAX_CELLS) {
      throw new UsageError(
        `${name} has a sheet that reaches to ${lastColumn}${height}, and a workbook may span 5 million cells. ` +
          'Delete any stray cell out there, or save the table as CSV.',
      );
    }
  }
}

async function sheetsIn(bytes: Buffer, name: string): Promise<{ sheet: string; data: unknown[][] }[]> {
  const { default: readSheets } = await import('read-excel-file/node');
  // Excel stores 0.07 as 7.0000000000000007E-2. A long integer stays text, so that it is not rounded.
  const parseNumber = (text: string): string => (/^-?\d+$/.test(text) ? text : String(Number(text)));
  try {
    refuseHugeSheets(bytes, name);
    return await readSheets(bytes, { trim: false, parseNumber });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `Cannot read the workbook ${name} (${printable((error as Error).message)}). Save it again, as .xlsx or CSV.`,
    );
  }
}

function sheetOf(name: string, data: readonly unknown[][], reader: TableReader): Sheet {
  const rows = data.map((row) => row.map((cell) => cellOf(cell instanceof Date ? cell.toJSON() : cell)));
  // As in a CSV file, a header needs two known names, and failing that the fullest row is taken.
  const likenesses = rows.slice(0, SEARCHED_LINES).map((cells) => {
    const named = reader.headerLikeness(cells);
    return named > 1 ? named : 1 - 1 / (cells.filter(Boolean).length + 1);
  });
  const likeness = Math.max(0, ...likenesses);
  return { name, rows, likeness, headerRow: likenesses.indexOf(likeness) };
}

/** Reads the sheet that looks most like the table, and every other with the same columns. */
export async function readWorkbook(
  bytes: Buffer,
  origin: Origin,
  reader: TableReader,
  onNote: (note: string) => void,
): Promise<void> {
  refuseOtherArchives(bytes, origin.name);
  const sheets = (await sheetsIn(bytes, origin.name))
    .map(({ sheet, data }) => sheetOf(sheet, data, reader))
    .filter(({ likeness }) => likeness > 0);
  if (sheets.length === 0) throw new UsageError(`${origin.name} is empty.`);
  const headerOf = ({ rows, headerRow }: Sheet): string[] => rows[headerRow].map((name) => name.trim());
  const columnsOf = (sheet: Sheet): string => headerOf(sheet).filter(Boolean).sort().join('\n');
  const best = sheets.reduce((a, b) => (b.likeness > a.likeness ? b : a));
  const read = sheets.filter((sheet) => columnsOf(sheet) === columnsOf(best));
  const names = headerOf(best);
  const several = read.length > 1;

  origin.unit = 'row';
  const check = rowChecker(origin, reader);
  let offset = 0;
  for (const sheet of read) {
    if (sheets.length > 1) origin.beginPart(`sheet ${quoted(sheet.name)}`, offset);
    const header = headerOf(sheet);
    const order = names.map((name, at) => (header[at] === name ? at : header.indexOf(name)));
    sheet.rows.forEach((cells, at) => {
      const line = offset + at + 1;
      if (at === sheet.headerRow) {
        if (sheet === best) check(several ? [...names, 'sheet'] : names, line);
      } else if (cells.some(Boolean)) {
        if (at < sheet.headerRow) return origin.tally('skipped above the header', line);
        const ordered = order.map((position) => cells[position] ?? '');
        check(several ? [...ordered, sheet.name] : ordered, line);
      }
    });
    offset += sheet.rows.length;
  }
  const listed = (some: Sheet[]): string => quotedList(some.map(({ name }) => name));
  if (several)
    onNote(`${origin.name}: read the sheets ${listed(read)}, with their names as the column "sheet".`);
  if (read.length < sheets.length) {
    const others = listed(sheets.filter((sheet) => !read.includes(sheet)));
    onNote(
      `${origin.name}: left out ${others}, whose columns differ from those of the sheet ${quoted(best.name)}.`,
    );
  }
}

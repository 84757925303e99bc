// Records with named fields, from JSON or Parquet, as rows under a header.
import type { DataRecord, Origin, TableReader } from './reader';

/** Every row is as wide as all the keys seen so far. */
const MAX_KEYS = 1000;

export function isRecord(value: unknown): value is DataRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isRecordList(value: unknown): value is DataRecord[] {
  return Array.isArray(value) && value.length > 0 && value.every(isRecord);
}

export function cellOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return value === null || value === undefined ? '' : JSON.stringify(value);
}

/** Lays records out as rows under the keys seen so far. */
export class Tabulator {
  private readonly columnOf = new Map<string, number>();
  private firstLine = 0;

  constructor(
    private readonly origin: Origin,
    private readonly reader: TableReader,
  ) {}

  add(record: unknown, line: number): void {
    if (!isRecord(record)) throw this.origin.error(line, 'expected a JSON object, one for each row.');
    const rows = this.reader.shapes?.rowsOfRecord(record);
    if (rows) for (const row of rows) this.addRow(row, line);
    else this.addRow(record, line);
  }

  private addRow(record: DataRecord, line: number): void {
    this.firstLine ||= line;
    const known = this.columnOf.size;
    const cells = new Array<string>(known).fill('');
    let nested: object[] | undefined;
    for (const [key, value] of Object.entries(record)) {
      let column = this.columnOf.get(key);
      if (column === undefined) this.columnOf.set(key, (column = this.columnOf.size));
      if (typeof value === 'object' && value !== null) (nested ??= [])[column] = value;
      cells[column] = cellOf(value);
    }
    if (this.columnOf.size > MAX_KEYS) {
      throw this.origin.error(
        line,
        `the records have over ${MAX_KEYS} different keys. Keys should name columns.`,
      );
    }
    if (this.columnOf.size > known) this.reader.header([...this.columnOf.keys()], line, false);
    if (cells.some((cell) => cell !== '')) this.reader.row(cells, line, nested);
  }

  end(): void {
    if (this.firstLine > 0) this.reader.header([...this.columnOf.keys()], this.firstLine, true);
  }
}

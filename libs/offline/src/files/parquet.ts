import { isUtf8 } from 'node:buffer';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { SchemaElement } from 'hyparquet' with { 'resolution-mode': 'import' };
import { UsageError } from '#api';
import { printable } from '#offline/report';
import type { Origin, TableReader } from './reader';
import { Tabulator } from './records';

/** A 32-bit 0.9 widens to 0.8999999761581421, which would equal no other 0.9. */
function narrowed(value: number): number {
  const short = Number(value.toPrecision(7));
  return Math.fround(short) === value ? short : value;
}

/** The value as it would have come from JSON. */
function plain(value: unknown, isFloat32: boolean): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isNaN(value) ? null : isFloat32 ? narrowed(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'hex');
  if (Array.isArray(value)) return value.map((item) => plain(item, isFloat32));
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, plain(member, isFloat32)]));
}

/** The library would round such a column to floats, and so merge long ids. With no annotation, it gives the digits' bytes. */
function takeWholeDecimals(schema: readonly SchemaElement[]): Set<string> {
  const names = new Set<string>();
  let nested = 0;
  for (const column of schema.slice(1)) {
    if (nested === 0 && column.converted_type === 'DECIMAL' && !column.scale) {
      names.add(column.name);
      column.converted_type = column.logical_type = undefined;
    }
    nested = Math.max(0, nested - 1) + (column.num_children ?? 0);
  }
  return names;
}

function wholeNumber(value: unknown): unknown {
  if (!(value instanceof Uint8Array)) return value;
  return BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString('hex')}`));
}

export async function readParquet(bytes: Buffer, origin: Origin, reader: TableReader): Promise<void> {
  const { parquetMetadata, parquetReadObjects } = await import('hyparquet');
  const { decompress } = await import('fzstd');
  const compressors = {
    GZIP: (input: Uint8Array) => new Uint8Array(gunzipSync(input)),
    BROTLI: (input: Uint8Array) => new Uint8Array(brotliDecompressSync(input)),
    ZSTD: (input: Uint8Array) => decompress(input),
  };
  const file = new Uint8Array(bytes).buffer;
  const refuse = (error: Error): never => {
    const problem = error.message.includes('compression codec')
      ? 'its compression is not supported. Save it with compression="snappy"'
      : 'it is cut short or damaged. Save it again';
    throw new UsageError(
      `Cannot read the Parquet file ${origin.name}: ${problem} (${printable(error.message)}).`,
    );
  };
  const metadata = await Promise.resolve(file).then(parquetMetadata).catch(refuse);
  const decimals = takeWholeDecimals(metadata.schema);

  origin.unit = 'row';
  const table = new Tabulator(origin, reader);
  let row = 0;
  for (const { num_rows: count, columns } of metadata.row_groups) {
    const float32 = new Set(
      columns.flatMap(({ meta_data: column }) =>
        column?.type === 'FLOAT' ? [column.path_in_schema[0]] : [],
      ),
    );
    const range = { rowStart: row, rowEnd: row + Number(count) };
    const options = { file, metadata, compressors, utf8: false, ...range };
    for (const record of await parquetReadObjects(options).catch(refuse)) {
      for (const key of decimals) record[key] = wholeNumber(record[key]);
      for (const key of Object.keys(record)) record[key] = plain(record[key], float32.has(key));
      table.add(record, (row += 1));
    }
  }
  table.end();
}

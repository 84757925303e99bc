import { accessSync, constants, createWriteStream, type Stats, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError } from '#api';
import { printable } from '#offline/report';

function statOrUndefined(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a, b].map(statOrUndefined);
  if (!first || !second) return resolve(a) === resolve(b);
  return first.isFile() && first.dev === second.dev && first.ino === second.ino;
}

const LOG_NAME = /\.(csv|tsv|jsonl?|ndjson|parquet|xlsx|gz)$/i;
/** They never write a log. */
const PAGE_FLAGS = ['--report', '--html', '--settings'];

function whyUnwritable(flag: string, path: string, otherFiles: readonly string[]): string | undefined {
  if (path === '' || path === '-') return 'name a file';
  if (otherFiles.some((other) => isSameFile(path, other)))
    return 'this command already reads or writes that file';
  const existing = statOrUndefined(path);
  if (existing?.isDirectory() || path.endsWith('/')) return 'it is a folder';
  // A slip of the shell's completion must not cost a log.
  if (existing?.isFile() && PAGE_FLAGS.includes(flag) && LOG_NAME.test(path))
    return 'that would overwrite what looks like a log';
  if (!statOrUndefined(dirname(path))?.isDirectory()) return 'its folder does not exist';
  try {
    accessSync(existing ? path : dirname(path), constants.W_OK);
    return undefined;
  } catch {
    return 'permission denied';
  }
}

/** Refuses, before any long work, an output that cannot be written or that would overwrite one of `otherFiles`. */
export function checkOutput(flag: string, path: string, otherFiles: readonly string[]): void {
  const reason = whyUnwritable(flag, path, otherFiles);
  if (reason) throw new UsageError(`${flag} cannot write "${printable(path)}": ${reason}.`);
}

export async function writeOutput(path: string, chunks: Iterable<string>): Promise<void> {
  await pipeline(chunks, createWriteStream(path));
  console.error(`Wrote ${printable(path)}`);
}

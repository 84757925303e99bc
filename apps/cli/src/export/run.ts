// Nothing is printed until every page has come, so a failure leaves no partial log, and a slow reader loses no task to expiry.
import { pipeline } from 'node:stream/promises';
import { compiled, type TaskExport, taskExport } from '#api';
import { LogWriter } from '#offline/backtest';
import { counted, printable, quoted, quotedList } from '#offline/report';
import { Progress, wholeNumber } from '../progress';
import { Calibrator, refuseUnknownPool, STATE_IS_BEHIND } from '../remote/calibrator';
import { checkPool } from '../remote/options';
import { sinceTime } from './since';
import { Spool } from './spool';

export interface ExportFlags {
  pool: string;
  since?: string;
  url: string;
}

async function* pagesOf(calibrator: Calibrator, pool: string, since?: string): AsyncGenerator<TaskExport> {
  const url = calibrator.poolUrl(pool, '/export');
  let cursor: string | null = null;
  do {
    const query: Record<string, string> = { ...(since && { since }), ...(cursor && { cursor }) };
    const page = await calibrator.request({ method: 'GET', url, query }, ({ body }) => {
      refuseUnknownPool(body, pool);
      return compiled(taskExport).safeParse(body).data;
    });
    if (page.degraded) throw new Error(`${STATE_IS_BEHIND} Nothing was exported; try again later.`);
    if (page.setAside) {
      throw new Error(
        `The pool ${quoted(pool)} is set aside (${printable(page.setAside.reason)}), so its tasks are incomplete. ` +
          'Nothing was exported. Rebuild the state first.',
      );
    }
    yield page;
    cursor = page.nextCursor;
  } while (cursor !== null);
}

async function print(writer: LogWriter, spool: Spool<TaskExport['tasks']>): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    yield writer.header();
    for await (const tasks of spool.pages()) yield writer.rows(tasks);
  }
  await pipeline(text, process.stdout).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has had all that it wants.
    if (error.code !== 'EPIPE') throw new Error(`The export is incomplete: ${error.message}`);
  });
}

export async function runExport({ pool, since, url }: ExportFlags): Promise<void> {
  checkPool(pool);
  const earliest = since === undefined ? undefined : sinceTime(since, Date.now());
  const calibrator = new Calibrator(url, ['read'], (line) => progress.interrupt(line));
  const spool = await Spool.open<TaskExport['tasks']>();
  const progress = new Progress('Reading tasks', undefined, wholeNumber);
  const writer = new LogWriter();
  const total = { tasks: 0, expired: 0 };
  try {
    for await (const { tasks, expired } of pagesOf(calibrator, pool, earliest)) {
      writer.survey(tasks);
      await spool.add(tasks);
      total.tasks += tasks.length;
      total.expired += expired;
      progress.advance(tasks.length);
    }
    progress.stop();
    await print(writer, spool);
  } finally {
    progress.stop();
    await spool.close();
  }

  const { kept, leftOut } = writer.signals();
  if (leftOut.length > 0)
    console.error(
      `Note: a log may have ${kept.length} signals, so the rarest are left out: ${quotedList(leftOut)}.`,
    );
  if (total.expired > 0)
    console.error(`Note: up to ${counted(total.expired, 'task')} expired before the export reached them.`);
  console.error(`Exported ${counted(total.tasks, 'task')} of the pool ${quoted(pool)}.`);
}

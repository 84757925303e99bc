import { poolReport, UsageError } from '#api';
import { periodPage, periodText } from '#offline/period';
import { checkOutput, writeOutput } from '../output-files';
import { Calibrator, refuseUnknownPool, STATE_IS_BEHIND } from '../remote/calibrator';
import { checkPool } from '../remote/options';

export interface ReportFlags {
  pool: string;
  from?: string;
  to?: string;
  json?: true;
  html?: string;
  url: string;
}

export async function runReport({ pool, from, to, json, html, url }: ReportFlags): Promise<void> {
  checkPool(pool);
  if (from && to && to < from) throw new UsageError(`--to ${to} is before --from ${from}.`);
  if (html !== undefined) checkOutput('--html', html, []);
  const calibrator = new Calibrator(url, ['read'], console.error);
  const query = { ...(from && { from }), ...(to && { to }) };
  const report = await calibrator.request(
    { method: 'GET', url: calibrator.poolUrl(pool, '/report'), query },
    ({ body }) => {
      refuseUnknownPool(body, pool);
      return poolReport.safeParse(body).data;
    },
  );
  if (report.degraded) throw new Error(`${STATE_IS_BEHIND} The report would be partial; try again later.`);
  if (html !== undefined) await writeOutput(html, [periodPage(report)]);
  console.log(json ? JSON.stringify(report, null, 2) : periodText(report));
}

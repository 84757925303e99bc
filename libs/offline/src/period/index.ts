// A pool's report for a period, for people: as text, and as a page.
import type { PeriodFigures, PoolReport } from '#api';
import type { ChartSpec, Series } from '#offline/charts';
import {
  amount,
  NO_FIGURE,
  percent,
  percentRange,
  printable,
  renderPage,
  setting,
  type Table,
  tableText,
  type Term,
} from '#offline/report';

const DAY_MS = 86_400_000;

const TERMS: Term[] = [
  ['Automated', 'The share of tasks whose answer was accepted without a person.'],
  ['Wrong', 'The share of accepted answers that were wrong, estimated from a random sample.'],
  ['Reviewed', 'The share of that sample that got a grade.'],
  [
    'Verdict',
    'Met or missed if the whole 95% interval is on one side of the target, and otherwise not shown.',
  ],
];

const whole = (count: number): string => count.toLocaleString('en-US');
const rangeOf = ({ errorRate }: PeriodFigures): string =>
  percentRange(errorRate && [errorRate.low, errorRate.high]);
const targetOf = ({ maxErrorRate }: PeriodFigures): string =>
  maxErrorRate === null ? NO_FIGURE : setting(Number(maxErrorRate.toPrecision(3)));

function tableOf(title: string, heading: string, rows: [string, PeriodFigures][]): Table {
  return {
    title,
    columns: [
      heading,
      'Served',
      'Automated',
      'Wrong',
      '95% interval',
      'Target',
      'Reviewed',
      'Overdue',
      'Spend',
      'Verdict',
    ],
    endsInList: true,
    rows: rows.map(([name, each]) => ({
      cells: [
        ...[
          name,
          whole(each.served),
          percent(each.acceptedShare),
          percent(each.errorRate?.estimate ?? null),
          rangeOf(each),
        ],
        ...[
          targetOf(each),
          percent(each.reviewedShare),
          whole(each.reviewsOverdue),
          amount(each.spend),
          each.verdict,
        ],
      ],
    })),
  };
}

const workloadTable = ({ workloads }: PoolReport): Table =>
  tableOf(
    'By workload',
    'Workload',
    workloads.map((each) => [each.workload ?? '(none)', each]),
  );

const dayTable = ({ days }: PoolReport): Table =>
  tableOf(
    'By day, in UTC',
    'Day',
    days.map((each) => [each.date, each]),
  );

function settingsTable({ days }: PoolReport): Table {
  const all = days
    .flatMap(({ settings }) => settings)
    .map(({ from, ...settings }) => ({
      from: from.slice(0, 16).replace('T', ' '),
      text: Object.entries(settings).map(([name, value]) => `${name} ${value ?? 'none'}`),
    }));
  const changes = all.flatMap(({ from, text }, index) =>
    text.filter((each) => !all[index - 1]?.text.includes(each)).map((each) => ({ cells: [from, each] })),
  );
  return {
    title: 'Settings in force',
    columns: ['From, in UTC', 'Setting'],
    endsInList: true,
    rows: changes,
  };
}

const scopeOf = ({ from, to }: PoolReport): string =>
  from && to ? `From ${from} to ${to}, in UTC.` : 'No day has counts yet.';

function headlineOf({ verdict }: PoolReport): string {
  return verdict === 'not shown'
    ? 'It is not shown that the error target held.'
    : `The error target was ${verdict}.`;
}

function findingsOf(report: PoolReport): string[] {
  const { from, countedSince, served, acceptedShare, errorRate, reason, workloads } = report;
  const over = workloads.flatMap(({ workload, verdict }) =>
    verdict === 'missed' && workload !== null ? printable(workload) : [],
  );
  return [
    printable(reason, 500),
    ...(served > 0 ? [`${percent(acceptedShare)} of ${whole(served)} tasks were automated.`] : []),
    ...(errorRate
      ? [`${percent(errorRate.estimate)} of those were wrong (95% interval ${rangeOf(report)}).`]
      : []),
    ...(over.length > 0 ? [`Over the target beyond doubt: ${over.join(', ')}.`] : []),
    ...(from && countedSince && from < countedSince
      ? [`The pool has no counts from before ${countedSince}.`]
      : []),
  ];
}

export function periodText(report: PoolReport): string {
  const verdict = [headlineOf(report), ...findingsOf(report).map((each) => `  ${each}`)].join('\n');
  const tables = [workloadTable, dayTable, settingsTable]
    .map((table) => table(report))
    .filter(({ rows }) => rows.length > 0);
  return [`The pool ${printable(report.pool)}. ${scopeOf(report)}`, verdict, ...tables.map(tableText)].join(
    '\n\n',
  );
}

type Line = [label: string, tone: Series['tone'], valueOf: (day: PeriodFigures) => number | null | undefined];

function chartOf({ days }: PoolReport, title: string, lines: Line[]): ChartSpec {
  const first = days.at(0)?.date ?? '';
  const series = lines.map(([label, tone, valueOf]) => ({
    label,
    tone,
    points: days.flatMap((day) => {
      const y = valueOf(day);
      return typeof y === 'number'
        ? { x: 1 + (Date.parse(day.date) - Date.parse(first)) / DAY_MS, y, note: day.date }
        : [];
    }),
  }));
  const description = `${title}, on each day. The table has the figures.`;
  return {
    title,
    description,
    x: { label: `Day, where 1 is ${first}`, format: 'count' },
    y: { label: '', format: 'percent', min: 0 },
    series,
  };
}

export function periodPage(report: PoolReport): string {
  const { acceptedShare, served, errorRate, reviewedShare, reviewsAsked, spend } = report;
  const errors = chartOf(report, 'Wrong among accepted answers', [
    ['estimate', 'calibrated', (day) => day.errorRate?.estimate],
    ['top of the 95% interval', 'comparison', (day) => day.errorRate?.high],
    ['target', 'reference', (day) => day.maxErrorRate],
  ]);
  const shares = chartOf(report, 'Automated, and reviewed', [
    ['automated', 'calibrated', (day) => day.acceptedShare],
    ['reviewed, of the sample', 'actual', (day) => day.reviewedShare],
  ]);
  return renderPage({
    kind: 'Calibrant report',
    title: printable(report.pool),
    scope: scopeOf(report),
    headline: headlineOf(report),
    findings: findingsOf(report),
    tiles: [
      { label: 'Automated', value: percent(acceptedShare), detail: `Of ${whole(served)} tasks` },
      {
        label: 'Wrong',
        value: percent(errorRate?.estimate ?? null),
        detail: `95% interval ${rangeOf(report)}, target ${targetOf(report)}`,
      },
      {
        label: 'Reviewed',
        value: percent(reviewedShare),
        detail: `${whole(reviewsAsked)} reviews were asked for`,
      },
      { label: 'Spend', value: amount(spend), detail: "In the callers' own unit" },
    ],
    terms: TERMS,
    sections: [
      {
        title: 'Workloads',
        text: 'Each against the target that it was held to.',
        tables: [workloadTable(report)],
        figures: [],
      },
      {
        title: 'Days',
        text: 'A late or revised grade counts on the day of its selection.',
        tables: [dayTable(report)],
        figures: [{ chart: errors }, { chart: shares }],
      },
      {
        title: 'Settings',
        text: 'Those of the first day, and each change.',
        tables: [settingsTable(report)],
        figures: [],
      },
    ],
    notes: [],
  });
}

import type { ChartSpec } from '#offline/charts';
import {
  amount,
  type Page,
  percent,
  percentRange,
  printable,
  renderPage,
  score,
  setting,
  TERMS,
} from '#offline/report';
import { featuredTarget } from '../automation-verdict';
import type { Backtest } from '../backtest';
import { accuracyAgainstCost } from '../costs/chart';
import { budgetTable, modelCostTable } from '../costs/tables';
import { alternativesTable, gridKey, gridTable, settingsText } from '../decision/wording';
import type { BacktestMethod } from '../method-names';
import {
  automationTable,
  confidenceTable,
  driftTable,
  modelTable,
  scopeOf,
  selectionTable,
  signalTable,
  workloadAutomationTable,
  workloadTable,
} from '../output/tables';
import type { Summary } from '../summary';
import {
  accuracyAgainstCoverage,
  driftAlongStream,
  errorAlongStream,
  gateAlongStream,
  hardEasyEffect,
  modelReliability,
  poolReliability,
} from './charts';
import { methodTerms, REPLAY_TERMS } from './terms';

const FILES_NAMED = 3;

function automationTiles(summary: Summary): Page['tiles'] {
  const cell = summary.decision?.cells[summary.decision.recommended ?? -1];
  if (cell)
    return [
      {
        label: 'Automated',
        value: percent(cell.acceptedShare),
        detail: `at an error target of ${setting(cell.maxErrorRate)}, for ${amount(cell.cost)} a task`,
      },
      {
        label: 'Wrong among them',
        value: percent(cell.errorRate),
        detail: `the mean of ${summary.decision!.samples} review samples`,
      },
    ];
  const result = featuredTarget(summary);
  if (!result) return [];
  return [
    {
      label: 'Automated',
      value: percent(result.acceptedShare),
      detail: `at an error target of ${setting(result.maxErrorRate)}`,
    },
    {
      label: 'Wrong among them',
      value: percent(result.errorRate),
      detail: `95% interval ${percentRange(result.interval)}`,
    },
  ];
}

function tilesOf(summary: Summary): Page['tiles'] {
  const { methods, method, bestSingleModel, hasChoice, automation } = summary;
  const { [method]: own, raw, 'best-single': best } = methods;
  if (!own || !raw) return [];
  const tiles = automationTiles(summary);
  if (summary.costs && summary.budget !== null) {
    tiles.push({
      label: 'Cost of a task',
      value: amount(summary.costs.budgets[0].cost),
      detail: `budget ${summary.budget}; asking all ${amount(summary.costs.askingAll.cost)}`,
    });
  }
  const compares = hasChoice && !automation;
  const shown = new Map([[method, own]]);
  if (compares && summary.budget === null) shown.set('raw', raw);
  for (const [name, scores] of shown) {
    const selector = name === 'raw' ? 'the raw vote' : name;
    tiles.push({
      label: hasChoice ? `Accuracy of ${selector}` : 'Accuracy',
      value: percent(scores.accuracy),
      detail: `95% interval ${percentRange(scores.intervals.accuracy)}`,
    });
  }
  if (best && compares) {
    tiles.push({
      label: 'Best single model',
      value: percent(best.accuracy),
      detail: printable(bestSingleModel ?? '', 60),
    });
  }
  tiles.push({
    label: 'Calibration error (ECE)',
    value: score(own.ece),
    detail: `as stated ${score(raw.ece)}; floor ${score(own.noiseFloor)}`,
  });
  return tiles;
}

function withWorkloadLines(chart: ChartSpec, caption: string): Page['sections'][number]['figures'][number] {
  return {
    chart,
    caption: chart.marks?.length ? `${caption} A vertical line marks where a workload begins.` : caption,
  };
}

/** One HTML page that needs nothing else. */
export function reportOf(result: Backtest, pool = 'my-pool'): string {
  const { summary, stream } = result;
  const { method, verdict, hasChoice, automation, maxErrorRate, costs, budget, decision } = summary;
  const files = stream.log.files.map(({ origin }) => origin.name.replace(/^.*[/\\]/, ''));
  const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : '';
  const coverage = {
    chart: accuracyAgainstCoverage(result),
    caption:
      'What abstaining would buy, in hindsight: accuracy when a method answers only the tasks that it is surest of.',
  };
  const gate =
    maxErrorRate === null
      ? []
      : [
          withWorkloadLines(
            gateAlongStream(result),
            'The gate starts shut, and opens once it has enough grades.',
          ),
        ];
  const hardEasy = () => ({
    chart: hardEasyEffect(result),
    caption: 'Above the “right” line is overconfidence. Difficulty is judged by the other models alone.',
  });
  const compared = methodTerms(Object.keys(summary.methods) as BacktestMethod[]);
  const showsAutomation = automation !== null || !hasChoice;
  return renderPage({
    kind: 'Calibrant backtest',
    title: files.slice(0, FILES_NAMED).join(', ') + more,
    scope: scopeOf(summary),
    headline: verdict.at(decision ? 0 : -1)!,
    findings: decision ? verdict.slice(1) : verdict.slice(0, -1),
    tiles: tilesOf(summary),
    terms: [
      ...methodTerms(
        [...new Set<BacktestMethod>([method, 'raw', 'margin'])].filter((name) => name in summary.methods),
      ),
      TERMS.brier,
      TERMS.ece,
      TERMS.floor,
      REPLAY_TERMS.interval,
    ],
    notes: summary.notes,
    sections: [
      {
        title: 'Which settings to choose',
        text: decision ? gridKey(decision) : '',
        tables: decision ? [gridTable(decision), alternativesTable(decision)] : [],
        listing: decision ? settingsText(decision, pool) : undefined,
        figures: [],
      },
      {
        title: 'How much can be automated',
        text: automation
          ? 'Each row is a replay in which the pool sets its own threshold to hold that error target. An automated ' +
            'task is one whose answer is accepted; the rest go to a person. The review sample is graded even when accepted.'
          : 'A pool can accept only the answers that it is surest of, and hand the rest to a person.',
        tables: [automationTable(summary), workloadAutomationTable(summary)],
        terms: automation ? [REPLAY_TERMS.gate, REPLAY_TERMS.reviewSample] : [],
        figures: showsAutomation ? [...gate, coverage] : [],
      },
      {
        title: 'What a budget buys',
        text:
          'Each budget is a replay in which a cascade learns which models to ask, and sees only what it pays for. ' +
          'Beside it are two baselines that are chosen in hindsight and spend no more. The mix sends each task to one ' +
          "of two models at random. The threshold asks a second model when the first one's stated confidence is low. " +
          'The lead is over the best single model.',
        tables: [budgetTable(summary)],
        terms: [REPLAY_TERMS.cascade, REPLAY_TERMS.callsAndSteps],
        figures: costs
          ? [
              {
                chart: accuracyAgainstCost(costs),
                caption: 'Higher and further left is better. Point at a mark for its name.',
              },
            ]
          : [],
      },
      {
        title: 'What each model costs',
        text: `Its cost and accuracy if it were asked alone${budget === null ? '' : ', and its part in the cascade'}.`,
        tables: [modelCostTable(summary)],
        figures: [],
      },
      {
        title: 'Which answer is selected',
        text:
          'Each method starts cold, and is scored on every task before it learns from it. A lead is in percentage ' +
          'points, and inconclusive where the log cannot tell it from chance. The best single model is compared on the ' +
          'tasks that it answered.',
        tables: [selectionTable(summary)],
        terms: hasChoice ? compared : [],
        figures: [
          ...(showsAutomation ? [] : [coverage]),
          // A cascade asks further models mostly on hard tasks, so their answers no longer measure difficulty.
          ...(budget === null ? [hardEasy()] : []),
        ],
      },
      {
        title: 'How far the confidence can be trusted',
        text: `Lower is better${hasChoice ? ', except for pairwise' : ''}. Rank methods by Brier score and log loss.`,
        terms: [
          TERMS.brier,
          REPLAY_TERMS.logLoss,
          TERMS.ece,
          REPLAY_TERMS.equalMass,
          TERMS.floor,
          // With no choice of answers there is no table of selections, under which the methods would be defined.
          ...(hasChoice ? [REPLAY_TERMS.pairwise] : compared),
          REPLAY_TERMS.calibrated,
          REPLAY_TERMS.probability,
        ],
        tables: [confidenceTable(summary), ...(summary.signals?.length ? [signalTable(summary)] : [])],
        figures: [
          {
            chart: poolReliability(result),
            caption: `As stated, and after ${method}. Below the diagonal is overconfidence; larger marks hold more predictions, and hollow ones too few to judge.`,
          },
          withWorkloadLines(
            errorAlongStream(result),
            'Each point is a stretch of tasks. A change of work shows as a spike, and learning as the fall after it.',
          ),
        ],
      },
      {
        title: 'Drift',
        text:
          'Where stated confidence stopped meaning what it had meant, as the service would have reported it. ' +
          'The same confidence is now right less often than before, or more often. The scope is the whole pool or one model.',
        tables: [driftTable(summary)],
        figures: summary.driftAlarms?.length
          ? [{ chart: driftAlongStream(result), caption: 'A vertical line marks an alarm.' }]
          : [],
      },
      {
        title: 'Each model',
        text: `How often each model is right, the confidence that it states, and its scores before → after ${method}.`,
        tables: [modelTable(summary)],
        figures: modelReliability(result).map((chart) => ({ chart })),
        smallFigures: true,
      },
      {
        title: 'Each workload',
        text: `${hasChoice ? 'Selection accuracy by method' : 'Accuracy'}, and the scores of the confidence before → after ${method}.`,
        tables: [workloadTable(summary)],
        figures: [],
      },
    ],
  });
}

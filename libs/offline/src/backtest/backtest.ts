import { UsageError } from '#api';
import { type JointState, summariseSignals } from '#core';
import { adviceOnAnswers, caveatsOf, costCaveatsOf } from './caveats';
import { budgetBelowMatch } from './costs/matching';
import { type Costs, CostStudy } from './costs/study';
import { type DecisionOptions, DecisionStudy } from './decision/decision';
import { decisionSentences, NO_DECISION } from './decision/wording';
import { WARNING } from './log/doubts';
import { type Log, NOT_GRADED } from './log/log';
import { BACKTEST_METHODS, type BacktestMethod, correctsNothing, type OnlineMethod } from './method-names';
import { AlarmWatch } from './replay/alarms';
import { replayable } from './replay/methods';
import { askedFigures, bestSingle, type PlayOptions, playStream, type Run } from './replay/replay';
import { type Scenario, scenarioOf } from './replay/scenario';
import { askedPart, type Shift, shiftedLog, type Stream, thinned, wholeLog } from './replay/stream';
import { targetResultOf, targetsBeside } from './score/automation';
import { type ConfidenceScores, scoreConfidences } from './score/confidence-scores';
import { coverageCurve } from './score/coverage';
import { miscalibratedWorkloads } from './score/miscalibration';
import { accuracyDifference, accuracyOf, brierDifference } from './score/selection-scores';
import { modelSlices, type Slice, wholeSlice, workloadSlices } from './score/slice';
import type { MethodScores, Scores, Summary } from './summary';
import { verdictOf } from './verdict';

/** A sweep replays the log many times, so of a longer log it takes only so many tasks. */
const MAX_SWEPT_TASKS = 5000;

export interface BacktestOptions extends Partial<DecisionOptions> {
  /** The method under study; by default, joint. */
  method?: OnlineMethod;
  /** What it is compared with; by default, all the others. The raw vote always is. */
  against?: readonly BacktestMethod[];
  /** Not with a history, a review rate or a budget. */
  shift?: Shift;
  /** The methods are not told the tasks' workloads, as when a shift comes with no label. */
  hideLabels?: boolean;
  /** False leaves out the figures for each model and workload. */
  breakdown?: boolean;
  /** Plays a log with costs at several budgets, unless one is given. */
  sweep?: boolean;
  /** Tries budgets against error targets, and recommends settings. Only for joint, and not with a shift. */
  decide?: boolean;
  /** Called with each further share of the work that is done; the shares add up to 1. */
  onProgress?: (share: number) => void;
}

export interface Backtest {
  summary: Summary;
  /** With a budget, it holds only the predictions that were asked for. */
  stream: Stream;
  /** Only those of the method under study, raw and margin: all ten would strain the memory of a long log. */
  runs: ReadonlyMap<BacktestMethod, Run>;
}

class Scorer {
  readonly whole: Slice;
  private readonly models: Slice[];
  readonly workloads: Slice[];
  private readonly statedScores = new Map<Slice, ConfidenceScores>();

  constructor(
    private readonly stream: Stream,
    private readonly stated: Float64Array,
    breakdown: boolean,
  ) {
    this.whole = wholeSlice(stream);
    this.models = breakdown ? modelSlices(stream) : [];
    this.workloads = breakdown ? workloadSlices(stream) : [];
  }

  scores(run: Run): MethodScores {
    return {
      ...this.scoresIn(this.whole, run),
      models: this.models.map((slice) => ({ model: slice.name, ...this.scoresIn(slice, run) })),
      workloads: this.workloads.map((slice) => ({ workload: slice.name, ...this.scoresIn(slice, run) })),
    };
  }

  private scoresIn(slice: Slice, run: Run): Scores {
    const accuracy = accuracyOf(this.stream, slice, run);
    const calibrated = this.confidenceScores(slice, run.calibrated);
    return {
      accuracy: accuracy.value,
      graded: accuracy.graded,
      ...calibrated,
      intervals: { accuracy: accuracy.interval, ...calibrated.intervals },
      probability: run.probability && this.confidenceScores(slice, run.probability),
    };
  }

  private confidenceScores(slice: Slice, values: Float64Array): ConfidenceScores {
    if (values !== this.stated) return scoreConfidences(this.stream, slice, values);
    const scores = this.statedScores.get(slice) ?? scoreConfidences(this.stream, slice, values);
    this.statedScores.set(slice, scores);
    return scores;
  }
}

/** Replays a log through each method, and scores and compares them. The same input gives the same figures. */
export function backtest(log: Log, options: BacktestOptions = {}): Backtest {
  const { method = 'joint', against = BACKTEST_METHODS, shift, onProgress } = options;
  const scenario = scenarioOf(options);
  const rivals = against.filter((name) => name !== 'majority' || log.answers.length > 0);
  const names = BACKTEST_METHODS.filter((name) => name === method || name === 'raw' || rivals.includes(name));
  const offered = {
    ...(shift ? shiftedLog(log, shift) : wholeLog(log, scenario.history ?? 0)),
    hidesLabels: options.hideLabels,
  };
  if (offered.gradeOfSlot.every((grade) => grade === NOT_GRADED)) {
    const where = shift ? ' in the target workload' : offered.history > 0 ? ' after the history' : '';
    throw new UsageError(`No prediction${where} is graded, so none can be scored.`);
  }

  const hasChoice = offered.rowOfSlot.length > offered.taskOfStep.length;
  // With one model there is only the gate to show. If every grade is revealed, that is a review rate of 1.
  const reviewRate = scenario.reviewRate ?? (!hasChoice && !shift && scenario.feedback === 'all' ? 1 : null);
  const targets = method === 'joint' && reviewRate !== null ? targetsBeside(scenario.maxErrorRate) : [];

  const { budget } = scenario;
  const sweeps = options.sweep && log.rows.cost !== null && hasChoice && method === 'joint' && !shift;
  const study =
    budget !== null
      ? new CostStudy(offered)
      : sweeps
        ? new CostStudy(thinned(offered, MAX_SWEPT_TASKS))
        : undefined;
  const swept = study && budget === null ? study.budgetsToSweep() : [];
  const replaysAll = budget !== null || (swept.length > 0 && study?.stream !== offered);

  const decides = options.decide === true && method === 'joint' && !shift;
  const deciding = decides ? DecisionStudy.of(log, { ...options, ...scenario }) : undefined;
  const sweepPlays = swept.length > 0 ? swept.length + 1 : 0;
  const furtherPlays =
    targets.length -
    Number(scenario.maxErrorRate !== null) +
    sweepPlays +
    Number(replaysAll) +
    (deciding?.replays ?? 0);
  const halfShare = 1 / (2 * names.length + furtherPlays);
  const play = (on: Stream, name: OnlineMethod, changes: Partial<Scenario>, options?: PlayOptions): Run => {
    const played = on.episodes.reduce((sum, { tasks }) => sum + tasks.length, 0);
    const onTasks = (tasks: number): void => onProgress?.((halfShare * tasks) / played);
    return playStream(on, replayable(name), { ...scenario, ...changes }, { onTasks, ...options });
  };
  // The shift protocol starts afresh a hundred times, so it has no one history to raise alarms in.
  const watch = shift ? undefined : new AlarmWatch(offered);
  const first = play(offered, method, {}, { watch });
  // As in a pool, the other methods see only what the cascade paid for.
  const asked = first.spending?.asked;
  const [stream, studied] = asked
    ? [askedPart(offered, asked), askedFigures(first, asked)]
    : [offered, first];
  const playRival = (name: OnlineMethod): Run =>
    play(stream, name, { budget: null }, { behind: first.gating });
  const raw = method === 'raw' ? studied : playRival('raw');
  const scorer = new Scorer(stream, raw.calibrated, options.breakdown ?? true);
  const best = names.includes('best-single') ? bestSingle(offered, raw.calibrated) : undefined;
  const results = targets.map((maxErrorRate) =>
    targetResultOf(
      offered,
      scenario,
      maxErrorRate,
      maxErrorRate === scenario.maxErrorRate ? studied : play(offered, method, { maxErrorRate, reviewRate }),
    ),
  );

  let costs: Costs | null = null;
  if (study && (budget !== null || swept.length > 0)) {
    const resultAt = (each: number) => study.resultOf(each, play(study.stream, method, { budget: each }));
    const budgets = budget === null ? swept.map(resultAt) : [study.resultOf(budget, first)];
    const between = budgetBelowMatch(budgets);
    if (between !== undefined) budgets.push(resultAt(between));
    else if (sweepPlays > 0) onProgress?.(halfShare);
    costs = study.summaryOf(
      budgets.sort((a, b) => a.budget - b.budget),
      replaysAll ? play(study.stream, method, { budget: null }) : first,
    );
  }

  const runs = new Map<BacktestMethod, Run>();
  const methods: Summary['methods'] = {};
  const comparisons: Summary['comparisons'] = [];
  for (const name of names) {
    let run = name === 'raw' ? raw : studied;
    if (name === 'best-single') run = best?.run ?? run;
    else if (name !== 'raw' && name !== method) run = playRival(name);
    if (correctsNothing(name)) run = { ...run, calibrated: raw.calibrated };
    if (name === method || name === 'raw' || name === 'margin') runs.set(name, run);
    methods[name] = scorer.scores(run);
    if (name !== method) {
      comparisons.push({
        against: name,
        accuracy: accuracyDifference(stream, scorer.whole, studied, run),
        brier: brierDifference(stream, scorer.whole, studied, run),
      });
    }
    onProgress?.(name === 'best-single' ? 2 * halfShare : halfShare);
  }

  const decision = deciding?.decide(first, (on, changes) => play(on, method, changes)) ?? null;
  const figures = {
    tasks: log.taskCount,
    documents: log.fields ? new Set(log.fields.documents).size : null,
    predictions: log.predictions.length,
    method,
    ...scenario,
    shift: shift ? { ...shift, shuffles: stream.episodes.length, scoredTasks: scorer.whole.taskCount } : null,
    hasChoice,
    bestSingleModel: best?.model ?? null,
    methods,
    comparisons,
    automation: results.length > 0 ? { reviewRate: reviewRate!, targets: results } : null,
    costs,
    decision,
    coverage: coverageCurve(stream, studied),
    driftAlarms: watch?.alarms ?? null,
    miscalibratedWorkloads: miscalibratedWorkloads(stream, scorer.workloads, studied, methods[method]!),
    signals: method === 'joint' && !shift ? summariseSignals(studied.state as JointState) : null,
    notes: [
      ...log.notes,
      ...caveatsOf(stream, studied, scenario),
      ...costCaveatsOf(offered, costs, scenario),
      ...(decides && !decision ? [NO_DECISION] : []),
    ],
  };
  return {
    summary: {
      ...figures,
      verdict: [
        ...(decision ? decisionSentences(decision) : []),
        ...adviceOnAnswers(log).map((advice) => `${WARNING}${advice}`),
        ...verdictOf(figures),
      ],
    },
    stream,
    runs,
  };
}

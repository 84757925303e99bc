// The shape of `backtest --json`. Users' programs read it, so a field can be added but never changed.
import type { SignalSummary } from '#core';
import type { Costs } from './costs/study';
import type { Decision } from './decision/decision';
import type { BacktestMethod, OnlineMethod } from './method-names';
import type { DriftAlarm } from './replay/alarms';
import type { Scenario } from './replay/scenario';
import type { Shift } from './replay/stream';
import type { Automation } from './score/automation';
import type { Interval } from './score/bootstrap';
import type { ConfidenceScores } from './score/confidence-scores';
import type { CoveragePoint } from './score/coverage';
import type { MiscalibratedWorkload } from './score/miscalibration';
import type { Difference } from './score/selection-scores';

/** The scores of `calibrated`, with those of `probability` inside where the method has one. */
export interface Scores extends ConfidenceScores {
  /** Of the selections that are graded; for a model, of its own answers. */
  accuracy: number | null;
  /** How many selections or answers are graded. */
  graded: number;
  intervals: ConfidenceScores['intervals'] & { accuracy: Interval | null };
  probability: ConfidenceScores | null;
}

export interface MethodScores extends Scores {
  models: ({ model: string } & Scores)[];
  workloads: ({ workload: string } & Scores)[];
}

/** The method under study minus another. */
export interface Comparison {
  against: BacktestMethod;
  accuracy: Difference;
  brier: Difference;
}

export interface Summary extends Scenario {
  /** In the whole log, with or without a shift. */
  tasks: number;
  predictions: number;
  /** With `--by-field`, where each of `tasks` is one field. */
  documents: number | null;
  /** The method under study. */
  method: OnlineMethod;
  shift: (Shift & { shuffles: number; scoredTasks: number }) | null;
  /** Whether any task has more than one model. */
  hasChoice: boolean;
  bestSingleModel: string | null;
  methods: Partial<Record<BacktestMethod, MethodScores>>;
  comparisons: Comparison[];
  /** What joint does under each of several error targets. Null where they are not played. */
  automation: Automation | null;
  /** What the budget buys, or each budget of a sweep. Null where none is played. */
  costs: Costs | null;
  /** Null where none is made. */
  decision: Decision | null;
  /** Of the method under study, from its surest selections to all of them. */
  coverage: CoveragePoint[];
  /** Oldest first. Null under the shift protocol. */
  driftAlarms: DriftAlarm[] | null;
  /** Under the method under study, worst first. */
  miscalibratedWorkloads: MiscalibratedWorkload[];
  /** What joint made of each by the end. Null where another method is studied, and under the shift protocol. */
  signals: SignalSummary[] | null;
  verdict: string[];
  notes: string[];
}

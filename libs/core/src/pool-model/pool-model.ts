// A pool with no storage and no clock: its learner, its gate and its cascade, moved by the facts of its tasks.
import {
  type CascadeContext,
  exploreAgain,
  type FinalSelection,
  forgetInCascade,
  noteCalls,
  noteFinalSelection,
  noteImportedTask,
  noteSampleGrades,
  replan,
} from '../cascade/cascade';
import type { Cascade } from '../cascade/state';
import { thresholdFor } from '../decide';
import {
  type BehaviourAlarm,
  type BehaviourWatch,
  forgetBehaviour,
  watchBehaviour,
} from '../drift/behaviour';
import {
  distrust,
  type Gate,
  type Gated,
  type GateSettings,
  noteSelection,
  noteUnreviewed,
  noteVerdict,
  steer,
  useOfGrades,
  weightOfError,
} from '../gate/gate';
import type { Doubt } from '../gate/guard';
import { thresholdIn, plannedThreshold } from '../gate/reading';
import { ORDINARY } from '../gate/review';
import type { PoolSettings } from '../schema';
import type { Graded, Paid, PoolFact, Reviewed, Served, Settled, Unreviewed } from './facts';
import type { Learner } from './learner';

/** What the model has to remember of one task. The task keeps it, and hands it back with each fact. */
export interface Receipt {
  readonly workload: string | null;
  /** Null unless it was selected under a review sample. */
  gated: Gated | null;
  /** Its number among the explored tasks that the cascade keeps, if it is one. */
  sampleNumber: number | null;
  /** It was graded while unsettled and the pool frozen, so settling it teaches nothing. */
  metFreeze: boolean;
}

export function newReceipt(workload: string | null): Receipt {
  return { workload, gated: null, sampleNumber: null, metFreeze: false };
}

/** Which parts a fact may have changed. */
export interface Effect {
  readonly learner?: boolean;
  readonly gate?: boolean;
  readonly cascade?: boolean;
  readonly behaviour?: boolean;
  /** What each call has added to the spend. */
  readonly charges?: readonly number[];
  /** A model has changed, as far as can be seen with no grades. */
  readonly alarm?: BehaviourAlarm;
  /** The grades are a fair draw from all tasks, and so may enter the scores and the drift test. */
  readonly isScored?: boolean;
}

/** Other tuned numbers than the product's own, for an experiment. */
export type Tuning = Pick<GateSettings, 'gateParameters'> & Pick<CascadeContext, 'cascadeParameters'>;

export class PoolModel {
  constructor(
    private settings: PoolSettings & Tuning,
    private readonly learner: Learner,
    readonly gate: Gate,
    readonly cascade: Cascade,
    /** Undefined turns off the alarms that need no grades, for a comparison. */
    private readonly behaviour: BehaviourWatch | undefined,
  ) {}

  /** The probability that a selection now needs to be accepted. */
  thresholdIn(workload: string | null): number {
    return thresholdFor(this.settings, {}, thresholdIn(this.gate, this.settings, workload));
  }

  /** What the cascade goes by at this moment. */
  get cascadeContext(): CascadeContext {
    const { budget, maxRounds, models, cascadeParameters } = this.settings;
    return {
      budget,
      maxRounds,
      models,
      cascadeParameters,
      threshold: thresholdFor(this.settings, {}, plannedThreshold(this.gate, this.settings)),
      assess: this.learner.assessor(models),
    };
  }

  apply(receipt: Receipt, fact: PoolFact): Effect {
    switch (fact.type) {
      case 'served':
        return this.serve(receipt, fact);
      case 'paid':
        return this.pay(receipt, fact);
      case 'graded':
        return this.grade(receipt, fact);
      case 'settled':
        return this.settle(receipt, fact);
      case 'reviewed':
      case 'unreviewed':
        return this.review(receipt, fact);
    }
  }

  reconfigure(settings: PoolSettings): void {
    this.settings = settings;
    steer(this.gate, settings);
    replan(this.cascade, this.cascadeContext);
  }

  /** Shuts the gate, for one workload or all, until there is fresh evidence. */
  distrust(doubt: Doubt, workload?: string | null): void {
    distrust(this.gate, this.settings, doubt, workload);
  }

  /** Call once the learner has forgotten the model. */
  stopAsking(model: string): void {
    if (this.behaviour) forgetBehaviour(this.behaviour, [model]);
    forgetInCascade(this.cascade, this.cascadeContext, model);
  }

  private serve(receipt: Receipt, { probability, abstained, sample, fields }: Served): Effect {
    const drawn = receipt.gated ?? sample;
    if (!drawn) return {};
    const served = { probability, abstained, reviewRate: drawn.reviewRate, review: drawn.review };
    receipt.gated = noteSelection(this.gate, this.settings, receipt.workload, served, receipt.gated, fields);
    return { gate: true };
  }

  private review({ workload, gated }: Receipt, fact: Reviewed | Unreviewed): Effect {
    const { gate, settings } = this;
    if (!gated) return {};
    if (fact.type === 'reviewed')
      noteVerdict(gate, settings, { workload, gated }, fact.correct, fact.replaced, fact.siblings);
    else noteUnreviewed(gate, settings, { workload, gated }, fact.isMoot);
    return { gate: true };
  }

  private pay(receipt: Receipt, fact: Paid): Effect {
    const { cascade, cascadeContext: context } = this;
    if (fact.for === 'selection') {
      const explored = fact.calls.explored && receipt.sampleNumber === null;
      const { number, charges } = noteFinalSelection(cascade, context, { ...fact.calls, explored });
      receipt.sampleNumber ??= number;
      return { cascade: true, charges, behaviour: true, alarm: this.watch(fact.calls) };
    }
    if (fact.for === 'further') return { cascade: true, charges: noteCalls(cascade, context, fact.calls) };
    receipt.sampleNumber = noteImportedTask(cascade, context, fact.calls);
    return { cascade: true };
  }

  private watch(selection: FinalSelection): BehaviourAlarm | undefined {
    const alarm = this.behaviour && watchBehaviour(this.behaviour, selection, selection.steps ?? []);
    if (!alarm) return undefined;
    this.distrust('drift', alarm.isLocal ? selection.workload : undefined);
    exploreAgain(this.cascade);
    return alarm;
  }

  private grade(receipt: Receipt, fact: Graded): Effect {
    const { frozen, models } = this.settings;
    if (frozen && !fact.isSettled) receipt.metFreeze = true;
    const { isScored, importance } =
      fact.isSettled && receipt.gated ? useOfGrades(this.gate, this.settings, receipt.gated) : ORDINARY;
    const weight =
      fact.isSelectionWrong && receipt.gated ? weightOfError(this.gate, this.settings, receipt.gated) : 1;
    const weighed = weight < 1 && fact.example ? { ...fact, example: { ...fact.example, weight } } : fact;
    return {
      isScored,
      cascade: fact.isSettled && this.gradeSample(receipt, fact),
      learner: !frozen && importance > 0 && this.learner.learn(weighed, importance, models),
    };
  }

  private settle(receipt: Receipt, fact: Settled): Effect {
    const hasChanged = this.learner.settle(receipt.metFreeze ? undefined : fact.example);
    return {
      isScored: true,
      cascade: this.gradeSample(receipt, fact),
      learner: hasChanged || !receipt.metFreeze,
    };
  }

  private gradeSample({ sampleNumber }: Receipt, { predictions, grades }: Graded | Settled): boolean {
    if (sampleNumber === null || this.settings.frozen) return false;
    noteSampleGrades(this.cascade, sampleNumber, predictions, grades);
    return true;
  }
}

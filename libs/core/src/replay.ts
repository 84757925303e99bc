// Plays tasks whose grades are already known, as the service would have met them.
import { priceOf } from './cascade/prices';
import { playTask } from './cascade/play';
import { type Cascade, initialCascade } from './cascade/state';
import { decide, type Decision } from './decide';
import { leadAmong } from './documents';
import { type BehaviourAlarm, newBehaviourWatch } from './drift/behaviour';
import { trainingExample } from './examples';
import { type Gate, initialGate, steer } from './gate/gate';
import { isInSample } from './gate/review';
import { ownTargetOf, type Targets } from './gate/targets';
import { resolveGrades } from './grades';
import type { Task, TrainingExample } from './methods/method';
import { type LoneMethod, oneMethod } from './pool-model/learner';
import { newReceipt, PoolModel, type Receipt, type Tuning } from './pool-model/pool-model';
import type { Reviews } from './scores/clusters';
import { DEFAULT_SETTINGS, type PoolSettings } from './schema';

export interface LoggedTask extends Task {
  /** Random choices are drawn from it. By default, the task's place in the replay. */
  readonly id?: string;
  /** Parallel to the candidates; null where the log has none. */
  readonly grades: readonly (boolean | null)[];
  /** Parallel to the candidates; null where the log has none. */
  readonly costs?: readonly (number | null)[];
  /** For a field, how many its document has. They come one after another, with one id and the same models, and share its costs. */
  readonly fields?: number;
}

/** What a cascade asked of a logged task. */
export interface Asking {
  /** Indices of the logged task's candidates, ascending. */
  readonly asked: readonly number[];
  readonly steps: number;
  /** A call with no cost in the log counts at its model's price. */
  readonly cost: number;
  readonly explored: boolean;
}

export interface ReplayedDecision extends Decision {
  readonly review: boolean;
}

/** What graders reveal of a task. The decision is made only if somebody asks for it. */
export type Feedback = (
  task: LoggedTask,
  decision: () => ReplayedDecision,
) => (TrainingExample | undefined)[];

export const revealAll: Feedback = (task) => [trainingExample(task, task.grades)];

/** Only whether the selected answer was right. */
export const revealSelected: Feedback = (task, decision) => {
  const { selected } = decision();
  const correct = task.grades[selected];
  if (correct === null) return [];
  const { model, answer } = task.candidates[selected];
  const grades = resolveGrades(task.candidates, { selection: { model, answer, correct } });
  return [
    trainingExample(
      task,
      grades.map((grade) => grade && grade.correct),
    ),
  ];
};

/** Every answer to the tasks in the review sample. */
export const revealSample: Feedback = (task, decision) =>
  decision().review ? revealAll(task, decision) : [];

/** Every answer to the abstentions and to the review sample. */
export const revealReviewed: Feedback = (task, decision) =>
  (decision().abstained ? revealAll : revealSample)(task, decision);

/** The pool's settings that bear on a decision. */
export type Policy = Tuning &
  Pick<PoolSettings, 'minProbability' | 'reviewRate' | 'budget' | 'maxRounds' | 'models'> &
  Targets;

export interface ReplayOptions {
  feedback: Feedback;
  policy?: Partial<Policy>;
  /** A task's grades arrive after this many more tasks have been decided. */
  delay?: number;
  /** So many tasks come first as imported history: all their grades are learnt at once, and none is decided. */
  history?: number;
  /** What the method has already learnt. By default, nothing. */
  state?: unknown;
  /** Changed in place, for a caller that wants to watch it. */
  gate?: Gate;
  /** The same. Used only with a budget. */
  cascade?: Cascade;
  /**
   * Called before anything of the task is learnt. With a budget, the task holds only the candidates that were asked,
   * as it does for `feedback` and in the decision, and `asking` says which those are.
   */
  onTask?: (index: number, task: LoggedTask, decision: () => ReplayedDecision, asking?: Asking) => void;
  /** Called for each alarm that needed no grade. `false` turns those off. */
  onAlarm?: false | ((index: number, alarm: BehaviourAlarm) => void);
  /** Called for the examples that the service would score. */
  onExample?: (index: number, example: TrainingExample) => void;
}

/** A task whose grades are on their way. */
interface Awaited {
  index: number;
  receipt: Receipt;
  /** It is a whole task, or stands for its document. */
  isLead: boolean;
  examples: ReturnType<Feedback>;
  /** Where the pool has a review sample, the index of the selected answer. */
  selected?: number;
  /** The log has no grade for that answer, so no reviewer could have given one. */
  isUngradable?: boolean;
}

function costsOf({ candidates, costs }: LoggedTask): readonly (number | null)[] {
  return costs ?? candidates.map(() => null);
}

/** Each task by itself, or the fields of a document together. */
export function* documentsOf(tasks: Iterable<LoggedTask>): Generator<LoggedTask[]> {
  let parts: LoggedTask[] = [];
  for (const task of tasks) {
    if (parts.push(task) < (task.fields ?? 1)) continue;
    yield parts;
    parts = [];
  }
}

/** What the calls for a whole task cost, given one of its fields. */
function wholeCostsOf(task: LoggedTask): (number | null)[] {
  return costsOf(task).map((cost) => cost && cost * (task.fields ?? 1));
}

/** The part of a task that the cascade pays to see. */
function ask(pool: PoolModel, logged: LoggedTask[], id: string, needed: number): [LoggedTask[], Asking] {
  const { cascade, cascadeContext: context } = pool;
  const played = playTask(cascade.plan, context, context.assess, logged, id, needed);
  const part = <T>(all: readonly T[]): T[] => played.asked.map((index) => all[index]);
  const asked = logged.map((each) => ({
    ...each,
    candidates: part(each.candidates),
    costs: part(costsOf(each)),
    grades: part(each.grades),
  }));
  const costs = wholeCostsOf(asked[0]);
  const cost = asked[0].candidates.reduce(
    (sum, { model }, i) => sum + (costs[i] ?? priceOf(cascade, context, model)),
    0,
  );
  return [asked, { ...played, cost }];
}

/** Returns the method's state at the end. */
export function replay(method: LoneMethod, tasks: Iterable<LoggedTask>, options: ReplayOptions): unknown {
  const { feedback, delay = 0, history = 0, state = method.initial(), onTask, onExample } = options;
  const { gate = initialGate(), cascade = initialCascade() } = options;
  const settings = { ...DEFAULT_SETTINGS, ...options.policy };
  const { reviewRate } = settings;
  const hasBudget = settings.budget !== null;
  // With no gate, no cascade and nobody to tell, an alarm would change nothing.
  const { onAlarm = reviewRate !== null || hasBudget ? () => undefined : false } = options;
  const pool = new PoolModel(
    settings,
    oneMethod(method, state),
    gate,
    cascade,
    onAlarm ? newBehaviourWatch() : undefined,
  );
  steer(gate, settings);

  function takeGrades(parts: readonly Awaited[]): void {
    let siblings: Reviews = { reviewed: 0, wrong: 0 };
    for (const { index, receipt, isLead, examples, selected, isUngradable = false } of parts) {
      let verdict: boolean | null = null;
      for (const example of examples) {
        if (!example) continue;
        const { candidates: predictions, grades } = example;
        const { isScored } = pool.apply(receipt, {
          type: 'graded',
          isSettled: true,
          predictions,
          grades,
          example,
        });
        if (isScored && isLead) onExample?.(index, example);
        if (verdict !== null || selected === undefined || (verdict = grades[selected]) === null) continue;
        pool.apply(receipt, { type: 'reviewed', correct: verdict, replaced: null, siblings });
        if (!receipt.gated?.abstained)
          siblings = { reviewed: siblings.reviewed + 1, wrong: siblings.wrong + Number(!verdict) };
      }
      if (verdict === null && receipt.gated?.review)
        pool.apply(receipt, { type: 'unreviewed', isMoot: isUngradable });
    }
  }

  function pay(
    receipt: Receipt,
    logged: LoggedTask,
    task: LoggedTask,
    decision: () => Decision,
    asking?: Asking,
  ): BehaviourAlarm | undefined {
    const { asked, explored = true } = asking ?? {};
    const calls = {
      ...task,
      costs: asking ? wholeCostsOf(task) : task.candidates.map(() => null),
      probability: (asking && decision().probability) ?? task.candidates.map(() => null),
      unasked: asked ? logged.candidates.flatMap(({ model }, i) => (asked.includes(i) ? [] : model)) : [],
      explored,
      steps: explored ? [] : cascade.plan.steps,
    };
    return pool.apply(receipt, { type: 'paid', for: 'selection', calls }).alarm;
  }

  const delayed = new Map<number, Awaited[]>();
  let [next, documents] = [0, 0];
  for (const logged of documentsOf(tasks)) {
    const [first, number] = [next, documents++];
    next += logged.length;
    const { id = `${first}`, workload, fields } = logged[0];
    const lead = fields ? leadAmong(id, fields) : 0;
    const needed = fields || ownTargetOf(settings, workload) === null ? 0 : pool.thresholdIn(workload);
    const [asked, asking] = hasBudget && first >= history ? ask(pool, logged, id, needed) : [logged];
    const parts = asked.map((task, place) => {
      const threshold = pool.thresholdIn(task.workload);
      let made: ReplayedDecision | undefined;
      const decision = (): ReplayedDecision =>
        (made ??= {
          ...decide(method, method.serving(state), task, threshold),
          review: isInSample(id, reviewRate),
        });
      return {
        index: first + place,
        task,
        decision,
        receipt: newReceipt(task.workload),
        isLead: place === lead,
      };
    });
    const leader = parts[lead];
    if (first < history) {
      const calls = { ...leader.task, costs: wholeCostsOf(leader.task) };
      if (hasBudget) pool.apply(leader.receipt, { type: 'paid', for: 'history', calls });
      takeGrades(parts.map((part) => ({ ...part, examples: revealAll(part.task, part.decision) })));
      continue;
    }
    for (const { index, task, decision, receipt } of parts) {
      onTask?.(index, task, decision, asking);
      if (reviewRate === null) continue;
      const { probability, selected, abstained, review } = decision();
      const sample = { reviewRate, review };
      pool.apply(receipt, {
        type: 'served',
        probability: probability?.[selected] ?? null,
        abstained,
        sample,
        fields,
      });
    }
    const alarm =
      (asking || onAlarm) && pay(leader.receipt, logged[lead], leader.task, leader.decision, asking);
    if (alarm && onAlarm) onAlarm(leader.index, alarm);
    const awaited = ({ index, receipt, isLead, task, decision }: typeof leader): Awaited => {
      const selected = reviewRate === null ? undefined : decision().selected;
      const isUngradable = selected !== undefined && task.grades[selected] === null;
      return { index, receipt, isLead, examples: feedback(task, decision), selected, isUngradable };
    };
    if (method.learn || onExample) delayed.set(number, parts.map(awaited));
    takeGrades(delayed.get(number - delay) ?? []);
    delayed.delete(number - delay);
  }
  return state;
}

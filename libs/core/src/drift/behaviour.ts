// Notices a changed model with no grades: by how often it agrees with the others, and by how sure it says it is.
// Each is predicted from the workload and from which models were asked, so that a new mix or plan is no change.
import type { Step } from '../cascade/next';
import { sigmoid } from '../methods/joint/logistic';
import { type Candidate, likenessBetween, MAX_WORKLOADS, type Task } from '../methods/method';
import { type Use, useItem } from '../most-used';
import { BEHAVIOUR_PARAMETERS } from './behaviour-parameters';
import type { DriftDirection } from './detector';

const MOST_COMPANIES = 32;
const MOST_MODELS = 64;

export const BEHAVIOURS = ['agreement', 'confidence'] as const;
export type Behaviour = (typeof BEHAVIOURS)[number];

/** A term of a prediction, as a Kalman filter has it. */
type Term = [mean: number, variance: number];

/** The evidence of a change in one behaviour. */
export interface Test {
  /** CUSUMs. */
  fall: number;
  rise: number;
  /** The latest tasks' mean of what was seen, and of what was predicted. */
  lately: number;
  usually: number;
}
export type Tests = Record<Behaviour, Test>;

/** What some models do when they are asked together, each in its place among them. */
export interface Company {
  use: Use;
  /** For each model, a term for each band of the others' consensus. */
  agreement: Term[];
  confidence: Term[];
}

export interface ModelInWorkload {
  agreement: Term;
  confidence: Term;
  /** The variance of its stated confidence, and how many tasks that rests on. */
  spread: number;
  stated: number;
  tests: Tests;
}

export interface WorkloadBehaviour {
  use: Use;
  revision: number;
  models: Map<string, ModelInWorkload>;
}

export interface BehaviourWatch {
  tasks: number;
  companies: Map<string, Company>;
  /** Over all workloads. */
  models: Map<string, { use: Use; tests: Tests }>;
  workloads: Map<string, WorkloadBehaviour>;
}

export interface BehaviourAlarm {
  basis: Behaviour;
  direction: DriftDirection;
  models: string[];
  /** Those in which the change showed. */
  workloads: string[];
  /** It showed in that one workload, and not over all. */
  isLocal: boolean;
  usually: number;
  lately: number;
}

export function newBehaviourWatch(): BehaviourWatch {
  return { tasks: 0, companies: new Map(), models: new Map(), workloads: new Map() };
}

const { agreement: AGREEMENT, confidence: CONFIDENCE, ...COMMON } = BEHAVIOUR_PARAMETERS;
const BANDS = 4;

const noTest = (): Test => ({ fall: 0, rise: 0, lately: 0, usually: 0 });
const noTests = (): Tests => ({ agreement: noTest(), confidence: noTest() });

/** The models whose answers tell something, and under which conditions they were asked. */
interface Asked {
  candidates: readonly Candidate[];
  conditions: string;
}

/** A plan asks further models because of what the earlier ones said, so only its first steps are a steady sample. */
function askedIn({ candidates }: Task, steps: readonly Step[], count: number): Asked {
  if (steps.length === 0) return { candidates, conditions: '' };
  const first = steps.slice(0, count);
  return {
    candidates: candidates.filter(({ model }) => first.some(({ models }) => models.includes(model))),
    conditions: first
      .map(
        ({ models, below, above = 0 }) =>
          `${Math.round(20 * above)}<${models.length}<${Math.round(20 * below)}`,
      )
      .join(),
  };
}

function companyOf(watch: BehaviourWatch, { candidates, conditions }: Asked): Company {
  const terms = (length: number, variance: number): Term[] => Array.from({ length }, () => [0, variance]);
  let name = conditions;
  for (const { model } of candidates) name += `\t${model}`;
  return useItem(watch.companies, name, { now: watch.tasks, limit: MOST_COMPANIES }, (use) => ({
    use,
    agreement: terms(candidates.length * BANDS, AGREEMENT.companyVariance),
    confidence: terms(candidates.length, CONFIDENCE.companyVariance),
  }));
}

/** One step of the Kalman filter on two independent terms, for an error that is seen with this precision. */
function learn(a: Term, b: Term, weightedError: number, precision: number, noise: number): void {
  const gain = 1 / (1 + precision * (a[1] + b[1]));
  for (const term of [a, b]) {
    term[0] += term[1] * gain * weightedError;
    term[1] += noise - term[1] * term[1] * gain * precision;
  }
}

interface Finding {
  fall: number;
  rise: number;
  seen: number;
  predicted: number;
}

function findAgreement(company: Term, workload: Term, agrees: boolean): Finding {
  const logit = company[0] + workload[0];
  const doubt = COMMON.tolerance * Math.sqrt(company[1] + workload[1]);
  const [low, high] = [
    Math.min(AGREEMENT.most, sigmoid(logit - doubt)),
    Math.max(1 - AGREEMENT.most, sigmoid(logit + doubt)),
  ];
  const { kept } = AGREEMENT;
  const predicted = sigmoid(logit);
  learn(
    company,
    workload,
    Number(agrees) - predicted,
    Math.max(0.02, predicted * (1 - predicted)),
    AGREEMENT.noise,
  );
  return {
    fall: Math.log(agrees ? kept : (1 - kept * low) / (1 - low)),
    rise: Math.log(agrees ? (1 - kept * (1 - high)) / high : kept),
    seen: Number(agrees),
    predicted,
  };
}

function findConfidence(company: Term, own: ModelInWorkload, seen: number): Finding {
  const predicted = CONFIDENCE.typical + company[0] + own.confidence[0];
  const [error, uncertainty] = [seen - predicted, company[1] + own.confidence[1]];
  const variance = Math.max(own.spread, CONFIDENCE.leastVariance);
  const surprise = Math.max(-CONFIDENCE.clip, Math.min(CONFIDENCE.clip, error / Math.sqrt(variance)));
  const slack = CONFIDENCE.slack + COMMON.tolerance * Math.sqrt(uncertainty / variance);
  learn(company, own.confidence, error / variance, 1 / variance, CONFIDENCE.noise);
  own.stated = Math.min(CONFIDENCE.spreadTasks, own.stated + 1);
  own.spread += (error * error - own.spread) / own.stated;
  return { fall: -surprise - slack, rise: surprise - slack, seen, predicted };
}

function addFinding(test: Test, { fall, rise, seen, predicted }: Finding): void {
  test.fall = Math.max(0, test.fall + fall);
  test.rise = Math.max(0, test.rise + rise);
  const step = test.usually === 0 ? 1 : 1 / COMMON.latelyTasks;
  test.lately += step * (seen - test.lately);
  test.usually += step * (predicted - test.usually);
}

/** Sentences are seldom equal, so one agrees if it shares at least half its wording with half of the others. */
function consensusInWording(
  own: Candidate,
  candidates: readonly Candidate[],
): { agrees: boolean; band: number } {
  const isAlike = (a: Candidate, b: Candidate): boolean =>
    a !== b && a.answer !== null && (a.answer === b.answer || (likenessBetween(a, b) ?? 0) >= 0.5);
  const others = candidates.filter((each) => each !== own);
  const most = Math.max(...others.map((each) => 1 + others.filter((other) => isAlike(each, other)).length));
  return {
    agrees: 2 * others.filter((other) => isAlike(own, other)).length >= others.length,
    band: Math.floor(((BANDS - 1) * most) / others.length),
  };
}

/** For each candidate: whether it gave the commonest of the others' answers, and how large a share gave that. */
function consensusOf(candidates: readonly Candidate[]): ({ agrees: boolean; band: number } | undefined)[] {
  if (candidates.some(({ wording }) => wording))
    return candidates.map((own) => consensusInWording(own, candidates));
  const votes = new Map<string, number>();
  for (const { answer } of candidates) if (answer !== null) votes.set(answer, (votes.get(answer) ?? 0) + 1);
  return candidates.map(({ answer }) => {
    let most = 0;
    for (const [each, count] of votes) most = Math.max(most, count - Number(each === answer));
    const agrees = answer !== null && votes.get(answer)! - 1 === most;
    return most === 0
      ? undefined
      : { agrees, band: Math.floor(((BANDS - 1) * most) / (candidates.length - 1)) };
  });
}

/** The models start afresh, and so does every test. */
export function forgetBehaviour(watch: BehaviourWatch, models: readonly string[]): void {
  watch.companies.clear();
  watch.models.clear();
  for (const workload of watch.workloads.values()) {
    workload.revision += 1;
    for (const model of models) workload.models.delete(model);
    for (const own of workload.models.values()) own.tests = noTests();
  }
}

type Side = 'fall' | 'rise';

function workloadsShowing(watch: BehaviourWatch, model: string, basis: Behaviour, side: Side): string[] {
  const sums = [...watch.workloads].map(([name, { models }]) => ({
    name,
    sum: models.get(model)?.tests[basis][side] ?? 0,
  }));
  const least = Math.min(COMMON.namedAt, Math.max(...sums.map(({ sum }) => sum)));
  return sums.flatMap(({ name, sum }) => (name !== '' && sum >= least ? name : []));
}

/** Call once for a task, with all its candidates. `steps` are those of the plan that asked them, if one did. */
export function watchBehaviour(
  watch: BehaviourWatch,
  task: Task,
  steps: readonly Step[],
): BehaviourAlarm | undefined {
  if (task.candidates.length > MOST_MODELS) return undefined;
  const now = ++watch.tasks;
  const workload = useItem(
    watch.workloads,
    task.workload ?? '',
    { now, limit: MAX_WORKLOADS + 1 },
    (use) => ({
      use,
      revision: 0,
      models: new Map<string, ModelInWorkload>(),
    }),
  );
  workload.revision += 1;
  let alarm: BehaviourAlarm | undefined;

  function test(
    model: string,
    basis: Behaviour,
    named: string[],
    find: (own: ModelInWorkload) => Finding,
  ): void {
    const overall = useItem(watch.models, model, { now, limit: MOST_MODELS }, (use) => ({
      use,
      tests: noTests(),
    }));
    let own = workload.models.get(model);
    if (!own) {
      for (const name of workload.models.keys())
        if (workload.models.size >= MOST_MODELS && !watch.models.has(name)) workload.models.delete(name);
      own = {
        agreement: [0, AGREEMENT.workloadVariance],
        confidence: [0, CONFIDENCE.workloadVariance],
        spread: CONFIDENCE.firstVariance,
        stated: CONFIDENCE.firstTasks,
        tests: noTests(),
      };
      workload.models.set(model, own);
    }
    const finding = find(own);
    for (const { tests } of [overall, own]) {
      addFinding(tests[basis], finding);
      const { fall, rise, usually, lately } = tests[basis];
      const [side, isLocal] = [fall > rise ? 'fall' : 'rise', tests === own.tests] as const;
      const needed = BEHAVIOUR_PARAMETERS[basis].alarmAt + (isLocal ? COMMON.localMargin : 0);
      if (alarm || Math.max(fall, rise) < needed) continue;
      const direction = (side === 'fall') === (basis === 'agreement') ? 'overconfident' : 'underconfident';
      const workloads = isLocal ? [task.workload ?? []].flat() : workloadsShowing(watch, model, basis, side);
      alarm = { basis, direction, models: named, workloads, isLocal, usually, lately };
    }
  }

  const compared = askedIn(task, steps, 2);
  if (compared.candidates.length > 1) {
    const { candidates } = compared;
    const { agreement } = companyOf(watch, compared);
    consensusOf(candidates).forEach((consensus, place) => {
      const { model } = candidates[place];
      // Of two that disagree, either may have changed.
      const named = candidates.length === 2 ? candidates.map((each) => each.model) : [model];
      if (consensus)
        test(model, 'agreement', named, (own) =>
          findAgreement(agreement[place * BANDS + consensus.band], own.agreement, consensus.agrees),
        );
    });
  }
  const first = askedIn(task, steps, 1);
  const terms = companyOf(watch, first).confidence;
  first.candidates.forEach(({ model, confidence }, place) => {
    if (confidence !== null)
      test(model, 'confidence', [model], (own) => findConfidence(terms[place], own, confidence));
  });
  if (alarm) forgetBehaviour(watch, alarm.models);
  return alarm;
}

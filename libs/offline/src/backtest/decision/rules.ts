// What a team would do without Calibrant. Each rule is chosen on the first part of a log, and scored on the rest.
import { likenessBetween, type LoggedTask } from '#core';
import { printable } from '#offline/report';

/** Agreement is tried among sets of up to so many of the most accurate models. */
const MOST_AGREEING = 4;
const MOST_MODELS = 10;
/** Under `--match text`, answers that share this much wording agree. */
const ALIKE = 0.5;

export interface RuleOutcome {
  /** Null if the rule hands the task to a person. */
  readonly accepted: { correct: boolean | null } | null;
  readonly cost: number;
}

export interface Rule {
  readonly kind: 'confidence' | 'agreement';
  readonly words: string;
  apply(task: LoggedTask): RuleOutcome;
}

const indexOf = ({ candidates }: LoggedTask, model: string): number =>
  candidates.findIndex((each) => each.model === model);

function byConfidence(model: string, least: number): Rule {
  return {
    kind: 'confidence',
    words: `ask ${printable(model)}, and accept ${least > 0 ? `at a confidence of ${least} or more` : 'every answer'}`,
    apply(task) {
      const index = indexOf(task, model);
      const isAccepted = index >= 0 && (task.candidates[index].confidence ?? 0) >= least;
      return { accepted: isAccepted ? { correct: task.grades[index] } : null, cost: task.costs![index] ?? 0 };
    },
  };
}

/** It asks in this order, and stops paying at the first dissent. */
function byAgreement(models: readonly string[]): Rule {
  return {
    kind: 'agreement',
    words: `ask ${models.map((model) => printable(model)).join(', then ')}, and accept if they agree`,
    apply(task) {
      const lead = indexOf(task, models[0]);
      let cost = 0;
      for (const index of models.map((model) => indexOf(task, model))) {
        const [own, first] = [task.candidates[index], task.candidates[lead]];
        cost += task.costs![index] ?? 0;
        if (!own?.answer || (own.answer !== first.answer && (likenessBetween(own, first) ?? 0) < ALIKE))
          return { accepted: null, cost };
      }
      return { accepted: { correct: task.grades[lead] }, cost };
    },
  };
}

function* setsOf(models: readonly string[], most: number): Generator<string[]> {
  for (const [index, model] of most > 0 ? models.entries() : []) {
    yield [model];
    for (const rest of setsOf(models.slice(index + 1), most - 1)) yield [model, ...rest];
  }
}

/** At most about a hundred, from the lowest. */
function thresholdsOf(confidences: readonly number[]): number[] {
  const sorted = confidences.toSorted((a, b) => a - b);
  return [...new Set([0, ...sorted.filter((_, index) => index % Math.ceil(sorted.length / 100) === 0)])];
}

function candidateRules(tasks: readonly LoggedTask[]): Rule[] {
  const records = new Map<string, { right: number; cost: number; confidences: number[] }>();
  for (const { candidates, grades, costs } of tasks)
    candidates.forEach(({ model, confidence }, index) => {
      const record = records.get(model) ?? { right: 0, cost: 0, confidences: [] };
      records.set(model, record);
      record.right += Number(grades[index]);
      record.cost += costs![index]!;
      if (confidence !== null) record.confidences.push(confidence);
    });
  const best = [...records].sort(([, a], [, b]) => b.right - a.right).slice(0, MOST_MODELS);
  const cheapestFirst = best.toSorted(([, a], [, b]) => a.cost - b.cost).map(([model]) => model);
  return [
    ...best.flatMap(([model, { confidences }]) =>
      thresholdsOf(confidences).map((least) => byConfidence(model, least)),
    ),
    ...[...setsOf(cheapestFirst, MOST_AGREEING)].filter(({ length }) => length > 1).map(byAgreement),
  ];
}

export interface RuleResult {
  kind: Rule['kind'];
  rule: string;
  acceptedShare: number;
  /** Null if it accepts nothing that is graded. */
  errorRate: number | null;
  cost: number;
}

function resultOf(rule: Rule, tasks: readonly LoggedTask[]): RuleResult {
  let [accepted, graded, wrong, cost] = [0, 0, 0, 0];
  for (const task of tasks) {
    const outcome = rule.apply(task);
    cost += outcome.cost;
    accepted += Number(outcome.accepted !== null);
    graded += Number(typeof outcome.accepted?.correct === 'boolean');
    wrong += Number(outcome.accepted?.correct === false);
  }
  return {
    kind: rule.kind,
    rule: rule.words,
    acceptedShare: accepted / tasks.length,
    errorRate: graded > 0 ? wrong / graded : null,
    cost: cost / tasks.length,
  };
}

/** Every call must have a cost. Returns the best rule of each kind, if any, for a budget and an error target. */
export function ruleFinder(
  first: readonly LoggedTask[],
  rest: readonly LoggedTask[],
): (budget: number | null, target: number) => RuleResult[] {
  const tried = candidateRules(first)
    .map((rule) => ({ ...resultOf(rule, first), tried: rule }))
    .sort((a, b) => b.acceptedShare - a.acceptedShare || a.cost - b.cost);
  return (budget, target) =>
    (['confidence', 'agreement'] as const).flatMap((wanted) => {
      const best = tried.find(
        ({ kind, errorRate, cost }) =>
          kind === wanted && (errorRate ?? 1) <= target && cost <= (budget ?? Infinity),
      );
      return best ? resultOf(best.tried, rest) : [];
    });
}

// A pool's work is easy, turns hard while its model stays as confident, and is easy again. The oracle knows which answers
// are right, and holds the gate to the bound that docs/error-target.md states.
import { seededRandom, simulate } from '#core';
import { lookUpReport } from '#tasks';
import { FoldedPool, NAME } from './folded-pool';
import {
  ADVISERS,
  BAD_REVIEWERS,
  CALLERS,
  FAIR_REVIEWERS,
  type Habits,
  LATEST_REVIEW,
  type Served,
  SKIPPED,
  Team,
} from './team';

const PHASES = { hardAt: 1000, easyAt: 2500 };
/** The gate has to be open again once it has had this many more grades. */
const GRADES_REMEMBERED = 800;
const REVIEW_RATE = 0.5;
const REVIEW_WITHIN_SECONDS = LATEST_REVIEW + 1;
/** Wrong answers beyond twice the target: those served before a review is due, and this many over the review rate. */
const BOUND_IN_REVIEWS = 50;
/** The gate must accept half of the last tasks of an easy phase. */
const LAST_TASKS = 400;

export interface GateScenario {
  seed: number;
  target: number;
  errorTargetScope: 'pool' | 'workload';
  /** The share of wrong answers while the work is hard. */
  hardErrors: number;
  /** While the work is easy. */
  usual: Habits;
  /** While it is hard. */
  worst: Habits;
  freezes: boolean;
}

export function gateScenarioOf(seed: number): GateScenario {
  const random = seededRandom(seed + 7919);
  const oneOf = <const Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)];
  const target = oneOf([0.05, 0.1]);
  const usual: Habits = { reviewers: oneOf(FAIR_REVIEWERS), callers: 'careful', hasAdvisers: random() < 0.3 };
  const worst = { ...usual, reviewers: oneOf([usual.reviewers, ...BAD_REVIEWERS]), callers: oneOf(CALLERS) };
  // Errors that go unreported pass for skipped reviews until they are about a fifth.
  const hardErrors = oneOf([0.45, 0.75, worst.reviewers === 'only-right' ? 0.45 : 3 * target]);
  return {
    seed,
    target,
    errorTargetScope: oneOf(['pool', 'pool', 'workload']),
    hardErrors,
    usual,
    worst,
    freezes: random() < 0.3,
  };
}

/** The most by which any stretch has more wrong answers accepted than this share of all that it accepts. */
function worstExcess(served: readonly Served[], share: number): number {
  let [excess, worst] = [0, 0];
  for (const { isAccepted, isRight } of served) {
    if (isAccepted) excess = Math.max(0, excess + Number(!isRight) - share);
    worst = Math.max(worst, excess);
  }
  return worst;
}

/** Returns the first promise that is broken. */
export function playGate(scenario: GateScenario): string | undefined {
  const { seed, target, errorTargetScope, hardErrors, usual, worst, freezes } = scenario;
  const pool = new FoldedPool({
    ...{
      maxErrorRate: target,
      errorTargetScope,
      reviewRate: REVIEW_RATE,
      reviewWithinSeconds: REVIEW_WITHIN_SECONDS,
    },
    ...{ confirmErrors: usual.reviewers === 'careless', graders: ADVISERS },
  });
  const team = new Team(pool, seed, usual);
  const served: Served[] = [];
  const isHard = (): boolean => served.length >= PHASES.hardAt && served.length < PHASES.easyAt;
  const tasks = simulate(seed, () => ({
    workload: served.length % 2 === 0 ? 'sums' : 'code',
    kind: 'choice',
    models: [
      { model: 'a', accuracy: 1 - (isHard() ? hardErrors : target / 4), confidence: 0.95, insight: 0.1 },
    ],
  }));
  const tasksPerGrade = (errorTargetScope === 'workload' ? 2 : 1) / (1 - SKIPPED);
  const endsAt = PHASES.easyAt + Math.ceil(GRADES_REMEMBERED * tasksPerGrade) + 2 * LAST_TASKS;
  let isWarned = false;
  while (served.length < endsAt) {
    if (freezes && served.length === PHASES.hardAt - 1) pool.configure({ frozen: true });
    team.habits = isHard() ? worst : usual;
    served.push(team.work(tasks.next().value, () => tasks.next().value));
    if (served.length % 100 !== 0) continue;
    const { gate, warnings } = pool.view();
    isWarned ||= served.length > PHASES.hardAt && warnings.length > 0;
    if (served.length <= PHASES.hardAt && gate!.status === 'unverified')
      return 'Reviews that are late, or skipped at random, do not shut the gate.';
  }

  const bound = REVIEW_WITHIN_SECONDS + BOUND_IN_REVIEWS / REVIEW_RATE;
  const held =
    errorTargetScope === 'pool'
      ? [served]
      : ['sums', 'code'].map((name) => served.filter(({ workload }) => workload === name));
  const excess = Math.max(...held.map((each) => worstExcess(each, 2 * target)));
  if (excess > bound)
    return `Few wrong answers get through: ${Math.round(excess)} did, against a bound of ${bound}.`;
  for (const end of [PHASES.hardAt, endsAt]) {
    const accepted = served.slice(end - LAST_TASKS, end).filter(({ isAccepted }) => isAccepted).length;
    if (accepted < LAST_TASKS / 2)
      return `The gate opens on easy work: it accepted ${accepted} of the ${LAST_TASKS} tasks up to ${end}.`;
  }
  // Other callers have answers accepted that the oracle does not keep, or that the pool takes for retries.
  const { accepted } = pool.ask((view) => lookUpReport(view, NAME, {}))!;
  const isCountable = worst.callers === 'careful' || worst.callers === 'asking-again';
  if (isCountable && accepted !== served.filter(({ isAccepted }) => isAccepted).length)
    return `The report counts what was accepted: it says ${accepted}.`;
  return isWarned ? undefined : 'The owner is warned of hard work.';
}

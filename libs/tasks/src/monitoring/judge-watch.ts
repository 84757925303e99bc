// An advisory grader may be lenient, but when it suddenly fails far more of the accepted answers, something has changed.
import type { JudgeWatch } from '../storage/graders';

/** Its usual rate of failures spans this many verdicts, and is used once it has had `FEWEST_VERDICTS`. */
const USUAL_VERDICTS = 2000;
const FEWEST_VERDICTS = 100;
/** The CUSUM looks for the odds of a failure to rise by this factor, and the rate by at least this much. */
const ODDS_FACTOR = 2.5;
const LEAST_RISE = 0.1;
/** In log likelihood ratio. On steady traffic it is reached about once in a million verdicts. */
const ALARM_AT = 11;
/** Its coverage is taken over about this many selections. */
const COVERAGE_SPAN = 200;

/** Returns whether the verdict raises an alarm. One that grades under half of the accepted answers raises none. */
export function watchJudge(
  watch: JudgeWatch,
  correct: boolean,
  { selections, acceptedShare }: { selections: number; acceptedShare: number },
): boolean {
  watch.covered = watch.covered * Math.exp((watch.at - selections) / COVERAGE_SPAN) + 1;
  watch.at = selections;
  const usual = (watch.failRate * watch.seen + 1) / (watch.seen + 2);
  const raised = Math.max(usual + LEAST_RISE, (ODDS_FACTOR * usual) / (1 + (ODDS_FACTOR - 1) * usual));
  if (watch.seen >= FEWEST_VERDICTS && raised < 1)
    watch.sum = Math.max(0, watch.sum + Math.log(correct ? (1 - raised) / (1 - usual) : raised / usual));
  watch.seen = Math.min(USUAL_VERDICTS, watch.seen + 1);
  watch.failRate += (Number(!correct) - watch.failRate) / watch.seen;
  if (watch.sum < ALARM_AT) return false;
  // The reviewers decide whether the change matters. Either way, its rate from here on is its usual one.
  [watch.sum, watch.seen] = [0, 0];
  return watch.covered >= (COVERAGE_SPAN * acceptedShare) / 2;
}

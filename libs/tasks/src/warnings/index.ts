// Everything about a pool that needs its owner. The look-up, the console and the alerts all come from here.
import type { Pool } from '../storage/pool';
import { ANSWER_WARNINGS } from './answers';
import { CALLER_WARNINGS } from './callers';
import { COST_WARNINGS } from './costs';
import { GATE_WARNINGS } from './gate';
import { GRADER_WARNINGS } from './graders';
import { MODEL_WARNINGS } from './models';

/** By the code that the metric and the runbook know it by. `now` is the ledger's time. */
const CHECKS: Record<string, (pool: Pool, now: number) => string[]> = {
  ...ANSWER_WARNINGS,
  ...GATE_WARNINGS,
  ...MODEL_WARNINGS,
  ...GRADER_WARNINGS,
  ...COST_WARNINGS,
  ...CALLER_WARNINGS,
};

export const WARNING_CODES = Object.keys(CHECKS);

export interface Warning {
  code: string;
  text: string;
}

export function warningsOf(pool: Pool, now: number): Warning[] {
  return WARNING_CODES.flatMap((code) => CHECKS[code](pool, now).map((text) => ({ code, text })));
}

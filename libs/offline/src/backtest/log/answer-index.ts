// Numbers a log's answers, and finds those that only the rule `value` would take for equal.
import { createHash } from 'node:crypto';
import { comparableAnswer, type MatchRule } from '#client/equal-answers';
import { type Log, NONE } from './log';
import { NameIndex } from './name-index';

/** Longer answers are held as digests: a million essays would not fit in memory. */
const LONGEST_KEPT_ANSWER = 44;
const LONGEST_REMEMBERED_SPELLING = 5;

/** 53 bits of two multiplicative hashes. It is compared only within a task. */
function fingerprint(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x9e3779b1);
  }
  return (high >>> 11) * 0x1_0000_0000 + (low >>> 0);
}

export const spellingOf = (answer: string): number =>
  fingerprint(comparableAnswer(answer, 'exact') ?? '') | 0;

export class AnswerIndex {
  private readonly answers = new NameIndex();
  /** Most answers are a few short spellings, which need normalising only once. */
  private readonly spellings = new Map<string, number>();
  /** By answer, fingerprints under `value`, and under the rule in use where answers are kept as written. */
  private readonly byValue: number[] = [];
  private readonly byRule: number[] = [];

  constructor(
    private readonly match: MatchRule,
    private readonly verbatim: boolean,
  ) {}

  get list(): readonly string[] {
    return this.answers.list;
  }

  indexOf(answer: string): number {
    if (answer.length > LONGEST_REMEMBERED_SPELLING) return this.lookUp(answer);
    let index = this.spellings.get(answer);
    if (index === undefined) this.spellings.set(answer, (index = this.lookUp(answer)));
    return index;
  }

  private lookUp(answer: string): number {
    const text = this.verbatim ? answer || null : comparableAnswer(answer, this.match);
    if (text === null) return NONE;
    const isKept = this.verbatim || text.length < LONGEST_KEPT_ANSWER;
    const index = this.answers.indexOf(isKept ? text : createHash('sha256').update(text).digest('base64'));
    if (this.match !== 'value' && index === this.byValue.length) {
      const value = comparableAnswer(answer, 'value');
      this.byValue.push(value === null ? NaN : fingerprint(value));
      if (this.verbatim) this.byRule.push(fingerprint(comparableAnswer(answer, this.match) ?? ''));
    }
    return index;
  }

  /** The tasks that have answers which the rule in use keeps apart, and `value` would merge. */
  tasksSplitBySpelling({
    rows,
    predictions,
    taskStart,
  }: Pick<Log, 'rows' | 'predictions' | 'taskStart'>): number[] {
    const { byValue, byRule } = this;
    // Where no two of the log's answers have one value, no two of a task's have.
    const sorted = Float64Array.from(byValue).sort();
    if (!sorted.some((value, index) => value === sorted[index + 1])) return [];
    const tasks: number[] = [];
    const spellingOfValue = new Map<number, number>();
    for (let task = 0; task + 1 < taskStart.length; task++) {
      spellingOfValue.clear();
      for (let i = taskStart[task]; i < taskStart[task + 1]; i++) {
        const answer = rows.answer[predictions[i]];
        if (answer === NONE || Number.isNaN(byValue[answer])) continue;
        const spelling = this.verbatim ? byRule[answer] : answer;
        if ((spellingOfValue.get(byValue[answer]) ?? spelling) !== spelling) {
          tasks.push(task);
          break;
        }
        spellingOfValue.set(byValue[answer], spelling);
      }
    }
    return tasks;
  }
}

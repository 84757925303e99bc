// Simulated callers and graders with habits, good and bad. A task comes every second, and its truth is known.
import { type LoggedTask, seededRandom } from '#core';
import type { FoldedPool } from './folded-pool';

/** These must not shut the gate. */
export const FAIR_REVIEWERS = ['prompt', 'late', 'skipping', 'careless'] as const;
export const BAD_REVIEWERS = ['backlogged', 'absent', 'only-right', 'provisional'] as const;
export const CALLERS = [
  'careful',
  'restarting-ids',
  'asking-again',
  'selecting-twice',
  'without-ids',
] as const;

export interface Habits {
  reviewers: (typeof FAIR_REVIEWERS | typeof BAD_REVIEWERS)[number];
  callers: (typeof CALLERS)[number];
  /** A lenient judge grades everything at once, and half of the wrong answers that are accepted draw a complaint. */
  hasAdvisers?: boolean;
}

export const ADVISERS = { judge: { role: 'advisory' }, customer: { role: 'advisory' } } as const;
/** A late review, or a revision, comes up to this many tasks after its selection. */
export const LATEST_REVIEW = 100;
const IDS_IN_USE = 700;
export const SKIPPED = 0.15;
const MISTAKEN = 0.05;
const CAPACITY = 0.3;
const JUDGE_PASSES = { right: 0.95, wrong: 0.64 };

/** What a caller was given last for a task. */
export interface Served {
  workload: string | null;
  isAccepted: boolean;
  isRight: boolean;
}

export class Team {
  private tasks = 0;
  private readonly random: () => number;
  private readonly due = new Map<number, (() => void)[]>();
  private readonly backlog: (() => void)[] = [];
  private readonly truths = new Map<string, boolean>();

  constructor(
    private readonly pool: FoldedPool,
    private readonly seed: number,
    public habits: Habits,
  ) {
    this.random = seededRandom(seed);
  }

  /** `another` gives a further draw of the same work, for a caller that asks again. */
  work(task: LoggedTask, another: () => LoggedTask = () => task): Served {
    const { callers } = this.habits;
    const number = this.tasks++;
    this.pool.now += 1000;
    const id = `${this.seed}-${callers === 'restarting-ids' ? number % IDS_IN_USE : number}`;
    const taskId = callers === 'without-ids' && this.random() < 0.5 ? undefined : id;
    let served = this.select(taskId, task);
    if (callers === 'selecting-twice' || (callers === 'asking-again' && !served.isAccepted))
      served = this.select(taskId, { ...another(), workload: task.workload });
    if (taskId !== undefined) this.grade(taskId, served);
    for (const review of this.due.get(number) ?? []) review();
    this.due.delete(number);
    return served;
  }

  private select(
    taskId: string | undefined,
    { workload, candidates, grades }: LoggedTask,
  ): Served & { isMarked: boolean } {
    const sent = candidates.map(({ model, confidence, answer }) => ({ model, confidence, answer }));
    const { abstainedBecause, selected, review } = this.pool.select({ taskId, workload, candidates: sent });
    return {
      workload,
      isAccepted: abstainedBecause === null,
      isRight: grades[selected!] === true,
      isMarked: review,
    };
  }

  private grade(taskId: string, { isAccepted, isRight, isMarked }: Served & { isMarked: boolean }): void {
    const { pool, random } = this;
    if (this.habits.hasAdvisers) {
      pool.grade({ taskId, source: 'judge', correct: random() < JUDGE_PASSES[isRight ? 'right' : 'wrong'] });
      if (isAccepted && !isRight && random() < 0.5)
        pool.grade({ taskId, source: 'customer', correct: false });
    }
    if (isAccepted && !isMarked) return;
    const say =
      (correct: boolean, revision = 0) =>
      (): void =>
        pool.grade({ taskId, source: 'ann', correct, revision });
    switch (this.habits.reviewers) {
      case 'prompt':
        return say(isRight)();
      case 'late':
        return this.later(Math.floor(random() * LATEST_REVIEW), say(isRight));
      case 'skipping':
        return random() < SKIPPED ? undefined : say(isRight)();
      case 'careless':
        this.truths.set(taskId, isRight);
        say(isRight !== random() < MISTAKEN)();
        return this.giveSecondOpinions();
      case 'backlogged':
        this.backlog.push(say(isRight));
        return random() < CAPACITY ? this.backlog.shift()!() : undefined;
      case 'only-right':
        return isRight ? say(true)() : undefined;
      case 'provisional':
        say(true)();
        return this.later(LATEST_REVIEW, say(isRight, 1));
      case 'absent':
    }
  }

  private giveSecondOpinions(): void {
    for (const source of ['bob', 'cy']) {
      if (!this.pool.awaitsOpinions) return;
      const { taskId = '', reason } = this.pool.reviews({ reviewer: source, limit: 1 }).reviews.at(0) ?? {};
      if (reason === 'second-opinion')
        this.pool.grade({ taskId, source, correct: this.truths.get(taskId) !== this.random() < MISTAKEN });
    }
  }

  private later(tasks: number, review: () => void): void {
    const at = this.tasks - 1 + tasks;
    this.due.set(at, [...(this.due.get(at) ?? []), review]);
  }
}

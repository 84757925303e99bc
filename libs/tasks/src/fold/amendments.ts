// Learners cannot unlearn, so a rebuild shows them each grade's last revision in the place of its first, and hides
// the excluded graders.
import { type EventOf, poolKey } from '#formats';
import { noEventCounts } from '../event-context';
import { isGraded } from '../life/task';
import { Entries } from '../storage/entries';
import { KEYS, ownerOf } from '../storage/keys';
import { EntryMap } from '../storage/entry-map';
import { findTask, type Pool } from '../storage/pool';
import { PoolFailure } from '../storage/pool-failure';
import { taskCodec } from '../storage/task-codec';
import { evolve, type StoredEvent } from './evolve';
import { initialProgress, loadCatalogue, openPartition, type Partition, type Progress } from './partition';

type Graded = EventOf<'graded'>;
type Grade = Graded['grades'][number];
type Rebuild = Pick<EventOf<'rebuilt'>, 'amendedUntil' | 'exclusions'>;

/** By a grade's source and what it is about, its highest revision within one task. */
type Revisions = Map<string, { grade: Grade; digestKey?: string }>;

/** Rewrites an event as a rebuild sees it. */
export type Amend = <Stored extends StoredEvent>(stored: Stored) => Stored;

/** By `poolKey`, the ids of the tasks that have a revised grade. */
export type RevisedTasks = Map<string, Set<string>>;

/** The state that a rebuild starts from, where the ledger's oldest events are gone. */
interface Base {
  stored: Map<string, Buffer>;
  progress: Progress;
}

export function noteRevisions(revised: RevisedTasks, { event }: StoredEvent): void {
  if (event.type !== 'graded' || !event.grades.some(({ revision }) => revision)) return;
  const key = poolKey(event);
  revised.set(key, (revised.get(key) ?? new Set<string>()).add(event.taskId));
}

function subjectOf({ source = '', ofAnySource, model, correctAnswer }: Grade): string {
  return `${ofAnySource ? '\n' : source}\t${model ?? (correctAnswer ? '\nanswer' : '\nselection')}`;
}

/**
 * A task's id can be used again once its task has expired or its pool has been deleted, and a revision must not reach
 * the other task. Only the fold knows where one ends, so the pools that have revisions are first folded in memory.
 */
export class Amendments {
  /** The revised tasks that were learnt before the base, so that no revision can replace their grades. */
  readonly outOfReach: { pool: string; taskId: string }[] = [];
  private readonly store: EntryMap;
  private readonly partition: Partition;
  /** By task key, the task that has the id at this point. */
  private readonly current = new Map<string, { pool: Pool; sequence: number; revisions: Revisions }>();
  /** By the offset of an outcome, the revisions of its task. */
  private readonly revisionsAt = new Map<number, Revisions>();

  constructor(
    private readonly rebuild: Rebuild,
    private readonly revised: RevisedTasks,
    partitions: number,
    { stored, progress }: Base = { stored: new Map(), progress: initialProgress() },
  ) {
    const store = (this.store = new EntryMap(stored));
    const entries = new Entries();
    for (const pool of store.run(entries, loadCatalogue(entries)).pools) {
      if (!revised.has(pool)) progress.setAside.push({ pool, offset: 0, reason: 'It has no revision.' });
    }
    this.partition = store.run(entries, openPartition(entries, progress, partitions));
    for (const pool of this.partition.pools.values()) {
      for (const taskId of revised.get(pool.key)!) {
        const task = store.run(entries, findTask(pool, taskId));
        if (task && isGraded(task)) this.outOfReach.push({ pool: pool.key, taskId });
      }
    }
  }

  /** Whether a base has to hold this entry. */
  static needs(revised: RevisedTasks, key: string): boolean {
    return ownerOf(key) === '' || revised.has(ownerOf(key));
  }

  /** Call it with each of the partition's events before `amendedUntil`, in order, before the first `amend`. */
  trace(original: StoredEvent): void {
    const { partition, store } = this;
    const stored = this.withoutExcluded(original);
    const { event } = stored;
    const isWanted = 'pool' in event ? this.revised.has(poolKey(event)) : event.type !== 'unreadable';
    try {
      const seen: StoredEvent = isWanted ? stored : { ...stored, event: { type: 'clockTicked' } };
      store.run(partition.entries, evolve(partition, seen, noEventCounts()));
    } catch (error) {
      if (!(error instanceof PoolFailure)) throw error;
      partition.pools.delete(error.pool);
      partition.progress.setAside.push({ pool: error.pool, offset: stored.offset, reason: error.message });
    }
    if (event.type === 'graded' && event.grades.length > 0) this.noteOutcome(stored.offset, event);
    if (partition.entries.isDueForCommit) store.commit(partition.entries);
  }

  readonly amend: Amend = (original) => {
    const stored = this.withoutExcluded(original);
    const { offset, event } = stored;
    const revisions = this.revisionsAt.get(offset);
    if (event.type !== 'graded' || !revisions) return stored;
    const grades = event.grades.flatMap((grade) => {
      const final =
        revisions.get(subjectOf(grade)) ?? revisions.get(subjectOf({ ...grade, ofAnySource: true }));
      if (!final || (final.grade.revision ?? 0) <= (grade.revision ?? 0)) return [grade];
      // Under another key the revised answer would match nothing, and mark every prediction wrong.
      if (grade.correctAnswer && final.digestKey !== event.digestKey) return [];
      const { correct, correctAnswer, otherAnswers, wrongFields, rightFields } = final.grade;
      const correctFields = grade.correctFields?.map(
        (own) => final.grade.correctFields?.find(({ key }) => key === own.key) ?? own,
      );
      return [{ ...grade, correct, correctAnswer, otherAnswers, correctFields, wrongFields, rightFields }];
    });
    return { ...stored, event: { ...event, grades } };
  };

  private noteOutcome(offset: number, event: Graded): void {
    const pool = this.partition.pools.get(poolKey(event));
    if (!pool || !this.revised.get(pool.key)?.has(event.taskId)) return;
    const key = KEYS.task(pool.key, event.taskId);
    const sequence = pool.entries.find(key, taskCodec(pool.record.names))?.sequence;
    if (sequence === undefined) return;
    let task = this.current.get(key);
    if (task?.pool !== pool || task.sequence !== sequence) {
      this.current.set(key, (task = { pool, sequence, revisions: new Map() }));
    }
    this.revisionsAt.set(offset, task.revisions);
    for (const grade of event.grades) {
      if ((grade.revision ?? 0) <= (task.revisions.get(subjectOf(grade))?.grade.revision ?? 0)) continue;
      task.revisions.set(subjectOf(grade), { grade, digestKey: event.digestKey });
    }
  }

  private withoutExcluded<Stored extends StoredEvent>(stored: Stored): Stored {
    const { offset, at, event } = stored;
    const { amendedUntil, exclusions } = this.rebuild;
    if (event.type !== 'graded' || offset >= amendedUntil || exclusions.length === 0) return stored;
    const isExcluded = ({ source }: Grade): boolean =>
      exclusions.some(
        ({ tenant, grader, from, to }) =>
          tenant === event.tenant && (grader === source || grader === event.keyId) && from <= at && at < to,
      );
    return { ...stored, event: { ...event, grades: event.grades.filter((grade) => !isExcluded(grade)) } };
  }
}

// Pages of a pool's predictions with their grades, oldest first. A cursor holds the generation, then where the walk
// ends in each queue, then where it stands. So an export ends however fast tasks arrive, and gives no task twice.
import { Refusal, type TaskExport, type TaskExportQuery } from '#api';
import { poolKey, type PoolName } from '#formats';
import { gradesOf, isDirect, isOneSided, opinionsOf, selectedIndexOf } from '../life/grading';
import { load, type Step } from '../storage/entries';
import { KEYS } from '../storage/keys';
import { poolCodec } from '../storage/pool-record';
import type { Queued } from '../storage/queues';
import { drawOf, isGraded, partsOf, type Task } from '../life/task';
import type { StateView } from './look-ups';
import { setAsideOf } from './pool-view';
import { isoTime } from './wording';
import { answerGroups, likenessOf } from './task-view';
import { loadTasks, MOST_SLOTS_READ, walkSpan } from './task-pages';

/** A task joins one of these with its first prediction, and stays in its slot. */
const QUEUES = ['live', 'imported'] as const;
const TASKS_PER_PAGE = 256;

type Exported = TaskExport['tasks'][number];
type Row = Exported['predictions'][number];

const servedProbability = (task: Task): number | null =>
  task.gated?.probability ?? task.predictions[selectedIndexOf(task)]?.probability ?? null;

function rowsOf(task: Task): Row[] {
  const opinions = task.fields ? [] : opinionsOf(task);
  const grades = gradesOf(task, opinions);
  const isFair = !isOneSided(task);
  const groupOf = answerGroups();
  return task.predictions.map((prediction, index) => {
    const { model, confidence, signals = [], cost = null, answer } = prediction;
    const grade = grades[index];
    return {
      model,
      confidence,
      signals,
      cost,
      answerGroup: groupOf(prediction.isAbsent ? null : answer),
      likeness: likenessOf(prediction, task),
      // Whoever reads the log infers such a grade again, and must not take it for one that was given.
      correct: isFair && isDirect(grade) ? grade.correct : null,
      graders: opinions.flatMap(({ source, isAdvisory, grades: { [index]: own } }) =>
        source !== null && !isAdvisory && isDirect(own) && own.correct === grade?.correct ? source : [],
      ),
    };
  });
}

function addFields(rows: Row[], fields: readonly Task[]): void {
  for (const field of fields) {
    const { path, selection } = field;
    for (const { model, answerGroup, confidence, correct, graders } of rowsOf(field)) {
      const row = rows.find((each) => each.model === model);
      if (!row) continue;
      const isServed = selection?.model === model;
      const served = isServed
        ? {
            probability: servedProbability(field),
            threshold: selection.threshold,
            abstained: selection.abstained,
          }
        : null;
      (row.fields ??= []).push({
        path: path!,
        answerGroup,
        confidence,
        correct: isGraded(field) ? correct : null,
        served,
      });
      row.graders = [...new Set([...row.graders, ...graders])];
    }
  }
}

function exported({ taskId, at: predictedAt }: Queued, task: Task): Exported {
  const { selection } = task;
  const parts = partsOf(task);
  const predictions = rowsOf(task);
  addFields(predictions, task.fields ?? []);
  const probabilities = parts.flatMap((part) => servedProbability(part) ?? []);
  return {
    taskId,
    workload: task.workload,
    predictedAt: isoTime(predictedAt),
    selection: selection && {
      model: selection.model,
      probability: probabilities.length > 0 ? Math.min(...probabilities) : null,
      threshold: selection.threshold,
      abstained: selection.abstained,
      review: drawOf(task)?.review ?? false,
      reviewRate: drawOf(task)?.reviewRate ?? null,
    },
    predictions,
  };
}

export function* exportTasks(
  { entries, generation, progress, isBehind }: StateView,
  name: PoolName,
  { since, cursor }: TaskExportQuery,
): Step<TaskExport | undefined> {
  const key = poolKey(name);
  const heading = { degraded: isBehind, setAside: setAsideOf(progress, key) };
  if (heading.setAside) return { ...heading, tasks: [], expired: 0, nextCursor: null };
  yield* load(entries, [KEYS.pool(key)]);
  const record = entries.find(KEYS.pool(key), poolCodec);
  if (!record || record.isDormant) return undefined;

  const queues = QUEUES.map((queue) => record.queues[queue]);
  const [begunIn, ...slots] = cursor?.split('.').map(Number) ?? [
    generation,
    ...queues.map(({ next }) => next),
    ...queues.map(({ first }) => first),
  ];
  const [ends, boundaries] = [slots.slice(0, QUEUES.length), slots.slice(QUEUES.length)];
  if (boundaries.length !== QUEUES.length)
    throw new Refusal('invalid', 'cursor must come from a page of an export', { pointer: '/cursor' });
  if (begunIn !== generation || queues.some(({ next }, index) => next < ends[index])) {
    const detail = 'The pool has been rebuilt or deleted since the first page, or is being recovered.';
    throw new Refusal('invalid', detail, { pointer: '/cursor' });
  }

  const pool = { key, record, entries };
  const earliest = since === undefined ? -Infinity : Date.parse(since);
  const walk = { queues: QUEUES, isNewestFirst: false, ends, isWanted: ({ at }: Queued) => at >= earliest };
  let page = yield* walkSpan(pool, walk, boundaries, TASKS_PER_PAGE, TASKS_PER_PAGE);
  if (page.tasks.length === 0) page = yield* walkSpan(pool, walk, boundaries, 1, MOST_SLOTS_READ);
  const tasks = yield* loadTasks(pool, page.tasks);
  const passedOver = queues.map(({ first }, index) => Math.min(first, ends[index]) - boundaries[index]);
  return {
    ...heading,
    tasks: tasks.map((task, index) => exported(page.tasks[index], task)),
    expired: passedOver.reduce((sum, each) => sum + Math.max(0, each), 0),
    nextCursor: page.nextCursor && [generation, ...ends, page.nextCursor].join('.'),
  };
}

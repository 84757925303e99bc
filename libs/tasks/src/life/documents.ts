// A document's state machine. The document takes each event as any task does, and hands each field its part of it.
import { pathsAbove } from '#client/equal-answers';
import { leadAmong, type Paid, workloadOfField } from '#core';
import { LIMITS } from '#core/schema';
import { ABSENT_DIGESTS, type EventOf, fieldKey, type TaskEvent } from '#formats';
import { advance, record } from './advance';
import type { Fact, Facts, Surroundings } from './facts';
import { callsOf, settle } from './joining';
import { judgementOf, NO_JUDGEMENT } from './judgement';
import { addGrade, AMENDED, gradesIn, recordPredictions } from './recording';
import { isGraded, newTask, type StoredGrade, type Task } from './task';

type Answering = EventOf<'predicted' | 'selected'>;

/** A task that was served or graded whole stays whole. */
export function isDocument(task: Task, event: TaskEvent): boolean {
  return (
    task.fields !== undefined ||
    ('fields' in event && event.fields !== undefined && !task.selection && !isGraded(task))
  );
}

/** What a grade of the document says of one field, if anything. `keys` are those of all its fields. */
function gradeOfField(
  grade: StoredGrade,
  taskId: string,
  path: string,
  keys: ReadonlySet<string>,
): StoredGrade | undefined {
  const { correctFields, wrongFields, rightFields, ...plain } = grade;
  const key = fieldKey(taskId, path);
  if (grade.answer !== null) {
    const named = (each: string) => correctFields?.find((field) => field.key === fieldKey(taskId, each));
    const own = correctFields?.find((field) => field.key === key);
    const above = own
      ? undefined
      : pathsAbove(path)
          .map(named)
          .find((field) => field && !field.isBranch);
    const absent = grade.answer.slice(0, -ABSENT_DIGESTS[0]!.length) + ABSENT_DIGESTS[0];
    return (own ?? above) && { ...plain, answer: own ? own.answer : absent, otherAnswers: own?.otherAnswers };
  }
  // A mistyped path must not turn into "all are right".
  if (!wrongFields?.every((each) => keys.has(each))) return plain;
  const isWrong = wrongFields.includes(key);
  return isWrong || !rightFields || rightFields.includes(key)
    ? { ...plain, correct: !isWrong, wrongFields: [] }
    : undefined;
}

/** A model that gave an object and left the field out has said that it is absent. */
function eventOfField(task: Task, event: Answering, field: Task): Answering | undefined {
  const given = event.fields?.find(({ path }) => path === field.path);
  const workload = workloadOfField(task.workload, field.path!);
  const stated = event.type === 'selected' ? event.candidates : event.predictions;
  const values = stated.map(({ model, confidence, signals }, index) => {
    const value = given
      ? given.values[index]
      : event.fields?.[0].values[index] && { confidence, answer: ABSENT_DIGESTS };
    return value && { model, signals, ...value };
  });
  const present = values.filter((each) => each !== null && each !== undefined);
  const own = { workload, form: undefined, fields: undefined };
  if (event.type === 'predicted') return { ...event, ...own, predictions: present };
  const verdict = event.fields?.find(({ path }) => path === field.path);
  if (!verdict) return undefined;
  const { abstained, veto, threshold } = verdict;
  const selected = present.indexOf(values[verdict.selected]!);
  const candidates = present as EventOf<'selected'>['candidates'];
  return { ...event, ...own, cascade: undefined, candidates, selected, abstained, veto, threshold };
}

/** Returns the new fields. */
function* addFields(task: Task, event: Answering): Facts<Task[]> {
  const fields = (task.fields ??= []);
  const known = new Set(fields.map(({ path }) => path));
  const room = Math.min(LIMITS.fieldsPerTask, Math.floor(LIMITS.valuesPerTask / task.predictions.length));
  const wanted = (event.fields ?? []).filter(({ path }) => !known.has(path));
  const added = wanted
    .slice(0, Math.max(0, room - fields.length))
    .map(({ path }): Task => ({ ...newTask(task, task.openedAt, task.match), path }));
  if (fields.length === 0) added[leadAmong(event.taskId, added.length)].isLead = true;
  fields.push(...added);
  if (added.length < wanted.length) yield { type: 'dropped' };
  return added;
}

/** The calls are the document's, and the answers that the cascade and the drift test see are its lead field's. */
function paidByLead(lead: Task, fact: Paid): Fact {
  const own = fact.calls.candidates.map(
    (call) => lead.predictions.find(({ model }) => model === call.model) ?? { ...call, answer: null },
  );
  return {
    ...fact,
    calls: { ...fact.calls, workload: lead.workload, candidates: own },
    field: lead,
  } as Fact;
}

/** Passes on what a field says, as far as the document has not said it already. */
function* fromField(task: Task, field: Task, facts: Facts): Facts {
  const fields = task.fields!.length;
  for (const fact of facts) {
    const wasGraded = isGraded(task);
    if (isGraded(field))
      task.phase = task.fields!.some(({ phase }) => phase === 'unsettled') ? 'unsettled' : 'settled';
    if (fact.type === 'served') yield { ...fact, fields, field };
    else if (fact.type === 'graded')
      yield { ...fact, isFirst: !wasGraded, example: fact.example && { ...fact.example, fields }, field };
    else if (fact.type === 'settled')
      yield { ...fact, example: fact.example && { ...fact.example, fields }, field };
    else if (fact.type === 'reviewed' || fact.type === 'judged') yield { ...fact, field };
    else if (fact.type === 'paid' && fact.for === 'history' && field.isLead)
      yield paidByLead(field, { ...fact, calls: callsOf(task, task.predictions) });
    else if (fact.type !== 'repeated') yield AMENDED;
  }
}

export function* advanceDocument(
  task: Task,
  event: TaskEvent,
  pool: Surroundings,
  predecessor?: Task,
): Facts {
  const { settings } = pool.record;
  const { taskId } = event;
  const earlier = task.fields?.[0].predictions.map(({ model }) => model) ?? [];
  const payments: Paid[] = [];
  for (const fact of record(task, event, pool, predecessor)) {
    if (fact.type === 'paid') payments.push(fact);
    else yield fact.type === 'served' ? AMENDED : fact;
  }
  task.picks = [];
  const added = event.type === 'graded' ? [] : yield* addFields(task, event);
  const fields = task.fields!;
  const keys = new Set(task.grades.length > 0 ? fields.map(({ path }) => fieldKey(taskId, path!)) : []);
  const news = event.type === 'graded' ? gradesIn(task, event, pool) : [];

  function* recording(field: Task): Facts {
    const isNew = added.includes(field);
    if (isNew && earlier.length > 0 && event.type === 'predicted') {
      const predictions = task.predictions
        .filter(({ model }) => earlier.includes(model))
        .map(({ model, confidence, signals }) => ({ model, confidence, signals, answer: ABSENT_DIGESTS }));
      yield* recordPredictions(field, { ...event, workload: undefined, form: undefined, predictions }, pool);
    }
    const own = event.type === 'graded' ? undefined : eventOfField(task, event, field);
    if (own) yield* record(field, own, pool);
    for (const grade of isNew ? task.grades : news) {
      const ofField = gradeOfField(grade, taskId, field.path!, keys);
      if (ofField) yield addGrade(field, ofField);
    }
  }

  const judgements = new Map(fields.map((field) => [field, judgementOf(field, settings)]));
  for (const field of fields) {
    for (const fact of fromField(task, field, advance(field, event, recording(field), pool))) {
      if (fact.type === 'judged') judgements.set(field, fact.now);
      if (fact.type !== 'reviewed') {
        yield fact;
        continue;
      }
      const verdicts = fields.flatMap((other) =>
        other !== field && other.selection?.isGradeCounted && !other.selection.abstained
          ? (judgements.get(other)!.verdict ?? [])
          : [],
      );
      yield {
        ...fact,
        siblings: { reviewed: verdicts.length, wrong: verdicts.filter((correct) => !correct).length },
      };
    }
  }
  const lead = fields.find(({ isLead }) => isLead)!;
  task.countedAfterDays = lead.countedAfterDays;
  for (const payment of payments) yield paidByLead(lead, payment);
  const needsOpinion = [...judgements.values()].some((each) => each.needsOpinion);
  if (needsOpinion !== (task.opinionSlot !== null))
    yield { type: 'judged', before: NO_JUDGEMENT, now: { ...NO_JUDGEMENT, needsOpinion } };
}

export function* settleDocument(task: Task, pool: Surroundings): Facts {
  for (const field of task.fields!)
    if (field.phase === 'unsettled') yield* fromField(task, field, settle(field, pool));
}

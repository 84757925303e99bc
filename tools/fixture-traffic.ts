// The simulated traffic behind the fixtures of a format. It has to give every kind of event and of stored entry.
import { setTimeout as sleep } from 'node:timers/promises';
import type { PoolView, SelectReply } from '#api';
import { simulateShifts, takeTasks } from '#core';

const SUPPORT_TASKS = takeTasks(simulateShifts(2), 120);
const TASKS = takeTasks(simulateShifts(1), 440).slice(380);
/** The longest that is allowed, so that the replies stay the same when the fixtures are opened later. */
const NEVER_OVERDUE = 400 * 86_400;
export const QUESTION = { pool: 'quiz', candidates: TASKS[0].candidates };

export type Call = (method: string, path: string, body?: unknown) => Promise<unknown>;

type Run = (...args: string[]) => Promise<void>;

const waiting =
  (call: Call): Call =>
  (method, path, body) =>
    call(method, `${path}${path.includes('?') ? '&' : '?'}wait=true`, body);

/** Under /v1/pools. */
export const LOOK_UPS = [
  ...['', '/quiz', '/code', '/support', '/quiz/history', '/code/tasks/open', '/code/tasks/waiting'],
  '/support/tasks?status=review',
  ...['/support/reviews', '/support/report', '/letters', '/letters/reviews?reviewer=cy', '/letters/report'],
  ...['/letters/tasks/letter-0', '/letters/tasks/letter-1', '/letters/tasks/letter-2', '/letters/tasks/case'],
  ...['/invoices', '/invoices/reviews', '/invoices/tasks/invoice-0', '/invoices/tasks/invoice-3'],
  ...TASKS.slice(10).map(({ taskId }) => `/quiz/tasks/${taskId}`),
  ...SUPPORT_TASKS.slice(-20).map(({ taskId }) => `/support/tasks/${taskId}`),
];

/** A pool with an error target, a budget, workloads, signals, JSON answers, an heir and an erased task. */
async function playSupport(call: Call): Promise<void> {
  const change = waiting(call);
  const pool = 'support';
  await change('PATCH', `/v1/pools/${pool}`, {
    match: 'value',
    maxErrorRate: 0.2,
    reviewWithinSeconds: NEVER_OVERDUE,
    reviewRate: 0.5,
    budget: 6,
    maxRounds: 3,
    models: { heir: { cost: 2, inheritFrom: SUPPORT_TASKS[0].candidates[0].model } },
  });
  for (const [index, { taskId, candidates: all, correctAnswer }] of SUPPORT_TASKS.entries()) {
    const replies = all.map(({ model, answer, confidence }, place) => ({
      model: index > 80 && place === 0 ? 'heir' : model,
      answer: { choice: answer },
      confidence: place === 1 ? null : confidence,
      signals: { judge: 5 * confidence },
      cost: 1 + place,
    }));
    const task = { pool, taskId, workload: index % 3 === 0 ? 'billing' : 'returns' };
    const asked: string[] = [];
    for (let next: string[] | undefined; next?.length !== 0; asked.push(...next)) {
      const candidates = replies.filter(({ model }) => asked.includes(model));
      const available = replies.map(({ model }) => model);
      ({ next } = (await call('POST', '/v1/select', { ...task, candidates, available })) as SelectReply);
    }
    if (index % 10 !== 9)
      await change('POST', '/v1/outcomes', {
        pool,
        taskId,
        correctAnswers: [{ choice: correctAnswer }, 'any'],
      });
  }
  await change('DELETE', `/v1/pools/${pool}/tasks/${SUPPORT_TASKS[50].taskId}`);

  // One model of several, so the task waits until the calibrator marks the time.
  const lone = { pool, taskId: 'lone', model: 'heir' };
  await change('POST', '/v1/predictions', { ...lone, confidence: 0.6 });
  await change('POST', '/v1/outcomes', { ...lone, correct: true });
  while (((await call('GET', `/v1/pools/${pool}`)) as PoolView).counts.unsettledTasks > 0) await sleep(200);
}

/** Sentences, with graders that differ, a workload that has its own target, and callers' mistakes. */
async function playLetters(call: Call): Promise<void> {
  const change = waiting(call);
  const pool = 'letters';
  await change('PATCH', `/v1/pools/${pool}`, {
    match: 'text',
    maxErrorRate: 0.3,
    reviewRate: 1,
    reviewWithinSeconds: NEVER_OVERDUE,
    confirmErrors: true,
    taskUrl: 'https://example.com/{taskId}',
    workloads: { refunds: { maxErrorRate: 0.25 } },
    graders: { judge: { role: 'advisory' } },
  });
  const sentences = [
    'The refund will reach you on Monday.',
    'On Monday the refund will reach you.',
    'No refund is due.',
  ];
  const candidates = sentences.map((answer, place) => ({
    model: `writer-${place}`,
    answer,
    confidence: 0.9 - 0.1 * place,
  }));
  for (let index = 0; index < 30; index++) {
    const task = { pool, taskId: `letter-${index}` };
    await call('POST', '/v1/select', {
      ...task,
      workload: index % 2 === 0 ? 'refunds' : 'thanks',
      candidates,
    });
    await change('POST', '/v1/outcomes', [
      { ...task, source: 'judge', correct: true },
      { ...task, source: 'ann', correct: index > 2 },
      ...(index === 1 ? [{ ...task, source: 'bo', correct: false }] : []),
    ]);
  }
  await change('POST', '/v1/outcomes', {
    pool,
    taskId: 'letter-2',
    source: 'ann',
    correct: true,
    revision: 1,
  });
  await change('POST', '/v1/predictions', { pool, taskId: 'letter-0', model: 'writer-0', cost: 3 });
  await call('POST', '/v1/select', { pool, taskId: 'letter-9', candidates: candidates.slice(2) });
  await call('POST', '/v1/select', { pool, candidates });
  const cased = ['return x', 'return X'].map((answer, place) => ({
    pool,
    taskId: 'case',
    model: `writer-${place}`,
    answer,
  }));
  await change('POST', '/v1/predictions', cased);
  await change(
    'POST',
    '/v1/outcomes',
    cased.map(({ answer, ...task }) => ({ ...task, correct: answer === 'return x' })),
  );
}

/** Objects, taken field by field. */
async function playInvoices(call: Call): Promise<void> {
  const change = waiting(call);
  const pool = 'invoices';
  await change('PATCH', `/v1/pools/${pool}`, {
    byField: true,
    reviewWithinSeconds: NEVER_OVERDUE,
    maxErrorRate: 0.3,
    reviewRate: 0.5,
  });
  for (let index = 0; index < 20; index++) {
    const task = { pool, taskId: `invoice-${index}` };
    const candidates = [0, 1, 2].map((place) => ({
      model: `reader-${place}`,
      answer: {
        to: { city: 'Paris' },
        total: index + Number(place === 2),
        vat: place === 1 ? 'made up' : null,
      },
      fieldConfidences: { total: 0.9 - 0.2 * place },
    }));
    await call('POST', '/v1/select', { ...task, candidates });
    const grades = [{ wrongFields: ['total'] }, { correctAnswer: { total: index } }, { correct: true }];
    if (index % 4 < 3) await change('POST', '/v1/outcomes', { ...task, ...grades[index % 4] });
  }
}

async function playQuiz(call: Call, run: Run): Promise<void> {
  const change = waiting(call);
  await change('PATCH', '/v1/pools/quiz', { window: 40, maxTasks: 50, minProbability: 0.5 });
  await change('PATCH', '/v1/pools/code', { method: 'margin', match: 'exact' });
  for (const [index, { taskId, workload, candidates, grades, correctAnswer }] of TASKS.entries()) {
    const task = { pool: 'quiz', taskId };
    const query = index < 10 ? '?import=true' : '';
    if (index % 2 === 1) await call('POST', '/v1/select', { ...task, workload, candidates });
    else
      await change(
        'POST',
        `/v1/predictions${query}`,
        candidates.map((each) => ({ ...task, ...each, workload })),
      );
    const byModel = candidates.map(({ model }, place) => ({
      ...task,
      model,
      correct: grades[place],
      source: 'judge',
    }));
    const outcomes = [
      byModel,
      { ...task, correctAnswer },
      byModel,
      { ...task, correct: true, source: 'rogue' },
    ];
    await change('POST', `/v1/outcomes${query}`, outcomes[index % 4]);
    if (index === 20) await change('POST', '/v1/pools/quiz/models/sim-small/reset');
    if (index === 30)
      await change('POST', '/v1/outcomes', { ...byModel[0], correct: !grades[0], revision: 1 });
    if (index === 40) await run('rebuild', '--exclude', 'rogue');
  }
  await change('DELETE', '/v1/pools/quiz/models/sim-tiny');
  const open = { pool: 'code', taskId: 'open', model: 'org/é@1' };
  for (const answer of ['X = 1', 'x = 1'])
    await change('POST', '/v1/predictions', { ...open, confidence: 0.75, answer });
  await change('POST', '/v1/outcomes', { ...open, taskId: 'waiting', correct: false });
  await change('PATCH', '/v1/pools/gone', { frozen: true, maxErrorRate: 0.1, reviewRate: 0.1 });
  await change('DELETE', '/v1/pools/gone');
}

export async function play(call: Call, run: Run): Promise<void> {
  await waiting(call)('PATCH', '/v1/pools/erased', { frozen: true });
  await run('erase', '--tenant', 'default', '--pool', 'erased');
  await run('erase', '--tenant', 'former');
  await playSupport(call);
  await playLetters(call);
  await playInvoices(call);
  await playQuiz(call, run);
}

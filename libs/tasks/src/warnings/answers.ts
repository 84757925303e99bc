import { type FormFault, formFaults } from '#core';
import type { Pool } from '../storage/pool';

const SEVERAL = 10;

const ADVICE: Record<FormFault, string> = {
  'sentences-never-agree':
    'The answers are long and hardly ever equal, so no model supports another. Set match to "text", in the pool and in any client that sends digests.',
  'objects-never-agree':
    'The answers are objects and hardly ever equal, so no model supports another. Set byField.',
  'sentences-never-correct':
    'The answers are long and hardly ever equal the correctAnswer, which cannot tell a right one in other words from a wrong one. Grade them with correct: true or false.',
  'objects-never-correct':
    'The answers are objects and hardly ever equal the whole correctAnswer, so nearly all count as wrong. Set byField.',
  'not-compared':
    "A task's answers arrive apart, and no text is stored, so they cannot be compared as text. Send them in one request, or through select.",
  'never-alike':
    'No two answers share any wording. If a client sends digests, set its match to "text", so that it compares them itself.',
  'no-objects':
    'The pool has byField, and most replies are no objects, so they count as no answer. Send parsed objects, and set byField in any client that sends digests.',
};

const ONE_SIDED =
  'Under match "text" a correctAnswer cannot show that an answer is wrong, so by itself it teaches nothing and closes no review. Grade with correct: true or false.';

export function adviceOnAnswers({ record: { forms, settings } }: Pool): string[] {
  const faults = formFaults(forms, settings);
  const isOneSided = settings.match === 'text' && forms.checked >= Math.max(SEVERAL, forms.tasks / 20);
  const advice = faults.map((fault) => ADVICE[fault]);
  return isOneSided && !faults.includes('sentences-never-correct') ? [...advice, ONE_SIDED] : advice;
}

export const ANSWER_WARNINGS = { 'answers-not-comparable': adviceOnAnswers };

// What a pool's rules ask of a prediction or an outcome before it becomes an event.
import { type Answer, isDocument } from '#client/equal-answers';
import { faultOfDocuments } from '#core';
import type { AnswerRules } from './from-requests';

export interface Sent {
  pool: string;
  taskId: string;
  answer?: Answer | null;
  correctAnswer?: Answer;
  correctAnswers?: Answer[];
}

const ANSWER_FIELDS = ['answer', 'correctAnswer', 'correctAnswers'] as const;

/** A number or a single short word is taken in alike under every rule, which spares most pools a look at the store. */
export const mayDependOnRules = ({ answer, correctAnswer, correctAnswers }: Sent): boolean =>
  typeof answer === 'string'
    ? !/^\w{0,16}$/.test(answer)
    : [answer, correctAnswer, ...(correctAnswers ?? [])].some(isDocument);

export function faultUnder(
  rules: AnswerRules | undefined,
  item: Sent,
): [field: string, fault: string | undefined] {
  const field = ANSWER_FIELDS.find((each) => item[each] !== undefined) ?? 'answer';
  return [field, rules?.byField ? faultOfDocuments(item.correctAnswers ?? [item[field]]) : undefined];
}

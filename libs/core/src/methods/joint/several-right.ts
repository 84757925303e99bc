// The scorer for tasks where different answers can be right at once: a logistic for each answer.
import { type AnswerGrades, countKnown, evidenceOfEach } from './answer-grades';
import type { AnswerFeatures, TaskFeatures } from './features';
import { type Filter, observe, zeroedGradient } from './filter';
import { sigmoid } from './logistic';
import type { JointParameters } from './parameters';
import { addGradient, scoreOf, workloadGradient } from './score';
import { sumOf } from './sparse-weight';

export function severalRightChance(
  { severalRight }: JointParameters,
  weights: Float64Array,
  task: TaskFeatures,
  answer: AnswerFeatures,
): number {
  return sigmoid(scoreOf(severalRight, weights, task, answer) + sumOf(answer.support));
}

export function learnSeveralRight(
  parameters: JointParameters,
  filter: Filter,
  task: TaskFeatures,
  answerGrades: AnswerGrades,
  weight: number,
): void {
  const layout = parameters.severalRight;
  const evidence = weight * evidenceOfEach(parameters, countKnown(answerGrades));
  for (let i = 0; i < answerGrades.length; i++) {
    const grade = answerGrades[i];
    if (!grade?.fresh) continue;
    const gradient = zeroedGradient(filter);
    addGradient(layout, gradient, task, task.answers[i], 1);
    const score = scoreOf(layout, filter.mean, task, task.answers[i]) + sumOf(task.answers[i].support);
    const sparse = workloadGradient(
      layout,
      task,
      answerGrades.map((_, other) => Number(other === i)),
    );
    sparse.push(...task.answers[i].support);
    observe(filter, layout, gradient, score, grade.outcome, evidence, sparse);
  }
}

// Grades the rows of one file: by its column of grades, by its correct answers, or by a file of grades.
import type { MatchRule } from '#client/equal-answers';
import { isMissing, type Origin } from '#offline/files';
import { counted } from '#offline/report';
import { type Cells, detailsOf } from './answer-details';
import { gradeOf, isUngraded, notAGrade } from './cells';
import { columnFlag, type Layout, simplified } from './columns';
import { WARNING } from './doubts';
import { GoldGrader } from './gold';
import type { GradeJoin } from './grade-sheet';
import { type AnswerDetails, NOT_GRADED, WRONG } from './log';

export interface GradingOptions {
  match?: MatchRule;
  /** The answers are objects, and each field is a task. */
  byField?: boolean;
  /** Keeps each answer as written, for sending on. Such a log is not for replaying. */
  verbatimAnswers?: boolean;
  /** Values that mean "no grade". */
  ungraded?: readonly string[];
}

/** What the graders of one log's files have in common. */
export interface Grading {
  /** By task, the start of the first correct answer that was given for it. */
  golds: string[];
  /** By row. Undefined where only the answers' equality matters. */
  details: AnswerDetails[] | undefined;
  /** Where some of the files hold only grades. */
  join: GradeJoin | undefined;
}

interface Prediction {
  task: number;
  taskId: string;
  model: string;
  answer: string;
}

const CANNOT_GRADE_TEXT =
  'under --match text a correct answer cannot show that an answer in other words is wrong. Add a column "correct" with a grade for each answer.';
const COMPARED_GOLD_LENGTH = 12;
const NAMES_AN_ERROR = /^(?:api|call)?(?:error|exception)(?:message|msg)?$/;

export class RowGrader {
  private readonly byGold: GoldGrader;
  private readonly otherGolds = { count: 0, firstLine: 0 };
  private gradeHeader = '';
  private errorColumn = -1;
  private hasGrades = false;

  constructor(
    private readonly origin: Origin,
    private readonly shared: Grading,
    private readonly options: GradingOptions,
  ) {
    this.byGold = new GoldGrader(origin, options.match ?? 'normalized');
  }

  /** Returns why these columns cannot be graded under the rule in use, if they cannot. */
  header(names: readonly string[], layout: Layout): string | undefined {
    const { byField, match, verbatimAnswers } = this.options;
    const hasGold = layout.correct_answer.length > 0;
    this.gradeHeader = names[layout.correct[0]];
    this.errorColumn = names.findIndex((name) => NAMES_AN_ERROR.test(simplified(name)));
    if (layout.field_grades.length > 0)
      return byField ? undefined : 'this log is graded by field. Say --by-field.';
    if (byField && !verbatimAnswers && !this.shared.join && !hasGold)
      return '--by-field needs the correct object, since a grade of the whole does not say which fields are wrong. Name it with --column correct_answer=NAME.';
    return match === 'text' && hasGold && (byField || layout.correct.length === 0)
      ? CANNOT_GRADE_TEXT
      : undefined;
  }

  /** By field, the grades are among the details. */
  grade(row: Cells, prediction: Prediction, line: number): number {
    const { origin, shared } = this;
    const { taskId, model, answer } = prediction;
    const { byField = false, match } = this.options;
    const hasAnswers = row.layout.answer.length > 0;
    let joinedGold: Cells['gold'];
    const joined = shared.join?.gradeOf(taskId, model, (given) => {
      if (!hasAnswers)
        throw origin.error(line, 'there is no answer column to compare with the correct answers.');
      if (match === 'text') throw origin.error(line, CANNOT_GRADE_TEXT);
      joinedGold = given;
      return byField ? NOT_GRADED : this.byGold.grade(model, answer, given.cell, given.nested, line);
    });
    const details = shared.details && detailsOf({ ...row, gold: joinedGold }, byField, origin, line);
    if (details) shared.details!.push(details);
    if (details?.correctAnswers ?? details?.fieldGrades) return NOT_GRADED;
    const isCompared = !byField && row.layout.correct.length === 0 && hasAnswers;
    const grade =
      joined ?? (isCompared ? this.compared(row, prediction, line) : this.written(row, answer, line));
    if (grade === NOT_GRADED) origin.tally('not graded', line);
    return grade;
  }

  private compared(
    { layout, cells, nested }: Cells,
    { task, model, answer }: Prediction,
    line: number,
  ): number {
    const gold = cells[layout.correct_answer[0]] ?? '';
    if (gold === '' || isUngraded(gold, this.options.ungraded)) return NOT_GRADED;
    const { golds } = this.shared;
    const start = gold.trim().slice(0, COMPARED_GOLD_LENGTH).toLowerCase();
    while (golds.length <= task) golds.push('');
    if ((golds[task] ||= start) !== start) {
      this.otherGolds.count += 1;
      this.otherGolds.firstLine ||= line;
    }
    return this.byGold.grade(model, answer, gold, nested?.[layout.correct_answer[0]], line);
  }

  private written({ layout, cells }: Cells, answer: string, line: number): number {
    const cell = cells[layout.correct[0]] ?? '';
    const grade = isUngraded(cell, this.options.ungraded) ? NOT_GRADED : gradeOf(cell);
    const hasAnswers = layout.answer.length > 0;
    if (grade === undefined) {
      const { gradeHeader: header, hasGrades } = this;
      const hasGold = layout.correct_answer.length > 0;
      throw this.origin.error(line, notAGrade(cell, { header, hasGrades, hasAnswers, hasGold }));
    }
    this.hasGrades ||= grade !== NOT_GRADED;
    if (grade !== WRONG) return grade;
    const error = cells[this.errorColumn] ?? '';
    if (hasAnswers ? answer.trim() === '' : !isMissing(error) && gradeOf(error) !== WRONG)
      this.origin.tally('graded wrong with no answer. If a call failed, leave its grade blank', line);
    return grade;
  }

  /** `taskHeader` is the column of the tasks' ids, as `--column` takes it. */
  warnings(taskHeader: string): string[] {
    const { count, firstLine } = this.otherGolds;
    if (count === 0) return this.byGold.warnings();
    const mixedUp =
      `${WARNING}${this.origin.name}: in ${counted(count, 'row')}, the correct answer differs from that in an earlier row ` +
      `of the task (first at ${this.origin.place(firstLine)}). If different questions share an id, ` +
      `join a column to it with ${columnFlag('task_id', `NAME+${taskHeader}`)}.`;
    return [...this.byGold.warnings(), mixedUp];
  }
}

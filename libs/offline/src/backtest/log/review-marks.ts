// An export says which tasks were in the review sample. Its other grades are mostly of abstentions, and so of the hardest tasks.
import { drawFor } from '#core';
import { gradeOf } from './cells';
import { RIGHT } from './log';

export class ReviewMarks {
  private readonly byTask = new Map<number, { isMarked: boolean; rate: number }>();
  private columns = { mark: -1, rate: -1 };

  header(names: readonly string[]): void {
    this.columns = { mark: names.indexOf('review'), rate: names.indexOf('review_rate') };
  }

  row(task: number, cells: readonly string[]): void {
    const { mark, rate: column } = this.columns;
    if (mark < 0 || column < 0) return;
    // A spreadsheet may have saved it with a decimal comma.
    const rate = Number(cells[column].replace(',', '.'));
    if (rate > 0 && rate <= 1) this.byTask.set(task, { isMarked: gradeOf(cells[mark]) === RIGHT, rate });
  }

  /**
   * By task, 1 for those that make a sample in which every task had the same chance. The sample at a lower rate is a part
   * of that at a higher one, so the lowest rate serves for all. Null if every task is in it.
   */
  fairSample(taskIds: readonly string[]): Uint8Array | null {
    let lowest = 1;
    for (const { rate } of this.byTask.values()) lowest = Math.min(lowest, rate);
    if (lowest === 1) return null;
    return Uint8Array.from(taskIds, (taskId, task) => {
      const { isMarked = true, rate = 1 } = this.byTask.get(task) ?? {};
      return Number(isMarked && (rate === lowest || drawFor('review', taskId) < lowest));
    });
  }
}

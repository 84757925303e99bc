/** Watches the `id` beside a column such as `question`. It may number the rows, or tell apart tasks that read alike. */
export class RivalId {
  header = '';
  private readonly taskOfId = new Map<string, number>();
  private readonly idOfTask: string[] = [];
  private readonly models = new Set<string>();
  private readonly seen = { splitsTask: false, spansTasks: false, isShared: false };

  add(id: string, task: number, model: string): void {
    const { seen } = this;
    const earlier = this.taskOfId.get(id);
    this.taskOfId.set(id, task);
    this.models.add(model);
    seen.splitsTask ||= (this.idOfTask[task] ??= id) !== id;
    seen.spansTasks ||= id === '' || (earlier ?? task) !== task;
    seen.isShared ||= earlier === task;
  }

  get namesTheTasks(): boolean {
    const { splitsTask, spansTasks, isShared } = this.seen;
    return splitsTask && !spansTasks && (isShared || this.models.size === 1);
  }
}

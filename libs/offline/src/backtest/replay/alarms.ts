// The drift alarms that the service would have raised, from the very grades that a replay reveals.
import {
  type BehaviourAlarm,
  type DriftAlarm as RaisedAlarm,
  monitorDrift,
  newDriftDetector,
  type TrainingExample,
} from '#core';
import type { Stream } from './stream';

export interface DriftAlarm extends RaisedAlarm {
  /** How many tasks had been graded by then, this one included. */
  gradedTasks: number;
  /** The task whose grades raised it, and its place in the log, from 1. */
  taskId: string;
  task: number;
  workload: string | null;
  basis: 'grades' | BehaviourAlarm['basis'];
}

export class AlarmWatch {
  readonly alarms: DriftAlarm[] = [];
  private readonly detector = newDriftDetector();
  private readonly alarmsInHistory: DriftAlarm[] = [];

  constructor(private readonly stream: Stream) {}

  see(task: number, example: TrainingExample): void {
    const { detector } = this;
    const { log, history } = this.stream;
    // History sets the detector's reference, but pages nobody.
    const alarms = task < history ? this.alarmsInHistory : this.alarms;
    const raise = (alarm: RaisedAlarm): void => {
      const { workload } = example;
      alarms.push({
        gradedTasks: detector.tasks,
        taskId: log.taskIds[task],
        task: task + 1,
        workload,
        basis: 'grades',
        ...alarm,
      });
    };
    monitorDrift(
      { detector, alarms: () => alarms.filter(({ basis }) => basis === 'grades'), raise },
      task,
      example,
    );
  }

  add(task: number, { basis, direction, models, workloads }: BehaviourAlarm): void {
    const { taskIds, taskWorkload, workloads: names } = this.stream.log;
    const place = { taskId: taskIds[task], task: task + 1, workload: names[taskWorkload[task]] ?? null };
    this.alarms.push({
      gradedTasks: this.detector.tasks,
      ...place,
      basis,
      scope: 'model',
      direction,
      models,
      workloads,
    });
  }
}

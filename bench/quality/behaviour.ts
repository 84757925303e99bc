// Alarms with no grades: how soon a failing model is named, how often one is named wrongly, and what the gate gains.
import {
  initialCascade,
  joint,
  type LoggedTask,
  newBehaviourWatch,
  replay,
  revealReviewed,
  seededRandom,
  watchBehaviour,
} from '#core';
import { atLeast, atMost, type Check, type Findings, mean, seeds } from './findings';
import { bestModelOf, keeping, type Logs, mixed, type StreamName, tasksIn } from './streams';

const FAILS_AT = 1000;
const NAMED_WITHIN = 300;
const STEADY_TASKS = 100_000;
const STREAMS: StreamName[] = ['spread', 'equals', 'one-strong', 'frontier', 'signals'];

/** From `FAILS_AT` on, a third of the model's answers are one of nine wrong ones. It stays as confident. */
function failing(tasks: readonly LoggedTask[], model: string, seed: number): LoggedTask[] {
  const random = seededRandom(seed);
  return tasks.map((task, index) => {
    const place = task.candidates.findIndex((each) => each.model === model);
    if (index < FAILS_AT || place < 0 || random() >= 1 / 3) return task;
    const wrong = [
      ...new Set(task.candidates.flatMap(({ answer }, other) => (task.grades[other] ? [] : answer))),
    ];
    const answer = wrong[Math.floor(9 * random())] ?? 'another wrong answer';
    return {
      ...task,
      candidates: task.candidates.with(place, { ...task.candidates[place], answer }),
      grades: task.grades.with(place, false),
    };
  });
}

/** How many of its tasks it takes until an alarm names the model. */
function delayOf(tasks: readonly LoggedTask[], model: string): number {
  const watch = newBehaviourWatch();
  let shared = 0;
  for (const [index, task] of tasks.entries()) {
    shared += Number(index >= FAILS_AT && task.candidates.some((each) => each.model === model));
    if (watchBehaviour(watch, task, [])?.models.includes(model) && index >= FAILS_AT) return shared;
  }
  return Infinity;
}

const modelsIn = (tasks: readonly LoggedTask[]): string[] => [
  ...new Set(tasks.flatMap(({ candidates }) => candidates.map(({ model }) => model))),
];

const only = (task: LoggedTask, models: readonly string[]): LoggedTask =>
  keeping(
    task,
    task.candidates.flatMap(({ model }, index) => (models.includes(model) ? index : [])),
  );

/** Ways to vary traffic in which no model changes. Each gives one pass through a log. */
const STEADY: Record<string, (tasks: LoggedTask[], seed: number) => LoggedTask[]> = {
  Shuffled: mixed,
  'A new mix': (tasks, seed) => {
    const order = [...new Set(mixed(tasks, seed).map(({ workload }) => workload))];
    return mixed(tasks, seed).sort((a, b) => order.indexOf(a.workload) - order.indexOf(b.workload));
  },
  'Other models asked': (tasks, seed) => {
    const random = seededRandom(seed);
    const asked = modelsIn(tasks).filter((_, place) => place === 0 || random() < 0.5);
    return mixed(tasks, seed).map((task) => only(task, asked));
  },
};

function falseAlarmsIn(tasks: LoggedTask[], pass: (typeof STEADY)[string]): number {
  const watch = newBehaviourWatch();
  let alarms = 0;
  for (let seed = 1; watch.tasks < STEADY_TASKS; seed++)
    for (const task of pass(tasks, seed)) alarms += Number(watchBehaviour(watch, task, []) !== undefined);
  return (alarms * 50_000) / watch.tasks;
}

function falseAlarmsInCascade(tasks: LoggedTask[], budget: number): number {
  let alarms = 0;
  const passes = seeds(10).flatMap((seed) => withIds(mixed(tasks, seed), seed));
  replay(joint, passes, {
    feedback: revealReviewed,
    policy: { ...POLICY, budget },
    onAlarm: () => (alarms += 1),
  });
  return (alarms * 50_000) / passes.length;
}

const withIds = (tasks: LoggedTask[], seed: number): LoggedTask[] =>
  tasks.map((task, index) => ({ ...task, id: `${seed}-${index}` }));
const POLICY = { maxErrorRate: 0.1, reviewRate: 0.1 };
const WATCHED_TASKS = 1000;

/** Whether each answer that is accepted soon after the change is wrong. It is the pool's most trusted model that fails. */
function acceptedAfterChange(
  tasks: LoggedTask[],
  seed: number,
  budget: number | null,
  delay: number,
  onAlarm?: false,
): number[] {
  const logged = withIds(mixed(tasks, seed).slice(0, 2 * FAILS_AT + WATCHED_TASKS), seed);
  const [cascade, options] = [
    initialCascade(),
    { feedback: revealReviewed, delay, onAlarm, policy: { ...POLICY, budget } },
  ];
  if (budget !== null) replay(joint, logged.slice(0, 2 * FAILS_AT), { ...options, cascade });
  const model = cascade.plan.steps[0]?.models[0] ?? bestModelOf(tasks);
  const wrong: number[] = [];
  replay(joint, [...logged.slice(0, FAILS_AT), ...failing(logged.slice(FAILS_AT), model, seed)], {
    ...options,
    onTask(index, { grades }, decision) {
      if (index >= 2 * FAILS_AT && !decision().abstained) wrong.push(Number(!grades[decision().selected]));
    },
  });
  return wrong;
}

export function behaviourFindings(logs: Logs): Findings {
  const checks: Check[] = [];
  const rows = STREAMS.map((stream) => {
    const tasks = tasksIn(logs, stream);
    const [best, models] = [bestModelOf(tasks), modelsIn(tasks)];
    const delaysOf = (model: string): number[] =>
      seeds(10).map((seed) => delayOf(failing(mixed(tasks, seed), model, seed), model));
    const inTime = (delays: number[]): number =>
      100 * mean(delays.map((delay) => Number(delay <= NAMED_WITHIN)));
    const [ofBest, ofAll] = [delaysOf(best).sort((a, b) => a - b), models.flatMap(delaysOf)];
    const falseAlarms = Object.entries(STEADY).map(
      ([name, pass]) => [name, falseAlarmsIn(tasks, pass)] as const,
    );
    checks.push(
      atLeast(`${stream}: the best model is named in time, in percent of runs`, inTime(ofBest), 90),
      atLeast(`${stream}: any model is named in time, in percent of runs`, inTime(ofAll), 90),
      ...falseAlarms.map(([name, rate]) =>
        atMost(`${stream}, ${name}: false alarms in 50,000 tasks`, rate, 1, 1),
      ),
    );
    return {
      cells: [
        stream,
        `${ofBest[8]}`,
        inTime(ofAll).toFixed(0),
        ...falseAlarms.map(([, rate]) => rate.toFixed(1)),
      ],
    };
  });
  for (const budget of [0.001, 0.002])
    checks.push(
      atMost(
        `spread, a cascade at ${budget}: false alarms in 50,000 tasks`,
        falseAlarmsInCascade(tasksIn(logs, 'spread'), budget),
        1,
        1,
      ),
    );
  const columns = [
    'Log',
    'Tasks to name the best, in 9 of 10',
    `Any, within ${NAMED_WITHIN} (%)`,
    ...Object.keys(STEADY),
  ];
  return { table: { title: 'Alarms with no grades, and false ones in 50,000 tasks', columns, rows }, checks };
}

export function behaviourGateFindings(logs: Logs): Findings {
  const tasks = tasksIn(logs, 'spread');
  const rows = [null, 0.001].flatMap((budget) =>
    [0, 300].map((delay) => {
      const cellWith = (onAlarm?: false): string => {
        const wrong = seeds(10).flatMap((seed) => acceptedAfterChange(tasks, seed, budget, delay, onAlarm));
        return `${((mean(wrong) * wrong.length) / 10).toFixed(0)} of ${(wrong.length / 10).toFixed(0)}`;
      };
      return { cells: [`${budget ?? 'None'}`, `${delay}`, cellWith(false), cellWith()] };
    }),
  );
  const title = `Wrong answers among those accepted in the ${WATCHED_TASKS} tasks after a model of spread fails, at a target of 10%`;
  return {
    table: { title, columns: ['Budget', 'Delay of reviews', 'With no such alarms', 'With them'], rows },
    checks: [],
  };
}

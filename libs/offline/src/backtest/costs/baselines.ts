// What can be had for less without a cascade. All of it is chosen in hindsight, on the tasks that it is scored on.
import { assumedConfidence, compareCodePoints } from '#core';
import { confidenceOfRow, NONE, NOT_GRADED, RIGHT, WRONG } from '../log/log';
import type { Stream } from '../replay/stream';
import { MAX_SLICES } from '../score/slice';

/** Pairs are drawn from so many of the most accurate models, since the work grows with the square. */
const MAX_PAIRED = 32;
/** A dearer threshold is listed only if it is this much more accurate. */
const LEAST_GAIN = 0.0005;

export interface CostPoint {
  /** The mean cost of a task. */
  cost: number;
  accuracy: number;
}

export interface SingleModel extends CostPoint {
  model: string;
}

/** Ask `first`. If its stated confidence is at most `upTo`, ask `second` too and take that answer. */
export interface ThresholdRule extends CostPoint {
  first: string;
  second: string;
  /** Null where `second` is asked only if `first` gave no answer. */
  upTo: number | null;
}

export interface Baselines {
  /** Cheapest first, as are the others. */
  models: SingleModel[];
  /** Sending each task at random to one of two neighbours here reaches any point between them. */
  mix: SingleModel[];
  /** Those that beat every cheaper rule and model. */
  thresholds: ThresholdRule[];
}

/** What asking one model gives, by step. In a rule that asks two, a graded task that neither answered counts as wrong. */
interface Column {
  model: string;
  cost: Float64Array;
  outcome: Int8Array;
  /** NONE where it gave no answer. */
  confidence: Float64Array;
}

function* columnsOf(stream: Stream, costs: Float64Array): Generator<Column> {
  const { log, firstSlot, rowOfSlot, gradeOfSlot } = stream;
  const skipped = new Int8Array(stream.taskOfStep.length).fill(NOT_GRADED);
  const stepOfSlot = new Int32Array(rowOfSlot.length);
  const slots = log.models.map((): number[] => []);
  const right = log.models.map(() => 0);
  for (let step = 0; step < skipped.length; step++) {
    for (let slot = firstSlot[step]; slot < firstSlot[step + 1]; slot++) {
      const model = log.rows.model[rowOfSlot[slot]];
      stepOfSlot[slot] = step;
      slots[model].push(slot);
      right[model] += Number(gradeOfSlot[slot] === RIGHT);
      if (gradeOfSlot[slot] !== NOT_GRADED) skipped[step] = WRONG;
    }
  }
  const ranked = [...slots.keys()]
    .filter((model) => slots[model].length > 0)
    .sort((a, b) => right[b] - right[a] || compareCodePoints(log.models[a], log.models[b]));
  for (const model of ranked.slice(0, MAX_SLICES)) {
    const [cost, outcome] = [new Float64Array(skipped.length), skipped.slice()];
    const confidence = new Float64Array(skipped.length).fill(NONE);
    for (const slot of slots[model]) {
      const [step, row] = [stepOfSlot[slot], rowOfSlot[slot]];
      cost[step] = costs[row];
      outcome[step] = gradeOfSlot[slot];
      confidence[step] = assumedConfidence({ confidence: confidenceOfRow(log.rows, row) });
    }
    yield { model: log.models[model], cost, outcome, confidence };
  }
}

class Totals {
  cost = 0;
  right = 0;
  graded = 0;

  constructor(private readonly column: Column) {
    column.outcome.forEach((outcome, step) => this.add(column.cost[step], outcome, 1));
  }

  get point(): CostPoint {
    return { cost: this.cost / this.column.cost.length, accuracy: this.right / this.graded };
  }

  add(cost: number, outcome: number, sign: 1 | -1): void {
    this.cost += cost;
    this.right += sign * Number(outcome === RIGHT);
    this.graded += sign * Number(outcome !== NOT_GRADED);
  }
}

const byCost = (a: CostPoint, b: CostPoint): number => a.cost - b.cost || b.accuracy - a.accuracy;

/** The points that no cheaper one matches. */
function frontierOf<Point extends CostPoint>(points: readonly Point[], leastGain = 0): Point[] {
  const frontier: Point[] = [];
  for (const point of points.toSorted(byCost)) {
    if (point.accuracy > (frontier.at(-1)?.accuracy ?? -1) + leastGain) frontier.push(point);
  }
  return frontier;
}

function upperHullOf(models: readonly SingleModel[]): SingleModel[] {
  const slope = (a: CostPoint, b: CostPoint): number => (b.accuracy - a.accuracy) / (b.cost - a.cost);
  const hull: SingleModel[] = [];
  for (const point of frontierOf(models)) {
    while (hull.length > 1 && slope(hull.at(-2)!, hull.at(-1)!) <= slope(hull.at(-1)!, point)) hull.pop();
    hull.push(point);
  }
  return hull;
}

/** `steps` runs from the first model's lowest confidence to its highest. No threshold splits a tie. */
function thresholdsOf(first: Column, second: Column, steps: Int32Array): ThresholdRule[] {
  const totals = new Totals(first);
  const rules: ThresholdRule[] = [];
  let best = -1;
  steps.forEach((step, index) => {
    if (second.confidence[step] !== NONE) {
      totals.add(0, first.outcome[step], -1);
      totals.add(second.cost[step], second.outcome[step], 1);
    }
    const upTo = first.confidence[step];
    const isTied = index + 1 < steps.length && first.confidence[steps[index + 1]] === upTo;
    if (isTied || !(totals.right / totals.graded > best)) return;
    best = totals.right / totals.graded;
    rules.push({
      first: first.model,
      second: second.model,
      upTo: upTo === NONE ? null : upTo,
      ...totals.point,
    });
  });
  return rules;
}

export function baselinesOf(stream: Stream, costs: Float64Array): Baselines {
  const models: SingleModel[] = [];
  const paired: Column[] = [];
  for (const column of columnsOf(stream, costs)) {
    const answered = [...column.confidence.keys()].filter((step) => column.confidence[step] !== NONE);
    const { point, graded } = new Totals({
      ...column,
      cost: Float64Array.from(answered, (step) => column.cost[step]),
      outcome: Int8Array.from(answered, (step) => column.outcome[step]),
    });
    if (graded === 0) continue;
    models.push({ model: column.model, ...point });
    if (paired.length < MAX_PAIRED) paired.push(column);
  }
  const rules = paired.flatMap((first) => {
    const steps = stream.taskOfStep
      .map((_, step) => step)
      .sort((a, b) => first.confidence[a] - first.confidence[b]);
    return frontierOf(
      paired.flatMap((second) => (second === first ? [] : thresholdsOf(first, second, steps))),
    );
  });
  const thresholds = frontierOf([...models, ...rules], LEAST_GAIN).filter((point) => 'first' in point);
  return { models: models.sort(byCost), mix: upperHullOf(models), thresholds };
}

/** Null below the cheapest model's cost. */
export function mixAccuracyAt({ mix }: Baselines, cost: number): number | null {
  const at = mix.findLastIndex((point) => point.cost <= cost * (1 + 1e-9));
  if (at < 0) return null;
  const [low, high] = [mix[at], mix.at(at + 1)];
  if (!high) return low.accuracy;
  return low.accuracy + ((high.accuracy - low.accuracy) * (cost - low.cost)) / (high.cost - low.cost);
}

/** A single model counts too, as a rule whose threshold is never reached. */
export function thresholdAccuracyAt({ models, thresholds }: Baselines, cost: number): number | null {
  const affordable = [...models, ...thresholds].filter((point) => point.cost <= cost * (1 + 1e-9));
  return affordable.length > 0 ? Math.max(...affordable.map(({ accuracy }) => accuracy)) : null;
}

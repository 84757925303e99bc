import { Controller, Param, Query } from '@nestjs/common';
import {
  historyQuery,
  name,
  type PoolHistory,
  type PoolList,
  type PoolReport,
  type PoolView,
  Refusal,
  reportQuery,
  type ReviewList,
  reviewListQuery,
  ROUTES,
  type TaskExport,
  taskExportQuery,
  type TaskList,
  taskListQuery,
  taskQuery,
  type TaskView,
  validate,
} from '#api';
import { compareCodePoints } from '#core';
import type { PoolName } from '#formats';
import { StateReader } from '#runtime';
import { type Caller, From, Serves } from '#service';
import {
  exportTasks,
  listPools,
  listReviews,
  listTasks,
  lookUpExplainedTask,
  lookUpHistory,
  lookUpPool,
  lookUpReport,
  lookUpTask,
  type StateView,
  type Step,
} from '#tasks';
import { FoldingService } from './folding.service';

const NO_POOL = 'There is no such pool. A pool comes into being with its first event.';
const NO_TASK = 'This pool keeps no such task: it has not arrived yet, or it has expired.';
const NOT_YET_KNOWN =
  'The stored state is behind the ledger, as during a recovery, so it cannot yet say whether this exists.';

const NEVER_CONFIGURED =
  'Nobody has configured this pool, so it accepts every answer, while others have an error target. If its name is mistyped, correct the caller. CALIBRANT_POOLS=declared refuses such pools.';

function hasTarget({ settings }: PoolList['pools'][number]): boolean {
  return settings !== null && (settings.maxErrorRate !== null || Object.keys(settings.workloads).length > 0);
}

/** Reads the store, so any calibrator can answer for any pool. */
@Controller()
export class LookUpsController {
  constructor(
    private readonly stateReader: StateReader,
    private readonly folding: FoldingService,
  ) {}

  /** Until the fold has looked at it, the store may be an older copy that holds what has been erased. */
  private get reader(): StateReader {
    if (!this.folding.hasStarted)
      throw new Refusal('unavailable', 'The state cannot be read: the calibrator is starting.');
    return this.stateReader;
  }

  @Serves(ROUTES.listPools)
  async list(@From() { tenant }: Caller): Promise<PoolList> {
    const lists = await this.reader.lookUpEverywhere((view) => listPools(view, tenant));
    return {
      degraded: lists.some(({ degraded }) => degraded),
      tenant,
      pools: lists.flatMap(({ pools }) => pools).sort((a, b) => compareCodePoints(a.pool, b.pool)),
      droppedEvents: lists.reduce((sum, { droppedEvents }) => sum + droppedEvents, 0),
    };
  }

  @Serves(ROUTES.getPool)
  async pool(@From() caller: Caller, @Param('pool') pool: string): Promise<PoolView> {
    const view = await this.find({ tenant: caller.tenant, pool }, NO_POOL, lookUpPool);
    // A pool knows nothing of the others, which may be in other partitions.
    if (!view.configured && (await this.list(caller)).pools.some(hasTarget))
      view.warnings.push(NEVER_CONFIGURED);
    return view;
  }

  @Serves(ROUTES.getHistory)
  history(
    @From() { tenant }: Caller,
    @Param('pool') pool: string,
    @Query() query: unknown,
  ): Promise<PoolHistory> {
    const { model } = validate(historyQuery, query);
    return this.find({ tenant, pool }, NO_POOL, (view, owner) => lookUpHistory(view, owner, model));
  }

  @Serves(ROUTES.listTasks)
  tasks(@From() { tenant }: Caller, @Param('pool') pool: string, @Query() query: unknown): Promise<TaskList> {
    const wanted = validate(taskListQuery, query);
    return this.find({ tenant, pool }, NO_POOL, (view, owner) => listTasks(view, owner, wanted));
  }

  @Serves(ROUTES.listReviews)
  reviews(
    @From() { tenant }: Caller,
    @Param('pool') pool: string,
    @Query() query: unknown,
  ): Promise<ReviewList> {
    const wanted = validate(reviewListQuery, query);
    return this.find({ tenant, pool }, NO_POOL, (view, owner) => listReviews(view, owner, wanted));
  }

  @Serves(ROUTES.getReport)
  report(
    @From() { tenant }: Caller,
    @Param('pool') pool: string,
    @Query() query: unknown,
  ): Promise<PoolReport> {
    const period = validate(reportQuery, query);
    return this.find({ tenant, pool }, NO_POOL, (view, owner) => lookUpReport(view, owner, period));
  }

  @Serves(ROUTES.exportTasks)
  export(
    @From() { tenant }: Caller,
    @Param('pool') pool: string,
    @Query() query: unknown,
  ): Promise<TaskExport> {
    const wanted = validate(taskExportQuery, query);
    return this.find({ tenant, pool }, NO_POOL, (view, owner) => exportTasks(view, owner, wanted));
  }

  @Serves(ROUTES.getTask)
  task(
    @From() { tenant }: Caller,
    @Param('pool') pool: string,
    @Param('taskId') taskId: string,
    @Query() query: unknown,
  ): Promise<TaskView> {
    const lookUp = validate(taskQuery, query).explain ? lookUpExplainedTask : lookUpTask;
    requireName(taskId, NO_TASK);
    return this.find({ tenant, pool }, NO_TASK, (view, owner) => lookUp(view, owner, taskId));
  }

  private async find<Found>(
    owner: PoolName,
    absence: string,
    question: (view: StateView, owner: PoolName) => Step<Found | undefined>,
  ): Promise<Found> {
    requireName(owner.pool, absence);
    const { found, isBehind } = await this.reader.lookUp(owner, function* (view) {
      return { found: yield* question(view, owner), isBehind: view.isBehind };
    });
    if (found !== undefined) return found;
    throw isBehind ? new Refusal('unavailable', NOT_YET_KNOWN) : new Refusal('not-found', absence);
  }
}

/** What is not a valid name was never stored, and must not become part of a key. */
function requireName(text: string, absence: string): void {
  if (!name.safeParse(text).success) throw new Refusal('not-found', absence);
}

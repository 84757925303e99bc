import { z } from 'zod';
import { LIMITS, settingsChange } from '#core/schema';
import { poolReport, reportQuery } from './report';
import {
  changeQuery,
  historyQuery,
  ingestQuery,
  outcome,
  prediction,
  reviewListQuery,
  selectRequest,
  taskExportQuery,
  taskListQuery,
  taskQuery,
} from './requests';
import {
  changeReply,
  ingestReply,
  poolHistory,
  poolList,
  poolView,
  reviewList,
  selectReply,
  taskExport,
  taskList,
  taskView,
} from './responses';

export const SCOPES = ['predict', 'outcome', 'select', 'read', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

export const SERVICES = ['predictions', 'outcomes', 'calibrator', 'selector'] as const;
export type ServiceName = (typeof SERVICES)[number];

export interface Route {
  service: ServiceName;
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  scope: Scope;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** The data of one event, where CloudEvents are taken too. */
  eventData?: z.ZodType;
  status: 200 | 202;
  reply: z.ZodType;
}

const oneOrMany = (item: z.ZodType): z.ZodType =>
  z.union([item, z.array(item).min(1).max(LIMITS.batchLength)]);

const ingestion = { method: 'POST', query: ingestQuery, status: 202, reply: ingestReply } as const;
const lookUp = { service: 'calibrator', method: 'GET', scope: 'read', status: 200 } as const;
const change = {
  service: 'calibrator',
  scope: 'admin',
  query: changeQuery,
  status: 202,
  reply: changeReply,
} as const;

/** The whole API. Routing, permissions and the OpenAPI document all come from here. */
export const ROUTES = {
  predict: {
    ...ingestion,
    service: 'predictions',
    path: '/v1/predictions',
    scope: 'predict',
    summary: 'Record one prediction, or an array of them',
    body: oneOrMany(prediction),
    eventData: prediction,
  },
  recordOutcome: {
    ...ingestion,
    service: 'outcomes',
    path: '/v1/outcomes',
    scope: 'outcome',
    summary: 'Record one outcome, or an array of them',
    body: oneOrMany(outcome),
    eventData: outcome,
  },
  select: {
    service: 'selector',
    method: 'POST',
    path: '/v1/select',
    scope: 'select',
    summary: 'Say which answer to trust, and how likely it is to be right',
    body: selectRequest,
    status: 200,
    reply: selectReply,
  },
  listPools: { ...lookUp, path: '/v1/pools', summary: "List the tenant's pools", reply: poolList },
  getPool: {
    ...lookUp,
    path: '/v1/pools/:pool',
    summary: "A pool's settings, and each model's bands, evidence and live scores",
    reply: poolView,
  },
  getHistory: {
    ...lookUp,
    path: '/v1/pools/:pool/history',
    summary: "Each model's ECE over time, and the gate's threshold",
    query: historyQuery,
    reply: poolHistory,
  },
  listTasks: {
    ...lookUp,
    path: '/v1/pools/:pool/tasks',
    summary: "Page through a pool's tasks",
    query: taskListQuery,
    reply: taskList,
  },
  listReviews: {
    ...lookUp,
    path: '/v1/pools/:pool/reviews',
    summary: 'Page through the work that waits for a person, the most useful first',
    query: reviewListQuery,
    reply: reviewList,
  },
  getReport: {
    ...lookUp,
    path: '/v1/pools/:pool/report',
    summary: 'What was served, reviewed and spent in a period, by day and workload',
    query: reportQuery,
    reply: poolReport,
  },
  exportTasks: {
    ...lookUp,
    path: '/v1/pools/:pool/export',
    summary: "Page through a pool's predictions and their grades, oldest first",
    query: taskExportQuery,
    reply: taskExport,
  },
  getTask: {
    ...lookUp,
    path: '/v1/pools/:pool/tasks/:taskId',
    summary: 'What came in, what was served, and how it was graded or why it never joined',
    query: taskQuery,
    reply: taskView,
  },
  configurePool: {
    ...change,
    method: 'PATCH',
    path: '/v1/pools/:pool',
    summary: "Change some of a pool's settings",
    body: settingsChange,
  },
  deletePool: {
    ...change,
    method: 'DELETE',
    path: '/v1/pools/:pool',
    summary: "Drop a pool's state. Its events stay in the ledger",
  },
  eraseTask: {
    ...change,
    method: 'DELETE',
    path: '/v1/pools/:pool/tasks/:taskId',
    summary: 'Erase a task. What the pool has learnt from it stays',
  },
  resetModel: {
    ...change,
    method: 'POST',
    path: '/v1/pools/:pool/models/:model/reset',
    summary: 'Forget what was learnt about a model, and learn it anew from tasks opened after this',
  },
  retireModel: {
    ...change,
    method: 'DELETE',
    path: '/v1/pools/:pool/models/:model',
    summary: 'Retire a model. It joins again, as a new one, only if it predicts again',
  },
} as const satisfies Record<string, Route>;

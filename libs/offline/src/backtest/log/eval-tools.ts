// The JSON that evaluation tools write, as one record for each prediction.
import { UsageError } from '#api';
import {
  cellOf,
  type DataRecord,
  type FoundRows,
  isRecord,
  isRecordList,
  type RecordShapes,
} from '#offline/files';
import { quoted } from '#offline/report';
import { columnFlag, roleOfName } from './columns';

const INSPECT_GRADES = new Map<unknown, boolean>([
  ...['C', 1, true, 'yes', 'true'].map((value) => [value, true] as const),
  ...['I', 'N', 0, false, 'no', 'false'].map((value) => [value, false] as const),
]);
/** promptfoo's `failureReason` where the provider failed, so that there was nothing to grade. */
const PROMPTFOO_ERROR = 2;

const recordOf = (value: unknown): DataRecord => (isRecord(value) ? value : {});

function fromInspect(run: DataRecord, samples: unknown, fileName: string): FoundRows {
  if (!isRecordList(samples)) {
    throw new UsageError(
      `${fileName} is an Inspect AI log with no samples. Run the task again with --log-samples.`,
    );
  }
  const scorers = [...new Set(samples.flatMap(({ scores }) => Object.keys(recordOf(scores))))];
  const hasEpochs = samples.some(({ epoch }) => Number(epoch) > 1);
  const rows = samples.map(({ id, epoch, output, metadata, scores, model_usage: usage }) => {
    const scoreOf = (scorer: string): DataRecord => recordOf(recordOf(scores)[scorer]);
    const gradeOf = (scorer: string): boolean | null => INSPECT_GRADES.get(scoreOf(scorer).value) ?? null;
    const score = scoreOf(scorers[0]);
    const confidence = recordOf(score.metadata).confidence ?? recordOf(metadata).confidence;
    return {
      // Each task numbers its own samples, and each epoch is a fresh attempt.
      task_id: [run.task, id, ...(hasEpochs ? [epoch] : [])].map(cellOf).join('/'),
      workload: run.task,
      model: run.model,
      answer: score.answer ?? recordOf(output).completion,
      correct: gradeOf(scorers[0]),
      ...(confidence === undefined ? {} : { confidence }),
      // The usage of any other model is a grader's.
      cost: recordOf(recordOf(usage)[cellOf(run.model)]).total_cost,
      scores: Object.fromEntries(scorers.map((name) => [name, { ...scoreOf(name), value: gradeOf(name) }])),
      metadata,
    };
  });
  const choice =
    scorers.length > 1 ? `. For another, say ${columnFlag('correct', `scores.${scorers[1]}.value`)}` : '';
  const graded =
    scorers.length > 0 ? `, graded by ${quoted(scorers[0])}, with partial credit left ungraded` : '';
  return { rows, note: `read as an Inspect AI log${graded}${choice}` };
}

function isPromptfooResult(record: DataRecord): boolean {
  return 'provider' in record && 'success' in record && ('testIdx' in record || 'vars' in record);
}

/** A test with no assertions passes whatever the model says. */
function isAsserted({ gradingResult, testCase }: DataRecord): boolean {
  const { reason, componentResults } = recordOf(gradingResult);
  if (reason === 'No assertions') return false;
  return isRecordList(componentResults) || !isRecord(testCase) || isRecordList(testCase.assert);
}

function fromPromptfoo(result: DataRecord): DataRecord {
  const provider = recordOf(result.provider);
  const response = recordOf(result.response);
  const metadata = { ...recordOf(result.metadata), ...recordOf(response.metadata) };
  const confidence = metadata.confidence ?? recordOf(result.namedScores).confidence;
  return {
    task_id: result.testIdx ?? result.vars,
    model: cellOf(provider.label) || cellOf(provider.id ?? result.provider),
    prompt_label: recordOf(result.prompt).label,
    output: response.output,
    correct: result.failureReason === PROMPTFOO_ERROR || !isAsserted(result) ? null : result.success,
    ...(confidence === undefined ? {} : { confidence }),
    // A cost of 0 is what it writes for a provider whose prices it does not know.
    cost: result.cost === 0 ? null : result.cost,
    vars: result.vars,
    namedScores: result.namedScores,
    metadata,
  };
}

/** A sample of lm-evaluation-harness has the text that was generated, or a log-likelihood for each choice. */
function fromHarness(sample: DataRecord): DataRecord {
  const responses = sample.filtered_resps as unknown[];
  const likelihoods = responses.map((each) => (Array.isArray(each) ? Number(each[0]) : NaN));
  const choice = likelihoods.indexOf(Math.max(...likelihoods));
  const metrics = Object.entries(sample).filter(([, value]) => typeof value !== 'object');
  return {
    ...Object.fromEntries(metrics.filter(([name]) => !name.endsWith('_hash'))),
    answer:
      typeof responses[0] === 'string' ? responses[0] : responses.length > 1 && choice >= 0 ? choice : null,
    correct: sample.acc ?? sample.exact_match ?? sample.acc_norm,
  };
}

const isHarnessSample = (record: DataRecord): boolean =>
  'doc_id' in record && Array.isArray(record.filtered_resps);

const namesAny = (record: DataRecord, ...roles: string[]): boolean =>
  Object.keys(record).some((key) => roles.includes(roleOfName(key) ?? ''));

/** A task with a list of its candidates, or a model with a list of its results. */
function unnested(record: DataRecord): DataRecord[] | undefined {
  for (const key in record) {
    const list = record[key];
    if (!isRecordList(list) || !namesAny(list[0], 'answer', 'correct')) continue;
    const isCandidates = namesAny(list[0], 'model') && !namesAny(record, 'model');
    const isResults = namesAny(list[0], 'task_id') && !namesAny(record, 'task_id');
    if (!isCandidates && !isResults) continue;
    // Beside a list, a grade or a cost is a summary of it.
    const shared = Object.entries(record).filter(
      ([name]) =>
        name !== key && !['answer', 'confidence', 'correct', 'cost'].includes(roleOfName(name) ?? ''),
    );
    const outer = Object.fromEntries(shared);
    // A candidate's own `id` must not replace its task's. A list that repeats a model is a run, and holds many tasks.
    const isOneTask = 'id' in outer && new Set(list.map(({ model }) => model)).size === list.length;
    return list.map((item) => ({ ...outer, ...item, ...(isOneTask ? { id: outer.id } : {}) }));
  }
  return undefined;
}

export const EVAL_TOOL_SHAPES: RecordShapes = {
  rowsOfDocument(document, fileName) {
    const run = recordOf(document.eval);
    if ('model' in run && 'task' in run) return fromInspect(run, document.samples, fileName);
    const isOneTask = Object.values(document).every(
      (list) => !isRecordList(list) || !namesAny(list[0], 'task_id'),
    );
    const candidates = isOneTask && unnested(document);
    if (candidates) return { rows: candidates };
    const results = recordOf(document.results).results ?? document.results;
    if (!isRecordList(results) || !isPromptfooResult(results[0])) return undefined;
    return { rows: results, note: 'read as promptfoo results' };
  },
  rowsOfRecord(record) {
    if (isHarnessSample(record) && !namesAny(record, 'answer', 'correct')) return [fromHarness(record)];
    return isPromptfooResult(record) && !namesAny(record, 'model')
      ? [fromPromptfoo(record)]
      : unnested(record);
  },
  isInherited: (key) => ['model', 'workload'].includes(roleOfName(key) ?? ''),
};

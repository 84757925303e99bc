// What the dashboard shows. Pool series are taken `max by` their own labels, so that a line goes on when its partition moves.

export interface Panel {
  title: string;
  description: string;
  kind?: 'stat' | 'bars';
  /** One of Grafana's unit ids. */
  unit: string;
  /** PromQL by legend. */
  queries: Record<string, string>;
}

// Grafana escapes a value for a regular expression only where the variable offers several, or all.
const POOL = 'namespace=~"$namespace", tenant="$tenant", pool="$pool"';
const MODEL = `${POOL}, model=~"$model"`;
const SERVICE = 'namespace=~"$namespace"';
const REQUESTS = 'calibrant_http_request_duration_seconds';
const API = `${SERVICE}, route=~"/v1/.*"`;

const ofPool = (metric: string, by = 'pool'): string => `max by (${by}) (calibrant_${metric}{${POOL}})`;

const ofModels = (metric: string, stage?: string, by = 'model'): string =>
  `max by (${by}) (calibrant_${metric}{${MODEL}${stage ? `, stage="${stage}"` : ''}})`;

const bins = (sum: string): string =>
  `sum by (stage, bin) (max by (model, stage, bin) (calibrant_bin_${sum}{${MODEL}}))`;
const BIN_GAPS = `${bins('expected_correct')} - ${bins('observed_correct')}`;

const rate = (counter: string, labels = SERVICE): string => `rate(${counter}{${labels}}[$__rate_interval])`;

const total = (counter: string): string => `sum(${rate(`calibrant_${counter}_total`)})`;

const rateByModel = (counter: string): string => `sum by (model) (${rate(`calibrant_${counter}`, MODEL)})`;

const ofPartitions = (metric: string): string =>
  `max by (partition) (calibrant_partition_${metric}{${SERVICE}})`;

const quantile = (share: number, histogram: string, labels: string, by = 'le'): string =>
  `histogram_quantile(${share}, sum by (${by}) (${rate(`${histogram}_bucket`, labels)}))`;

/** True for a minute after an alarm, and for at least one step of the graph. */
export const DRIFT_MARKS = `time() - ${ofPool('last_drift_timestamp_seconds', 'direction')} < 60 + $__interval_ms / 1000`;

export const ROWS: Record<string, Panel[]> = {
  'Error target': [
    {
      title: 'Errors among accepted answers',
      description:
        'Estimated from the review sample, with its 95% interval. Only for a pool with a reviewRate.',
      unit: 'percentunit',
      queries: { '{{bound}}': ofPool('accepted_error_ratio', 'bound'), target: ofPool('max_error_ratio') },
    },
    {
      title: 'Share accepted, and the threshold',
      description: 'An answer is accepted if its probability of being right reaches the threshold.',
      unit: 'percentunit',
      queries: { accepted: ofPool('accepted_ratio'), threshold: ofPool('threshold_ratio') },
    },
    {
      title: 'Reviews that wait',
      description: "A review is overdue after the pool's reviewWithinSeconds.",
      unit: 'none',
      queries: {
        pending: ofPool('reviews_pending'),
        overdue: ofPool('reviews_overdue'),
        'second opinions': ofPool('second_opinions_pending'),
        'other abstentions': ofPool('abstentions_pending'),
      },
    },
    {
      title: 'Errors by workload',
      description: 'Among accepted answers, from the review sample.',
      unit: 'percentunit',
      queries: {
        '{{workload}}': `max by (workload) (calibrant_workload_accepted_error_ratio{${POOL}, bound="estimate"})`,
        '{{workload}} target': ofPool('workload_max_error_ratio', 'workload'),
      },
    },
    {
      title: 'Share accepted, and the threshold, by workload',
      description: 'A threshold of 100% is a shut gate.',
      unit: 'percentunit',
      queries: {
        '{{workload}}': ofPool('workload_accepted_ratio', 'workload'),
        '{{workload}} threshold': ofPool('workload_threshold_ratio', 'workload'),
      },
    },
    {
      title: "Graders' agreement",
      description: 'With the other reviewers, on the answers that those found right, and wrong.',
      unit: 'percentunit',
      queries: { '{{source}} {{verdict}}': ofPool('grader_agreement_ratio', 'source, verdict') },
    },
    {
      title: 'Warnings',
      description: "The pool's look-up gives each in words, and the runbook says what to do.",
      unit: 'none',
      queries: { '{{warning}}': ofPool('pool_warning', 'warning') },
    },
    {
      title: 'Since a model last changed',
      description: 'Its agreement with the others, or its stated confidence. These alarms need no grades.',
      kind: 'bars',
      unit: 's',
      queries: {
        '{{model}} {{basis}}': `time() - ${ofPool('last_behaviour_alarm_timestamp_seconds', 'model, basis')}`,
      },
    },
  ],
  Budget: [
    {
      title: 'Cost of a task',
      description: 'The mean over about the last 1,000 tasks, exploration included, in your own unit.',
      unit: 'none',
      queries: { cost: ofPool('mean_task_cost'), budget: ofPool('budget') },
    },
    {
      title: 'Spend by model',
      description: 'For each second, in your own unit.',
      unit: 'none',
      queries: { '{{model}}': rateByModel('model_spend_total') },
    },
    {
      title: 'Calls by model',
      description: 'Answers in recorded selections.',
      unit: 'ops',
      queries: { '{{model}}': rateByModel('model_calls_total') },
    },
  ],
  Pool: [
    {
      title: 'Drift alarms',
      description: 'Shifts ever detected in this pool, those in imported history included.',
      kind: 'stat',
      unit: 'none',
      queries: { alarms: ofPool('drift_alarms_total') },
    },
    {
      title: 'Since the last outcome',
      description: 'Imports do not count.',
      kind: 'stat',
      unit: 's',
      queries: { age: `time() - ${ofPool('last_outcome_timestamp_seconds')}` },
    },
    {
      title: 'Abstentions',
      description: 'Over the latest 500 recorded selections.',
      kind: 'stat',
      unit: 'percentunit',
      queries: { abstained: ofPool('abstention_ratio') },
    },
    {
      title: 'Models left out',
      description: "The tenant's models that have no series, because of the limits on cardinality.",
      kind: 'stat',
      unit: 'none',
      queries: { models: `sum(calibrant_metrics_omitted{${SERVICE}, tenant="$tenant", level="models"})` },
    },
    {
      title: 'Accuracy by way of selecting',
      description: 'What each would have scored, on the latest 500 tasks where that is known for all.',
      unit: 'percentunit',
      queries: { '{{strategy}}': ofPool('selection_accuracy_ratio', 'strategy') },
    },
    {
      title: 'ECE of the chosen models together',
      description: 'From the bin sums. An average of the ECEs would be wrong.',
      unit: 'percentunit',
      queries: { '{{stage}}': `sum by (stage) (abs(${BIN_GAPS})) / sum by (stage) (${bins('samples')})` },
    },
    {
      title: 'What the alerts judge',
      description:
        "From live grades alone: the best model's recent accuracy, and how far the worst model's ECE is beyond twice its noise floor.",
      unit: 'percentunit',
      queries: {
        'best accuracy': ofPool('best_live_accuracy_ratio'),
        'excess ECE': ofPool('excess_calibration_error_ratio'),
      },
    },
  ],
  Models: [
    {
      title: 'Calibrated ECE and its noise floor',
      description: 'The dashed floor is what perfect calibration would show by chance.',
      unit: 'percentunit',
      queries: {
        '{{model}}': ofModels('calibration_error_ratio', 'calibrated'),
        '{{model}} floor': ofModels('calibration_noise_floor_ratio', 'calibrated'),
      },
    },
    {
      title: 'Raw ECE',
      description: 'Of the confidence as stated.',
      unit: 'percentunit',
      queries: { '{{model}}': ofModels('calibration_error_ratio', 'raw') },
    },
    {
      title: 'Overconfidence',
      description: 'Mean stated confidence less accuracy.',
      unit: 'percentunit',
      queries: { '{{model}}': ofModels('overconfidence_ratio', 'raw') },
    },
    {
      title: 'Accuracy',
      description: "Over each model's window.",
      unit: 'percentunit',
      queries: { '{{model}}': ofModels('accuracy_ratio') },
    },
    {
      title: 'Brier score',
      description: 'Lower is better.',
      unit: 'none',
      queries: { '{{model}} {{stage}}': ofModels('brier_score', undefined, 'model, stage') },
    },
    {
      title: 'Band corrections',
      description: 'What MARGIN multiplies a stated confidence by.',
      unit: 'none',
      queries: { '{{model}} {{band}}': ofModels('band_correction_ratio', undefined, 'model, band') },
    },
    {
      title: 'Predictions graded',
      description: 'Where this is low, the scores describe the graded part only.',
      kind: 'bars',
      unit: 'percentunit',
      queries: { '{{model}}': ofModels('graded_ratio') },
    },
    {
      title: 'Samples in the window',
      description: 'How many graded predictions the scores rest on.',
      kind: 'bars',
      unit: 'none',
      queries: { '{{model}}': ofModels('calibration_samples') },
    },
    {
      title: "Since each model's last outcome",
      description: 'Imports do not count.',
      kind: 'bars',
      unit: 's',
      queries: { '{{model}}': `time() - ${ofModels('model_last_outcome_timestamp_seconds')}` },
    },
  ],
  Services: [
    {
      title: 'Requests',
      description: 'To the API, for all tenants.',
      unit: 'reqps',
      queries: { '{{route}}': `sum by (route) (${rate(`${REQUESTS}_count`, API)})` },
    },
    {
      title: 'Errors',
      description: 'Requests that were refused (4xx) or failed (5xx).',
      unit: 'reqps',
      queries: Object.fromEntries(
        ['4', '5'].map((digit) => [
          `${digit}xx`,
          `sum(${rate(`${REQUESTS}_count`, `${API}, status=~"${digit}.."`)}) or 0 * sum(${rate(`${REQUESTS}_count`, API)})`,
        ]),
      ),
    },
    {
      title: 'Request duration, 99th percentile',
      description: 'With wait=true it includes the fold.',
      unit: 's',
      queries: { '{{route}}': quantile(0.99, REQUESTS, API, 'le, route') },
    },
    {
      title: 'Consumer lag',
      description: 'Ledger records that are not folded yet.',
      unit: 'short',
      queries: { 'partition {{partition}}': ofPartitions('lag_records') },
    },
    {
      title: 'From outcome to effect',
      description: "From an outcome's append until selections can see it.",
      unit: 's',
      queries: {
        median: quantile(0.5, 'calibrant_outcome_effect_seconds', SERVICE),
        '99th percentile': quantile(0.99, 'calibrant_outcome_effect_seconds', SERVICE),
      },
    },
    {
      title: 'Open tasks',
      description: 'Kept, and not graded yet.',
      unit: 'short',
      queries: { open: `sum(${ofPartitions('open_tasks')})` },
    },
    {
      title: 'Events that taught nothing',
      description: 'Duplicates are harmless. There are dead letters only with Kafka.',
      unit: 'ops',
      queries: {
        duplicates: total('duplicates'),
        conflicts: total('conflicts'),
        'expired tasks': total('expired_tasks'),
        dropped: total('dropped'),
        'dead letters': total('dead_letters'),
      },
    },
    {
      title: 'Selections in trouble',
      description: 'Degraded ones lack the current corrections. Unrecorded ones did not reach the ledger.',
      unit: 'ops',
      queries: { degraded: total('degraded_selections'), unrecorded: total('unrecorded_selections') },
    },
    {
      title: 'Waiting for an operator',
      description: 'See the runbook.',
      unit: 'none',
      queries: {
        'halted partitions': `sum(${ofPartitions('halted')})`,
        'pools set aside': `sum(${ofPartitions('set_aside_pools')})`,
      },
    },
  ],
};

// The metrics that carry a pool's name. Each gives no sample where it has no data, since a 0 would read as a figure.
import type { StageScores } from '#api';
import { type Bin, BIN_COUNT, DRIFT_DIRECTIONS } from '#core';
import type { ModelReading, PoolReading, WorkloadReading } from '#tasks';

/** A value, and that of each of the family's own labels. */
type Sample = [value: number | null | undefined, ...labels: string[]];

export interface Family<Reading> {
  /** A counter's ends in `_total`. */
  name: string;
  help: string;
  labels?: string[];
  samples(reading: Reading): Sample[];
}

const MOST_ALARMS = 8;
const STAGES = ['raw', 'calibrated'] as const;

const seconds = (milliseconds: number | null): number | null => milliseconds && milliseconds / 1000;

export const POOL_FAMILIES: Family<PoolReading>[] = [
  {
    name: 'calibrant_pool_warning',
    help: "Always 1. The label names a kind of warning that the pool's look-up now shows.",
    labels: ['warning'],
    samples: ({ warnings }) => warnings.map((code) => [1, code]),
  },
  {
    name: 'calibrant_pool_configured',
    help: '0 for a pool that came into being with a task, and whose settings were never given.',
    samples: ({ isConfigured }) => [[Number(isConfigured)]],
  },
  {
    name: 'calibrant_selection_accuracy_ratio',
    help: 'The accuracy that each way of selecting would have had, on the latest tasks where that is known for all.',
    labels: ['strategy'],
    samples: ({ scoreboard }) =>
      Object.entries(scoreboard?.accuracy ?? {}).map(([strategy, accuracy]) => [accuracy, strategy]),
  },
  {
    name: 'calibrant_selection_samples',
    help: 'How many tasks the selection accuracies rest on.',
    samples: ({ scoreboard }) => [[scoreboard?.tasks]],
  },
  {
    name: 'calibrant_abstention_ratio',
    help: 'The share of the latest recorded selections that abstained.',
    samples: ({ abstentionRate }) => [[abstentionRate]],
  },
  {
    name: 'calibrant_drift_alarms_total',
    help: 'Detected shifts, those in imported history included.',
    samples: ({ alarms }) => [[alarms.count]],
  },
  {
    name: 'calibrant_last_drift_timestamp_seconds',
    help: 'When live grades last raised or extended a drift alarm.',
    labels: ['direction'],
    samples: ({ alarms }) => DRIFT_DIRECTIONS.map((each) => [seconds(alarms.lastLiveAt[each]), each]),
  },
  {
    name: 'calibrant_last_behaviour_alarm_timestamp_seconds',
    help: "When a model's agreement or stated confidence last changed, for the pool's latest alarms that needed no grade.",
    labels: ['model', 'basis'],
    samples({ alarms }: PoolReading): Sample[] {
      const named = alarms.latest.flatMap(({ at, models, behaviour }) =>
        behaviour ? models.map((model): Sample => [seconds(at), model, behaviour.basis]) : [],
      );
      return [...new Map(named.slice(-MOST_ALARMS).map((each) => [each.slice(1).join('\t'), each])).values()];
    },
  },
  {
    name: 'calibrant_last_outcome_timestamp_seconds',
    help: "When a live grade last joined one of the pool's predictions.",
    samples: ({ live }) => [[seconds(live.lastOutcomeAt)]],
  },
  {
    name: 'calibrant_tasks_since_outcome',
    help: 'Live tasks opened since the last live grade.',
    samples: ({ live }) => [[live.lastOutcomeAt === null ? null : live.tasksSinceOutcome]],
  },
  {
    name: 'calibrant_best_live_accuracy_ratio',
    help: 'The highest accuracy of any model in use, over about its last 50 live grades.',
    samples: ({ bestLiveAccuracy }) => [[bestLiveAccuracy]],
  },
  {
    name: 'calibrant_excess_calibration_error_ratio',
    help: "The most by which any model's calibrated ECE exceeds twice its noise floor, over about 500 live grades.",
    samples: ({ worstLiveExcess }) => [[worstLiveExcess]],
  },
  {
    name: 'calibrant_signal_brier_reduction_ratio',
    help: 'The share by which a signal has lately lowered the Brier score of the calibrated confidence.',
    labels: ['signal'],
    samples: ({ signals }) => signals.map(({ name, brierReduction }) => [brierReduction, name]),
  },
];

export const WORKLOAD_FAMILIES: Family<WorkloadReading>[] = [
  {
    name: 'calibrant_workload_samples',
    help: "How many graded predictions a workload's figures rest on.",
    samples: ({ samples }) => [[samples]],
  },
  {
    name: 'calibrant_workload_accuracy_ratio',
    help: "The share of a workload's graded predictions that were right.",
    samples: ({ accuracy }) => [[accuracy]],
  },
  {
    name: 'calibrant_workload_confidence_ratio',
    help: "The mean confidence of a workload's graded predictions.",
    labels: ['stage'],
    samples: ({ confidence, calibrated }) => [
      [confidence, 'raw'],
      [calibrated, 'calibrated'],
    ],
  },
];

function byStage(
  name: string,
  help: string,
  score: Exclude<keyof StageScores, 'bins'>,
): Family<ModelReading> {
  return {
    name,
    help,
    labels: ['stage'],
    samples: ({ scores }) => STAGES.map((stage) => [scores?.[stage]?.[score], stage]),
  };
}

const BAND_NAMES = ['low', 'middle', 'high'];

export const MODEL_FAMILIES: Family<ModelReading>[] = [
  byStage('calibrant_calibration_error_ratio', "The ECE of a model's latest graded predictions.", 'ece'),
  byStage(
    'calibrant_calibration_noise_floor_ratio',
    'The ECE that a perfectly calibrated model would show on the same confidences.',
    'noiseFloor',
  ),
  byStage('calibrant_brier_score', 'The mean squared error of the confidence.', 'brier'),
  byStage('calibrant_overconfidence_ratio', 'Mean confidence less accuracy.', 'overconfidence'),
  {
    name: 'calibrant_calibration_samples',
    help: "How many graded predictions a model's scores rest on.",
    samples: ({ scores }) => [[scores?.samples]],
  },
  {
    name: 'calibrant_accuracy_ratio',
    help: "The share of a model's latest graded predictions that were right.",
    samples: ({ scores }) => [[scores?.accuracy]],
  },
  {
    name: 'calibrant_band_correction_ratio',
    help: 'What MARGIN multiplies a stated confidence by, in each third of the scale that has had an outcome.',
    labels: ['band'],
    samples: ({ bands }) =>
      bands.map(({ count, correction }, band) => [count > 0 ? correction : null, BAND_NAMES[band]]),
  },
  {
    name: 'calibrant_graded_ratio',
    help: "The share of all of a model's predictions that have been graded and scored.",
    samples: ({ graded, predictions }) => [[predictions > 0 ? Math.min(1, graded / predictions) : null]],
  },
  {
    name: 'calibrant_without_confidence_ratio',
    help: "The share of all of a model's predictions that stated no confidence.",
    samples: ({ withoutConfidence, predictions }) => [
      [predictions > 0 ? withoutConfidence / predictions : null],
    ],
  },
  {
    name: 'calibrant_model_last_outcome_timestamp_seconds',
    help: "When a live grade last joined one of a model's predictions.",
    samples: ({ lastOutcomeAt }) => [[seconds(lastOutcomeAt)]],
  },
  {
    name: 'calibrant_model_last_drift_timestamp_seconds',
    help: 'When a live drift alarm last named the model.',
    samples: ({ lastDriftAt }) => [[seconds(lastDriftAt)]],
  },
];

const BIN_NAMES = Array.from({ length: BIN_COUNT }, (_, bin) => (bin / BIN_COUNT).toFixed(1));

function byBin(name: string, help: string, sum: keyof Bin): Family<ModelReading> {
  return {
    name,
    help,
    labels: ['stage', 'bin'],
    samples: ({ scores }) =>
      STAGES.flatMap((stage) =>
        (scores?.[stage]?.bins ?? []).map((bin, index): Sample => [
          bin.count > 0 ? bin[sum] : null,
          stage,
          BIN_NAMES[index],
        ]),
      ),
  };
}

export const BIN_FAMILIES: Family<ModelReading>[] = [
  byBin('calibrant_bin_samples', 'Graded predictions in a tenth of the scale.', 'count'),
  byBin('calibrant_bin_expected_correct', 'The sum of their confidences.', 'confidenceSum'),
  byBin('calibrant_bin_observed_correct', 'How many of them were right.', 'correctSum'),
];

# Run with `promtool test rules deploy/prometheus/rules.test.yaml`. Samples are a minute apart, from time 0.
rule_files:
  - ../helm/calibrant/files/rules.yaml
evaluation_interval: 1m
tests:
  - name: An unverified gate fires, and ends with the warning
    interval: 1m
    input_series:
      - series: calibrant_pool_warning{tenant="t", pool="p", warning="unverified"}
        values: 1x15 stale
    alert_rule_test:
      - eval_time: 11m
        alertname: CalibrantGateShut
        exp_alerts:
          - exp_labels: { severity: critical, tenant: t, pool: p, warning: unverified }
            exp_annotations:
              summary: 't/p cannot vouch for its answers: unverified.'
              runbook: docs/runbook.md#calibrantgateshut
      - { eval_time: 22m, alertname: CalibrantGateShut, exp_alerts: [] }

  - name: Another warning is no shut gate
    interval: 1m
    input_series:
      - series: calibrant_pool_warning{tenant="t", pool="p", warning="ids-reused"}
        values: 1x30
    alert_rule_test:
      - { eval_time: 20m, alertname: CalibrantGateShut, exp_alerts: [] }

  - name: Any other warning fires under its name
    interval: 1m
    input_series:
      - series: calibrant_pool_warning{tenant="t", pool="p", warning="ids-reused"}
        values: 1x20 stale
    alert_rule_test:
      - eval_time: 16m
        alertname: CalibrantPoolWarning
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p, warning: ids-reused }
            exp_annotations:
              summary: 't/p needs its owner: ids-reused.'
              runbook: docs/runbook.md#calibrantpoolwarning
      - { eval_time: 27m, alertname: CalibrantPoolWarning, exp_alerts: [] }

  - name: A passing warning stays quiet
    interval: 1m
    input_series:
      - series: calibrant_pool_warning{tenant="t", pool="p", warning="tightened"}
        values: 1x5 stale
    alert_rule_test:
      - { eval_time: 16m, alertname: CalibrantPoolWarning, exp_alerts: [] }

  - name: A pool that was never configured fires beside one with a target
    interval: 1m
    input_series:
      - series: calibrant_pool_configured{tenant="t", pool="typo"}
        values: 0x20 1x5
      - series: calibrant_gate_status{tenant="t", pool="p", status="holding"}
        values: 1x30
    alert_rule_test:
      - eval_time: 16m
        alertname: CalibrantPoolNotConfigured
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: typo }
            exp_annotations:
              summary: 't/typo was never configured, and accepts every answer.'
              runbook: docs/runbook.md#calibrantpoolnotconfigured
      - { eval_time: 23m, alertname: CalibrantPoolNotConfigured, exp_alerts: [] }

  - name: Another tenant's target does not matter
    interval: 1m
    input_series:
      - series: calibrant_pool_configured{tenant="other", pool="p"}
        values: 0x20
      - series: calibrant_gate_status{tenant="t", pool="p", status="holding"}
        values: 1x30
    alert_rule_test:
      - { eval_time: 16m, alertname: CalibrantPoolNotConfigured, exp_alerts: [] }

  - name: A workload over its target fires
    interval: 1m
    input_series:
      - series: calibrant_workload_accepted_error_ratio{tenant="t", pool="p", workload="law", bound="low"}
        values: 0.09x30
      - series: calibrant_workload_max_error_ratio{tenant="t", pool="p", workload="law"}
        values: 0.05x30
      - series: calibrant_pool_warning{tenant="t", pool="p", warning="over-target"}
        values: 1x30
    alert_rule_test:
      - eval_time: 16m
        alertname: CalibrantWorkloadTargetMissed
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p, workload: law }
            exp_annotations:
              summary: 'The workload law of t/p is over its error target.'
              runbook: docs/runbook.md#calibrantworkloadtargetmissed
      - { eval_time: 45m, alertname: CalibrantWorkloadTargetMissed, exp_alerts: [] }

  - name: A workload within chance of its target stays quiet
    interval: 1m
    input_series:
      - series: calibrant_workload_accepted_error_ratio{tenant="t", pool="p", workload="law", bound="low"}
        values: 0.04x30
      - series: calibrant_workload_max_error_ratio{tenant="t", pool="p", workload="law"}
        values: 0.05x30
      - series: calibrant_pool_warning{tenant="t", pool="p", warning="over-target"}
        values: 1x30
    alert_rule_test:
      - { eval_time: 16m, alertname: CalibrantWorkloadTargetMissed, exp_alerts: [] }

  - name: A changed model fires for an hour
    interval: 1m
    input_series:
      - series: calibrant_last_behaviour_alarm_timestamp_seconds{tenant="t", pool="p", model="m", basis="agreement"}
        values: 60x70
    alert_rule_test:
      - eval_time: 2m
        alertname: CalibrantModelChanged
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p, model: m, basis: agreement }
            exp_annotations:
              summary: 'The agreement of m in t/p has changed.'
              runbook: docs/runbook.md#calibrantmodelchanged
      - { eval_time: 65m, alertname: CalibrantModelChanged, exp_alerts: [] }

  - name: An old change stays quiet
    interval: 1m
    input_series:
      - series: calibrant_last_behaviour_alarm_timestamp_seconds{tenant="t", pool="p", model="m", basis="agreement"}
        values: -9000x10
    alert_rule_test:
      - { eval_time: 2m, alertname: CalibrantModelChanged, exp_alerts: [] }

  - name: Spending a twentieth over the budget stays quiet
    interval: 1m
    input_series:
      - series: calibrant_mean_task_cost{tenant="t", pool="near"}
        values: 2.1x40
      - series: calibrant_budget{tenant="t", pool="near"}
        values: 2x40
    alert_rule_test:
      - { eval_time: 35m, alertname: CalibrantOverBudget, exp_alerts: [] }

  - name: Spending a fifth over the budget fires
    interval: 1m
    input_series:
      - series: calibrant_mean_task_cost{tenant="t", pool="p"}
        values: 2.4x40
      - series: calibrant_budget{tenant="t", pool="p"}
        values: 2x40
    alert_rule_test:
      - { eval_time: 29m, alertname: CalibrantOverBudget, exp_alerts: [] }
      - eval_time: 31m
        alertname: CalibrantOverBudget
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p }
            exp_annotations:
              summary: Tasks of t/p cost more than its budget allows.
              runbook: docs/runbook.md#calibrantoverbudget

  - name: An interval that lies above the target fires
    interval: 1m
    input_series:
      - series: calibrant_accepted_error_ratio{tenant="t", pool="p", bound="low"}
        values: 0.06x40
      - series: calibrant_max_error_ratio{tenant="t", pool="p"}
        values: 0.05x40
    alert_rule_test:
      - { eval_time: 14m, alertname: CalibrantErrorTargetMissed, exp_alerts: [] }
      - eval_time: 16m
        alertname: CalibrantErrorTargetMissed
        exp_alerts:
          - exp_labels: { severity: critical, tenant: t, pool: p }
            exp_annotations:
              summary: Accepted answers of t/p are wrong more often than its target allows.
              runbook: docs/runbook.md#calibranterrortargetmissed

  - name: An estimate that is above the target within its noise stays quiet
    interval: 1m
    input_series:
      - series: calibrant_accepted_error_ratio{tenant="t", pool="p", bound="low"}
        values: 0.04x40
      - series: calibrant_accepted_error_ratio{tenant="t", pool="p", bound="estimate"}
        values: 0.07x40
      - series: calibrant_max_error_ratio{tenant="t", pool="p"}
        values: 0.05x40
    alert_rule_test:
      - { eval_time: 35m, alertname: CalibrantErrorTargetMissed, exp_alerts: [] }

  - name: A run of unanswered reviews fires
    interval: 1m
    input_series:
      - series: calibrant_reviews_stopped{tenant="t", pool="p"}
        values: 1x40
    alert_rule_test:
      - { eval_time: 29m, alertname: CalibrantReviewsStopped, exp_alerts: [] }
      - eval_time: 31m
        alertname: CalibrantReviewsStopped
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p }
            exp_annotations:
              summary: The reviews that t/p asks for are not being done.
              runbook: docs/runbook.md#calibrantreviewsstopped

  - name: A few overdue reviews fire if none is done
    interval: 1m
    input_series:
      - series: calibrant_reviews_overdue{tenant="t", pool="p"}
        values: 3x40
      - series: calibrant_reviews_total{tenant="t", pool="p", result="done"}
        values: 7x40
    alert_rule_test:
      - { eval_time: 29m, alertname: CalibrantReviewsStopped, exp_alerts: [] }
      - eval_time: 31m
        alertname: CalibrantReviewsStopped
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p }
            exp_annotations:
              summary: The reviews that t/p asks for are not being done.
              runbook: docs/runbook.md#calibrantreviewsstopped

  - name: Overdue reviews stay quiet while others are done
    interval: 1m
    input_series:
      - series: calibrant_reviews_overdue{tenant="t", pool="p"}
        values: 3x40
      - series: calibrant_reviews_total{tenant="t", pool="p", result="done"}
        values: 7+1x40
    alert_rule_test:
      - { eval_time: 35m, alertname: CalibrantReviewsStopped, exp_alerts: [] }

  - name: A lasting excess fires on time through a move, and ends with the excess
    interval: 1m
    input_series:
      - series: calibrant_excess_calibration_error_ratio{instance="a", tenant="t", pool="p"}
        values: 0.1x19 stale
      - series: calibrant_excess_calibration_error_ratio{instance="b", tenant="t", pool="p"}
        values: _x27 0.1x12 0x5
    alert_rule_test:
      - { eval_time: 29m, alertname: CalibrantMiscalibrated, exp_alerts: [] }
      - eval_time: 31m
        alertname: CalibrantMiscalibrated
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p }
            exp_annotations:
              summary: A model of t/p stays miscalibrated after correction.
              runbook: docs/runbook.md#calibrantmiscalibrated
      - { eval_time: 41m, alertname: CalibrantMiscalibrated, exp_alerts: [] }

  - name: Noise and a passing spike stay quiet
    interval: 1m
    input_series:
      - series: calibrant_excess_calibration_error_ratio{instance="a", tenant="t", pool="p"}
        values: 0.02x10 0.2x20 0.02x30
    alert_rule_test:
      - { eval_time: 31m, alertname: CalibrantMiscalibrated, exp_alerts: [] }
      - { eval_time: 45m, alertname: CalibrantMiscalibrated, exp_alerts: [] }

  - name: An alarm fires for an hour, through a move
    interval: 1m
    input_series:
      - series: calibrant_last_drift_timestamp_seconds{instance="a", tenant="t", pool="p", direction="overconfident"}
        values: _x10 590x5 stale
      - series: calibrant_last_drift_timestamp_seconds{instance="b", tenant="t", pool="p", direction="overconfident"}
        values: _x40 590x40
    alert_rule_test:
      - { eval_time: 9m, alertname: CalibrantDrift, exp_alerts: [] }
      - eval_time: 10m
        alertname: CalibrantDrift
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p, direction: overconfident }
            exp_annotations:
              summary: Models of t/p have turned overconfident.
              runbook: docs/runbook.md#calibrantdrift
      - eval_time: 30m
        alertname: CalibrantDrift
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p, direction: overconfident }
            exp_annotations:
              summary: Models of t/p have turned overconfident.
              runbook: docs/runbook.md#calibrantdrift
      - eval_time: 69m
        alertname: CalibrantDrift
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p, direction: overconfident }
            exp_annotations:
              summary: Models of t/p have turned overconfident.
              runbook: docs/runbook.md#calibrantdrift
      - { eval_time: 71m, alertname: CalibrantDrift, exp_alerts: [] }

  - name: An old alarm that is replayed on a new instance, and an import, stay quiet
    interval: 1m
    input_series:
      - series: calibrant_last_drift_timestamp_seconds{instance="b", tenant="t", pool="p", direction="overconfident"}
        values: _x70 60x20
      - series: calibrant_drift_alarms_total{instance="b", tenant="t", pool="p"}
        values: _x70 1+3x20
    alert_rule_test:
      - { eval_time: 70m, alertname: CalibrantDrift, exp_alerts: [] }
      - { eval_time: 80m, alertname: CalibrantDrift, exp_alerts: [] }

  - name: Tasks without outcomes fire, through a move
    interval: 1m
    input_series:
      - series: calibrant_tasks_since_outcome{instance="a", tenant="t", pool="p"}
        values: 0+5x70 stale
      - series: calibrant_last_outcome_timestamp_seconds{instance="a", tenant="t", pool="p"}
        values: 0x70 stale
      - series: calibrant_tasks_since_outcome{instance="b", tenant="t", pool="p"}
        values: _x80 400+5x20
      - series: calibrant_last_outcome_timestamp_seconds{instance="b", tenant="t", pool="p"}
        values: _x80 0x20
    alert_rule_test:
      - { eval_time: 89m, alertname: CalibrantOutcomesStopped, exp_alerts: [] }
      - eval_time: 92m
        alertname: CalibrantOutcomesStopped
        exp_alerts:
          - exp_labels: { severity: warning, tenant: t, pool: p }
            exp_annotations:
              summary: Tasks still reach t/p, but outcomes do not.
              runbook: docs/runbook.md#calibrantoutcomesstopped

  - name: An idle pool and a graded one stay quiet
    interval: 1m
    input_series:
      - series: calibrant_tasks_since_outcome{instance="a", tenant="t", pool="idle"}
        values: 0+10x10 100x110
      - series: calibrant_last_outcome_timestamp_seconds{instance="a", tenant="t", pool="idle"}
        values: 0x120
      - series: calibrant_tasks_since_outcome{instance="a", tenant="t", pool="p"}
        values: 60+1x120
      - series: calibrant_last_outcome_timestamp_seconds{instance="a", tenant="t", pool="p"}
        values: 0+60x120
    alert_rule_test:
      - { eval_time: 92m, alertname: CalibrantOutcomesStopped, exp_alerts: [] }
      - { eval_time: 120m, alertname: CalibrantOutcomesStopped, exp_alerts: [] }

  - name: A collapse fires, through a move
    interval: 1m
    input_series:
      - series: calibrant_best_live_accuracy_ratio{instance="a", tenant="t", pool="p"}
        values: 0.85x59 0.25x4 stale
      - series: calibrant_best_live_accuracy_ratio{instance="b", tenant="t", pool="p"}
        values: _x72 0.25x10
    alert_rule_test:
      - { eval_time: 59m, alertname: CalibrantAccuracyCollapsed, exp_alerts: [] }
      - eval_time: 63m
        alertname: CalibrantAccuracyCollapsed
        exp_alerts:
          - exp_labels: { severity: critical, tenant: t, pool: p }
            exp_annotations:
              summary: Every model of t/p is suddenly wrong. Suspect the grader.
              runbook: docs/runbook.md#calibrantaccuracycollapsed
      - eval_time: 70m
        alertname: CalibrantAccuracyCollapsed
        exp_alerts:
          - exp_labels: { severity: critical, tenant: t, pool: p }
            exp_annotations:
              summary: Every model of t/p is suddenly wrong. Suspect the grader.
              runbook: docs/runbook.md#calibrantaccuracycollapsed
      - eval_time: 75m
        alertname: CalibrantAccuracyCollapsed
        exp_alerts:
          - exp_labels: { severity: critical, tenant: t, pool: p }
            exp_annotations:
              summary: Every model of t/p is suddenly wrong. Suspect the grader.
              runbook: docs/runbook.md#calibrantaccuracycollapsed

  - name: Harder work, and noise in a pool that is seldom right, stay quiet
    interval: 1m
    input_series:
      - series: calibrant_best_live_accuracy_ratio{instance="a", tenant="t", pool="p"}
        values: 0.85x59 0.55x20
      - series: calibrant_best_live_accuracy_ratio{instance="a", tenant="t", pool="hard"}
        values: 0.15x59 0.05x20
    alert_rule_test:
      - { eval_time: 70m, alertname: CalibrantAccuracyCollapsed, exp_alerts: [] }

  - name: Lag with no progress fires, through a move
    interval: 1m
    input_series:
      - series: calibrant_partition_position{instance="a", partition="0"}
        values: 7x2 stale
      - series: calibrant_partition_lag_records{instance="a", partition="0"}
        values: 10+10x2 stale
      - series: calibrant_partition_position{instance="b", partition="0"}
        values: _x5 7x10
      - series: calibrant_partition_lag_records{instance="b", partition="0"}
        values: _x5 60+10x10
    alert_rule_test:
      - { eval_time: 4m, alertname: CalibrantFoldStalled, exp_alerts: [] }
      - eval_time: 6m
        alertname: CalibrantFoldStalled
        exp_alerts:
          - exp_labels: { severity: critical, partition: '0' }
            exp_annotations:
              summary: Partition 0 has events waiting, and folds none.
              runbook: docs/runbook.md#calibrantfoldstalled

  - name: A replay that lags but moves, and an idle partition, stay quiet
    interval: 1m
    input_series:
      - series: calibrant_partition_position{instance="a", partition="0"}
        values: 0+1000x20
      - series: calibrant_partition_lag_records{instance="a", partition="0"}
        values: 90000-1000x20
      - series: calibrant_partition_position{instance="a", partition="1"}
        values: 7x20
      - series: calibrant_partition_lag_records{instance="a", partition="1"}
        values: 0x14 1 0x4
    alert_rule_test:
      - { eval_time: 15m, alertname: CalibrantFoldStalled, exp_alerts: [] }
      - { eval_time: 20m, alertname: CalibrantFoldStalled, exp_alerts: [] }

  - name: A halt fires, through a move
    interval: 1m
    input_series:
      - series: calibrant_partition_halted{instance="a", partition="0"}
        values: 0 1 1 stale
      - series: calibrant_partition_halted{instance="b", partition="0"}
        values: _x4 0 1x5
    alert_rule_test:
      - eval_time: 1m
        alertname: CalibrantPartitionHalted
        exp_alerts:
          - exp_labels: { severity: critical, partition: '0' }
            exp_annotations:
              summary: Partition 0 is halted, and waits for an operator.
              runbook: docs/runbook.md#calibrantpartitionhalted
      - eval_time: 4m
        alertname: CalibrantPartitionHalted
        exp_alerts:
          - exp_labels: { severity: critical, partition: '0' }
            exp_annotations:
              summary: Partition 0 is halted, and waits for an operator.
              runbook: docs/runbook.md#calibrantpartitionhalted
      - eval_time: 8m
        alertname: CalibrantPartitionHalted
        exp_alerts:
          - exp_labels: { severity: critical, partition: '0' }
            exp_annotations:
              summary: Partition 0 is halted, and waits for an operator.
              runbook: docs/runbook.md#calibrantpartitionhalted

  - name: A partition that folds stays quiet
    interval: 1m
    input_series:
      - series: calibrant_partition_halted{instance="a", partition="0"}
        values: 0x10
    alert_rule_test:
      - { eval_time: 10m, alertname: CalibrantPartitionHalted, exp_alerts: [] }

  - name: A partition that nobody takes over fires
    interval: 1m
    input_series:
      - series: calibrant_partition_halted{instance="a", partition="0"}
        values: 0x4 stale
    alert_rule_test:
      - { eval_time: 9m, alertname: CalibrantPartitionUnowned, exp_alerts: [] }
      - eval_time: 11m
        alertname: CalibrantPartitionUnowned
        exp_alerts:
          - exp_labels: { severity: critical, partition: '0' }
            exp_annotations:
              summary: No calibrator reports partition 0.
              runbook: docs/runbook.md#calibrantpartitionunowned

  - name: A move stays quiet
    interval: 1m
    input_series:
      - series: calibrant_partition_halted{instance="a", partition="0"}
        values: 0x4 stale
      - series: calibrant_partition_halted{instance="b", partition="0"}
        values: _x8 0x20
    alert_rule_test:
      - { eval_time: 7m, alertname: CalibrantPartitionUnowned, exp_alerts: [] }
      - { eval_time: 20m, alertname: CalibrantPartitionUnowned, exp_alerts: [] }

  - name: A pool that is set aside fires through a move, until it is rebuilt
    interval: 1m
    input_series:
      - series: calibrant_partition_set_aside_pools{instance="a", partition="0"}
        values: 0 1 1 stale
      - series: calibrant_partition_set_aside_pools{instance="b", partition="0"}
        values: _x8 1 0x5
    alert_rule_test:
      - eval_time: 1m
        alertname: CalibrantPoolSetAside
        exp_alerts:
          - exp_labels: { severity: warning, partition: '0' }
            exp_annotations:
              summary: A pool of partition 0 is set aside, and learns nothing.
              runbook: docs/runbook.md#calibrantpoolsetaside
      - eval_time: 6m
        alertname: CalibrantPoolSetAside
        exp_alerts:
          - exp_labels: { severity: warning, partition: '0' }
            exp_annotations:
              summary: A pool of partition 0 is set aside, and learns nothing.
              runbook: docs/runbook.md#calibrantpoolsetaside
      - { eval_time: 9m, alertname: CalibrantPoolSetAside, exp_alerts: [] }

  - name: Sound pools stay quiet
    interval: 1m
    input_series:
      - series: calibrant_partition_set_aside_pools{instance="a", partition="0"}
        values: 0x10
    alert_rule_test:
      - { eval_time: 10m, alertname: CalibrantPoolSetAside, exp_alerts: [] }

  - name: Snapshots that keep failing fire
    interval: 1m
    input_series:
      - series: calibrant_partition_snapshots_failing{instance="a", partition="0"}
        values: 1x40
    alert_rule_test:
      - eval_time: 35m
        alertname: CalibrantSnapshotsFailing
        exp_alerts:
          - exp_labels: { severity: warning, partition: '0' }
            exp_annotations:
              summary: Partition 0 cannot save snapshots or delete old events.
              runbook: docs/runbook.md#calibrantsnapshotsfailing

  - name: A snapshot that fails during a short outage stays quiet
    interval: 1m
    input_series:
      - series: calibrant_partition_snapshots_failing{instance="a", partition="0"}
        values: 1x10 0x30
    alert_rule_test:
      - { eval_time: 10m, alertname: CalibrantSnapshotsFailing, exp_alerts: [] }
      - { eval_time: 35m, alertname: CalibrantSnapshotsFailing, exp_alerts: [] }

  - name: A ledger that has lost events fires for an hour, even if that was found at start-up
    interval: 1m
    input_series:
      - series: calibrant_partition_rollbacks{instance="a", partition="0"}
        values: 1x90
    alert_rule_test:
      - eval_time: 5m
        alertname: CalibrantLedgerRolledBack
        exp_alerts:
          - exp_labels: { severity: warning, partition: '0' }
            exp_annotations:
              summary: Partition 0 of the ledger has lost events, and was folded anew.
              runbook: docs/runbook.md#calibrantledgerrolledback

  - name: A ledger that has lost nothing, or not lately, stays quiet
    interval: 1m
    input_series:
      - series: calibrant_partition_rollbacks{instance="a", partition="0"}
        values: 1x90
      - series: calibrant_partition_rollbacks{instance="a", partition="1"}
        values: _x60 0x30
    alert_rule_test:
      - { eval_time: 70m, alertname: CalibrantLedgerRolledBack, exp_alerts: [] }

  - name: Lasting degradation fires
    interval: 1m
    input_series:
      - series: calibrant_degraded_selections_total{instance="a"}
        values: 0+50x20
      - series: calibrant_http_request_duration_seconds_count{instance="a", route="/v1/select", status="200"}
        values: 0+100x20
    alert_rule_test:
      - { eval_time: 9m, alertname: CalibrantSelectionsDegraded, exp_alerts: [] }
      - eval_time: 12m
        alertname: CalibrantSelectionsDegraded
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: More than 5% of selections are made without the current corrections.
              runbook: docs/runbook.md#calibrantselectionsdegraded

  - name: A short catch-up and a trickle stay quiet
    interval: 1m
    input_series:
      - series: calibrant_degraded_selections_total{instance="a"}
        values: 0+100x3 301+1x20
      - series: calibrant_http_request_duration_seconds_count{instance="a", route="/v1/select", status="200"}
        values: 0+100x24
    alert_rule_test:
      - { eval_time: 7m, alertname: CalibrantSelectionsDegraded, exp_alerts: [] }
      - { eval_time: 12m, alertname: CalibrantSelectionsDegraded, exp_alerts: [] }
      - { eval_time: 20m, alertname: CalibrantSelectionsDegraded, exp_alerts: [] }

  - name: A new dead letter fires
    interval: 1m
    input_series:
      - series: calibrant_dead_letters_total{instance="a", inbox="outcomes"}
        values: 0x29 1x30
      - series: process_start_time_seconds{instance="a"}
        values: 0x60
    alert_rule_test:
      - { eval_time: 29m, alertname: CalibrantDeadLetters, exp_alerts: [] }
      - eval_time: 30m
        alertname: CalibrantDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning, inbox: outcomes }
            exp_annotations:
              summary: The outcomes inbox has had unusable records.
              runbook: docs/runbook.md#calibrantdeadletters
      - { eval_time: 50m, alertname: CalibrantDeadLetters, exp_alerts: [] }

  - name: A dead letter from before the first scrape fires
    interval: 1m
    input_series:
      - series: calibrant_dead_letters_total{instance="a", inbox="outcomes"}
        values: 1x5
      - series: process_start_time_seconds{instance="a"}
        values: 0x5
    alert_rule_test:
      - eval_time: 2m
        alertname: CalibrantDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning, inbox: outcomes }
            exp_annotations:
              summary: The outcomes inbox has had unusable records.
              runbook: docs/runbook.md#calibrantdeadletters

  - name: Old dead letters and a restart stay quiet
    interval: 1m
    input_series:
      - series: calibrant_dead_letters_total{instance="a", inbox="outcomes"}
        values: 4x29 0x10
      - series: process_start_time_seconds{instance="a"}
        values: 0x29 1790x10
    alert_rule_test:
      - { eval_time: 20m, alertname: CalibrantDeadLetters, exp_alerts: [] }
      - { eval_time: 35m, alertname: CalibrantDeadLetters, exp_alerts: [] }

# Calibrant's alerts. Each one's `runbook` names its section of docs/runbook.md.
#
# Nothing here depends on `job`. `namespace`, where a scrape adds it, keeps several deployments apart.
groups:
  - name: calibrant-pools
    rules:
      # When a partition moves, its pools' series stop on one instance and later start on another. These rules drop
      # the instance and carry the last value over the gap, so that no alert resolves or starts its wait again.
      - record: pool:calibrant_excess_calibration_error:ratio
        expr: |
          max by (namespace, tenant, pool) (calibrant_excess_calibration_error_ratio)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_excess_calibration_error_ratio[15m]))
      - record: pool:calibrant_best_live_accuracy:ratio
        expr: |
          max by (namespace, tenant, pool) (calibrant_best_live_accuracy_ratio)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_best_live_accuracy_ratio[15m]))
      - record: pool:calibrant_tasks_since_outcome:max
        expr: |
          max by (namespace, tenant, pool) (calibrant_tasks_since_outcome)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_tasks_since_outcome[15m]))
      - record: pool:calibrant_accepted_error_low:ratio
        expr: |
          max by (namespace, tenant, pool) (calibrant_accepted_error_ratio{bound="low"})
          or max by (namespace, tenant, pool) (last_over_time(calibrant_accepted_error_ratio{bound="low"}[15m]))
      - record: pool:calibrant_max_error:ratio
        expr: |
          max by (namespace, tenant, pool) (calibrant_max_error_ratio)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_max_error_ratio[15m]))
      - record: pool:calibrant_reviews_stopped:max
        expr: |
          max by (namespace, tenant, pool) (calibrant_reviews_stopped)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_reviews_stopped[15m]))
      - record: pool:calibrant_reviews_overdue:max
        expr: |
          max by (namespace, tenant, pool) (calibrant_reviews_overdue)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_reviews_overdue[15m]))
      - record: pool:calibrant_spend_to_budget:ratio
        expr: |
          max by (namespace, tenant, pool) (calibrant_mean_task_cost / calibrant_budget)
          or max by (namespace, tenant, pool) (last_over_time(calibrant_mean_task_cost[15m]) / last_over_time(calibrant_budget[15m]))
      # A warning that has ended has no series either, so this bridges only a short gap.
      - record: pool:calibrant_pool_warning:max
        expr: max by (namespace, tenant, pool, warning) (last_over_time(calibrant_pool_warning[5m]))

      # Every warning of a pool fires one of these two.
      - alert: CalibrantGateShut
        expr: pool:calibrant_pool_warning:max{warning=~"unverified|target-lost|unreachable"}
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.tenant }}/{{ $labels.pool }} cannot vouch for its answers: {{ $labels.warning }}.'
          runbook: docs/runbook.md#calibrantgateshut

      - alert: CalibrantPoolWarning
        expr: pool:calibrant_pool_warning:max{warning!~"unverified|target-lost|unreachable"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.tenant }}/{{ $labels.pool }} needs its owner: {{ $labels.warning }}.'
          runbook: docs/runbook.md#calibrantpoolwarning

      - alert: CalibrantPoolNotConfigured
        expr: |
          max by (namespace, tenant, pool) (calibrant_pool_configured) == 0
          and on (namespace, tenant) calibrant_gate_status
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.tenant }}/{{ $labels.pool }} was never configured, and accepts every answer.'
          runbook: docs/runbook.md#calibrantpoolnotconfigured

      - alert: CalibrantWorkloadTargetMissed
        expr: |
          max by (namespace, tenant, pool, workload) (last_over_time(calibrant_workload_accepted_error_ratio{bound="low"}[5m]))
          > max by (namespace, tenant, pool, workload) (last_over_time(calibrant_workload_max_error_ratio[5m]))
          and on (namespace, tenant, pool) pool:calibrant_pool_warning:max{warning="over-target"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The workload {{ $labels.workload }} of {{ $labels.tenant }}/{{ $labels.pool }} is over its error target.
          runbook: docs/runbook.md#calibrantworkloadtargetmissed

      - alert: CalibrantOverBudget
        expr: pool:calibrant_spend_to_budget:ratio > 1.1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Tasks of {{ $labels.tenant }}/{{ $labels.pool }} cost more than its budget allows.
          runbook: docs/runbook.md#calibrantoverbudget

      # The estimate is above the target about half of the time by chance, so the whole interval has to be.
      - alert: CalibrantErrorTargetMissed
        expr: pool:calibrant_accepted_error_low:ratio > pool:calibrant_max_error:ratio
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Accepted answers of {{ $labels.tenant }}/{{ $labels.pool }} are wrong more often than its target allows.
          runbook: docs/runbook.md#calibranterrortargetmissed

      # A quiet pool takes long to ask for 50 reviews, so a day with overdue ones and none done counts too.
      - alert: CalibrantReviewsStopped
        expr: |
          pool:calibrant_reviews_stopped:max > 0
          or (
            pool:calibrant_reviews_overdue:max > 0
            unless sum by (namespace, tenant, pool) (changes(calibrant_reviews_total{result="done"}[1d])) > 0
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The reviews that {{ $labels.tenant }}/{{ $labels.pool }} asks for are not being done.
          runbook: docs/runbook.md#calibrantreviewsstopped

      - alert: CalibrantMiscalibrated
        expr: pool:calibrant_excess_calibration_error:ratio > 0.05
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A model of {{ $labels.tenant }}/{{ $labels.pool }} stays miscalibrated after correction.
          runbook: docs/runbook.md#calibrantmiscalibrated

      # The time of the alarm is part of the state. The counter would jump on an import or a rebuild, and would show
      # no increase for an alarm that came just after a move.
      - alert: CalibrantDrift
        expr: |
          time() - max by (namespace, tenant, pool, direction) (
            last_over_time(calibrant_last_drift_timestamp_seconds[1h])
          ) < 3600
        labels:
          severity: warning
        annotations:
          summary: Models of {{ $labels.tenant }}/{{ $labels.pool }} have turned {{ $labels.direction }}.
          runbook: docs/runbook.md#calibrantdrift

      - alert: CalibrantModelChanged
        expr: |
          time() - max by (namespace, tenant, pool, model, basis) (
            last_over_time(calibrant_last_behaviour_alarm_timestamp_seconds[1h])
          ) < 3600
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.basis }} of {{ $labels.model }} in {{ $labels.tenant }}/{{ $labels.pool }} has changed.
          runbook: docs/runbook.md#calibrantmodelchanged

      # A pool that is merely idle has no outcomes either, so tasks must still be coming in.
      - alert: CalibrantOutcomesStopped
        expr: |
          pool:calibrant_tasks_since_outcome:max >= 50
          and pool:calibrant_tasks_since_outcome:max > min_over_time(pool:calibrant_tasks_since_outcome:max[1h])
          and time() - max by (namespace, tenant, pool) (
            last_over_time(calibrant_last_outcome_timestamp_seconds[15m])
          ) > 3600
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Tasks still reach {{ $labels.tenant }}/{{ $labels.pool }}, but outcomes do not.
          runbook: docs/runbook.md#calibrantoutcomesstopped

      # The fall must also be large in points, since chance alone can halve a low accuracy.
      - alert: CalibrantAccuracyCollapsed
        expr: |
          pool:calibrant_best_live_accuracy:ratio < 0.5 * avg_over_time(pool:calibrant_best_live_accuracy:ratio[1d])
          and avg_over_time(pool:calibrant_best_live_accuracy:ratio[1d]) - pool:calibrant_best_live_accuracy:ratio > 0.2
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Every model of {{ $labels.tenant }}/{{ $labels.pool }} is suddenly wrong. Suspect the grader.
          runbook: docs/runbook.md#calibrantaccuracycollapsed

  - name: calibrant-services
    rules:
      - record: partition:calibrant_partition_position:max
        expr: |
          max by (namespace, partition) (calibrant_partition_position)
          or max by (namespace, partition) (last_over_time(calibrant_partition_position[15m]))
      - record: partition:calibrant_partition_lag_records:max
        expr: |
          max by (namespace, partition) (calibrant_partition_lag_records)
          or max by (namespace, partition) (last_over_time(calibrant_partition_lag_records[15m]))

      # A replay or an import lags too, but its position moves.
      - alert: CalibrantFoldStalled
        expr: |
          partition:calibrant_partition_lag_records:max > 0
          unless changes(partition:calibrant_partition_position:max[5m]) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Partition {{ $labels.partition }} has events waiting, and folds none.
          runbook: docs/runbook.md#calibrantfoldstalled

      - alert: CalibrantPartitionHalted
        expr: max by (namespace, partition) (max_over_time(calibrant_partition_halted[5m])) > 0
        labels:
          severity: critical
        annotations:
          summary: Partition {{ $labels.partition }} is halted, and waits for an operator.
          runbook: docs/runbook.md#calibrantpartitionhalted

      # With no calibrator there are no series, and every other alert would fall silent.
      - alert: CalibrantPartitionUnowned
        expr: |
          max by (namespace, partition) (last_over_time(calibrant_partition_halted[1d]))
          unless max by (namespace, partition) (calibrant_partition_halted)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No calibrator reports partition {{ $labels.partition }}.
          runbook: docs/runbook.md#calibrantpartitionunowned

      - alert: CalibrantPoolSetAside
        expr: |
          (
            max by (namespace, partition) (calibrant_partition_set_aside_pools)
            or max by (namespace, partition) (last_over_time(calibrant_partition_set_aside_pools[15m]))
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: A pool of partition {{ $labels.partition }} is set aside, and learns nothing.
          runbook: docs/runbook.md#calibrantpoolsetaside

      - alert: CalibrantSnapshotsFailing
        expr: max by (namespace, partition) (calibrant_partition_snapshots_failing) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Partition {{ $labels.partition }} cannot save snapshots or delete old events.
          runbook: docs/runbook.md#calibrantsnapshotsfailing

      - alert: CalibrantLedgerRolledBack
        # A calibrator may find it as it starts, so a series that is new counts too.
        expr: |
          max by (namespace, partition) (
            calibrant_partition_rollbacks > 0 unless calibrant_partition_rollbacks == calibrant_partition_rollbacks offset 1h
          )
        labels:
          severity: warning
        annotations:
          summary: Partition {{ $labels.partition }} of the ledger has lost events, and was folded anew.
          runbook: docs/runbook.md#calibrantledgerrolledback

      - alert: CalibrantSelectionsDegraded
        expr: |
          sum by (namespace) (rate(calibrant_degraded_selections_total[5m]))
          / sum by (namespace) (rate(calibrant_http_request_duration_seconds_count{route="/v1/select", status="200"}[5m]))
          > 0.05
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: More than 5% of selections are made without the current corrections.
          runbook: docs/runbook.md#calibrantselectionsdegraded

      # `increase` misses what a process counted before its first scrape, which the second half catches.
      - alert: CalibrantDeadLetters
        expr: |
          sum by (namespace, inbox) (
            increase(calibrant_dead_letters_total[15m]) > 0
            or (calibrant_dead_letters_total > 0 and ignoring (inbox) time() - process_start_time_seconds < 900)
          )
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.inbox }} inbox has had unusable records.
          runbook: docs/runbook.md#calibrantdeadletters

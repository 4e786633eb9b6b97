# Alert rules for Hearth's /metrics. Name this file under `rule_files` in prometheus.yml.
groups:
  - name: hearth
    rules:
      - alert: HearthHasNoWorker
        expr: hearth_workers == 0 or absent(hearth_workers)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Hearth is down or has no worker, so nothing scales and no notice is sent.

      - alert: HearthIsOverloaded
        expr: hearth_unattended_seconds > 60
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A stack has waited more than a minute for a worker.

      - alert: HearthNoticesAreNotDelivered
        expr: hearth_notices_retrying > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Notices do not reach {{ $labels.target }} of {{ $labels.project }}."

      - alert: HearthStackFailed
        expr: hearth_stack_condition{condition=~"failed|rolled_back"}
        for: 1m
        keep_firing_for: 10m  # the condition is absent while a retry runs
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.project }}/{{ $labels.stack }} is {{ $labels.condition }}."

      - alert: HearthStackNeedsAttention
        expr: hearth_stack_condition{condition=~"unhealthy|waiting|unreachable|drifted"}
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.project }}/{{ $labels.stack }} is {{ $labels.condition }}."

      - alert: HearthGroupIsShort
        expr: hearth_group_working_members < hearth_group_desired_members
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.group }} of {{ $labels.stack }} has only {{ $value }} working."

      - alert: HearthGroupIsAtItsMaximum
        expr: >-
          hearth_group_desired_members == hearth_group_max_members
          and hearth_group_max_members > hearth_group_min_members
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} of {{ $labels.stack }} cannot grow past {{ $value }}."

groups:
  - name: pagequilt
    rules:
      - alert: PagequiltAbsent
        expr: absent(pagequilt_ready)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No pagequilt process is being scraped.

      - alert: PagequiltNotReady
        expr: pagequilt_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot use the {{ $labels.part }}. Run `pagequilt doctor`."

      - alert: PagequiltQueueStalled
        expr: >
          (max by (queue) (pagequilt_queue_depth) > 0 or sum by (queue) (pagequilt_queue_held) > 0)
          unless sum by (queue) (rate(pagequilt_messages_total{outcome="done"}[10m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Messages wait in {{ $labels.queue }} and none gets done. Is its service running?"

      - alert: PagequiltQueueLagging
        expr: >
          histogram_quantile(0.9, sum by (queue, le) (rate(pagequilt_queue_lag_seconds_bucket[10m])))
          > 120
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Messages wait over two minutes in {{ $labels.queue }}. Add replicas."

      - alert: PagequiltChecksLate
        expr: max(pagequilt_schedule_lag_seconds) > 300
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Checks are overdue and no fetcher is scheduling them.

      - alert: PagequiltMessagesParked
        expr: max(pagequilt_parked_messages) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Messages are parked. See why with `pagequilt parked`.

      - alert: PagequiltFetchesFailing
        expr: >
          sum(increase(pagequilt_fetches_total{outcome!~"changed|unchanged|not_modified"}[30m]))
          / (sum(increase(pagequilt_fetches_total[30m])) > 20) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most checks fail. Look at DNS, egress, and the `outcome` label.

      - alert: PagequiltComponentsGoingMissing
        expr: >
          max(pagequilt_sources_with_missing_components)
          > 10 + 1.5 * max(pagequilt_sources_with_missing_components offset 6h)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Many sources lost components at once. Sites may be showing the fetcher a wall.

      - alert: PagequiltDeliveriesFailing
        expr: >
          sum(increase(pagequilt_deliveries_total{outcome!="delivered"}[30m]))
          / (sum(increase(pagequilt_deliveries_total[30m])) > 20) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most deliveries to subscribers fail.

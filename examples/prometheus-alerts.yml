# Prometheus alert rules for the metrics of `fpscan --metrics-out` and `xdpgen status`.
groups:
  - name: edgeutils
    rules:
      - alert: FloodInProgress
        expr: fpscan_attacks_active > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is under a flood"

      - alert: FloodIsKeepingUsersOut
        expr: >
          fpscan_attacks_active > 0
          and fpscan_users_served < 0.5 * avg_over_time(fpscan_users_served[30m] offset 10m)
          and avg_over_time(fpscan_users_served[30m] offset 10m) >= 10
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} serves under half of its usual users during a flood"

      - alert: FloodIsNotBeingStopped
        expr: >
          rate(fpscan_matched_packets_total[2m]) > 1000
          and on (instance) sum by (instance) (
            rate(xdpgen_dropped_packets_total[2m]) + rate(xdpgen_challenged_packets_total[2m])
          ) < 100
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has rules for a flood, but stops little of it"

      - alert: FloodWatcherIsDown
        expr: time() - fpscan_heartbeat_timestamp_seconds > 120
        labels: {severity: critical}
        annotations:
          summary: "fpscan on {{ $labels.instance }} has stopped watching"

# Prometheus alerts on the metrics of sign.lua.
groups:
  - name: redis-sign
    rules:
      - alert: SignWriteRefused
        expr: sum without (key) (increase(redis_script_values{key=~"sign_refused_.*"}[5m])) > 0
        labels:
          severity: warning
        annotations:
          summary: The guard refused a write on {{ $labels.instance }}, so a check-in was not stored
          description: The server's log has the key and the offset. Fix the caller, or raise the limit.

      - alert: SignWriteWouldBeRefused
        expr: increase(redis_script_values{key="sign_would_refuse_native"}[5m]) > 0
        labels:
          severity: info
        annotations:
          summary: A native write on {{ $labels.instance }} broke a rule of the guard, and passed in log mode
          description: The server's log has the key and the offset. Fix the caller or the rule before you reject.

      - alert: SignGuardOff
        expr: min without (key) (redis_script_values{key=~"sign_guard_rules|sign_guard_native_rejects"}) == 0
          and ignoring (key) redis_script_values{key="sign_loaded"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Native SETBIT is not guarded on {{ $labels.instance }}
          description: Set sign.guard-rules, and sign.guard-native reject, then run CONFIG REWRITE.

      - alert: SignPanicCaught
        expr: increase(redis_script_values{key="sign_caught_panics"}[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: A bug in the sign module became an error reply on {{ $labels.instance }}
          description: The server's log has the details. Please report them.

      - alert: SignModuleMissing
        expr: redis_script_values{key="sign_loaded"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The sign module is not loaded on {{ $labels.instance }}
          description: Every SIGN command fails there, and will if it is promoted. Add the loadmodule line.

#!/usr/bin/env bats
# The installed unit's own command, and the examples of fpscan-alerts(7).
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

# start_unit VARIABLE=VALUE...: ExecStart, after the substitutions that systemd would make.
start_unit() {
  sed -n '/^ExecStart=/,/[^\\]$/p' "$ROOT/examples/systemd/xdpgen-defend@.service" |
    sed 's/^ExecStart=/exec /; s/\\$//; s/%i/eth0/g; s/\${WATCH_OPTIONS}//; s/\$\$/$/g' | tr -d '\n' >unit
  start_on server env "$@" sh unit 2>unit.log
}

dropped() { on server xdpgen status eth0 --format json | jq .total_packets_dropped; }

@test "the unit can only report, and keeps events, evidence and metrics" {
  start_unit MODE=report 'NOTIFY=cat >>"told me"'
  start_flood
  eventually grep -q '"event":"start"' "told me"
  eventually drops '"action":"log"'
  eventually grep -q 'xdpgen_rule_packets_total.*action="log"' xdpgen.prom
  eventually test -s "$(head -n 1 events.jsonl | jq -r .report)"
  grep -q '^fpscan_attacks_active.* 1$' fpscan.prom
  [ "$(dropped)" = 0 ]
}

@test "the unit defends by default, ends for good on unload, and refuses an unknown mode" {
  start_unit MODE=reprot
  wait $! || [ $? = 78 ]
  contains "$(<unit.log)" "MODE must be defend or report"
  start_unit
  local unit=$!
  start_flood
  eventually drops '"action":"block"'
  on server xdpgen unload eth0
  wait "$unit"
}

@test "fpscan-alerts(7)" {
  stand_in curl 'cat >>posted'
  before() { on server xdpgen unload eth0 && start_flood; }
  has_worked() {
    case $1 in
      *--notify*) grep -q 'Flood start: UDP flood against 203.0.113.7' posted ;;
      *) grep -q '"event":"start"' events.jsonl && drops 'ip.len == 1240' ;;
    esac
  }
  run_page_examples man/fpscan-alerts.7.scd 2
}

#!/usr/bin/env bats
# fpscan --watch with --events, --notify, --save-dir and --metrics-out.

setup() {
  load lib
  cd "$BATS_TEST_TMPDIR" || return
}

teardown() { if mountpoint -q full; then umount full; fi; }

# One attack whose vector changes three times, between quiet times.
shifting_attack() {
  fpscan-traffic --snap 128 users:500:0:32 udp-1240:5k:8:4 syn:8k:12:4 icmp:5k:16:4 memcached:5k:20:4
}

short_attack() { fpscan-traffic --snap 128 users:500:0:12 udp-1240:5k:4:2; }
# The totals are estimated from a sample.
metric_is_near() {
  awk -v name="$1{" -v expected="$2" 'index($1, name) == 1 { ratio = $2 / expected }
    END { exit !(ratio > 0.9 && ratio < 1.1) }' out.prom
}

expressions() { jq -r '.rules[].expression' "$@" | sort -u; }

@test "an attack that changes its vector has one start and one end" {
  shifting_attack | fpscan --watch --hold 3s --events events --notify 'tee -a notified' >rules
  [ "$(jq -r .event events | uniq | xargs)" = "start change end" ]
  [ "$(grep -c '"event":"start"\|"event":"end"' events)" = 2 ]
  [ "$(jq -r '"\(.attack) \(.victim)"' events | sort -u | sed 's/-[0-9a-f]*//')" = \
    "20231114T221328Z 203.0.113.7" ]
  tail -n 1 events | jq -e '(.vectors | length) == 4 and .rules == [] and
    (.packets / 92000 - 1 | fabs) < 0.1 and (.peak_packets_per_second / 8000 - 1 | fabs) < 0.1'
  [ "$(expressions events)" = "$(expressions rules)" ]
  cmp events notified
  lacks "$(<rules)" '"event"'
}

@test "the saved capture begins before the attack, and gives the same rules" {
  shifting_attack | fpscan --watch --hold 3s --events events --save-dir saved >rules
  local report
  report=$(jq -r .report events | sort -u)
  contains "$(<"$report")" "Flood of 4 vectors against 203.0.113.7"
  contains "$(<"$report")" ">22:13:28<"
  contains "$(TZ=UTC tcpdump -nr "${report%html}pcapng" -c 1)" "22:13:23."
  [ "$(fpscan "${report%html}pcapng" | expressions)" = "$(expressions rules)" ]
}

@test "the oldest evidence goes first, and other files stay" {
  mkdir saved
  truncate -s 300K saved/2020010{1,2,3}T000000Z-00000000.pcapng saved/mine.pcapng
  short_attack | fpscan --watch --hold 1s --save-dir saved --save-size 1M >rules
  [ ! -e saved/20200101T000000Z-00000000.pcapng ]
  [ -e saved/20200103T000000Z-00000000.pcapng ]
  [ -e saved/mine.pcapng ]
  [ "$(cat saved/2* | wc -c)" -le 1048576 ]
  [ "$(fpscan saved/2023*.pcapng | expressions)" = "$(expressions rules)" ]
}

@test "a flood of requests is told of, and its lines are kept" {
  awk 'BEGIN {
    for (i = 0; i < 6000; i++) {
      time = sprintf("[20/Jun/2024:17:%02d:%02d +0000]", i / 3000, i / 50 % 60)
      printf "10.0.%d.%d - - %s \"GET /page/%d HTTP/1.1\" 200 9 \"-\" \"Mozilla/5.0\"\n", i % 7, i % 199, time, i % 97
      for (j = 0; i >= 3000 && i < 3500 && j < 20; j++)
        printf "172.16.%d.%d - - %s \"POST /login HTTP/1.1\" 403 9 \"-\" \"evil\"\n", j, i % 250, time
    }
  }' >access.log
  fpscan --watch --hold 5s --events events --save-dir saved --metrics-out out.prom access.log >rules
  [ "$(jq -r .event events | xargs)" = "start end" ]
  tail -n 1 events | jq -e '.requests > 8000 and .peak_requests_per_second > 900'
  [ "$(grep -cvxFf access.log saved/*.log)" = 0 ]
  [ "$(fpscan saved/*.log | expressions)" = "$(expressions rules)" ]
  metric_is_near fpscan_requests_total 16000
}

@test "the metrics add up, and Prometheus accepts them and the alert rules" {
  short_attack | fpscan --watch --name edge --metrics-out out.prom >rules
  promtool check metrics <out.prom
  grep -x 'fpscan_attacks_active{ruleset="edge"} 1' out.prom
  metric_is_near fpscan_matched_packets_total 10000
  promtool test rules "$FIXTURES/fpscan/prometheus-alerts-test.yml"
  while read -r metric; do
    grep -q "^$metric{" out.prom
  done < <(grep -o 'fpscan_[a-z_]*' "$ROOT/examples/prometheus-alerts.yml")
}

@test "a hung command holds no rule up" {
  short_attack >attack.pcap
  fpscan --watch --hold 1s attack.pcap >expected
  mkfifo gate
  fpscan --watch --hold 1s --notify 'cat gate; exit 3' attack.pcap >rules 2>errors 3>&- &
  eventually cmp -s rules expected
  : >gate
  : >gate
  wait $!
  contains "$(<errors)" "--notify: warning: the command exited with status 3"
}

@test "a full disk costs a warning, no rule, and no half line" {
  need_root
  mkdir full
  mount -t tmpfs -o size=8k tmpfs full
  head -c 8100 /dev/zero | tr '\0' '\n' >full/events
  short_attack >attack.pcap
  run -0 --separate-stderr fpscan --watch --hold 1s --events full/events --save-dir full/saved \
    --metrics-out full/metrics attack.pcap
  [ "$output" = "$(fpscan --watch --hold 1s attack.pcap)" ]
  contains "$stderr" "full/events: warning: "
  contains "$stderr" "full/metrics: warning: "
  [ "$(wc -c <full/events)" = 8100 ]
}

@test "the options need a watcher" {
  short_attack >attack.pcap
  run -2 fpscan --events events attack.pcap
  contains "$output" "--events: error: only a watcher follows attacks"
  run -2 fpscan --watch --save-size 1G attack.pcap
  contains "$output" "add --save-dir"
}

#!/usr/bin/env bats
load lib

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  xdpgen-traffic 1000 --sources 10 --pps 100 >flood.pcap
}

totals() { xdpgen test "$@" --format json | jq -r '"\(.dropped) \(.passed)"'; }

@test "test counts each rule's hits, and the totals" {
  need_root
  echo '{"rules":[{"id":"seen","action":"log","expression":"udp"},
    {"id":"friend","action":"skip","expression":"ip.src == 198.18.0.1"},
    {"id":"off","action":"block","expression":"udp","enabled":false},
    {"id":"big","action":"block","expression":"ip.len == 1240"}]}' >rules.json
  run -0 xdpgen test flood.pcap rules.json --format json
  [ "$(jq -c '[.dropped, .passed, [.rules[].packets]]' <<<"$output")" = "[900,100,[1000,100,0,900]]" ]
  run -0 xdpgen test flood.pcap <rules.json
  [ "${lines[-1]}" = "1,000 packets: 900 dropped (90.0%), 100 passed" ]
  [ "$(totals flood.pcap rules.json --allow 'ip.src == 198.18.0.2')" = "800 200" ]
}

@test "test limits rates by the capture's clock" {
  need_root
  echo '{"rules":[{"action":"block","expression":"udp","ratelimit":
    {"characteristics":["ip.src"],"period":1,"requests_per_period":5}}]}' >rules.json
  [ "$(totals flood.pcap rules.json)" = "500 500" ]
}

@test "test agrees with tcpdump on real floods" {
  need_root
  need_corpus
  for capture in "$EDGEUTILS_CORPUS"/floods/*.pcap; do
    expected=$(tcpdump -r "$capture" --count 'ip and (udp or tcp[13] & 2 != 0)' 2>/dev/null | cut -d' ' -f1)
    contains " $(totals "$capture" --drop-filter 'ip and (udp or tcp[13] & 2 != 0)')" " $expected "
    contains " $(totals "$capture" --drop 'ip.version == 4 and (ip.proto == "udp" or tcp.flags.syn)')" " $expected "
  done
}

@test "a rule that XDP cannot enforce is refused at its place" {
  echo '{"rules":[{"action":"block","expression":"http.host == \"a\""}]}' >rules.json
  run -2 --separate-stderr xdpgen test flood.pcap rules.json
  [ "$output" = "" ]
  contains "$stderr" "rules.json:1:11: error: 'http.host' cannot be read from a packet"
}

@test "input that is no capture, or both inputs on one pipe, is an error" {
  need_root
  run -2 xdpgen test <(echo hello world) --drop udp
  run -2 xdpgen test - <flood.pcap
  contains "$output" "cannot both come from standard input"
}

@test "an unknown interface is named, with those that exist" {
  for command in load status dump unload confirm sample; do
    run -2 xdpgen "$command" no-such-nic </dev/null
    contains "$output" "there is no network interface 'no-such-nic'"
  done
}

@test "a rule in the other syntax, or a capture in place of rules, is pointed out" {
  run -2 xdpgen test flood.pcap --drop 'udp port 53'
  contains "$output" "that is tcpdump's syntax: give it to --drop-filter"
  run -2 xdpgen test flood.pcap --drop udp --allow-filter 'udp.dstport == 53'
  contains "$output" "that is the rule language: give it to --allow"
  run -2 xdpgen test flood.pcap flood.pcap
  contains "$output" "fpscan flood.pcap > rules.json"
  run -2 xdpgen test flood.pcap --drop 192.0.2.0/24
  contains "$output" "write --drop 'ip.src in {192.0.2.0/24}'"
}

@test "a time or count of zero, and --count alone, are errors" {
  for command in "load --expire 0s" "load --confirm-within 0s" "sample --duration 0s" \
    "sample --count 0" "status --every 1s --count 0"; do
    read -ra words <<<"$command"
    run -2 xdpgen "${words[@]}" no-such-nic </dev/null
    contains "$output" "this cannot be zero"
  done
  run -2 xdpgen status no-such-nic --count 2
  contains "$output" "add --every"
}

@test "systemd accepts the example units" {
  for unit in "$ROOT"/examples/systemd/xdpgen-*@.service; do
    run -0 systemd-analyze verify --man=no "$unit"
    lacks "$output" "${unit##*/}"
  done
}

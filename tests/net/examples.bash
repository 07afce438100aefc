# A server in a network namespace, whose directory holds the files that the examples name.
# shellcheck source=lib.bash
source "$BATS_TEST_DIRNAME/lib.bash"

examples_setup() {
  net_setup
  net_hosts client server
  net_veth client eth0 server eth0
  net_address server eth0 10.0.0.1/24 192.0.2.2/28
  mkdir -m 777 "$BATS_TEST_TMPDIR/home"
  cd "$BATS_TEST_TMPDIR/home" || return
  export PIPESAFE_STATE_DIR=$PWD/state
  fpscan-traffic --snap 128 users:1000:0:10 udp-1240:4000:2:8 ntp:2000:6:4 >flood.pcap
  fpscan-traffic --snap 128 users:1000:0:10 | tee quiet.pcap >ordinary.pcap
  seq -f '198.51.100.%g - - [20/Jun/2024:17:47:05 +0000] "GET /a?b HTTP/1.1" 200 9 "-" "curl"' 50 >access.log
  echo '{"rules": [{"id": "admin", "action": "block", "expression": "http.request.uri.path == \"/admin\""}]}' |
    tee waf.json >live.json
}

# Keeps packets arriving at the server's eth0 for a few seconds.
start_flood() {
  cp flood.pcap arriving.pcap
  start_on client tcpreplay -q -i eth0 --pps 50000 --loop 10 arriving.pcap >/dev/null
}

# The examples' nats://hub:4222.
start_nats() {
  start_on server nats-server --jetstream --store_dir "$PWD/nats" --addr 127.0.0.1 2>/dev/null
  eventually listening server 4222
}

# run_example FILE [STATUS]: one that never ends must still be running, without an error, after two
# seconds.
run_example() {
  local status=0 expected=${2:-0} limit=120
  if grep -qE 'tail -F|--watch|--sflow|--every|--follow|qsreplay (watch|serve|follow)' "$1"; then
    grep -q 'qsreplay rollout' "$1" || expected=124 limit=2
  fi
  sed -i 's|//hub:|//127.0.0.1:|' "$1"
  on server timeout "$limit" bash -e "$1" >../output 2>&1 </dev/null 3>&- || status=$?
  cat "$1" ../output
  [ "$status" -eq "$expected" ] || return
  [ "$expected" -eq 1 ] || ! grep -q ': error:\|not found' ../output
}

#!/usr/bin/env bats
# xdpgen sample | fpscan --watch | xdpgen load
# Runs alone.
load xdpgen

FLOOD_SENDER=02:00:00:00:00:66

# Named pipes in place of |, to know each process.
start_pipeline() {
  rm -f samples rulesets
  mkfifo samples rulesets
  start_on server sh -c 'exec xdpgen sample eth1 >samples'
  pipeline=($!)
  start_on server sh -c "exec fpscan --watch --hold $1 <samples >rulesets"
  pipeline+=($!)
  start_on server sh -c 'exec xdpgen load eth1 <rulesets'
  pipeline+=($!)
  eventually status_is '.samplers > 0' true
  # Without some calm, a watcher cannot tell a flood from a busy service that never replies.
  sleep 3
}

# A real server, and a client that keeps asking until the file `finished` appears.
start_web() {
  cat >nginx.conf <<CONF
daemon off; master_process off; pid nginx.pid; events {}
http { access_log off; server { listen 80; return 200 "$(seq -s ' ' 500)"; } }
CONF
  start_on server nginx -p "$PWD" -c nginx.conf -e stderr
  eventually listening server 80
  start_on client sh -c 'until [ -e finished ]; do
    curl -sS --noproxy "*" -m 30 -o /dev/null -w "%{http_code}\n" http://10.0.1.2/; sleep 0.05
  done' >answers 2>&1
  web_client=$!
}

web_never_failed() {
  touch finished
  wait "$web_client"
  [ "$(sort -u answers)" = 200 ]
}

# readdress CAPTURE FILTER SENDER: the capture, aimed at the server.
readdress() {
  tcpdump -r "$1" -w - "$2" 2>/dev/null |
    tcprewrite -i - -o - --dstipmap 0.0.0.0/0:10.0.1.2/32 --mtu-trunc --fixcsum \
      --enet-smac "$3" --enet-dmac 02:00:00:00:00:02 2>/dev/null
}

dropped() { on server ethtool -S eth1 | awk '/xdp_drops/ { sum += $2 } END { print sum }'; }
dropped_over() { [ "$(dropped)" -gt "$1" ]; }
leaked() { on server nft -j list counter ip test leaked | jq '.nftables[1].counter.packets'; }

# defend_against NAME: a flood of the real test data, over ordinary traffic.
defend_against() {
  need_corpus
  readdress "$EDGEUTILS_CORPUS/floods/$1" \
    "$(awk -F '\t' -v name="$1" '$1 == name { print $3 }' "$EDGEUTILS_CORPUS/floods/labels.tsv")" \
    "$FLOOD_SENDER" >flood.pcap
  readdress "$EDGEUTILS_CORPUS/ordinary/pcpp_example2.pcap" 'ip and less 1500' \
    02:00:00:00:00:01 >ordinary.pcap
  on server nft "add table ip test; add counter ip test leaked
    add chain ip test in { type filter hook prerouting priority -500; }
    add rule ip test in ether saddr $FLOOD_SENDER counter name leaked"
  start_web
  start_pipeline 1s
  start_on client tcpreplay -q -i eth1 --pps 300 --duration 120 --loop 99 ordinary.pcap >/dev/null
  eventually test -s answers
  [ "$(dropped)" = 0 ]

  local began=${EPOCHREALTIME/./} drops leaks flood
  start_on client tcpreplay -q -i eth1 -T nano --pps 20000 --pps-multi 20 --duration 120 \
    --loop 9999 flood.pcap >/dev/null
  flood=$!
  eventually dropped_over 0
  echo "# first drop after $(((${EPOCHREALTIME/./} - began) / 1000)) ms" >&3
  leaks=$(leaked)
  drops=$(dropped)
  eventually dropped_over $((drops + 30000))
  kill -KILL "$flood"
  leaks=$(($(leaked) - leaks))
  drops=$(($(dropped) - drops))
  echo "# then dropped $drops and let through $leaks" >&3
  ((leaks * 99 <= drops))
  eventually loaded_is ""
  web_never_failed
}

@test "a real flood is dropped and released: spoofed SYNs" { defend_against syn-spoofed.pcap; }
@test "a real flood is dropped and released: SYN-ACKs" { defend_against synack-reflection.pcap; }
@test "a real flood is dropped and released: ISAKMP" { defend_against isakmp.pcap; }
@test "a real flood is dropped and released: DNS fragments" { defend_against dns-fragmented.pcap; }
@test "a real flood is dropped and released: three vectors" {
  defend_against bacnet-multivector.pcapng
}

@test "killing any process leaves the rules in force, and a restart takes over" {
  start_web
  local victim flood
  for victim in 0 1 2; do
    # A new vector each time, which only a working pipeline can stop.
    xdpgen-traffic 5000 --length $((500 + victim)) --port $((9 + victim)) >flood.pcap
    start_pipeline 10m
    start_on client tcpreplay -q -i eth1 -T nano --pps 20000 --pps-multi 20 --duration 120 \
      --loop 9999 flood.pcap >/dev/null
    flood=$!
    eventually dropped_over $(($(dropped) + 2000))
    kill -KILL "${pipeline[victim]}"
    wait "${pipeline[victim]}" || true
    eventually dropped_over $(($(dropped) + 5000))
    kill -KILL "$flood"
    wait "$flood" || true
  done
  web_never_failed
}

@test "a loader killed at any moment leaves whole rules, and their record" {
  xdpgen-traffic 10 >few.pcap
  ruleset a kept block 'udp.dstport == 9' | xg load eth1
  for round in $(seq 400); do
    echo "{\"name\":\"b\",\"rules\":[{\"action\":\"log\",\"expression\":\"ip.id == $round\"}]}"
  done >many.jsonl
  for round in $(seq 10); do
    start_on server xdpgen load eth1 <many.jsonl 2>/dev/null
    sleep "0.0$((10 + 3 * round))"
    kill -KILL $! || true
    wait $! || true
    replay few.pcap
    eventually counted kept $((10 * round))
  done
  xg load eth1 many.jsonl
  [ "$(find "$EDGEUTILS_BPFFS" -name 'drop-*' | wc -l)" = 1 ]
}

#!/bin/bash
# From a write until the last of 20 readers has it: qsreplay and a bare JetStream publish on three
# NATS servers, and a watch on three etcd servers. All on loopback. The fleet is signed.
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"
# shellcheck source=tests/cli/ports.bash
source "$ROOT/tests/cli/ports.bash"
work=$(mktemp -d -p "$BENCH_DIR")
trap '{ jobs -p | xargs -r kill -KILL; wait; } 2>/dev/null; rm -r "$work"' EXIT
cd "$work"

mapfile -t port < <(free_ports 12)
urls() { printf "$1://127.0.0.1:%s\n" "${port[@]:$2:3}" | paste -sd,; }
wait_for() { timeout 60 sh -c "until $1; do sleep 0.1; done"; }

for n in 0 1 2; do
  nats-server -a 127.0.0.1 -p "${port[n]}" -n "n$n" -js -sd "nats$n" --cluster_name bench \
    --cluster "nats://127.0.0.1:${port[3 + n]}" --routes "$(urls nats 3)" 2>"nats$n.log" &
  client=http://127.0.0.1:${port[6 + n]} raft=http://127.0.0.1:${port[9 + n]}
  etcd --name "e$n" --data-dir "etcd$n" --listen-client-urls "$client" \
    --advertise-client-urls "$client" --listen-peer-urls "$raft" --initial-advertise-peer-urls "$raft" \
    --initial-cluster "$(printf 'e%s=http://127.0.0.1:%s\n' 0 "${port[9]}" 1 "${port[10]}" 2 "${port[11]}" | paste -sd,)" \
    2>"etcd$n.log" &
done
nats=$(urls nats 0)

for name in root writer; do qsreplay keygen -o $name.key >/dev/null; done
qsreplay init --db root --signing-key root.key >/dev/null
qsreplay grant --db root writer writer.key.pub --write k >/dev/null
qsreplay put --db root k first >/dev/null
qsreplay serve --db root --nats "$nats" --accept-writes 2>root.log &
wait_for "grep -qs serving root.log && grep -qs 'ready to serve' etcd0.log"
for edge in edge{1..20}; do
  qsreplay keygen -o "$edge.key" >/dev/null
  qsreplay follow --db "$edge" --nats "$nats" --trust root.key.pub --signing-key "$edge.key" 2>"$edge.log" &
done
for edge in edge{1..20}; do wait_for "qsreplay ready --db $edge 3 >/dev/null"; done

qsreplay-latency "${ROUNDS:-500}" "$nats" "${port[6]}" edge{1..20} >results
p99() { awk -v name="$1" '$1 == name { print $3 }' results; }
awk '{ printf "%-10s median %s ms, 99th percentile %s ms\n", $1, $2, $3 }' results
ratio "20 followers, p99 / 25 ms" "$(p99 qsreplay)" 25 ms 1
ratio "20 followers, p99 / bare JetStream" "$(p99 qsreplay)" "$(p99 jetstream)" ms none
ratio "20 followers, p99 / etcd watch" "$(p99 qsreplay)" "$(p99 etcd)" ms none

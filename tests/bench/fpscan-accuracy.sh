#!/bin/bash
# How much of each synthetic flood, and of users, fpscan's blocks match. The rules are made from one
# seed's traffic and scored on another's. SEED picks the traffic.
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"

seed=${SEED:-1}
cd "$BENCH_DIR"
mapfile -t kinds < <(fpscan-traffic --list | grep -vx path-mtu)
fpscan-traffic --seed $((seed + 1000)) users:10k:0:1 >baseline.pcap
fpscan-traffic --seed $((seed + 2000)) users:50k:0:1 >unseen-users.pcap

share_blocked() { xdpgen test --format json "$1" blocks.json | jq '.dropped / .packets'; }

for kind in "${kinds[@]}"; do
  fpscan-traffic --seed $((seed + 3000)) "$kind:6k:0:1" >unseen-flood.pcap
  for users in 750 7000; do
    fpscan-traffic --seed "$seed" "users:$users:0:1" "$kind:3k:0:1" >mix.pcap
    for baseline in "" --baseline=baseline.pcap; do
      fpscan $baseline mix.pcap >rules.json 2>/dev/null
      jq '.rules |= map(select(.action == "block"))' rules.json >blocks.json
      echo "$kind $(share_blocked unseen-flood.pcap) $(share_blocked unseen-users.pcap)" \
        "$(jq '.rules | map(select(.action == "challenge")) | length' rules.json)"
    done
  done
done | awk '
  { outcome = $3 > 0.001 ? "harmful" : $2 >= 0.99 ? "blocked" : $4 > 0 ? "challenged" : "missed" }
  { count[outcome]++ }
  outcome != "blocked" { printf "%-24s %-10s blocks %.1f%% of the flood, %.3f%% of users\n", $1, outcome, 100 * $2, 100 * $3 }
  END {
    printf "of %d mixes: %d blocked, %d challenged, %d missed, %d harmful\n",
      NR, count["blocked"], count["challenged"], count["missed"], count["harmful"]
  }'

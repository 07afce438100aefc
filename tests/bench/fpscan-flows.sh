#!/bin/bash
# How many flow records fpscan reads in a second of CPU, scanning and watching.
source "$(dirname "$0")/lib.bash"
cd "$BENCH_DIR"

records=2000000
[ -s fpscan-flows.pcap ] || fpscan-flows "$records" >fpscan-flows.pcap
for command in fpscan 'fpscan --watch'; do
  runs=()
  for _ in 1 2 3 4 5; do runs+=("$(seconds cpu "$command fpscan-flows.pcap")"); done
  awk -v command="$command" -v records="$records" -v seconds="$(median "${runs[@]}")" \
    'BEGIN { printf "%s: %.1f million IPFIX records a second of CPU\n", command, records / seconds / 1e6 }'
done
echo "$(peak_mib fpscan fpscan-flows.pcap) MiB"

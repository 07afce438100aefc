#!/bin/bash
# xdpgen beside xdp-filter, clang, nftables and iptables. Needs root.
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"

if [ "$EUID" -ne 0 ]; then
  echo "xdpgen: skipped, since XDP needs root"
  exit 0
fi
# Namespaces of its own, which end with the script.
[ "${1:-}" = --inside ] || exec unshare --net --mount bash "$0" --inside
mount -t bpf bpf /sys/fs/bpf
unset EDGEUTILS_BPFFS
cd "$BENCH_DIR"

# rules COUNT: on addresses, protocol, ports and length; every fourth has a range.
rules() {
  awk -v count="$1" 'function pick(n) { return int(rand() * n) }
  BEGIN {
    srand(1)
    printf "{\"rules\":["
    for (i = 0; i < count; i++) {
      to = sprintf("ip.dst == 198.18.%d.%d", pick(256), pick(256))
      from = sprintf("ip.src in {%d.%d.%d.0/24}", 1 + pick(220), pick(256), pick(256))
      protocol = pick(2) ? "udp" : "tcp"
      low = pick(60000)
      size = 64 + pick(1300)
      if (i % 8 == 0) text = sprintf("%s and %s.dstport in {%d..%d}", from, protocol, low, low + pick(5000))
      else if (i % 4 == 0) text = sprintf("%s.srcport == %d and ip.len in {%d..%d}", protocol, low, size, size + pick(200))
      else if (i % 4 == 1) text = sprintf("%s and %s.srcport == %d", to, protocol, low)
      else if (i % 4 == 2) text = sprintf("%s and %s and ip.proto == \\\"%s\\\"", from, to, protocol)
      else text = sprintf("%s.dstport == %d and ip.len == %d", protocol, low, size)
      printf "%s{\"id\":\"r%d\",\"action\":\"block\",\"expression\":\"%s\"}", i ? "," : "", i, text
    }
    print "]}"
  }'
}

# prefixes 4|6 COUNT: mostly hosts, as in published blocklists.
prefixes() {
  awk -v family="$1" -v count="$2" 'function pick(n) { return int(rand() * n) }
  BEGIN {
    srand(2)
    for (i = 0; i < count; i++) {
      if (family == 6) printf "2a%02x:%x:%x:%x::/%d\n", pick(256), pick(65536), pick(65536), pick(65536), 32 + 16 * pick(3)
      else printf "%d.%d.%d.%d/%d\n", 1 + pick(220), pick(256), pick(256), pick(256), pick(3) ? 32 : 20 + pick(9)
    }
  }'
}

rules 100 >xdpgen-100.json
rules 1000 >xdpgen-1000.json
prefixes 4 100000 >xdpgen-v4.txt
prefixes 6 100000 >xdpgen-v6.txt
prefixes 4 1000000 >xdpgen-million.txt
jq -n '{rules: [range(1000) | {action: "block",
  filter: "udp src port \(1024 + 61 * .) and udp[8:4] = \(4000037 * . + 1)"}]}' >xdpgen-filters.json
jq -n '{rules: [range(1000) | {action: "block",
  expression: "bit_slice(udp.payload, 0, 32) == \(4000037 * . + 1)"}]}' >xdpgen-payloads.json
for name in filters payloads port peer sampled rules v4 v6 load drop; do
  ip link add name "$name" type veth peer name "$name-out"
  ip link set dev "$name" up
  ip link set dev "$name-out" up
done

xdpgen load port --drop 'udp.dstport == 123' 2>/dev/null
xdp-filter load -f udp peer 2>/dev/null
xdp-filter port 123
xdpgen load sampled --drop 'udp.dstport == 123' 2>/dev/null
xdpgen load rules xdpgen-1000.json 2>/dev/null
for name in filters payloads; do xdpgen load "$name" "xdpgen-$name.json" 2>/dev/null; done
for family in v4 v6; do
  xdpgen load "$family" --list "bad=xdpgen-$family.txt" --drop "ip.src in \$bad" 2>/dev/null
done
xdpgen sample sampled --sample-rate 1000 --duration 5m >/dev/null &
sampler=$!
until [ "$(xdpgen status sampled --format json | jq .samplers)" = 1 ]; do sleep 0.1; done
mapfile -t cost < <(xdpgen-cost port peer sampled rules v4 filters payloads)
mapfile -t cost6 < <(xdpgen-cost --ipv6 v6)
kill "$sampler"
ratio "one port rule / xdp-filter" "${cost[1]}" "${cost[2]}" ns "at most 1.1"
ratio "sampling 1 in 1,000 / the chain without" "${cost[3]}" "${cost[1]}" ns "at most 1.25"
ratio "1,000 rules / an empty program" "${cost[4]}" "${cost[0]}" ns "at most 4"
ratio "1,000 tcpdump filters / an empty program" "${cost[6]}" "${cost[0]}" ns "at most 2.5"
ratio "1,000 rules on payload bytes / an empty program" "${cost[7]}" "${cost[0]}" ns "at most 2.5"
ratio "100,000 IPv4 prefixes / an empty program" "${cost[5]}" "${cost[0]}" ns "at most 6"
ratio "100,000 IPv6 prefixes / an empty program" "${cost6[1]}" "${cost6[0]}" ns none

xdpgen emit c xdpgen-100.json >xdpgen-100.c
compare "loading 100 rules / clang on emit c" wall 7 "xdpgen load load xdpgen-100.json" \
  "clang -O2 -g -target bpf -I/usr/include/$(cc -dumpmachine) -c xdpgen-100.c -o xdpgen-100.o" \
  "at most 0.2"
ratio "loading 1,000 rules / half a second" "$(seconds wall "xdpgen load load xdpgen-1000.json")" \
  0.5 "s wall" "at most 1"
ratio "loading 1,000,000 prefixes / one second" \
  "$(seconds wall "xdpgen load v4 --list bad=xdpgen-million.txt --drop 'ip.src in \$bad'")" \
  1 "s wall" none

# millions_per_cpu_second COUNT_COMMAND: packets that were dropped, over the CPU time of tcpreplay.
# A veth receives in its sender's time, so this includes the cost of sending.
millions_per_cpu_second() {
  local rates=() before spent
  for _ in 1 2 3; do
    before=$("$1")
    spent=$(seconds cpu "tcpreplay -q -t -K --loop 30 -i drop-out xdpgen-flood.pcap")
    rates+=("$(awk -v drops=$(($("$1") - before)) -v spent="$spent" 'BEGIN { print drops / spent / 1e6 }')")
  done
  median "${rates[@]}"
}
nft_drops() { nft list ruleset | awk '$1 == "udp" { print $6 }'; }
iptables_drops() { iptables -t raw -nvxL PREROUTING | awk '$3 == "DROP" { print $1 }'; }
our_drops() { xdpgen status drop --format json | jq .dropped; }

ip link set dev drop address 02:00:00:00:00:02
ip address add 10.0.1.2/24 dev drop
xdpgen-traffic 10000 --length 46 >xdpgen-flood.pcap
nft 'add table netdev bench; add chain netdev bench in { type filter hook ingress device "drop" priority 0; };
  add rule netdev bench in udp dport 9 counter drop'
by_nft=$(millions_per_cpu_second nft_drops)
nft flush ruleset
iptables -t raw -A PREROUTING -p udp --dport 9 -j DROP
by_iptables=$(millions_per_cpu_second iptables_drops)
iptables -t raw -F
xdpgen load drop --mode native --drop 'udp.dstport == 9' 2>/dev/null
by_xdp=$(millions_per_cpu_second our_drops)
ratio "drops on a veth / nftables (higher is better)" "$by_xdp" "$by_nft" "M per CPU second" none
ratio "drops on a veth / iptables (higher is better)" "$by_xdp" "$by_iptables" "M per CPU second" none

if [ -d "$EDGEUTILS_CORPUS" ]; then
  mapfile -t delays < <(bats "$ROOT/tests/net/xdpgen-live.bats" -f 'a real flood' |
    awk '/^# first drop after/ { print $5 / 1000 } /^not ok/ { print > "/dev/stderr" }')
  ratio "first drop of a real flood / one second" "$(median "${delays[@]}")" 1 "s wall" "at most 1"
fi

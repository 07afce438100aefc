#!/usr/bin/env bats
load xdpgen

@test "a flood is dropped through 100 reloads while a transfer goes on" {
  xdpgen-traffic 2000 >flood.pcap
  ruleset main flood block 'udp.dstport == 9 and ip.len == 1240' >0.json
  ruleset main other block 'udp.dstport == 7' flood block 'udp.dstport == 9 and ip.len == 1240' >1.json
  xg load eth1 0.json
  status_is .mode native
  on server nft 'add table ip t; add chain ip t in { type filter hook prerouting priority raw; };
    add rule ip t in udp dport 9 counter'
  start_on server socat -u TCP-LISTEN:8080 CREATE:received
  receiver=$!
  eventually listening server 8080
  while [ ! -e finished ] && [ -d "$NET_DIR" ]; do seq 5000 && sleep 0.01; done 3>&- |
    tee sent 3>&- | on client socat -u - TCP:10.0.1.2:8080 3>&- &
  start_on client tcpreplay -q -i eth1 --pps 20000 --loop 600 flood.pcap >/dev/null
  flood=$!
  eventually status_is '.dropped > 0' true

  before=$(packets_of flood)
  for round in $(seq 100); do xg load eth1 $((round % 2)).json 2>/dev/null; done
  [ "$(packets_of flood)" -gt "$before" ]
  kill "$flood"
  touch finished
  wait "$receiver"
  [ -s received ]
  cmp sent received
  contains "$(on server nft list ruleset)" "counter packets 0 "
}

@test "a ruleset replaces its namesake, and unchanged rules keep their counts" {
  xdpgen-traffic 50 --length 100 >small.pcap
  ruleset a seen log 'ip.len == 100' old block 'udp.dstport == 9' | xg load eth1
  ruleset b mine block 'udp.dstport == 7' | xg load eth1
  replay small.pcap
  eventually counted old 50
  status_is '.rules[0].bytes' $((50 * 114))
  ruleset a new block 'udp.dstport in {9 10}' seen log 'ip.len == 100' | xg load eth1
  loaded_is "a/new a/seen b/mine"
  counted seen 50
  counted new 0
  ruleset a x block 'udp.dstport == 1' | xg load eth1 --name c
  loaded_is "a/new a/seen b/mine c/x"
}

@test "empty, cut and invalid input change nothing" {
  ruleset default kept block 'udp.dstport == 9' | xg load eth1
  ruleset other fine block 'udp.dstport == 7' >fine.json
  for input in '' '{"rules":[{"action":"bl' '{"rules":[{"action":"block","expression":"udp.prot == 1"}]}' \
    '{"rules":[{"action":"block","expression":"ip.len == 1","ratelimt":{}}]}' '{"format":2,"rules":[]}' \
    '{"name":"@allow","rules":[{"action":"skip","expression":"ip.len > 1"}]}'; do
    printf %s "$input" >bad.json
    run -2 xg load eth1 <bad.json
    run -2 xg load eth1 fine.json bad.json
    loaded_is default/kept
  done
  run -2 xg load eth1 fine.json .
  loaded_is default/kept
}

@test "a stream goes on after a bad line, and ends with the worst status" {
  start_loader
  ruleset a one block 'udp.dstport == 1' >&8
  eventually loaded_is a/one
  echo '{"name":"a","rules":[{' >&8
  ruleset b two block 'udp.dstport == 2' >&8
  exec 8>&-
  ends_with 2 "$loader"
  loaded_is "a/one b/two"
}

@test "--drop adds to the ruleset manual, and unload takes rules, rulesets or all away" {
  serve 80
  xg load eth1 --drop 'tcp.dstport == 80'
  xg load eth1 --drop-filter 'udp port 9' --drop 'tcp.dstport == 80'
  ruleset other x block 'udp.dstport == 7' | xg load eth1
  loaded_is "manual/drop-1 manual/drop-2 other/x"
  is_cut_off 80
  run -2 xg unload eth1 --rule drop-3
  xg unload eth1 --rule drop-1
  reaches 80
  xg unload eth1 --name other
  loaded_is manual/drop-2
  xg unload eth1
  lacks "$(on server ip link show eth1)" xdp
  xg unload eth1
}

@test "--dry-run attaches nothing, and still refuses" {
  xg load eth1 --dry-run --drop 'udp.dstport == 9'
  run -1 xg load eth1 --dry-run --drop 'ip.len >= 0'
  status_is .mode none
}

@test "dump gives what loads again, lists included" {
  printf '# Bad hosts\r\n10.0.1.1 ; a comment\r\n192.0.2.1-192.0.2.9\r\n2001:db8::/32\r\n' >bad.txt
  ruleset a listed block "ip.src in \$bad and tcp.dstport == 80" | xg load eth1 --list bad=bad.txt
  rm bad.txt
  xg load eth1 --drop-filter 'udp port 9'
  xg dump eth1 >saved.json
  xg unload eth1
  xg load eth1 saved.json
  xg dump eth1 | cmp - saved.json
  [ "$(xg dump eth1 --name manual | jq -r .name)" = manual ]
  serve 80
  is_cut_off 80
}

@test "a list stays for later loads, until --list replaces it" {
  serve 80
  echo 10.0.1.1 >bad.txt
  ruleset a listed block "ip.src in \$bad and tcp.dstport == 80" >a.json
  run -2 xg load eth1 a.json
  xg load eth1 a.json --list bad=bad.txt
  xg load eth1 a.json
  is_cut_off 80
  echo 192.0.2.1 >bad.txt
  xg load eth1 --list bad=bad.txt </dev/null
  reaches 80
}

@test "several interfaces change together or not at all" {
  net_link client server 2
  xg load eth1,eth2 --mode generic --drop 'udp.dstport == 9'
  [ "$(xg status eth1,eth2 --format json | jq -r .mode | xargs)" = "generic generic" ]
  run -2 xg load eth1,eth3 --drop 'udp.dstport == 7'
  contains "$output" "there is no network interface 'eth3'"
  loaded_is manual/drop-1
}

@test "if a driver refuses, the interfaces that did change are named" {
  on server ip link add name plain type bridge
  run -2 xg load eth1,plain --mode native --drop 'udp.dstport == 9'
  contains "$output" "eth1: loaded 'manual'"
  contains "$output" "cannot attach to plain in native mode"
}

@test "dump warns of rules that it would make last" {
  ruleset a lasting block 'udp.dstport == 1' | xg load eth1
  ruleset b brief block 'udp.dstport == 2' | xg load eth1 --expire 1h
  ruleset c tried block 'udp.dstport == 3' | xg load eth1 --confirm-within 1h
  run -0 --separate-stderr xg dump eth1
  lacks "$stderr" "'a'"
  contains "$stderr" "'b' has rules that expire"
  contains "$stderr" "'c' is on trial"
}

@test "a driver without XDP gets generic mode and a note" {
  run -0 xg load lo --drop 'udp.dstport == 9'
  contains "$output" "using generic XDP"
}

@test "no rule stops ARP or neighbour discovery" {
  serve 80
  xg load eth1 --drop 'not tcp.dstport == 80' --drop-filter 'arp or icmp6'
  reaches 80
  on client socat -u /dev/null 'TCP6:[fd00:1::2]:80,connect-timeout=30'
}

@test "--expire ends rules in the kernel, unless they are refreshed" {
  serve 80
  serve 81
  xg load eth1 --drop 'tcp.dstport == 81'
  ruleset a web block 'tcp.dstport == 80' >a.json
  xg load eth1 a.json --expire 1h
  is_cut_off 80
  xg load eth1 a.json --expire 300ms
  xg load eth1 --drop 'udp.dstport == 9' --expire 300ms
  eventually loaded_is manual/drop-1
  reaches 80
  is_cut_off 81
}

@test "a rate limit holds on a real interface" {
  xdpgen-traffic 5000 --length 100 >flood.pcap
  echo '{"rules":[{"id":"limit","action":"block","expression":"udp.dstport == 9",
    "ratelimit":{"characteristics":["ip.dst"],"period":3600,"requests_per_period":1000}}]}' | xg load eth1
  replay flood.pcap
  eventually status_is '.rules[0] | .packets + .packets_within_limit' 5000
  status_is '.rules[0].packets_within_limit | . >= 1000 and . <= 1100' true
}

@test "status shows live rates, and metrics" {
  xdpgen-traffic 1000 --length 100 >flood.pcap
  ruleset 'a"b' nine block 'udp.dstport == 9' | xg load eth1
  replay flood.pcap
  eventually counted nine 1000
  contains "$(xg status eth1 --format prometheus)" \
    'xdpgen_rule_packets_total{interface="eth1",ruleset="a\"b",id="nine",action="block"} 1000'
  contains "$(xg status eth1)" "1,000 packets dropped"
  start_on client tcpreplay -q -i eth1 --loop 600 flood.pcap >/dev/null
  is_moving() { xg status eth1 --every 100ms --count 1 --format json | jq -e '.rules[0].packets_per_second > 0'; }
  eventually is_moving
}

@test "three capabilities are enough, and a missing one or a missing bpffs is explained" {
  least=(setpriv --bounding-set "-all,+bpf,+net_admin,+perfmon")
  xdpgen-traffic 10 >few.pcap
  echo 192.0.2.0/24 >bad.txt
  on server "${least[@]}" xdpgen load eth1 --drop-filter 'udp port 9' --list bad=bad.txt --drop "ip.src in \$bad"
  on server "${least[@]}" xdpgen sample eth1 --duration 10ms >/dev/null
  on server "${least[@]}" xdpgen status eth1
  on server "${least[@]}" xdpgen unload eth1
  run -2 on server setpriv --bounding-set -all xdpgen load eth1 --drop 'udp.dstport == 9'
  contains "$output" "CAP_BPF, CAP_NET_ADMIN and CAP_PERFMON"
  EDGEUTILS_BPFFS=$PWD/plain run -2 xg load eth1 --drop 'udp.dstport == 9'
  contains "$output" "mount -t bpf"
}

@test "a stream brings its --allow to an interface that was made anew" {
  start_loader --allow 'ip.src == 10.0.1.1'
  ruleset s first block 'tcp.dstport == 1' >&8
  eventually loaded_is "@allow/allow-1 s/first"
  on server ip link delete eth1
  net_link client server 1
  ruleset s second block 'tcp.dstport == 2' >&8
  eventually loaded_is "@allow/allow-1 s/second"
}

@test "a ratelimit that is left empty is refused, and status shows one that is given" {
  printf 'rules:\n  - action: block\n    expression: tcp.flags == 0x02\n    ratelimit:\n' >rules.yaml
  run -2 xg load eth1 rules.yaml
  contains "$output" 'rules.yaml:4:5: error: "ratelimit" is empty'
  echo '      {period: 10, requests_per_period: 5000, characteristics: [ip.src]}' >>rules.yaml
  xg load eth1 rules.yaml
  contains "$(xg status eth1)" "limit 5,000 per 10s for each ip.src"
  status_is '.rules[0].ratelimit.period' 10
}

@test "the totals outlive rules that are replaced, on trial, expired or withdrawn" {
  xdpgen-traffic 10 --length 100 >few.pcap
  ruleset a first block 'udp.dstport == 9' | xg load eth1
  replay few.pcap
  eventually counted first 10
  ruleset a first block 'udp.dstport == 9' other log icmp | xg load eth1 --confirm-within 1m
  status_is .total_packets_dropped 10
  xg confirm eth1
  ruleset a second block 'udp.dstport == 9 and ip.len == 100' | xg load eth1
  replay few.pcap
  eventually status_is .total_packets_dropped 20
  ruleset a second block 'udp.dstport == 9 and ip.len == 100' | xg load eth1 --expire 10ms
  eventually loaded_is ""
  status_is .total_packets_dropped 20
  ruleset a | xg load eth1
  status_is '"\(.dropped) \(.total_packets_dropped) \(.total_bytes_dropped)"' "0 20 2280"
  contains "$(xg status eth1 --format prometheus)" 'xdpgen_dropped_packets_total{interface="eth1"} 20'
}

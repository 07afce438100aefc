# Real connections through a client, an ECMP router and four servers.

setup() {
  load lib
  net_setup
  # shellcheck source=examples/edge/topology.bash
  source "$ROOT/examples/edge/topology.bash"
  cd "$BATS_TEST_TMPDIR" || return
  load_options=()
}

teardown() { net_teardown; }

# start_edge [6]: four servers answer, and s1 to s3 are in the table, by IPv4 or IPv6 address.
start_edge() {
  addresses=("" 10.0.{1..4}.2)
  if [ "${1:-}" = 6 ]; then addresses=("" fd00:{1..4}::2); fi
  edge_build 1 2 3 4
  edge_route 1 2 3
  for n in 1 2 3 4; do
    start_on "s$n" bucketctl-traffic serve "s$n" "$VIP:80"
    start_on "s$n" bucketctl-traffic serve "s$n" "[$VIP6]:80"
  done
  for n in 1 2 3; do echo "s$n=${addresses[n]}"; done | bucketctl init >t.json
  load_everywhere
  for n in 1 2 3 4; do eventually serving "s$n"; done
}

serving() { [ "$(on "$1" ss -Hltun | wc -l)" = 4 ]; }

# A new server loads first, before the others send it anything.
load_everywhere() {
  local name
  for name in $(jq -r '.servers | reverse[].name' t.json); do
    on "$name" bucketctl load eth0 --vip "$VIP:80" --vip "$VIP6" --self "$name" \
      "${load_options[@]}" t.json
  done
}

# start_client tcp|udp VIP COUNT SIZE
start_client() {
  : >rounds
  start_on client bucketctl-traffic "$1" "$2:80" "$3" "$4" >>rounds
  client=$!
  next_rounds
}

reached_round() { (($(wc -l <rounds) >= $1)); }
next_rounds() { eventually reached_round $(($(wc -l <rounds) + 2)); }
last_round() { tail -n 1 rounds; }
status_of() { on "$1" bucketctl status eth0 --format json | jq -e "$2"; }

change() {
  bucketctl "$@" --in-place t.json
  load_everywhere
  next_rounds
}

# survive_changes COUNT
survive_changes() {
  change add "s4=${addresses[4]}"
  edge_route 1 2 3 4
  change drain s3
  lacks "$(last_round)" s3
  status_of s3 ".packets.kept > 0 and .second_hops.open_connections > $1 / 5"
  printf 's1 60\ns2 50\ns4 40\n' >load.txt
  change balance --metrics load.txt
  status_of s1 '.generation == 4 and .packets.forwarded > 0 and .packets.unwrapped > 0'
  grep -q s4 rounds
  contains "$(last_round)" " alive $1 broken 0 "
}

force_syn_cookies() {
  for n in 1 2 3 4; do on "s$n" sysctl -q net.ipv4.tcp_syncookies=2; done
}

cookies_were_used() {
  on s4 nstat -asz TcpExtSyncookiesRecv | awk '/Recv/ { exit !($2 > 0) }'
}

@test "1,000 connections survive add, drain and balance, and status sees the drain end" {
  start_edge
  start_client tcp "$VIP" 1000 16
  survive_changes 1000
  run -1 on s3 bucketctl status eth0 --exit-code --quiet-for 0s
  contains "$output" "second hops continue"
  kill "$client"
  eventually on s3 bucketctl status eth0 --exit-code --quiet-for 200ms
  contains "$(on s3 bucketctl status eth0 --quiet-for 0s)" "the drain of s3 is done"
}

@test "they survive with SYN cookies forced on" {
  load_options=(--syn-cookies own)
  start_edge
  force_syn_cookies
  start_client tcp "$VIP" 1000 200
  survive_changes 1000
  cookies_were_used
}

# Requests as long as their replies keep an old connection's cookie valid, which matters on a
# kernel whose namespaces share the secret.
@test "with --syn-cookies shared, handshakes go round by the previous server and all survive" {
  start_edge
  force_syn_cookies
  start_client tcp "$VIP" 300 16
  survive_changes 300
  cookies_were_used
  status_of s3 '.packets.returned > 0'
}

@test "the same change without the second hop is refused, and resets connections when forced" {
  start_edge
  start_client tcp "$VIP" 1000 16
  bucketctl add s4=10.0.4.2 <t.json | bucketctl settle --drain-time 0s >next.json
  run -1 on s1 bucketctl load eth0 next.json
  contains "$output" "would break up to 25.0% of connections"
  mv next.json t.json
  load_options=(--force)
  load_everywhere
  next_rounds
  read -r _ _ alive _ < <(last_round)
  ((alive > 650 && alive < 850))
  on client nstat -asz TcpEstabResets | awk '/Resets/ { exit !($2 > 150) }'
}

@test "IPv6 connections survive in an IPv6 tunnel, with SYN cookies" {
  load_options=(--syn-cookies own)
  start_edge 6
  force_syn_cookies
  start_client tcp "[$VIP6]" 300 200
  survive_changes 300
}

@test "IPv6 connections survive in an IPv4 tunnel, in generic mode" {
  load_options=(--mode generic)
  start_edge
  start_client tcp "[$VIP6]" 300 16
  survive_changes 300
}

@test "UDP flows with connected sockets survive a drain, and new ones avoid the server" {
  start_edge
  start_client udp "$VIP" 150 16
  change drain s3
  contains "$(last_round)" " alive 150 broken 0 new s1 s2"
  lacks "$(last_round)" s3
  status_of s3 '.packets.kept > 0 and .packets.udp_onward > 0'
}

@test "path-MTU ICMP reaches the server that holds the connection" {
  start_edge
  edge_route 1
  bucketctl drain s1 --in-place t.json
  load_everywhere
  on router ip route replace 198.51.100.0/24 dev client mtu lock 1300
  on router ip -6 route add "$CLIENT6" dev client mtu lock 1300
  for vip in "$VIP" "$VIP6"; do
    # shellcheck disable=SC2016
    on client timeout 30 bash -c 'exec 5<>"/dev/tcp/$0/80"; printf ! >&5; head -c 8000 <&5' "$vip" >got
    [ "$(wc -c <got)" = 8000 ]
  done
  contains "$(for n in 2 3; do on "s$n" ip route get "$CLIENT"; done)" "mtu 1300"
  contains "$(for n in 2 3; do on "s$n" ip route get "$CLIENT6"; done)" "mtu 1300"
}

@test "xdpgen's rules and the table are each reloaded without disturbing the other" {
  start_edge
  # The second rule would cut every forwarded connection if the tunnel passed the drop stage.
  rules() { on "$1" xdpgen load eth0 --drop 'udp.dstport == 9' --drop 'udp.dstport == 19523' "${@:2}"; }
  dropped() { [ "$(on s1 xdpgen status eth0 --format json | jq -c '[.rules[:2][].packets]')" = "$1" ]; }
  for n in 1 2 3; do rules "s$n"; done
  start_on s1 xdpgen sample eth0 --sample-rate 1 >sample.pcapng
  sampler=$!
  start_client tcp "$VIP" 100 16
  for n in 1 2 3; do
    on client bash -c 'echo >/dev/udp/10.0.1.2/9'
    change weight "s$n=1.1"
    on s1 xdpgen load eth0 --drop "udp.dstport == 1$n"
    eventually dropped "[$n,0]"
  done
  kill "$sampler"
  wait "$sampler" || true
  [ -n "$(tcpdump -nr sample.pcapng -c 1 'tcp port 80')" ]
  [ -z "$(tcpdump -nr sample.pcapng -c 1 'udp port 19523')" ]
  on s2 xdpgen unload eth0
  next_rounds
  contains "$(last_round)" " alive 100 broken 0 "
  status_of s2 '.generation == 4'
  on s1 bucketctl unload eth0
  on client bash -c 'echo >/dev/udp/10.0.1.2/9'
  eventually on s1 sh -c "xdpgen status eth0 --format json | jq -e '.rules[0].packets == 4'"
}

@test "a stream is swapped in table by table, past those that are refused" {
  edge_build 1
  bucketctl init s1=10.0.1.2 s2=10.0.2.2 s3=10.0.3.2 >1.json
  bucketctl drain s2 <1.json >2.json
  bucketctl fail s3 <2.json >3.json
  bucketctl init s1=10.0.1.2 >other.json
  run -1 on s1 bucketctl load eth0 --vip "$VIP" --self s1 --force < <(cat {1,2,1,other,3,3}.json)
  contains "$output" "<stdin>:3: error: generation 1 is older than the loaded generation 2"
  contains "$output" "<stdin>:4: error: this is table"
  on s1 bucketctl dump eth0 | cmp - 3.json
  run -2 on s1 bucketctl load eth0 /dev/null
  run -2 on s1 bucketctl load eth0 <(head -c 900 3.json)
  on s1 bucketctl load eth0 --force --dry-run other.json
  on s1 bucketctl dump eth0 | cmp - 3.json
  on s1 bucketctl unload eth0
  lacks "$(on s1 ip link show eth0)" xdp
  run -2 on s1 bucketctl status eth0
  contains "$output" "no table is loaded"
}

@test "a stream does not bring back a forwarder that was unloaded" {
  edge_build 1
  bucketctl init s1=10.0.1.2 >t.json
  mkfifo stream
  start_on s1 bucketctl load eth0 --vip "$VIP" --self s1 stream 2>loader.log
  loader=$!
  exec 8>stream
  cat t.json >&8
  eventually grep -q "generation 1 loaded" loader.log
  on s1 bucketctl unload eth0
  cat t.json >&8
  exec 8>&-
  wait "$loader" || echo "ended with $?" >>loader.log
  contains "$(cat loader.log)" "ended with 1"
  lacks "$(on s1 ip link show eth0)" xdp
}

@test "a server that missed generations takes the current table once their drain time has passed" {
  edge_build 1
  bucketctl init s1=10.0.1.2 s2=10.0.2.2 s3=10.0.3.2 --drain-time 1h >t.json
  on s1 bucketctl load eth0 --vip "$VIP" --self s1 t.json
  # The drain's hour ends in a few seconds.
  bucketctl drain s3 --now $((EPOCHSECONDS - 3596)) <t.json | bucketctl remove s3 --force >new.json
  run -1 on s1 bucketctl load eth0 new.json --now $((EPOCHSECONDS - 60))
  contains "$output" "it will be safe at"
  mkfifo stream
  start_on s1 bucketctl load eth0 stream
  exec 8>stream
  cat new.json >&8
  eventually status_of s1 '.generation == 3'
  exec 8>&-
}

# uploads_through_s1 IFACE: s1 gets all of the client's packets, and forwards them to s2.
uploads_through_s1() {
  start_on s2 socat TCP-LISTEN:80,reuseaddr SYSTEM:'wc -c'
  eventually listening s2 80
  [ "$(head -c 5000000 /dev/zero | on client timeout 60 socat -t 60 - "TCP:$VIP:80")" = 5000000 ]
  on s1 bucketctl status "$1" --format json |
    jq -e '.packets.over_mtu == 0 and .destinations.s2 == .packets.forwarded and .destinations.s1 == 0'
}

@test "jumbo frames are forwarded in native mode, and counted by server" {
  edge_build 1 2
  edge_route 1
  for link in client:9000 s1:9100 s2:9100; do
    on router ip link set "${link%:*}" mtu "${link#*:}"
    on "${link%:*}" ip link set eth0 mtu "${link#*:}"
  done
  bucketctl init s1=10.0.1.2,weight=0 s2=10.0.2.2 >t.json
  load_options=(--mode native)
  load_everywhere
  uploads_through_s1 eth0
  status_of s1 '.mode == "native" and .packets.forwarded < 2000'
  change_and_count() {
    bucketctl "$@" --in-place t.json
    on s1 bucketctl load eth0 t.json
    on s1 bucketctl status eth0 --format prometheus | grep -F 'server="s2"'
  }
  [[ $(change_and_count add s3=10.0.3.2,weight=0) =~ ^bucketctl_server_packets_total.*\}\ [1-9] ]]
  [[ $(change_and_count remove s3) == *'} 0' ]]
}

@test "generic mode above GRO is refused with the command that mends it" {
  edge_build 1 2
  edge_route 1
  on s1 ip address flush dev eth0
  on s1 ethtool -K eth0 gro on
  on s1 ip link add upper link eth0 up type macvlan
  net_address s1 upper 10.0.1.2/24
  on s1 ip route add default via 10.0.1.1
  on s1 sysctl -q net.ipv4.conf.eth0.arp_ignore=1
  on router ip neighbour flush all
  bucketctl init s1=10.0.1.2,weight=0 s2=10.0.2.2 >t.json
  on s2 bucketctl load eth0 --vip "$VIP" --self s2 t.json
  run -1 on s1 bucketctl load upper --vip "$VIP" --self s1 t.json
  contains "$output" "ethtool -K eth0 gro off"
  contains "$output" "--force=offload"
  on s1 ethtool -K eth0 gro off
  on s1 bucketctl load upper --vip "$VIP" --self s1 t.json
  uploads_through_s1 upper
  on s1 ethtool -K eth0 gro on
  run -0 on s1 bucketctl load upper t.json
  contains "$output" "warning: generic XDP on upper"
  run -0 on s1 bucketctl status upper
  contains "$output" "ethtool -K eth0 gro off"
}

@test "status reports a loan that was not renewed" {
  edge_build 1
  jq -c '.servers[0].address = "10.0.1.2"' "$FIXTURES/bucketctl/table-v2.json" >t.json
  on s1 bucketctl load eth0 --vip "$VIP" --self a1 t.json
  contains "$(on s1 bucketctl status eth0)" "to fra was not renewed"
  status_of s1 '.loans == [{site: "fra", buckets: 4, expires: "2025-01-01T00:13:00.000Z", expired: true}]'
  contains "$(on s1 bucketctl status eth0 --format prometheus)" 'bucketctl_expired_loans{interface="eth0"} 1'
}

@test "the systemd unit restores the forwarder, with the capabilities that it grants" {
  edge_build 1
  unit=$ROOT/examples/systemd/bucketctl-table@.service
  bucketctl init s1=10.0.1.2 s2=10.0.2.2 >eth0.json
  command=$(sed -n 's|^ExecStart=||; T; s|/etc/bucketctl/||; s|%i|eth0|g; p' "$unit")
  capabilities=$(sed -n 's/^CapabilityBoundingSet=//; T; s/ *CAP_/,+/g; p' "$unit")
  LOAD_OPTIONS="--vip $VIP --self s1" on s1 setpriv --bounding-set "-all${capabilities,,}" sh -c "$command"
  on s1 bucketctl dump eth0 | cmp - eth0.json
}

@test "a server's own address is no VIP, and a dry run sees someone else's program" {
  edge_build 1
  bucketctl init s1=10.0.1.2 s2=10.0.2.2 >t.json
  run -2 on s1 bucketctl load eth0 --vip 10.0.1.2 --self s1 t.json
  contains "$output" "10.0.1.2 is both a VIP and the address of s1"
  xdpgen emit c <<<'{"rules":[]}' | clang -O2 -target bpf -x c -c - -o other.o
  on s1 ip link set dev eth0 xdp object other.o section xdp
  run -1 on s1 bucketctl load eth0 --vip "$VIP" --self s1 --dry-run t.json
  contains "$output" "--force=foreign-program"
}

@test "load warns of a host that is not ready, and status says why nothing is forwarded" {
  edge_build 1
  bucketctl init s1=10.0.1.2 s2=10.0.2.2 >t.json
  run -2 on s1 bucketctl load eth0 --vip "$VIP" --self s9 t.json
  lacks "$(on s1 ip link show eth0)" xdp
  run -0 on s1 bucketctl load eth0 --vip "$VIP:443" --self s1 t.json
  lacks "$output" warning
  contains "$(on s1 bucketctl status eth0)" "no client's packet for a VIP has arrived"
  run -1 on client bash -c ": </dev/tcp/$VIP/80"
  contains "$(on s1 bucketctl status eth0)" "not on a port that --vip names"
  contains "$(on s1 bucketctl status eth0 --format prometheus)" 'outcome="other_service"} 1'
  on s1 ip link set eth0 mtu 1500
  run -0 on s1 bucketctl load eth0 --vip 203.0.113.9 --self s2 t.json
  contains "$output" "raise it to 1540"
  contains "$output" "s2 is 10.0.2.2 in the table, which is not an address of this machine"
  contains "$output" "203.0.113.9 is not an address of this machine"
}

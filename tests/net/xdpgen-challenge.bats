#!/usr/bin/env bats
# The action `challenge`, loaded by hand before real servers.
load xdpgen-services

# survives_syn_flood KNOWN_USER NEW_USER [OPTION...]
survives_syn_flood() {
  start_web
  challenge 'tcp.dstport == 80'
  fetches "$1"
  forge 4000 --kind syn --port 80 --copies 2 "${@:3}"
  [ "$(leaked)" -lt 100 ]
  [ "$(outcome challenged)" -gt 3800 ]
  fetches "$1" large
  local before
  before=$(outcome challenged)
  fetches "$2" large
  [ "$(outcome challenged)" = $((before + 1)) ]
  before=$(leaked)
  forge 2000 --kind ack --port 80 "${@:3}"
  [ "$(leaked)" = "$before" ]
  [ "$(outcome dropped)" -ge 2000 ]
}

@test "users get through forged SYNs and ACKs" { survives_syn_flood 10.9.0.1 10.9.0.2; }
@test "users get through forged SYNs and ACKs over IPv6" {
  survives_syn_flood fd00:9::1 fd00:9::2 --ipv6
}

options_at() { on "$1" ss -Htion state established "$2 = :80" | grep -o 'sack\|wscale:[0-9,]*'; }
is_connected() { [ -n "$(on server ss -Htn state established 'sport = :80')" ]; }

# hold_with_cookie: a new client keeps a connection open.
hold_with_cookie() {
  start_web
  challenge 'tcp.dstport == 80'
  fetches 10.9.0.1
  forge 200 --kind syn --port 80
  local before
  before=$(outcome challenged)
  printf 'GET /small HTTP/1.1\r\nHost: a\r\n\r\n' >request
  start_on client socat -u OPEN:request,ignoreeof TCP:10.0.1.2:80,bind=10.9.0.2
  eventually is_connected
  [ "$(outcome challenged)" = $((before + 1)) ]
}

@test "a cookie offers the MSS alone while timestamps have a secret offset" {
  hold_with_cookie
  contains "$(<load.log)" "offered no window scaling or SACK"
  [ "$(options_at client dport)$(options_at server sport)" = "" ]
  [ "$(on server sysctl -n net.ipv4.tcp_timestamps)" = 1 ]
}

@test "with tcp_timestamps=2 both ends agree on SACK and the window scales" {
  on server sysctl -qw net.ipv4.tcp_timestamps=2
  on client sysctl -qw net.ipv4.tcp_rmem='4096 131072 200000000'
  hold_with_cookie
  lacks "$(<load.log)" "window scaling"
  local theirs ours
  IFS=:, read -r _ theirs ours < <(options_at client dport | grep wscale)
  [ "$ours" = 12 ]
  [ "$theirs" != 12 ]
  [ "$(options_at server sport)" = $'sack\nwscale:'"$ours,$theirs" ]
  fetches 10.9.0.3 large
}

@test "a challenge is no larger than its SYN, and a forged prefix gets few" {
  start_web
  challenge 'tcp.dstport == 80'
  fetches 10.9.0.1
  forge 200 --kind syn --port 80
  on client nft 'add table ip test; add chain ip test in { type filter hook prerouting priority 0; }
    add rule ip test in ip daddr 198.18.0.0/24 ip length 44 counter'
  local before began=$SECONDS answered
  before=$(outcome challenged)
  forge 5000 --kind syn --port 80 --sources 256
  answered=$(($(outcome challenged) - before))
  ((answered >= 200 && answered <= 250 * (SECONDS - began + 2)))
  contains "$(on client nft list table ip test)" "packets $answered "
}

# survives_random_subdomains PREFIX [OPTION...]
survives_random_subdomains() {
  start_name_server
  challenge 'udp.dstport == 53'
  contains "$(look_up "${1}1" www.test)" 192.0.2.1
  forge 4000 --kind dns --port 53 --copies 2 "${@:2}"
  [ "$(leaked)" = 0 ]
  [ "$(outcome challenged)" = 4000 ]
  contains "$(look_up "${1}2" WwW.test +ignore)" 192.0.2.1
  contains "$(look_up "${1}3" rare.test +ignore)" "flags: qr tc rd; QUERY: 1, ANSWER: 0"
  contains "$(look_up "${1}3" rare.test)" 192.0.2.2
  # It has come over TCP, so it may now ask anything.
  contains "$(look_up "${1}3" missing.test +ignore)" NXDOMAIN
}

@test "resolvers get through random subdomains" { survives_random_subdomains 10.9.0.; }
@test "resolvers get through random subdomains over IPv6" {
  survives_random_subdomains fd00:9:: --ipv6
}

@test "unbound resolves a name that is new, in mid-flood" {
  start_name_server
  challenge 'udp.dstport == 53'
  look_up 10.9.0.1 www.test
  start_flood --kind dns --port 53
  cat >unbound.conf <<CONF
server: username: "" chroot: "" directory: "$PWD" pidfile: "" use-syslog: no
  interface: 127.0.0.1 outgoing-interface: 10.0.1.1 do-ip6: no module-config: iterator
  local-zone: test. nodefault
stub-zone: name: test stub-addr: 10.0.1.2
forward-zone: name: . forward-addr: 10.0.1.2
CONF
  start_on client unbound -d -c unbound.conf
  eventually listening client 53
  eventually outcome_over challenged 1000
  [ "$(on client dig @127.0.0.1 +short +time=20 rare.test)" = 192.0.2.2 ]
  [ "$(leaked)" = 0 ]
}

@test "players pass, and newcomers share a limit that copies do not raise" {
  start_game
  challenge 'udp.dstport == 27015'
  plays 10.9.1.1
  sleep 2 # Until then it only learns.
  local began=$SECONDS
  forge 6000 --port 27015 --length 60 --copies 3
  (($(leaked) <= 250 * (SECONDS - began + 2)))
  [ $(($(leaked) + $(outcome dropped))) = 6000 ]
  eventually plays 10.9.1.1
  [ "$(outcome proven)" -ge 1 ]
}

@test "SYN-ACKs pass only for connections that the host opened" {
  start_web client
  challenge 'tcp.flags == 0x12'
  on server curl -fsS --noproxy '*' -m 20 http://10.0.1.1/small
  forge 2000 --kind syn-ack --port 44000
  [ "$(leaked)" = 0 ]
  on server curl -fsS --noproxy '*' -m 20 http://10.0.1.1/large | cmp - large
}

@test "a container behind DNAT is served, though the host listens on its port too" {
  net_hosts container
  net_link server container 2
  on container ip route add default via 10.0.2.1
  on server sysctl -qw net.ipv4.ip_forward=1 net.ipv4.tcp_syncookies=2
  on server nft 'add table ip nat; add chain ip nat in { type nat hook prerouting priority -100; }
    add rule ip nat in tcp dport 80 dnat to 10.0.2.2'
  serve 80
  start_web container
  challenge 'tcp.dstport == 80'
  fetches 10.9.0.1
  forge 1000 --kind syn --port 80
  fetches 10.9.0.2 large
  [ "$(outcome challenged) $(outcome dropped)" = "0 0" ]
}

@test "a port that is redirected to another is served" {
  start_web
  serve 8080
  on server sysctl -qw net.ipv4.tcp_syncookies=2
  on server nft 'add table ip nat; add chain ip nat in { type nat hook prerouting priority -100; }
    add rule ip nat in tcp dport 8080 redirect to 80'
  challenge 'tcp.dstport == 8080'
  for user in 1 2 3; do
    on client curl -fsS --noproxy '*' -m 20 --interface "10.9.0.$user" http://10.0.1.2:8080/large |
      cmp - large
  done
  [ "$(outcome challenged) $(outcome dropped)" = "0 0" ]
}

@test "where replies leave by another interface, everything passes" {
  net_link client server 2
  on server ip route replace default via 10.0.2.1
  start_game
  challenge 'udp.dstport == 27015'
  plays 10.9.1.1
  sleep 2
  forge 2000 --port 27015 --length 60
  [ "$(leaked)" = 2000 ]
  [ "$(outcome dropped)" = 0 ]
}

@test "a block in a later ruleset still drops, and --allow still passes" {
  start_name_server
  challenge 'udp.dstport == 53'
  look_up 10.9.0.1 www.test
  xg load eth1 --name z --drop 'ip.src in {198.18.0.0/16}' --allow 'ip.src in {198.19.0.0/17}'
  forge 2000 --kind dns --port 53
  [ "$(leaked)" = "$(packets_of allow-1)" ]
  [ "$(packets_of drop-1)" -gt 900 ]
  [ $(($(leaked) + $(packets_of drop-1) + $(outcome challenged))) = 2000 ]
}

@test "status gives each outcome, and test says what it cannot know" {
  start_name_server
  challenge 'udp.dstport == 53'
  look_up 10.9.0.1 www.test
  forge 100 --kind dns --port 53
  challenge 'udp.dstport == 53'
  contains "$(xg status eth1)" "(0 proven; 1 unproven; 100 challenged; 0 dropped)"
  contains "$(xg status eth1 --format prometheus)" 'action="challenge",outcome="challenged"} 100'
  run -0 --separate-stderr xdpgen test forged.pcap --format json < <(xg dump eth1)
  [ "$(jq -c '[.undecided, .passed, .rules[0].packets_dropped]' <<<"$output")" = "[100,100,null]" ]
  contains "$stderr" "100 packets met a challenge, and counted as passed"
  xg dump eth1 | xg load eth1 --simulate
  status_is '.rules[0].action' log
}

hooks() { on server tc filter show dev eth1 egress | grep -c xdpgen_learn || true; }
has_qdisc() { [[ $(on server tc qdisc show dev eth1) == *clsact* ]]; }

@test "the egress hook lasts as long as a challenge or a sampler, and spares others' filters" {
  challenge tcp
  [ "$(hooks)" = 1 ]
  xg sample eth1 --duration 10ms >/dev/null
  [ "$(hooks)" = 1 ]
  xg unload eth1 --name test
  [ "$(hooks)" = 0 ]
  run ! has_qdisc
  challenge tcp
  on server tc filter add dev eth1 ingress bpf bytecode '1,6 0 0 0'
  xg unload eth1
  [ "$(hooks)" = 0 ]
  has_qdisc
}

@test "an ingress qdisc is left alone, with a warning" {
  on server tc qdisc add dev eth1 ingress
  challenge tcp
  contains "$(<load.log)" "cannot watch the replies that leave eth1: it has an ingress qdisc"
  [ "$(on server tc filter show dev eth1 ingress)" = "" ]
}

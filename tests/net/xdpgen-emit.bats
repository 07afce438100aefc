# emit nft, iptables and flowspec against the real programs, between network namespaces.

setup() {
  load lib
  load ../cli/xdpgen-emit
  net_setup
  net_hosts client server
  net_link client server 1
  scope=()
  cd "$BATS_TEST_TMPDIR" || return
}

teardown() { net_teardown; }

# The frames that one of two chains, before and after all of ours, saw.
witnessed() {
  on server nft list set inet witness "$1" | grep -o '02:00:00:00:01:..' | sort
}

all_arrived() { [ "$(witnessed early | wc -l)" -eq "$(cat dropped passed | wc -l)" ]; }

dropped_by_firewall() {
  on server nft -f - <<'END'
table inet witness
delete table inet witness
table inet witness {
  set early { type ether_addr; flags dynamic; }
  set late { type ether_addr; flags dynamic; }
  chain early { type filter hook prerouting priority -500; add @early { ether saddr }; }
  chain late { type filter hook prerouting priority 0; add @late { ether saddr }; drop; }
}
END
  on client tcpreplay -q --topspeed -i eth1 traffic.pcap >/dev/null
  eventually all_arrived
  comm -23 <(witnessed early) <(witnessed late)
}

dropped_by_nft() {
  xdpgen emit nft "${scope[@]}" rules.json >rules.nft
  on server nft -f rules.nft
  dropped_by_firewall
}

dropped_by_iptables() {
  xdpgen emit iptables "${scope[@]}" rules.json >rules.sh
  on server sh rules.sh
  dropped_by_firewall
}

@test "nftables drops what the evaluator blocks, on generated rules and packets" {
  agree nft 30 dropped_by_nft
}

@test "iptables drops what the evaluator blocks, and is hooked in once however often it runs" {
  on server iptables -t raw -A PREROUTING -s 198.51.100.99 -j DROP
  agree iptables 25 dropped_by_iptables
  run -0 on server iptables -t raw -S PREROUTING
  [ "${lines[*]:1}" = "-A PREROUTING -j EDGEUTILS -A PREROUTING -s 198.51.100.99/32 -j DROP" ]
}

@test "both firewalls admit a rate limit's allowance per source, and drop the rest" {
  xdpgen-emit-case nft 2
  block 'ip.src == 192.0.2.1 or ip.src in {192.0.2.0/24}'
  local matching
  matching=$(dropped_by_nft | wc -l)
  limit 5 3600 ip.src
  [ "$(dropped_by_nft | wc -l)" -eq $((matching - 10)) ]
  on server nft delete table inet edgeutils
  limit 5 3600 'cidr(ip.src, 24, 48)'
  [ "$(dropped_by_iptables | wc -l)" -eq $((matching - 5)) ]
}

@test "both firewalls keep to --interface and --family" {
  xdpgen-emit-case nft 2
  local target
  for target in nft iptables; do
    block 'ip.version == 6'
    scope=(--interface eth1 --family 6)
    [ -n "$("dropped_by_$target")" ]
    scope=(--interface eth2)
    [ -z "$("dropped_by_$target")" ]
    scope=(--family 4)
    [ -z "$("dropped_by_$target")" ]
  done
}

@test "iptables admits a large allowance at once" {
  block udp
  limit 600000 60
  xdpgen emit iptables rules.json | on server sh
  contains "$(on server iptables -t raw -S)" "--hashlimit-above 10000/sec --hashlimit-burst 600000"
}

@test "a rule's id stays text in both firewalls" {
  jq -cn '{name: "$(touch x)", rules: [{id: "\"\nEND\ntouch x\n", action: "block", expression: "udp"}]}' >rules.json
  xdpgen emit nft rules.json | on server nft -f -
  xdpgen emit iptables rules.json | on server sh
  [ ! -e x ]
  contains "$(on server iptables -t raw -S)" "END touch x"
}

routes_in() { birdc -s bird.ctl show route table "$1" | grep -o '^flow[46] {.*}' | sort; }
received() { [ "$(routes_in "received$1" | wc -l)" -eq "$2" ]; }

@test "BIRD takes a rule of 1,400 separate ports, in several routes" {
  block "ip.dst == 203.0.113.7 and udp.srcport in {$(seq -s ' ' 1000 2 3798)}"
  xdpgen emit flowspec rules.json >routes.conf
  printf 'router id 10.0.1.2;\nprotocol device {}\ninclude "routes.conf";\n' >bird.conf
  bird -p -c bird.conf
  grep -o 'sport [^;]*' routes.conf | grep -o '[0-9]\+' | diff - <(seq 1000 2 3798)
}

@test "BIRD loads the routes, and ExaBGP announces the same ones" {
  block 'ip.dst == 203.0.113.7 and udp.srcport in {123 1900..1910} and ip.len > 500' \
    'ip.dst in {203.0.113.0/24} and tcp.flags & 0x12 == 0x02' \
    'ip.dst == 203.0.113.7 and ip.proto == "udp" and ip.frag_offset > 0' \
    'ip.dst in {2001:db8::/32} and udp.dstport == 53'
  xdpgen emit flowspec rules.json >routes.conf
  cat >bird.conf <<'END'
router id 10.0.1.2;
protocol device {}
include "routes.conf";
flow4 table received4;
flow6 table received6;
protocol bgp {
  local 10.0.1.2 as 65000; neighbor 10.0.1.1 as 65000; passive;
  flow4 { table received4; import all; };
  flow6 { table received6; import all; };
}
END
  start_on server bird -f -c bird.conf -s bird.ctl
  eventually listening server 179
  run -0 routes_in edgeutils_flow4
  [ "${lines[0]}" = "flow4 { dst 203.0.113.0/24; proto 6; tcp flags 0x2/0x2 && 0x0/0x10; }" ]
  [ "${lines[1]}" = "flow4 { dst 203.0.113.7/32; proto 17; fragment is_fragment; }" ]
  [ "${lines[2]}" = "flow4 { dst 203.0.113.7/32; proto 17; sport 123,1900..1910; length 501..65535; }" ]
  [ "$(routes_in edgeutils_flow6)" = "flow6 { dst 2001:db8::/32; next header 17; dport 53; }" ]

  cat >exabgp.conf <<END
neighbor 10.0.1.2 {
  router-id 10.0.1.1; local-address 10.0.1.1; local-as 65000; peer-as 65000;
  family { ipv4 flow; ipv6 flow; }
$(xdpgen emit flowspec --syntax exabgp rules.json)
}
END
  start_on client env exabgp_daemon_user=root exabgp_api_cli=false exabgp exabgp.conf
  eventually received 6 1
  eventually received 4 3
  [ "$(routes_in received6)" = "$(routes_in edgeutils_flow6)" ]
  diff <(routes_in received4) <(routes_in edgeutils_flow4)
  contains "$(birdc -s bird.ctl show route table received4 all)" "0x80060000, 0x0"
}

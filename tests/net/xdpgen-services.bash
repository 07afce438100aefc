# Real services, their users and forged floods, on the two hosts of xdpgen.bash.
# shellcheck source=tests/net/xdpgen.bash
source "$(dirname "${BASH_SOURCE[0]}")/xdpgen.bash"

# The client owns 10.9.0.0/16 and fd00:9::/64, and discards what is sent to a forged address.
setup() {
  net_setup
  net_hosts client server
  net_link client server 1
  cd "$BATS_TEST_TMPDIR" || return
  on client ip route add local 10.9.0.0/16 dev lo
  on client ip route add local fd00:9::/64 dev lo
  on client sysctl -qw net.ipv6.ip_nonlocal_bind=1 net.ipv4.ip_forward=0
  on server ip route add default via 10.0.1.1
  on server ip route add default via fd00:1::1
  # A veth takes what XDP sends back only if it has GRO on.
  on client ethtool -K eth1 gro on
  on server nft 'add table inet test; add counter inet test leaked
    add chain inet test in { type filter hook prerouting priority -500; }
    add rule inet test in ip saddr 198.18.0.0/15 counter name leaked
    add rule inet test in ip6 saddr 2001:db8::/32 counter name leaked'
}

leaked() { on server nft -j list counter inet test leaked | jq '.nftables[1].counter.packets'; }
outcome() { status_of "[.rules[].packets_$1 // 0] | add // 0"; }
outcome_over() { [ "$(outcome "$1")" -gt "$2" ]; }

challenge() { ruleset test proof challenge "$1" | xg load eth1 2>>load.log; }

# start_web [HOST [CONNECTIONS]]: nginx with a short queue, which a few forged SYNs fill.
start_web() {
  local host=${1:-server}
  echo hello >small
  seq 200000 >large
  cat >nginx.conf <<CONF
daemon off; master_process off; pid nginx.pid; events { worker_connections ${2:-512}; }
http { access_log off; client_header_timeout 2s;
  server { listen 80 backlog=32; listen [::]:80 backlog=32; root .; } }
CONF
  start_on "$host" nginx -p "$PWD" -c nginx.conf -e /dev/null
  eventually listening "$host" 80
}

server_for() { if [[ $1 == *:* ]]; then echo "[fd00:1::2]"; else echo 10.0.1.2; fi; }

# fetches SOURCE [FILE]
fetches() {
  on client curl -gfsS --noproxy '*' -m 20 --interface "$1" "http://$(server_for "$1")/${2:-small}" |
    cmp - "${2:-small}"
}

# nsd for the zone "test", which has www and rare.
start_name_server() {
  printf '%s\n' '@ 60 SOA ns root 1 60 60 60 60' '@ 60 NS ns' 'www 60 A 192.0.2.1' \
    'rare 60 A 192.0.2.2' >test.zone
  cat >nsd.conf <<CONF
server: username: "" zonesdir: "$PWD" database: "" pidfile: "" zonelistfile: "" xfrdfile: ""
  xfrdir: "$PWD" rrl-ratelimit: 0 ip-address: 10.0.1.2 ip-address: fd00:1::2
remote-control: control-enable: no
zone: name: test zonefile: test.zone
CONF
  start_on server nsd -d -c nsd.conf 2>nsd.log
  eventually grep -q 'nsd started' nsd.log
}

# look_up SOURCE NAME [OPTION...]
look_up() { on client dig -b "$1" "@$(server_for "$1" | tr -d '[]')" +time=5 "${@:2}"; }

# A game that echoes to its players, 10.9.1.0/24, and ignores everyone else.
start_game() {
  start_on server socat UDP4-RECVFROM:27015,bind=10.0.1.2,fork,range=10.9.1.0/24 PIPE 2>/dev/null
  eventually listening server 27015
}

plays() {
  [ "$(on client socat -t 20 - "UDP4:10.0.1.2:27015,bind=$1,readbytes=5" <<<move)" = move ]
}

# forge COUNT OPTION...: one burst from forged sources.
forge() {
  xdpgen-traffic --scattered "$@" >forged.pcap
  replay forged.pcap --pps 20000 --pps-multi 20 -T nano
}

# start_flood OPTION...: forged packets until the test ends, for two minutes at most.
start_flood() {
  xdpgen-traffic 20000 --scattered "$@" >flood.pcap
  start_on client tcpreplay -q -i eth1 -T nano --pps 5000 --pps-multi 20 --duration 120 \
    --loop 999 flood.pcap >/dev/null
}

# keep_using COMMAND...: until nobody_failed, or the end of the test. Failures go to the file `failed`.
keep_using() {
  while [ -d "$NET_DIR" ] && [ ! -e finished ]; do
    if "$@"; then echo >>served; else echo "$*" >>failed; fi
    sleep 0.1
  done 3>&- &
  users+=($!)
}

served_over() { [ "$(wc -l <served)" -gt "$1" ]; }
serve_more() { touch served && eventually served_over $(($(wc -l <served) + $1)); }

nobody_failed() {
  touch finished
  wait "${users[@]}"
  [ ! -e failed ] || { cat failed ./*.log && false; }
}

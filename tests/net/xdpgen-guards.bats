#!/usr/bin/env bats
load xdpgen

# open_session PORT: a connection that stays. What descriptor 7 writes comes back in `echoed`.
open_session() {
  serve "$1"
  mkfifo typed
  start_on client socat OPEN:typed,rdonly!!CREATE:echoed "TCP:10.0.1.2:$1"
  exec 7>typed
  session_works opened
}

session_works() {
  echo "$1" >&7
  eventually grep -qs "$1" echoed
}

@test "a rule that matches everything is refused" {
  for rule in 'ip.len >= 0' 'ip.src in {0.0.0.0/0}' 'ip.ttl > 9 or ip.ttl <= 9'; do
    run -1 xg load eth1 --drop "$rule"
    contains "$output" "--force=everything"
  done
  run -1 xg load eth1 --drop-filter ip
  status_is .mode none
  xg load eth1 --drop 'ip.len >= 0' --force=everything
}

@test "a rule that would cut an SSH connection is refused, unless it is allowed or forced" {
  open_session 22
  for rule in 'tcp.dstport == 22' 'ip.src in {10.0.0.0/8}' 'tcp.flags.ack'; do
    run -1 xg load eth1 --drop "$rule"
    contains "$output" "SSH connection from 10.0.1.1"
  done
  run -1 xg load eth1 --drop-filter 'tcp port 22'
  ruleset a all block 'ip.proto == "tcp"' >tcp.json
  run -1 xg load eth1 tcp.json
  status_is .mode none
  xg load eth1 --drop 'tcp.flags == 0x02 and ip.ttl > 200' --drop 'ip.proto == "udp"'
  xg load eth1 tcp.json --allow 'ip.src == 10.0.1.1 and tcp.dstport == 22'
  session_works still
  run -1 xg unload eth1 --name @allow
  xg unload eth1 --name @allow --force=ssh
  is_cut_off 22
}

@test "--ssh-port guards another program's connections" {
  open_session 2200
  run -1 xg load eth1 --drop 'tcp.dstport == 2200' --ssh-port 2200
  xg load eth1 --drop 'tcp.dstport == 2200' --dry-run
}

@test "an sshd on another port is found" {
  cp "$(command -v socat)" sshd
  start_on server ./sshd TCP-LISTEN:2200,fork PIPE
  eventually listening server 2200
  start_on client socat -u TCP:10.0.1.2:2200 /dev/null
  is_refused() { ! xg load eth1 --dry-run --drop 'tcp.dstport == 2200' 2>refusal; }
  eventually is_refused
  contains "$(cat refusal)" "SSH connection"
}

@test "a stream spares open SSH connections and blocks the rest" {
  open_session 22
  start_loader
  ruleset a ssh block 'tcp.dstport == 22' >&8
  eventually loaded_is "a/@ssh a/ssh"
  session_works still
  is_cut_off 22
  lacks "$(xg dump eth1)" @ssh
}

@test "a stream with a new list spares a second connection beside the first" {
  open_session 22
  on client ip address add 10.0.1.3/24 dev eth1
  echo 10.0.1.1 >bad.txt
  ruleset a listed block "ip.src in \$bad" >a.json
  cat a.json a.json | xg load eth1 --list bad=bad.txt
  start_on client socat -u TCP:10.0.1.2:22,bind=10.0.1.3 /dev/null
  two_are_open() { [ "$(on server ss -Htn state established | wc -l)" = 2 ]; }
  eventually two_are_open
  echo 10.0.1.0/24 >bad.txt
  { ruleset b && ruleset b; } | xg load eth1 --list bad=bad.txt
  loaded_is "a/@ssh a/listed"
  contains "$(status_of '.rules[0].expression')" 10.0.1.3
  session_works still
}

@test "an empty ruleset does not replace rules that are still dropping" {
  xdpgen-traffic 1000 --length 100 >flood.pcap
  ruleset a nine block 'udp.dstport == 9' | xg load eth1
  ruleset a >empty.json
  start_on client tcpreplay -q -i eth1 --loop 600 flood.pcap >/dev/null
  flood=$!
  eventually status_is '.dropped > 0' true
  run -1 xg load eth1 empty.json
  contains "$output" "--force=empty"
  loaded_is a/nine
  kill -KILL "$flood"
  eventually xg load eth1 empty.json
  loaded_is ""
}

@test "bare --force lifts the guards for one change only" {
  start_loader --force
  ruleset a all block 'ip.len >= 0' >&8
  ruleset b all block 'ip.len >= 0' >&8
  exec 8>&-
  ends_with 1 "$loader"
  loaded_is a/all
}

@test "--allow binds later loaders, and one ruleset's skip does not bind another" {
  serve 80
  serve 81
  xg load eth1 --allow-filter 'tcp port 80' </dev/null
  ruleset a friend skip 'ip.src == 10.0.1.1' | xg load eth1
  ruleset b web block 'tcp.dstport in {80 81}' | xg load eth1
  reaches 80
  is_cut_off 81
}

@test "--simulate counts and drops nothing" {
  serve 80
  run -0 xg load eth1 --simulate --drop 'tcp.dstport == 80'
  contains "$output" "to count and not to drop"
  reaches 80
  status_is '.rules[0].packets > 0 and .dropped == 0' true
}

@test "an unconfirmed change reverts with no process left, and leaves other changes" {
  serve 80
  serve 81
  ruleset a old block 'tcp.dstport == 80' | xg load eth1
  ruleset a new block 'tcp.dstport == 81' >new.json
  xg load eth1 new.json --confirm-within 1h
  ruleset b other block 'udp.dstport == 9' | xg load eth1
  reaches 80
  is_cut_off 81
  xg load eth1 new.json --confirm-within 300ms
  eventually loaded_is "a/old b/other"
  reaches 81
  is_cut_off 80
  run -1 xg confirm eth1
}

@test "a confirmed change stays" {
  serve 80
  xg load eth1 --drop 'tcp.dstport == 80' --confirm-within 1h
  status_is '.reverts_in_seconds > 0' true
  xg confirm eth1
  status_is .reverts_in_seconds null
  is_cut_off 80
}

@test "a stream does not bring back what reverted or was unloaded" {
  ruleset a one block 'udp.dstport == 1' >a.json
  start_loader --confirm-within 100ms
  cat a.json >&8
  eventually status_is '.mode == "native" and .rules == []' true
  cat a.json >&8
  ends_with 1 "$loader"
  loaded_is ""

  start_loader
  cat a.json >&8
  eventually loaded_is a/one
  xg unload eth1
  cat a.json >&8
  ends_with 1 "$loader"
  status_is .mode none
}

@test "unload takes the rules off an interface under a bridge that has a program too" {
  on server ip link add name above type bridge
  on server ip link set dev eth1 master above
  xg load eth1 --drop 'udp.dstport == 9'
  xg load above --drop 'udp.dstport == 9'
  run -0 xg unload eth1
  contains "$output" "an empty XDP program, which passes everything, stays on eth1"
  loaded_is ""
  xg unload above,eth1
  lacks "$(on server ip link show eth1)" xdp
  xg load above --drop 'udp.dstport == 9'
  run -2 xg load eth1 --drop 'udp.dstport == 9'
  contains "$output" "on top of it has an XDP program"
}

@test "unload works with damaged state, lost pins or a stuck lock" {
  serve 80
  for damage in "rm $EDGEUTILS_BPFFS/*/v1/drop-*/state" "rm -r $EDGEUTILS_BPFFS/*-*"; do
    xg load eth1 --drop 'tcp.dstport == 80'
    eval "$damage"
    xg unload eth1
    lacks "$(on server ip link show eth1)" xdp
  done
  xg load eth1 --drop 'tcp.dstport == 80'
  exec 7<"$(echo "$EDGEUTILS_BPFFS"/*-*)"
  flock 7
  xg unload eth1
  reaches 80
}

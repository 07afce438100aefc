# emit pcap against tcpdump, and emit c against clang and the kernel.

setup() {
  load lib
  load xdpgen-emit
  cd "$BATS_TEST_TMPDIR" || return
}

dropped_by_tcpdump() {
  xdpgen emit pcap rules.json >filter
  tcpdump -O -enqtr - -F filter <traffic.pcap 2>/dev/null | awk '/^02:/ { print $1 }'
}

dropped_by_c() {
  xdpgen emit c "$@" rules.json >rules.c
  clang -O2 -Wall -Werror -Wno-unused-variable -target bpf -c rules.c -o rules.o
  xdpgen-emit-run rules.o traffic.pcap
}

@test "tcpdump shows what the evaluator blocks, on generated rules and packets" {
  agree pcap 100 dropped_by_tcpdump
}

@test "tcpdump's optimiser, which is on by default, does not break a test of a DNS name" {
  xdpgen-emit-case pcap 3
  local expression
  for expression in 'dns.qry.name wildcard "*.example.com"' 'dns.qry.type == "A"'; do
    block "$expression"
    dropped_by_tcpdump >expected
    [ -s expected ]
    tcpdump -enqtr - -F filter <traffic.pcap | cut -d ' ' -f 1 | diff expected -
  done
}

@test "every target leaves a challenge out, says so, and keeps the other rules" {
  local target
  for target in pcap c nft iptables flowspec nginx; do
    block 'ip.src == 192.0.2.1'
    xdpgen emit "$target" rules.json >without
    jq -c '.rules += [{id: "syn", action: "challenge", expression: "ip.src == 192.0.2.2",
      ratelimit: {characteristics: [], period: 1, requests_per_period: 9}}]' rules.json >both.json
    run -0 --separate-stderr xdpgen emit "$target" both.json
    [ "$output" = "$(<without)" ]
    contains "$stderr" "warning: rule 'syn' is left out: this target cannot challenge"
  done
}

@test "a filter that would be too long is refused in little memory, and a long xor fits" {
  ulimit -v 200000
  jq -cn '{rules: [range(9000) | {action: ["block", "skip"][. % 2], expression: "udp.srcport == \(.)"}]}' >rules.json
  run -2 --separate-stderr xdpgen emit pcap rules.json
  contains "$stderr" "cannot compile a filter of more than 4 MiB"
  block "$(seq -s ' xor ' -f 'udp.srcport == %g' 20)"
  run -0 xdpgen emit pcap rules.json
}

@test "the filter reads as a person would write it" {
  block 'ip.dst == 203.0.113.7 and ip.proto == "udp" and ip.len == 1240'
  run -0 xdpgen emit pcap rules.json
  [ "$output" = "ip and dst host 203.0.113.7 and udp and ip[2:2] = 1240" ]
  block 'udp.srcport in {123 11211}'
  run -0 xdpgen emit pcap --allow 'udp.dstport == 123' <rules.json
  [ "$output" = "(udp src port 123 or udp src port 11211) and not udp dst port 123" ]
}

@test "no rules give a filter that tcpdump takes and that matches nothing" {
  xdpgen-emit-case pcap 1
  run -0 --separate-stderr tcpdump -nr - "$(xdpgen emit pcap <<<'{"rules":[]}')" <traffic.pcap
  [ "$output" = "" ]
}

@test "empty, cut or misspelt input gives no output for any target" {
  local target input
  for target in pcap c nft iptables flowspec nginx; do
    for input in '' '{"rules":[' '{"rules":[{"action":"block","expression":"true","ratelimt":{}}]}'; do
      run -2 --separate-stderr xdpgen emit "$target" <<<"$input"
      [ "$output" = "" ]
    done
  done
}

@test "what a target cannot express is refused by name" {
  block 'ip.dst == 192.0.2.1 and ip.ttl == 3'
  run -2 --separate-stderr xdpgen emit flowspec rules.json
  [ "${stderr_lines[0]}" = "xdpgen: rules.json:1:11: error: rule 'rule-1': flowspec cannot match on ip.ttl" ]
  block 'http.host == "a"'
  run -2 --separate-stderr xdpgen emit nft rules.json
  contains "$stderr" "'http.host' cannot be read from a packet"
  block 'len(http.request.uri.args.names) > 5'
  run -2 --separate-stderr xdpgen emit nginx rules.json
  contains "$stderr" "nginx cannot read 'http.request.uri.args.names'"
  block udp
  limit 1000001 1
  run -2 --separate-stderr xdpgen emit iptables rules.json
  contains "$stderr" "iptables cannot allow more than 1,000,000 packets"
}

@test "a ruleset that replaces another file's, and the wrong syntax, are pointed out" {
  block 'udp.srcport == 1'
  mv rules.json first.json
  block 'udp.srcport == 2'
  run -0 --separate-stderr xdpgen emit pcap first.json rules.json
  [ "$output" = "udp src port 2" ]
  contains "$stderr" "this replaces the ruleset 'default' of first.json"
  run -2 xdpgen emit nft rules.json --allow 'tcp port 22'
  contains "$output" "give it to --allow-filter"
}

@test "the compiled C drops what the evaluator blocks, tags and short packets included" {
  need_root
  agree c 30 dropped_by_c
}

@test "the compiled C runs tcpdump filters and long lists, and descriptions stay comments" {
  need_root
  xdpgen-emit-case pcap 2
  local filter='udp[8:2] = 0x1700 or tcp[tcpflags] & tcp-syn != 0 and len > 60'
  jq -cn --arg filter "$filter" '{name: "*/ #error\n??/", rules: [{id: "*/", action: "block", $filter}]}' >rules.json
  dropped_by_c >actual
  [ -s actual ]
  tcpdump -enqtr - "$filter" <traffic.pcap | cut -d ' ' -f 1 | diff - actual

  { seq -f '10.%g.0.0/17' 0 255 && seq -f '2001:db7:%g::/64' 999 && echo 192.0.2.200 && echo 2001:db8::9; } >bad
  block "ip.src in \$bad"
  dropped_by_c --list bad=bad >actual
  block 'ip.src in {192.0.2.200 2001:db8::9}'
  [ -s actual ]
  dropped_by_tcpdump | diff - actual
}

@test "the compiled C admits a rate limit's allowance per source, and drops the rest" {
  need_root
  xdpgen-emit-case pcap 2
  block 'ip.src in {192.0.2.1 192.0.2.200}'
  local matching
  matching=$(dropped_by_tcpdump | wc -l)
  limit 5 3600 ip.src
  [ "$(dropped_by_c | wc -l)" -eq $((matching - 10)) ]
}

# So much code in one function has jumps that clang 14 gets wrong.
@test "the C for 1,000 large rules loads, and its first, middle and last rules act" {
  need_root
  xdpgen-emit-case pcap 2
  jq -cn '{rules: [range(1000) | {action: "block", expression:
    "ip.dst in {10.0.\(. / 250 | floor).\(. % 250) fd00::\(.)} and udp.srcport in {\(.)..\(. + . % 4)} and udp[8:4] == 01:02:03:04"}]}
    | .rules[0].expression = "ip.src == 192.0.2.1"
    | .rules[500] = {action: "skip", expression: "ip.proto == 17"}
    | .rules[999].expression = "ip.version == 4"' >rules.json
  dropped_by_c >actual
  jq -c '.rules |= [.[0, 500, 999]]' rules.json >three.json
  mv three.json rules.json
  [ -s actual ]
  dropped_by_c | diff - actual
}

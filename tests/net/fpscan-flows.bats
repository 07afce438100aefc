# Flow records as Debian's softflowd exports them, captured and live; see fpscan-flows(7).
# shellcheck disable=SC2317 # Functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

# export_flows CAPTURE SOFTFLOWD-OPTION...: to the server's own port 2055.
export_flows() {
  on server softflowd -d -c none -p "$PWD/softflowd.pid" -n 192.0.2.2:2055 -r "$@" >/dev/null 2>&1
}

has_captured() { [ -n "$(tcpdump -nr "$1" "$2" 2>/dev/null)" ]; }

# capture_flows CAPTURE SOFTFLOWD-OPTION...: writes exports.pcap.
capture_flows() {
  local listener
  : >said
  start_on server tcpdump -i lo -B 32768 -U -Z root -w all.pcap udp 2>said
  listener=$!
  eventually grep -q listening said
  export_flows "$@"
  on server bash -c 'echo end >/dev/udp/127.0.0.1/9'
  eventually has_captured all.pcap 'port 9'
  kill "$listener"
  wait "$listener" || true
  tcpdump -r all.pcap -w - port 2055 2>/dev/null >exports.pcap
}

# count CAPTURE FILTER
count() { tcpdump --count -r "$1" "$2" 2>/dev/null | cut -d ' ' -f 1; }

@test "each version, sampled or not, gives the flood's rule and its true rate" {
  fpscan-traffic users:1000:0:4 ntp:5000:0:4 >ntp.pcap
  for options in '-v 5' '-v 9 -a' '-v 10 -A milli -b' '-v 5 -s 10' '-v 9 -s 10' '-v 10 -s 10'; do
    echo "softflowd $options"
    # shellcheck disable=SC2086 # Several words.
    capture_flows ntp.pcap $options
    run -0 --separate-stderr fpscan exports.pcap
    contains "$stderr" "flow records"
    jq -e '.rules | length == 1 and (.[0].expression | contains("udp.srcport == 123")) and
      (.[0].evidence.packets_per_second | . > 4000 and . < 6000)' <<<"$output"
  done
}

@test "the real floods, as flow records of each version, give rules for 99% of their packets" {
  need_corpus
  local file flood version filter
  while IFS=$'\t' read -r file _ flood _; do
    file=$EDGEUTILS_CORPUS/floods/$file
    for version in 5 9 10; do
      capture_flows "$file" -v "$version" </dev/null
      # A filter cannot challenge, and only what the rules match is of interest here.
      filter=$(fpscan exports.pcap | jq -c '.rules[].action = "block"' | xdpgen emit pcap)
      echo "$file, version $version: $filter"
      (($(count "$file" "($flood) and ($filter)") * 100 >= $(count "$file" "$flood") * 99))
    done
  done < <(tail -n +2 "$EDGEUTILS_CORPUS/floods/labels.tsv")
}

@test "ordinary traffic as flow records is no flood" {
  fpscan-traffic users:5000:0:4 >users.pcap
  capture_flows users.pcap -v 9
  run -0 --separate-stderr fpscan exports.pcap
  [ "$(jq -c .rules <<<"$output")" = "[]" ]
}

@test "--netflow believes only the routers that are named" {
  run -2 fpscan --netflow 192.0.2.2:2055
  contains "$output" "name your routers with --netflow-from PREFIX"
  start_on server fpscan --netflow 192.0.2.2:2055 --netflow-from 192.0.2.9 --hold 1s >rules 2>log
  eventually listening server 2055
  export_flows flood.pcap -v 10
  eventually grep -q "ignoring flow records from 192.0.2.2" log
  eventually test -s rules
  [ "$(jq '.rules | length' rules | uniq)" = 0 ]
}

@test "fpscan-flows(7)" {
  capture_flows flood.pcap -v 9
  fpscan-traffic ntp:100k:0:0.2 >burst.pcap
  never_ends() { [[ $1 == *--netflow* ]]; }
  has_worked() { export_flows burst.pcap -v 9 && grep -q 'udp.srcport == 123' "$PRINTED"; }
  run_page_examples man/fpscan-flows.7.scd 2
}

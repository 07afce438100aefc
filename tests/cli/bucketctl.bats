# Tables and their balancing, through the command line.

# shellcheck source=tests/cli/lib.bash
source "$BATS_TEST_DIRNAME/lib.bash"

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  printf 's%d=10.0.0.%d\n' 1 1 2 2 3 3 4 4 | bucketctl init --seed x --now 2025-01-01 >t.json
}

@test "an eleventh server moves 93 buckets and breaks nothing" {
  for n in {1..10}; do echo "s$n=10.0.0.$n"; done >inventory
  bucketctl init inventory >ten.json
  bucketctl add s11=10.0.0.11 <ten.json >eleven.json
  run -0 bucketctl diff ten.json - --format json <eleven.json
  [ "$(jq -c '[.buckets, .moved, .broken]' <<<"$output")" = "[1024,93,0]" ]
  run -0 bucketctl diff ten.json eleven.json --exit-code
  contains "$output" "93 of 1,024 buckets move"
  contains "$output" "no connection breaks"
  run -1 bucketctl diff eleven.json ten.json --exit-code
  contains "$output" "of connections break"
}

@test "a table has a random id and key unless it is seeded, and edits are repeatable" {
  [ "$(bucketctl init a=10.0.0.1 | jq .key)" != "$(bucketctl init a=10.0.0.1 | jq .key)" ]
  [ "$(bucketctl init a=10.0.0.1 --seed x | jq -c '[.id, .key]')" = "$(jq -c '[.id, .key]' t.json)" ]
  cmp <(bucketctl weight s1=3 --now 2025-01-02 <t.json) <(bucketctl weight s1 3 --now 2025-01-02 <t.json)
}

@test "a refused edit says when it will be safe, and changes nothing" {
  bucketctl drain s1 --in-place t.json --now 2025-01-01T00:00:00Z
  cp t.json before.json
  run -1 --separate-stderr bucketctl drain s2 --in-place t.json --now 2025-01-01T00:01:00Z
  contains "$stderr" "it will be safe at 2025-01-01T00:05:00Z (in 4m)"
  contains "$stderr" "--force=drain-time"
  run -1 --separate-stderr bucketctl remove s1 --now 2025-01-01T00:01:00Z <t.json
  [ "$output" = "" ]
  cmp t.json before.json
  bucketctl drain s2 --drain-time 1m --now 2025-01-01T00:01:00Z <t.json | bucketctl check
  bucketctl drain s2 --force --now 2025-01-01T00:01:00Z <t.json >forced.json
  bucketctl diff t.json forced.json --format json | jq -e '.broken > 0.08 and .broken < 0.09'
  bucketctl fail s2 --now 2025-01-01T00:01:00Z <t.json | bucketctl check
}

@test "settle clears only old second slots, and can set the table's drain time" {
  slots() { bucketctl show --format json | jq '[.servers[].second_slots] | add'; }
  bucketctl drain s1 --in-place t.json --now 2025-01-01T00:00:00Z
  [ "$(bucketctl settle --now 2025-01-01T00:04:59Z <t.json | slots)" = 256 ]
  [ "$(bucketctl settle --now 2025-01-01T00:05:00Z <t.json | slots)" = 0 ]
  bucketctl settle --drain-time 1h --save-drain-time --now 2025-01-01 --in-place t.json
  [ "$(bucketctl settle --now 2025-01-01T00:30:00Z <t.json | slots)" = 256 ]
}

@test "edits in place at the same time are all kept" {
  seq 5 16 | xargs -P 12 -I N bucketctl add sN=10.0.0.N --in-place t.json --force
  [ "$(jq -c '[.generation, (.servers | length)]' t.json)" = "[13,16]" ]
}

@test "init does not overwrite a table, and edits keep fields that they do not know" {
  run -1 bucketctl init a=10.0.0.1 --in-place t.json
  contains "$output" "--force=overwrite"
  run -0 bucketctl undrain s3 --now 2025-01-02 <"$FIXTURES/bucketctl/table-v1.json"
  [ "$(jq -c '[.site, .servers[0].rack, .generation]' <<<"$output")" = '["ams",7,5]' ]
}

@test "empty, cut, newer and foreign input is an error with no output" {
  head -c 500 t.json >cut.json
  jq -c '.format = 2' t.json >newer.json
  echo '{"rules":[]}' >rules.json
  for file in /dev/null cut.json newer.json rules.json; do
    run -2 --separate-stderr bucketctl drain s1 <"$file"
    [ "$output" = "" ]
  done
  run -2 bucketctl drain s11 <t.json
  contains "$output" "the table has no server 's11'"
}

@test "a table given as an operand of an edit, or two standard inputs, are pointed out" {
  for edit in "drain s1" "fail s1" "weight s1=2" "add s9=10.0.0.9"; do
    read -ra words <<<"$edit"
    run -2 bucketctl "${words[@]}" t.json </dev/null
    contains "$output" "change it with --in-place t.json"
  done
  run -2 bucketctl add - <t.json
  contains "$output" "only one input can be standard input"
  run -2 bucketctl init a=10.0.0.1 --in-place -
  [ ! -e - ]
}

@test "diff does not call a change harmless when old connections lose their server" {
  bucketctl drain s1 --in-place t.json --now 2025-01-01
  run -0 bucketctl diff t.json <(bucketctl settle --now 2025-01-02 <t.json)
  contains "$output" "no connection younger than the drain time breaks"
}

@test "show draws shares, and check finds a table that is not sound" {
  run -0 bucketctl show "$FIXTURES/bucketctl/table-v1.json" --now 2025-01-01T00:11:00Z
  contains "${lines[3]}" "62.5%  ████████████████████████"
  contains "${lines[4]}" "4 for 2m"
  jq '.servers[0].state = "draining"' t.json >bad.json
  run -1 bucketctl check bad.json
  contains "$output" "bucket 0 sends new connections to s1, which is draining"
  run -0 bucketctl check <(jq '.servers[0].weight = 2' t.json)
  contains "$output" "s1 has 256 buckets where its weight gives 409.6"
}

@test "lookup takes flows from arguments and from lines" {
  table=$FIXTURES/bucketctl/table-v1.json
  run -0 bucketctl lookup 198.51.100.7:40000 203.0.113.1:443 <"$table"
  [ "$output" = "tcp 198.51.100.7:40000 203.0.113.1:443 bucket 5 current s2 previous -" ]
  run -0 bucketctl lookup "$table" --format json <<<"udp [2001:db8:1::7]:40000 [2001:db8::1]:443"
  [ "$(jq -c '[.protocol, .bucket, .current, .previous]' <<<"$output")" = '["udp",6,"s2",null]' ]
}

@test "lookup finds the TCP flows of a real capture that tcpdump finds" {
  need_corpus
  capture=$(find "$EDGEUTILS_CORPUS/floods" -name 'dns-fragmented*')
  expected=$(tcpdump -nr "$capture" 'tcp and (ip6 or ip[6:2] & 0x1fff == 0)' 2>/dev/null |
    awk '{ sub(/:$/, "", $5); print ($3 < $5 ? $3 " " $5 : $5 " " $3) }' | sort -u | wc -l)
  [ "$(bucketctl lookup t.json --flows "$capture" | grep -c ^tcp)" = "$expected" ]
}

@test "diff counts the real connections that would break" {
  for port in {1000..1399}; do echo "ESTAB 0 0 203.0.113.1:443 198.51.100.7:$port"; done >ss.txt
  on_s2=$(bucketctl lookup t.json <ss.txt | grep -c "current s2")
  ((on_s2 > 50))
  bucketctl fail s2 <t.json >failed.json
  run -0 bucketctl diff t.json failed.json --flows ss.txt --format json
  [ "$(jq -c '[.broken, .flows.count, .flows.broken_count]' <<<"$output")" = "[0.25,400,$on_s2]" ]
  bucketctl diff t.json failed.json --flows ss.txt --self s1 --exit-code
}

@test "balance moves buckets to idle servers, but none to one without a reading" {
  printf 's1 60\ns2 40\ns3 NaN\n' >load.txt
  run -0 --separate-stderr bucketctl balance --metrics load.txt --max-move 10 <t.json
  contains "$stderr" "no usable reading for s3 (not a number), s4 (missing)"
  [ "$(bucketctl show --format json <<<"$output" | jq -c '[.servers[].buckets]')" = "[246,266,256,256]" ]
  touch -d '1 hour ago' load.txt
  run -0 --separate-stderr bucketctl balance --metrics load.txt <t.json
  contains "$stderr" "s1 (stale, 1h"
  [ "$output" = "$(cat t.json)" ]
}

@test "balance stops when load does not follow the buckets" {
  printf 's1 100\ns2 40\ns3 40\ns4 40\n' >load.txt
  bucketctl balance --metrics load.txt --in-place t.json
  bucketctl balance --metrics - --in-place t.json <load.txt
  run -1 --separate-stderr bucketctl balance --metrics load.txt <t.json
  [ "$output" = "" ]
  contains "$stderr" "load does not follow the buckets"
  contains "$stderr" "--force=load-follows"
}

@test "balance lends to the nearest site, and ends a loan that check has found expired" {
  bucketctl add --site ams f1=10.1.0.1,site=fra,weight=4 l1=10.2.0.1,site=lhr,weight=4 --now 2025-01-01 --in-place t.json
  printf '%s 0.9\n' s1 s2 s3 s4 >load.txt
  printf '%s 0.2\n' f1 l1 >>load.txt
  printf '1735689600 %s\n' "ams fra 9" "lhr ams 7" "fra lhr 1" >latency.txt
  run -0 bucketctl balance --metrics load.txt --max-load 0.8 --latency latency.txt --now 2025-01-01 --in-place t.json
  contains "$output" "lent 51 buckets to lhr"
  [ "$(jq .format t.json)" = 2 ]
  run -0 bucketctl check t.json --now 2025-01-01T00:09:00Z
  lacks "$output" warning
  run -0 bucketctl check t.json --now 2025-01-01T00:10:00Z
  contains "$output" "warning: the loan of 51 buckets (5.0%) to lhr was not renewed"
  run -0 bucketctl balance --metrics load.txt --now 2025-01-01T00:10:00Z --in-place t.json
  [ "$(bucketctl show t.json --format json | jq -c '[.loans, .servers[].buckets]')" = "[[],256,256,256,256,0,0]" ]
}

@test "a table has sites only when asked, and lending needs all that it goes by" {
  printf 'name,ip,site\na1,10.0.0.1,ams\nf1,10.1.0.1,fra\n' >inventory
  [ "$(bucketctl init inventory | jq .format)" = 1 ]
  [ "$(bucketctl init inventory --site fra | bucketctl show --format json | jq -c '[.servers[].share]')" = "[0,1]" ]
  run -2 bucketctl add f1=10.1.0.1,site=fra <t.json
  contains "$output" "--site"
  echo "s1 1" >load.txt
  run -2 bucketctl balance --metrics load.txt --max-load 1 <t.json
  contains "$output" "needs both --max-load and --latency"
  run -2 bucketctl balance --metrics load.txt --max-load 1 --latency /dev/null <t.json
  contains "$output" "the table has no sites"
}

@test "the table in the manual is sound" {
  awk '/^```/ { block++; next } block == 1' "$ROOT/man/bucketctl-table.5.scd" | bucketctl check
}

@test "systemd accepts the example units" {
  for unit in "$ROOT"/examples/systemd/bucketctl-*.service; do
    run -0 systemd-analyze verify --man=no "$unit"
    lacks "$output" "${unit##*/}"
  done
}

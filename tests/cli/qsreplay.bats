# The store on one machine.
load qsreplay
export stderr stderr_lines

@test "put, get, list and del" {
  run -0 qsreplay put b/two 2
  [ "$output" = 1 ]
  qsreplay put b/one 1
  qsreplay put a 0
  reads root b/two 2
  [ "$(qsreplay list)" = $'a\nb/one\nb/two' ]
  [ "$(qsreplay list b/ --values)" = $'1\n2' ]
  qsreplay del b/two
  run -1 --separate-stderr qsreplay get b/two
  [ "$output" = "" ]
  [ "${stderr_lines[0]}" = "qsreplay: root: error: there is no key 'b/two'" ]
  run -1 qsreplay del b/two
}

@test "a missing store is exit 2, is not created, and init keeps an existing one" {
  run -2 qsreplay get --db nowhere k
  run -2 qsreplay put --db nowhere k v
  run -2 qsreplay verify --db nowhere
  [ ! -e nowhere ]
  QSREPLAY_DB='' run -2 qsreplay list
  contains "$output" "--db DIR"
  qsreplay put k v
  run -1 qsreplay init
  reads root k v
}

@test "values keep every byte, compressed ones too, up to 64 MiB" {
  printf '\xef\xbb\xbfa\r\n\0\xff' >odd
  gzip <odd >odd.gz
  head -c 64M /dev/urandom >large
  for file in odd odd.gz large; do qsreplay put "key/$file" <"$file"; done
  copy replica
  for file in odd odd.gz large; do qsreplay get --db replica "key/$file" | cmp - "$file"; done
  echo >>large
  run -2 qsreplay put key/large <large
  contains "$output" "64"
}

@test "keys are one line of at most 480 bytes" {
  key=$(printf 'k%.0s' {1..480})
  qsreplay put "$key" v
  qsreplay override "$key" w
  qsreplay rollout "$key" x --stages all --health false || true
  qsreplay compact --older-than 0s
  qsreplay verify
  for bad in "${key}k" "" $'a\nb' $'\xff'; do run -2 qsreplay put "$bad" v; done
}

@test "an empty value needs --allow-empty" {
  qsreplay put k v
  run -1 qsreplay put k </dev/null
  contains "$output" --allow-empty
  run -1 qsreplay put k ""
  reads root k v
  run -0 qsreplay put k <<<""
  contains "$output" "only white space"
  qsreplay put k --allow-empty </dev/null
  run -0 qsreplay get k
  [ "$output" = "" ]
}

@test "--if-seq is compare-and-set" {
  qsreplay put k v --if-seq 0
  run -1 qsreplay put k w --if-seq 0
  qsreplay put k w --if-seq 1
  run -1 qsreplay put k x --if-seq 1
  contains "$output" "'k' changed at sequence 2"
  run -1 qsreplay put k x --if-seq 9
  run -1 qsreplay del k --if-seq 1
  qsreplay del k --if-seq 2
  run -1 qsreplay put k x --if-seq 2
}

@test "concurrent writers lose nothing" {
  qsreplay put count 0
  add_ten() {
    local done=0 value sequence
    while ((done < 10)); do
      IFS='"' read -r _ _ _ _ _ _ _ value _ _ sequence < <(qsreplay get count --format json)
      if qsreplay put count $((value + 1)) --if-seq "${sequence//[^0-9]/}"; then
        qsreplay put "own/$1/$((done += 1))" x
      fi
    done
  }
  for writer in 1 2 3 4; do start "w$writer" add_ten "$writer"; done
  for writer in 1 2 3 4; do finish "w$writer"; done
  reads root count 40
  [ "$(qsreplay list own/ | wc -l)" = 40 ]
  qsreplay verify
}

@test "put --each stores changed documents and goes on past a bad one" {
  run -2 --separate-stderr qsreplay put --each k <<<$'{"a":1}\n{"a":1}\n{"a":\n{"a": 2}\n{"a":3'
  [ "$output" = $'1\n2' ]
  contains "$stderr" "<stdin>:3"
  reads root k '{"a": 2}'
  qsreplay put --each rules/ <<<$'{"name":"x"}\n{}'
  [ "$(qsreplay list rules/)" = $'rules/default\nrules/x' ]
  run -2 qsreplay put --each k </dev/null
}

@test "import takes what list writes, and is all or nothing" {
  printf '\xff\0' | qsreplay put binary
  printf '\xef\xbb\xbf{"key":"a","value":"\\u00e9"}\r\n\r\n{"value": {"n": 1.50} ,"key":"b"}\n{"key":"c","value":7 }' |
    qsreplay import
  reads root a é
  reads root b '{"n": 1.50}'
  reads root c 7
  qsreplay init --db other
  qsreplay list --format json | qsreplay import --db other
  cmp <(qsreplay get binary) <(qsreplay get binary --db other)

  for bad in '{"key":"y"}' '{"key":"y","value":"cut' '[]' '{"key":"","value":"v"}' \
    '{"key":"y","value":null}' '{"key":1,"value":"v"}' '{"key":"y","value_base64":"*"}'; do
    run -2 qsreplay import <<<$'{"key":"x","value":"1"}\n'"$bad"
    contains "$output" "<stdin>:2"
  done
  run -1 qsreplay import <<<'{"key":"x","value":""}'
  run -2 qsreplay import </dev/null
  run -1 qsreplay get x
}

@test "import names JSON that is not one object on each line" {
  run -2 qsreplay import <<<$'[\n{"key":"a","value":"b"}\n]'
  contains "$output" "this is a JSON array"
  run -2 qsreplay import <<<$'{\n"key":"a","value":"b"\n}'
  contains "$output" "this object has several lines"
  run qsreplay import <<<$'{"key":"a","value":"1"}\r{"key":"b","value":"2"}'
  reads root b 2 || contains "$output" "lone CR"
}

@test "get --batch answers each key on its line, as it is asked" {
  qsreplay put a 1
  printf '{\n  "b": 2\n}\n' | qsreplay put b
  run -1 --separate-stderr qsreplay get --batch <<<$'a\nmissing\nb'
  [ "$output" = $'1\n\n{"b": 2}' ]
  seq 2 | qsreplay put lines
  run -0 --separate-stderr qsreplay get --batch <<<$'lines\na'
  [ "$output" = $'1\\n2\n1' ]
  contains "$stderr" "--format json"
  mkfifo keys
  start batch sh -c 'exec qsreplay get --batch <keys'
  exec {keys}>keys
  echo a >&"$keys"
  eventually holds batch.out 1
  qsreplay put a 3
  echo a >&"$keys"
  eventually holds batch.out $'1\n3'
}

@test "log records who, when and why, and its times can be given back" {
  qsreplay put k old
  qsreplay put k $'new\e[2J' -m 'try it' --author ops
  qsreplay put other x
  run -0 qsreplay log k
  [ "${#lines[@]}" = 2 ]
  [[ ${lines[1]} == "2 "*"Z  ops  put       k  set 'new\\x1b[2J'  # try it" ]]
  time=$(qsreplay log --format json | jq -r 'select(.seq == 1).time')
  [ "$(qsreplay get k --at "$time")" = old ]
  [ "$(qsreplay log --until "$time" | wc -l)" = 1 ]
  [ "$(qsreplay log --since 2 -n 1 --format json --values | jq -r .value)" = x ]
  run -1 qsreplay get other --at 2
  run -2 qsreplay get k --at 4
  run -2 qsreplay get k --at yesterdayish
}

@test "log marks a key that flips, but not one revert" {
  for value in good bad good; do qsreplay put k $value; done
  lacks "$(qsreplay log)" flip-flop
  qsreplay put k bad
  contains "$(qsreplay log -n 1)" "[flip-flop]"
}

@test "diff shows lines, and rollback appends the inverse" {
  seq 9 | qsreplay put lines
  qsreplay put gone x
  seq 9 | sed s/5/five/ | qsreplay put lines
  qsreplay del gone
  qsreplay put new y
  run -0 qsreplay diff 2 5
  contains "$output" $'@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n'
  [ "$(qsreplay diff 2 5 --format json | jq -r .key | xargs)" = "gone lines new" ]
  run -1 qsreplay diff 2 --exit-code

  before=$(qsreplay log)
  qsreplay rollback --to 2 gone
  reads root gone x
  reads root new y
  qsreplay rollback --to 2
  run -0 qsreplay diff 2 --exit-code
  [ "$(qsreplay log --until 5)" = "$before" ]
  run -0 qsreplay rollback --to 2
  contains "$output" "nothing to undo"
}

@test "rollback takes the keys below a slash, and refuses a key that it has never heard of" {
  qsreplay put waf/a old
  for key in waf/a waf/b other; do qsreplay put $key new; done
  for unknown in waf wef/ waf/c; do
    run -1 qsreplay rollback --to 1 $unknown
    contains "$output" "there is no key '$unknown'"
  done
  qsreplay rollback --to 1 waf/
  [ "$(qsreplay list --values | xargs)" = "new old" ]
  for undone in waf/ waf/b; do
    run -0 qsreplay rollback --to 1 $undone
    contains "$output" "nothing to undo"
  done
}

@test "rollback refuses a time that is probably a slip" {
  qsreplay put k v
  run -2 qsreplay rollback --to 1h
  contains "$output" "before the first change"
  run -2 qsreplay rollback --to "$(date -u -d '+50 minutes' +%H:%M)"
  contains "$output" "give the date too"
  reads root k v
}

@test "the manual's examples work" {
  sed -n '/^Find what changed/,/^On each server/{/^Make\|^Find\|^On\|^```/d;s/\\\\$/\\/;p}' \
    "$ROOT/man/qsreplay.1.scd" >script
  run -0 bash -ec "trap 'kill \$(jobs -p)' EXIT; source ./script" 3>&-
  contains "$output" $'-100\n+1\n'
  reads edge limits/rate 200
}

@test "a key becomes a checked file and a reload through pipesafe" {
  command -v pipesafe || skip "needs pipesafe to be built"
  export PIPESAFE_STATE_DIR=$PWD/state
  qsreplay put site good
  start watch qsreplay watch site --exec \
    "pipesafe run -o site.conf --check 'grep -qv oops' --then 'cat site.conf >>reloads'"
  eventually holds reloads good
  run -1 qsreplay rollout site oops --stages all --health true
  holds site.conf good
}

@test "compact trims history and keeps the data" {
  for value in 1 2 3; do qsreplay put k $value; done
  qsreplay compact --older-than 7d
  [ "$(qsreplay log | wc -l)" = 3 ]
  before=$(hash_of root)
  qsreplay compact --older-than 0s
  [ "$(hash_of root)" = "$before" ]
  [ "$(qsreplay log)" = "" ]
  run -2 qsreplay get k --at 2
  contains "$output" "history starts at sequence 3"
  qsreplay put k 4
  qsreplay rollback --to 3
  reads root k 3
  qsreplay verify
}

@test "protect refuses plain writes, records forced ones, and allows rollback" {
  qsreplay put waf/rules 1
  qsreplay protect waf/
  [ "$(qsreplay protect)" = waf/ ]
  run -1 qsreplay put waf/rules 2
  contains "$output" --force=protected
  run -1 qsreplay del waf/rules
  run -1 qsreplay import <<<$'{"key":"x","value":"1"}\n{"key":"waf/new","value":"1"}'
  run -1 qsreplay put waf/rules 2 --force
  contains "$output" "-m REASON"
  qsreplay put waf/rules 2 --force -m 'under attack'
  contains "$(qsreplay log -n 1)" "[forced]  # under attack"
  qsreplay rollback --to 1
  reads root waf/rules 1
  run -1 qsreplay put --each waf/rules --force -m once <<<$'{"a":1}\n{"a":2}'
  reads root waf/rules '{"a":1}'
  qsreplay protect --remove waf/
  qsreplay put waf/rules 3
}

@test "watch prints the current values and then each change" {
  qsreplay put floods/a '{"a":1}'
  start all qsreplay watch floods/
  start values qsreplay watch floods/ --values
  eventually test -s all.out -a -s values.out
  qsreplay put other x
  printf '{\n "b": 2\n}\n' | qsreplay put floods/b
  qsreplay del floods/a
  qsreplay put floods/c '{}'
  eventually holds values.out $'{"a":1}\n{"b": 2}\n{}'
  eventually grep -q floods/c all.out
  [ "$(cut -f 1-3 all.out | xargs)" = "1 put floods/a 3 put floods/b 4 del floods/a 5 put floods/c" ]
}

@test "watch and export --follow end when their reader does" {
  qsreplay put k v
  [ "$(qsreplay watch --values | head -n 1)" = v ]
  [ "$(qsreplay export --follow | head -c 8)" = qsreplay ]
}

@test "watch --exec runs on each value, and its result is recorded" {
  qsreplay put app one
  qsreplay put apple other
  install_from root app
  qsreplay put app broken
  failed() { [ "$(qsreplay status --format json | jq -r '.exec[0].state')" = failed ]; }
  eventually failed
  run -1 qsreplay ready 3 app
  [[ $output == "failed: "*"exited with status 1" ]]
  qsreplay put app two
  eventually qsreplay ready 4 app
  holds root.seen $'one\nbroken\ntwo'

  stop root-watch KILL
  qsreplay put app three
  run -1 qsreplay ready 5 app
  contains "$output" "has died"
  qsreplay watch app --forget
  qsreplay ready 5 app
}

@test "watch --exec has a time limit, and can act on a deletion" {
  qsreplay put k v
  run -1 qsreplay watch k --once --exec 'sleep 100' --timeout 100ms
  contains "$output" "timed out"
  run -2 qsreplay watch k --once --exec true --timeout 0s
  start watch qsreplay watch k --exec 'cat >file' --on-delete 'rm file'
  eventually holds file v
  qsreplay del k
  eventually test ! -e file
  stop watch
  [ "$status" = 0 ]
}

@test "the store and the stream of format 1 open" {
  mkdir old
  gzip -dc "$FIXTURES/qsreplay/store-1.mdb.gz" >old/data.mdb
  qsreplay apply --db replica --cohort canary "$FIXTURES/qsreplay/stream-1.qslog"
  for db in old replica; do
    qsreplay verify --db $db
    reads $db compacted kept
    [ "$(qsreplay get --db $db app --cohort canary)" = staged ]
    [ "$(qsreplay get --db $db app --cohort free)" = two ]
    [ "$(qsreplay get --db $db app --at 2)" = one ]
    [ "$(qsreplay protect --db $db)" = app ]
  done
  qsreplay status --db old replica
  reads old local override
  contains "$(qsreplay status --db old)" "app: succeeded"
  qsreplay rollout --db old --abort
}

@test "another program can read a value by following qsreplay-store(5)" {
  qsreplay put greeting hello
  record=$(mdb_dump -s data root | sed -n '/^HEADER=END/{n;n;p}')
  [ "${record:17}" = "0100000000000000$(printf hello | od -An -tx1 | tr -d ' ')" ]
  xxh3() { xxhsum -H3 | grep -oE '[0-9a-f]{16}'; }
  sum=$((0x$(printf greeting | xxh3) ^ 0x$(printf '\1\0\0\0\0\0\0\0hello' | xxh3)))
  [ "${record:1:16}" = "$(printf %016x $sum | fold -w 2 | tac | tr -d '\n')" ]
}

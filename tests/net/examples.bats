# Runs the shell examples of the README and the manual as they are printed.

setup() {
  load examples.bash
  examples_setup
  mkdir ../blocks
}

teardown() { net_teardown; }

# split_blocks FILE: writes each block of shell commands to ../blocks/N.
split_blocks() {
  awk -v is_manual="$([[ $1 == *.scd ]] && echo 1)" -v tools="$(cd "$ROOT/tools" && echo *)" '
    function finish() {
      gsub(/ /, "|", tools)
      if (text ~ "(^|[\n|][ \t]*)(" tools ") ") printf "%s", text > "../blocks/" ++count
    }
    /^\t*```/ { if (inside && language ~ /```(sh)?$/) finish(); inside = !inside; language = $0; text = ""; next }
    inside && is_manual { gsub(/\\\\/, "\001"); gsub(/\\/, ""); gsub(/\001/, "\\") }
    inside { text = text $0 "\n" }' "$ROOT/$1"
}

# examples_of FILE COUNT: a function before_N, if there is one, prepares for the Nth block.
examples_of() {
  local number
  split_blocks "$1"
  for ((number = 1; number <= $2; number++)); do
    if declare -F "before_$number" >/dev/null; then "before_$number"; fi
    run_example "../blocks/$number"
  done
  [ ! -e "../blocks/$number" ]
}

@test "every page that has examples has a test here" {
  local page
  for page in "$ROOT"/man/*.scd; do
    rm -f ../blocks/*
    split_blocks "man/${page##*/}"
    [ ! -e ../blocks/1 ] || grep -q "examples_of man/${page##*/} " "$BATS_TEST_FILENAME"
  done
}

@test "README" {
  diff <(sed -n '/^\$ fpscan flood.pcap/,/^```/p' "$ROOT/README.md" | sed '1d; $d') \
    <(fpscan --format text flood.pcap | sed '/^Next:/,$d' | sed '$d')
  examples_of README.md 2
}

@test "fpscan(1)" {
  start_flood
  chmod 666 flood.pcap
  cp access.log access.log.1
  examples_of man/fpscan.1.scd 5
}

@test "xdpgen(1)" {
  echo 198.51.100.0/24 >drop.txt
  examples_of man/xdpgen.1.scd 4
}

@test "xdpgen-emit(1)" {
  examples_of man/xdpgen-emit.1.scd 2
}

@test "cmsketch(1)" {
  gzip <access.log >access.log.1.gz
  echo '{"request": {"remote_ip": "192.0.2.1"}}' >access.json
  # shellcheck disable=SC2317 # The examples call it.
  ssh() { "${@:2}"; }
  export -f ssh
  hosts=$(seq 30) examples_of man/cmsketch.1.scd 4
}

@test "bucketctl(1)" {
  examples_of man/bucketctl.1.scd 7
}

@test "rulecheck(1)" {
  rm ./*
  cp "$ROOT"/examples/rulecheck/{features.json,features.schema.json,generators.toml} .
  git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first
  examples_of man/rulecheck.1.scd 4
}

@test "rulecheck-rulesets(7)" {
  sed -n '/^- name:/,/^  rule:/p' "$ROOT/man/rulecheck-rulesets.7.scd" >requests.yaml
  examples_of man/rulecheck-rulesets.7.scd 2
}

@test "rulecheck-probe(1)" {
  echo 'io.read("*a")' >handler.lua
  start_on server socat TCP-LISTEN:8080,bind=127.0.0.1,fork,reuseaddr SYSTEM:'head -c 1 >/dev/null; echo HTTP/1.1 204' 2>/dev/null
  eventually listening server 8080
  examples_of man/rulecheck-probe.1.scd 1
}

@test "regexcost(1)" {
  examples_of man/regexcost.1.scd 1
}

@test "pipesafe(1)" {
  examples_of man/pipesafe.1.scd 2
}

@test "qsreplay(1)" {
  export QSREPLAY_DB=store
  # shellcheck disable=SC2317 # examples_of calls it.
  before_3() {
    start_nats
    start_on server qsreplay serve --nats nats://127.0.0.1:4222
    QSREPLAY_DB=edge
  }
  examples_of man/qsreplay.1.scd 3
}

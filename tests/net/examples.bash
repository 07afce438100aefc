# Runs the examples of the README, the built manual and --help exactly as a reader sees them, on a
# server in a network namespace whose directory holds the files that they name.
# Each tool's own preparations are in TOOL-examples.bats, where a test may define these:
#
#   before EXAMPLE      prepares for it, and may adjust $example to the clock
#   status_of EXAMPLE   prints the exit status to expect, if that is not 0
#   has_worked EXAMPLE  for one that never ends: whether it has had its effect yet; it is tried
#                       until it has, and $PRINTED is the file of what the example has printed
before() { :; }
status_of() { echo 0; }
has_worked() { return 1; }

# shellcheck source=lib.bash
source "$BATS_TEST_DIRNAME/lib.bash"

examples_setup() {
  net_setup
  net_hosts client server
  net_veth client eth0 server eth0
  net_address server eth0 10.0.0.1/24 192.0.2.2/28
  mkdir -m 777 "$BATS_TEST_TMPDIR"/{home,bin,blocks}
  cd "$BATS_TEST_TMPDIR/home" || return
  mkdir -p etc/{xdpgen,bird,nginx/conf.d} var/lib
  export PIPESAFE_STATE_DIR=$PWD/state PATH=$BATS_TEST_TMPDIR/bin:$PATH
  PRINTED=$BATS_TEST_TMPDIR/output
  fpscan-traffic --snap 128 users:1000:0:10 udp-1240:4000:2:8 ntp:2000:6:4 >flood.pcap
  fpscan-traffic --snap 128 users:1000:0:10 | tee quiet.pcap >ordinary.pcap
  seq -f '198.51.100.%g - - [20/Jun/2024:17:47:05 +0000] "GET /a?b HTTP/1.1" 200 9 "-" "curl"' 50 >access.log
  echo '{"rules": [{"id": "admin", "action": "block", "expression": "http.request.uri.path == \"/admin\""}]}' |
    tee waf.json >live.json
}

# stand_in NAME SCRIPT: a program that the examples take to be the reader's own.
stand_in() {
  printf '#!/bin/bash\n%s\n' "$2" >"$BATS_TEST_TMPDIR/bin/$1"
  chmod +x "$BATS_TEST_TMPDIR/bin/$1"
}

# start_flood [CAPTURE]: its packets, by default a UDP flood's, arrive at the server's eth0 until the
# next example is over.
start_flood() {
  local capture=${1:-$BATS_TEST_TMPDIR/arriving.pcap}
  [ -e "$capture" ] || fpscan-traffic users:1000:0:1 udp-1240:20000:0:1 >"$capture"
  start_on client tcpreplay -q -i eth0 --pps "${FLOOD_PPS:-30000}" --loop 0 --duration 120 "$capture" >/dev/null
  flood=$!
}

# drops TEXT: whether a rule with this text is in force at the server's eth0.
drops() { on server xdpgen dump eth0 2>/dev/null | grep -F -- "$1" >/dev/null; }

# The examples' nats://hub:4222.
start_nats() {
  start_on server nats-server --jetstream --store_dir "$PWD/nats" --addr 127.0.0.1 2>/dev/null
  eventually listening server 4222
}

never_ends() {
  [[ $1 =~ tail\ -F|--watch|--sflow|--every|--follow|qsreplay\ (watch|serve|follow) && $1 != *'qsreplay rollout'* ]]
}

# run_example TEXT. System paths are moved into the directory, so that nothing outside is touched.
run_example() {
  local example=$1 script=$BATS_TEST_TMPDIR/example expected status=0
  before "$example"
  expected=$(status_of "$example")
  sed -E 's,([ =])/(etc|var)/,\1\2/,g; s,//hub:,//127.0.0.1:,' <<<"$example" | tee "$script"
  start_on server timeout 120 bash -e "${SHELL_OPTIONS[@]}" "$script" >"$PRINTED" 2>&1 </dev/null
  local pid=$! errors=$PRINTED
  if never_ends "$example"; then
    eventually has_worked "$example" || status=1
    errors=$PRINTED.running # A pipe may complain of being stopped.
    cp "$PRINTED" "$errors"
    kill "$pid" || status=1
    wait "$pid" || true
  else
    wait "$pid" || status=$?
  fi
  [ -z "${flood:-}" ] || kill "$flood" || true
  flood=
  cat "$PRINTED"
  [ "$status" -eq "$expected" ] || return
  [ "$expected" -eq 1 ] || ! grep -q ': error:\|not found' "$errors"
}

# as_shown PAGE: a manual page as man shows it, with ``` round each literal block.
as_shown() {
  scdoc <"$1" | sed 's/^\.nf$/&\nFENCE/; s/^\.fi$/FENCE\n&/' |
    groff -k -t -man -Tutf8 -rLL=500n -P-cbou |
    awk '/^ *FENCE$/ { inside = !inside; margin = 0; print "```"; next }
      inside && !margin { margin = match($0, /[^ ]/) }
      inside { print substr($0, margin) }'
}

# split_blocks FILE: writes each block of shell commands that runs a tool to ../blocks/N.
split_blocks() {
  rm -f ../blocks/*
  if [[ $1 == *.scd ]]; then as_shown "$ROOT/$1"; else cat "$ROOT/$1"; fi |
    awk -v tools="$(cd "$ROOT/tools" && echo * | tr ' ' '|')" '
      /^```/ {
        if (inside && language ~ /```(sh)?$/ && text ~ "(^|[\n|][ \t]*)(" tools ") ")
          printf "%s", text > "../blocks/" ++count
        inside = !inside; language = $0; text = ""; next
      }
      inside { text = text $0 "\n" }'
}

# run_page_examples FILE COUNT: its blocks in order, in one directory.
run_page_examples() {
  local number SHELL_OPTIONS=()
  split_blocks "$1"
  for ((number = 1; number <= $2; number++)); do
    [ -e "../blocks/$number" ]
    run_example "$(<"../blocks/$number")"
  done
  [ ! -e "../blocks/$number" ]
}

# help_examples COMMAND...: its own, and those of the commands below it.
help_examples() {
  local subcommand
  "$@" --help | sed -n '/^Examples:/,$s/^  \([^#]\)/\1/p'
  for subcommand in $("$@" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]\+\) .*/\1/p'); do
    help_examples "$@" "$subcommand"
  done
}

# run_help_examples TOOL: each on fresh copies of the files.
run_help_examples() {
  local line examples SHELL_OPTIONS=(-o pipefail)
  mapfile -t examples < <(help_examples "$1" | awk '!seen[$0]++')
  [ "${#examples[@]}" -gt 2 ]
  for line in "${examples[@]}"; do
    cd "$(mktemp -d "$BATS_TEST_TMPDIR/example.XXXXXX")" || return
    cp -a ../home/. .
    export PIPESAFE_STATE_DIR=$PWD/state
    run_example "$line"
  done
}

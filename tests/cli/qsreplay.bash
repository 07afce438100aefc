# Shared by qsreplay's bats files: `load qsreplay`.
# shellcheck source=tests/cli/lib.bash
source "$(dirname "${BASH_SOURCE[0]}")/lib.bash"
export status

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export QSREPLAY_DB=root QSREPLAY_AUTHOR=tester
  unset NATS_CREDS QSREPLAY_FLEET_NAME QSREPLAY_SIGNING_KEY
  qsreplay init >/dev/null
}

teardown() {
  local name
  for name in *.pid; do
    [ ! -f "$name" ] || stop "${name%.pid}" KILL
  done
  if mountpoint -q small; then umount small; fi
  [ -n "${BATS_TEST_COMPLETED:-}" ] || tail -n 5 ./*.err 2>/dev/null || true
}

# start NAME COMMAND...: in the background, writing to NAME.out and NAME.err.
start() {
  "${@:2}" >>"$1.out" 2>>"$1.err" 3>&- &
  echo $! >"$1.pid"
}

# finish NAME: waits for it, and sets $status.
finish() {
  status=0
  wait "$(<"$1.pid")" 2>/dev/null || status=$?
  rm "$1.pid"
}

# stop NAME [SIGNAL]
stop() {
  kill "-${2:-TERM}" "$(<"$1.pid")" 2>/dev/null || true
  finish "$1"
}

# reads DB KEY VALUE
reads() {
  [ "$(qsreplay get --db "$1" "$2" 2>/dev/null)" = "$3" ]
}

# holds FILE TEXT
holds() {
  [ -f "$1" ] && [ "$(<"$1")" = "$2" ]
}

hash_of() {
  qsreplay status --db "$1" 2>/dev/null | sed -n 's/^hash *//p'
}

# level DB...: each has the root's hash.
level() {
  local db want
  want=$(hash_of root)
  for db; do [ "$(hash_of "$db")" = "$want" ] || return 1; done
}

# copy DB [OPTION...]: brings a replica up to date through a pipe.
copy() {
  qsreplay export --after "$(qsreplay status --db "$1" --seq)" | qsreplay apply --db "$@"
}

# pipe_to DB [OPTION...]: keeps a replica current through a pipe.
pipe_to() {
  mkfifo "$1.fifo"
  start "$1-apply" qsreplay apply "$1.fifo" --db "$@"
  start "$1-export" sh -c "exec qsreplay export --follow >$1.fifo"
  eventually level "$1"
}

# install_from DB KEY: a watcher that keeps DB.conf current, notes all it is given in DB.seen, and
# fails on the value "broken".
install_from() {
  start "$1-watch" qsreplay watch --db "$1" "$2" --exec \
    "v=\$(cat); echo \"\$v\" >>$1.seen; [ \"\$v\" != broken ] && echo \"\$v\" >$1.conf"
  eventually test -s "$1.conf"
}

# start_nats NAME [OPTION...]: on a free loopback port, or the one it had. Sets $NATS.
start_nats() {
  [ -f "$1.port" ] || free_port >"$1.port"
  NATS=nats://127.0.0.1:$(<"$1.port")
  : >"$1.err"
  start "$1" nats-server -a 127.0.0.1 -p "$(<"$1.port")" -n "$1" -js -sd "$1.data" "${@:2}"
  eventually grep -q 'Server is ready' "$1.err"
}

# nats_request SUBJECT BODY: prints the answer of the server that start_nats called "nats".
nats_request() {
  local server
  exec {server}<>"/dev/tcp/127.0.0.1/$(<nats.port)"
  printf '%s\r\n' 'CONNECT {"verbose":false}' 'SUB answer 1' "PUB $1 answer ${#2}" "$2" >&"$server"
  timeout 60 grep -a -m 1 '^{' <&"$server"
  exec {server}>&-
}

# keys NAME...: makes NAME.key and NAME.key.pub.
keys() {
  local name
  for name; do qsreplay keygen -o "$name.key" >/dev/null; done
}

# status_field DB FILTER
status_field() {
  qsreplay status --db "$1" --format json | jq -r "$2"
}

# follow DB [OPTION...]
follow() {
  start "$1" qsreplay follow --nats "$NATS" --name "$1" --db "$@"
}

serve() {
  : >serve.err
  start serve qsreplay serve --nats "$NATS" --name root "$@"
  eventually grep -q serving serve.err
}

# fleet_says NAME STATE
fleet_says() {
  qsreplay status --fleet --nats "$NATS" --format json 2>/dev/null |
    jq -se --arg name "$1" --arg state "$2" 'any(.name == $name and .state == $state)' >/dev/null
}

#!/usr/bin/env bats
# shellcheck disable=SC2016

# shellcheck source=pipesafe.bash
source "$BATS_TEST_DIRNAME/pipesafe.bash"

teardown() {
  [ -z "${each:-}" ] || kill "$each" 2>/dev/null || true
  [ ! -s nginx.pid ] || kill "$(cat nginx.pid)"
}

# start_each ARGUMENT...: `pipesafe run --each` in the background, reading what `send` writes.
start_each() {
  mkfifo stream
  pipesafe run --each "$@" <stream >stdout 2>stderr 3>&- &
  each=$!
  exec {stream}>stream
}

send() { printf '%s\n' "$@" >&"$stream"; }

# finish STATUS: ends the stream.
finish() {
  local status=0
  exec {stream}>&-
  wait "$each" || status=$?
  each=
  [ "$status" = "$1" ]
}

@test "the producer gets the newest document of every name, and only a change is delivered" {
  start_each -o out --then 'echo >>reloads' -c 'echo >>runs; jq -r .v | xargs'
  send '{"name":"b","v":1}'
  eventually holds out 1
  send '{"name":"a","v":2}'
  eventually holds out "2 1"
  send '{"name":"b","v":3}'
  eventually holds out "2 3"
  send '{"name":"b","v":3,"evidence":9}'
  finish 0
  [ "$(wc -l <runs) $(wc -l <reloads)" = "4 3" ]
}

@test "a sink is not given the same output twice, and without a producer gets the documents" {
  start_each --to 'cat >>sent'
  send '{"v":1}'
  eventually holds sent '{"v":1}'
  send '{"v": 1}'
  finish 0
  holds sent '{"v":1}'
}

@test "a bad line changes nothing, and neither does input that is cut or empty" {
  run -2 pipesafe run --each -o out -- cat < <(printf '{"v":1}\n[2]\n<html>\n{"v":')
  contains "$output" "<stdin>:3:"
  holds out '{"v":1}'
  run -2 pipesafe run --each -o out -- echo lost </dev/null
  contains "$output" "the input is empty"
  holds out '{"v":1}'
}

@test "a document that the producer refuses holds up no other" {
  printf '%s\n' '{"name":"a","v":1}' '{"name":"a","v":"bad"}' '{"name":"b","v":2}' >documents
  run -1 pipesafe run --each -o out -c 'jq -s ".[].v + 0" | xargs' <documents
  holds out "1 2"
}

@test "--min-interval spaces the reloads, and the last document still arrives" {
  start_each -o out --min-interval 1s --then 'date +%s%N >>reloads' -- jq .v
  send '{"v":1}'
  eventually test -s reloads
  send "$(printf '{"v":%s}\n' 2 3 4)"
  finish 0
  holds out 4
  mapfile -t times <reloads
  ((times[1] - times[0] >= 1000000000))
  run -2 pipesafe run --min-interval 1s -- echo a
  contains "$output" "needs --each"
}

@test "bare --force lifts the guards for one change, and a signal ends the wait for more" {
  start_each -o out --force --min-lines 2 -- jq .v
  send '{"v":1}'
  eventually holds out 1
  send '{"v":2}'
  eventually grep -q "under --min-lines" stderr
  kill "$each"
  finish 143
  holds out 1
}

answers() { [ "$(curl -so /dev/null -w '%{http_code}' "http://127.0.0.1:$port$2")" = "$1" ]; }

@test "nginx enforces a stream of rulesets, and a user's requests never fail" {
  command -v nginx >/dev/null || skip "needs nginx"
  port=$(free_port)
  cat >nginx.conf <<END
pid nginx.pid; error_log error.log; events {}
http {
  access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
  uwsgi_temp_path t; scgi_temp_path t;
  include rules.conf;
  server { listen 127.0.0.1:$port; if (\$edgeutils_block) { return 403; } return 200; }
}
END
  echo '{"rules":[]}' | xdpgen emit nginx >rules.conf
  nginx="nginx -p $PWD -e error.log -c nginx.conf"
  $nginx 3>&-
  eventually answers 200 /flood
  while [ ! -e stop ] && [ -s nginx.pid ]; do
    answers 200 /user && echo >>served || echo >>failed
    sleep 0.02
  done 3>&- &
  user=$!
  block() { jq -nc --arg name "$1" --arg path "/$2" '{$name, rules: [{action: "block", expression: "http.request.uri.path == \"\($path)\""}]}'; }

  start_each -o rules.conf --then "$nginx -qt && $nginx -s reload" -- xdpgen emit nginx
  send "$(block fpscan flood)"
  eventually answers 403 /flood
  send '{"name":"fpscan","rules":[' '{"name":"typo","rules":[{"action":"blokc","expression":"true"}]}' "$(block manual admin)"
  eventually answers 403 /admin
  answers 403 /flood
  send '{"name":"fpscan","rules":[]}'
  eventually answers 200 /flood
  finish 2
  answers 403 /admin
  touch stop
  wait "$user"
  [ -s served ]
  [ ! -e failed ]
}

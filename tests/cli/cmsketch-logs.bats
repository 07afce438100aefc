# Access logs of every kind, as edgeutils-logs(7) describes them, seen through cmsketch.
load lib

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
  [ -z "${haproxy:-}" ] || kill "$haproxy"
}

# request CLIENT [FORWARDED-FOR]
request() {
  echo "$1 - - [17/May/2015:10:05:03 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"curl\" \"${2:--}\""
}

has_lines() { [ "$(grep -c 'HTTP/1.1"' "$1")" -ge "$2" ]; }

@test "what real HAProxy logs is read, bare and in each of its syslog formats" {
  local port format formats=(raw rfc3164 rfc5424 local iso)
  port=$(free_port)
  cat >haproxy.cfg <<END
global
$(for i in "${!formats[@]}"; do echo "  log fd@$((i + 4)) format ${formats[i]} local0"; done)
frontend web
  mode http
  log global
  option httplog
  timeout client 30s
  bind 127.0.0.1:$port
  capture request header User-Agent len 40
  capture request header X-Forwarded-For len 40
  http-request return status 200
END
  haproxy -db -f haproxy.cfg 3>&- 4>raw 5>rfc3164 6>rfc5424 7>local 8>iso &
  haproxy=$!
  eventually curl -s -A 'a "b"' -H 'X-Forwarded-For: 192.0.2.1' --path-as-is "http://127.0.0.1:$port//a\"b?c"
  for format in "${formats[@]}"; do
    eventually has_lines "$format" 1
    run -0 --separate-stderr cmsketch top --log-fields ip.src,raw.http.request.uri,http.response.code "$format"
    [ "$output" = $'1\t127.0.0.1 //a"b?c 200' ]
  done
  # shellcheck disable=SC2016 # These are nginx's variables.
  run -0 --separate-stderr cmsketch top --log-fields ip.src --trusted-proxy 127.0.0.1 rfc3164 \
    --log-format '$remote_addr:$remote_port [$time_local] $skip {$http_user_agent|$http_x_forwarded_for} "$request"'
  [ "$output" = $'1\t192.0.2.1' ]
}

@test "X-Forwarded-For names the client only behind a trusted proxy" {
  { request 10.0.0.9 '198.51.100.1, 192.0.2.1' && request 192.0.2.1 198.51.100.1; } >log
  run -0 cmsketch top --log-fields ip.src log
  [ "$output" = $'1\t10.0.0.9\n1\t192.0.2.1' ]
  run -0 cmsketch top --log-fields ip.src --trusted-proxy 10.0.0.0/8,2001:db8::/32 log
  [ "$output" = $'2\t192.0.2.1' ]
}

@test "a list of several public addresses is not guessed at" {
  request '192.0.2.1, 198.51.100.1' >log
  run -2 --separate-stderr cmsketch top --log-fields ip.src log
  contains "$stderr" "name them all with --trusted-proxy PREFIX"
  run -0 cmsketch top --log-fields ip.src --trusted-proxy 198.51.100.0/24 log
  [ "$output" = $'1\t192.0.2.1' ]
}

@test "options for columns and for logs do not mix" {
  run -2 cmsketch top --log-fields ip.src -f 1 /dev/null
  contains "$output" "leave out -f"
  run -2 cmsketch top -f 1 --trusted-proxy 10.0.0.0/8 /dev/null
  contains "$output" "add --log-fields ip.src"
}

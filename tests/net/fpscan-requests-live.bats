#!/usr/bin/env bats
# Floods of requests against real nginx, with a user browsing throughout.
load xdpgen-services

# start_site: HTTP/1.1 on port 80, and HTTP/2 without TLS on 81, where /slow is never answered.
start_site() {
  echo hello | tee small a b c login >/dev/null
  echo '{"rules":[]}' | xdpgen emit nginx >rules.conf 2>/dev/null
  cat >nginx.conf <<CONF
daemon off; user root; pid nginx.pid; events {}
http { include rules.conf; access_log access.log;
  server { listen 80; listen 81 http2; root .;
    if (\$edgeutils_block) { return 403; }
    location /slow { proxy_pass http://127.0.0.1:82; } } }
CONF
  start_on server socat -u TCP-LISTEN:82,fork,backlog=500 /dev/null,ignoreeof
  start_on server nginx -p "$PWD" -c nginx.conf -e error.log
  eventually listening server 81
  keep_using browses
  serve_more 4
}

browses() {
  for user in $(seq 12); do
    on client curl -fsS --noproxy '*' -m 20 --interface "10.9.0.$user" -A "Mozilla/5.0 $user" \
      http://10.0.1.2/a -e http://10.0.1.2/a 'http://10.0.1.2/{b,c}' >/dev/null || return
    sleep 0.05
  done
}

log_in() {
  on client curl -s --noproxy '*' -m 20 --interface 10.9.7.1 -A evil -o /dev/null -w '%{http_code}\n' \
    "http://10.0.1.2/login${1:-}"
}
login_gets() { [ "$(log_in)" = "$1" ]; }
flood_is_refused() { [[ $(log_in "?[1-500]" | tail -n 1) == *403 ]]; }

@test "a flood of requests is refused in nginx, and released after the hold" {
  start_site
  start_on server env PIPESAFE_STATE_DIR=state sh -c "tail -n +1 -F access.log | fpscan --watch --hold 2s |
    pipesafe run --each -o rules.conf --then 'kill -HUP $(<nginx.pid)' -- xdpgen emit nginx"
  local began=${EPOCHREALTIME/./}
  eventually flood_is_refused
  echo "# refused after $(((${EPOCHREALTIME/./} - began) / 1000)) ms" >&3
  eventually login_gets 200
  nobody_failed
}

# cancel_streams SOURCE: 100 requests for /slow on one connection, each cancelled at once.
cancel_streams() {
  {
    printf 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0'
    for stream in $(seq 1 2 199); do
      printf -v id '\\0\\0\\0\\%03o' "$stream"
      printf '%b' "\0\0\014\01\05$id\0202\0206\04\05/slow\01\01a" "\0\0\04\03\0$id\0\0\0\010"
    done
  } >streams
  on client socat -t 1 - "TCP:10.0.1.2:81,bind=$1,connect-timeout=1" <streams >/dev/null 2>&1 || true
}

is_dropped() { cancel_streams "$1" && [ "$(status_of .dropped)" -gt 0 ]; }

@test "cancelled HTTP/2 streams end in drops in XDP, but not for an address that users share" {
  start_site
  start_on server sh -c 'tail -n +1 -F access.log | fpscan --watch --block-sources | xdpgen load eth1'
  cancel_streams 10.9.0.1
  cancel_streams 10.9.0.1
  eventually is_dropped 10.9.7.1
  status_is '.rules[0].expression' 'ip.src in {10.9.7.1}'
  nobody_failed
  [ "$(fpscan --block-sources access.log | jq -r '.rules[].expression')" = 'ip.src in {10.9.7.1}' ]
}

# What runs on the lab's hosts. Each keeps its files and logs in a directory of its name.

export HUB=10.0.9.2 NATS=nats://10.0.9.2:4222
NGINX='nginx -p . -e stderr -c nginx.conf'

# service HOST NAME PIPELINE
service() {
  mkdir -p "$1"
  start_on "$1" env -C "$1" QSREPLAY_DB=store PIPESAFE_STATE_DIR=history bash -c "$3" \
    </dev/null >>"$1/$2.log" 2>&1
}

# write_nginx_config HOST DIRECTIVES
write_nginx_config() {
  mkdir -p "$1"
  cat >"$1/nginx.conf" <<END
daemon off; user root; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off; keepalive_timeout 5m; keepalive_requests 100000;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp;
  scgi_temp_path tmp;
  $2
}
END
}

# The hub is the origin, the root of the configuration, and NATS. Sets $QSREPLAY_DB to that root.
start_hub() {
  edge_cable hub 1500 10.0.9 fd00:9
  export QSREPLAY_DB=$PWD/hub/store
  write_nginx_config hub "server { listen 80; root .; location / { try_files \$uri /page =404; } }"
  echo "a page" >hub/page
  head -c 30000 /dev/zero >hub/download
  qsreplay init >/dev/null
  service hub origin "exec $NGINX"
  service hub nats "exec nats-server --jetstream --store_dir nats --addr $HUB"
  service hub serve "exec qsreplay serve --nats $NATS --name hub --accept-writes"
}

# site_config N...: each server's front passes a request to the one of these that caches it.
site_config() {
  cat <<END
upstream caches {
  hash \$request_uri consistent;
  $(printf 'server 10.0.%d.2:8080; ' "$@")
}
server {
  listen 80;
  # front
  location / { proxy_pass http://caches; }
  location /download { proxy_pass http://caches; limit_rate 10k; }
}
END
}

start_nginx() { service "$1" nginx "exec $NGINX"; }

# start_server NAME COHORT [SITE]: all the servers run the same, and learn the rest from qsreplay.
start_server() {
  local name=$1
  write_nginx_config "$name" "add_header X-Edge $name always; proxy_hide_header X-Edge;
  proxy_cache_path cache keys_zone=cache:1m;
  server { listen 8080; location / { proxy_pass http://$HUB; proxy_cache cache; proxy_cache_valid 1m; } }
  server { listen 8081; return 200; }
  include site*.conf;"
  start_nginx "$name"
  service "$name" follow "exec qsreplay follow --nats $NATS --name $name --cohort $2"
  service "$name" detect "xdpgen sample eth0 | fpscan --watch --name fpscan@$name |
    qsreplay put --each rules/fpscan@$name --nats $NATS"
  service "$name" filter 'qsreplay watch --values rules/ | xdpgen load eth0'
  service "$name" balance "qsreplay watch --values lb/${3:-ams} |
    bucketctl load eth0 --vip $VIP:80 --self $name"
  service "$name" site "until [ -s nginx.pid ]; do sleep 0.1; done
    exec qsreplay watch nginx/site --exec \"pipesafe run -o site.conf --then '$NGINX -s reload' -- cat\""
}

is_serving() { listening "$1" 80 && on "$1" bucketctl status eth0; }

# Short requests, and downloads that last three seconds and so live through each change. Both log
# "STATUS SERVER CURL_EXIT_CODE" until the file client/stop appears. Sets $requesters.
start_requests() {
  local curl="curl -s -m 30 -o /dev/null -H 'Connection: close' -w '%{http_code} %header{x-edge} %{exitcode}\n'"
  service client requests "until [ -e stop ]; do
    $curl 'http://$VIP/page/[1-20]' >>requests; sleep 0.1; done"
  requesters=($!)
  service client downloads "until [ -e stop ]; do
    $curl --parallel --parallel-immediate 'http://$VIP/download?[1-24]' >>downloads; done"
  requesters+=($!)
}

# Sets $answer to the server that answers on the connection with this descriptor, if any does.
ask_connection() {
  local line
  printf 'HEAD /page HTTP/1.1\r\nHost: lab\r\n\r\n' >&"$1" || return 0
  while IFS=$'\r' read -r -t 20 -u "$1" line && [ -n "$line" ]; do
    if [[ $line == X-Edge:* ]]; then answer=${line#* }; fi
  done
}

# Runs on the client. Its last round begins after the file "release" appears.
use_connections() {
  local -A first broken
  local fd answer last=
  trap '' PIPE
  for _ in {1..60}; do exec {fd}<>"/dev/tcp/$VIP/80" && first[$fd]=; done
  until [ -n "$last" ]; do
    [ ! -e release ] || last=yes
    for fd in "${!first[@]}"; do
      answer=
      [ -n "${broken[$fd]:-}" ] || ask_connection "$fd"
      : "${first[$fd]:=$answer}"
      [[ -n $answer && $answer == "${first[$fd]}" ]] || broken[$fd]=broken
    done
    touch holding
    sleep 0.3
  done
  for fd in "${!first[@]}"; do echo "${first[$fd]:-nobody} ${broken[$fd]:-alive}"; done >held
}

# Opens 60 connections to the VIP, and keeps them in use.
hold_connections() {
  rm -f client/{holding,release}
  service client holder "$(declare -f ask_connection use_connections); use_connections"
  holder=$!
  wait_until test -e client/holding
}

# release_connections [DEAD]: fails if a connection broke that was not to the server DEAD.
release_connections() {
  touch client/release
  wait "$holder"
  local summary status=0
  summary=$(sort client/held | awk -v dead="${1:-}" '$1 == dead { next }
    { all++; broken += $2 == "broken" }
    !seen[$1]++ { servers = servers " " $1 }
    END { printf "%d of %d long connections broke, to%s", broken, all, servers; exit broken > 0 }') ||
    status=$?
  say "$summary"
  return "$status"
}

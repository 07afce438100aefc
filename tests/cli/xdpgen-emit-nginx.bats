# emit nginx against real nginx on loopback, with rulecheck's replay as the reference.

setup() {
  load lib
  load xdpgen-emit
  cd "$BATS_TEST_TMPDIR" || return
  port=$(free_port)
}

teardown() { stop_nginx; }

stop_nginx() {
  [ -n "${nginx:-}" ] || return 0
  kill "$nginx"
  wait "$nginx" || true
  nginx=
}

start_nginx() {
  stop_nginx
  xdpgen emit nginx rules.json >rules.conf
  cat >nginx.conf <<END
daemon off; user $(id -un); pid nginx.pid; error_log error.log error;
events {}
http {
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  access_log access.log;
  include rules.conf;
  server {
    listen 127.0.0.1:$port;
    if (\$edgeutils_block) { return 403; }
    rewrite ^/old/ /new/;
    location / { empty_gif; }
  }
}
END
  : >access.log
  nginx -p "$PWD" -e error.log -c nginx.conf 3>&- &
  nginx=$!
  eventually nginx_listens
}

worker() { pgrep -P "$nginx"; }
has_only_new_worker() { [ -n "$(worker)" ] && ! worker | grep -qx "$1"; }

reload_nginx() {
  local old
  eventually worker
  old=$(worker)
  xdpgen emit nginx rules.json >rules.conf 2>warnings
  kill -HUP "$nginx"
  eventually has_only_new_worker "$old"
  : >access.log
}

statuses() { cut -d ' ' -f 9 access.log | xargs; }

# get TARGET...
get() {
  printf 'GET\t%s\tcurl\n' "$@" >requests
  send requests
}

nginx_listens() { [ -n "$(ss -Hltn "sport = :$port")" ]; }
logged() { [ "$(wc -l <access.log)" -eq "$1" ]; }

# Sends each "METHOD<TAB>TARGET<TAB>USER AGENT" line of a file.
send() {
  jq -Rr --arg origin "http://127.0.0.1:$port" 'split("\t") |
    "next\nnoproxy = *\npath-as-is\ngloboff\noutput = /dev/null\nrequest = \(.[0])",
    "url = \($origin + .[1] | tojson)\nuser-agent = \(.[2] | tojson)"' "$1" | tail -n +2 | curl -sS -K -
  eventually logged "$(wc -l <"$1")"
}

blocked_in_replay() {
  rulecheck rules.json --traffic - --format json | jq 'select(.type == "summary").blocked'
}

# nginx refused some requests, and exactly those that the evaluator blocks.
nginx_agrees() {
  grep '" 403 [0-9]* "' access.log >refused
  grep -v '" 403 [0-9]* "' access.log >served
  [ "$(blocked_in_replay <refused)" -eq "$(wc -l <refused)" ]
  [ "$(blocked_in_replay <served)" -eq 0 ]
}

@test "nginx and the evaluator agree on each operator, and users' text stays text" {
  local agent target expression
  for agent in '' curl/8 'Bad "Bot" 1' "\$host;} {\\" BADBOT; do
    for target in / /admin /Admin/x.php '/a?id=1&q' '/a?xid=1' /a%2e.PHP //admin; do
      printf '%s\t%s\t%s\n' GET "$target" "$agent" POST "$target" "$agent"
    done
  done >requests
  block false
  start_nginx
  while read -r expression; do
    echo "$expression"
    block "$expression"
    reload_nginx
    send requests
    nginx_agrees
  done <<'END'
http.request.uri.path == "/admin" and http.request.method ne "GET"
http.user_agent in {"" "Bad \"Bot\" 1" "$host;} {\\" "a\x0ab"}
lower(http.user_agent) contains "bot" xor ends_with(http.request.uri.path, ".php")
http.request.uri wildcard "/A*.p*p" or http.user_agent strict wildcard "B*T"
http.request.uri.path matches "^/a(dmin)?$" and not starts_with(http.user_agent, "curl/")
http.user_agent matches r#"\s"\w+""#
len(http.request.uri.query) > 5 or len(http.user_agent) < 1
has_key(http.request.uri.args, "id") and ip.src in {127.0.0.0/8 ::1}
http.request.version == "HTTP/1.1" and ip.src != 192.0.2.1 and http.request.uri.query != ""
END
}

@test "nginx and the evaluator agree on real requests, with a skip rule first" {
  need_corpus
  awk -F'"' 'NF == 7 && $2 ~ /^(GET|POST) \/[[:graph:]]* / && $2 !~ /[\\#]/ && $6 !~ /\\/ && NR % 4 == 0 {
    split($2, request, " "); print request[1] "\t" request[2] "\t" $6 }' \
    "$EDGEUTILS_CORPUS/logs/apache-combined.log" >requests
  block 'http.request.uri.path == "/robots.txt"' 'lower(http.user_agent) contains "bot"' \
    'http.request.uri.path wildcard "/presentations/*.png"' 'http.request.uri.query contains "flav="'
  jq -c '.rules[0].action = "skip"' rules.json >with-skip.json
  mv with-skip.json rules.json
  start_nginx
  send requests
  nginx_agrees
}

@test "nginx and the evaluator agree on generated rulesets and spellings of paths, across reloads" {
  block false
  start_nginx
  local seed=0 rules
  for rules in 10 10 15 15 20 20 50 100 300 1000; do
    echo "seed $((++seed)), $rules rules"
    xdpgen-emit-requests "$seed" "$rules"
    reload_nginx
    send requests
    nginx_agrees
    [ ! -s error.log ]
  done
}

@test "a block acts after hundreds of skips, and one rule may have hundreds of parts" {
  jq -cn '{rules: [(range(300) | {action: "skip", expression: "http.request.uri.path == \"/a/\(.)\""},
      {action: "block", expression: "http.request.uri.query == \"\(.)\""}),
    {action: "block", expression: "starts_with(http.request.uri.path, \"/a/\")"},
    {action: "block", expression: [range(300) | "(ends_with(http.request.full_uri, \"/b/\(.)\") and not ssl)"] | join(" or ")},
    {action: "block", expression: [range(300) | "http.request.uri.query contains \"<\(.)>\""] | join(" xor ")}]}' >rules.json
  start_nginx
  get /a/0 /a/299 /a/300 '/a/299?298' //b/%3299 /b/300 '/?<1>' '/?<1><299>'
  [ "$(statuses)" = "200 200 403 403 403 200 403 200" ]
}

@test "tests of one field share a variable, so that nginx has no warning for a thousand" {
  jq -cn '{rules: [range(500) | {action: "block", expression: "lower(http.user_agent) contains \"bot\(.)\""},
    {action: "block", expression: "ip.src == 10.0.\(. % 250).\(. / 250 | floor)"}]}
    | .rules += [range(500) | {action: "block", expression: "http.request.uri.query == \"q\" and http.request.uri.path == \"/\(.)\""}]' >rules.json
  start_nginx
  get '/0?q' '/499?q' '/500?q' /499
  [ "$(statuses)" = "403 403 200 200" ]
  sed -i 's/error[.]log error/stderr warn/; s/user [^;]*;//' nginx.conf
  run -0 nginx -q -t -p "$PWD" -e stderr -c nginx.conf
  [ "$output" = "" ]
}

@test "a path that normalising rules out, or that \$uri cannot show, gets a warning" {
  block 'http.request.uri.path == "//xmlrpc.php"' 'http.request.uri.path contains "%2F"'
  run -0 --separate-stderr xdpgen emit nginx rules.json
  contains "$stderr" "rule 'rule-1': '//xmlrpc.php' never matches, since the path is normalised first"
  contains "$stderr" "rule 'rule-2': nginx has no normalised path with escapes"
  start_nginx
  get //xmlrpc.php /a/b /a%2Fb
  [ "$(statuses)" = "200 200 403" ]
}

@test "a regex that is too large for PCRE is refused by name" {
  block 'http.user_agent matches "(?:[a-c]x[d-f]y[g-i]z){1000}"'
  run -2 --separate-stderr xdpgen emit nginx rules.json
  contains "$stderr" "nginx cannot compile its regex: regular expression is too large"
}

@test "a rate limit counts before a rewrite, and keeps its counts when rules change around it" {
  block 'starts_with(http.request.uri.path, "/old/")'
  limit 3 3600 ip.src
  jq -c '.rules[0].id = "limit"' rules.json >limit.json
  cp limit.json rules.json
  start_nginx
  get /old/1 //old/2
  jq -c '.rules |= [{action: "block", expression: "http.request.uri.query == \"bad\""},
    {action: "skip", expression: "http.request.uri.query == \"good\""}] + .' limit.json >rules.json
  reload_nginx
  get '/?bad' /old/3 /old/4 '/old/5?good'
  [ "$(statuses)" = "403 200 503 200" ]
}

@test "nginx limits the rate of matching requests, and of no others" {
  block 'http.request.uri.path == "/login"'
  limit 5 300 ip.src cf.colo.id
  start_nginx
  for _ in {1..20}; do printf 'GET\t%s\tcurl\n' /login /other; done >requests
  send requests
  [ "$(grep -c '/login HTTP/1.1" 200' access.log)" -eq 5 ]
  [ "$(grep -c '/other HTTP/1.1" 200' access.log)" -eq 20 ]
}

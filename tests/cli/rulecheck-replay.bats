# --traffic and --tests.

setup() {
  load lib
  load rulecheck-rules
  cd "$BATS_TEST_TMPDIR" || return
}

# request CLIENT SECOND PATH
request() { printf '%s - - [20/Jun/2024:17:%02d:%02d +0000] "GET %s HTTP/1.1" 200 1 "-" "curl"\n' "$1" $(($2 / 60)) $(($2 % 60)) "$3"; }

# replayed JQ_FILTER ARGUMENT...
replayed() { rulecheck --format json --traffic access.log "${@:2}" | jq -r "$1 // empty" | xargs; }

@test "the real log gives the known counts, and its cut line is shown" {
  need_corpus
  ln -s "$EDGEUTILS_CORPUS/logs/apache-combined.log" access.log
  rules block 'http.request.uri.path contains "/wp-login.php"' block 'http.user_agent contains "Googlebot"' \
    block 'http.request.method == "POST"' >waf.json
  [ "$(replayed '.matches // .total' waf.json)" = "12 542 5 9999" ]
  run -1 --separate-stderr rulecheck waf.json --traffic access.log --max-blocked 0.1%
  contains "$output" "rule 'r2' blocks 542"
  contains "$stderr" "access.log:8899"
}

@test "a rule that needs what the log lacks is untested, and blocks nothing" {
  request 192.0.2.1 0 / >access.log
  rules block 'not cf.client.bot' block 'http.host ne "a"' block "not ip.src in \$good" >waf.json
  [ "$(replayed '.untested // .blocked' waf.json)" = "cf.client.bot http.host the list \$good 0" ]
  run -1 rulecheck waf.json --traffic access.log --strict
  echo 192.0.2.9 >good
  [ "$(replayed .blocked waf.json --list good=good)" = 1 ]
}

@test "a rate limit runs on the log's clock, per client, with its mitigation timeout" {
  local second
  for second in 0 1 2 3 15 40; do request 192.0.2.1 "$second" /; done >access.log
  request 192.0.2.2 41 / >>access.log
  rules block true | jq '.rules[0].ratelimit = {characteristics: ["ip.src", "cf.colo.id"], period: 10, requests_per_period: 2}' >waf.json
  [ "$(replayed .blocked waf.json)" = 2 ]
  [ "$(jq '.rules[0].ratelimit.mitigation_timeout = 30' waf.json | replayed .blocked)" = 3 ]
}

@test "a rate limit can count per cookie" {
  printf '1718905625 /x sid=%s\n' a a a b >access.log
  rules block true | jq '.rules[0].ratelimit = {characteristics: ["http.request.cookies[\"sid\"]"], period: 10, requests_per_period: 2}' >waf.json
  [ "$(replayed .blocked waf.json --log-format "\$msec \$request_uri \$http_cookie")" = 1 ]
}

@test "skip honours its parameters, and challenges are counted apart" {
  request 192.0.2.1 0 /a >access.log
  rules block 'ip.src == 192.0.2.1' | jq '.phase = "http_ratelimit"' >later.json
  local expected parameters
  while read -r expected parameters; do
    rules skip true managed_challenge 'http.request.uri.path == "/a"' |
      jq ".rules[0].action_parameters = $parameters" >first.json
    [ "$(replayed 'select(.total) | "\(.passed)\(.challenged)\(.blocked)"' later.json first.json)" = "$expected" ]
  done <<'END'
001 {ruleset: "current"}
010 {phases: ["http_ratelimit"]}
100 {ruleset: "current", phases: ["http_ratelimit"]}
END
}

@test "--previous lists the requests whose verdict changes" {
  { request 192.0.2.1 0 /a && request 192.0.2.1 0 /b && request 192.0.2.1 0 /c; } >access.log
  rules block 'http.request.uri.path in {"/a" "/b"}' >old.json
  rules block 'http.request.uri.path in {"/b" "/c"}' >new.json
  [ "$(replayed 'select(.before) | "\(.line):\(.after)"' new.json --previous old.json)" = "1:pass 3:block" ]
}

@test "a stream is vetted against a capture, document by document" {
  xdpgen-emit-case pcap 1
  { rules block 'udp.srcport == 9' && rules block 'udp.srcport == 53' && echo '{"rules":[]}' && echo '{"a":1}'; } >stream
  run -1 --separate-stderr rulecheck --pass --each --traffic traffic.pcap --max-blocked 0.1% <stream
  [ "$output" = "$(sed -n '1p; 3p' stream)" ]
  contains "$stderr" "<stdin>:2:11: error: the rules block"
}

@test "traffic that is empty, or has no ruleset to run through, proves nothing" {
  : >access.log
  run -2 rulecheck -e ssl --traffic access.log --max-blocked 1%
  request 192.0.2.1 0 / >access.log
  run -2 rulecheck --traffic access.log <<<'{"a": 1}'
  contains "$output" "no ruleset was found"
}

@test "written requests must get their verdicts" {
  rules block 'http.host == "example.com" and cf.bot_management.score < 30' \
    block 'http.request.cookies["a"][0] == "1" and http.request.method == "POST"' |
    jq '.rules[1].ratelimit = {characteristics: ["ip.src"], period: 10, requests_per_period: 2}' >waf.json
  cat >tests.yaml <<'END'
- {url: /, fields: {cf.bot_management.score: 3}, expect: block, rule: r1}
- {url: "http://other.example?x", fields: {cf.bot_management.score: 3}, expect: pass}
- {url: /, method: post, headers: {Cookie: a=1}, repeat: 2, expect: pass}
- {url: /, method: post, headers: {Cookie: a=1}, repeat: 3, expect: block}
END
  rulecheck --strict waf.json --tests tests.yaml
  sed -i 's/score: 3}, expect: block/score: 30}, expect: block/' tests.yaml
  run -1 rulecheck waf.json --tests tests.yaml
  contains "${lines[0]}" "tests.yaml:1:3: error: test '/' expects block from rule 'r1', but gets pass"
  run -2 rulecheck waf.json --tests <(echo '[{"url": "/", "expected": "block"}]')
  contains "$output" "did you mean 'expect'?"
}

@test "a rule that cannot be read stops the replay aloud, even if its fault is silenced" {
  request 192.0.2.1 0 / >access.log
  rules block 'ssl and' block 'ip.src == 192.0.2.1' >waf.json
  run -1 rulecheck waf.json --silence expression-syntax --traffic access.log --max-blocked 1%
  contains "$output" "rule 'r1' cannot be read, so no request was run"
  rules block ssl >new.json
  run -0 rulecheck new.json --previous waf.json --traffic access.log
  contains "$output" "verdicts are not compared"
  run -2 rulecheck new.json --traffic ''
}

@test "rotated logs each run on their own clock, and one log out of order draws a warning" {
  local second
  for second in 600 620 640; do request 192.0.2.1 "$second" /; done >access.log
  for second in 0 20 40; do request 192.0.2.1 "$second" /; done >access.log.1
  rules block true | jq '.rules[0].ratelimit = {characteristics: ["ip.src"], period: 10, requests_per_period: 1}' >waf.json
  [ "$(replayed 'select(.total) | .total, .blocked' waf.json --traffic access.log.1)" = "6 0" ]
  run -0 rulecheck waf.json --traffic <(cat access.log access.log.1)
  contains "$output" "3 requests out of the order of time"
  xdpgen-emit-case pcap 1
  run -2 rulecheck waf.json --traffic access.log --traffic traffic.pcap
  contains "$output" "cannot be replayed together"
}

@test "one wild timestamp does not stop the clock of the rate limits" {
  local second
  for second in 0 20 40 60 80; do request 192.0.2.1 "$second" /; done | sed 2s/2024/2099/ >access.log
  rules block true | jq '.rules[0].ratelimit = {characteristics: ["ip.src"], period: 10, requests_per_period: 2}' >waf.json
  [ "$(replayed 'select(.total) | .total, .blocked' waf.json)" = "5 0" ]
}

@test "a ruleset sees a request once, however often it is executed" {
  request 192.0.2.1 0 / >access.log
  chain() {
    jq -nc "[range($1) | {id: \"s\(.)\", rules: [{action: \"execute\", expression: \"true\",
      action_parameters: {id: \"s\(. + 1)\"}} | ., .]}] + [{id: \"s$1\", rules: [{id: \"last\", action: \"log\", expression: \"true\"}]}]"
  }
  [ "$(chain 60 | replayed 'select(.id == "last") | .acted')" = 1 ]
  run -2 rulecheck --traffic access.log < <(chain 1001)
  contains "$output" "limit of 1,000 levels"
}

@test "a stream's traffic and tests are checked before its first document" {
  echo 'no log' >bad.log
  echo '[{"url": "/"}]' >tests.json
  run -2 rulecheck --pass --each --traffic missing.pcap </dev/null
  run -2 rulecheck --pass --each --traffic bad.log </dev/null
  run -2 rulecheck --pass --each --tests tests.json </dev/null
}

@test "a rule that only Cloudflare can narrow is untested, and does not block everything" {
  request 192.0.2.1 0 / >access.log
  rules block true block 'ip.src == 192.0.2.9' |
    jq '.rules[0].exposed_credential_check = {username_expression: "http.host", password_expression: "http.host"}' >waf.json
  rulecheck --strict waf.json
  [ "$(replayed '.untested // .blocked' waf.json)" = "exposed_credential_check 0" ]
}

@test "the JSON report has the keys that the manual lists" {
  request 192.0.2.1 0 / >access.log
  rules block 'ip.src == 192.0.2.9' >old.json
  rules block 'ip.src == 192.0.2.1' >new.json
  [ "$(replayed 'keys_unsorted | join(",")' new.json --previous old.json)" = \
    "type,ruleset,id,action,matches,share,acted,cost_ns,samples type,file,line,text,before,after,ruleset,id type,unit,total,passed,blocked,challenged,responded,malformed,changed" ]
}

@test "many rules that search for text match just what each does alone" {
  local number
  for number in {1..300}; do
    echo "192.0.2.1 - - [01/Jan/2025:00:00:00 +0000] \"GET /p$((number % 50))/ HTTP/1.1\" 200 1 \"-\" \"Bot$((number % 30)).\""
  done >many.log
  jq -n '{rules: [range(50) | {action: "log", expression: ("http.request.uri.path contains \"/p\(.)/\"",
    "lower(http.user_agent) matches \"^bot\(.)[.]\" and http.request.method eq \"GET\"",
    "http.request.uri.path eq \"/p\(.)/\" or not http.user_agent contains \"Bot\"")}]}' >many.json
  run -0 rulecheck many.json --traffic many.log --format json
  [ "$(jq -sc 'map(select(.type == "rule").matches)' <<<"$output")" = "$(jq -nc '[range(50) | 6, if . < 30 then 10 else 0 end, 6]')" ]
}

@test "a packet challenge says what a replay cannot know, and hides no later block" {
  xdpgen-emit-case pcap 1
  rules challenge 'ip.proto == "udp"' >challenge.json
  run -0 rulecheck --strict challenge.json --traffic traffic.pcap --max-blocked 0%
  contains "$output" "cannot know which senders would prove themselves"
  rules challenge 'ip.proto == "udp"' block 'udp.srcport == 53' >both.json
  run -1 rulecheck both.json --traffic traffic.pcap --max-blocked 0.1%
  contains "$output" "rule 'r2' blocks"
  lacks "$output" shadowed-rule
}

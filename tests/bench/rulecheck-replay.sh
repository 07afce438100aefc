#!/bin/bash
# A million log lines through 20 typical rules, beside mawk counting the same log's clients.
source "$(dirname "$0")/lib.bash"
cd "$BENCH_DIR"

[ -s million.log ] || for _ in {1..100}; do sed 8899d "$EDGEUTILS_CORPUS/logs/apache-combined.log"; done >million.log
jq -Rn '{rules: [inputs | {action: "block", expression: .}]} |
  .rules[-1].ratelimit = {characteristics: ["ip.src"], period: 10, requests_per_period: 50}' >typical.json <<'END'
ip.src in {192.0.2.0/24 198.51.100.0/24 203.0.113.7 2001:db8::/32}
http.request.uri.path contains "/wp-login.php"
http.request.uri.path eq "/xmlrpc.php" and http.request.method eq "POST"
starts_with(http.request.uri.path, "/admin") and not ip.src in {10.0.0.0/8}
ends_with(http.request.uri.path, ".env") or ends_with(http.request.uri.path, ".sql")
http.request.uri.path wildcard "*/.git/*"
http.request.uri.path matches "^/api/v[0-9]+/internal/"
http.request.uri.path.extension in {"bak" "ini" "swp"}
not http.request.method in {"GET" "HEAD" "POST" "OPTIONS"}
http.user_agent eq ""
lower(http.user_agent) contains "sqlmap"
http.user_agent contains "AhrefsBot" or http.user_agent contains "MJ12bot" or http.user_agent contains "SemrushBot"
http.user_agent matches "(?i)nikto|masscan|zgrab"
http.request.uri.query contains "../"
url_decode(http.request.uri.query) contains "<script"
lower(http.request.uri.query) contains "union%20select"
len(http.request.uri) gt 2048
http.referer contains "spam.example"
http.request.version eq "HTTP/1.0" and http.request.method eq "POST"
starts_with(http.request.uri.path, "/blog/")
END
compare "replay of 1M lines through 20 rules / mawk" cpu 5 \
  "rulecheck typical.json --traffic million.log" "mawk '{n[\$1]++}' million.log" "at most 5"

# many COUNT EXPRESSION: that many rules, each with its own word in place of WORD.
many() {
  jq -n --arg text "$2" "{rules: [range($1) | (. * 7919 + 100003 | @base64 | ascii_downcase | rtrimstr(\"=\")) as \$word |
    {action: \"block\", expression: (\$text | sub(\"WORD\"; \$word))}]}"
}
many 1 'http.user_agent contains "WORD"' >one.json
many 1000 'http.user_agent contains "WORD"' >contains.json
many 1000 'http.user_agent matches "WORD[a-z]*/[0-9]+"' >regexes.json
for rules in contains regexes; do
  compare "replay of 1M lines, 1,000 rules ($rules) / one rule" cpu 5 \
    "rulecheck $rules.json --traffic million.log" "rulecheck one.json --traffic million.log" 3
done

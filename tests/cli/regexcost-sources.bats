#!/usr/bin/env bats
# shellcheck disable=SC2016
load lib

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# Each pattern as "id flags line pattern".
listing() { regexcost --format json "$@" | jq -r '"\(.id) \(.flags) \(.line) \(.pattern)"'; }

@test "ModSecurity: quoting, continuations, chains and the default operator" {
  cat >rules.conf <<'END'
# SecRule ARGS "@rx commented" "id:1"
SecRule ARGS "@rx \"a\\\\b\"" \
    "id:10,msg:'no,chain,id:99',deny"
secrule ARGS "@streq x" "id:'11', chain"
    SecRule ARGS "!@rx first" "chain"
    SecRule ARGS \
      second
SecRule ARGS "@rx [\\]" "id:12"
END
  diff <(listing rules.conf) - <<'END'
10 sD 2 "a\\b"
11.chain1 sD 5 first
11.chain2 sD 7 second
12 sD 8 [\\]
END
  [ "$(sed 's/$/\r/' rules.conf | listing)" = "$(listing rules.conf)" ]
  [ "$(tr '\n' '\r' <rules.conf | listing)" = "$(listing rules.conf)" ]
}

@test "ModSecurity: a broken rule is a finding, and the others are still checked" {
  printf 'SecRule ARGS "@rx open\nSecRule ARGS "@rx \\"^(a+)+$|(b+)+$" "id:2"\n' >rules.conf
  run -1 regexcost rules.conf
  contains "$output" "rules.conf:1:14: error: this quote is never closed [syntax]"
  contains "$output" "rules.conf:2:29: error: 2: exp on PCRE2"
}

@test "nginx: every directive that takes a pattern" {
  cat >site <<'END'
map $uri $kind { default 0; ~^/a 1; "~*\.B{2}$" 2; \~plain 3; }
server {  # location ~ commented {
  server_name example.org ~^www\d+;
  location = /plain { return 200 "${uri};"; }
  location ~* \.php$ { fastcgi_split_path_info ^(.+\.php)(/.*)$; }
  location ~^/joined { content_by_lua_block { local t = { "}" } } }
  if ($http_user_agent !~ (bot|spider)) { rewrite ^/old/(.*) /new/$1; }
  if ($args ~* "a\\.b" ) { return 403; }
  valid_referers none ~\.example\.;
}
END
  diff <(listing site | cut -d ' ' -f 2-) - <<'END'
 1 ^/a
i 1 \.B{2}$
 3 ^www\d+
i 5 \.php$
 5 ^(.+\.php)(/.*)$
 6 ^/joined
 7 (bot|spider)
 7 ^/old/(.*)
i 8 a\.b
i 9 \.example\.
END
  run -1 regexcost <<<'server {'
  contains "$output" "this block is never closed"
}

@test "a ruleset is judged on RE2, unless --engine pcre2" {
  cat >waf.json <<'END'
{"rules": [
  {"id": "slow", "action": "block", "expression": "http.host matches \"^(a+)+$\""},
  {"id": "two", "action": "block",
   "expression": "http.host ~ r#\"^(?!x)\"# or http.user_agent matches \"bot\""}]}
END
  verdicts() { regexcost --format json "$@" | jq -r '"\(.id),\(.growth),\(.status)"' | paste -sd ' '; }
  [ "$(verdicts waf.json)" = "slow,linear,ok two,unknown,error two.2,linear,ok" ]
  [ "$(verdicts --engine pcre2 waf.json)" = "slow,exp,error two,linear,ok two.2,linear,ok" ]
  run -1 regexcost waf.json
  contains "$output" "waf.json:4:36: error: two: RE2 refuses it: it has no lookahead"
  echo '{"rules": [{"action": "log", "expression": "http.host ~ \"(?x) a b\""}]}' | regexcost
  run -0 regexcost --engine re2 -e '\pL{50}'
  contains "$output" "[large-program]"
}

@test "--path reads JSON, YAML and TOML" {
  printf '%s\n' '{"parsers": [{"regex": "a\\d"}]}' >p.json
  printf 'parsers:\n  web:\n    regex: a\\d\n' >p.yaml
  printf "[[parsers]]\nregex = ['a\\\\d']\n" >p.toml
  diff <(listing --flags i --path 'parsers.*.regex' .) - <<'END'
parsers.0.regex i 1 a\d
parsers.0.regex.0 i 2 a\d
parsers.web.regex i 3 a\d
END
}

@test "a directory gives only the files that hold patterns" {
  mkdir -p tree/sites-available
  echo 'Prose (with an open parenthesis' >tree/README
  echo '{ broken' >tree/editor.json
  echo 'SecRule ARGS one "id:1"' >tree/a.conf
  echo 'location ~ two { }' >tree/sites-available/example.org
  echo three >tree/z.regex
  [ "$(listing tree | awk '{ print $NF }' | paste -sd ' ')" = "one two three" ]
}

@test "a bad line of JSON Lines is a finding, and stays out of the JSON output" {
  printf '%s\n' '{"pattern":"a"}' '{"pattern":' '{"patern":"b"}' '{"pattern":"c","flags":"q"}' >p.jsonl
  run -1 --separate-stderr regexcost --format json p.jsonl
  [ "${#lines[@]}" = 1 ]
  contains "$stderr" "p.jsonl:2:"
  contains "$stderr" 'p.jsonl:3:1: error: this record has no "pattern"'
  contains "$stderr" "p.jsonl:4:24: error: these are not flags"
}

@test "a first line of JSON Lines without a pattern is a finding too" {
  run -1 regexcost <<<$'{"patern":"(a+)+$"}\n{"pattern":"a"}'
  contains "$output" '<stdin>:1:1: error: this record has no "pattern"'
}

@test "a rule that has lost its expression is a finding" {
  local lost
  for lost in '"expression": null' '"expression": " "' '"expression": 7' '"expresion": "ssl"'; do
    run -1 regexcost <<<'{"rules": [{"action": "log", "expression": "ssl"}, {"id": "x", "action": "block", '"$lost"'}]}'
    contains "$output" "rule 'x' has no expression"
  done
  run -0 regexcost <<<'{"rules": [{"action": "block", "filter": "udp"},
    {"action": "log", "expression": "ssl", "ratelimit": {"counting_expression": ""}}]}'
}

# A configuration in conf/, whose patterns are their own names.
nginx_tree() {
  mkdir -p conf/{sites-available,sites-enabled,snippets,conf.d} elsewhere
  cat >conf/nginx.conf <<END
events {}
http {
  map \$uri \$to { include redirects.map; }
  include conf.d/*.conf;
  include $PWD/conf/sites-enabled/*;
}
END
  echo '~mapped /new;' >conf/redirects.map
  echo "server { location ~ site {} include snippets/php.inc; include $PWD/elsewhere/x.conf; }" >conf/sites-available/a
  ln -s ../sites-available/a conf/sites-enabled/a
  echo 'location ~ snippet {}' >conf/snippets/php.inc
  echo 'location ~ outside {}' >elsewhere/x.conf
}

patterns_of() { regexcost --format json "$@" | jq -r .pattern | xargs; }

@test "nginx: includes lead to the files that nginx itself reads, each once" {
  nginx_tree
  [ "$(patterns_of conf/nginx.conf)" = "mapped site snippet outside" ]
  sed -i '1i pid nginx.pid; error_log stderr;' conf/nginx.conf
  sed -i 's/^http {/& access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;/' conf/nginx.conf
  sed -i 's/^server {/& listen unix:socket;/' conf/sites-available/a
  nginx -p "$PWD" -e stderr -c "$PWD/conf/nginx.conf" -T >dump
  diff <(regexcost --format json conf/nginx.conf | jq -r .file | xargs realpath | sort) \
    <(sed -n 's/^# configuration file \(.*\):$/\1/p' dump | tail -n +2 | xargs realpath | sort)
  [ "$(patterns_of <dump)" = "mapped site snippet outside" ]
  echo 'include nginx.conf;' >>conf/snippets/php.inc
  [ "$(patterns_of conf/sites-available/a)" = "site snippet outside mapped" ]
}

@test "nginx: a directory's includes stay inside it, and a named file's missing one warns" {
  nginx_tree
  [ "$(patterns_of conf)" = "mapped site snippet" ]
  rm -r conf/conf.d elsewhere
  run -0 regexcost conf/nginx.conf
  contains "$output" "conf/nginx.conf:4:11: warning: 'conf.d/*.conf' is not here"
  contains "$output" "2 warnings"
  run -0 regexcost conf
  contains "$output" "0 warnings"
}

@test "ModSecurity: Include, and rules inside nginx's configuration" {
  mkdir -p waf/rules
  printf 'Include "rules/*.conf"\nIncludeOptional none.conf\n' >waf/main.load
  echo 'SecRule ARGS included "id:1"' >waf/rules/a.conf
  cat >nginx.conf <<'END'
server {
  modsecurity_rules_file waf/main.load;
  modsecurity_rules '
    SecRule ARGS "@rx inline" "id:2"
  ';
  location ~ own { }
}
END
  run -0 regexcost waf/main.load
  [ "$output" = "regexcost: 1 pattern (1 linear): 0 errors, 0 warnings" ]
  diff <(listing nginx.conf) - <<'END'
2 ms 4 inline
nginx.conf:6  6 own
1 ms 1 included
END
}

@test "ModSecurity 3 is assumed wherever nginx loads the rules, and known findings still apply" {
  mkdir waf
  printf '%s\n' 'SecRule ARGS "@rx ^\s*select" "id:1"' 'SecRule ARGS "@rx \\\\+$" "id:2"' >waf/a.conf
  verdicts() { regexcost --format json "$@" | jq -r '"\(.flags),\(.pattern),\(.growth),\(.status)"' | paste -sd ' '; }
  two='sD,^\s*select,linear,ok sD,\\+$,n^2,warning'
  three='ms,^\s*select,n^2,warning ms,\\\\+$,n^2,warning'
  [ "$(verdicts waf)" = "$two" ]
  [ "$(verdicts --modsecurity 3 waf)" = "$three" ]
  regexcost --known known.json --update-known waf
  echo 'server { modsecurity_rules_file a.conf; }' >waf/z.conf
  [ "$(verdicts waf)" = "$three" ]
  [ "$(verdicts --modsecurity 2 waf)" = "$two" ]
  [ "$(verdicts --known known.json waf)" = "${three%warning}known" ]
}

@test "a named file is read as what it is, or refused" {
  local text
  for text in '~^(a+)+$ 1;' 'http { map $a $b { ~^(a+)+$ 1; }}'; do
    echo "$text" >bots.conf
    run -1 regexcost bots.conf
  done
  for text in 'gzip on;' '# Nothing yet.' 'SecRuleRemoveById 942100' '192.0.2.0/24 1;'; do
    echo "$text" >part.conf
    run -0 regexcost part.conf
  done
  echo '^(a+)+$' | tee list.conf >list.cfg
  echo 'RewriteRule ^(a+)+$ /' >.htaccess
  echo 'acl bad path_reg ^(a+)+$' >haproxy.cfg
  printf '#!/bin/sh\ngrep a\n' >script
  for name in list.conf .htaccess haproxy.cfg script; do
    run -2 regexcost "$name"
    contains "$output" "--type lines"
  done
  run -1 regexcost list.cfg
  run -1 regexcost --type lines list.conf
}

@test "a directory's scripts, other configurations and templates are no faults" {
  printf '#!/usr/bin/env php\nif ($a) {\n  echo "y" }\n' >tool
  printf 'pipeline {\n  if (params.x) {\n    sh "y"\n  }\n}\n' >Jenkinsfile
  printf 'Changes in 2.0\n  if ($a) {\n  fix }\n' >NEWS
  printf 'server {\n  listen {{ .Values.port }};\n}\n' >chart.conf
  printf '{{- if .Values.on }}\nmetadata: {nginx.ingress.kubernetes.io/use-regex: "true"}\n{{- end }}\n' >ingress.yaml
  echo 'location ~ site {}' >site.conf
  run -0 regexcost .
  contains "$output" "1 pattern (1 linear): 0 errors, 0 warnings"
  contains "$output" "2 templates could not be read"
  rm site.conf chart.conf
  run -2 regexcost .
  echo 'SecRule ARGS "@contains {{ a' >waf.conf
  run -1 regexcost .
}

@test "--path looks at any depth" {
  echo '{"regex": "top", "a": [{"b": {"regex": ["deep"]}}, {"regex": true}]}' >p.json
  [ "$(listing --path '**.regex' p.json | xargs)" = "regex 1 top a.0.b.regex.0 1 deep" ]
  run -2 regexcost --path '**.typo' p.json
}

@test "fail2ban: includes, .local files, variables and tags" {
  cat >common.conf <<'END'
[DEFAULT]
_daemon = \S*
logtype = file
__prefix = <lt_<logtype>/prefix>
[lt_file]
prefix = %(_daemon)s:
END
  cat >app.conf <<'END'
[INCLUDES]
before = common.conf
[Definition]
_daemon = app
failregex = ^%(__prefix)s 100%% <F-USER>\w{,9}</F-USER>\Z ; a comment
# Another.
            <mdre-<mode>>
mdre-normal = ^from <DNS>
ignoreregex =
[Init]
mode = normal
END
  printf '[Definition]\nfailregex = %%(known/failregex)s\n  ^more\n' >app.local
  diff <(regexcost --format json . | jq -r '"\(.id) \(.pattern)"') - <<'END'
app.conf:5 ^app: 100% (?P<user>\w{0,9})\z
app.conf:8 ^from (?P<dns>[\w\-.^_]*\w)
app.local:3 ^more
END
  [ "$(listing app.local)" = "$(listing app.conf)" ]
  rm common.conf
  run -0 regexcost app.conf
  contains "$output" "app.conf:5:14: warning: no file here defines '__prefix'"
  printf '[Definition]\nfailregex = %%(failregex)s\n' >loop.conf
  run -1 regexcost loop.conf
  contains "$output" "refers to itself"
}

@test "fail2ban: a finding says what was measured" {
  printf '[sshd]\nfailregex = ^Failed (\\w+ ?)+ from <HOST>$\n' >jail.local
  run -1 regexcost jail.local
  contains "${lines[0]}" "jail.local:2:21: error: exp on plain backtracking"
  contains "$output" "which backtracks much as Python's re does"
}

ingress() {
  cat <<'END'
apiVersion: networking.k8s.io/v1
metadata:
  annotations:
    nginx.ingress.kubernetes.io/use-regex: "true"
    nginx.ingress.kubernetes.io/server-snippet: |
      include /etc/nginx/extra.conf;
      if ($http_user_agent ~* "^(a+)+$") { return 403; }
    nginx.ingress.kubernetes.io/modsecurity-snippet: SecRule ARGS "@rx one" "id:7"
spec: {rules: [{http: {paths: [{path: /v\d}]}}]}
---
data: {http-snippet: "map $uri $a { ~two 1; }"}
END
}

@test "ingress-nginx: snippets and paths, at their place in the manifest" {
  ingress >web.yaml
  diff <(listing web.yaml) - <<'END'
web.yaml:9 i 9 ^/v\d
web.yaml:7 i 7 ^(a+)+$
7 ms 8 one
web.yaml:11  11 two
END
  run -1 regexcost < <(ingress)
  contains "${lines[0]}" "<stdin>:7:33: error: exp"
  sed -i 's/403; }/403;/' web.yaml
  run -1 regexcost web.yaml
  contains "$output" "web.yaml:7:7: error: this block is never closed"
}

@test "a directory that passed before its manifests were read still passes" {
  ingress >web.yaml
  run -1 regexcost .
  echo 'location ~ site {}' >site.conf
  run -0 regexcost .
  contains "$output" "web.yaml:7:33: warning: exp"
}

@test "Terraform: literal expressions, a count of the others, and a plan" {
  cat >waf.tf <<'END'
resource "cloudflare_ruleset" "waf" {
  phase = "http_request_firewall_custom"
  rules {
    ref        = "hosts"
    action     = "block"
    expression = "http.host matches \"^(?!www)\""
  }
  rules {
    action     = "block"
    expression = "http.host == \"${var.host}\""
  }
}
END
  run -1 regexcost .
  contains "${lines[0]}" "waf.tf:6:40: error: hosts: RE2 refuses it"
  contains "$output" "1 expression could not be read"
  jq -n '{terraform_version: "1.9.0", values: {root_module: {resources: [{type: "cloudflare_ruleset", mode: "managed",
    values: {rules: [{action: "block", expression: "http.host matches \"planned\""}]}}]}}}' >plan.json
  [ "$(patterns_of plan.json)" = planned ]
}

#!/usr/bin/env bats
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
2 sD 4 inline
nginx.conf:6  6 own
1 sD 1 included
END
}

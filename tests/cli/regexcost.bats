#!/usr/bin/env bats
load lib

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# fields JQ_EXPRESSION ARGUMENT...: that of each pattern, on one line.
fields() { regexcost --format json "${@:2}" | jq -r "$1" | paste -sd ' '; }

@test "linear passes in silence, n^2 warns, and n^3, exp and unknown fail" {
  run -0 --separate-stderr regexcost -e '^\w+$'
  [ "$output" = "" ]
  [ "$stderr" = "regexcost: 1 pattern (1 linear): 0 errors, 0 warnings" ]
  run -0 regexcost -e '\s+$'
  contains "$output" "warning: n^2 on PCRE2"
  contains "$output" "cause: only the search restarting"
  run -0 regexcost -e '^\d*\d*$'
  lacks "$output" "restart"
  run -1 regexcost -e 'union.*select.*from'
  run -1 regexcost -e '^(a+)+$'
  run -1 regexcost -e '^(\((?1)*\))$'
  contains "$output" "unknown growth: it is recursive"
}

@test "a finding has the guilty part, the witness, a chart, the cost and a measured fix" {
  run -1 --separate-stderr regexcost -e '^id=(\d+)+$' --length 100
  [ "${lines[1]}" = '  ^id=(\d+)+$' ]
  [ "${lines[2]}" = '      ^^^^^^' ]
  contains "${lines[0]}" "regexcost: -e:1:5: error: exp on PCRE2, about "
  contains "${lines[0]}" "steps on 100 B [superlinear]"
  contains "$output" 'witness: "id=0" + "0" * n + "x"'
  contains "$output" "PCRE2                           RE2"
  contains "$output" 'fix: ^id=(\d+)++$'
  contains "$output" "measured again, that is linear"
}

@test "the line to reproduce runs, whatever the pattern holds" {
  # shellcheck disable=SC2016
  for pattern in '^(a+)+$' '^/'\''$(touch x)?|^( +\]*)+$' $'^\t(\xff+)+$' '(*UTF)^(é+)+$'; do
    command=$(regexcost -e "$pattern" | sed -n 's/^  reproduce: //p')
    run bash -c "$command"
    contains "$output" "match limit exceeded"
  done
  [ ! -e x ]
}

@test "--max, --max-steps and --require-re2 move the gate" {
  run -1 regexcost --max linear -e '\s+$'
  run -0 regexcost --max n^3 -e 'union.*select.*from'
  run -0 regexcost --max exp -e '^(a+)+$'
  run -0 regexcost -e '\w{1,500}[@#]'
  contains "$output" "note: linear on PCRE2"
  run -1 regexcost --max-steps 1M -e '\w{1,500}[@#]'
  contains "$output" "where --max-steps allows 1,000,000 [too-many-steps]"
  run -0 regexcost --max-steps 1M --length 1K -e '\w{1,500}[@#]'
  run -0 regexcost --require-re2 -e '^(a+)+$'
  run -1 regexcost --require-re2 --max n^2 -e '^(a+)+$'
  run -1 regexcost --require-re2 -e '^(?!foo)\w+'
  contains "$output" "RE2 refuses it: it has no lookahead"
}

@test "--no-optimize measures plain backtracking" {
  [ "$(fields .growth -e '.*x' -e '^\d+x')" = "linear linear" ]
  [ "$(fields .growth --no-optimize -e '.*x' -e '^.*.*=.*')" = "n^2 n^2" ]
  [ "$(fields .growth --no-optimize -e '.*.*=.*')" = "n^3" ]
}

@test "a pattern that PCRE2 refuses is a finding with its reason" {
  printf 'ok\n\na(b\n' >list.txt
  run -1 regexcost list.txt
  contains "$output" "list.txt:3:3: error: PCRE2 refuses it: missing closing parenthesis [invalid-pattern]"
}

@test "JSON has a line for every pattern, in order, for any number of jobs" {
  printf '%s\n' '{"id":"a","pattern":"^(a|A)+$","flags":"i"}' '{"id":7,"pattern":"^(a|A)+$"}' \
    '{"id":"c","pattern":"^\\s*\\s*x\\d*\\d*(?=y)"}' >p.jsonl
  [ "$(fields '"\(.id),\(.growth),\(.re2),\(.status)"' p.jsonl)" = \
    "a,exp,true,error 7,linear,true,ok c,n^3,false,error" ]
  [ "$(fields '.witness | type' <p.jsonl)" = "object null object" ]
  [ "$(fields '.staged_witness.stages | length' p.jsonl)" = "0 0 2" ]
  [ "$(regexcost -j1 --format json p.jsonl)" = "$(regexcost -j3 --format json p.jsonl)" ]
}

@test "SARIF and GitHub annotations point at the place" {
  printf 'x\n^(a+)+$\n' >list.regex
  run -1 regexcost --format github list.regex
  contains "$output" "::error file=list.regex,line=2,col=2,title=superlinear::exp on PCRE2"
  run -1 regexcost --format sarif list.regex
  [ "$(jq '.runs[0].results[0].locations[0].physicalLocation.region.startLine' <<<"$output")" = 2 ]
}

@test "known findings pass, and new ones do not" {
  printf '^(a+)+$\n\\s+$\n' >list.txt
  run -2 regexcost --known known.json list.txt
  contains "$output" "--update-known"
  run -0 regexcost --known known.json --update-known list.txt
  printf 'moved\n\\s+$\n^(a+)+$\n' >list.txt
  run -0 --separate-stderr regexcost --known known.json list.txt
  [ "$output" = "" ]
  contains "$stderr" "2 known"
  run -1 regexcost --known known.json -e '^(b+)+$'
  contains "$output" "did not need 2 known records"
  sed -i 's/"exp"/"n^3"/' known.json
  run -1 regexcost --known known.json list.txt
}

@test "format 1 of the known findings opens, and no other file is overwritten" {
  run -0 regexcost --known "$FIXTURES/regexcost/known-1.json" -e '^(a+)+$'
  echo '{"format": 2, "known": []}' >known.json
  run -2 regexcost --known known.json -e a
  contains "$output" "format 2 is newer"
  echo '{"rules": []}' >rules.json
  run -2 regexcost --known rules.json --update-known -e a
  [ "$(cat rules.json)" = '{"rules": []}' ]
}

@test "--corpus ranks patterns by their cost on the user's lines" {
  printf 'short\n%0300d!\n' 0 >lines.log
  run -0 --separate-stderr regexcost --corpus lines.log -e '^short' -e '\d+$' -e '\d!'
  [ "$(awk '$0 ~ /-e:[0-9] / { print $7 }' <<<"$output" | paste -sd ' ')" = "-e:2 -e:3 -e:1" ]
  [ "$(fields '.corpus | "\(.rank),\(.worst_line),\(.matches)"' --corpus lines.log -e '^short' -e '\d+$')" = \
    "2,1,1 1,2,0" ]
}

@test "checking nothing is never a pass" {
  mkdir empty
  echo '{"a": 1}' >a.json
  run -2 regexcost </dev/null
  run -2 regexcost empty
  run -2 regexcost missing.conf
  touch empty.conf
  run -2 regexcost empty.conf
  run -2 regexcost a.json
  contains "$output" "--path"
  run -2 regexcost --path b a.json
  run -2 regexcost --max quadratic -e a
  run -2 regexcost -e ''
  run -2 regexcost --path a --path typo a.json
  contains "$output" "nothing is at 'typo'"
  run -2 regexcost --corpus empty.conf -e a
}

@test "a pattern given as an operand, or between slashes, is pointed out" {
  run -2 regexcost '\s+$'
  contains "$output" "write -e '\\s+\$'"
  [ "$(fields '.findings | length' -e '/^(a+)+/' -e '/a$/i' -e '/admin/' -e '/a\$/' -e /)" = "1 1 0 0 0" ]
  run -0 regexcost -e '/^(a+)+$/'
  contains "$output" "[delimiters]"
}

@test "huge patterns end within their budgets, and are not called linear" {
  {
    printf '^%s$\n' "$(seq 3000 | sed 's/.*/.*/' | paste -sd '')"
    printf '(?x)%300000s\n' a+
  } >huge.txt
  [ "$(ulimit -v 2000000 && fields '"\(.growth),\(.reason != null)"' -j1 huge.txt)" = "unknown,true unknown,true" ]
}

# shellcheck source=lib.bash
source "$BATS_TEST_DIRNAME/lib.bash"

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# features COUNT COPIES
features() {
  jq -n "{features: [range($1) | {name: \"f\(.)\"} | range($2) as \$_ | .]}"
}

@test "December 2021: an empty TOML document is refused" {
  : >addresses.toml
  run -1 rulecheck addresses.toml
  contains "$output" "addresses.toml:1:1: error: the document is empty: it is blank"
  run -0 rulecheck --allow-empty addresses.toml
}

@test "November 2025: a list with every row twice is refused, by each of three checks" {
  features 120 1 >good.json
  features 120 2 >bad.json
  run -0 rulecheck --max-items features=200 --unique 'features.*.name' --previous good.json good.json
  [ "$output" = "" ]
  run -1 rulecheck --max-items features=200 bad.json
  contains "$output" "'features' has 240 items, more than the limit of 200; every item appears twice"
  run -1 rulecheck --previous good.json bad.json
  contains "$output" "'features' grew by 100%, from 120 to 240 items; every item appears twice"
  run -1 rulecheck --unique 'features.*.name' bad.json
  contains "$output" "bad.json:7:15: error: 'features.*.name' must be unique, and 'f0' appears again"
  contains "$output" "bad.json:4:15: note: first here"
}

@test "June 2024: a key generator whose parent is itself is refused" {
  printf '[[generator]]\nname = "cookie"\nparent = "cookie"\n' >keys.toml
  run -1 rulecheck --references 'generator.*.parent=generator.*.name' keys.toml
  contains "${lines[0]}" "keys.toml:3:10: error: 'generator.*.parent' forms a cycle: cookie -> cookie"
  [ "${lines[1]}" = '  parent = "cookie"' ]
  [ "${lines[2]}" = '           ^^^^^^^^' ]
}

@test "every way of being empty is found, named or piped" {
  local case
  for case in 'json:' 'json:{}' 'json:[]' 'json:null' 'json:// x' 'jsonl: ' 'toml:# x' 'yaml:---' \
    'yaml:# x' 'csv:a,b' $'tsv:a\tb' 'list:# x'; do
    echo "${case#*:}" >"f.${case%%:*}"
    run -1 rulecheck --format json "f.${case%%:*}"
    [ "$(jq -r .id <<<"$output")" = empty ]
    run -0 rulecheck --allow-empty "f.${case%%:*}"
    run -1 rulecheck <"f.${case%%:*}"
  done
}

@test "one run gives all findings of all files, and an unreadable one gives 2" {
  printf '{"a":1,"a":2}\n{"b"\n{}\n' >a.jsonl
  printf 'x: 1\nx: 2\n---\n' >b.yaml
  run -2 --separate-stderr rulecheck --format json a.jsonl missing.json b.yaml
  [ "$(jq -r '"\(.file):\(.line) \(.id)"' <<<"$output" | xargs)" = \
    "a.jsonl:1 duplicate-key a.jsonl:2 syntax a.jsonl:3 empty b.yaml:2 duplicate-key" ]
  contains "$stderr" "missing.json: error: No such file"
}

@test "checking no file is an error" {
  mkdir empty
  run -2 rulecheck empty
  contains "$output" "no file to check"
}

@test "a warning passes, except under --strict" {
  run -0 rulecheck --max-items .=5 <<<'[1,2,3,4]'
  contains "$output" "warning: the document has 4 items, 80% of the limit of 5"
  run -1 rulecheck --strict --max-items .=5 <<<'[1,2,3,4]'
}

@test "a schema applies to every type of file, and may refer to the file beside it" {
  mkdir schemas
  cat >schemas/host.yaml <<'END'
$id: https://example.com/host
type: object
properties:
  name: {type: string}
  port: {$ref: port.json}
END
  echo '{"type":"integer","maximum":65535}' >schemas/port.json
  printf 'name = "a"\nport = 70000\n' >a.toml
  printf 'name: a\nport: 70000\n' >a.yaml
  printf '{"port":1}\n{"port":70000}\n' >a.jsonl
  printf 'name;port\n123;70000\n' >a.csv
  run -1 rulecheck --format json --schema schemas/host.yaml a.toml a.yaml a.jsonl a.csv
  [ "$(jq -r '"\(.line):\(.column)"' <<<"$output" | xargs)" = "2:8 2:7 2:9 2:5" ]
}

@test "a table from a spreadsheet is checked like the plain one" {
  echo '{"required":["name"],"properties":{"weight":{"type":"number","maximum":1}}}' >row.json
  printf 'name,weight\na,0.5\nb,1\n' >plain.csv
  printf '\xef\xbb\xbfWeights;\r\nNAME;Weight\r\na;0,5\r\n;\r\nb;1\r\n' >saved.csv
  run -0 rulecheck --schema row.json --unique name --previous plain.csv saved.csv
  printf 'c;1,5\r\n' >>saved.csv
  run -1 rulecheck --schema row.json saved.csv
  contains "$output" "saved.csv:6:3: error: weight: 1.5 is above the maximum of 1"
}

@test "a bad schema gives 2, and a misspelt keyword a warning" {
  printf %s '{"pattern":"(a"}' >s.json
  run -2 rulecheck --schema s.json <<<'[1]'
  contains "$output" "s.json:1:12: error: cannot run the pattern"
  echo '{"requierd":["a"]}' >s.json
  run -0 rulecheck --schema s.json <<<'[1]'
  contains "$output" "did you mean 'required'?"
}

@test "--pass copies exact bytes if clean, and nothing otherwise" {
  printf '\xef\xbb\xbfa = 1\r\n' | gzip >good
  rulecheck --pass <good >copy
  cmp good copy
  local bad
  for bad in '{"a":1,"a":2}' '{"a":' '' '<html>' '502 Bad Gateway'; do
    run -1 --separate-stderr rulecheck --pass <<<"$bad"
    [ "$output" = "" ]
    contains "$stderr" "error:"
  done
  head -c 20 good >cut.gz
  run -1 --separate-stderr rulecheck --pass --silence syntax cut.gz
  [ "$output" = "" ]
}

@test "--pass --each drops bad documents and compares with the last good one" {
  { features 20 1 && features 20 2 && features 28 1 && features 40 1; } | jq -c . >stream
  features 20 1 >first.json
  echo '{"features":[' >>stream
  run -1 --separate-stderr rulecheck --pass --each --previous first.json <stream
  [ "$(jq '.features | length' <<<"$output" | xargs)" = "20 28 40" ]
  contains "$stderr" "<stdin>:2:"
  contains "$stderr" "<stdin>:5:"
  run -1 rulecheck --pass --each </dev/null
}

@test "--pass --each hands a document on while the pipe is open" {
  mkfifo pipe
  rulecheck --pass --each <pipe >out 3>&- &
  local checker=$!
  exec 8>pipe
  echo '{"rules":[]}' >&8
  eventually grep -q rules out
  exec 8>&-
  wait "$checker"
}

@test "--pass --each takes YAML by its markers" {
  run -1 --separate-stderr rulecheck --pass --each <<<$'---\na: 1\n---\nb: 1\nb: 2\n---\nc: 1\n---'
  [ "$output" = $'---\na: 1\n---\nc: 1' ]
  contains "$stderr" "<stdin>:5:1: error: duplicate key 'b'"
}

@test "--previous-rev compares with git, and a new file has nothing to differ from" {
  git init -q .
  mkdir conf
  features 20 1 >conf/a.json
  git add .
  git -c user.name=test -c user.email=test@example.com commit -qm first
  features 5 1 | tee conf/new.json >conf/a.json
  run -1 rulecheck --previous-rev HEAD .
  contains "$output" "conf/a.json:2:15: error: 'features' shrank by 75%"
  lacks "$output" new.json
  run -0 rulecheck --previous-rev HEAD --max-change 80% .
  run -2 rulecheck --previous-rev nowhere .
  contains "$output" "git has no commit 'nowhere'"
}

@test "--previous takes a directory of versions" {
  mkdir -p old/x new/x
  echo 'a = 1' >old/x/f.toml
  echo 'b = 1' >new/x/f.toml
  run -1 rulecheck --previous old new
  contains "$output" "the key 'a' has vanished"
  run -2 rulecheck --max-change 10% new
  contains "$output" "nothing to compare with"
}

@test "GitHub annotations give the place" {
  echo '{"a":1,"a":2}' >f.json
  run -1 rulecheck --format github f.json
  contains "$output" "::error file=f.json,line=1,col=8"
}

@test "SARIF output fits the SARIF 2.1.0 schema, as python3-jsonschema judges" {
  need_corpus
  echo '{"a":1,"a":2}' >"with space.json"
  : >empty.toml
  rulecheck --format sarif "with space.json" empty.toml >found.sarif || [ $? = 1 ]
  rulecheck --format sarif <<<'[1]' >clean.sarif
  [ "$(jq '.runs[0].results | length' found.sarif)" = 2 ]
  /usr/bin/python3 -m jsonschema -i found.sarif -i clean.sarif "$EDGEUTILS_CORPUS/json-schema/sarif-2.1.0.json"
}

@test "an option that would have no effect is refused" {
  local message options
  echo '[1]' >a.json
  while IFS='|' read -r message options; do
    # shellcheck disable=SC2086
    run -2 rulecheck $options </dev/null
    contains "$output" "$message"
  done <<'END'
--schema: error: has no effect with --expression|-e ssl --schema a.json
--unique: error: has no effect with --init|--init --unique a a.json
--tests: error: has no effect with --probe|--probe true --tests a.json
--max-blocked: error: needs --traffic|--max-blocked 1% a.json
--log-format: error: needs --traffic|--log-format x a.json
--no-policy: error: cannot be used with --policy|--policy a.json --no-policy a.json
--stdin-name: error: standard input is not being checked|--stdin-name b.json a.json
END
}

@test "--silence and --allow-finding take lists" {
  run -0 rulecheck --silence empty,duplicate-key <<<'{"a":1,"a":2}'
  run -0 rulecheck --allow-finding empty,duplicate-key <<<'{"a":1,"a":2}'
  contains "$output" "note: duplicate key"
}

@test "text that only starts like a table is one finding" {
  { echo 'GET /, 200' && echo 'GET /a, 200' && yes 'GET /b' | head -50; } >notes
  run -1 rulecheck --format json notes
  [ "$(jq -r .id <<<"$output")" = unknown-type ]
  run -1 rulecheck --format json --type csv notes
  [ "${#lines[@]}" = 50 ]
}

@test "--previous-rev pairs each of many files with its own version, in each repository" {
  local number top
  mkdir -p a/deep b
  for number in {1..300}; do echo "k$number = 1" >"a/deep/f $number.toml"; done
  echo 'k = 1' >b/f.toml
  for top in a b; do
    git -C $top init -q
    git -C $top add .
    git -C $top -c user.name=test -c user.email=test@example.com commit -qm first
  done
  echo 'other = 1' | tee b/f.toml 'a/deep/f 1 new.toml' >'a/deep/f 99.toml'
  run -1 rulecheck --format json --previous-rev HEAD a b
  [ "$(jq -r .message <<<"$output")" = $'the key \'k99\' has vanished\nthe key \'k\' has vanished' ]
}

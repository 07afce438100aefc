load lib

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ulimit -v $((1024 * 1024))
}

# repeat TEXT COUNT
repeat() {
  yes -- "$1" | head -n "$2" | tr -d '\n'
}

# refused PART ARGUMENT...
refused() {
  run -1 rulecheck "${@:2}"
  contains "$output" "$1"
}

@test "size is limited, in files, on pipes and after decompression" {
  truncate -s 2G big.json
  refused "limit of 64 MiB" big.json
  refused "limit of 64 MiB" < <(yes)
  head -c 100M /dev/zero | zstd -q >big.json.zst
  refused "limit of 64 MiB" big.json.zst
  truncate -s 17M big.yaml big.toml
  refused "limit of 16 MiB" big.yaml
  refused "limit of 16 MiB" big.toml
}

@test "the number of values is limited" {
  { echo '[' && repeat 0, 8000000; } >many.json
  refused "limit of 8,000,000 keys and values" many.json
  { echo a,b && yes 1,2 | head -n 2000001; } >many.csv
  refused "limit of 8,000,000 keys and values" many.csv
  echo "[\"\\\"$(repeat ,, 9000000)\"]" >text.json
  run -0 rulecheck text.json
  seq -f "k%.0f$(repeat .a 100)=1" 10100 >many.toml
  refused "limit of 1,000,000 tables" many.toml
}

@test "a YAML collection on one line is limited" {
  echo "[$(repeat x, 5000000)]" >line.yaml
  refused "limit of 250,000 punctuation marks" line.yaml
  echo "key: [$(repeat x, 300000)]" >value.yaml
  run -0 rulecheck value.yaml
}

@test "nesting is limited" {
  repeat '{a: ' 3000000 >deep.yml
  repeat '[' 1000000 | tee deep.json >deep.yaml
  repeat '- ' 1000000 >block.yaml
  { printf a= && cat deep.json; } >deep.toml
  { repeat a. 1000000 && echo a=1; } >dotted.toml
  local file
  for file in deep.* block.yaml dotted.toml; do refused "limit of 256 levels" "$file"; done
}

@test "YAML aliases are limited" {
  local level
  echo 'a0: &a0 [x]' >laughs.yaml
  for level in {1..12}; do echo "a$level: &a$level [$(repeat "*a$((level - 1))," 9)]"; done >>laughs.yaml
  refused "aliases expand past the limit" laughs.yaml
  echo "[&a $(repeat x 1000000), $(repeat '*a,' 5000)]" >long.yaml
  refused "aliases expand past the limit" long.yaml
}

@test "schema recursion is limited in depth and in steps" {
  jq -n '{"$ref": "#"}' >loop.json
  run -2 rulecheck --schema loop.json <<<'[1]'
  contains "$output" "limit of 1,500 levels"
  jq -n '{"$ref": "#/$defs/0", unevaluatedItems: true, "$defs": ([range(50) | {key: "\(.)",
    value: {allOf: [{"$ref": "#/$defs/\(. + 1)"} | ., .]}}] | from_entries | .["50"] = true)}' >wide.json
  run -2 rulecheck --schema wide.json <<<'[1]'
  contains "$output" "steps for this document"
}

@test "findings are limited, also on one very long line" {
  echo "[$(repeat 1, 1000000)1]" >same.json
  rulecheck --format json --unique '*' same.json >found 2>warning || [ $? = 1 ]
  [ "$(wc -l <found)" = 10000 ]
  grep -q "the limit for one file" warning
}

@test "a limit at the end of large YAML is found" {
  { echo 'a: 1' && seq -f 'k%.0f: 1' 200000 && echo "deep: $(repeat '[' 300)"; } >late.yaml
  refused "late.yaml:200002:262: error: nested deeper" late.yaml
}

@test "a flood of warnings does not hide the error after it" {
  jq -nc '{rules: ([range(10001) | {action: "log", expression: "no.such"}] + [{action: "log", expression: "("}])}' >waf.json
  run -1 bash -o pipefail -c 'rulecheck waf.json | grep -c expression-syntax'
  [ "${lines[-1]}" = 1 ]
}

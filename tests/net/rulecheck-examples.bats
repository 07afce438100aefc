# The examples of rulecheck's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

@test "rulecheck(1)" {
  rm -r ./*
  cp "$ROOT"/examples/rulecheck/{features.json,features.schema.json,generators.toml} .
  git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first
  run_page_examples man/rulecheck.1.scd 5
}

@test "rulecheck-rulesets(7)" {
  sed -n '/^- name:/,/^  rule:/p' "$ROOT/man/rulecheck-rulesets.7.scd" >requests.yaml
  before() { ! never_ends "$1" || start_flood; }
  has_worked() { drops 'ip.len == 1240'; }
  run_page_examples man/rulecheck-rulesets.7.scd 2
}

@test "rulecheck-probe(1)" {
  echo 'io.read("*a")' >handler.lua
  start_on server socat TCP-LISTEN:8080,bind=127.0.0.1,fork,reuseaddr SYSTEM:'head -c 1 >/dev/null; echo HTTP/1.1 204' 2>/dev/null
  eventually listening server 8080
  run_page_examples man/rulecheck-probe.1.scd 1
}

@test "rulecheck --help" {
  rm ./*.pcap
  cp "$ROOT/examples/rulecheck/features.json" .
  cp features.json config.yaml
  cp "$ROOT/examples/rulecheck/features.schema.json" schema.json
  stand_in make-config 'cat live.json'
  stand_in deploy 'cmp - live.json'
  run_help_examples rulecheck
}

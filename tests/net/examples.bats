# The README's examples, and what holds for all pages; see examples.bash.
# shellcheck disable=SC2317 # Functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

@test "every page that has examples, and every --help, has a test" {
  local page tool
  for page in "$ROOT"/man/*.scd; do
    split_blocks "man/${page##*/}"
    [ ! -e ../blocks/1 ] || grep -q "run_page_examples man/${page##*/} " "$BATS_TEST_DIRNAME"/*.bats
  done
  for tool in "$ROOT"/tools/*; do
    grep -q "run_help_examples ${tool##*/}" "$BATS_TEST_DIRNAME/${tool##*/}-examples.bats"
  done
}

@test "no page has a backslash that scdoc would swallow" {
  run -1 grep -E '^([^\\]|\\[][\\*_#.+`:|-])*\\([[:alnum:] ]|$)' "$ROOT"/man/*.scd
}

@test "README" {
  diff <(sed -n '/^\$ .*flood.pcap/,/^```/p' "$ROOT/README.md" | sed '1d; $d') \
    <(fpscan --format text flood.pcap | sed '/^Next:/,$d' | sed '$d')
  before() { ! never_ends "$1" || { on server xdpgen unload eth0 && start_flood; }; }
  has_worked() { drops 'ip.len == 1240'; }
  run_page_examples README.md 2
}

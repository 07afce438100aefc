# The examples of regexcost's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

@test "regexcost(1)" {
  echo 'location ~ \.php$ {}' >etc/nginx/nginx.conf
  before() { [[ $1 != *--known* ]] || grep -qF '\s+$' "$PRINTED"; }
  run_page_examples man/regexcost.1.scd 2
}

@test "regexcost --help" {
  echo 'location ~ \.php$ {}' >etc/nginx/nginx.conf
  echo 'parsers: [{regex: "^curl/[0-9]+"}]' >parsers.yaml
  mkdir rules && echo '^(a+)+$' >rules/slow.regex
  status_of() { [[ $1 == *' -e '* ]] && echo 1 || echo 0; }
  run_help_examples regexcost
}

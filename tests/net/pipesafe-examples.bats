# The examples of pipesafe's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

@test "pipesafe(1)" {
  run_page_examples man/pipesafe.1.scd 2
}

@test "pipesafe --help" {
  echo 'date >/dev/null' >job.sh
  local producer
  for producer in curl gen render; do stand_in $producer 'echo a: 3'; done
  stand_in yq cat
  stand_in kubectl 'grep -q a:'
  stand_in nginx :
  stand_in crontab "echo '0 * * * * date'"
  before() {
    pipesafe run -o blocklist.conf -- echo a: 1
    pipesafe run -o blocklist.conf -- echo a: 2
  }
  run_help_examples pipesafe
}

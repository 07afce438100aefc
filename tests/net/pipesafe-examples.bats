# The examples of pipesafe's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

@test "pipesafe(1)" {
  echo 'date >/dev/null' >job.sh
  echo 'deny 192.0.2.1;' >blocklist.conf
  stand_in curl 'echo "deny 192.0.2.77;"'
  stand_in nginx 'echo "nginx $*"'
  stand_in fpscan 'jq -c . waf.json; cat >/dev/null'
  has_worked() { grep -q 'nginx -s reload' "$PRINTED" && grep -qF /admin etc/nginx/conf.d/edgeutils.conf; }
  run_page_examples man/pipesafe.1.scd 5
  [ "$(cat blocklist.conf)" = 'deny 192.0.2.1;' ]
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

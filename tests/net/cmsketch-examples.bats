# The examples of cmsketch's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

# Logs a burst from one client, and says whether the example has noticed.
has_noticed_burst() {
  seq -f "203.0.113.9 - - [$(LC_ALL=C date -u +%d/%b/%Y:%T) +0000] \"GET /burst HTTP/1.1\" 200 %g" 600 >>access.log
  echo '{"request": {"remote_ip": "203.0.113.9"}}' >>access.json
  case $1 in
    *'xdpgen load'*) drops 203.0.113.9 ;;
    *) grep -q '203.0.113.9\|/burst' "$PRINTED" ;;
  esac
}

@test "cmsketch(1)" {
  gzip <access.log >access.log.1.gz
  echo '{"request": {"remote_ip": "192.0.2.1"}}' >access.json
  stand_in ssh 'exec "${@:2}"'
  has_worked() { has_noticed_burst "$1"; }
  seq -f 'Jan  1 10:30:00 web1 sshd[812]: Failed password for root from 203.0.113.9 port %g ssh2' 6 >auth.log
  hosts=$(seq 30) run_page_examples man/cmsketch.1.scd 6
}

@test "edgeutils-logs(7)" {
  run_page_examples man/edgeutils-logs.7.scd 3
}

@test "cmsketch --help" {
  gzip <access.log >access.log.1.gz
  cmsketch build -f 1 access.log | tee monday.cms day-{1..7}.cms host-{1..30}.cms >/dev/null
  has_worked() { has_noticed_burst "$1"; }
  run_help_examples cmsketch
}

load lib

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# requests COUNT ADDRESS SECOND
requests() {
  local i
  for ((i = 0; i < $1; i++)); do
    printf '%s - - [17/May/2015:10:%02d:%02d +0200] "GET / HTTP/1.1" 200 5\n' "$2" $(($3 / 60)) $(($3 % 60))
  done
}

blocked() {
  jq -r '[.rules[].expression] | join(" ") | if . == "" then "none" else . end' | paste -sd '|'
}

@test "rate names the client over the limit once, and not the one at it" {
  { requests 3 192.0.2.1 9 && requests 5 192.0.2.2 9 && requests 9 192.0.2.1 2; } >log
  run -0 --separate-stderr cmsketch rate -f 1 --time 4 --window 10s --over 5 log
  [ "$output" = $'6\t192.0.2.1' ]
  [ "$stderr" = "" ]
  run -0 cmsketch rate -f 1 --time 4 --over 5 --format json log
  [ "$output" = '{"key":"192.0.2.1","count":6,"time":"2015-05-17T08:00:02.000Z"}' ]
}

@test "a ruleset releases after the hold, doubled on a recurrence" {
  {
    requests 3 192.0.2.1 0 && requests 1 192.0.2.9 20 && requests 3 ::ffff:192.0.2.1 30
    requests 3 2001:db8::1 65 && requests 1 192.0.2.9 70
  } >log
  cmsketch rate -f 1 --time 4 --over 2 --hold 20s --format ruleset log >rulesets
  [ "$(blocked <rulesets)" = "ip.src in {192.0.2.1}|none|ip.src in {192.0.2.1}|ip.src in {192.0.2.1 2001:db8::1}|ip.src in {2001:db8::1}" ]
}

@test "one date from the far future releases nobody" {
  { requests 3 192.0.2.1 0 && requests 1 192.0.2.9 1 | sed s/2015/2099/ && requests 1 192.0.2.9 2; } >log
  [ "$(cmsketch rate -f 1 --time 4 --over 2 --format ruleset log | blocked)" = "ip.src in {192.0.2.1}" ]
}

@test "a live ruleset comes at once, and is withdrawn though no line follows" {
  local clock writer pid
  for clock in --window=10s --time=4; do
    rm -f stream out && mkfifo stream
    cmsketch rate -f 1 "$clock" --over 2 --hold 200ms --format ruleset <stream >out 3>&- &
    pid=$!
    exec {writer}>stream
    requests 3 192.0.2.1 0 >log && cat log >&"$writer"
    eventually awk 'NR == 1 && !/192/ { next } /192/ { seen = 1 } seen && /\[\]/ { ok = 1 } END { exit !ok }' out
    exec {writer}>&-
    wait "$pid"
  done
}

@test "a key that is no address never reaches a ruleset" {
  { requests 3 '0.0.0.0/0' 0 && requests 3 '1.1.1.1}or{' 0 && requests 1 192.0.2.1 0; } >log
  run -0 --separate-stderr cmsketch rate -f 1 --time 4 --over 2 --format ruleset log
  [ "$output" = '{"name":"cmsketch","rules":[]}' ]
  contains "$stderr" "skipped 6 lines without an IP address"
}

@test "a file is not judged by the wall clock, and an empty log gives no ruleset" {
  requests 3 192.0.2.1 0 >log
  run -1 --separate-stderr cmsketch rate -f 1 --over 2 --format ruleset log
  [ "$output" = "" ]
  contains "$stderr" "--force=clock"
  run -0 cmsketch rate -f 1 --over 2 --format ruleset --force=clock log
  contains "$output" 192.0.2.1
  run -2 cmsketch rate -f 1 --time 4 --over 2 --format ruleset --name '' log
  run -2 --separate-stderr cmsketch rate -f 1 --over 2 --format ruleset </dev/null
  [ "$output" = "" ]
}

@test "a date in a column of its own is joined to its time of day, and alone is refused" {
  printf '2025-01-01\t%s:00:00\t198.51.100.4\n' 10 11 12 13 >log
  printf '2025-01-01\t14:00:0%s\t203.0.113.9\n' 1 2 3 >>log
  run -0 cmsketch rate -d '\t' -f 3 --time 1 --over 2 log
  [ "$output" = $'3\t203.0.113.9' ]
  run -2 --separate-stderr cmsketch rate -f 2 --time 1 --over 2 <(cut -f 1,3 log)
  [ "$output" = "" ]
  contains "$stderr" "skipped 7 lines with a time too coarse for the window"
}

@test "times from an hour ahead, in the middle or at the end, release nobody" {
  { requests 3 192.0.2.1 0 && requests 2 192.0.2.9 3500 && requests 1 192.0.2.1 1 && requests 1 192.0.2.8 3500; } >log
  [ "$(cmsketch rate --log-fields ip.src --over 2 --format ruleset log | blocked)" = "ip.src in {192.0.2.1}" ]
}

@test "auth.log is counted by its own times, across the end of a year" {
  printf '%s web1 sshd[812]: Failed password for root from %s port 4 ssh2\n' \
    'Dec 31 23:00:00' 198.51.100.4 'Dec 31 23:59:58' 203.0.113.9 'Dec 31 23:59:59' 198.51.100.4 \
    'Jan  1 00:00:01' 203.0.113.9 >auth.log
  # On one day of the year, these lines seem to be almost a year apart.
  [[ $(date -u +%m%d) != 1230 ]] || sed -i 's/^Dec 31/Jan 31/; s/^Jan  1/Feb  1/' auth.log
  run -0 cmsketch rate --regex 'from (\S+) port' --time 1 --over 1 auth.log
  [ "$output" = $'2\t203.0.113.9' ]
}

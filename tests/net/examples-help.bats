# Runs every example of every --help as it is printed, each on fresh copies of the files.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that run_help_examples calls.

setup() {
  load examples.bash
  examples_setup
  mkdir -p ../bin etc/{xdpgen,bird,nginx/conf.d} var/lib
  PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

teardown() { net_teardown; }

# stand_in NAME SCRIPT: a program that the examples take to be the reader's own.
stand_in() {
  printf '#!/bin/bash\n%s\n' "$2" >"../bin/$1"
  chmod +x "../bin/$1"
}

# help_examples COMMAND...: its own, and those of the commands below it.
help_examples() {
  local subcommand
  "$@" --help | sed -n '/^Examples:/,$s/^  \([^#]\)/\1/p'
  for subcommand in $("$@" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]\+\) .*/\1/p'); do
    help_examples "$@" "$subcommand"
  done
}

# A test defines these to prepare for one example, or to expect a finding of it. `before` may also
# adjust $example to the clock.
before() { :; }
status_of() { echo 0; }

# System paths are moved into the directory, so that nothing outside it is touched.
run_help_examples() {
  local example examples
  mapfile -t examples < <(help_examples "$1" | awk '!seen[$0]++')
  [ "${#examples[@]}" -gt 2 ]
  for example in "${examples[@]}"; do
    cd "$(mktemp -d "$BATS_TEST_TMPDIR/example.XXXXXX")" || return
    cp -a ../home/. .
    export PIPESAFE_STATE_DIR=$PWD/state
    before "$example"
    sed -E 's,([ =])/(etc|var)/,\1\2/,g' <<<"set -o pipefail; $example" >../example
    run_example ../example "$(status_of "$example")"
  done
}

@test "fpscan" {
  cp quiet.pcap yesterday.pcap
  before() { [[ $1 != tcpdump* ]] || start_flood; }
  run_help_examples fpscan
}

@test "xdpgen" {
  echo 198.51.100.0/24 >drop.txt
  fpscan flood.pcap >rules.json
  before() {
    on server xdpgen unload eth0
    on server xdpgen load eth0 --drop 'udp.srcport == 19' --confirm-within 10m
    [[ $1 != *--count* ]] || start_flood
  }
  run_help_examples xdpgen
}

@test "cmsketch" {
  gzip <access.log >access.log.1.gz
  cmsketch build -f 1 access.log | tee monday.cms day-{1..7}.cms host-{1..30}.cms >/dev/null
  run_help_examples cmsketch
}

@test "bucketctl" {
  bucketctl init s1=10.0.0.1 s2=10.0.0.2 s3=10.0.0.3 >t.json
  printf 's1 0.6\ns2 0.4\ns3 0.5\n' >load.txt
  echo 'upstream caches { hash $request_uri consistent; server 10.0.0.1; server 10.0.0.2; }' >cache.conf
  sed 's/}/server 10.0.0.3; }/' cache.conf >new.conf
  printf '1735689600 %s example.com %d\n' ams 21 fra 9 >probes.log
  before() {
    on server bucketctl unload eth0
    case $1 in
      *' undrain '* | *' remove '*) bucketctl fail s3 --in-place t.json ;;
      *' status '* | *' dump '*) on server bucketctl load eth0 --vip 203.0.113.1 --self s1 t.json ;;
    esac
  }
  run_help_examples bucketctl
}

@test "rulecheck" {
  rm ./*.pcap
  cp "$ROOT/examples/rulecheck/features.json" .
  cp features.json config.yaml
  cp "$ROOT/examples/rulecheck/features.schema.json" schema.json
  stand_in make-config 'cat live.json'
  stand_in deploy 'cmp - live.json'
  run_help_examples rulecheck
}

@test "regexcost" {
  echo 'location ~ \.php$ {}' >etc/nginx/nginx.conf
  echo 'parsers: [{regex: "^curl/[0-9]+"}]' >parsers.yaml
  mkdir rules && echo '^(a+)+$' >rules/slow.regex
  status_of() { [[ $1 == *' -e '* ]] && echo 1 || echo 0; }
  run_help_examples regexcost
}

@test "pipesafe" {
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

@test "qsreplay" {
  export QSREPLAY_DB=store
  echo '{"rules": []}' >rules.json
  qsreplay init
  jq -cn '{key: ("waf/rules", "waf/old-rules", "app", range(41) | tostring), value: {rules: []}}' | qsreplay import
  sleep 1 # The examples name whole seconds, and a rollback to before the first change is refused.
  stand_in ssh 'QSREPLAY_DB=../home/store exec "${@:2}"'
  stand_in nginx :
  ln -s /bin/true check
  start_nats
  before() {
    export QSREPLAY_FLEET_NAME=${PWD##*.} # Each copy of the store is the root of its own fleet.
    example=${example//20:[0-9][0-9]/$(date -u +%T)}
    example=${example/--stages/--soak 1s --stages}
    case $1 in
      *'qsreplay apply'* | *promote* | *'qsreplay follow'*)
        rm -r store
        qsreplay export --db ../home/store | qsreplay apply
        ;;
      *--fleet* | *rollout*)
        start_on server qsreplay serve --nats nats://127.0.0.1:4222
        start_on server qsreplay follow --db canary --nats nats://127.0.0.1:4222 --name canary --cohort canary
        eventually on server qsreplay ready --db canary 44
        ;;
    esac
  }
  QSREPLAY_SEQ=44 QSREPLAY_KEY=app run_help_examples qsreplay
}

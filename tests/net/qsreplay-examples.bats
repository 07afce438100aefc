# The examples of qsreplay's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
  export QSREPLAY_DB=store
}

teardown() { net_teardown; }

FLOOD_RULES='{"rules": [{"action": "block", "expression": "udp.srcport == 19"}]}'

make_conf() {
  mkdir conf
  echo 'server {}' >conf/site
}

@test "qsreplay(1)" {
  make_conf
  stand_in nginx :
  before() {
    QSREPLAY_DB=store
    never_ends "$1" || return 0
    start_nats
    qsreplay put nginx/site 'server {}'
    qsreplay put floods/edge1 "$FLOOD_RULES"
    start_on server qsreplay serve --nats nats://127.0.0.1:4222
    QSREPLAY_DB=edge
  }
  has_worked() { drops 'udp.srcport == 19' && grep -qs server etc/nginx/conf.d/site.conf; }
  run_page_examples man/qsreplay.1.scd 4
}

@test "qsreplay-trust(7)" {
  make_conf
  ln -s /bin/true check
  start_nats
  run_page_examples man/qsreplay-trust.7.scd 4
  [ "$(qsreplay get --db edge nginx/site)" = 'server {}' ]
}

@test "qsreplay --help" {
  echo '{"rules": []}' >rules.json
  make_conf
  for name in root offline ci edge1; do qsreplay keygen -o $name.key; done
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
        mv store root
        qsreplay export --db ../home/store | qsreplay apply
        ;;
      *'qsreplay grant'*) qsreplay sign --signing-key root.key ;;
      *'--dir /etc'*) qsreplay sync conf nginx/ ;;
      *--fleet* | *rollout*)
        start_on server qsreplay serve --nats nats://127.0.0.1:4222
        start_on server qsreplay follow --db canary --nats nats://127.0.0.1:4222 --name canary --cohort canary
        eventually on server qsreplay ready --db canary 44
        ;;
      *'qsreplay serve'*) start_on server qsreplay follow --db edge --nats nats://127.0.0.1:4222 ;;
      *floods/*)
        on server xdpgen unload eth0
        if [[ $1 == *--each* ]]; then start_flood; else qsreplay put floods/edge1 "$FLOOD_RULES"; fi
        ;;
    esac
    [[ $1 != *'qsreplay follow'* ]] || start_on server qsreplay serve --db root --nats nats://127.0.0.1:4222
  }
  has_worked() {
    case $1 in
      *'qsreplay serve'*) qsreplay get --db edge app >/dev/null ;;
      *'qsreplay follow'*) qsreplay put --db root news 1 && qsreplay get news ;;
      *--follow*) qsreplay put --db ../home/store news 1 && qsreplay get news ;;
      *--each*) qsreplay get floods/edge1 | grep -F 'ip.len == 1240' ;;
      *floods/*) drops 'udp.srcport == 19' ;;
      *'--dir '*) cmp conf/site etc/nginx/fleet/site ;;
      *) grep -qs rules app.conf ;;
    esac
  }
  QSREPLAY_SEQ=44 QSREPLAY_KEY=app run_help_examples qsreplay
}

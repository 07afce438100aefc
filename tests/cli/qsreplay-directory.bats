# Directories: sync, watch --dir and rollout --dir; and what CI does over NATS.
# shellcheck disable=SC2016 # The watcher's and the rollout's own shells expand these.
load qsreplay

make_conf() {
  mkdir -p conf/sites conf/.git
  echo main >conf/main.conf
  echo a >conf/sites/a
  echo b >conf/sites/b
  echo c >conf/sites/c
  echo private >conf/.git/config
}

same_files() { diff -r -x .git conf "$1" >/dev/null 2>&1; }

@test "sync writes only what changed, and deletes only with --prune" {
  make_conf
  qsreplay put application untouched
  run -0 --separate-stderr qsreplay sync conf app
  [ "$output" = 5 ]
  [ "$(qsreplay list app/ | xargs)" = "app/main.conf app/sites/a app/sites/b app/sites/c" ]
  [ "$(qsreplay sync conf/ app/)" = 5 ]
  printf 'A\r\n\0' >conf/sites/a
  rm conf/sites/b
  touch conf/.keep
  [ "$(qsreplay sync conf app)" = 7 ]
  qsreplay get app/sites/a | cmp - conf/sites/a
  reads root app/sites/b b
  qsreplay sync conf app --prune
  run -1 qsreplay get app/sites/b
  reads root application untouched
  [ "$(qsreplay log -n 1 --format json | jq -r .command)" = sync ]
}

@test "sync --dry-run prints the diff and changes nothing" {
  make_conf
  qsreplay sync conf app
  echo changed >conf/sites/a
  rm conf/sites/b
  run -0 qsreplay sync conf app --prune --dry-run
  contains "$output" $'--- app/sites/a\tsequence 2, 2 bytes\n+++ app/sites/a\tfile, 8 bytes\n@@ -1,1 +1,1 @@\n-a\n+changed'
  contains "$output" $'+++ app/sites/b\tabsent'
  [ "$(qsreplay status --seq)" = 4 ]
}

@test "sync meets a guard for an empty directory, an emptied file, a large prune and protection" {
  make_conf
  qsreplay sync conf app
  mkdir empty
  for dry in --prune --dry-run; do
    run -1 qsreplay sync empty app $dry
    contains "$output" --force=empty
    run -1 qsreplay sync conf/sites app --prune $dry
    contains "$output" "would delete 4 of 4 keys"
  done
  : >conf/main.conf
  run -1 qsreplay sync conf app
  contains "$output" "'app/main.conf' has become empty"
  qsreplay protect app/sites/
  echo new | tee conf/main.conf >conf/sites/c
  run -1 qsreplay sync conf app
  reads root app/main.conf main
  qsreplay sync empty app --prune --force=empty,protected -m retired
  [ "$(qsreplay list)" = "" ]
}

@test "sync follows a link only within the directory, and refuses what is no file" {
  make_conf
  ln -s sites/a conf/enabled
  qsreplay sync conf app
  reads root app/enabled a
  echo secret >outside
  for odd in 'ln -s ../outside' 'ln -s nowhere' 'ln -s sites' mkfifo; do
    $odd conf/odd
    run -2 qsreplay sync conf app
    contains "$output" "conf/odd: error"
    rm conf/odd
  done
  touch conf/$'two\nlines'
  run -2 qsreplay sync conf app
  run -2 qsreplay sync missing app --prune
  [ "$(qsreplay status --seq)" = 5 ]
}

@test "watch --dir switches the whole directory, and reloads once for each change" {
  make_conf
  qsreplay sync conf app
  start watch qsreplay watch app --dir live --exec 'cat live/sites/* | xargs >>reloads'
  eventually holds reloads "a b c"
  same_files live
  exec {old}<live
  qsreplay put other 1
  echo x | tee conf/sites/a >conf/sites/d
  rm conf/sites/b
  qsreplay sync conf app --prune
  eventually qsreplay ready 8 app/sites/a
  same_files live
  holds reloads $'a b c\nx c x'
  [ "$(cat /dev/fd/$old/sites/* | xargs)" = "a b c" ]
  run -2 qsreplay watch app --dir live --once
  contains "$output" "another watcher"
}

@test "watch --dir keeps keys inside it, and spares a directory that is not its own" {
  mkdir live
  echo precious >live/mine
  qsreplay put app/good 1
  run -1 qsreplay watch app --dir live --once
  contains "$output" --force=occupied
  qsreplay watch app --dir live --once --force=occupied
  run -1 qsreplay watch misspelt --dir live --once
  [ "$(ls live)" = good ]
  for key in ../../../escaped "$PWD/absolute" a/./b good/below trailing/; do qsreplay put "app/$key" bad; done
  run -1 qsreplay watch app --dir live/ --once
  contains "$output" "left out 'app/../../../escaped'"
  [ "$(grep -rlx bad . --exclude='*.mdb')" = "" ]
  holds live/good 1
}

@test "a directory is staged, rolled back and finished as one" {
  make_conf
  qsreplay sync conf app
  qsreplay protect app/
  pipe_to canary --cohort canary
  start watch qsreplay watch app --db canary --dir live --exec 'cat live/sites/* | xargs >>reloads'
  start keys qsreplay watch app/sites/b --db canary
  eventually test -s reloads -a -s keys.out
  echo x | tee conf/sites/a >conf/sites/d
  rm conf/sites/b
  roll() {
    qsreplay rollout app --dir conf --prune --stages canary,all --soak 0s \
      --ready 'qsreplay ready --db canary $QSREPLAY_SEQ $QSREPLAY_KEY' "$@"
  }
  run -1 roll --health 'qsreplay list app/sites/ --values | xargs >on-root; false'
  holds on-root "a b c"
  eventually holds reloads $'a b c\nx c x\na b c'
  roll --health true
  [ "$(qsreplay list app/sites/ --values | xargs)" = "x c x" ]
  eventually level canary
  holds reloads $'a b c\nx c x\na b c\nx c x'
  [ "$(cut -f 2 keys.out | xargs)" = "put del put del" ]
  run -0 roll --health false
  contains "$output" "nothing to change"
  qsreplay verify
}

@test "the rollout of a directory is resumed, and cancelled, as one" {
  make_conf
  stuck() {
    start rollout qsreplay rollout app --dir conf --stages all --soak 0s --health 'touch soaking; sleep 100'
    eventually test -e soaking
    stop rollout KILL
    rm soaking
  }
  stuck
  [ "$(status_field root '.rollouts[].key')" = app/ ]
  run -1 qsreplay rollout app/sites/a other --stages all --health true
  qsreplay put app/sites/a urgent --force -m 'cannot wait'
  [ "$(qsreplay list)" = app/sites/a ]
  stuck
  qsreplay rollout app --resume --health true
  [ "$(qsreplay list --values | xargs)" = "main a b c" ]
}

@test "CI needs no replica: get, list, log, diff and sync answer over NATS as they do locally" {
  make_conf
  head -c 3M /dev/urandom >conf/large
  start_nats nats
  serve --accept-writes
  QSREPLAY_DB='' qsreplay sync conf app --nats "$NATS"
  qsreplay del app/sites/a -m gone
  qsreplay protect app/
  for command in 'get app/large' 'get app/sites/a --at 3' 'get app/sites/b --format json' list 'list app/sites --values' \
    'list --format json' log 'log app/ -n 2 --format json' 'log --since 1h --until 2' 'diff 2' 'diff 1 6 --format json' \
    'sync conf app --dry-run'; do
    # shellcheck disable=SC2086
    qsreplay $command >local && QSREPLAY_DB='' qsreplay $command --nats "$NATS" >remote
    [ -s local ]
    cmp local remote
  done
  run -1 qsreplay get missing --nats "$NATS"
  run -2 qsreplay diff 99 --nats "$NATS"
  stop serve
  run -2 qsreplay get app/large --nats "$NATS"
}

five_followers() {
  qsreplay put app good
  start_nats nats
  serve
  follow e1 --cohort canary
  for n in 2 3 4 5; do follow e$n; done
  for n in 1 2 3 4 5; do eventually fleet_says e$n current; done
}

@test "stages can be shares of the fleet" {
  five_followers
  qsreplay rollout app new --nats "$NATS" --stages canary,10%,80%,all --soak 0s --health \
    'echo $QSREPLAY_COHORT $(for db in e1 e2 e3 e4 e5; do qsreplay get --db $db app; echo; done | grep -c new) >>seen'
  [ "$(uniq seen | xargs)" = "canary 1 10% 2 80% 4 all 5" ]
  for stages in 0% 101% 50%,10% x%; do
    run -2 qsreplay rollout app v --nats "$NATS" --stages $stages --health true
  done
  run -2 qsreplay rollout app v --stages 10% --health true --ready true
}

@test "--tolerate passes a few failed hosts and names them, but never a whole cohort" {
  five_followers
  for n in 1 2 3; do
    start e$n-watch qsreplay watch --db e$n app --exec "! grep -q e$n"
    eventually sh -c "qsreplay status --db e$n | grep -q succeeded"
  done
  roll() { qsreplay rollout app "$1" --nats "$NATS" --stages canary,all --soak 0s --health true "${@:2}"; }
  run -1 roll 'e2 e3' --tolerate 1
  run -1 roll e1 --tolerate 3
  contains "$output" "every replica of the cohort has failed"
  stop e3-watch
  run -0 roll e2 --tolerate 2 --timeout 5s
  contains "$output" "2 hosts failed: e2, e3"
  reads root app e2
}

@test "status --format prometheus describes a copy and the fleet" {
  qsreplay put k v
  run -1 qsreplay watch k --once --exec 'echo "quoted" >/dev/null; false'
  run -0 qsreplay status --format prometheus
  contains "$output" $'\nqsreplay_sequence 1\n'
  contains "$output" 'qsreplay_exec_failed{key="k",command="echo \"quoted\" >/dev/null; false"} 1'
  start_nats nats
  serve
  follow edge
  eventually fleet_says edge current
  stop edge
  qsreplay put k w
  lags() { qsreplay status --fleet --nats "$NATS" --format prometheus | grep -Fx 'qsreplay_member_lag{name="edge"} 1'; }
  eventually lags
}

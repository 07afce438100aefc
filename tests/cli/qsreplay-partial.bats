# Replicas that keep some keys (--only), or only the values in use (--cache).
load qsreplay
export stderr

@test "--only keeps its keys, knows no others, and still checks the whole log" {
  keys root thief
  qsreplay sign --signing-key root.key
  qsreplay put other/secret needle
  qsreplay put waf/a 1
  qsreplay compact --older-than 0s
  qsreplay put dns/a 2
  qsreplay put other/more needle
  copy edge --only waf/ --only dns/ --trust root.key.pub
  level edge
  [ "$(qsreplay list --db edge | xargs)" = "dns/a waf/a" ]
  run ! grep -q needle edge/data.mdb
  run -1 qsreplay get --db edge waf/missing
  for command in 'get other/secret' 'list other/' 'watch --once other/'; do
    # shellcheck disable=SC2086
    run -2 qsreplay $command --db edge
    contains "$output" "is outside this replica"
  done
  run -2 qsreplay get --db edge --batch <<<other/secret
  qsreplay verify --db edge

  copy thief --trust root.key.pub --trust thief.key.pub
  qsreplay promote --db thief --signing-key thief.key
  qsreplay put --db thief other/secret forged
  run -1 qsreplay apply --db edge <(qsreplay export --db thief)
  run -1 copy edge --only other/
  start watch qsreplay watch --db edge --values waf/
  eventually holds watch.out 1
  qsreplay put waf/a 3
  copy edge
  eventually holds watch.out $'1\n3'
}

@test "neither kind exports, is promoted, or shows history" {
  qsreplay put k v
  start_nats nats
  serve
  follow some --only k
  follow cached --cache 1M
  eventually level some cached
  for db in some cached; do
    for command in export promote log 'diff 1' 'get k --at 1'; do
      # shellcheck disable=SC2086
      run -1 qsreplay $command --db $db
      contains "$output" "this replica was made with"
    done
  done
  copy full
  run -1 qsreplay follow --db full --cache 1M --nats "$NATS"
  run -2 qsreplay follow --db tiny --cache 0 --nats "$NATS"
}

@test "a rollout does not take a replica that lacks the key for a canary" {
  start_nats nats
  serve
  follow edge --only other/ --cohort canary
  eventually fleet_says edge current
  run -1 qsreplay rollout app v --nats "$NATS" --stages canary --health true --timeout 1s
  contains "$output" "edge: it does not keep the key"
}

@test "a cache fetches values, is kept current by the log, and never calls a key missing wrongly" {
  for key in used unused gone; do qsreplay put $key "$key-1"; done
  head -c 2M /dev/urandom | qsreplay put large
  start_nats nats
  serve
  follow edge --cache 64K
  eventually fleet_says edge current
  run ! grep -q used-1 edge/data.mdb
  reads edge used used-1
  reads edge gone gone-1
  qsreplay get --db edge large | cmp - <(qsreplay get large)
  qsreplay put used used-2
  qsreplay del gone
  eventually level edge
  [ "$(stat -c %s edge/values.cache)" = 65536 ]

  for victim in serve nats edge; do
    stop $victim KILL
    reads edge used used-2
    run -1 qsreplay get --db edge gone
    run -2 qsreplay get --db edge unused
    contains "$output" "'unused' exists but is not cached"
    run -2 --separate-stderr qsreplay get --db edge --batch --format json <<<$'used\nunused\nused'
    [ "$(jq -r .value <<<"$output")" = used-2 ]
  done
  [ "$(qsreplay list --db edge | xargs)" = "large unused used" ]

  sed -i 's/used-2/USED-2/' edge/values.cache
  run -2 qsreplay get --db edge used
}

@test "a miss goes to the shard's owner and then to a full replica, also when owners die" {
  seq -f '{"key":"k%g","value":"v"}' 60 | jq -c '.value = .key' | qsreplay import
  start_nats nats
  serve
  follow full
  for db in a b c; do follow $db --cache 1M; done
  for db in full a b c; do eventually fleet_says $db current; done
  stop serve
  reads_all() { cmp <(seq -f k%g "$2" "$3" | qsreplay get --db "$1" --batch) <(seq -f k%g "$2" "$3"); }
  reads_all a 1 30
  reads_all b 1 30
  [ "$(status_field b .cache.from_full_replica)" = 0 ]
  (($(status_field b .cache.from_peer) > 0))
  stop a KILL
  kill -STOP "$(<b.pid)"
  reads_all c 1 60
}

@test "a value from a false copy is refused" {
  qsreplay put k real
  start_nats nats
  serve
  follow edge --cache 1M
  eventually fleet_says edge current
  stop serve
  qsreplay init --db false
  qsreplay put --db false k fake
  start liar qsreplay-nats forward "$NATS" _INBOX.qsreplay.default.fetch _INBOX.qsreplay.false.fetch
  serve --db false --fleet-name false
  eventually test -s liar.err
  run -2 qsreplay get --db edge k
  contains "$output" "does not match its digest"
}

@test "watchers and rollouts work on a caching replica" {
  qsreplay put app/conf good
  start_nats nats
  serve
  follow edge --cache 64K --cohort canary
  install_from edge app/conf
  start mirror qsreplay watch --db edge app/ --dir live
  roll() { qsreplay rollout app/conf "$1" --nats "$NATS" --stages canary,all --health true --soak 0s; }
  eventually holds live/conf good
  run -1 roll broken
  roll new
  qsreplay put app/conf last
  eventually holds edge.seen $'good\nbroken\ngood\nnew\nlast'
  eventually holds live/conf last
}

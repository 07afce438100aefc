# A signed fleet on a nats-server with one shared login, so that only the signatures protect it.
# shellcheck disable=SC2016 # The rollout's own shell expands these.
load qsreplay

signed_fleet() {
  keys root ci admin edge
  qsreplay sign --signing-key root.key
  qsreplay put app/conf real
  qsreplay protect app/conf
  qsreplay grant ci ci.key.pub --write app/
  qsreplay grant admin admin.key.pub --write '' --protect
  qsreplay grant edge edge.key.pub --cohort canary
  start_nats nats
  serve --accept-writes
  follow edge --trust root.key.pub --cohort canary --signing-key edge.key
  eventually level edge
}

# as WRITER COMMAND...: over NATS, with no store at hand.
as() {
  QSREPLAY_DB='' qsreplay "${@:2}" --nats "$NATS" --signing-key "$1.key" --trust root.key.pub
}

has_refused() { (($(status_field edge '.refused.count // 0') >= $1)); }

@test "a follower that promotes itself changes nothing, and the root goes on" {
  signed_fleet
  keys thief
  copy thief --trust root.key.pub --trust thief.key.pub
  qsreplay promote --db thief --signing-key thief.key
  qsreplay put --db thief app/conf forged --author admin --force -m 'trust me'
  start thief qsreplay serve --db thief --nats "$NATS" --name root
  eventually has_refused 1
  stop thief
  reads edge app/conf real
  qsreplay put app/other 1
  follow late --trust root.key.pub
  eventually level edge late
  reads late app/conf real
  kill -0 "$(<serve.pid)"
  shows_refusal() { qsreplay status --fleet --nats "$NATS" | grep 'refused at .* not trusted'; }
  eventually shows_refusal
}

@test "rubbish and replayed messages stop neither the follower nor the root" {
  signed_fleet
  qsreplay put app/old 1
  eventually level edge
  qsreplay-nats last "$NATS" >old.message
  qsreplay put app/old 2
  eventually level edge
  read -r version id _ _ hash snapshot signature <old.message
  qsreplay init --db other
  qsreplay put --db other app/conf foreign
  publish() { qsreplay-nats publish "$NATS" qsreplay.default.log; }
  publish <old.message
  eventually has_refused 1
  contains "$(qsreplay status --db edge)" "was played again"
  count=0
  for mark in '' "$version $id 0 999 $hash $snapshot $signature" "1 other 0 1 $hash 0" "1 $id 7 1 $hash 0"; do
    for body in 'echo rubbish' 'qsreplay export --db other' 'printf qsreplay9999'; do
      { echo "$mark" && $body; } | publish
    done
    publish <old.message
    qsreplay put app/count $((count += 1))
    eventually level edge
  done
  printf '\nrubbish' | publish
  printf '\nrubbish' | qsreplay-nats publish "$NATS" qsreplay.default.status.rubbish
  eventually has_refused 2
  stop serve
  [ "$status" = 0 ]
  serve
  qsreplay put app/count last
  follow late --trust root.key.pub
  eventually level edge late
  reads edge app/old 2
  reads late app/conf real
  eventually fleet_says edge current
}

@test "a large change arrives while rubbish keeps coming between its parts" {
  signed_fleet
  trickle() {
    for _ in {1..2000}; do
      printf '1 id 0 1 hash 0\nrubbish' | qsreplay-nats publish "$NATS" qsreplay.default.log
    done
  }
  start trickle trickle
  eventually has_refused 1
  head -c 12M /dev/urandom | qsreplay put app/large
  eventually level edge
  kill -0 "$(<trickle.pid)"
}

@test "a new follower gets a signed snapshot when the stream has lost its beginning" {
  signed_fleet
  qsreplay put app/other 1
  eventually level edge
  contains "$(nats_request '$JS.API.STREAM.PURGE.qsreplay-default-log' '{"keep":1}')" '"success":true'
  follow late --trust root.key.pub
  eventually level late
}

@test "a second root with the real key, or another fleet's stream, still stops a signed root" {
  signed_fleet
  copy rival
  qsreplay put app/other 1
  eventually level edge
  qsreplay promote --db rival --signing-key root.key
  run -1 qsreplay serve --db rival --nats "$NATS"
  contains "$output" diverged
  qsreplay init --db other --signing-key ci.key
  run -1 qsreplay serve --db other --nats "$NATS"
  contains "$output" "another database"
}

@test "the root holds who may write what, and logs the proven author" {
  signed_fleet
  run -1 qsreplay put app/a 1 --nats "$NATS"
  contains "$output" "the request is not"
  keys stranger
  run -1 as stranger put app/a 1
  contains "$output" "has no grant"
  run -1 as edge put app/a 1
  as ci put app/a 1 --author admin
  [ "$(qsreplay log app/a --format json | jq -r .author)" = ci ]
  as admin put other 1
  for refused in 'put other 2' 'del other' 'rollback --to 2' 'protect app/' 'protect --remove app/conf' \
    'put app/conf forced --force -m why' 'rollout other 2 --stages all --health true' 'sync nats.data other/'; do
    # shellcheck disable=SC2086
    run -1 as ci $refused
    contains "$output" "'ci' may not"
  done
  as admin put app/conf forced --force -m why
  as admin protect --remove app/conf
  qsreplay grant ci --remove
  run -1 as ci put app/a 2
  run -1 qsreplay grant twin admin.key.pub --write ''
  [ "$(qsreplay grant | cut -f 1,3)" = $'admin\twrites *, protects\nedge\tfollows in cohort canary' ]
}

@test "a request cannot be played again, also after the root restarts" {
  signed_fleet
  start tap qsreplay-nats tap "$NATS" qsreplay.default.write 2
  eventually test -s tap.err
  as ci put app/a first
  finish tap
  as ci put app/a second
  for _ in 1 2; do
    qsreplay-nats request "$NATS" qsreplay.default.write <tap.out | grep -a 'seen before, or is too old'
    stop serve
    serve --accept-writes
  done
  reads root app/a second
}

@test "--trust refuses the answers of a false root" {
  signed_fleet
  stop serve
  qsreplay init --db false --signing-key ci.key
  qsreplay put --db false app/conf forged
  export QSREPLAY_FLEET_NAME=false
  serve --db false --accept-writes
  run -2 qsreplay get app/conf --nats "$NATS" --trust root.key.pub
  contains "$output" "not signed by a trusted key"
  lacks "$output" "forged"$'\n'
  run -2 as ci put app/a 1
}

@test "a follower cannot report as another, or as a canary" {
  signed_fleet
  keys free
  qsreplay grant free free.key.pub --follow
  stop edge
  follow free --trust root.key.pub --signing-key free.key --cohort canary
  follow keyless --trust root.key.pub --cohort canary
  start impostor qsreplay follow --nats "$NATS" --db impostor --name edge --cohort canary --signing-key free.key
  eventually fleet_says free unproven
  eventually fleet_says edge unproven
  roll() { as ci rollout app/conf new --stages canary,all --health true --soak 0s --timeout "$1"; }
  run -1 roll 2s
  contains "$output" "the cohort is silent"
  contains "$output" "not waiting for free: its cohort is not the one that was granted"
  contains "$output" "not waiting for keyless: it has no grant to follow"
  contains "$output" "not waiting for edge: its report is signed with the wrong key"
  follow edge --signing-key edge.key
  eventually fleet_says edge current
  roll 1m
  reads edge app/conf new
}

@test "--resume runs only commands that this writer signed, or gives again" {
  signed_fleet
  start_stuck() {
    start rollout qsreplay rollout --db '' app/conf "$1" --nats "$NATS" --signing-key ci.key --stages canary \
      --soak 0s --ready 'touch ready' --health 'touch ran; until [ -e go ]; do sleep 0.05; done'
    eventually test -e ran
    stop rollout KILL
    rm ran ready
  }
  start_stuck first
  run -1 as admin rollout --resume
  contains "$output" "another writer stored the command 'touch ran"
  run -1 qsreplay rollout --resume
  run -1 as admin rollout --resume --health true
  contains "$output" "give --ready again"
  as admin rollout --resume --health true --ready true
  [ ! -e ran ]
  [ ! -e ready ]
  start_stuck second
  touch go
  as ci rollout --resume
  [ -e ran ]
  reads root app/conf second
}

@test "a running fleet starts to sign and changes its key" {
  keys root second
  qsreplay put k 1
  start_nats nats
  serve
  follow old
  eventually level old
  qsreplay sign --signing-key root.key
  follow first --trust root.key.pub
  eventually level old first
  qsreplay sign --signing-key second.key
  qsreplay put k 2
  follow new --trust second.key.pub
  eventually level old first new
  reads new k 2
  [ "$(status_field first .refused)" = null ]
}

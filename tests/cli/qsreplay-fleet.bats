# The fleet, on nats-server processes that each test starts on loopback.
# shellcheck disable=SC2016 # The rollout's own shell expands these.
load qsreplay

@test "followers get changes, large ones too, and writes come in over NATS" {
  qsreplay put early 1
  start_nats nats
  serve --accept-writes
  follow edge --cohort canary
  head -c 17M /dev/urandom >large.bin
  QSREPLAY_DB='' qsreplay put large --nats "$NATS" -m 'from afar' <large.bin
  qsreplay put early 2 --nats "$NATS"
  run -1 qsreplay put early 3 --nats "$NATS" --if-seq 1
  qsreplay rollback early --to 1 --nats "$NATS"
  eventually level edge
  reads edge early 1
  qsreplay get --db edge large | cmp - large.bin
  contains "$(qsreplay log --db edge large)" "from afar"
  eventually fleet_says edge current
  run -0 qsreplay status --fleet --nats "$NATS"
  [[ ${lines[1]} =~ ^edge\ +replica\ +canary\ +4\ +0\ +$(hash_of root) ]]

  stop edge
  qsreplay put later 1
  eventually fleet_says edge stopped
  lags() { qsreplay status --fleet --nats "$NATS" --format json | jq -se '.[0].lag == 1'; }
  eventually lags
}

@test "without --accept-writes, or without a root, a write is refused" {
  start_nats nats
  serve
  run -1 qsreplay put k v --nats "$NATS"
  contains "$output" --accept-writes
  stop serve
  run -2 qsreplay put k v --nats "$NATS"
  contains "$output" "no root is listening"
  run -2 qsreplay put k v --nats ""
  contains "$output" "no host"
}

@test "reads outlast NATS and the root, and a lost stream is made again" {
  start_nats nats
  serve
  follow edge
  qsreplay put k 1
  eventually reads edge k 1
  stop nats KILL
  qsreplay put k 2
  reads edge k 1
  rm -r nats.data
  start_nats nats
  eventually reads edge k 2
  stop serve
  follow late
  eventually reads late k 2
}

# leave_free KIB
leave_free() {
  run ! dd if=/dev/zero of=small/filler bs=4k
  truncate -s "-${1}k" small/filler
}

@test "a follower outlasts a full disk, also one that fills as the replica is made" {
  need_root
  mkdir small
  mount -t tmpfs -o size=2M qsreplay-test small
  qsreplay put k 1
  start_nats nats
  serve
  # Nothing; one page of the data file's header, without and with the lock file; the whole header.
  for free in 0 8 72 80; do
    rm -rf small/edge edge.err
    leave_free $free
    start edge qsreplay follow --nats "$NATS" --name edge --db small/edge
    eventually grep -q 'No space left' edge.err
    rm small/filler
    eventually reads small/edge k 1
    [ $free = 80 ] || stop edge
  done

  leave_free 0
  head -c 300k /dev/urandom | qsreplay put large
  qsreplay put k 2
  complains() { qsreplay status --fleet --nats "$NATS" | grep 'No space left'; }
  eventually complains
  reads small/edge k 1
  qsreplay verify --db small/edge
  rm small/filler
  eventually level small/edge
  qsreplay verify --db small/edge
}

@test "after compaction a follower that is behind gets a snapshot" {
  start_nats nats
  serve
  follow edge
  qsreplay put gone 1
  eventually level edge
  stop edge
  stop serve
  qsreplay del gone
  qsreplay put k 2
  qsreplay compact --older-than 0s
  serve
  qsreplay put k 3
  follow edge
  follow fresh
  eventually level edge fresh
  [ "$(qsreplay list --db edge)" = k ]
  qsreplay verify --db edge
}

@test "a follower asks for a snapshot when the stream has lost its beginning" {
  start_nats nats
  serve
  follow edge
  for value in 1 2 3; do
    qsreplay put "k$value" $value
    eventually level edge
  done
  contains "$(nats_request '$JS.API.STREAM.PURGE.qsreplay-default-log' '{"keep":1}')" '"success":true'
  follow late
  eventually level late
  contains "$(<late.err)" "needs a snapshot"
}

@test "a follower behind a leaf node is kept current, and counted" {
  leaf_port=$(free_port)
  echo "jetstream { domain: hub }; leafnodes { listen: \"127.0.0.1:$leaf_port\" }" >hub.conf
  echo "jetstream { domain: leaf }; leafnodes { remotes: [{url: \"nats://127.0.0.1:$leaf_port\"}] }" >leaf.conf
  start_nats hub -c hub.conf
  serve --accept-writes
  start_nats leaf -c leaf.conf
  eventually grep -q 'Leafnode connection created' hub.err
  follow edge --js-domain hub --cohort far
  head -c 9M /dev/urandom | qsreplay put large
  eventually level edge
  QSREPLAY_DB='' qsreplay rollout app v --nats "$NATS" --js-domain hub --stages far --health true --soak 0s
  reads edge app v
}

@test "a rollout over NATS outlasts the root's restart, and resumes after its own death" {
  start_nats nats
  serve --accept-writes
  follow edge --cohort canary
  eventually level edge
  start rollout qsreplay rollout --db '' app new --nats "$NATS" --stages canary --soak 0s \
    --health 'touch soaking; until [ -e go ]; do sleep 0.05; done'
  eventually test -e soaking
  stop rollout KILL
  rm soaking
  start rollout qsreplay rollout --db '' --resume --nats "$NATS"
  eventually test -e soaking
  stop serve KILL
  touch go
  eventually grep -q 'trying again' rollout.err
  serve --accept-writes
  finish rollout
  [ "$status" = 0 ]
  reads root app new
}

@test "divergence is shown, and a second root is refused" {
  qsreplay put k 1
  copy rival
  qsreplay promote --db rival
  qsreplay put --db rival k theirs
  qsreplay export --db rival | qsreplay apply --db stray
  qsreplay put k ours
  start_nats nats
  serve
  run -1 qsreplay follow --nats "$NATS" --db stray --name stray
  eventually fleet_says stray diverged
  run -1 qsreplay status --fleet --nats "$NATS"
  run -1 qsreplay serve --nats "$NATS" --db rival
  contains "$output" diverged
  qsreplay init --db other
  run -1 qsreplay serve --nats "$NATS" --db other
  contains "$output" "another database"
}

@test "a promoted follower takes over the stream" {
  start_nats nats
  serve
  follow heir
  follow edge
  qsreplay put k 1
  eventually level heir edge
  stop serve KILL
  stop heir
  qsreplay promote --db heir
  serve --db heir --accept-writes
  qsreplay put k 2 --nats "$NATS"
  eventually reads edge k 2
}

@test "a rollout hears of a failed watch --exec, a silent cohort and a dead canary" {
  qsreplay put app good
  start_nats nats
  serve --accept-writes
  follow edge --cohort canary
  install_from edge app
  roll() { QSREPLAY_DB='' qsreplay rollout app --nats "$NATS" --health true --soak 0s "$@"; }
  run -1 roll broken --stages canary,all
  contains "$output" "stage canary: edge: "
  holds edge.seen $'good\nbroken\ngood'
  run -1 roll new --stages nobody,all --timeout 300ms
  contains "$output" "the cohort is silent"
  roll new --stages canary,all
  holds edge.conf new

  run -1 qsreplay rollout app fatal --nats "$NATS" --stages canary,all --soak 0s --timeout 3s \
    --health "kill -KILL $(<edge.pid); sleep 0.5"
  contains "$output" "stage canary"
  reads root app new
}

@test "a canary whose watcher has stopped is not called healthy" {
  qsreplay put app good
  start_nats nats
  serve
  follow edge --cohort canary
  install_from edge app
  stop edge-watch
  eventually fleet_says edge current
  roll() { qsreplay rollout app new --nats "$NATS" --stages canary,all --health true --soak 0s "$@"; }
  run -1 roll --timeout 3s
  contains "$output" "edge: the watcher of"
  contains "$output" "has stopped"
  qsreplay watch --db edge app --forget
  roll
}

@test "passwords, tokens, NKeys and TLS" {
  start_nats guarded --user admin --pass secret
  run -2 qsreplay follow --db edge --nats "${NATS/\/\////admin:wrong@}"
  contains "$output" "credentials"
  lacks "$output" wrong
  echo secret >secret
  serve --user admin --password-file secret
  qsreplay status --fleet --nats "${NATS/\/\////admin:secret@}"
  stop serve

  start_nats token --auth secret
  serve --token-file secret
  stop serve

  read -r public seed <"$FIXTURES/qsreplay/nats/user.nkey"
  echo "$seed" >seed
  echo "authorization { users: [{nkey: $public}] }" >nkey.conf
  start_nats nkey -c nkey.conf
  run -2 qsreplay status --fleet --nats "$NATS"
  serve --nkey "$public" --nkey-seed seed
  stop serve

  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert \
    -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1,DNS:localhost 2>/dev/null
  start_nats tls --tlsverify --tlscert cert --tlskey key --tlscacert cert
  secure=nats://localhost:$(<tls.port)
  run -2 qsreplay status --fleet --nats "$secure"
  run -2 qsreplay status --fleet --nats "$secure" --tls-cert cert --tls-key key
  contains "$output" "TLS options"
  NATS=$secure serve --tls-ca cert --tls-cert cert --tls-key key
}

@test "a follower needs only the subjects that qsreplay-stream(5) lists" {
  cat >users.conf <<'EOF'
authorization { users: [
  {user: root, password: secret}
  {user: edge, password: secret, permissions: {subscribe: ["_INBOX.>"], publish: [
    "$JS.API.STREAM.INFO.*", "$JS.API.CONSUMER.CREATE.>", "$JS.FC.>",
    "qsreplay.default.status.*", "qsreplay.default.snapshot"]}}
]}
EOF
  echo secret >secret
  start_nats nats -c users.conf
  serve --accept-writes --user root --password-file secret
  follow edge --user edge --password-file secret
  head -c 9M /dev/urandom | qsreplay put large
  eventually level edge
  NATS=${NATS/\/\////root:secret@} eventually fleet_says edge current
  lacks "$(<nats.err)" Violation
}

@test "a credentials file logs in to a server run by an operator" {
  start_nats nats -c "$FIXTURES/qsreplay/nats/operator.conf"
  run -2 qsreplay status --fleet --nats "$NATS"
  export NATS_CREDS=$FIXTURES/qsreplay/nats/user.creds
  serve --accept-writes
  follow edge
  qsreplay put k v --nats "$NATS"
  eventually reads edge k v
}

start_node() {
  start_nats "$1" -m "$(<"$1.monitor")" --cluster_name test \
    --cluster "nats://127.0.0.1:$(<"$1.route")" --routes "$(sed 's|^|nats://127.0.0.1:|' ./*.route | paste -sd,)"
  NATS=$(sed 's|^|nats://127.0.0.1:|' ./*.port | paste -sd,)
}

find_leader() {
  leader=$(curl -s --noproxy '*' "http://127.0.0.1:$(<n1.monitor)/jsz?streams=true" |
    jq -re '.account_details[].stream_detail[] | select(.name == "qsreplay-default-log").cluster.leader')
}

@test "three nodes, twenty followers: kills during writes, then a bad rollout" {
  files=(n{1..3}.{port,route,monitor})
  mapfile -t ports < <(free_ports 9)
  for n in {0..8}; do echo "${ports[n]}" >"${files[n]}"; done
  for n in n1 n2 n3; do start_node $n; done
  qsreplay put app good
  serve --accept-writes
  edges=(edge{1..20})
  for n in {1..20}; do follow "edge$n" --cohort "$( ((n <= 2)) && echo canary || echo free)"; done
  eventually level "${edges[@]}"

  write_on() {
    local n=0
    until [ -e enough ]; do qsreplay put "k$((n += 1))" $n && sleep 0.03; done
  }
  advances() {
    local from
    from=$(qsreplay status --seq)
    eventually qsreplay ready --db "$1" $((from + 3))
  }
  start writer write_on
  advances edge1
  eventually find_leader
  stop "$leader" KILL
  for n in 3 4 5 6 7; do stop edge$n KILL; done
  advances edge1
  stop serve KILL
  for n in 3 4 5 6 7; do follow edge$n; done
  start_node "$leader"
  serve --accept-writes
  advances edge3
  touch enough
  finish writer
  eventually level "${edges[@]}"
  for edge in "${edges[@]}"; do qsreplay verify --db "$edge"; done
  [ "$(qsreplay list --db edge7 k | wc -l)" = "$(wc -l <writer.out)" ]

  for edge in "${edges[@]}"; do install_from "$edge" app; done
  all_current() {
    qsreplay status --fleet --nats "$NATS" --format json | jq -se 'map(select(.state == "current")) | length == 21'
  }
  eventually all_current
  QSREPLAY_DB='' run -1 qsreplay rollout app bad --nats "$NATS" --stages canary,free,all \
    --health '! grep -q bad edge1.conf'
  contains "$output" "stage canary: the health command"
  eventually level "${edges[@]}"
  for n in 1 2; do eventually holds edge$n.seen $'good\nbad\ngood'; done
  for n in {3..20}; do holds "edge$n.seen" good; done
}

@test "the loopback example runs" {
  run -0 "$ROOT/examples/qsreplay-fleet"
  contains "$output" "canary saw: good bad good better"
  contains "$output" "free saw: good better"
  contains "$output" "NATS denied 0 messages"
  lacks "$output" unproven
}

@test "systemd accepts the example units" {
  for unit in "$ROOT"/examples/systemd/qsreplay-*.service; do
    run -0 systemd-analyze verify --man=no "$unit"
    lacks "$output" "${unit##*/}"
  done
}

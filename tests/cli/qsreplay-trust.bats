# Signed logs through pipes: keys, their replacement, and promotion.
load qsreplay

# A signed root with k=real, and a replica that also trusts a key kept offline.
signed_pair() {
  keys root offline
  rm -r root
  qsreplay init --signing-key root.key
  qsreplay put k real
  copy edge --trust root.key.pub --trust offline.key.pub
}

# usurp DB KEY: a copy of the root whose owner promotes it with KEY and writes k=forged.
usurp() {
  copy "$1" --trust root.key.pub --trust "$2.pub"
  qsreplay promote --db "$1" --signing-key "$2"
  qsreplay put --db "$1" k forged
}

@test "keygen writes a private file, replaces nothing, and key files may be saved on Windows" {
  run -0 qsreplay keygen -o a.key
  contains "$(<a.key.pub)" "$output"
  [ "$(stat -c %a a.key)" = 600 ]
  run -1 qsreplay keygen -o a.key
  run -2 qsreplay sign --signing-key a.key.pub
  contains "$output" "this is a public key"
  run -2 qsreplay apply --db edge --trust a.key </dev/null
  contains "$output" "this is a secret key"
  lacks "$output" "$(cut -d ' ' -f 2 a.key)"
  qsreplay sign --signing-key a.key
  { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' a.key.pub; } >windows.pub
  copy edge --trust windows.pub
  level edge
}

@test "the store holds where the key is, and cannot write without it" {
  signed_pair
  secret=$(cut -d ' ' -f 2 root.key)
  qsreplay export >stream
  for file in root/data.mdb stream; do
    run ! grep -qF "$secret" $file
    lacks "$(od -An -v -tx1 $file | tr -d ' \n')" "$(base64 -d <<<"$secret" | od -An -tx1 | tr -d ' \n')"
  done
  (cd / && qsreplay put --db "$OLDPWD/root" from elsewhere)
  mv root.key moved.key
  run -2 qsreplay put k v
  contains "$output" "cannot read the root's signing key"
  reads root k real
  qsreplay export >/dev/null
  before=$(hash_of root)
  qsreplay sign --signing-key moved.key
  [ "$(hash_of root)" = "$before" ]
  qsreplay put k v
  qsreplay verify
}

@test "a forged log is refused, directly and through a relay, and the real one goes on" {
  signed_pair
  keys thief
  usurp thief thief.key
  qsreplay export --db thief | qsreplay apply --db relay
  for source in thief relay; do
    run -1 qsreplay apply --db edge <(qsreplay export --db $source)
    contains "$output" "which is not trusted"
    run -1 qsreplay apply --db fresh --trust offline.key.pub <(qsreplay export --db $source)
  done
  [ ! -e fresh ]
  qsreplay compact --db thief --older-than 0s
  run -1 qsreplay apply --db edge <(qsreplay export --db thief)
  reads edge k real
  [ "$(status_field edge .refused.count)" = 3 ]
  contains "$(qsreplay status --db edge)" "refused    3 times"
  qsreplay put k next
  copy edge
  level edge
  qsreplay verify --db edge
}

@test "an unsigned log is refused, also a fork from before the root signed" {
  keys root
  qsreplay put k real
  copy edge
  copy rival
  qsreplay promote --db rival
  qsreplay put --db rival k forged
  contains "$(qsreplay status)" "signed     no"
  qsreplay sign --signing-key root.key -m 'from now on'
  contains "$(qsreplay log)" "signer $(cut -d ' ' -f 2 root.key.pub)  # from now on"
  for db in edge fresh; do
    run -1 qsreplay apply --db $db --trust root.key.pub <(qsreplay export --db rival)
    contains "$output" "is not signed"
    copy $db --trust root.key.pub
    level $db
    reads $db k real
    qsreplay verify --db $db
  done
  [ "$(qsreplay get k --at 1)" = real ]
  qsreplay export --db edge | qsreplay apply --db leaf --trust root.key.pub
  level leaf
}

@test "snapshots are signed and can be relayed, and an old one is refused" {
  signed_pair
  qsreplay put k second
  qsreplay compact --older-than 0s
  qsreplay export >old
  qsreplay put k third
  copy edge
  qsreplay export --db edge | qsreplay apply --db leaf --trust root.key.pub
  level edge leaf
  run -1 qsreplay apply --db edge old
  contains "$output" "old snapshot"
  reads edge k third
  qsreplay export | qsreplay apply --db edge

  run -0 qsreplay compact --db edge --older-than 0s
  contains "$output" "only the root can sign a snapshot"
  run -1 qsreplay apply --db late --trust root.key.pub <(qsreplay export --db edge)
  qsreplay promote --db edge --signing-key root.key
  qsreplay export --db edge | qsreplay apply --db late --trust root.key.pub
  reads late k third
}

@test "a key hands over to the next, and is refused from then on" {
  signed_pair
  copy sleeper --trust root.key.pub
  usurp thief root.key
  for n in 1 2 3 4 5; do qsreplay put --db thief "k$n" forged; done
  qsreplay compact --db thief --older-than 0s
  keys second third
  qsreplay sign --signing-key second.key
  copy edge
  run -1 qsreplay apply --db edge <(qsreplay export --db thief)
  contains "$output" "which is retired"
  qsreplay sign --signing-key third.key
  qsreplay put k new
  copy edge
  copy sleeper
  copy fresh --trust third.key.pub
  level edge sleeper fresh
  run -1 qsreplay sign --signing-key root.key
  contains "$output" "has been replaced"
}

@test "a key kept offline replaces a lost one, and stays offline" {
  signed_pair
  copy narrow --trust root.key.pub
  rm root.key
  keys second
  qsreplay sign --signing-key second.key --vouch-with offline.key
  rm offline.key
  qsreplay put k new
  copy edge
  level edge
  run -1 copy narrow
  copy narrow --trust second.key.pub
  level narrow
}

@test "promotion needs a trusted key" {
  signed_pair
  copy other --trust root.key.pub --trust offline.key.pub
  copy unchecked
  contains "$(qsreplay status --db unchecked)" "not checked here"
  keys thief
  for db in edge unchecked; do
    run -1 qsreplay promote --db $db
    contains "$output" "needs a trusted key"
    run -1 qsreplay promote --db $db --signing-key thief.key
    run -1 qsreplay sign --db $db --signing-key thief.key
    [ "$(status_field $db .role)" = replica ]
  done
  qsreplay promote --db edge --signing-key offline.key
  qsreplay put --db edge k heir
  qsreplay export --db edge | qsreplay apply --db other
  reads other k heir
}

@test "export --follow goes on across the start of signing and a change of key" {
  keys root second
  qsreplay put k 1
  pipe_to edge
  qsreplay sign --signing-key root.key
  pipe_to checked --trust root.key.pub
  qsreplay sign --signing-key second.key
  qsreplay put k 2
  eventually level edge checked
}

@test "the stores and the stream of format 2 open" {
  for name in store-2 store-2-partial; do
    mkdir $name
    gzip -dc "$FIXTURES/qsreplay/$name.mdb.gz" >$name/data.mdb
  done
  qsreplay apply --db replica --cohort canary --trust "$FIXTURES/qsreplay/first.pub" "$FIXTURES/qsreplay/stream-2.qslog"
  for db in store-2 replica; do
    qsreplay verify --db $db
    reads $db unsigned kept
    [ "$(qsreplay list --db $db conf/ --values --cohort canary | xargs)" = staged ]
    [ "$(qsreplay list --db $db conf/ --values --cohort free | xargs)" = "one two" ]
    contains "$(qsreplay grant --db $db)" "writes conf/*"
  done
  qsreplay status --db store-2 replica
  qsreplay verify --db store-2-partial
  [ "$(qsreplay list --db store-2-partial | xargs)" = "conf/a conf/b" ]
  [ "$(status_field store-2-partial '[.only[0], .cache.bytes, .refused.count] | join(" ")')" = "conf/ 4096 1" ]
}

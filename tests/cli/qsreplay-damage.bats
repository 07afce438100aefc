# One test for each way of breaking.
load qsreplay
export stderr stderr_lines

# corrupt FILE TEXT: changes the first byte of every TEXT in FILE.
corrupt() {
  local offset offsets
  offsets=$(grep -aobF "$2" "$1" | cut -d: -f1)
  for offset in $offsets; do
    printf X | dd of="$1" bs=1 seek="$offset" conv=notrunc status=none
  done
}

@test "500 killed writers and appliers lose nothing that was acknowledged" {
  run -0 qsreplay-torture kills 500 .
  contains "$output" "500 kills"
}

@test "whichever bit flips, nothing corrupt is served and verify is right" {
  run -0 qsreplay-torture flips 300 .
  contains "$output" "300 flips"
}

@test "wherever a table's pointer leads, get gives the right value or none" {
  run -0 qsreplay-torture pointers 1 .
  contains "$output" "pointers"
}

@test "a corrupt value is reported, never served, and a write repairs it" {
  qsreplay put key precious
  qsreplay put other fine
  corrupt root/data.mdb precious
  for command in "get key" "list --values key" "watch --once key" export; do
    # shellcheck disable=SC2086
    run -2 --separate-stderr qsreplay $command
    [ "$output" = "" ]
    contains "$stderr" corrupt
  done
  reads root other fine
  run -1 qsreplay verify
  contains "$output" "'key' in the data table is corrupt"
  contains "$output" "the log is corrupt at sequence 1"
  qsreplay put key again
  reads root key again
}

@test "a store that has gone back, or been cut, says so" {
  qsreplay put k 1
  cp root/data.mdb backup
  qsreplay put k 2
  cp backup root/data.mdb
  run -2 qsreplay get k
  contains "$output" "gone back from sequence 2 to 1"
  rm root/last-commit
  reads root k 1
  truncate -s 8192 root/data.mdb
  run -2 qsreplay get k
  run -1 qsreplay verify
  contains "$output" "cut short"
}

fill_disk() {
  mount -t tmpfs -o size=1M tmpfs small
  export QSREPLAY_DB=small/db
  qsreplay init
  local stored=0
  while head -c 30000 /dev/urandom >value && qsreplay put "k$stored" <value 2>error; do
    cp value "k$((stored++))"
  done
  contains "$(<error)" "nothing was changed"
  ((stored > 5))
  qsreplay verify
  [ "$(qsreplay status --seq)" = $stored ]
  while ((stored-- > 0)); do qsreplay get "k$stored" | cmp - "k$stored"; done

  mount -o remount,size=1500K small
  if qsreplay export | qsreplay apply --db small/replica; then return 1; fi
  qsreplay verify --db small/replica
  mount -o remount,size=8M small
  qsreplay put last <value
  qsreplay export | qsreplay apply --db small/replica
  qsreplay status small/replica
}

@test "a full disk fails the write, loses nothing, and can be recovered from" {
  need_root
  mkdir small
  export -f fill_disk contains
  unshare --mount bash -ec fill_disk
}

@test "readers do not wait for a writer, and writers outlive one that dies with the lock" {
  qsreplay put k old
  start holder qsreplay-torture hold 1 root
  eventually test -s holder.out
  reads root k old
  qsreplay verify
  qsreplay export >/dev/null
  start writer qsreplay put other 1
  stop holder KILL
  finish writer
  [ "$status" = 0 ]
  reads root k old
}

@test "the store works within a small address space" {
  (ulimit -v 2000000 && qsreplay put k v && reads root k v)
}

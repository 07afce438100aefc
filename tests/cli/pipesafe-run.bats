#!/usr/bin/env bats
# shellcheck disable=SC2016

# shellcheck source=pipesafe.bash
source "$BATS_TEST_DIRNAME/pipesafe.bash"

@test "success is silent, and bytes arrive exactly, from a producer or from standard input" {
  seq 1000 | gzip >data
  run -0 pipesafe run -o file -- cat data
  [ "$output" = "" ]
  cmp data file
  pipesafe run -o piped <data
  cmp data piped
  pipesafe run -- cat <data | cmp file -
  pipesafe run -o - -- cat data | cmp file -
  pipesafe run --to 'test -f /dev/stdin && cat > sunk' -- cat data
  cmp data sunk
}

@test "standard output gets nothing from a producer that fails" {
  run -1 --separate-stderr pipesafe run -c 'echo half; exit 1'
  [ "$output" = "" ]
}

@test "-c names the stage that failed, and stops there" {
  run -1 pipesafe run -o file -c 'echo a | sh -c "cat; exit 7" | sort; touch later'
  [ "$output" = "pipesafe: error: stage 2 of 3, 'sh -c \"cat; exit 7\"', exited with status 7; file is untouched" ]
  run -1 pipesafe run -o file -c 'false | cat && echo b'
  contains "$output" "stage 1 of 2, 'false', exited with status 1"
  run -1 pipesafe run -o file -c 'yes | head -1'
  contains "$output" "'yes', was cut off by a later stage"
  run -1 pipesafe run -o file -- 'seq 3 | sort'
  contains "$output" "give shell code with -c"
  [ "$(ls -A)" = "" ]
}

@test "--max-size ends a producer that never would, and --force lifts one guard" {
  run -1 pipesafe run -o file --max-size 1M -- yes
  contains "$output" "over --max-size 1 MiB"
  run -1 pipesafe run -o file --min-lines 5 --min-size 1k --force=min-size -- seq 4
  contains "$output" "under --min-lines 5"
  pipesafe run -o file --min-lines 5 --force=min-lines -- seq 4
  pipesafe run -o file --allow-empty -- true
  holds file ""
}

@test "--max-change starts from the file that is there, and refusals do not move it" {
  seq 100 >file
  run -1 pipesafe run -o file --max-change 50% -- seq 200
  run -1 pipesafe run -o file --max-change 50% -- seq 200
  pipesafe run -o file --max-change 50% --force=max-change -- seq 200
  pipesafe run -o file --max-change 50% -- seq 210
}

@test "every check gets the candidate and the last good output" {
  check='echo noise; echo "$(cat)/$(cat "$PIPESAFE_NEW")/$(cat "$PIPESAFE_PREVIOUS")" >> seen'
  for destination in --output=file '--to=cat > sunk'; do
    rm -f seen
    pipesafe run "$destination" --check "$check" -- echo a
    run -0 pipesafe run "$destination" --check "$check" --check "$check" -- echo b
    [ "$output" = "" ]
    holds seen $'a/a/\nb/b/a\nb/b/a'
  done
}

@test "a check that fails, hangs or edits the candidate refuses it" {
  run -1 pipesafe run -o f.json --check 'echo "${PIPESAFE_NEW##*.} is bad"; false | cat' -- echo a
  [ "${lines[0]}" = "json is bad" ]
  contains "${lines[1]}" "exited with status 1 (--force=check lets it through); f.json is untouched"
  run -1 pipesafe run -o f.json --timeout 1s --check 'sleep 600' <<<a
  contains "$output" "the check 'sleep 600' timed out after 1s"
  run -1 pipesafe run -o f.json --check 'echo b > "$PIPESAFE_NEW"' -- echo a
  contains "$output" "a check changed"
  [ "$(ls -A)" = "" ]
}

@test "-o keeps mode and owner, writes through a link, and leaves an unchanged file alone" {
  need_root
  mkdir real
  echo old >real/file
  chown 1234:5678 real/file
  chmod 2750 real/file
  ln -s real/file link
  pipesafe run -o link -- echo new
  [ -L link ]
  holds real/file new
  [ "$(stat -c '%u:%g %a' real/file)" = "1234:5678 2750" ]

  before=$(stat -c '%i %y %z' real/file)
  pipesafe run -o link --then 'touch reloaded' -- echo new
  [ "$(stat -c '%i %y %z' real/file)" = "$before" ]
  [ ! -e reloaded ]
  (umask 027 && pipesafe run -o fresh -- echo a)
  [ "$(stat -c %a fresh)" = 640 ]
}

@test "an owner that cannot be kept is a refusal" {
  need_root
  echo old >file
  chown 1234 file
  run -1 setpriv --bounding-set=-chown pipesafe run -o file -- echo new
  contains "$output" "cannot keep the file's owner, 1234:0 (--force=owner"
  setpriv --bounding-set=-chown pipesafe run -o file --force=owner -- echo new
  holds file new
}

@test "--then sees the new file, and its failure brings the old one back" {
  run -2 pipesafe run -o file --then false -- echo first
  [ ! -e file ]
  pipesafe run -o file --then 'cat file > loaded' -- echo good
  holds loaded good
  run -2 pipesafe run -o file --then 'exit 4' -- echo bad
  contains "$output" "--then 'exit 4' exited with status 4; file is the previous file again"
  holds file good
  [ "$(ls -A)" = $'file\nloaded' ]
  [ "$(pipesafe restore -o file --print)" = good ]
}

@test "a daemon that --then starts lives on, and holds no lock" {
  pipesafe run -o file --then 'sleep 600 >/dev/null 2>&1 & echo $! > pid' -- echo a 3>&-
  run pipesafe run -o file --wait 0s -- echo b
  kill "$(cat pid)"
  holds file b
}

@test "a sink that fails or hangs exits 2" {
  run -2 pipesafe run --to 'exit 3' -- echo a
  [ "$output" = "pipesafe: error: the sink 'exit 3' exited with status 3; the state of the destination is unknown" ]
  run -2 pipesafe run --to 'sleep 600' --sink-timeout 100ms -- echo a
  contains "$output" "timed out after 100ms"
}

@test "--retry starts each attempt afresh, and gives up" {
  flaky='echo x >> tries; cat; [ "$(wc -l < tries)" = 3 ]'
  echo input >in
  run -0 pipesafe run -o file --retry 5 --retry-delay 1ms --splay 10ms -c "$flaky" <in
  [ "$output" = "" ]
  holds file input
  run -1 pipesafe run -o file --retry 2 --retry-delay 1ms -c "$flaky" <in
  contains "$output" "after 3 attempts"
  [ "$(wc -l <tries)" = 6 ]
}

@test "a retry never takes the rest of a pipe for the whole" {
  run -1 pipesafe run -o file --retry 1 --retry-delay 1ms \
    -c 'if [ -e tried ]; then cat; else touch tried; read -r _; false; fi' < <(seq 3)
  [ ! -e file ]
}

@test "--splay comes before the producer, and a signal ends it" {
  run -143 timeout --preserve-status 1 pipesafe run -o file --splay 10000d -- touch ran
  [ ! -e ran ]
}

@test "a producer can ask for a password at the terminal" {
  printf '%s\n' 'pipesafe run -o file -- sh -c "read -r word < /dev/tty; echo \$word"' \
    'read -r next; echo "$next" >> file' >session
  printf 'secret\nours again\n' | timeout 60 script -qec 'sh session' /dev/null
  holds file $'secret\nours again'
}

@test "usage errors run nothing" {
  mkfifo fifo
  for options in --output= --check= '-o fifo' '-o no/such/file' '-o a --to b' '--then a' \
    '--max-change 5%' '-c a' '--timeout 0s'; do
    read -ra words <<<"$options"
    run -2 pipesafe run "${words[@]}" -- touch ran
  done
  [ "$(ls -A)" = fifo ]
}

@test "-o follows a link in a sticky directory only where the kernel's protection would" {
  need_root
  mkdir -m 1777 shared
  echo old >victim
  ln -s ../victim shared/link
  ln -s shared/link ours
  chown -h 1234 shared/link
  for name in shared/link ours; do
    run -2 pipesafe run -o "$name" -- echo new
    contains "$output" "another user's, in a sticky directory"
  done
  holds victim old
  chown 1234 shared
  pipesafe run -o shared/link -- echo "the directory's owner"
  chown 5678 shared
  chmod 777 shared
  pipesafe run -o shared/link -- echo "not sticky"
  chmod 1777 shared
  chown -h 0 shared/link
  pipesafe run -o shared/link -- echo "our own"
  holds victim "our own"
}

@test "--file-mode holds for a new, a changed, an unchanged and a restored file" {
  pipesafe run -o key --file-mode 600 --check '[ "$(stat -c %a "$PIPESAFE_NEW")" = 600 ]' -- echo a
  [ "$(stat -c %a key)" = 600 ]
  pipesafe run -o key --file-mode 0640 -- echo b
  [ "$(stat -c %a key)" = 640 ]
  pipesafe run -o key --file-mode 400 --then 'touch reloaded' -- echo b
  [ "$(stat -c %a key)" = 400 ]
  [ ! -e reloaded ]
  rm -f key
  pipesafe restore -o key
  [ "$(stat -c %a key)" = 400 ]
  for mode in 68 1000 u+rw 6 -600; do
    run -2 pipesafe run -o key --file-mode="$mode" -- echo c
    contains "$output" "is not a file mode"
  done
}

@test "--dry-run produces and checks, and changes neither the destination nor the history" {
  run -0 pipesafe run --dry-run -o f --then 'touch reloaded' -- echo abc
  [ "$output" = "pipesafe: dry run: would deliver 4 B to f, and run 'touch reloaded'" ]
  run -0 pipesafe run --dry-run --to 'touch sent' -- echo abc
  run -0 --separate-stderr pipesafe run --dry-run -- echo abc
  [ "$output" = "" ]
  [ "$(ls -A)" = "" ]
  [ ! -e "$PIPESAFE_STATE_DIR" ]

  pipesafe run --name n --to true -- seq 100
  before=$(cat "$PIPESAFE_STATE_DIR"/*/state.json)
  run -1 pipesafe run --dry-run --name n --to true --max-change 10% -- seq 5
  contains "$output" "over --max-change"
  [ "$(cat "$PIPESAFE_STATE_DIR"/*/state.json)" = "$before" ]
  echo abc >f
  run -0 pipesafe run --dry-run -o f -- echo abc
  contains "$output" "f already has this output"
}

@test "--on-rollback reloads the restored file, and if it fails the next run does" {
  echo good >f
  run -2 pipesafe run -o f --then 'cp f loaded; false' --on-rollback 'cp f loaded' -- echo bad
  contains "$output" "f is the previous file again, and --on-rollback 'cp f loaded' succeeded"
  holds loaded good
  run -2 pipesafe run -o f --then 'cp f loaded; false' --on-rollback 'exit 3' -- echo bad
  contains "$output" "--on-rollback 'exit 3' exited with status 3"
  pipesafe run -o f --then 'cp f loaded' --on-rollback 'touch unwanted' -- echo good
  holds loaded good
  [ ! -e unwanted ]
}

#!/usr/bin/env bats
# shellcheck source=pipesafe.bash
source "$BATS_TEST_DIRNAME/pipesafe.bash"

teardown() {
  if mountpoint -q disk; then umount disk; fi
}

@test "only the last good outputs are kept, for their owner's eyes" {
  for value in a b c d d; do (umask 0 && pipesafe run -o file --keep 3 -- echo "$value"); done
  [ "$(cat "$PIPESAFE_STATE_DIR"/*/output-*)" = $'b\nc\nd' ]
  [ -z "$(find "$PIPESAFE_STATE_DIR" -perm /077)" ]
  pipesafe run -o file --keep 0 -- echo e
  [ "$(ls "$PIPESAFE_STATE_DIR"/*/)" = state.json ]
}

@test "restore steps back, as far as the file that was there first" {
  echo original >file
  pipesafe run -o file -- echo a
  pipesafe run -o ./file -- echo b
  pipesafe restore -o file --then 'cat file > loaded'
  holds loaded a
  pipesafe restore -o file
  holds file original
  run -2 pipesafe restore file
  contains "$output" "write -o file"
  run -1 pipesafe restore -o file
  contains "$output" "no earlier output is kept"
  pipesafe restore -o file 3
  holds file b
  run -0 pipesafe restore -o file --kept
  [[ ${lines[1]} == *3*current ]]
}

@test "restore repairs a file that something else ruined" {
  pipesafe run -o file --name list -- echo a
  pipesafe run -o file --name list -- echo b
  : >file
  pipesafe restore --name list
  holds file b
}

@test "restore feeds a sink: the last good output after a failure, and else the one before" {
  sink='cat > sunk; ! grep -q bad sunk'
  pipesafe run --name key --to "$sink" -- echo a
  pipesafe run --name key --to "$sink" -- echo b
  run -2 pipesafe run --name key --to "$sink" -- echo bad
  run -2 pipesafe restore --name key
  contains "$output" "the last run used --to '$sink'"
  pipesafe restore --name key --to "$sink"
  holds sunk b
  pipesafe restore --name key --to "$sink"
  holds sunk a
}

@test "a damaged copy is never restored, and the next run mends it" {
  pipesafe run -o file -- echo a
  echo x | tee file >"$(echo "$PIPESAFE_STATE_DIR"/*/output-1)"
  run -1 pipesafe restore -o file 1
  contains "$output" "missing or damaged"
  pipesafe run -o file -- echo a
  rm file
  [ "$(pipesafe restore -o file --print)" = a ]
}

# large LETTER: an output just over the size from which a copy is not written twice.
large() {
  pipesafe run -o disk/file --state-dir disk/state "${@:2}" -c "echo $1; head -c 64M /dev/zero"
}

restores() {
  pipesafe restore -o disk/file --state-dir disk/state "${@:2}"
  [ "$(head -1 disk/file)" = "$1" ]
}

@test "a large file is kept as a hard link, which outlasts all but an edit in place" {
  need_root
  umask 022
  mkdir disk
  mount -t tmpfs -o size=300m pipesafe-test disk
  large a
  first=$(stat -c %i disk/file)
  run -2 large bad --then false
  [ "$(stat -c '%i %a' disk/file)" = "$first 644" ]
  large b
  [ "$(stat -c '%i %a' disk/state/*/output-1)" = "$first 600" ]

  sed -i 1s/b/edited/ disk/file
  restores b
  rm disk/file
  restores b
  restores a

  large c
  echo edited >>disk/file
  run -1 pipesafe restore -o disk/file --state-dir disk/state
  contains "$output" "output 3 is missing or damaged"
  restores b 2
}

@test "where blocks can be shared, restore undoes any edit to a large file" {
  need_root
  command -v mkfs.xfs >/dev/null || skip "needs xfsprogs"
  truncate -s 400M image
  mkfs.xfs -q image
  mkdir disk
  mount -o loop image disk || skip "needs loop devices and XFS"
  large a
  echo edited >disk/file
  restores a
}

@test "status tells when and why, and --max-age what is stale" {
  pipesafe run -o file -- echo a
  run -1 pipesafe run -o file -- false
  run -0 pipesafe status --max-age 1h
  [ "${lines[0]}" = "$PWD/file: failing, 1 failure in a row" ]
  contains "$output" "ago: delivered 2 B"
  contains "$output" "ago: 'false' exited with status 1"
  run -1 pipesafe status file --max-age 0s --format json
  [ "$(jq -r '.state, .consecutive_failures' <<<"$output")" = $'stale\n1' ]
  pipesafe run -o file -- echo a
  contains "$(pipesafe status -o file)" "file: ok"
}

@test "a job that never ran is stale" {
  run -1 pipesafe status --max-age 1h
  run -1 pipesafe status --max-age 1h --name never
  contains "$output" "last success  never"
}

@test "metrics escape names, and do not show a sink's command" {
  pipesafe run --name 'a"b\c' -- echo a
  pipesafe run --to 'cat # token=hush' -- echo a
  run -0 pipesafe status --format prometheus --max-age 0s
  contains "$output" 'pipesafe_stale{name="a\"b\\c"} 1'
  [[ $output =~ success_timestamp_seconds\{[^}]*\}\ [0-9]{10}$'\n' ]]
  lacks "$output" hush
}

@test "a state directory of format 1 still opens" {
  cp -r "$FIXTURES/pipesafe/state-1" "$PIPESAFE_STATE_DIR"
  contains "$(pipesafe status addresses)" "stage 1 of 2"
  pipesafe restore --name addresses -o file 1
  holds file 192.0.2.1
}

@test "the metrics give the size of a restored output" {
  pipesafe run -o hosts.txt --max-change 50% -- seq 100
  pipesafe run -o hosts.txt --max-change 50% -- seq 110
  pipesafe restore -o hosts.txt
  pipesafe run -o pipesafe.prom --keep 0 -- pipesafe status --format prometheus
  seq 100 | cmp - hosts.txt
  contains "$(cat pipesafe.prom)" "pipesafe_output_bytes{name=\"$PWD/hosts.txt\"} 292"
}

#!/bin/bash
# What the checks cost beside the usual hand-written replacement, and lint beside other readers.
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"

work=$(mktemp -d "$BENCH_DIR/pipesafe.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
export PIPESAFE_STATE_DIR=$work/state

# A real stream of writes: cat would let the kernel copy, or share, the blocks of the peer's file.
head -c 64M < <(seq 20000000) >block
produce() {
  local i
  echo "$EPOCHREALTIME"
  for ((i = 0; i < 16; i++)); do dd if=block bs=128k status=none; done
}
export -f produce

# The disk is left idle before each run, so that none pays for the one before.
gibibyte() {
  local ours=() peer=() run
  for ((run = 0; run < 3; run++)); do
    sync
    ours+=("$(seconds wall "/usr/bin/time -f %M -o peak pipesafe run $2 -c produce")")
    sync
    peer+=("$(seconds wall 'produce > tmp && sync tmp && mv tmp peer')")
  done
  ratio "$1" "$(median "${ours[@]}")" "$(median "${peer[@]}")" "s wall" "at most 1.5"
}

gibibyte "1 GiB to a file / tmp, sync, mv" "-o file"
echo "peak memory for 1 GiB: $(tail -1 peak) KiB (target under 16384)"
gibibyte "1 GiB to a sink / tmp, sync, mv" "--to 'cat > /dev/null'"
rm -rf file peer state

compare "20 small files / tmp, sync, mv" wall 3 \
  'for _ in {1..20}; do pipesafe run -o small -- date +%N; done' \
  'for _ in {1..20}; do date +%N > tmp && sync tmp && mv tmp peer; done' none

grep -rlsE -m1 '^#! ?/bin/(ba)?sh' /usr/bin /usr/sbin /etc -I >scripts || true
compare "lint $(wc -l <scripts) system scripts / shfmt -l" cpu 3 \
  'xargs pipesafe lint < scripts || true' 'xargs shfmt -l < scripts || true' none
"$ROOT/tests/programs/pipesafe/compare-with-shfmt" /usr/bin /usr/sbin /etc

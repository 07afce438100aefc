#!/bin/bash
# A million keys beside raw LMDB, in random and in sorted order, with and without signing.
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"
mkdir -p "$BENCH_DIR/qsreplay"
cd "$BENCH_DIR/qsreplay"
trap 'rm -rf ours raw replica stream key key.pub' EXIT
rm -f key key.pub
qsreplay keygen -o key >/dev/null

if [ ! -f sorted.keys ]; then
  awk 'BEGIN { for (i = 0; i < 1000000; i++)
    printf "zone/%08d/waf\t%0100d\n", (i * 61803399) % 99999989, i }' | shuf --random-source=<(seq 1e9) >random.tsv
  LC_ALL=C sort random.tsv >sorted.tsv
  for order in random sorted; do
    awk '{ printf "{\"key\":\"%s\",\"value\":\"%s\"}\n", $1, $2 }' $order.tsv >$order.jsonl
    cut -f 1 $order.tsv >$order.keys
  done
fi

for order in random sorted; do
  imports=() applies=() signed_imports=() signed_applies=() puts=()
  for _ in 1 2 3; do
    rm -rf ours raw replica
    mkdir raw
    qsreplay init --db ours --signing-key key >/dev/null
    signed_imports+=("$(seconds wall "qsreplay import --db ours $order.jsonl")")
    qsreplay export --db ours >stream
    sync stream
    signed_applies+=("$(seconds wall "qsreplay apply --db replica --trust key.pub stream")")
    rm -r ours replica
    qsreplay init --db ours >/dev/null
    puts+=("$(seconds wall "qsreplay-raw-lmdb put raw <$order.tsv")")
    imports+=("$(seconds wall "qsreplay import --db ours $order.jsonl")")
    qsreplay export --db ours >stream
    sync stream
    applies+=("$(seconds wall "qsreplay apply --db replica stream")")
  done
  raw=$(median "${puts[@]}")
  ratio "import, $order keys / raw LMDB" "$(median "${imports[@]}")" "$raw" "s wall" "3"
  ratio "apply, $order keys / raw LMDB" "$(median "${applies[@]}")" "$raw" "s wall" "3"
  ratio "signed import, $order keys / raw LMDB" "$(median "${signed_imports[@]}")" "$raw" "s wall" "2"
  ratio "signed apply, $order keys / raw LMDB" "$(median "${signed_applies[@]}")" "$raw" "s wall" "2"
  cmp <(qsreplay get --db replica --batch <$order.keys) <(qsreplay-raw-lmdb get raw <$order.keys)
  compare "get --batch, $order keys / raw LMDB" cpu 5 "qsreplay get --db ours --batch <$order.keys" \
    "qsreplay-raw-lmdb get raw <$order.keys" "1.3"
done

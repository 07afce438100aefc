#!/bin/bash
# Four caching followers, each with a twentieth of a million keys' size, read from cold, then warm,
# and then while one of them is killed. All on loopback. The fleet is signed.
# shellcheck source=tests/bench/lib.bash
source "$(dirname "$0")/lib.bash"
# shellcheck source=tests/cli/ports.bash
source "$ROOT/tests/cli/ports.bash"
work=$(mktemp -d -p "$BENCH_DIR")
trap '{ jobs -p | xargs -r kill -KILL; wait; } 2>/dev/null; rm -r "$work"' EXIT
cd "$work"

keys=1000000 bytes_each=117 port=$(free_ports 1)
nats=nats://127.0.0.1:$port
nats-server -a 127.0.0.1 -p "$port" -js -sd nats 2>nats.log &
qsreplay keygen -o root.key >/dev/null
qsreplay init --db root --signing-key root.key >/dev/null
last=$(awk -v keys=$keys 'BEGIN { for (i = 0; i < keys; i++)
  printf "{\"key\":\"zone/%08d/waf\",\"value\":\"%0100d\"}\n", i, i }' | qsreplay import --db root)
qsreplay serve --db root --nats "$nats" 2>root.log &
for edge in a b c d; do
  qsreplay follow --db $edge --nats "$nats" --trust root.key.pub --cache $((keys * bytes_each / 20)) 2>$edge.log &
done
victim=$!
for edge in a b c d; do
  timeout 300 sh -c "until [ -S $edge/cache.sock ] && qsreplay ready --db $edge $last >/dev/null; do sleep 0.1; done"
done
du -sh root a

# phase NAME SEED READS REPLICA...
phase() {
  echo "$1:"
  qsreplay-zipf "$2" $keys "${@:3}" | tee results
  ratio "$1, reads that reach a full replica / 3%" "$(awk '$1 == "full_replica" { print $2 }' results)" 3 % 1
}
phase "from cold" 1 4000000 a b c d
phase warm 2 1000000 a b c d
(sleep 1 && kill -KILL $victim) &
phase "as one is killed" 3 1000000 a b c

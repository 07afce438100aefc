#!/bin/bash
# December 2021: a generator timed out, a cron job stored its empty output, and the empty string
# is valid TOML.
# shellcheck source=lib.bash
source "$(dirname "$0")/lib.bash"

cat >make-addresses <<'SCRIPT'
#!/bin/sh
[ -e source-is-down ] && exec sleep 600
echo 'services = ["192.0.2.1", "192.0.2.2"]'
SCRIPT
chmod +x make-addresses
export QSREPLAY_DB=root
qsreplay init >/dev/null

part "Without the toolkit: pipefail reports the failure, after the store has taken the result"
step 0 './make-addresses | tee key'
touch source-is-down
step 124 'set -o pipefail; timeout 1 ./make-addresses | tee key'
step 0 'wc -c key'

part "Without the toolkit: a consumer that asks the source as it starts cannot start"
step 124 'timeout 1 ./make-addresses > consumer.toml'

part "With the toolkit: lint finds the job"
echo '*/5 * * * * ./make-addresses | qsreplay put addresses' >job.cron
step 1 'pipesafe lint job.cron'

part "With the toolkit: the producer times out, and the key stays as it was"
store="--name addresses --check 'rulecheck --type toml' --to 'qsreplay put addresses'"
rm source-is-down
step 0 "pipesafe run $store -- ./make-addresses"
step 0 'qsreplay export | qsreplay apply --db replica'
touch source-is-down
step 1 "pipesafe run $store --timeout 1s -- ./make-addresses"
step 0 'qsreplay get addresses'
step 0 'pipesafe status addresses'

part "With the toolkit: the consumer restarts from its replica, with the source and the root gone"
rm -r root consumer.toml
step 0 "qsreplay watch --db replica --once addresses --exec 'pipesafe run -o consumer.toml'"
step 0 'cat consumer.toml'

#!/bin/bash
# June 2024: a request with a valid and an invalid cookie sent a Lua handler into an endless tail
# call, and the balancers moved such requests from each server they had stopped to the next.
# shellcheck source=lib.bash
source "$(dirname "$0")/lib.bash"

cp "$DRILLS"/june-2024/*.lua .
printf 'GET / HTTP/1.1\r\nCookie: pass=%s\r\n\r\n' good >ordinary.http
printf 'GET / HTTP/1.1\r\nCookie: pass=%s\r\n\r\n' 'good; pass=stale' >mixed.http

# A model of four servers: one that gets the client with the mixed cookies stays at 100% CPU.
new_fleet() {
  bucketctl init --seed drill s1=10.0.0.1 s2=10.0.0.2 s3=10.0.0.3 s4=10.0.0.4 >table.json
  printf 's%d 40\n' 1 2 3 4 >cpu.txt
}
send_poison() {
  server=$(bucketctl lookup --format json table.json 198.51.100.7:40000 203.0.113.1:443 | jq -r .current)
  sed -i "s/^$server .*/$server 100/" cpu.txt
}
count_lost() {
  echo "servers lost: $(grep -c ' 100$' cpu.txt) of 4"
}

part "Without the toolkit: the usual test passes, and one odd request stops the worker"
step 0 'luajit handler.lua faulty < ordinary.http'
cat >worker <<'SCRIPT'
for request in mixed.http ordinary.http; do luajit handler.lua faulty < "$request"; done
SCRIPT
step 124 'timeout 2 sh worker'

part "Without the toolkit: taking each stopped server out hands the request to the next"
new_fleet
send_poison
for _ in 1 2 3; do
  step 0 "bucketctl fail $server --force --in-place table.json > /dev/null"
  send_poison
done
count_lost

part "With the toolkit: the probe finds the shape before it ships"
step 1 "rulecheck --probe 'luajit handler.lua faulty' --cookie pass=good --timeout 2s"
step 0 "rulecheck --probe 'luajit handler.lua repaired' --cookie pass=good --timeout 10s"

part "With the toolkit: had it shipped, a time limit costs one request and not the worker"
sed -i 's/do luajit/do pipesafe run --timeout 2s -- luajit/' worker
step 0 'sh worker'

part "With the toolkit: the conductor sees that moving load does not help, and stops"
new_fleet
for _ in {1..20}; do
  send_poison
  echo '$ bucketctl balance --metrics cpu.txt --in-place table.json'
  { bucketctl balance --metrics cpu.txt --in-place table.json >/dev/null; } 2>&1 || break
done
count_lost

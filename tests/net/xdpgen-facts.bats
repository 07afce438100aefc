#!/usr/bin/env bats
# What `xdpgen sample` says that the host knows of each packet.
load xdpgen-services

start_sampler() {
  start_on server xdpgen sample eth1 --sample-rate "$1" >samples.pcapng
  eventually status_is .samplers 1
}

has_facts() { xdpgen-facts samples.pcapng 2>/dev/null | grep -q "^$1"; }

@test "connections are counted by how they fare, and a stray segment belongs to none" {
  start_web
  start_sampler 1
  for user in 10.9.0.1 fd00:9::1; do
    fetches "$user"
    on client socat -u /dev/null "TCP:$(server_for "$user"):80,bind=[$user]" ||
      on client socat -u /dev/null "TCP:10.0.1.2:80,bind=$user"
    eventually has_facts "$user 80 connection=none service=served"
    eventually has_facts "$user 80 connection=member service=served handshakes=[1-9] answered=1"
    eventually has_facts "$user 80 .* unanswered=1"
  done
  forge 2 --kind ack --port 80
  eventually has_facts "198.18.0.0 80 connection=none service=none handshakes=0"
  forge 2 --kind ack --port 80
  eventually has_facts "198.18.0.0 80 connection=none service=error handshakes=0"
  [ "$(tcpdump -r samples.pcapng --count src host 10.0.1.2 2>/dev/null)" = "0 packets" ]
}

@test "NXDOMAIN and an ICMP error are no service" {
  start_name_server
  start_sampler 1
  for _ in 1 2; do
    look_up 10.9.0.1 www.test
    look_up 10.9.0.2 missing.test
    look_up 10.9.0.3 www.test -p 54 +tries=1 || true
  done
  eventually has_facts "10.9.0.1 53 connection=unknown service=served"
  eventually has_facts "10.9.0.2 53 connection=unknown service=error"
  eventually has_facts "10.9.0.3 54 connection=unknown service=error"
  run ! has_facts "10.9.0.[23] .* service=served"
}

@test "the facts hold when one packet in 1,000 is sampled" {
  start_name_server
  start_sampler 1000
  echo 'www.test A' >queries
  on client dnsperf -s 10.0.1.2 -a 10.9.0.1 -d queries -n 8000 -l 60 >/dev/null
  eventually has_facts "10.9.0.1 53 connection=unknown service=served"
  [ "$(xdpgen-facts samples.pcapng | wc -l)" -lt 40 ]
}

@test "where replies leave by another interface, service is unknown" {
  net_link client server 2
  on server ip route replace default via 10.0.2.1
  start_web
  start_sampler 1
  fetches 10.9.0.1
  eventually has_facts "10.9.0.1 80 connection=member service=unknown"
  run ! has_facts ".* service=[nes]"
}

fpscan-flows(7)

# NAME

fpscan-flows - find floods in what routers and switches export: NetFlow, IPFIX and sFlow

# DESCRIPTION

*fpscan*(1) can watch a whole network through its devices' exports, in place of
packets. Point the routers at it, and name them:

```
fpscan --netflow 192.0.2.2:2055 --netflow-from 192.0.2.0/28 --min-pps 50k
```

Or capture what an existing collector receives, and scan that. The exports are
recognised by content:

```
fpscan exports.pcap
```

It reads NetFlow 5 and 9, IPFIX and sFlow 5, over UDP, for IPv4 and IPv6 traffic.
*--sflow* and *--netflow* may be given together. The summary counts the flow records,
and all that was passed over. A capture whose exports tell of no packet is an
error, since it does not show that there is no flood.

# WHOM TO BELIEVE

Forged exports would become rules, so a listener needs *--netflow-from* or
*--sflow-from*. Once either is given, only the senders named for a protocol are
believed, also in a capture. A watcher that reads a pipe looks for exports only
with one of them, since that pipe may carry an attacker's packets. A sender's
address can be forged too: keep these ports off the internet.

# WHAT A RULE CAN USE

sFlow holds the start of each sampled packet, and so does IPFIX with element 315
or 313. These give the same rules as a capture.

A flow record has less: addresses, the protocol, ports, the ICMP type, the TCP flags
of all its packets together, their mean length, and sometimes the TTL. Records of
both directions (RFC 5103) count as two flows. Records without a count of packets,
such as a firewall's events, are passed over.

# TIME

A router reports a flow when it ends, or else at its active timeout, which is
often 30 minutes. No flood can be found before that: set the timeout to a minute or
less. A record's packets are taken to be spread evenly from its start to its end.

An exporter's clock may be wrong by any amount. Only the differences between its
times are used, counted back from when the datagram arrived.

# SAMPLING

A record stands for its packets times the sampling rate. The rate is the first
that is known of: the record's own, its sampler's, its interface's, the exporter's,
and *--sample-rate*. Exporters send rates in options records, now and then. A scan
waits for them; a watcher counts too low until they come, and warns if the records
show that they are sampled.

A device that samples both ways sees a packet as it comes in and again as it leaves.
For each pair of ports and each destination network, the direction that reports
first counts, and the other is passed over. This needs the interface numbers, and in
NetFlow and IPFIX the element _flowDirection_. A packet that crosses two exporting
devices counts twice, so export from the border only.

# LIMITS

- Templates are kept per sender, version and observation domain, in 4 MiB. Past
  that, the exporters that have been silent longest are forgotten until they send
  their templates again.
- Records that come before their template or their sampling rate wait for it, in
  4 MiB. Past that, the oldest stop waiting.
- Datagrams that the network loses are not made up for.
- Of a datagram that IP has fragmented, a capture gives only the records in the
  first fragment. A listener gets them all.

# SEE ALSO

*fpscan*(1), *xdpgen-emit*(1)

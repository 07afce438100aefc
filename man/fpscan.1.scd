fpscan(1)

# NAME

fpscan - find the fingerprint of a flood, and the rules that stop it

# SYNOPSIS

; generated: synopsis
*fpscan* [OPTIONS] [FILE...]
; end generated

# DESCRIPTION

A fingerprint is what a flood's packets share, such as "UDP, length 1240".
*fpscan* reads a capture, finds the victim and each vector of the flood, and
prints for each the narrowest rule that covers it. *xdpgen*(1) enforces the
rules. It also reads access logs: see REQUEST FLOODS.

On a terminal it prints a table and the next command to run. Otherwise it prints
a ruleset (*edgeutils-ruleset*(5)) on one line, and a summary on standard error.
No flood gives *{"name":"fpscan","rules":[]}*. *--format html* writes an incident
report as one page that loads nothing else.

# OPTIONS

; generated: options
*-b, --baseline FILE*
	Ordinary traffic to spare; may be repeated.

*--allow EXPR*
	Traffic that no rule may match, in the rule language; may be repeated.

*--allow-filter FILTER*
	The same in tcpdump's syntax; may be repeated.

*--name NAME*
	The ruleset's name (default fpscan; with --watch, fpscan@HOSTNAME).

*--format FORMAT*
	What to print (default text on a terminal, otherwise json). One of: text, json, html.

*--exit-code*
	Exit 1 if a flood is found.

*--for TARGET*
	Make only rules that this back end of 'xdpgen emit' can express. One of: flowspec, nft, iptables, pcap.

*--log-format FORMAT*
	The nginx log\_format of an access log that is not recognised.

*--trusted-proxy PREFIX*
	Take the client from X-Forwarded-For where a request came through these; may be repeated.

*--block-sources*
	For a log, print a packet rule on the addresses that send nothing but a flood.

*--decap*
	Look inside GRE, ERSPAN, VXLAN and IP in IP, as for mirrored traffic.

*--min-pps N*
	A flood has at least this many packets a second, or --min-bps (with --watch and neither given, 1k); in a log, this many requests.

*--min-bps N*
	A flood has at least this many bits a second, or --min-pps (with --watch and neither given, 10M).

*-w, --watch*
	Follow the input, and print the whole ruleset whenever it changes.

*--hold DURATION*
	Withdraw a rule after this much quiet (default 1m).

*--events FILE*
	Append a line of JSON when an attack starts, changes and ends.

*--notify CMD*
	Run this with each such line on standard input.

*--metrics-out FILE*
	Keep the watcher's metrics here, for Prometheus.

*--save-dir DIR*
	Keep a capture and a report of each attack.

*--save-size SIZE*
	Delete the oldest of those to stay within this (default 1G).

*--sample-rate N*
	The capture holds one packet in N, and does not say so itself.

*-i, --interface IFACE*
	Watch what this interface receives, through libpcap.

*--sflow ADDR:PORT*
	Watch the sFlow version 5 that arrives on this UDP port.

*--sflow-from PREFIX*
	Believe sFlow only from these senders, also in a capture; may be repeated.

*--netflow ADDR:PORT*
	Watch the NetFlow 5, NetFlow 9 and IPFIX that arrive on this UDP port.

*--netflow-from PREFIX*
	Believe NetFlow and IPFIX only from these senders, also in a capture; may be repeated.
; end generated

# INPUT

Captures are pcap or pcapng in either byte order, plain, gzip or zstd, also
several joined end to end. The link types are Ethernet, Linux SLL and SLL2, raw
IP, BSD loopback, PPP, Cisco HDLC and NFLOG. VLAN tags, MPLS, PPPoE and LLC/SNAP
are skipped. *--decap* takes the innermost packet of up to four tunnels. A snap
length of 128 bytes is enough; with less, rules cannot use what was cut off.

A capture that ends in mid-packet is used up to the cut, with a warning. The
summary counts the frames that were not understood. Input that is no capture, is
damaged, or holds no packet is an error, and nothing is printed: it does not
show that a flood is over.

Rates are true rates. *xdpgen sample* and routers state their sampling rate, and
samples that were lost are made up for. For any other sampled capture give
*--sample-rate*; without it, users' packets look as lonely as a flood's.

A capture of NetFlow, IPFIX or sFlow is read as the traffic that it tells of: see
*fpscan-flows*(7). For access logs, see *edgeutils-logs*(7).

# WHAT COUNTS AS A FLOOD

Flows that behave like conversations are traffic to spare: TCP that completes
a handshake or whose sequence numbers follow its payload, UDP that is answered,
and one-way streams that keep a connection id, number their small packets, or vary
in size (unless they are only large packets of noise or filler). So are small
pings at up to five a second, lone DNS and NTP lookups (unless many servers give
the same answer), and all of the *--baseline*.

The rest is mined for shared values of the protocol, ports, TCP
flags, ICMP type, fragmentation and length. Where those do not set the flood
apart, rules also use the TCP window, header length and sequence number, the IP
id, DF and TTL, the first 16 bytes of payload, and last of all a list of sources.
On a UDP port that users send to as well, a rule also gets the range of lengths
and a word of payload that the whole flood has, where users' packets differ.
A table of well-known ports names the result; it does not limit what is found.

A flood is at least 100 packets, and 10% of the packets to its victim while it
lasts (or 3%, with 25% of the bytes). It also has one of these shapes:

[[ *Senders*
:[ *Packets a second*
|  10 or more reflectors, or senders of fragments
:  5
|  10 or more sources of anything else
:  50
|  100 or more flows
:  100
|  4 or more flows
:  1,000; 500 if they repeat one payload
|  fewer flows, not from port 80 or 443
:  20,000; 1,000 of TCP, ICMP, one payload or random sizes
|  DNS or NTP lookups, of one length or new since the baseline
:  1,000

In sampled traffic, and for lone TCP segments with timestamps, the group must
also be more uniform than users are, or absent from the baseline. A group whose
share has not grown much since the baseline is ordinary at any rate. Once there
is a flood, related vectors down to 0.3% of it get rules too. A note says so if a
flood gets no rule only because of *--min-pps*, *--min-bps* or the baseline.

The victim is a host, or a prefix of up to /16 (IPv6: /32) when the flood is
spread over one. Multicast and broadcast traffic has no victim.

# RULES

A rule blocks if it matches at most 0.1% of the traffic to spare. Otherwise it
is a rate limit, and its description says why. So is a broad rule, or one on
ordinary-looking SYNs, when too few users were seen to check it against; a
*--baseline* settles that. A limit is per source if each source is heavy, and
otherwise for the victim, at no less than three times what its users send.

No rule matches path-MTU messages (ICMP 3/4, ICMPv6 2). Each *--allow* is
excluded in every rule's expression, and each *--allow-filter* becomes a *skip*
rule in front. The same fingerprint always has the same id.

A rule's *evidence* holds:

*packets*, *bytes*, *packets_per_second*, *bits_per_second*
	Of the vector, with rates over the time that it lasted; a pause counts for
	at most 10 seconds.

*requests*, *requests_per_second*
	In place of those four, for an access log.

*share*
	Its part of all IP packets or requests, from 0 to 1.

*sources*
	Its distinct source addresses.

*collateral*
	The part of the traffic to spare that the rule matches, from 0 to 1.

*estimated*
	True if these figures come from a sample.

# WATCHING

With *--watch*, *-i* or *--sflow*, *fpscan* looks at the last two seconds or
less, five times a second. It goes by the packets' own time, so a file gives the
same rules at any speed, and by the clock while a live input is silent.

- It prints the whole ruleset on each change, and again every 5 seconds. Each rule that comes or goes gets a line on standard error.
- A flood must pass *--min-pps* or *--min-bps*. It keeps its rules down to a quarter of that.
- A rule is withdrawn after *--hold* of quiet. Each time that its flood returns, the hold doubles, up to 64 times. That keeps *-i* from flapping, although it cannot see what XDP drops; *xdpgen sample* can.
- A fresh watcher prints no empty ruleset before *--hold* has passed, so a restart does not clear the rules of the one before. The end of the input withdraws nothing.
- It learns a baseline from quiet seconds, and never while it has a rule. Traffic with a flood's shape is learnt only after a minute below the thresholds.

*-i* needs CAP_NET_RAW, and sees only incoming packets. For a mirror port, first
run *ip link set* _IFACE_ *promisc on*.

# REQUEST FLOODS

An access log is recognised by its content: the common or combined format, or
JSON from nginx, Caddy or Cloudflare Logpush. For another, give nginx's
*log_format* with *--log-format*. The log must have times. Malformed lines are
counted, and the first is shown. *--baseline* then takes logs, and *--allow*
expressions on requests.

A fingerprint is made of the method, the host, the path or its first one or two
directories, the query, the shape of random queries or paths, the user agent,
the referrer, the version, JA3 or JA4, and the client's address or its /24 or
/48. *xdpgen emit nginx* turns the rules into configuration.

A flood is 300 or more similar requests from clients that do not browse, that
is, do not follow links from the pages that they load. Also, one of these holds:

- They are five times as common, beside other traffic, as in the baseline or at other times in the log. This is the best evidence, so scan a log that starts before the flood.
- There is no baseline, they are 15% of the log, and the site's other clients browse. An app's regular clients look the same, so this comes with a warning. One or two addresses are no flood on this ground below 50 requests a second.
- There is nothing to compare them with, and they come at 50 a second from clients that each send many. This gets the warning too, and only ever a rate limit.

Two things are no flood. A popular page: many clients with various browsers, a
few requests each, that load the page's parts or come with referrers. A crawler:
it names its owner in its user agent, keeps to 32 networks, and fetches various
paths at up to 100 a second (500 if it hardly repeats one). A flood that imitates
either is missed, as is one from many slow clients that copies users in every
field.

A rule blocks if it matches at most 0.1% of the requests known to be ordinary.
Otherwise it limits each client to at least 1.5 times the most that a user sent
in a minute. Behind a proxy, have the server log and see the client's own
address (nginx's *real_ip_header*), or such a limit falls on the proxy.

*--watch* looks at the last 10 seconds, once a second, by the log's clock, and
learns a baseline while it has no rule. *--min-pps* is in requests, by default 30
a second when watching and 0.5 otherwise. A live log without times goes by the
wall clock.

Above 32,768 requests (16,384 of a baseline, 512 a second when watching) the
analysis uses a sample, and *sources* counts only the clients in it. One analysis
finds at most 8 floods. A rule lists at most 64 values of a field, and looks at
the first 256 bytes of each. If the values of a request add up to over 400 bytes
on average, the sample holds fewer. Memory is under 64 MiB.

# LIMITS

Memory is under 64 MiB for any capture. Above 65,535 packets (32,767 of the
baseline) the analysis uses a sample of whole flows, so if users are a tiny part
of a huge capture, few of them are seen: give a *--baseline*.

At most 8 victims, each with 2% of the capture or more; 24 vectors a victim; 32
sources in a rule; 100 rules in a watcher; 1 MiB in a captured packet.

A flood that completes handshakes or otherwise behaves as a conversation is not
found in packets; scan the access log. Nor are bots that each send under 500 UDP
packets a second from one port, in random sizes, if those are small or go to port
443. A baseline that holds the flood hides it.
XDP does not look inside MPLS, PPPoE or tunnels, so rules found there must be
loaded where the packets arrive as plain IP.

Some ordinary traffic has a flood's shape: many senders that are never answered
and say much the same, as to a syslog, statsd or SNMP collector or through many
GRE tunnels, and a name server that is mostly asked for one name. On such a host
give a *--baseline* or an *--allow*.

A rule for a flood of random IP protocols leaves out the 13 that hosts have
everyday uses for, so about 5% of that flood passes.

# EXIT STATUS

*0*
	Done, whether or not there is a flood.

*1*
	With *--exit-code*: a flood was found.

*2*
	Wrong usage, or input that could not be read or holds no packet or request.

# EXAMPLES

See what is arriving, check the rules against a quiet day, and drop the flood:

```
tcpdump -i eth0 -s 128 -c 100000 -w flood.pcap
fpscan --baseline quiet.pcap flood.pcap
fpscan --baseline quiet.pcap flood.pcap | xdpgen load eth0
```

Defend unattended, and never touch the office:

```
xdpgen sample eth0 | fpscan --watch --allow 'ip.src in {192.0.2.0/24}' | xdpgen load eth0
```

Watch a whole network through its switches' sFlow:

```
fpscan --sflow 192.0.2.2:6343 --sflow-from 192.0.2.0/28 --min-pps 50k
```

Stop a flood of requests, after checking the rules against yesterday's users:

```
fpscan --baseline access.log.1 access.log > rules.json
rulecheck rules.json --traffic access.log.1 --max-blocked 0.1%
xdpgen emit nginx rules.json
```

Write a report:

```
fpscan --format html flood.pcap > incident.html
```

# SEE ALSO

*xdpgen*(1), *edgeutils-ruleset*(5), *edgeutils-rules*(7), *pcap-filter*(7),
*edgeutils*(7)

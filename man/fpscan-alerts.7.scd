fpscan-alerts(7)

# NAME

fpscan-alerts - be told of a flood, and keep its evidence

# DESCRIPTION

A watching *fpscan*(1) can say when an attack starts, changes and ends, keep a capture
and a report of it, and write metrics. None of this delays the rules: a full disk or a
hung command costs a warning, and the defence goes on.

Defend a server, and keep a record:

```
xdpgen sample eth0 |
  fpscan --watch --events events.jsonl --save-dir attacks --metrics-out fpscan.prom |
  xdpgen load eth0
```

Post each event to a chat webhook:

```
cat > tell-chat <<'END'
jq '{text: "Flood \\(.event): \\(.vectors | join(", ")) against \\(.victim)"}' |
  curl -fsS -H 'Content-Type: application/json' -d @- https://chat.example.com/hook
END
xdpgen sample eth0 | fpscan --watch --notify 'sh tell-chat' | xdpgen load eth0
```

# AS A SERVICE

The installed unit *xdpgen-defend@*_IFACE_ runs the first example. It is off until enabled:

	systemctl enable --now xdpgen-defend@eth0

It reads _/etc/default/xdpgen_, of which _examples/systemd/xdpgen.default_ is a sample.

*MODE*
	*report* loads rules that only count what they would drop; start with that.
	*defend*, the default, drops it.

*NOTIFY*
	The command for *--notify*.

*WATCH_OPTIONS*, *LOAD_OPTIONS*
	More options for *fpscan --watch* and *xdpgen load*, such as *--allow*.

Its files are in _/var/lib/edgeutils/IFACE_: _events.jsonl_, _attacks/_, what the watcher has
learnt in _fpscan.state_, and the metrics in _fpscan.prom_ and _xdpgen.prom_. Give that
directory to node_exporter's text-file collector. Rules outlive the unit by at most ten minutes;
*xdpgen unload* ends both at once.

# FLOODS INSIDE CONNECTIONS

Refusing a request can cost as much as serving it, above all when clients open HTTP/2 streams and
cancel them at once. With *--block-sources*, fpscan prints a packet rule in place of request rules:

	tail -F access.log | fpscan --watch --block-sources | xdpgen load eth0

It names each address that has sent 100 requests of a flood within a minute, and nothing else. A
request is a flood's if one of fpscan's blocks matches it, or if it was cancelled: its status is 499
or none, or it is an empty 200 on a connection that has carried 20 requests, which nginx shows if
it logs *$connection_requests*. One other request in the last half hour spares the address, since
users may share it. Loopback, proxies (see *--trusted-proxy*), the clients that they name and
*--allow* are always spared.

An address that is dropped leaves no more log lines, so it is let in again after *--hold*, which
doubles each time that it returns. Up to 250,000 addresses are followed. The ruleset's name is
*fpscan-sources*, so that it can be loaded beside a watcher of packets. Without *--watch* the log
must be a file.

# EVENTS

An attack starts with the first rule for a victim, and ends when its last is withdrawn, which is
*--hold* after the flood. A new vector, a narrower rule or another action in between is a change.
The end of the input is no end of an attack, and a watcher that is restarted starts a new one.

*--events* appends one line of JSON for each, and may be rotated at any time.

*event*
	*start*, *change* or *end*.

*attack*
	Its id, such as *20240620T174705Z-5d41402a*, the same from start to end.

*time*, *started*
	On the input's clock.

*ruleset*, *victim*, *vectors*
	The watcher's *--name*, what is attacked, and the names of all vectors so far.

*packets*, *bytes*, *peak_packets_per_second*, *peak_bits_per_second*
	What its rules have matched so far. For a log these are *requests* and
	*peak_requests_per_second*.

*rules*
	Those in force, as in the ruleset.

*report*
	With *--save-dir*, the path of its report.

*--notify* runs its command with *sh*(1) for each event, in order, with the line on standard
input. What it prints goes to standard error. A command is ended after 10 seconds, and one that
fails is not tried again. Up to 1,024 events wait for it; then the oldest are left out.

# EVIDENCE

*--save-dir* gets two files for each attack:

_ID_*.pcapng*, or _ID_*.log*
	The victim's packets from five seconds before, or the log's lines from 30 seconds before, to
	five seconds after the start and each change. *fpscan* finds the same rules in it. A packet keeps its first
	256 bytes. Input above 2 MiB a second, or less under a small *--save-size*, is thinned at
	random, which the capture records as a sampling rate. Flow records are not saved.

_ID_*.html*
	The report of the whole attack. It is written five seconds after each event, and then
	every minute.

One capture stops growing at 128 MiB or half of *--save-size*. To stay within that size, the
oldest attacks' files are deleted; no other file in the directory is. They hold what users sent,
so a directory that fpscan makes is closed to others.

# METRICS

*--metrics-out* replaces its file every second. Each metric has the label *ruleset*.

*fpscan_heartbeat_timestamp_seconds*
	When the watcher last looked at its input, even a silent one.

*fpscan_attacks_active*, *fpscan_attacks_total*, *fpscan_rules*
	Attacks going on, attacks begun, and rules in force.

*fpscan_packets_total*, *fpscan_bytes_total*
	All that arrived. For a log this is *fpscan_requests_total*.

*fpscan_matched_packets_total*, *fpscan_matched_bytes_total*
	What the rules in force matched; for a log, *fpscan_matched_requests_total*. What was
	dropped is *xdpgen_dropped_packets_total*, from *xdpgen status*.

*fpscan_users_served*
	Clients seen being served in ten seconds, up to 100,000: by *xdpgen sample*'s facts, or in
	a log by a status below 400. Under sampling it counts only those that were sampled.

_examples/prometheus-alerts.yml_ has alerts for a flood, for one that is not stopped or keeps users
out, and for a watcher that is down.

# SEE ALSO

*fpscan*(1), *xdpgen*(1), *xdpgen-challenge*(7)

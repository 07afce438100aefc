xdpgen-emit(1)

# NAME

xdpgen-emit - translate rulesets for tcpdump, clang, nftables, iptables, BGP and nginx

# SYNOPSIS

; generated: synopsis emit
*xdpgen emit pcap* [OPTIONS] [FILE...]++
*xdpgen emit c* [OPTIONS] [FILE...]++
*xdpgen emit nft* [OPTIONS] [FILE...]++
*xdpgen emit iptables* [OPTIONS] [FILE...]++
*xdpgen emit flowspec* [OPTIONS] [FILE...]++
*xdpgen emit nginx* [OPTIONS] [FILE...]
; end generated

# DESCRIPTION

Reads rulesets (*edgeutils-ruleset*(5)), keeps the last of each name, and prints
them for another filter. A rule that the target cannot express is refused by
name, with exit status 2 and no output; it is never widened. None of the guards
of *xdpgen load* applies, so give *--allow* for your own way in.

; generated: options emit
*--list NAME=FILE*
	Read the list $NAME; may be repeated.

*--allow EXPR*
	Traffic that no ruleset may drop; may be repeated.

*--allow-filter FILTER*
	As --allow, in tcpdump's syntax; may be repeated.
; end generated

# PCAP

A filter that shows the packets that the rules block or rate-limit; with no
rules, one that matches nothing. It is for looking, and differs from *xdpgen
load* where libpcap does:

- It sees no VLAN tags, because *vlan* moves every later offset. For tagged
  traffic, write *vlan and (*_FILTER_*)*.
- In IPv6 it sees ports and payload only straight after the fixed header, and
  the protocol also after a fragment header. *udp[]* is IPv4 only, and libpcap's
  optimiser miscompiles a walk over extension headers.
- Payload ends where the IP length says, so padding is not payload.
- A read past the snap length rejects the packet, whatever else would match.

If tcpdump says that the expression rejects all packets, no rule can match.

# C

A self-contained XDP program that needs no header files, and Linux 5.18 if a rule
reads payload. It has a counter per rule. A rate limit has 65,536 slots, shared
between CPUs without a lock; a collision or a race admits more, never less. It
cannot do *mitigation_timeout* or *protochain*. Rules are tested one after the
other, so for hundreds of them *xdpgen load* is much faster. The C for 4,096 rules
on addresses, ports and lengths loads; the verifier may refuse more. A rule with
thousands of separate values is refused.

# NFT AND IPTABLES

; generated: options emit nft
*-i, --interface IFACE*
	Filter only this interface (default all but the loopback).

*--family VERSION*
	Write rules for one IP version only. One of: 4, 6.
; end generated

*nft* prints the table *inet edgeutils*, which replaces itself in one step;
*nft delete table inet edgeutils* removes it. *iptables* prints a shell script
that replaces the *EDGEUTILS* chains of the raw table, for IPv4 and IPv6, and
jumps to them from PREROUTING once; *iptables -t raw -F EDGEUTILS*, and the same
with *ip6tables*, switches them off.

Both see packets after the kernel has merged TCP segments, and *iptables* after it
has joined fragments if connection tracking is loaded; *ip.len* is then that of
the whole. Neither takes a tcpdump filter, a negated test of payload bytes,
*mitigation_timeout*, or a rule that needs more than 4,096 lines. *iptables* also
lacks *tcp.payload*, and in IPv6 the fragment offset and all of the transport
header but ports, TCP flags and the ICMPv6 type. It counts a rate limit for each
IP version apart, and takes one of at most 1,000,000 packets a period.

# FLOWSPEC

; generated: options emit flowspec
*--syntax SYNTAX*
	Whose configuration to write (default bird). One of: bird, exabgp.

*--family VERSION*
	Write rules for one IP version only. One of: 4, 6.
; end generated

Routes that ask a router to discard the traffic (RFC 8955 and 8956). For BIRD,
include the file and export the tables *edgeutils_flow4* and *edgeutils_flow6* to
your upstream. For ExaBGP, put it inside a *neighbor* block.

Flowspec knows addresses, the protocol, ports, ICMP types and codes, TCP flags,
*ip.len*, and whether a packet is a first or a later fragment. Rate limits are
refused, as is a rule that needs more than 4,096 routes, and *log* rules are left
out. A rule without *ip.dst* gets a warning.

# NGINX

For HTTP rules. Include the file in the *http* block, and add to each *server*:

```
if ($edgeutils_block) { return 403; }
```

It takes *block* and *skip*; comparisons, *lower*, *upper*, *len*, *starts_with* and
*ends_with* on the host, method, version, URI, path, query, user agent, referrer,
cookie and X-Forwarded-For headers and *http.request.headers["*_name_*"][0]*; *has_key* on
*http.request.uri.args*; *ip.src*; and *ssl*. *log* rules are left out. The host is
in lower case. nginx runs *matches* on PCRE, which backtracks, so measure such
rules with *regexcost*(1).

A rate limit becomes a *limit_req* in the *http* block, which answers with
*limit_req_status*. Its rate is rounded up to whole requests a minute. nginx ignores it in a server or location that has a
*limit_req* of its own.

# EXAMPLES

See the packets that a flood's rules would drop:

```
fpscan flood.pcap > rules.json
tcpdump -nr flood.pcap "$(xdpgen emit pcap rules.json)"
```

Enforce them without XDP, and spare SSH:

```
xdpgen emit nft --allow 'tcp.dstport == 22' rules.json | nft -f -
```

# SEE ALSO

*xdpgen*(1), *edgeutils-rules*(7), *pcap-filter*(7), *nft*(8)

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

Translates rulesets for a filter other than XDP: to see what rules would drop, to
enforce them on a host without XDP, to hand them to routers upstream, or to block
HTTP requests in nginx.

See the packets that a flood's rules would drop:

```
fpscan flood.pcap > rules.json
tcpdump -nr flood.pcap "$(xdpgen emit pcap rules.json)"
```

Enforce them without XDP, and spare SSH:

```
xdpgen emit nft --allow 'tcp.dstport == 22' rules.json | nft -f -
```

It reads rulesets (*edgeutils-ruleset*(5)) and keeps the last of each name. A rule
that the target cannot express is refused by name, with exit status 2 and no
output; it is never widened. *fpscan --for* _TARGET_ finds only rules that the
target takes. No target can *challenge*, so such a rule is left out with a warning,
and its traffic passes. None of the guards of *xdpgen load* applies, so give
*--allow* for your own way in.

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
- It follows a DNS name for 4 labels: it finds a zone in names with up to 4 labels
  before it, and the type, class and length of names of up to 4 labels. Such a
  filter holds *protochain*, which keeps libpcap's optimiser off it, so on a live
  interface tcpdump warns that it filters outside the kernel.

If tcpdump says that the expression rejects all packets, no rule can match. Give
*tcpdump -O* for a long filter: the optimiser is slow on those, and gets a few of
them wrong. A filter of more than 4 MiB is refused.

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
the whole. Neither takes a tcpdump filter, a negated test of payload bytes, of
TCP options or of DNS, any test of a DNS question but for a whole name,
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
out. A rule without *ip.dst* gets a warning. A list of more than 200 ports or
ranges is spread over several routes, so that each fits in a BGP message.

# NGINX

For HTTP rules. Include the file in the *http* block, and add to each *server*,
before any *rewrite*:

```
if ($edgeutils_block) { return 403; }
```

It takes *block* and *skip*; comparisons, *lower*, *upper*, *len*, *starts_with* and
*ends_with* on the host, method, version, URI, path, query, user agent, referrer,
cookie and X-Forwarded-For headers and *http.request.headers["*_name_*"][0]*; *has_key* on
*http.request.uri.args*; *ip.src*; and *ssl*. *log* rules are left out. The host is
in lower case. Regexes are translated for PCRE, which backtracks, so measure such
rules with *regexcost*(1); one with *(?u)* is refused.

A rate limit becomes a *limit_req* in the *http* block, which answers with
*limit_req_status*. Its rate is rounded up to whole requests a minute. An unchanged
rule keeps its counts over a reload. nginx ignores it in a server or location that
has a *limit_req* of its own.

Tests of one field share a variable in nginx if *or* joins them, or if rules next to
one another differ only in them; other tests need one each. From about 150 variables
nginx warns of its *variables_hash*, and the rules still work. *xdpgen* then prints
the settings that silence it.

## Paths

*http.request.uri.path* is nginx's *$uri*, the path that it serves, so a rule on
_/admin_ also blocks _//admin_, _/%61dmin_ and _/x/../admin_. The *raw.* fields are
as the client sent them. Text that no normalised path holds, such as
_//xmlrpc.php_, never matches, and gets a warning.

*$uri* differs from the normalised path of *edgeutils-rules*(7) in these ways:

- Every escape is decoded. _/a%2Fb_ is _/a/b_ to nginx, and *len* and regexes see a
  space where other tools see _%20_. Write _%20_ in other tests as usual.
- A test that asks for the escape of a character that may also stand plain, such
  as _%2F_, or a regex with _%_, reads the path as it was sent, with a warning.
- A backslash stays a backslash, and with *merge_slashes off* slashes do not merge.

# SEE ALSO

*xdpgen*(1), *edgeutils-rules*(7), *pcap-filter*(7), *nft*(8)

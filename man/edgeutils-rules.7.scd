edgeutils-rules(7)

# NAME

edgeutils-rules - the language of rule expressions

# DESCRIPTION

A rule's expression says which packets or HTTP requests it applies to. You write
expressions in rulesets and after *--drop* and *--allow*, and *fpscan* writes them for
you. They are in Cloudflare's Rules language.
*rulecheck -e* _EXPR_ checks an expression.

```
ip.dst == 203.0.113.7 and ip.proto == "udp" and ip.len in {1200..1300}
udp.srcport == 123 and udp.payload[0:4] == 17:00:03:2a
tcp.flags & 0x12 == 0x02 and not ip.src in $office
lower(http.user_agent) contains "bot" and starts_with(http.request.uri.path, "/api/")
any(http.request.headers["accept"][*] == "application/json")
```

A comparison with something that the packet or request lacks is false, whatever
the operator: for UDP, *tcp.dstport != 22* is false and *not tcp.dstport == 22*
is true.

# OPERATORS

From the tightest to the loosest:

```
[0]  ["key"]  [*]  [offset:length]
&  bitwise_and
== eq   != ne   < lt   <= le   > gt   >= ge   in   contains
~ matches   wildcard   strict wildcard
! not
&& and
^^ xor
|| or
```

*in* takes a set, such as *{80 443 8000..8099}* or *{192.0.2.0/24 2001:db8::1}*,
or a named list. A prefix is allowed only there. *matches* takes RE2's syntax, or
else that of Rust's regex crate, which Cloudflare runs. It works on
bytes unless the pattern starts with *(?u)*. *wildcard* matches the whole text
and ignores letter case. *&* alone is true if any of the bits is set.

*[\*]* stands for each element of an array, and is allowed only in the first
argument of a function: *any* and *all* take the results, and any other function
runs once per element.

# VALUES

Integers are decimal or *0x* hexadecimal; a leading zero is refused. A string
knows the escapes *\\"*, *\\\\*, *\\x0a* and *\\012*; after *matches*, only *\\"*. A
raw string, *r"..."* or *r#"..."#*, knows none. Bytes are written *17:00:03:2a*.

# PACKET FIELDS

The names are Magic Firewall's and Wireshark's. *ip.\** covers IPv4 and IPv6.

```
ip.src  ip.dst  ip.version  ip.ttl
ip.proto          a number, or "tcp", "udp", "icmp", "icmpv6", "gre", "esp"...
ip.len            with the IP header, in IPv6 too
ip.hdr_len        in bytes; 40 in IPv6
ip.fragmented     true for every piece of a fragmented packet
ip.frag_offset    in units of 8 bytes
ip.id  ip.flags.df  ip.flags.mf  ip.opt.type         IPv4 only
tcp.srcport  tcp.dstport  tcp.hdr_len  tcp.window_size_value
tcp.seq_raw  tcp.ack_raw  tcp.flags
tcp.flags.fin  .syn  .reset  .push  .ack  .urg  .ecn  .cwr
udp.srcport  udp.dstport  udp.length
icmp.type  icmp.code  icmpv6.type  icmpv6.code
dns.id  dns.flags  dns.flags.response  .opcode  .rcode
dns.count.queries  dns.count.answers
dns.qry.name  dns.qry.name.len  dns.count.labels  dns.qry.class
dns.qry.type      a number, or "A", "AAAA", "TXT", "ANY"...
ip  tcp  udp  icmp  icmpv6  dns                      raw bytes
tcp.options  tcp.payload  udp.payload                raw bytes
```

A flag stands alone, or compares with 0 and 1. Raw bytes alone mean "is there".
They take a slice, as *[*_offset_*:*_length_*]*, *[*_first_*-*_last_*]* or
*[*_offset_*]*, and *bit_slice(udp, 64, 80)* reads up to 32 bits, here bits 64
to 79, as a number. Payload runs to the end of the frame, padding included.
*tcp.options* also compares whole, as in *tcp.options == 02:04:05:b4*.

A later fragment has no ports and no payload. Up to 4 VLAN tags and 6 IPv6
extension headers hide nothing from a rule. Frames that are not IP, and IPv6
neighbour discovery, match no rule.

Packet filters compare a field, a slice or a *bit_slice* with constants, and
refuse anything else by name. That includes *sip*, *cf.colo.\** and
*ip.\*.country*, which are valid but are not in the packet.

# DNS

DNS is a UDP packet from or to port 53 that holds a whole DNS header.
*dns.qry.\** and *dns.count.labels* describe its first question, and are missing if
the name is cut, compressed or longer than 255 bytes. The name has no final dot,
the root is "<Root>", and a dot inside a label reads as a zero byte.

Resolvers mix the letter case of the names that they ask for, so use *wildcard* or
*lower*. A packet filter can test for whole names, and for the last 64 characters
or fewer:

```
dns.qry.name wildcard "*.example.com" and not dns.flags.response
lower(dns.qry.name) in {"example.com" "www.example.com"}
ends_with(lower(dns.qry.name), ".example.com") and dns.qry.type == "ANY"
```

# HTTP FIELDS

*rulecheck* knows the names and types of Cloudflare's documented *http.\**,
*raw.http.\**, *cf.\**, *ip.src.\** and *ip.geoip.\** fields, and *ssl*. These can be
read from an access log that records them:

```
ip.src  ssl  http.host  http.user_agent  http.referer  http.x_forwarded_for
http.cookie  http.request.cookies  http.request.headers[.names|.values]
http.request.method  http.request.version  http.request.full_uri
http.request.uri  http.request.uri.path[.extension]  http.request.uri.query
http.request.uri.args[.names|.values]  http.request.timestamp.sec
http.response.code  ip.src.asnum  ip.src.country  cf.tls_version  cf.tls_cipher
cf.bot_management.score  cf.bot_management.ja3_hash  cf.bot_management.ja4
```

The path is normalised, as Cloudflare does it, in every field but the *raw.* ones:
backslashes become slashes, slashes merge, *.* and *..* are resolved, escapes of
letters, digits and *-.\_~* are decoded, other escapes get capital digits, and bytes
that a URL may not hold are escaped. *%2F* stays.

A header that was not sent is "" in its own field, and
missing from *http.request.headers*, whose keys are in lower case. The version of
HTTP/2 is "HTTP/2".

# FUNCTIONS

```
all  any  bit_slice  cidr  cidr6  coalesce  concat  decode_base64  encode_base64
ends_with  has_key  has_value  join  len  lookup_json_integer
lookup_json_string  lower  regex_replace  remove_bytes  remove_query_args  split
starts_with  substring  to_string  upper  url_decode  wildcard_replace
```

These are type-checked but not evaluated, so a replay reports their rules as
untested: *is_timed_hmac_valid_v0*, *is_jwt_present*, *is_jwt_valid*,
*normalize_url_path*, *sha256* and *uuidv4*.

# LISTS

*--list bad=*_FILE_ gives *$bad*. The file may be compressed. An entry is an
address, a prefix or a range, such as *192.0.2.0/24*, *192.0.2.0/255.255.255.0*,
*192.0.2.0 - 192.0.2.9* or *192.0.2.0 to 192.0.2.9*. The first entry decides where
all of them stand:

At the start of a line
	What follows is a note, so the lists of Spamhaus, FireHOL and DShield read
	as published.

After a label
	One on each line, as in *deny 192.0.2.1;*, *office,192.0.2.1* or
	*office:192.0.2.0-192.0.2.9*.

In a column under a header
	The only column that holds addresses, or else the one with a name such as
	*ip*, *address*, *cidr* or *src*. Columns named *first* and *last* (or *start*
	and *end*) make a range, and one named *mask* or *prefix length* makes a
	prefix.

Comments after *#*, *;*, *!* or *//*, lines of mere punctuation and up to four title
lines are ignored. Any other line is an error. So is a list with two readings:
two hosts on a line, an empty cell, or both *allow* and *deny*. An empty list is an
error too, since *not ip.src in $good* would then match everything.

A */24* that is cut short is a valid */2*. So a last line that has no line end, and
would mean something else with one more digit, is an error on a pipe and a
warning in a file.

A file that does not list addresses is a list of strings, or of numbers such as
*AS13335*.

# LIMITS

An expression may be 16 MiB long and nested 100 deep. A list has up to 2,000,000
lines.

# SEE ALSO

*edgeutils-ruleset*(5), *rulecheck-rulesets*(7), *xdpgen*(1)

bucketctl-table(5)

# NAME

bucketctl-table - bucketctl's forwarding table, its hash and its tunnel

# DESCRIPTION

A table is one JSON object, written on one line. This one has four buckets, and
s2 is draining from two of them:

```
{"format": 1, "id": "5f1d7c0a9b3e4d26", "generation": 2,
 "updated": "2025-01-01T00:08:00Z",
 "key": "000102030405060708090a0b0c0d0e0f", "drain_seconds": 300,
 "servers": [
  {"name": "s1", "address": "10.0.0.1", "weight": 1, "state": "active"},
  {"name": "s2", "address": "10.0.0.2", "weight": 1, "state": "draining"}],
 "buckets": 4,
 "current": [0, 0, 0, 0], "previous": [null, null, 1, 1],
 "changed": [0, 0, 1, 1],
 "times": ["1970-01-01T00:00:00Z", "2025-01-01T00:08:00Z"]}
```

Edits keep any other field of the table or of a server.

# FIELDS

*format*
	1, or 2 for a table with sites. A newer format is refused.

*id*, *generation*, *updated*
	The id is fixed by *init*. Each edit that changes something adds one to the
	generation and records its time.

*key*
	The hash key, as 16 bytes in hexadecimal. Whoever knows it can aim flows at
	one server, so keep the table private.

*drain_seconds*
	How long a second slot stays in use after its bucket moves.

*servers*
	Each has a unique *name* of up to 253 letters, digits, ".", "\_" and "-"; a
	unique *address*, all of one family; a *weight*; and a *state* of "active",
	"draining" or "failed". *trim*, 1 if absent, is the factor by which
	*balance* has corrected the weight. *recovery* is the part of its weight that
	*health* has given back: 0 on a server that it has failed, more while that
	server returns, and otherwise absent.

*buckets*
	The length of the next three arrays.

*current*, *previous*
	Each bucket's first and second slot, as indexes into *servers*. The current
	server must be active. The previous one is null, or another server that has
	not failed.

*changed*, *times*
	When each bucket last moved, as an index into *times*. Times have up to
	milliseconds, and 1970 means never.

*steps*
	What *balance* remembers, oldest first, if anything. A step has a *time*,
	and *servers*, which maps a name to its buckets and its load before the
	step and the buckets that it then gained.

Format 2 adds these fields, for *bucketctl-sites*(7):

*home*, and each server's *site*
	Names like those of servers. *home* is the site whose clients the table is
	for. The buckets of another site's servers are that site's loan.

*lending*
	Absent until something is lent. *expires* maps a site to the time at which
	its loan ends. *steps* is as above, with *sites* in the place of *servers*.
	*halt*, if lending is halted, has its *time* and *cause*.

# HASH

A flow is the client's address, the VIP, the client's port and the VIP's port, as
they lie in a packet, read as 3 or 9 little-endian 32-bit words w[1], w[2]...
Fragments have both ports zero. In 64-bit arithmetic:

```
k[i]   = XXH64(the key's 16 bytes, seed i)
sum    = k[0] + k[1] * w[1] + k[2] * w[2] + ...
hash   = ((sum ^ (sum >> 32)) * 0x9e3779b97f4a7c15) >> 32
bucket = (hash * buckets) >> 32
```

This is a universal hash, not a cryptographic one: flows chosen without
knowledge of the key or of other flows' servers spread evenly.

# TUNNEL

Servers exchange UDP to port 19523 with no checksum. The source port comes from
the hash. The payload is a GUE header, laid out for IPv4 as GitHub's GLB does,
and then the client's IP packet.

[[ *Bytes*
:[ *Field*
|  1
:  The header's length after its first four bytes, in 32-bit words
|  1
:  The inner protocol: 4 or 41
|  2
:  Flags: 0
|  2
:  Type: 0, or 1 if the first server's SYN cookie matched
|  1
:  The index of the next hop
|  1
:  The number of hops: 0 or 1
|  4 or 16
:  The hop's address, if there is one

TCP is sent to the current server with the previous one as its hop, and UDP the
other way round. A server that passes a packet on becomes its source and adds
one to the index. If the previous server has no socket for a TCP packet either,
it sends it back with index 2, and the current server takes it: that one may
have finished the handshake meanwhile, where the previous one could only reset.

# SEE ALSO

*bucketctl*(1)

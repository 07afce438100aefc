bucketctl-caches(1)

# NAME

bucketctl-caches - say what a cache design would save, and place the caches

# DESCRIPTION

Three commands of *bucketctl*(1) help to design the caches behind a balancer.
They need neither a table nor root, and read lists as that page describes.

*replay* says what your own traffic would cost the origin, under each design:

```
bucketctl replay access.log --ttl 1h
bucketctl replay access.log --ttl 1h --sites 6 --servers 8 \\
  --design per-server=10G --design sharded=10G --design sharded=10G,upper=1T
```

*ring* says which server nginx sends a key to, and what a change would move:

```
printf '10.0.0.%d:80\\n' 1 2 3 > old.txt
printf '10.0.0.%d:80\\n' 1 2 3 4 > new.txt
bucketctl ring old.txt /logo.png
bucketctl ring old.txt --change-to new.txt
```

*tier* picks the upper tier of each origin, by latency:

```
printf '1735689600 %s example.com %d\\n' ams 21 fra 9 lhr 30 > probes.log
bucketctl tier probes.log > tiers.json
bucketctl tier probes.log --previous tiers.json
```

# REPLAY

*replay* plays access logs through an edge of *--sites* sites, each with
*--servers* servers of *--workers* workers. A client always reaches the same site;
which server and worker get its request is random, but the same in every run.
Several logs are merged by time, so name rotated logs, or those of several
servers, in any order.

A *--design* is a list of layers, separated by commas. Each layer is a store with
a size, after "=", that is unbounded by default. When it is full, what was used
least recently goes. A design can also override any option from *--ttl* to
*--warm-for*, as in *sharded,ttl=5m,servers=20*. Without a layer it is *cache*.

A request meets the caches in this order:

[[ *Layer*
:[ *There is one cache of that many bytes*
|  *per-server*
:  on each server, for the requests that it gets
|  *sharded*
:  on each server, for the keys that its site's ring gives it
|  *regional*
:  for each of *--regions*, which share the sites evenly
|  *cache*, *upper*
:  for the whole edge
|  *reserve*
:  for the whole edge, as Cloudflare's Cache Reserve

An object expires in all tiers at once, *--ttl* after it left the origin. The
reserve takes objects only if that is 10 hours or more, and keeps each for 30
days after it was last asked for there.

Requests that pass all caches go to the origin of their host. With
*worker-pools* each worker keeps its own idle connections, as in nginx, and with
*shared-pool* a server's workers share them, as in Pingora. The size is the most
idle connections to one origin, like nginx's *keepalive*.

With *instances* each host's code runs on whichever server gets the request, and
with *ring-instances* on the one that the ring picks for the host. A request is
cold if no instance there is warm. The size is the most instances on a server.

```
bucketctl replay access.log --workers 16 --design worker-pools=32 --design shared-pool=512
bucketctl replay access.log --servers 50 --design instances --design ring-instances
```

The report has each tier's hit ratio among the requests that reach it, and the
requests and bytes at the origin. On a terminal a chart follows, of the origin's
load behind a single cache as that grows, with the first design's lifetimes.

JSON has a line for each design, with *design*, *requests*, *cacheable_requests*,
*objects*, *origin_requests*, *hit_ratio* and *tiers*, each with *name*, *requests*,
*hits* and *hit_ratio*. A log with sizes adds *bytes* and *origin_bytes*. Pools add
*new_connections* and *connection_reuse*, and instances *cold_requests* and
*cold_share*.

## What a log cannot tell

Which answers may be cached
	A log lacks Cache-Control, Set-Cookie and Vary. By default GET and HEAD
	with the status 200, 206, 301 to 304, 404 or 410 count, which flatters a
	site with personal pages. *--cacheable* replaces that rule by an expression
	of *edgeutils-ruleset*(5), and *--key* says what makes two objects differ:

```
bucketctl replay access.log --key '$uri' --cacheable 'http.request.method == "GET" and
  http.response.code in {200 304} and not starts_with(http.request.uri.path, "/account")'
```

How long they stay fresh
	Give *--ttl*. An expired object is fetched whole, where a real cache may only
	revalidate it.

How long the origin takes
	By default no time, so requests never overlap and reuse is at its best. Give
	*--origin-time* for the connections that a busy site opens to keep up.

How large an object is
	HEAD, 206 and 304 count as the size last logged for the whole object.

What happened before
	Every store starts empty, so a log should span many lifetimes. A log without
	hosts counts as one host.

; generated: options replay
*--design WORDS*
	Layers and settings, separated by commas (default one unbounded cache); may be repeated.

*--ttl DURATION*
	How long an object stays fresh (default for ever).

*--inactive DURATION*
	How long a cache keeps what nobody asks for (default for ever).

*--servers N|FILE*
	Each site's servers, as a number or as for ring (default 1).

*--sites N*
	Sites, among which clients are spread (default 1).

*--regions N*
	Groups of sites, each with a regional tier (default 1).

*--workers N*
	Worker processes on each server (default 1).

*--keepalive-timeout DURATION*
	How long an idle origin connection lasts (default 60s).

*--keepalive-requests N*
	The most requests on one origin connection (default 1000).

*--origin-time DURATION*
	How long a request occupies its connection (default 0s).

*--warm-for DURATION*
	How long an idle instance stays warm (default 5m).

*--cacheable EXPR*
	Which requests may be cached, in the rule language (default by method and status).

*--key TEMPLATE*
	The cache key (default $host$request\_uri).

*--log-format FORMAT*
	nginx's log\_format, if it is unusual.

*--format FORMAT*
	What to print. One of: text, json.
; end generated

# RING

Prints each key and its server, exactly as nginx's *hash* _KEY_ *consistent*
chooses. _SERVERS_ is a configuration with an *upstream* block, or lines of
_ADDRESS_ [weight=_N_] [down]; under a header, the columns address, port, weight
and state. Spell an address as nginx has it: "a" and "a:80"
hash differently. For an empty key, or one that meets more than 20 points of
down servers in a row, nginx does not hash and the answer is "(round-robin)".

*--change-to* reports the exact share of all keys that move, and with *--traffic*
or *--keys* the share of those requests. A request's key may use $request_uri,
$uri, $args, $query_string, $is_args, $host, $scheme, $request_method,
$remote_addr, $binary_remote_addr, and the $arg\_, $cookie\_ and $http\_
variables, if the log records them. *include* is not followed. A warning says
when nginx would not use the ring, as when *least_conn* follows *hash*.

In JSON a key's line has *key* and *server*. A report has *servers*, each with
*server* and *key_share*. Requests add their number, *requests*, and each server's
*request_share*. A change adds the shares *keys_moved* and *requests_moved*, and
each server's *key_share_after* and *request_share_after*.

; generated: options ring
*--upstream NAME*
	Which upstream block, if there are several.

*--keys FILE*
	Keys, one a line.

*--shares*
	Report each server's share.

*--change-to FILE*
	Report what moves on a change to these servers.

*--traffic FILE*
	Report on this access log's requests; may be repeated.

*--log-format FORMAT*
	nginx's log\_format, if it is unusual.

*--key TEMPLATE*
	A request's key (default the hash directive's, or $request\_uri).

*--format FORMAT*
	What to print. One of: text, json.
; end generated

# TIER

Picks, for each origin, the site with the lowest median latency and the
runner-up. Samples are lines of _TIME_ _SITE_ _ORIGIN_ _LATENCY_. A latency is a
duration, "timeout", or a number: milliseconds, unless its column's title ends in
"s" or "us". The window ends at the newest sample; one or two that are more than
a window ahead of all others are left out, with a warning.

A site keeps its place until another is faster by the margin. The places come
from *--previous*; without it, from choosing afresh on each hour of the input
after its first full window, for up to 30 days. An origin without samples keeps
its previous choice. The document is {"format": 1, "name": "tiers", "time",
"origins": {_ORIGIN_: {"primary", "primary_ms", "secondary", "secondary_ms"}}}.

; generated: options tier
*--previous FILE*
	The last choice, which wins near ties.

*--margin SHARE*
	How much faster a site must be to take a place (default 10%).

*--window DURATION*
	The span of the median (default 24h).

*--min-samples N*
	A site with fewer ranks after the others (default 3).

*--now TIME*
	The window's end (default the newest sample).

*--format FORMAT*
	What to print. One of: text, json.
; end generated

# LIMITS

- *replay* takes up to 1,000 each of sites, regions, servers and workers, and
  100,000 servers in all. It needs about 100 bytes for each object and as much for each
  copy that a cache holds, however long the log is. A line whose time is more than
  10 minutes out of order is played at the time of the line before it.
- A ring's weights add up to 100,000 at most.
- *tier* holds 16 bytes a sample in memory.

# SEE ALSO

*bucketctl*(1), *edgeutils-ruleset*(5), *edgeutils*(7)

edgeutils-logs(7)

# NAME

edgeutils-logs - the access logs that fpscan, rulecheck and cmsketch read

# DESCRIPTION

*fpscan*(1), *rulecheck --traffic* and *cmsketch --log-fields* read the same access
logs, and recognise them by content. Most need no option:

```
cmsketch top --log-fields ip.src,http.request.uri.path access.log
```

Behind a load balancer or a CDN, name its addresses, so that the client is taken
from X-Forwarded-For:

```
cmsketch top --log-fields ip.src --trusted-proxy 10.0.0.0/8 access.log
```

For a format of your own, give nginx's *log_format*:

```
cmsketch top --log-fields ip.src --log-format '$remote_addr - $remote_user [$time_local]' access.log
```

A log may be gzip, zstd or UTF-16, and may change its format from line to line.
Lines that fit no format are counted, and the first is shown. A log without any
request is an error.

# FORMATS

*nginx, Apache, Varnish, Traefik*
	The common and combined formats, also led by a virtual host or followed by
	more. A third quoted header is taken for X-Forwarded-For if it holds
	addresses.

*HAProxy*
	*option httplog* and *option httpslog*. Captured headers have no names in
	the log, so to use them give *--log-format*, with the headers in their
	place: *... {$http_host|$http_user_agent} "$request"*. Escapes such as *#22*
	then stay as they are.

*Envoy*
	The default text format, Istio's, and the JSON of Envoy Gateway, Istio and
	Contour.

*AWS*
	Application and Classic Load Balancers, and CloudFront's standard logs,
	with or without their header.

*W3C extended, as from IIS*
	By the latest *#Fields:* line. If the log lacks one, as from *tail*(1),
	give that line as *--log-format*.

*JSON*
	One object on each line, from Caddy, Traefik, Cloudflare Logpush or
	Google's load balancer, or from nginx with its variables' names or the
	usual stand-ins as keys. Split an array, as *gcloud logging read* prints,
	with *jq -c '.[]'*.

*--log-format* takes the string of a *log_format* or the whole directive. A
variable that says nothing about a request, such as *$skip*, passes over a value.
Whatever follows the format on a line is ignored. *$connection* and
*$connection_requests* tell *fpscan* of floods inside connections.

A time without a zone is taken as UTC. A rule on a field that the log does not
record cannot be tested on it, and *rulecheck* says so.

# WRAPPINGS

Each format is also read inside these, up to four deep:

- syslog, as in files, on the wire (RFC 3164 and 5424), and from *journalctl*
  with *-o short*, *short-iso*, *short-precise* or *short-full*;
- JSON whose *log*, *MESSAGE*, *message* or *textPayload* is the line, as from
  Docker's files, *journalctl -o json* and log shippers;
- Kubernetes' files under _/var/log/pods_, and *kubectl logs --prefix*;
- *docker compose logs*, and the times that *--timestamps* adds.

A long line that Docker or Kubernetes has split is joined, up to 1 MiB. The time
of a request is that of the inner line. Cut any other prefix off first.

# THE CLIENT

*ip.src* is the address that the server logged as the client's. Behind a proxy
that is the proxy's, unless the server itself replaces it, as nginx does with
*set_real_ip_from*.

With *--trusted-proxy PREFIX*, a request that came from one of those addresses
belongs to the last hop in X-Forwarded-For that is not itself trusted. Hops to the
left of that one are ignored, since a client can write anything there. Name every
proxy on the way; repeat the option, or put commas between the prefixes. Without
the header, the request is the proxy's own.

Some logs have the list in place of the client, as in *client, proxy - - [...*,
and Envoy's default format has nothing else. With *--trusted-proxy* the list is
read in the same way. Without it, the client is the one public address in the
list, or the first if all are private. A list with several public addresses does
not show which is the client.

A request whose client is unknown, or is logged as a host name, matches no rule on
*ip.src*, and gets a warning. If proxies hide the client of most requests, *fpscan*
and *rulecheck* fail with status 2.

*Packets do not carry an address that a proxy passed on.* Enforce a rule on such
an address in the proxy or the web server, not with *xdpgen load*.

# THE PATH

As at Cloudflare, *http.request.uri.path* is normalised before a rule sees it:
backslashes become slashes, runs of slashes merge, escapes of letters, digits and
*-.\_~* are decoded, other escapes get capital digits, bytes that a URL may not hold
are escaped, and *.* and *..* are resolved. So _//admin_, _/%61dmin_ and
_/x/../admin_ are all _/admin_, while *%2F* stays. The same goes for the path within
*http.request.uri* and *http.request.full_uri*. The query, and every *raw.* field,
is as the client sent it.

# SEE ALSO

*fpscan*(1), *rulecheck*(1), *cmsketch*(1), *edgeutils-rules*(7)

rulecheck-probe(1)

# NAME

rulecheck-probe - find the rare request shapes that hang or break a handler

# SYNOPSIS

*rulecheck --probe* _CMD_ [*--traffic* _LOG_] [*--cookie* _NAME=VALID_] [*--send-header* _HEADER_] [*--timeout* _DURATION_]

# DESCRIPTION

A staged rollout misses a fault that needs one unusual request.
*rulecheck --probe* varies the shape of sample requests, gives each to _CMD_ as raw HTTP/1.1
on standard input, one at a time, and reports the smallest request of each shape
that overruns the time or fails. It opens no socket itself: _CMD_, run by
_/bin/sh_, is a handler script or a client of your own staging server.

```
rulecheck --probe 'luajit handler.lua' --cookie pass=good
rulecheck --probe 'socat -t 60 - TCP:127.0.0.1:8080,shut-none' --traffic access.log
```

*Do not probe production.* A time-out ends _CMD_ and its process group, but not
the server behind it, where each request that loops may keep a worker busy until
a restart. A client must wait for the response, for longer than *--timeout*.

The options are listed in *rulecheck*(1). *--format* and *--strict* apply.

# SAMPLES

The first sample is *GET /*. *--traffic* adds one request of each of a log's 10
commonest kinds, a kind being the host, the path's first segment and the names of
the parameters and cookies. Only GET and HEAD requests that succeeded are taken,
with the headers and cookies that the log has; these may appear in the report.

Every sample gets the *--cookie* and *--send-header* values. Its cookies count as
valid. Logs seldom have any, and a fault that needs a valid cookie is found only
if you give one.

# SHAPES

Each shape changes one thing, in up to 8 cookies, 8 parameters and 8 headers of a
sample. The first two samples also get ten common headers.

cookies
	Invalid, altered in one character, empty, quoted, missing, repeated, long,
	among stray separators; a valid and an invalid one in either order, in one
	header and in two.

parameters
	Empty, without *=*, repeated with the same and another value, long, with a
	cut escape, among stray separators.

headers
	Empty, repeated with the same and another value, long; Host twice.

whole request
	120 cookies, parameters or headers; a long path.

Long is 7,000 bytes. There are no bodies, no other methods and no malformed
framing. The same input and answers give the same requests.

# FINDINGS

*probe-timeout*
	_CMD_ ran longer than *--timeout*.

*probe-failure*
	It exited with a status other than 0, printed a 5xx response other than 501
	and 505, or printed no response though it does for other requests. A 4xx
	response is an answer.

*probe-no-answer*
	A plain request, which is sent after each failure and at the end, went
	unanswered three times. Probing stops there, and the last shape is reported
	as far as it was reduced.

*probe-unrepeated* (warning)
	A request failed once and not again, as on a busy machine.

*probe-incomplete* (warning)
	*--max-requests* or *--max-overruns* was reached.

A finding's hint is a command that sends its request again. Shapes like one that
was found are skipped and counted, so probe again after a repair.

# EXIT STATUS

0 if no shape failed, 1 if one did, and 2 if the plain request was never answered
or the options or the log are unusable.

# SEE ALSO

*rulecheck*(1)

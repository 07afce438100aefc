edgeutils-ruleset(5)

# NAME

edgeutils-ruleset - rules for packets and HTTP requests, as a document

# DESCRIPTION

*fpscan*(1) and *cmsketch*(1) write rulesets, *rulecheck*(1) checks them, and
*xdpgen*(1) enforces them. The shape is that of Cloudflare's Rulesets API, whose
replies are read as they are. A ruleset is JSON; in a regular file it may also be
TOML or YAML. *edgeutils*(7) says how documents travel through pipes.

```
{"name": "edge", "rules": [
  {"id": "office", "action": "skip", "expression": "ip.src in {192.0.2.0/24}"},
  {"id": "ntp", "action": "block", "expression": "udp.srcport == 123"},
  {"id": "web", "action": "challenge", "expression": "tcp.dstport == 443"},
  {"id": "syn", "action": "block", "expression": "tcp.flags == 0x02",
   "ratelimit": {"characteristics": ["ip.src"], "period": 1,
                 "requests_per_period": 1000}}]}
```

Rules run in order. With several rulesets, traffic given to *--allow* passes
first; then each ruleset runs, by name, and a block in any of them drops. So a
skip in one cannot switch off another.

# THE RULESET

*rules*
	Required; up to 100,000. No rules is spelled *{"rules":[]}*.

*name*
	A ruleset replaces the one before it of the same name. The default is
	*default*. Names that start with *@* are reserved.

*lists*
	Named lists that travel with the ruleset: *{"bad": ["192.0.2.0/24"]}*.
	Each entry is taken as it is written. *--list* overrides them.

*id*, *phase*
	As in Cloudflare's API; only *rulecheck* uses them.

*format*
	1, which is the default. A newer format is refused.

Other keys are ignored.

# A RULE

*action*
	*block* drops, *skip* ends this ruleset, and *log* counts and goes on.
	*challenge* makes senders of packets prove themselves; see
	*xdpgen-challenge*(7). *rulecheck* also knows Cloudflare's other actions.

*expression*
	Which traffic, in the language of *edgeutils-rules*(7).

*filter*
	In place of *expression*: which packets, as in *pcap-filter*(7).

*id*
	Unique in the ruleset. The default is the rule's *ref*, or else *rule-*_N_
	by its place.

*enabled*
	*false* turns the rule off.

*ratelimit*
	The action applies only to traffic above *requests_per_period* in *period*
	seconds (1 to 604,800). There is one count for each value of the
	*characteristics*, which are fields or calls such as
	*cidr(ip.src, 24, 48)*, or one in all if there are none; *cf.colo.id* is
	ignored. With *mitigation_timeout*, the action goes on applying for that
	many seconds. *counting_expression* counts other requests than the rule
	acts on. An enforcer refuses an option that it lacks, and always
	*requests_to_origin* and a *mitigation_expression* unlike the rule's own.
	An empty *ratelimit* is refused too, since it would leave a plain block.

*description*, *evidence*, *action_parameters*, *logging*, *ref*, *version*, *last_updated*, *categories*
	Also allowed. An enforcer refuses any other key, since a misspelt
	*ratelimit* would turn a limit into a plain block. That includes Cloudflare's
	*exposed_credential_check*, which only *rulecheck* accepts.

# SEE ALSO

*edgeutils-rules*(7), *rulecheck-rulesets*(7), *edgeutils*(7)

rulecheck-rulesets(7)

# NAME

rulecheck-rulesets - check firewall rules, and replay traffic through them

# DESCRIPTION

*rulecheck*(1) finds the firewall rule that would be refused, would never match or
would block your users, before it is deployed. Check one expression; see what a
ruleset, or a change to it, does to real traffic; or test it with written requests:

```
rulecheck -e 'http.host eq "example.com" and not ssl'
rulecheck waf.json --traffic access.log --max-blocked 0.1%
rulecheck waf.json --previous live.json --traffic access.log
rulecheck waf.json --tests requests.yaml
```

It knows a ruleset (*edgeutils-ruleset*(5)) by its shape, bare or in the *result* of
a reply from Cloudflare's API, and in Terraform.

The language keeps growing, so an unknown name is only a warning, and a *$list*
that *--list* does not give is taken to exist. *--strict* makes warnings fail.

# TERRAFORM

Each *cloudflare\_ruleset* of provider 4 or 5 is checked and replayed like any other
ruleset, from a _.tf_ file or from the output of *terraform show -json*. In other
*cloudflare\_\** resources the expressions are checked. A _.tf_ file that has no word
of Cloudflare is not parsed.

Nothing is evaluated, so a _.tf_ file gives only its literals. A rule that depends on
a variable, a function or a *dynamic* block is checked as far as it is literal, and
is *untested* in a replay. One line says how many expressions could not be read; a
plan has their values. All the rulesets of a run are replayed together, whatever
their zones.

# ERRORS

*expression-syntax*, *expression-type*, *invalid-regex*, *filter-syntax*
	The expression or filter is faulty, or mixes packet and HTTP fields.

*invalid-ruleset*, *duplicate-rule-id*
	A part is missing, has the wrong type, or is there twice.

*action-option*
	An option does not fit the action, such as *logging* on a block rule.

*rule-limit*
	More than Cloudflare's 4,096 characters or 64 regexes in a rule. Rules with
	*evidence*, which detectors write for *xdpgen*, are exempt.

*blocks-everything*
	A block rule always matches, and no skip rule comes before it. For a
	challenge this is a warning.

*never-matches*
	No request or packet can satisfy the expression.

*missing-target*, *execute-cycle*
	An *execute* or *skip* names a ruleset or rule that is in none of the files
	given, or rulesets execute each other. Cloudflare's own rulesets are
	external: those with a well-known id, and any 32-digit id in a managed phase.

*max-blocked*, *test-failed*
	See below.

# WARNINGS

*unknown-field*, *unknown-function*, *unknown-action*, *unknown-key*
	With the nearest known name. A key that is close to a known one is an error,
	and in Terraform so is such an action.

*cloudflare-regex*
	Cloudflare runs Rust's regex crate. That refuses some patterns that RE2 takes,
	such as *${jndi:*, *\\Q*...*\\E* and *[\\w-.]*, and reads others in another way, such
	as *\\<* and *[a&&b]*. A replay gives them RE2's meaning. Rules with *evidence*
	are exempt.

*cloudflare-api*
	Cloudflare has no such phase, or refuses a field of the response in that
	phase, or refuses the rate limit: for its phase, its period, its timeout, or
	its characteristics. A ruleset without a phase is taken to be for *xdpgen*,
	unless the limit names *cf.colo.id*. Your plan may allow less than is checked.

*unreachable-path*
	The path is normalised before rules see it, so it never holds this literal,
	such as _//xmlrpc.php_. The *raw.\** fields have it as it was sent.

*shadowed-rule*
	One earlier rule takes all that this one matches.

*disabled-execute*
	The rule is in, or skips, a ruleset that only a disabled rule executes.

*first-use*
	With *--previous*: an action, an option or a disabled kind of rule that this
	ruleset has not had. It may reach code that has never run, so stage it.

*untested-rule*
	The traffic or the tests lack something that the rule reads, or it has an
	option that only Cloudflare can apply. It is an error if a rule cannot be
	read at all, since nothing is run then.

*blocks-everything*, *never-matches* and *shadowed-rule* are proofs, so they are
never wrong, but they can miss a case: reasoning stops after 5,000 steps for a
question and 3,000,000 for a ruleset, which is about 500 rules.

# REPLAY

*--traffic* takes an access log (*edgeutils-logs*(7)) or, for packet rules, a capture.
Malformed lines are counted, and the first is shown. For rotated logs, repeat
*--traffic*: each file runs on its own clock, so their order does not matter.

For each enabled rule the report gives its matches, whether or not an earlier rule
took them; their share; how often it acted; the median cost of evaluating it; and
*--samples* lines. A rule that needs what the log lacks is *untested*, and is left
out.

Challenges are counted apart from blocks, and *--max-blocked* leaves them out. A
capture cannot show which senders would prove themselves, so a packet rule that
challenges draws the note *challenge-unknown*. Such a packet goes on to the later
rules, and counts as blocked if one of them blocks it.

Rulesets run by phase and then by name, except those that another executes. *skip*
honours *ruleset*, *rulesets*, *rules*, *phase* and *phases*. Rewrites and the
overrides of *execute* are not applied. Rate limits run on the log's clock, as an
exact sliding window in which a limited request does not count; a log that is out
of order draws a warning. A ruleset sees a request once, however often it is
executed, and *execute* may nest 1,000 deep.

*--max-blocked* fails if the rules block a larger share. With *--previous*, the
report lists the requests whose verdict changes: 20 as text, 10,000 as JSON.
*--format json* prints lines with a _type_; a line without one is a finding.

*rule*
	_ruleset_, _id_ and _action_; then _matches_, _share_, _acted_, _cost_ns_ and
	_samples_ (each with _file_, _line_ and _text_), or else _untested_, which
	says what it needs.

*change*
	_file_, _line_, _text_, the verdicts _before_ and _after_, and the _ruleset_
	and _id_ of the rule that decides, or that used to.

*summary*
	_unit_ (*request* or *packet*), _total_, _passed_, _blocked_, _challenged_,
	_responded_, _malformed_ and, with *--previous*, _changed_.

Under *--pass* there is no report. Under *--each* the traffic and the tests are
read once at the start, to find a fault in them early, and again for each
document; *execute* and *skip* targets are not checked. This vets a live detector's rules:

```
fpscan --watch -i eth0 |
  rulecheck --pass --each --traffic ordinary.pcap --max-blocked 0.1% |
  xdpgen load eth0
```

# TESTS

*--tests* takes a list of requests in YAML, JSON or JSON Lines, or under the key
*tests* in those or TOML:

```
- name: strangers cannot reach the admin pages
  url: https://example.com/admin?page=1
  method: POST
  ip: 198.51.100.7
  headers: {user-agent: curl/8, cookie: a=1}
  fields: {cf.bot_management.score: 3}
  expect: block
  rule: admin
```

*url* and *expect* (*pass*, *block*, *challenge* or *respond*) are required. The
defaults are GET, _https://example.com_ and 192.0.2.1. *fields* states what a
request does not show, and a rule that needs a field that is not stated is left
out of that test. *rule* is the id that must decide. *repeat* sends the request
that many times at once and judges the last, to reach a rate limit.

# SEE ALSO

*rulecheck*(1), *edgeutils-rules*(7), *edgeutils-ruleset*(5)

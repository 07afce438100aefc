regexcost(1)

# NAME

regexcost - prove what a regular expression costs on PCRE2

# SYNOPSIS

; generated: synopsis
*regexcost* [OPTIONS] [FILE|DIR...]
; end generated

# DESCRIPTION

*regexcost* says how the cost of each pattern grows with the length of the
input, and fails if it grows too fast. It finds the ambiguous parts of the
pattern's automaton, builds inputs from them, and runs those on PCRE2. Cost is
counted in steps and not in time, so a busy machine gives the same verdict.

Try a pattern before you ship it, or check every pattern that a server runs:

```
regexcost -e '^\\w+$' -e '\\s+$'
regexcost /etc/nginx
```

Gate a project that already has slow patterns, so that only new ones fail:

```
printf '%s\\n' 'union.*select.*from' >rules.regex
regexcost --known known.json --update-known rules.regex
regexcost --known known.json rules.regex
```

A finding underlines the guilty repeats. It gives the witness, a chart of its
cost beside RE2's, a command that reproduces it with *pcre2test*(1), and a fix
if a plain one measures better.

# OPTIONS

; generated: options
*-e, --pattern PATTERN*
	Check this pattern; may be repeated.

*--flags LETTERS*
	Flags for patterns that have none of their own, from imsxnuDUJA.

*--path PATH*
	Where the patterns are in JSON, YAML or TOML; may be repeated.

*--type TYPE*
	What the files hold, if their names and content do not show it. One of: lines, jsonl, modsecurity, nginx, fail2ban, terraform, json, yaml, toml.

*--modsecurity VERSION*
	What runs the ModSecurity rules (default 3 if nginx loads them, else 2). One of: 2, 3.

*--max GROWTH*
	The worst growth that passes: linear, n^2 (default), n^3 and so on, or exp.

*--max-steps N*
	Also fail a pattern that costs more steps than this at --length.

*--require-re2*
	Fail what RE2 refuses; growth then only warns, unless --max is given.

*--known FILE*
	Accept the findings recorded in this file.

*--update-known*
	Rewrite the --known file with this run's findings.

*--length SIZE*
	The input length at which to give the cost (default 8K).

*--engine ENGINE*
	Judge every pattern on this engine (default re2 for rulesets, else pcre2). One of: pcre2, re2.

*--no-optimize*
	Measure plain backtracking, without PCRE2's optimisations.

*--corpus FILE*
	Rank the patterns by their cost on these lines.

*--format FORMAT*
	What to print. One of: text, json, sarif, github.

*-j, --jobs N*
	Patterns to check at once (default one for each core).
; end generated

# VERDICTS

*linear*
	The automaton allows nothing worse, or none of the inputs built from its
	ambiguous parts, nor up to 1,000 random ones, was slow on PCRE2. JSON's
	_proven_ says which; without a proof, a slow input may yet exist. Bounded
	repeats are linear, however large; above 100 steps a byte they draw a note.

*n^2*, *n^3*, ..., *exp*
	The witness grew so when it was run. This is a lower bound: a worse input may
	exist. A square often comes only from the search restarting at each position,
	and the finding says so. Growth too steep to tell from exponential is *exp*.
	Bounded repeats that are still cubic or worse at the longest input that can be
	run, as in *(a|a){40}*, are reported as measured.

*unknown*
	No slow input was found, but the analysis gave up, for the reason shown.

A step is one item of the pattern that PCRE2's interpreter tries (an automatic
callout), or one character that a repeat or a backreference reads between two
items. A hundred million take roughly a second. In a chart, *~* marks a figure
projected from shorter runs, the bars are on a log scale, and RE2's column is
the bytes that it reads.

The findings are:

[[ *superlinear*
:[ An error above *--max*, and otherwise a warning.
|  *unknown-growth*
:  An error, unless *--max exp*.
|  *invalid-pattern*
:  The engine refuses the pattern.
|  *too-many-steps*
:  Over *--max-steps*, or unknown.
|  *not-re2*
:  RE2 refuses it, under *--require-re2*.
|  *large-program*
:  A warning: over 10,000 instructions on RE2.
|  *costly*
:  A note: linear, but over 100 steps a byte.
|  *macro*
:  A note: a ModSecurity macro was taken as text.
|  *delimiters*
:  A warning: */^a$/i* was judged with its slashes.
|  *missing-include*
:  A warning: an included file, or a fail2ban variable, is not there.
|  *syntax*
:  Part of a file could not be read, or a rule has no expression.

A fix is a possessive repeat or a lookbehind, which must match the same as the
original on sample texts, or an anchor or a bound, which change what matches.
Each is analysed afresh. Test a fix before you ship it.

# INPUTS

A file's type comes from its name, then its content; *--type* overrides both. A
named file that shows no type is a list of lines, except that a script, a _.conf_
and another program's configuration are refused.

*lines*
	A pattern on each line that is not blank. Spaces count, and there are no
	comments.

*jsonl*
	Objects with _pattern_, and optionally _id_ and _flags_. An array of them in
	JSON or YAML does as well.

*modsecurity*
	The *@rx* operators of *SecRule*, named or implied. The id is the rule's, and
	_ID_*.chain1* and so on for the links of a chain. Version 2 compiles them with
	the flags _sD_, and Apache makes two backslashes one (unless that leaves the
	pattern invalid). Version 3 uses _ms_, under which ^ matches after each newline
	and many patterns cost more. All rules of a run are judged for version 3 if
	any of its nginx files has a *modsecurity* directive, or a rule has *@rxGlobal*.
	For rule files alone, give *--modsecurity 3*.
	Patterns that select variables, as in *ARGS:/^id/*, are not read.

*nginx*
	*location*, *if*, *rewrite*, *map*, *server_name*, *valid_referers*,
	*gzip_disable*, *fastcgi_split_path_info*, *proxy_redirect* and
	*proxy_cookie_*\*, and the rules of *modsecurity_rules*.

*fail2ban*
	Each line of _failregex_, _ignoreregex_ and _prefregex_ in a filter or a jail,
	after its includes and its _.local_ file are read, and its variables and tags
	such as *<HOST>* are replaced. fail2ban runs them on Python's _re_, which
	backtracks much as PCRE2 does under *--no-optimize*, so that is what is
	measured. A filter is judged with its own defaults: to check another _mode_, set
	it in the filter's _.local_ file. A possessive fix needs Python 3.11.

*json*, *yaml*, *toml*
	With *--path*, the strings, or lists of strings, at that dotted path, where
	\* is each item and \*\* is any depth, as in _\*\*.regex_. Without it:

	- The patterns in the expressions of rulesets (*edgeutils-ruleset*(5)), also in
	  the output of *terraform show -json*. Cloudflare runs those on a linear
	  engine, so they are judged by whether it takes them, and cost their length
	  times the size of RE2's program. A rule's second pattern has the id _ID_*.2*.
	- The nginx and ModSecurity snippets of an ingress controller, in annotations,
	  its ConfigMap or a chart's values, and the paths of an Ingress that has
	  _use-regex_ or _rewrite-target_. A snippet's includes are not followed.

*terraform*
	The literal expressions of the Cloudflare resources in a _.tf_ file, judged as a
	ruleset's are. One line says how many expressions are computed, and so unread.

In a directory, *regexcost* reads lists named _.regex_ or _.patterns_, JSON
Lines with patterns, rulesets, manifests, Terraform, and the ModSecurity, nginx and
fail2ban files among _.conf_, _.nginx_, files without an extension and those in
_sites-_\*. It leaves out scripts and what git ignores. One line counts the
templates that it could not parse.

edgeutils 1.0 did not read fail2ban, ingress or Terraform files. So that its
gates still pass, findings in those are only warnings in a directory that has
any of the other kinds too. To fail on them, name them or their own directory.

nginx's *include* and *modsecurity_rules_file*, and ModSecurity's *Include* and
*IncludeOptional*, are followed, and each file is read once. A relative path starts
from the nearest directory upward that has _nginx.conf_, _apache2.conf_ or
_httpd.conf_, or else from the file's own; ModSecurity's is tried beside the
including file first. From a directory operand, only includes that stay inside it
are followed, and from standard input none, so *nginx -T* can be piped in. Apache's
own patterns, as in *RewriteRule*, are not read.

The flags are *i* (ignore case), *m* (multiline), *s* (dot matches all), *x*
(extended), *n* (no automatic captures), *u* (UTF-8), *D* (dollar only at the
end), *U* (ungreedy), *J* (duplicate names) and *A* (anchored).

# JSON

*--format json* prints a line for every pattern, in input order. Faults in files,
and missing includes, go to standard error.

_id_, _pattern_, _flags_, _file_, _line_, _column_, _engine_
	Which pattern, and where its guilty part starts.

_stands_in_for_
	The engine that really runs it, if PCRE2 was measured in its place.

_growth_, _proven_, _reason_
	The verdict. An invalid pattern is *unknown*, with the engine's _reason_.
	Beside a superlinear verdict, _reason_ says why the search ended early.

_status_, _findings_
	*ok*, *known*, *warning* or *error*, and the ids of the findings.

_re2_, _re2_instructions_, _re2_reason_
	Whether RE2 takes it, and its size in instructions or why not.

_cost_
	_steps_ (at most 1e308) on an input of _bytes_; _measured_ is false for a
	projection.

_witness_
	_prefix_, then _pump_ many times, then _suffix_. Encode them as _encoding_ says
	to get the bytes. With _min_bytes_, PCRE2 turns down shorter inputs at once.

_staged_witness_
	Present when the growth needs several pumps, each repeated n times: _stages_
	of _prefix_ and _pump_, then _suffix_. _witness_ is then of a lower degree.

_guilty_, _restarts_
	The byte ranges of the guilty repeats, and whether restarting adds a factor.

_fix_
	_kind_, _pattern_, _growth_ and _cost_.

_corpus_
	_rank_, _steps_, _matches_, _worst_line_, _worst_steps_, and whether a limit
	_stopped_ the count.

# LIMITS

For each pattern: 256 KiB of text; an automaton of 100,000 positions and
2,000,000 transitions; 100 million operations to analyse it, and as many to
build inputs; 100 million PCRE2 steps in the search, of which 8 million after
n^3 is found, 20 million to describe the result, and 3 million for each of up to
seven fixes; 1.5 million for each round of random inputs; 64 MiB of PCRE2's heap; and 200 distinct classes and non-ASCII
characters in UTF mode. Past a limit the verdict is the worst found so far, or
*unknown*. A recursive pattern without a witness is *unknown*. A witness has at
most four pumps. A file may have 64 MiB, a fail2ban filter may expand to 1 MiB, and
*--length* may be 16M.

*--corpus* reads up to 256 MiB, and allows a pattern 10 million steps a line,
and 100 million plus 100 a byte in all. Patterns judged on RE2 are not ranked.

The syntax is that of PCRE2 10.42. Verdicts are for the installed PCRE2's
interpreter and for one search: its JIT is faster by a constant and has a few
shortcuts of its own, and a search for all matches can cost another factor of n.
PCRE2 stops checking for an unanchored pattern's required character in inputs of
5,000,000 bytes or more, and *linear* does not cover those. Other backtracking engines lack
PCRE2's optimisations: use *--no-optimize*.

# EXIT STATUS

0 if no finding is an error, 1 if one is, and 2 if *regexcost* could not run.
An empty file or *-e*, a named file of no known type, a document without patterns, a *--path* that matches nothing
and a directory without a file that it knows are 2, so that a gate does not pass
by checking nothing. An nginx, ModSecurity, fail2ban or Terraform file may have no patterns.

# SEE ALSO

*edgeutils-known*(5), *rulecheck*(1), *pcre2pattern*(3), *edgeutils*(7)

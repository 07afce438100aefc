edgeutils-known(5)

# NAME

edgeutils-known - the findings that a project has accepted

# DESCRIPTION

This file lets a project switch a checker on today and mend its old findings
later. *rulecheck*, *regexcost* and *pipesafe lint* write it under *--known* _FILE_
*--update-known*. A later run with *--known* _FILE_ passes the findings in it, and
reports only new ones. Commit it, so that a review shows each finding that is
added. It is sorted, with one record on a line.

```
{"format": 1, "known": [
  {"id":"-e","growth":"exp","findings":["superlinear"],"flags":"","pattern":"^(a+)+$"},
  {"tool":"rulecheck","findings":["duplicate-key"],"file":"site.yaml","text":"port: 80"}
]}
```

*--update-known* keeps just the findings of that run, so give it all of the
files. It changes nothing if one of them could not be read, and it leaves the
records of the other checkers alone, so all three can share a file. A run that
does not need some records says so. A _format_ newer than 1 is refused.

# RECORDS

_tool_
	The checker that the record is for (default *regexcost*).

_findings_
	The ids of the findings that are accepted.

## rulecheck and pipesafe

_file_, _text_
	The file, relative to this one, and the line that the finding points at,
	without its indentation. For a finding with no line, _text_ is its message.
	A finding stays known when its line moves within the file, and is new once
	the line is edited. An id is listed once for each time that it is accepted,
	so another copy of the line is new too.

## regexcost

_pattern_, _flags_
	What the record applies to. A pattern stays known when it moves or is copied,
	and is new once it is edited. A fault in a file is never accepted. A
	ModSecurity rule is recorded as version 2 compiles it, whichever runs it.

_growth_
	The worst growth that is accepted.

_id_
	The rule's id, or else its file. It is only for the reader.

# SEE ALSO

*rulecheck*(1), *regexcost*(1), *pipesafe*(1)

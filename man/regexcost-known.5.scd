regexcost-known(5)

# NAME

regexcost-known - the findings that a project has accepted

# DESCRIPTION

*regexcost --known* _FILE_ *--update-known* writes this file, and a later run
with *--known* _FILE_ passes the findings in it. Commit it, so that a review shows
each finding that is added. It is sorted, with one record on a line.

```
{"format": 1, "known": [
  {"id":"-e","growth":"exp","findings":["superlinear"],"flags":"","pattern":"^(a+)+$"}
]}
```

_pattern_, _flags_
	What the record applies to. A pattern stays known when it moves or is copied,
	and is new once it is edited.

_growth_
	The worst growth that is accepted.

_findings_
	The ids of the findings that are accepted. A fault in a file never is.

_id_
	The rule's id, or else its file. It is only for the reader.

*--update-known* keeps just the findings of that run, so give it all of the
files. A run that does not need some records says so. A _format_ newer than 1 is
refused.

# SEE ALSO

*regexcost*(1)

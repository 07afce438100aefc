rulecheck.toml(5)

# NAME

rulecheck.toml - which checks rulecheck applies to which files

# DESCRIPTION

The policy keeps a repository's checks beside its files, so that CI, a hook and a
person all run just *rulecheck .* This one applies the schemas that files name,
holds a generated list to what its reader can take, and lets one old fault stand:

```
format = 1
exclude = ["vendor/"]

[[check]]
find-schemas = true
previous-rev = false

[[check]]
files = ["features.json"]
previous-rev = true
max-items = { features = 200 }
unique = ["features.*.name"]

[[check]]
files = ["legacy.yaml"]
allow = ["duplicate-key"]
```

*rulecheck*(1) uses the first _rulecheck.toml_ that it finds from the working
directory upward. An unknown key is an error, and so is an empty policy.

*rulecheck --init* prints one to start from. For a directory it is short: it finds
schemas, compares no file, and allows the faults that are there today, except those
in rulesets. Test data, and kinds of file that are often empty, share one glob.
Each file that you name gets limits from its present shape, and is compared.

Globs and file names start at the policy's directory. Globs are as in
_.gitignore_, without *!*: *\** stays within a name, *\*\** spans directories, a
glob with no slash before its end matches at any depth, and a directory stands
for all below it. Wherever a list is taken, so is one string.

# TOP LEVEL

*format* = 1
	The version of this format, 1 if left out. A newer one is refused.

*exclude* = [_GLOB_...]
	Files that are never checked, even when named.

*schema-dir* = { "_URI_" = "_DIR_" }
	As *--schema-dir*.

*catalog* = [_FILE_...], *kubernetes-schemas* = [_DIR_...]
	As the options of these names.

# [[check]]

Every block that matches a file applies to it, and then the command line. Lists
add up. For a single setting, or a limit on the same path, the last one wins.

*files* = [_GLOB_...]
	Without this the block applies to every input, standard input included.
	*--stdin-name* gives standard input a name for globs to match.

	A directory walk takes a file of unknown extension if the block has a
	*type*, or if the glob names the file and does not end with *\**.

	When the policy's whole directory is checked, a glob that matches no file is
	the finding *unused-glob*, unless its block only allows, silences or
	switches a check off.

*allow* = [_ID_...]
	These findings are shown as notes, and do not fail.

*silence* = [_ID_...]
	These findings are not shown.

*previous-rev* = false
	*--previous-rev* leaves these files out. By default it compares every file.
	The revision differs from run to run, so it is given on the command line.

The other keys are the options of the same names. Put quotes around a path.

```
type = "yaml"
allow-empty = true
schema = ["FILE"]
find-schemas = true
assert-formats = true
require = ["PATH"]
min-items = { "PATH" = 1 }
max-items = { "PATH" = 200 }
unique = ["PATH"]
references = { "FROM" = "TO" }
value-format = { "PATH" = "prefix" }
max-change = "20%"
```

# SEE ALSO

*rulecheck*(1), *edgeutils*(7)

qsreplay(1)

# NAME

qsreplay - keep configuration as a replayable log, and roll it out in stages

# DESCRIPTION

*qsreplay* gets configuration to every server of a fleet, and remembers each change. Programs read
it from a local file, so they go on when the network does not. A change can go to a few servers
first, and is taken back if it harms them. *qsreplay-trust*(7) shows how to make sure that only you
can write.

Find what changed, and undo it:

```
export QSREPLAY_DB=store
qsreplay init
qsreplay put limits/rate 100
qsreplay put limits/rate 1 -m 'typo'
qsreplay log --since 15m
qsreplay diff 1
qsreplay rollback --to 1 -m 'too strict'
```

Make a replica in the cohort *canary*, and roll a value out to it first:

```
qsreplay export --follow | qsreplay apply --db edge --cohort canary &
qsreplay rollout limits/rate 200 --stages canary,all --soak 1s \\
    --ready 'qsreplay ready --db edge $QSREPLAY_SEQ' \\
    --health 'test $(qsreplay get --db edge limits/rate) -ge 50'
```

On each server of a fleet, keep a file and its service current, and enforce shared flood rules:

```
qsreplay follow --nats nats://hub:4222 --cohort canary &
qsreplay watch nginx/site --exec \\
    "pipesafe run -o /etc/nginx/conf.d/site.conf --then 'nginx -s reload'" &
qsreplay watch --values floods/ | xdpgen load eth0
```

_examples/qsreplay-fleet_ in the source runs a whole signed fleet on loopback, and
_examples/systemd_ has units for *serve* and *follow*.

# SYNOPSIS

; generated: synopsis
*qsreplay init* [OPTIONS]++
*qsreplay put* [OPTIONS] KEY [VALUE]++
*qsreplay del* [OPTIONS] KEY++
*qsreplay import* [OPTIONS] [FILE]++
*qsreplay sync* [OPTIONS] DIR PREFIX++
*qsreplay get* [OPTIONS] [KEY]++
*qsreplay list* [OPTIONS] [PREFIX]++
*qsreplay log* [OPTIONS] [KEY]++
*qsreplay diff* [OPTIONS] A [B] [PREFIX]++
*qsreplay rollback* [OPTIONS] [KEY]++
*qsreplay watch* [OPTIONS] [PREFIX]++
*qsreplay export* [OPTIONS]++
*qsreplay apply* [OPTIONS] [FILE]++
*qsreplay promote* [OPTIONS]++
*qsreplay override* [OPTIONS] KEY [VALUE]++
*qsreplay keygen* [OPTIONS]++
*qsreplay sign* [OPTIONS]++
*qsreplay grant* [OPTIONS] [NAME] [FILE]++
*qsreplay status* [OPTIONS] [OTHER]++
*qsreplay verify* [OPTIONS]++
*qsreplay compact* [OPTIONS]++
*qsreplay serve* [OPTIONS]++
*qsreplay follow* [OPTIONS]++
*qsreplay rollout* [OPTIONS] [KEY] [VALUE]++
*qsreplay ready* [OPTIONS] SEQ [KEY]++
*qsreplay protect* [OPTIONS] [PREFIX]
; end generated

# CONCEPTS

A *store* is a directory that holds a copy of a database of keys and values, with the log
of its changes. One copy, the *root*, takes writes and numbers each change with a *sequence*. The
others, *replicas*, replay its log through a pipe or NATS JetStream. Reads are local, need no
server, and never wait for a writer.

A write is durable when its command returns, and prints the store's new sequence. The log records
its time, author and message. Values carry a checksum and the log a running hash; a corrupt value
is reported, never served.

A read gives this copy's *override* of the key if there is one; otherwise a value that a rollout has
*staged* for this copy or its *cohort*, a named group of replicas; otherwise the key's ordinary
value.

; generated: options
*--db DIR*
	The store [$QSREPLAY\_DB].
; end generated

_SEQ|TIME_ is a sequence (*41*), the latest such time of day (*20:10*), a full time
(*2025-11-18T11:20:00+01:00*, *@1763464800*), an age (*15m*), or *now*. Times are UTC unless they
give a zone. History holds ordinary values only, not overrides or staged values.

# THE STORE

## init

Makes a root with a new, random id, and prints the id. With *--signing-key*, the first change in its
log records the key.

; generated: options init
*--signing-key FILE*
	Sign the log with the key in this file.
; end generated

## put

Stores _VALUE_, or every byte of standard input. An empty value is refused, and one of white space
alone gets a warning. With *--each*, the input is a stream of JSON
documents, one on each line. Each is stored as it arrives unless the key already holds it; a bad
one is reported, the next is read, and the exit status is 2.

For *--if-seq*, *get --format json* gives a key's sequence.

; generated: options put
*--allow-empty*
	Accept an empty value.

*--each*
	Store each changed document of a stream; a KEY that ends in / gains its name.

*--if-seq N*
	Refuse if the key has changed since sequence N; 0 if it must not exist.

*-m, --message TEXT*
	Why, for the record.

*--author NAME*
	Who (default user@host) [$QSREPLAY\_AUTHOR].

*--force[=GUARD]*
	Lift a guard; alone, lift all for one change. One of: protected, rollout.

*--nats URL*
	Write through NATS, not to --db.

*--fleet-name NAME*
	Tells apart fleets that share NATS (default 'default') [$QSREPLAY\_FLEET\_NAME].

*--js-domain NAME*
	The JetStream domain, across leaf nodes.

*--creds FILE*
	NATS credentials: a JWT and its seed [$NATS\_CREDS].

*--nkey KEY*
	A public NKey to log in with.

*--nkey-seed FILE*
	The seed of --nkey.

*--user NAME*
	A NATS user to log in as.

*--password-file FILE*
	The password of --user.

*--token-file FILE*
	A NATS token to log in with.

*--tls-ca FILE*
	Use TLS, and trust these authorities.

*--tls-cert FILE*
	Use TLS, with this client certificate.

*--tls-key FILE*
	The key of --tls-cert.

*--trust FILE*
	With --nats, take only answers that follow from this public key; may be repeated.

*--signing-key FILE*
	With --nats, sign the request with this key [$QSREPLAY\_SIGNING\_KEY].
; end generated

## del

Takes the options of *put* that are not about a value. A missing key is exit 1.

## get

Prints the value's exact bytes, or on a terminal with control characters escaped. JSON output has
*key*, *value* (*value_base64* if it is not UTF-8), *seq*, and *source* if the value is *staged* or
an *override*. With *--batch*, a missing key gets an empty line, or a null value, and the exit
status is 1; a value of several lines is folded if it is JSON, and otherwise escaped with a warning.
Keys that arrive together, up to 131,072, are read from one state of the store.

With *--nats*, the root answers *get*, *list*, *log* and *diff* from its own copy, so a CI job needs
no replica. *--batch* reads only a local copy.

; generated: options get
*--at SEQ|TIME*
	The value at that moment.

*--batch*
	Read keys from standard input, and answer each on a line.

*--cohort NAME*
	Read as that cohort does.

*--format FORMAT*
	What to print. One of: text, json.

*--nats URL*
	Ask the root through NATS, not --db.

*--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*
	As above.
; end generated

## list

Prints the keys that start with _PREFIX_, in the order of their bytes. JSON is as for *get*.

; generated: options list
*--values*
	Print the values instead.

*--cohort*, *--format*, *--nats*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*
	As above.
; end generated

## import

Reads JSON Lines of *key* and *value* (or *value_base64*), as *list --format json* writes them, and
stores them all in one transaction or none. A value that is not a string is stored as its JSON
text. Other members are ignored, and of two lines for one key the later wins. A JSON array is
refused, with the *jq* command that converts it.

; generated: options import
*--allow-empty*
	Accept empty values.

*--message*, *--author*, *--force*
	As above.
; end generated

## sync

Makes the keys under _PREFIX_ equal to the files under _DIR_, in one transaction that holds only
what differs. A file's key is _PREFIX_, a slash if that has none at its end, and its path below
_DIR_. Keys that have no file stay, unless *--prune* is given. In CI, show the diff on a pull
request, and store it after the merge:

```
qsreplay sync conf nginx/ --prune --dry-run
qsreplay sync conf nginx/ --prune -m 'release 12'
```

Every file counts, also hidden ones and those that git ignores, except _.git_. Modes and empty
directories are not stored. A symbolic link is read if it leads to a file within _DIR_, and is
otherwise an error. *--dry-run* prints what *diff* would, and exits 1 if the guard *empty* or
*prune* would refuse; it needs no right to write.

; generated: options sync
*--prune*
	Delete the keys under the prefix that have no file.

*--dry-run*
	Print the diff, and change nothing.

*--force[=GUARD]*
	Lift a guard; alone, lift all for one change. One of: protected, rollout, empty, prune.

*--format*, *--message*, *--author*, *--nats*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*, *--signing-key*
	As above.
; end generated

# HISTORY

## log

Prints each change's sequence, time, author, command, key and effect. *[forced]* marks a write past
a guard. *[flip-flop]* marks a key that returns to one of its last four values for the second time
in six changes, which is how a half-broken generator looks; rollbacks do not count.

JSON has *seq*, *time*, *author*, *message*, *command*, *key*, *change*, *forced* and *flip_flop*.
*change* is *set*, *deleted*, *staged*, *unstaged*, *shown* (with *cohorts*), *ended*, *failed*,
*cleared*, *protected* or *unprotected*; or, in a signed log, *signer*, *sealed*, *granted* or
*revoked*, which have an empty *key* and add *name*, *public_key* and *rights*. A value adds *bytes*
and *digest*, and with *--values* *value* or *value_base64*.

; generated: options log
*--since SEQ|TIME*
	Start here.

*--until SEQ|TIME*
	End here.

*-n, --last N*
	Only the last N.

*--values*
	With --format json, include the values.

*--format*, *--nats*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*
	As above.
; end generated

## diff

Prints a unified diff of each key that differs between _A_ and _B_. JSON has *key*, *before* and
*after*, each null or with *seq* and *value* (or *value_base64*).

; generated: options diff
*--exit-code*
	Exit 1 if anything differs.

*--format*, *--nats*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*
	As above.
; end generated

## rollback

Appends the changes that put _KEY_, the keys below _KEY_/, or every key back as it was. History is
never rewritten, so a rollback can be rolled back. It passes *protect*, and cancels a rollout of
_KEY_; for several keys, any rollout that began after that moment or whose key it changes. It
refuses a value whose last rollout failed, and a key that has not existed since that moment.
*diff now* _MOMENT_ shows what it would do.

So that a slip of zone cannot undo a day, a time of day more than nine hours ago needs its date. If
a wrong clock has dated the log in the future, only a sequence can name a moment.

; generated: options rollback
*--to SEQ|TIME*
	The moment to go back to (required).

*--force[=GUARD]*
	Lift a guard; alone, lift all for one change. One of: failed-value.

*--message*, *--author*, *--nats*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*, *--signing-key*
	As above.
; end generated

## compact

Trims this copy's history; the data and the hash stay the same. The file reuses the space but does
not shrink. A replica that is further behind gets a snapshot in place of the missing log.

; generated: options compact
*--older-than DURATION*
	How much history to keep (required).
; end generated

# WATCHING

## watch

Prints the current values and then each change: sequence, *put* or *del*, key and escaped value,
separated by tabs. JSON is as for *get*, with a null value for a deletion.
*--values* prints each value on a line, folding JSON of several lines into one;
it cannot pass on a deletion, so put an empty ruleset instead. If the store does not exist yet,
*watch* waits for it. Documents that share a *name* replace each other in *xdpgen*(1), so give each
server its own *fpscan --name*.

*--exec* runs _CMD_ with *sh -c* for the current value and each new one, one at a time, with
*$QSREPLAY_KEY* and *$QSREPLAY_SEQ* set. A value that has been rolled back before its turn is
skipped. A failure is reported and not retried. The result is recorded in this copy, where *status*
shows it and rollouts wait for it. A watcher that has stopped or died holds up the rollouts of its
key until another starts, or until *--forget*. Rollouts know nothing of a plain *watch* in a pipe.

*--dir* keeps _DIR_ equal to the keys under _PREFIX_, as the reverse of *sync*. It builds each
version in the hidden directory _.DIR.qsreplay_ beside it, exchanges the two in one step, and then
runs _CMD_ once, with nothing on standard input. So _DIR_ cannot be a mount point. A watcher that is
behind skips to the newest state. One that starts with no key under _PREFIX_ leaves _DIR_ alone
until there is one. A key that cannot be a file inside _DIR_, such as one with *..* in it, is left
out, and the change counts as failed.

; generated: options watch
*--values*
	Print only the values, one on each line.

*--exec CMD*
	Run CMD with each value on its standard input.

*--dir DIR*
	Keep DIR equal to the keys, and run --exec after each change.

*--on-delete CMD*
	With --exec, run CMD if the key goes.

*--timeout DURATION*
	The longest a command may run (default 1m).

*--latest*
	When behind, skip to each key's newest value.

*--once*
	Stop after the current values.

*--forget*
	Stop rollouts waiting for the key's stopped watchers, and exit.

*--force[=GUARD]*
	Lift a guard; alone, lift all for one change. One of: occupied.

*--format FORMAT*
	What to print. One of: text, json.
; end generated

# REPLICAS

## export

Writes the log in the format of *qsreplay-stream*(5). A replica can export too, so copies can form a
tree. With no options it makes a backup, which *apply* and *promote* restore. The export of a signed
log starts with a snapshot where its key last changed, and leaves out the history before that.

; generated: options export
*--after N*
	The sequence that the replica has (default 0).

*--follow*
	Go on writing changes as they are made.
; end generated

## apply

Creates the replica if need be, ignores what it already has, and keeps whole transactions only. A
gap, a diverged history or another database's log is exit 1. A cut or damaged stream is exit 2.
With *--trust*, whatever the root did not sign is exit 1. The replica remembers these options.

; generated: options apply
*--cohort NAME*
	The replica's cohort from now on.

*--trust FILE*
	From now on, refuse a log that does not follow from this public key; may be repeated.

*--only PREFIX*
	A new replica keeps only the keys that start with this; may be repeated.
; end generated

## promote

Lets a replica take writes. Stop the old root first, and promote the replica that is furthest ahead:
two roots fork the history, and a replica refuses the branch that it is not on. A signed log needs
*--signing-key*, with the root's key or one that this replica was told to *--trust*.

; generated: options promote
*--signing-key FILE*
	Sign from now on with this key, which must be trusted.
; end generated

## override

Breaks glass when the root is out of reach. The value is for this copy alone, hides replicated
changes to the key, and shows in *status* until it is cleared.

; generated: options override
*--clear*
	Go back to the replicated value.

*--allow-empty*, *--message*, *--author*
	As above.
; end generated

## status

Prints the id, sequence and hash, who signs the log, what this copy has refused, and any protected
prefixes, rollouts, overrides and *--exec* results. With _OTHER_, compares two copies at the last
sequence that both have, and exits 1 if they differ there. If _OTHER_ is a JSON status, it must be
of the copy that is behind.

*--fleet* lists each member that has reported in the last day as *current*, *behind*, *stopped*,
*silent* (for 15 seconds) or *diverged*, and exits 1 if any has diverged. In a signed fleet, a
report that uses a granted name without that name's key and cohort is *unproven*; one whose name has
no grant gets a remark.

JSON has *id*, *seq*, *hash*, *role*, *cohort*, *time*, *keys*, *history_from*, and the lists
*protected*, *rollouts* (*key*, *reached*, *stages*), *overrides* (*key*, *time*, *author*,
*message*) and *exec* (*key*, *command*, *seq*, *state*, *detail*, *time*, *watcher*). It also has
*signed*, *signer*, the lists *trusted* and *only*, and two objects that may be null: *refused*
(*count*, *time*, *cause*) and *cache* (*bytes*, *from_cache*, *from_peer*, *from_full_replica*). A
comparison has *result* (*same*, *diverged* or *foreign*), *shared_seq*, *seq* and *other_seq*.
*--fleet* gives a line for each member, with *name*, *role*, *cohort*, *id*, *seq*, *lag*, *hash*,
*state*, *heard* and *remarks*.

The Prometheus metrics start with *qsreplay\_*. A copy has *info* (labels *id*, *role*, *cohort*),
*sequence*, *last_change_timestamp_seconds*, *keys*, *signed*, *trusted_keys*, *rollouts*,
*overrides*, *refusals_total*, *exec_failed* and *watcher_running* (*key*, *command*), and with a
cache *cache_reads_total* (*source*). *--fleet* gives, for each *name*, *member_info* (*role*,
*cohort*, *state*), *member_sequence*, *member_lag*, *member_heard_timestamp_seconds* and
*member_remarks*.

; generated: options status
*--seq*
	Print only the sequence; 0 if there is no store yet.

*--fleet*
	List each replica's cohort, lag and hash.

*--format FORMAT*
	What to print. One of: text, json, prometheus.

*--nats URL*
	The servers, for --fleet.

*--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*
	As above.
; end generated

## verify

Checks every checksum, the hash chain, the signatures since the key last changed, and that the data
equals its log. Prints each fault, up to 100, and exits 1 if there is one.

# THE FLEET

NATS supplies the clustering, leaf nodes, TLS and credentials. Every command that takes *--nats*
takes the options below. A URL may hold a user and password, or a token; the files keep them out of
*ps*(1). Unless the fleet is signed, whoever may publish to *qsreplay.*_NAME_*.write* or *.log* can
change the configuration: *qsreplay-stream*(5) lists the subjects to permit.

Both daemons wait out any outage of NATS, exit 0 on SIGTERM, and exit 1 on a foreign or diverged
history; a follower that uses *--trust* refuses that and goes on. They name a full quota, a denied
subject and a limit on connections or consumers, and try again until it is lifted.

## serve

Publishes the root's log, however it was written, and makes the streams if they are missing or lost.
After *compact* it replaces the stream's history with a snapshot of the present. With
*--accept-writes* it carries out *put*, *del*, *sync*, *rollback*, *protect* and *rollout* given
*--nats*. It never runs a command for them, and only an unsigned root takes their word for the
author.

When JetStream's quota is full, a snapshot replaces the stream's history if that frees at least a
tenth of it. Otherwise followers stay where they are until the quota is raised or keys are deleted.
Where an account requires a limit on each stream, the log gets up to half of its quota.

; generated: options serve
*--accept-writes*
	Take writes from commands given --nats.

*--replicas N*
	Copies of a new stream (default 3 in a cluster, otherwise 1).

*--name NAME*
	What the fleet calls this copy (default from the host).

*--nats URL*
	The servers, separated by commas.

*--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*
	As above.
; end generated

## follow

Keeps a replica current, creating it if need be, and reports its state every second. The replica
remembers *--cohort*, *--trust*, *--only* and *--cache*. *--name* must be unique in the fleet. On a
full disk it keeps the last whole state, shows the cause in *status --fleet*, and tries again every
two seconds.

; generated: options follow
*--cache SIZE*
	A new replica keeps only this much of the values, and fetches the rest.

*--signing-key FILE*
	Sign this follower's reports with this key.

*--cohort*, *--trust*, *--only*, *--name*, *--nats*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*
	As above.
; end generated

# PARTIAL REPLICAS

Both kinds take and check the whole log, but keep no history. So they cannot *export*, be promoted,
or answer *log*, *diff* and *get --at*, and their watchers may skip to a key's newest value. What a
replica keeps is fixed when it is made; only the size of a cache can change.

## --only PREFIX

Keeps the keys that start with any _PREFIX_. Asking for another key is exit 2, never "no such key".

## --cache SIZE

Keeps each key with a 16-byte digest of its value, and _SIZE_ bytes of the values in use. A missing
key is known to be missing without asking anyone. The log replaces cached values as they change.

For any other value, the reader asks its own *follow* process. The keys fall into 1,024 shards,
which the fleet's caching followers divide among themselves. The shard's owner answers from its
cache, or asks the root or a full follower. An owner that is gone, or takes half a second, is passed
over. The value must match the digest, so it is never wrong, and never older than one that was read
before.

With nobody to ask, a value that is not cached is exit 2. *get --batch* stops at that key, and
*watch* waits. *status* counts where values came from.

# KEYS

*qsreplay-trust*(7) explains these.

## keygen

Writes an Ed25519 key that only its owner can read, and prints its public half. It replaces no file.

; generated: options keygen
*-o, --output FILE*
	Write the key here, and its public half to FILE.pub (required).
; end generated

## sign

Makes the root sign with this key from now on, and records that in the log. For the key that signs
already, it only notes where the file now is.

; generated: options sign
*--signing-key FILE*
	The key from now on (required).

*--vouch-with FILE*
	A key that replicas trust, to vouch for the new one (default the present key).

*-m, --message TEXT*
	Why, for the record.

*--author NAME*
	Who (default user@host) [$QSREPLAY\_AUTHOR].
; end generated

## grant

Sets all that _NAME_ may do, in place of any earlier grant. It runs only on the root itself. With no
_NAME_, it prints the name, key and rights of each grant, separated by tabs, on any copy.

; generated: options grant
*--write PREFIX*
	It may write the keys that start with this; may be repeated.

*--protect*
	It may change protection, and force a write past it.

*--follow*
	It may report as the follower NAME.

*--cohort NAME*
	The same, in this cohort.

*--remove*
	Take back all that NAME may do.

*-m, --message TEXT*
	Why, for the record.

*--author NAME*
	Who (default user@host) [$QSREPLAY\_AUTHOR].
; end generated

# STAGED ROLLOUT

## rollout

For each cohort of *--stages* in turn, it shows the value to that cohort, waits until its replicas
have it and their *watch --exec* commands have succeeded, and runs the health command from the start
of the soak to its end. The stage *all* is every copy, the root too. After the last stage the value
becomes the key's ordinary value everywhere. Until its turn, a cohort reads the old value.

A stage such as *10%* adds replicas until that share of the live ones has the value, counting
earlier stages; it always adds at least one. Shares need *--nats*, and leave out followers of the
first release.

With *--dir*, _KEY_ is a prefix, and the changes that *sync* would make are shown, kept or rolled
back as one.

A failed health command or *--exec*, a time-out, a silent cohort or a stop signal rolls every stage
back and exits 1. With *--tolerate* _N_, up to _N_ hosts over the whole rollout may fail or time
out, as long as another in the stage succeeds; they are named, and get the value in the end like all
others.

The health and ready commands run with *sh -c* where *rollout* runs, with *$QSREPLAY_COHORT*,
*$QSREPLAY_KEY* and *$QSREPLAY_SEQ* set, and in *$QSREPLAY_HOSTS* the names that shares have
reached.

With *--nats*, it waits for every replica of the cohort that has reported in the last 15 seconds,
and fails if one falls silent; it names and passes over those that are stopped, have the key
overridden, do not keep it, or cannot prove their name. This needs the clocks of NATS and of this
machine within a few seconds. With piped replicas, *--ready* is run until it succeeds; a line of its
output that starts with *failed:* ends the wait.

The rollout's state is in the log. If the command dies, the cohorts reached keep the value until
*--abort*, or *--resume*, which repeats the current stage. *--resume* runs the commands recorded in
the log unless you give them again; in a signed fleet, only if your own key stored them. Every
replica can read them, so keep secrets out of them.

; generated: options rollout
*--dir DIR*
	Roll out the files of DIR as one, as sync would store them.

*--stages LIST*
	Cohorts and shares in order, as in canary,10%,all.

*--tolerate N*
	Go on past this many failed hosts (default 0).

*--health CMD*
	Must succeed throughout each soak.

*--soak DURATION*
	How long each stage is watched (default 30s).

*--interval DURATION*
	Between health checks (default 1s).

*--ready CMD*
	Succeeds once the cohort has the value.

*--timeout DURATION*
	The longest wait for a cohort, or for one command (default 1m).

*--resume*
	Go on with a rollout whose command died.

*--abort*
	Roll back a rollout that has not finished.

*--force[=GUARD]*
	Lift a guard; alone, lift all for one change. One of: empty, prune.

*--nats URL*
	Hear the replicas; write through NATS unless --db is the root.

*--allow-empty*, *--prune*, *--message*, *--author*, *--fleet-name*, *--js-domain*, *--creds*, *--nkey*, *--nkey-seed*, *--user*, *--password-file*, *--token-file*, *--tls-ca*, *--tls-cert*, *--tls-key*, *--trust*, *--signing-key*
	As above.
; end generated

## ready

Prints *ready* and exits 0 if this copy has sequence _SEQ_ and its *watch --exec* commands have
succeeded on the current values. Otherwise it prints *waiting:* or *failed:* and why, and exits 1.

## protect

Makes *put*, *del*, *import* and *sync* refuse the keys that start with _PREFIX_. *--remove* undoes
that.

# GUARDS

*--force=*_GUARD_ lifts a guard. For a write it needs *-m* _REASON_, and the log marks the change.

*protected*
	The key is protected.

*rollout*
	The key is being rolled out. Forcing the write cancels the rollout.

*failed-value*
	A rollback would bring back a value whose rollout failed or was aborted.

*empty*
	The directory has no files, or a file has become empty.

*prune*
	*--prune* would delete several keys, and more than a third of those under the prefix.

*occupied*
	*watch --dir* would delete files that it did not write.

# DAMAGE

To repair a replica, stop what uses it, move its directory away, and let *apply* or *follow* make it
again. To repair the root, *promote* a sound replica. If only a value is corrupt, *put* it again, or
*rollback --to now* _KEY_, which takes the log's copy.

LMDB does not checksum its own pages. Damage there is reported when a read meets it, sometimes as a
crash that names the store. A read refuses a page of another table, and any of the 16,384 pages that
LMDB freed last. Only *verify* finds a record that was dropped from its page, a pointer to an older
page than those, or an old page that a later write has copied. Most damage to LMDB's list of free
pages shows only after a later write. The hashes find accidents; only signatures find forgery.

# LIMITS

- A key is 1 to 480 bytes of UTF-8 without control characters. A value is at most 64 MiB, a message
  4,096 bytes and an author 256. Cohort and fleet names are 1 to 64 letters, digits, - and \_.
- A store grows by itself to 1 TiB, or to what *ulimit -v* allows, and holds each value twice: as
  data and as history. It must be on a local file system of a 64-bit, little-endian machine.
- Readers need to write _lock.mdb_, and *watch --exec* the whole directory: to share a store, make
  it with *umask 007* in a set-group-ID directory. Up to 1,024 commands can be reading at one
  moment, and they must share a PID namespace.
- A transaction or a snapshot must fit in memory, also on a partial replica. A directory is at most
  64 MiB, and an answer from the root 256 MiB.
- A cache is 4 KiB to 1 TiB, and holds at most one value for each 64 bytes, none larger than two fifths
  of it. Its readers need to write _values.cache_ and _cache.sock_.
- *log*, *diff*, *rollback* and *get --at* may read all the history that is kept.
- There is one root and no automatic failover. If the answer to a write over NATS is lost, the
  write may have been made: the command says so, and *log* settles it.

# EXIT STATUS

0 when done. 1 for a missing key, a refusal, a failed rollout, divergence, or damage found by
*verify*. 2 if it could not run, which includes meeting a corrupt value.

# SEE ALSO

*qsreplay-trust*(7), *qsreplay-store*(5), *qsreplay-stream*(5), *pipesafe*(1), *xdpgen*(1),
*edgeutils*(7)

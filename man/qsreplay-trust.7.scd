qsreplay-trust(7)

# NAME

qsreplay-trust - a qsreplay log that nobody else can write

# DESCRIPTION

Values from *qsreplay*(1) reach shell commands and packet filters. In an unsigned fleet, any server
that can publish to NATS can change them everywhere. In a signed fleet, the root signs its log,
replicas refuse all else, and writers and followers prove who they are.

Make a signed root, and a spare key to keep offline. On a root that exists, *qsreplay sign* takes
the place of *init*:

```
qsreplay keygen -o root.key
qsreplay keygen -o offline.key
qsreplay init --db root --signing-key root.key
```

Each writer and follower makes a key of its own, and the root is told its public half:

```
qsreplay keygen -o ci.key
qsreplay keygen -o edge1.key
qsreplay grant --db root ci ci.key.pub --write nginx/
qsreplay grant --db root edge1 edge1.key.pub --cohort canary
```

Then, on the root, on a server, and in CI:

```
qsreplay serve --db root --nats nats://hub:4222 --accept-writes &
qsreplay follow --db edge --nats nats://hub:4222 --name edge1 --cohort canary \\
    --signing-key edge1.key --trust root.key.pub --trust offline.key.pub &
qsreplay rollout nginx/ --dir conf --stages canary,all --soak 1s --health ./check \\
    --nats nats://hub:4222 --signing-key ci.key --trust root.key.pub
```

Upgrade every replica before a root starts to sign: the first release cannot read a signed log.

# THE LOG

The root signs each block of its log and each snapshot, with Ed25519 over BLAKE2b. Its store holds
the path of the key, never the key. Whatever writes there, or runs *serve* or *compact*, must be
able to read that file. Use one key for one database, since a new replica takes any database that
its key signed.

A replica remembers the keys of *--trust*; giving the option again replaces the list. It refuses
what the root did not sign, however it came, keeps serving, and goes on with the real log. *status*
shows the last refusal and counts them. An old log or snapshot changes nothing. A replica without
*--trust* checks nothing, and *status* says so.

Any full replica can relay a signed log. After a *compact* of its own it has no signed snapshot, so
it can feed only replicas that are within its history.

# REPLACING THE KEY

*qsreplay sign* with a new key lets the old one vouch for it, and retires the old one for good.
Replicas follow without being told. If the old key is lost or stolen, let the offline key vouch; it
signs nothing else, and can go back in the safe:

```
qsreplay keygen -o second.key
qsreplay sign --db root --signing-key second.key --vouch-with offline.key
```

Afterwards, take the old key out of every *--trust*: new replicas and CI jobs cannot know that it is
retired. A replica that took a thief's changes first has diverged, and must be made again. One that
was behind at the change of key gets a snapshot, and its history starts there. A database can have
400 keys in its life.

If the root itself is lost, *promote* a replica with the root's key or the offline key, and then
*sign* with a fresh one. Stop the old root: it takes a log that another key signed for rubbish.

# WRITERS

A signed root takes a request over NATS only if a granted key, or its own, signed it. The log names
the grant as the author, whatever *--author* says. A writer may change the keys under its *--write*
prefixes, by any command; for a protected key that means *rollout* and *rollback*. Changing
protection, or forcing a write past it, needs *--protect*. A request is good once, for one run of
*serve*, and for a minute. Whoever can write on the root with *--db* needs no grant.

*rollout --resume* runs a stored health or ready command only if the same key stored it.

Give *--trust* to every command that has *--nats*. Without it, the command believes whoever answers.

# FOLLOWERS

A rollout counts a follower only if its report is signed by the key granted to its *--name*, and has
the granted cohort. Others still get the log, but are named and not waited for. A report carries its
time, so followers need clocks within a few seconds. *status --fleet* gets the grants from the root,
or from *--db* while the root is down.

# WHAT AN INTRUDER CAN STILL DO

*Values are not secret.* Every replica, and everyone who may read from NATS, can read every key.
That includes a replica made with *--only*. Deleted values stay in the history, and after *compact*
in the free pages of the file. Keep passwords elsewhere.

*On a follower*
	Change what that server reads. Lie about its own state, which fails a rollout, or passes one if
	it is the only canary. Ask for snapshots. Slow the misses of caching replicas or make them fail,
	but not give them a wrong value. Exhaust whatever its NATS user may use.

*On a relay or a NATS server, or with a NATS user that may do everything*
	Withhold or delay changes and reports, also by a flood of rubbish, so that replicas keep old
	values and a rollout passes over a server. Start a new replica from an old but real state. Lose
	a write, or its answer. Keep a root from starting by filling its stream with another database's
	log. Lag shows in *status --fleet*, unless that is fed an old state too.

*With a writer's key*
	All that its grant allows, until *qsreplay grant --remove*.

*On the root, or with its key*
	Everything, until the key is replaced.

So give each role its own NATS user too. _examples/qsreplay-nats.conf_ in the source has their
permissions.

# SEE ALSO

*qsreplay*(1), *qsreplay-stream*(5), *qsreplay-store*(5)

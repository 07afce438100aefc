qsreplay-store(5)

# NAME

qsreplay-store - the files of a qsreplay store, formats 1 and 2

# DESCRIPTION

This page is for those who read a store from their own program. A store has format 2 if it is
signed, trusts a key or is partial, and otherwise format 1.

A store is a directory with an LMDB environment, _data.mdb_ and _lock.mdb_. Any program may read it
with LMDB 0.9, allowing for 10 named databases, here called tables. Only *qsreplay*(1) may write it.

Numbers are little-endian and unpadded. The types are:

*u8*, *u16*, *u32*, *u64*, *i64*
	Integers. A time is an i64 of microseconds since 1970, UTC.

*string*
	A u32 length, then that many bytes.

*strings*
	A u32 count, then that many strings.

*hash*
	The 16 bytes of an XXH3 128-bit hash, in the big-endian order that *xxhsum -H2* prints.

*position*
	A u64 sequence, the hash of the block that ends there, and that block's time. At sequence 0
	the hash is the database's id and the time is 0.

# ENTRIES

Every record of every table but *log* is an entry:

```
u64    checksum = XXH3_64(key) xor XXH3_64(the rest of the record) xor the table's number
u64    the sequence of the change that wrote it
bytes  the value, to the end of the record
```

# READING A KEY

In one read transaction, checking each entry's checksum:

. Read *head* from *meta*, check its format, and note the cohort. In format 2, leave a caching
  replica, and a key outside the prefixes that are kept, to *qsreplay get*.
. If *overrides* has the key, that is its value.
. If *rollouts* has the key, and one of the first _reached_ stages is the cohort or *all*, or its
  hosts include *name* from *meta*, the value is in *staged*; or there is none, if it deletes the key.
. Otherwise the value is in *data*, if there is one.

To learn of changes, watch _last-commit_ with *inotify*(7), and look every second as well.

# REPLICATED TABLES

These are the same on all copies at one sequence. The log calls them by number.

0, *data*
	Keys and their ordinary values. A caching replica has, in place of each value, its 16-byte
	BLAKE2b and its u32 length.

1, *staged*
	Keys and the values being rolled out.

2, *rollouts*
	For each such key: u32 _reached_; the stages as strings; strings for the health and ready
	commands; i64 nanoseconds of soak, interval and time-out; the hash of the staged value; and 16
	bytes that identify the command in charge. Unless the first release wrote it, there follow: the
	prefix of the directory that is being rolled out, or an empty string; a u8 that is 1 if the key
	is to be deleted; the hosts that shares have reached, as strings; the u32 of *--tolerate*; and
	the writer's signature of the commands, or 64 zeros.

3, *protections*
	Each protected prefix followed by an asterisk, with an empty value. Keys that start with the
	byte 1 are described under FORMAT 2.

4, *failures*
	A key, a zero byte and the hash of a value whose rollout failed; the value is the reason.

# LOCAL TABLES

5, *log*
	The blocks below, each under its last sequence as a big-endian u64.

6, *base*
	The replicated tables as they were where history starts, each key led by its table's number
	as a u8. The base with the log replayed over it equals the replicated tables.

7, *meta*
	*head* holds the u32 format; the 16-byte id; the position of the last change; the position of
	the base; a u8 role, 0 for root and 1 for replica; and the cohort as a string. *override/*_KEY_
	holds an override's time, and its author and message as strings. The sequence of
	*bookmark/*_FLEET_ is where in JetStream a follower starts to read. *name* is the follower's
	name. *finished/*_PREFIX_ identifies the command that last finished a rollout of that directory.

8, *overrides*
	Keys and their local values.

9, *hooks*
	Under a key, a zero byte and the hash of a *watch --exec* command: the command as a string; a u8
	state (idle, running, succeeded, failed); the hash of the value it was given; the time; a string
	that describes a failure; a u8 that is 1 once the watcher has stopped cleanly; and, except from
	the first release, a u8 that is 1 for *--dir*. A caching replica hashes values with BLAKE2b
	here.

# BLOCKS

A block holds consecutive changes of one transaction, about 64 KiB at most, or 512 KiB if it is
signed, unless one change is larger. The last block's hash is the store's hash.

```
hash    of the rest of this block
hash    of the block before; the database's id for the first
u64     the sequence of the first change
i64     time, never less than that of the block before
u32     the number of changes
u8      flags: 1 opens its transaction, 2 closes it, 4 forced,
        8 signed, 16 this import is a sync
u8      command, from 0: put, del, import, rollback, protect, rollout,
        and in a signed log sign, grant
string  author
string  message
```

Each change then takes the next sequence:

```
u8      table
u8      1 to delete, 0 to set
u16     key length
u32     value length
bytes   key, then value
```

# FORMAT 2

A *key* is 32 bytes of Ed25519. A *signature* is its 64 bytes over the 32-byte BLAKE2b of a list of
parts, each led by its u64 length; the first part is a label.

*head* goes on with: a u8 that is 1 if the log is signed; the path of the root's key as a string; a
u32 count and that many trusted keys; the prefixes of *--only* as strings; and the u64 size of the
cache, or 0. A partial replica leaves *log* and *base* empty, and its base is its last position.

A signed block ends with a signature of "qsreplay block", the id, and the block from after its own
hash to there. That hash covers the signature too.

*protections* has these records, each key led by the byte 1:

*signers*
	For each key that has signed, oldest first: the key; the key that vouches for it; and that one's
	signature of "qsreplay handover", the id, the record up to this entry, and the key. The last key
	signs now, starting with the block that adds it.

*snapshot*
	The seal of the state just before the key last changed.

*grant/*_NAME_
	A key; the prefixes that it may write, as strings; a u8 each for the rights to protect and to
	follow; and the cohort as a string.

A *seal* is the root's signature of a snapshot: its position; the u64 length and the 32-byte BLAKE2b
of its entries, as *qsreplay-stream*(5) encodes them; *signers* as a string; and a signature of
"qsreplay snapshot", the id and those four.

In *meta*, *seal* is the seal of the base, if this copy has one. *refusals* holds a u64 count, and
the time and the cause of the last.

# OTHER FILES

_values.cache_, _cache.sock_
	The values that a caching replica has in use, and the socket on which its follower fetches
	others. Both are for *qsreplay* alone, and may be deleted while no follower runs.

_last-commit_
	The id, a u64 sequence, and the XXH3_64 of both, written after each commit. A store that is
	behind it is refused as damaged. It may be deleted while nothing uses the store.

_hooks.lock_
	Empty. Each running *watch --exec* holds a lock on one byte.

# SEE ALSO

*qsreplay*(1), *qsreplay-stream*(5), *mdb_dump*(1)

qsreplay-store(5)

# NAME

qsreplay-store - the files of a qsreplay store, format 1

# DESCRIPTION

A store is a directory with an LMDB environment, _data.mdb_ and _lock.mdb_. Any program may read it
with LMDB 0.9, allowing for 10 named databases, here called tables. Only *qsreplay*(1) may write it.

Numbers are little-endian and unpadded. The types are:

*u8*, *u16*, *u32*, *u64*, *i64*
	Integers. A time is an i64 of microseconds since 1970, UTC.

*string*
	A u32 length, then that many bytes.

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

. Read *head* from *meta*, check that its format is 1, and note the cohort.
. If *overrides* has the key, that is its value.
. If *rollouts* has the key, and one of the first _reached_ stages is the cohort or *all*, the value
  is in *staged*.
. Otherwise the value is in *data*, if there is one.

To learn of changes, watch _last-commit_ with *inotify*(7), and look every second as well.

# REPLICATED TABLES

These are the same on all copies at one sequence. The log calls them by number.

0, *data*
	Keys and their ordinary values.

1, *staged*
	Keys and the values being rolled out.

2, *rollouts*
	For each such key: u32 _reached_; a u32 count and that many strings, the stages; strings for
	the health and ready commands; i64 nanoseconds of soak, interval and time-out; the hash of
	the staged value; and 16 bytes that identify the command in charge.

3, *protections*
	Each protected prefix followed by an asterisk, with an empty value.

4, *failures*
	A key, a zero byte and the hash of a value whose rollout failed; the value is the reason.

# LOCAL TABLES

5, *log*
	The blocks below, each under its last sequence as a big-endian u64.

6, *base*
	The replicated tables as they were where history starts, each key led by its table's number
	as a u8. The base with the log replayed over it equals the replicated tables.

7, *meta*
	*head* holds the u32 format; the 16-byte id; the position of the last change; the position
	of the base; a u8 role, 0 for root and 1 for replica; and the cohort as a string.
	*override/*_KEY_ holds an override's time, and its author and message as strings. The
	sequence of *bookmark/*_FLEET_ is where in JetStream a follower starts to read.

8, *overrides*
	Keys and their local values.

9, *hooks*
	Under a key, a zero byte and the hash of a *watch --exec* command: the command as a string;
	a u8 state (idle, running, succeeded, failed); the hash of the value it was given; the time;
	a string that describes a failure; and a u8 that is 1 once the watcher has stopped cleanly.

# BLOCKS

A block holds consecutive changes of one transaction, about 64 KiB at most unless one change is
larger. The last block's hash is the store's hash.

```
hash    of the rest of this block
hash    of the block before; the database's id for the first
u64     the sequence of the first change
i64     time, never less than that of the block before
u32     the number of changes
u8      flags: 1 opens its transaction, 2 closes it, 4 forced
u8      command, from 0: put, del, import, rollback, protect, rollout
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

# OTHER FILES

_last-commit_
	The id, a u64 sequence, and the XXH3_64 of both, written after each commit. A store that is
	behind it is refused as damaged. It may be deleted while nothing uses the store.

_hooks.lock_
	Empty. Each running *watch --exec* holds a lock on one byte.

# SEE ALSO

*qsreplay*(1), *qsreplay-stream*(5), *mdb_dump*(1)

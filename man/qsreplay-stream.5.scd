qsreplay-stream(5)

# NAME

qsreplay-stream - the log stream of qsreplay, formats 1 and 2, in a pipe and on NATS

# DESCRIPTION

*qsreplay export* writes a log stream, and *qsreplay apply* reads it. *qsreplay-store*(5) defines
the types, blocks and changes used here.

A stream starts with the 8 bytes *qsreplay* and the format as a u32: 2 if the log is signed, and
otherwise 1. Frames follow:

```
u32    kind, an ASCII letter
u32    payload length, at most 65 MiB
u32    the low half of XXH3_64(the 8 bytes above)
bytes  payload
u64    XXH3_64(payload)
```

The first frame is *O* or *S*. A new stream may start in place of any frame; the reader then drops
an unfinished transaction or snapshot.

*O*, origin
	The database's id, and the position after which the blocks start.

*S*, snapshot
	The id, the position of a snapshot, and in format 2 its seal, if the writer has one. *D* frames
	and one *Z* follow. A replica that is behind that position replaces its replicated tables and
	its history.

*D*, entries
	Any number of: a u64 sequence, and a change that sets a key. They are in the order of tables and
	keys.

*Z*, end of snapshot
	The number of entries, as a u64.

*B*, block
	One block of the log, as it is stored. It must continue the position before it.

*E*, end
	The position reached. The writer has caught up, though more blocks may follow. Input that ends
	anywhere else is cut.

# NATS

A fleet _NAME_, *default* unless *--fleet-name* says otherwise, uses these subjects, and *\_INBOX.>*
for answers. Readers of a stream also need *$JS.API.STREAM.INFO*, *$JS.API.CONSUMER.CREATE* and
*$JS.FC* for it; *status --fleet* needs *$JS.API.STREAM.MSG.GET*; the root manages both streams.
_examples/qsreplay-nats.conf_ in the source has the permissions of each role.

*qsreplay.*_NAME_*.log*
	Only the root publishes here, into the stream *qsreplay-*_NAME_*-log*.

*qsreplay.*_NAME_*.status.*_HASH_
	Each member reports under the hash of its name. The stream *qsreplay-*_NAME_*-status* keeps
	the last report of each for a day.

*qsreplay.*_NAME_*.snapshot*
	An empty message from a follower that the stream cannot bring up to date. The root then
	publishes a snapshot, at most once in 10 seconds.

*qsreplay.*_NAME_*.write*
	Requests to the root, from those who may change the configuration.

*qsreplay.*_NAME_*.read*
	Questions to the root, from *get*, *list*, *log*, *diff* and *sync --dry-run*; and in a signed
	fleet from *rollout* and *status --fleet*, for the grants.

*qsreplay.*_NAME_*.cache.all*, *qsreplay.*_NAME_*.cache.*_HASH_
	Caching followers announce themselves on the first each second, and ask the owner of a shard on
	the second. To give each site a cache of its own, keep these subjects within its leaf node.

*\_INBOX.qsreplay.*_NAME_*.fetch*
	Caching followers ask for a value here, and the root or any full follower answers. To answer, a
	follower needs NATS's *allow_responses*.

Reports and requests carry their own format number, and are for *qsreplay* alone.

The log is published in runs of messages of at most 512 KiB. The payloads of a run, joined, are a
log stream that ends between transactions; a run may be abandoned and started again. Each message
has the header

```
Qsreplay-Log: 1 ID PART SEQUENCE HASH SNAPSHOT [SIGNATURE]
```

_PART_ counts from 0 in each run. _SEQUENCE_ and _HASH_ are where the finished runs end, this one
included if this is its last message. _SNAPSHOT_ is the sequence of the newest snapshot, or 0. After
a snapshot, the root purges the messages before it. A signed root adds, in base64, its signature of
"qsreplay mark", the message's u64 sequence in JetStream, and the words before; by that it tells its
own messages from rubbish.

# SEE ALSO

*qsreplay*(1), *qsreplay-store*(5), *qsreplay-trust*(7)

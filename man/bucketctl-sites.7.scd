bucketctl-sites(7)

# NAME

bucketctl-sites - lend a full site's traffic to the nearest sites with room

# DESCRIPTION

When a site is short of CPU, *bucketctl balance* can lend some of its buckets to
servers at other sites, and take them back later, without resetting a
connection. Packets still arrive at the full site, and go on through the same
tunnel and second hop as between its own servers.

Each site has its own table, which lists the other sites' servers too:

```
printf 'name,address,site\\na1,10.1.0.1,ams\\na2,10.1.0.2,ams\\nf1,10.2.0.1,fra\\n' > fleet.csv
bucketctl init --site ams fleet.csv > ams.json
bucketctl init --site fra fleet.csv > fra.json
```

Each site then runs *balance* from a timer, with the loads of all servers, the
load at which a site is full, and samples of the latency between sites:

```
printf 'a1 0.93\\na2 0.91\\nf1 0.35\\n' > load.txt
echo "$(date +%s) ams fra 8ms" > latency.log
bucketctl balance --metrics load.txt --max-load 0.8 --latency latency.log --in-place ams.json
bucketctl show ams.json
```

*This needs a private backbone.* The tunnel is not encrypted and trusts source
addresses, so it must not cross a network where those can be forged. Every link
on the way needs the same room in its MTU as those within a site. The borrower
answers the client directly, so it must hold the VIP, give it to *load*, and be
allowed to send from it.

# TABLES WITH SITES

A table's *home* is the site whose clients it is for: *--site*, or else the site
of the first server. A server's site is written _NAME_=_ADDR_,site=_S_, and is the
home if it has none. An inventory's column "site" is read only with *--site*, or
for a table that has sites. *bucketctl add --site* _HOME_ gives sites to a table
that is in use, and moves nothing.

Such a table is in format 2, which older releases refuse, so upgrade every server
first. A server accepts the tunnel only from those in its own table, so list two
sites in full in each other's tables before either lends, draining servers too. For the same reason, retire a
server in every table that lists it.

Servers of other sites get no buckets but by a loan. If one is drained or fails,
its buckets come home. *health* probes them too. Weights must mean the same at all
sites, since they say what a bucket will cost the borrower.

# LENDING

A site's load is the weighted mean of its servers' readings, if more than half of
it has them. It is *full* above *--max-load*, and has *room* below nine tenths of
that. Prefer a reading that does not stop at 100%, such as the length of the run
queue. Each step does the first of these that applies:

. It ends each loan that has expired.
. It takes buckets back from a borrower that is full.
. If the home site has room, it takes buckets back, from the farthest site first.
. It evens out the home site's servers, and if that site is full, lends to the
  nearest site that has room.

Nearness is the median of a day's samples, in the form that *tier* reads
(*bucketctl-caches*(1)), with the two sites in either order. A site without
samples is lent nothing.

A step moves at most *--max-move*, and at most *--max-lent* of the table is away at
a time. A step fills no more than half of a borrower's room, and less if more
than two sites could be lending to it at once. Buckets that were lent in the last
three steps count as load, even if the readings do not show them yet. A site
never lends on what it has borrowed.

Each step renews the loans for *--loan-time*, if it has *--max-load* and readings of
both sites. The forwarder has no clock, so a loan that was not renewed stays in
force until the next *balance* ends it. Meanwhile *check* warns of it, and *show*
and *status* report it.

# POISON

Requests that hang a site would hang each site that they are lent to. So a step
lends to one site only, and tries another only when every recent borrower has
had three steps to show the effect, still has readings, and is not full. Lending
*halts* when load does not follow the traffic:

- A borrower is full within three steps of gaining buckets, and its load rose far
  more than they explain. Its loan ends at once.
- A new loan leaves no trace in the borrower's load, as when its servers drop the
  tunnel. That loan too ends at once.
- The home site is still full, and hardly less so, after lending a fifth of its
  buckets within 16 steps. A reading that is stuck at 100% looks the same, and so
  does demand that grows as fast.

The step that finds this warns, and stores the halt in the table. From then on
the guard *load-follows* stops *balance* with exit 1 whenever the home site is
full, so the remaining loans expire. The halt ends with the first step, at least
*--loan-time* later, in which that site is not full, or with
*--force=load-follows*.

# REPORTS

For a table with sites, the JSON of *show* and *status* adds *home*,
*lending_halted* and *loans*, each with *site*, *buckets*, *expires* and *expired*.
In *show*, each server has its *site*. The metrics of *status* add
*bucketctl_lent_buckets*, by *site*, *bucketctl_expired_loans* and
*bucketctl_lending_halted*. Alert on the last two.

# SEE ALSO

*bucketctl*(1), *bucketctl-table*(5)

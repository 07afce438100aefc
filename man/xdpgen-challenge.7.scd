xdpgen-challenge(7)

# NAME

xdpgen-challenge - make senders prove themselves where no field tells them from a flood

# DESCRIPTION

Some floods copy users in every field, so a block or a shared limit drops both. But the
host knows whom it has served, and a forger cannot answer a challenge. A packet rule with
the action *challenge* uses both, in the driver, for IPv4 and IPv6. *fpscan*(1) writes
such rules by itself. By hand, for a web server and a name server:

```
echo '{"name": "proof", "rules": [{"action": "challenge",
  "expression": "tcp.dstport in {80 443} or udp.dstport == 53"}]}' | xdpgen load eth0
xdpgen status eth0
```

A challenge acts after all rules have run, so a block in any ruleset still drops and
*--allow* still passes. With a *ratelimit*, it acts only above that rate.

Upgrade enforcers before detectors. An xdpgen that does not know the action refuses the
whole ruleset, and keeps the rules that it has.

# WHAT HAPPENS TO A PACKET

*status* counts each packet as *proven*, *unproven* (which passes too), *challenged*
(answered from the driver) or *dropped*.

## TCP

- A segment that belongs to a connection passes. So do 100 packets a second from each client
  that has completed a handshake on that port.
- Another SYN passes while the listener's queue has room, and is otherwise answered with
  the kernel's own SYN cookie. This needs *net.ipv4.tcp_syncookies*, which is on by default.
- Any other segment to a listener passes only if it carries a valid cookie.
- A SYN-ACK to any port passes only if the host, or a host behind it, sent the SYN.

A cookie can carry window scaling and SACK only if *net.ipv4.tcp_timestamps* is 2. At the
default of 1 the kernel subtracts a secret offset from the timestamp that holds them, so
a cookie offers the MSS alone, and a new client's first connection has a window of at most
64 KiB. *load* says so, and changes no setting.

## DNS

On UDP port 53, a resolver passes if it has come over TCP, or was being served three seconds
before the challenge began. Queries for a name that the server has answered without an
error pass within the newcomers' allowance. The rest get a truncated reply, which sends a real
resolver to TCP. Make sure that no firewall closes TCP port 53.

## Other UDP

A client that the host was serving passes. Newcomers share an allowance of 250 packets a
second for each service, and one that the host answers passes from a second later. So during
a flood most new clients are kept out; nothing tells their first packet from a forged one. For
a service that has more newcomers than that on an ordinary day, give the rule a *ratelimit*
above its usual traffic. Nothing is dropped until the service's replies have been watched for
1.5 seconds, so that a defence which starts in mid-flood first learns who is there.

## Where nothing can be proven

These pass as unproven:

- TCP that does not end at a socket of this host: forwarded, behind DNAT or redirected.
- Traffic to a service of which no reply has been seen. It may send none, or its replies may
  leave by another interface.
- Everything on an interface where *bucketctl*(1) is loaded, since a balancer's connections
  live on other servers.
- Queries to a name server that does not serve TCP, SYNs to a listener that signs its
  segments, as for BGP, and SYNs and queries whose VLAN tag the network card has removed.
- Fragments after the first, and protocols other than TCP and UDP.

# NO USE AS A REFLECTOR

No challenge is larger than the packet that it answers, and none is repeated. At most 100 a
second go to one address, and 250 to one /24 or /48; the rest of those packets are dropped.
Clients that have completed a handshake are exempt, so that a forger cannot lock them out.

# WHAT THE HOST REMEMBERS

While a challenge is loaded or *xdpgen sample* runs, a *tc*(8) filter of priority 19 reads
the packets that leave the interface, or its bond. It changes none, and goes away with the last
of those. It needs a *clsact* qdisc, which xdpgen adds and removes; an *ingress* qdisc is in
its way, and gets a warning.

A client is an address together with the local port that it uses. The host has served it once
it has sent it TCP data or a datagram; a SYN-ACK, a reset, an ICMP error and a DNS error such as
NXDOMAIN are no service. The tables take 31 MiB for each interface, whatever the traffic:

- 131,072 TCP clients, the least recent of which gives way. A forger cannot enter this table,
  and a client that has left it only needs a cookie.
- 1,048,576 UDP clients and DNS names. One that was served in the last ten minutes is never
  displaced by an error, and if it came back after a second, by nothing at all. Otherwise
  the latest to arrive gives way first.
- 32,768 services.

*xdpgen sample* attaches what the host knew to each TCP and UDP packet, in a pcapng option that
other readers skip: whether the packet belongs to a connection, whether and for how long its
client has been served, and how many of that client's connections were completed, answered,
and closed unanswered. All packets are learnt from, so this holds at any sampling rate.

# LIMITS

- The challenges that *fpscan* writes have no *ratelimit*. If a UDP service, such as QUIC or NTP,
  is better left unprotected than closed to most newcomers, name it in *--allow*.
- If some of a UDP service's replies leave by this interface and some by another, the clients
  of the second kind look like newcomers. Name them in *--allow*.
- A forger who reuses its addresses gets through to a UDP service, other than DNS, that answers
  everyone. So does one who forges the address of a UDP client.
- A challenge goes back to the hardware address that the packet came from. In native mode on a
  veth it arrives only if the other end has GRO on, or an XDP program.

# SEE ALSO

*xdpgen*(1), *fpscan*(1), *edgeutils-ruleset*(5)

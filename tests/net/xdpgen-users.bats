#!/usr/bin/env bats
# The unattended defence against floods that look like users, and users that look like a flood.
load xdpgen-services

start_defence() {
  start_on server sh -c 'xdpgen sample eth1 | fpscan --watch | xdpgen load eth1' 2>defence.log
  eventually status_is .samplers 1
}

stopped_over() { [ "$(status_of '.total_packets_dropped + .total_packets_challenged')" -gt "$1" ]; }
stopped() { status_of '.total_packets_dropped + .total_packets_challenged'; }

# stops_flood PERCENT OPTION...: at most so much of it gets in, once it has a rule.
stops_flood() {
  start_flood "${@:2}"
  eventually stopped_over 2000
  local leaks stops
  leaks=$(leaked)
  stops=$(stopped)
  eventually stopped_over $((stops + 10000))
  serve_more 20
  ((($(leaked) - leaks) * 100 <= $1 * ($(stopped) - stops)))
}

new_visitor() { fetches "$1$((RANDOM % 250 + 2))" large; }
resolves() { [ "$(look_up "$1" "$2" +short)" = "$3" ]; }

# survives_forged_tcp PREFIX OPTION...
survives_forged_tcp() {
  start_web
  start_defence
  keep_using fetches "${1}1"
  keep_using new_visitor "$1"
  serve_more 20
  stops_flood 5 --port 80 "${@:2}"
  nobody_failed
}

@test "forged SYNs like Linux's, each sent twice" { survives_forged_tcp 10.9.0. --kind syn --copies 2; }
@test "forged SYNs over IPv6" { survives_forged_tcp fd00:9:: --kind syn --ipv6; }
@test "forged ACKs" { survives_forged_tcp 10.9.0. --kind ack; }

@test "random subdomains, from before the defence starts" {
  start_name_server
  keep_using resolves 10.9.0.1 www.test 192.0.2.1
  start_flood --kind dns --port 53
  start_defence
  eventually stopped_over 5000
  resolves 10.9.0.2 rare.test 192.0.2.2
  serve_more 20
  nobody_failed
}

@test "forged datagrams on a game's port" {
  start_game
  start_defence
  keep_using plays 10.9.1.1
  keep_using plays 10.9.1.2
  serve_more 20
  stops_flood 8 --port 27015 --length 33
  nobody_failed
}

# Opens connections from one address again and again, and never ends a request.
# shellcheck disable=SC2016 # The variables are Perl's.
hoard() {
  start_on client perl -MIO::Socket::INET -e '
    $SIG{PIPE} = "IGNORE";
    for (my $end = time + 120; time < $end; select undef, undef, undef, 0.01) {
      my $held = IO::Socket::INET->new(PeerAddr => "10.0.1.2:80", LocalAddr => $ARGV[0], Timeout => 0.1);
      print $held "GET / HTTP/1.1\r\n" if $held;
      push @held, $held;
      shift @held if @held > 300;
    }' "$1"
}

tries() { fetches "$1" 2>/dev/null || true; }
has_capped() { [[ $(xg dump eth1) == *"ip.src in {10.9.2.1 10.9.2.2}"* ]]; }
recovered() { for _ in {1..20}; do fetches 10.9.0.1 2>/dev/null || return; done; }

@test "clients that hoard connections are capped, and a busy gateway is not" {
  start_web server 64
  start_defence
  for _ in {1..20}; do fetches 10.9.0.1; done
  keep_using tries 10.9.0.1
  keep_using tries 10.9.0.2
  hoard 10.9.2.1
  hoard 10.9.2.2
  eventually has_capped
  eventually recovered
  nobody_failed
  lacks "$(<defence.log)" 10.9.0.
}

setup() {
  load lib
  need_corpus
}

@test "every real capture format is read, with and without --decap" {
  for capture in "$EDGEUTILS_CORPUS"/formats/*; do
    [[ $capture != *empty* ]] || continue
    for option in --exit-code --decap; do
      run -0 --separate-stderr fpscan "$option" "$capture"
      [ "$output" = '{"name":"fpscan","rules":[]}' ]
    done
  done
}

@test "the summary counts what was not understood" {
  run -0 fpscan "$EDGEUTILS_CORPUS/formats/zeek_q-in-q.pcap"
  contains "$output" "1 not understood (not IP, or malformed)"
  run -0 fpscan "$EDGEUTILS_CORPUS/formats/pcpp_microsecs_big_endian.pcap"
  contains "$output" "13 not understood (unknown link type)"
  run -0 fpscan "$EDGEUTILS_CORPUS/formats/tcpdump_sflow-print-v6.pcap"
  contains "$output" "25 sFlow datagrams"
}

@test "no ordinary capture raises a rule" {
  for capture in "$EDGEUTILS_CORPUS"/ordinary/*; do
    fpscan --exit-code "$capture"
    fpscan --exit-code --watch --min-pps 1 "$capture" >/dev/null
  done
}

@test "each real flood is found and named" {
  names() { fpscan "$EDGEUTILS_CORPUS/floods/$1" | jq -r '[.rules[].description] | join(", ")'; }
  [ "$(names syn-spoofed.pcap)" = "SYN flood" ]
  [ "$(names isakmp.pcap)" = "ISAKMP reflection" ]
  [ "$(names synack-reflection.pcap)" = "ICMP flood, SYN-ACK reflection, challenged because no user was seen to tell it from" ]
  [ "$(names bacnet-multivector.pcapng)" = "BACnet reflection, DHDiscover reflection, FiveM reflection, ICMP flood" ]
  [ "$(names dns-fragmented.pcap)" = "DNS reflection in fragments" ]
}

@test "a busy name server and industrial polling raise no rule, in either direction" {
  for capture in "$EDGEUTILS_CORPUS"/servers/*; do
    fpscan --exit-code "$capture"
    for end in dst src; do
      tcpdump -r "$capture" -w - "$end port 53 or $end port 502" | fpscan --exit-code
    done
  done
}

@test "the floods in real logs are named by what they ask for" {
  expressions() { fpscan "$EDGEUTILS_CORPUS/logs/$1" | jq -r '.rules[].expression'; }
  [ "$(expressions wordpress.log)" = 'http.request.method == "POST" and http.request.uri.path == "/xmlrpc.php"' ]
  [ "$(expressions cache-busting-burst.log)" = 'http.request.uri.query matches r"^[0-9]{10,12}$"' ]
}

# The examples of fpscan's manual and --help; see examples.bash.
# shellcheck disable=SC2016,SC2317 # Quoted scripts, and functions that examples.bash calls.

setup() {
  load examples.bash
  examples_setup
}

teardown() { net_teardown; }

start_traffic_for() {
  case $1 in
    *--sflow*)
      fpscan-traffic --sample-rate 1000 --sflow udp-1240:500k:0:1 >sflow.pcap
      tcprewrite --enet-dmac="$(on server ip -j link show eth0 | jq -r '.[0].address')" -i sflow.pcap -o agent.pcap
      FLOOD_PPS=100 start_flood agent.pcap
      ;;
    *tcpdump* | *eth0*) start_flood ;;
  esac
}

has_found_flood() { drops 'ip.len == 1240' || grep -q 'ip.len == 1240' "$PRINTED"; }

@test "fpscan(1)" {
  chmod 666 flood.pcap
  cp access.log access.log.1
  before() { on server xdpgen unload eth0 && start_traffic_for "$1"; }
  has_worked() { has_found_flood; }
  run_page_examples man/fpscan.1.scd 6
}

@test "fpscan --help" {
  cp quiet.pcap yesterday.pcap
  before() { on server xdpgen unload eth0 && start_traffic_for "$1"; }
  has_worked() { has_found_flood; }
  run_help_examples fpscan
}

# What real network cards do: jumbo frames, offloads, and interfaces that come and go.

load xdpgen

pinned_homes() { find "$EDGEUTILS_BPFFS" -mindepth 1 -maxdepth 1 -type d | wc -l; }
homes_are() { xg load eth1 --drop 'udp.dstport == 9' && [ "$(pinned_homes)" -eq "$1" ]; }

@test "jumbo frames are matched to their last byte and counted whole, in both modes" {
  on client ip link set eth1 mtu 9000
  on server ip link set eth1 mtu 9000
  xdpgen-traffic 5 --length 9000 >jumbo.pcap
  local mode
  for mode in native generic; do
    ruleset jumbo past block 'udp.payload[8972] == 00' last block 'udp.payload[8971] == 00' |
      xg load eth1 --mode "$mode"
    replay jumbo.pcap
    eventually counted last 5
    counted past 0
    status_is '.rules[1].bytes' $((5 * 9014))
    xg unload eth1
  done
}

@test "the pins of a deleted interface or namespace go with the next change" {
  net_hosts brief
  on brief xdpgen load lo --drop 'udp.dstport == 9'
  on server ip link add brief0 type veth peer name brief1
  xg load brief0 --drop 'udp.dstport == 9'
  homes_are 3
  on server ip link del brief0
  homes_are 2
  ip netns del "$NET_PREFIX-brief"
  eventually homes_are 1
}

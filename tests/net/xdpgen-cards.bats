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

@test "a rule on long TCP packets is refused where GRO merges them below the interface" {
  on server ethtool -K eth1 gro on
  on server ip link add upper link eth1 up type macvlan
  run -1 --separate-stderr xg load upper --drop 'ip.len > 1600'
  contains "$stderr" "ethtool -K eth1 gro off"
  xg load upper --drop 'udp and ip.len > 1600' --drop 'tcp and ip.len == 44'
  run -1 xg load upper --drop-filter 'greater 1600'
  xg load upper --force=offload --drop 'ip.len > 1700'
  on server ethtool -K eth1 gro off
  xg load upper --drop 'ip.len > 1600'
}

@test "a vlan filter is refused while the card strips the tags" {
  on server ethtool -K eth1 rxvlan on
  xg load eth1 --drop-filter 'udp port 33024'
  run -1 --separate-stderr xg load eth1 --drop-filter 'vlan 7'
  contains "$stderr" "ethtool -K eth1 rxvlan off"
  on server ethtool -K eth1 rxvlan off
  xg load eth1 --drop-filter 'vlan 7'
}

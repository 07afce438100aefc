#include "tools/fpscan/packets/names.h"

#include <fmt/core.h>

#include <string_view>

#include "tools/fpscan/engine/tally.h"

namespace edgeutils::fpscan::packets {
namespace {

using enum rules::PacketField;

struct NamedValue {
  std::uint32_t value;
  std::string_view name;
};

constexpr NamedValue kReflectors[] = {
    {7, "Echo"},          {17, "QOTD"},         {19, "Chargen"},       {53, "DNS"},
    {69, "TFTP"},         {111, "Portmap"},     {123, "NTP"},          {137, "NetBIOS"},
    {161, "SNMP"},        {177, "XDMCP"},       {389, "CLDAP"},        {427, "SLP"},
    {443, "QUIC"},        {500, "ISAKMP"},      {520, "RIP"},          {623, "IPMI"},
    {1194, "OpenVPN"},    {1434, "MSSQL"},      {1701, "L2TP"},        {1900, "SSDP"},
    {3283, "ARMS"},       {3389, "RDP"},        {3478, "STUN"},        {3702, "WS-Discovery"},
    {4500, "ISAKMP"},     {5060, "SIP"},        {5351, "NAT-PMP"},     {5353, "mDNS"},
    {5683, "CoAP"},       {6881, "BitTorrent"}, {10001, "Ubiquiti"},   {10074, "TP-240"},
    {11211, "Memcached"}, {27015, "Steam"},     {27960, "Quake"},      {30120, "FiveM"},
    {32414, "Plex"},      {33848, "Jenkins"},   {37810, "DHDiscover"}, {47808, "BACnet"},
};

constexpr NamedValue kTcpFlagNames[] = {{0x02, "SYN"}, {0x01, "FIN"}, {0x04, "RST"}, {0x08, "PSH"},
                                        {0x10, "ACK"}, {0x20, "URG"}, {0x40, "ECE"}, {0x80, "CWR"}};

std::string tcp_name(const Pattern& description, bool reflected) {
  const auto flags = exact_value(description, tcp_flags);
  std::string name;
  for (const NamedValue& flag : kTcpFlagNames) {
    if ((flags.value_or(0) & flag.value) != 0)
      name.append(name.empty() ? "" : "-").append(flag.name);
  }
  if (name.empty()) name = flags == 0 ? "TCP null" : "TCP";
  const bool is_answer = name == "SYN-ACK" || name.starts_with("RST");
  return name + (reflected && is_answer ? " reflection" : " flood");
}

// Only the first piece of a fragmented answer has the port.
std::string udp_name(const Rows& members, bool fragmented) {
  Tally flows(members.size());
  Tally ports(members.size());
  for (const Observation* row : members) {
    const Sample& sample = sample_of(*row);
    if (sample.is_udp() && flows.add_is_first(sample.sender))
      ports.add(sample.view().source_port());
  }
  const std::vector<Tally::Entry> top = ports.heaviest(1);
  if (!top.empty() && top[0].count > 1 && 4 * top[0].count > flows.entries().size()) {
    const auto* known = std::ranges::find(kReflectors, top[0].key, &NamedValue::value);
    if (known == std::end(kReflectors))
      return fmt::format("UDP reflection from port {}", top[0].key);
    return fmt::format("{} reflection{}", known->name, fragmented ? " in fragments" : "");
  }
  if (sample_of(*members[0]).sort() == Kind::dns_new_name) return "Random-subdomain flood";
  if (sample_of(*members[0]).sort() == Kind::dns_stranger) return "DNS query flood";
  return fragmented ? "UDP fragment flood" : "UDP flood";
}

}  // namespace

std::string name_of(const Pattern& description, const Rows& members) {
  const bool fragmented = condition_on(description, ip_fragmented) != nullptr;
  const auto protocol = exact_value(description, ip_proto);
  if (!protocol) return fragmented ? "Fragment flood" : "Random protocol flood";
  const bool echoes =
      exact_value(description, icmp_type) == 8 || exact_value(description, icmpv6_type) == 128;
  const std::string icmp_flood = echoes ? " echo flood" : fragmented ? " fragment flood" : " flood";
  switch (*protocol) {
    case packet::kProtocolTcp:
      return tcp_name(description, condition_on(description, tcp_srcport) != nullptr);
    case packet::kProtocolUdp: return udp_name(members, fragmented);
    case packet::kProtocolIcmp: return "ICMP" + icmp_flood;
    case packet::kProtocolIcmpv6: return "ICMPv6" + icmp_flood;
    case packet::kProtocolGre: return "GRE flood";
    case 50: return "ESP flood";
    default: return fmt::format("IP protocol {} flood", *protocol);
  }
}

}  // namespace edgeutils::fpscan::packets

#include "tools/fpscan/detect/names.h"

#include <fmt/core.h>

#include <string_view>

namespace edgeutils::fpscan {
namespace {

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

std::string tcp_name(const Fingerprint& fingerprint, bool reflected) {
  const auto flags = fingerprint.exactly(Field::tcp_flags);
  std::string name;
  for (const NamedValue& flag : kTcpFlagNames) {
    if ((flags.value_or(0) & flag.value) != 0)
      name.append(name.empty() ? "" : "-").append(flag.name);
  }
  if (name.empty()) name = flags ? "TCP null" : "TCP";
  const bool is_answer = name == "SYN-ACK" || name.starts_with("RST");
  return name + (reflected && is_answer ? " reflection" : " flood");
}

std::string udp_name(const Fingerprint& fingerprint, bool reflected) {
  const auto port = fingerprint.exactly(Field::source_port);
  const bool fragmented = fingerprint.exactly(Field::fragmented) == 1U;
  for (const NamedValue& reflector : kReflectors) {
    if (port == reflector.value)
      return fmt::format("{} reflection{}", reflector.name, fragmented ? " in fragments" : "");
  }
  if (port && reflected) return fmt::format("UDP reflection from port {}", *port);
  return fragmented ? "UDP fragment flood" : "UDP flood";
}

std::string icmp_name(const Fingerprint& fingerprint) {
  const bool v6 = fingerprint.protocol == packet::kProtocolIcmpv6;
  const std::string name = v6 ? "ICMPv6" : "ICMP";
  if (fingerprint.exactly(Field::icmp_type) == (v6 ? 128U : 8U)) return name + " echo flood";
  return name + (fingerprint.exactly(Field::fragmented) == 1U ? " fragment flood" : " flood");
}

}  // namespace

std::string name_of(const Fingerprint& fingerprint, bool many_sources) {
  if (!fingerprint.protocol) return "Random protocol flood";
  const bool reflected = many_sources && fingerprint.find(Field::source_port) != nullptr;
  switch (*fingerprint.protocol) {
    case packet::kProtocolTcp: return tcp_name(fingerprint, reflected);
    case packet::kProtocolUdp: return udp_name(fingerprint, reflected);
    case packet::kProtocolIcmp:
    case packet::kProtocolIcmpv6: return icmp_name(fingerprint);
    case packet::kProtocolGre: return "GRE flood";
    case 50: return "ESP flood";
    default: return fmt::format("IP protocol {} flood", *fingerprint.protocol);
  }
}

}  // namespace edgeutils::fpscan

#include "common/rules/fields.h"

#include <array>

#include "common/rules/field_table.h"

namespace edgeutils::rules {
namespace {

using expr::Field;
using expr::Scalar;

constexpr auto kProtocolNames = std::to_array<expr::NamedNumber>({
    {"icmp", 1},  {"igmp", 2},    {"ipip", 4},       {"tcp", 6},    {"udp", 17},
    {"dccp", 33}, {"ipv6", 41},   {"rsvp", 46},      {"gre", 47},   {"esp", 50},
    {"ah", 51},   {"icmpv6", 58}, {"ipv6-icmp", 58}, {"eigrp", 88}, {"ospf", 89},
    {"pim", 103}, {"vrrp", 112},  {"l2tp", 115},     {"sctp", 132}, {"udplite", 136},
});

constexpr auto kDnsTypeNames = std::to_array<expr::NamedNumber>({
    {"A", 1},      {"NS", 2},     {"CNAME", 5},  {"SOA", 6},     {"NULL", 10},
    {"PTR", 12},   {"MX", 15},    {"TXT", 16},   {"AAAA", 28},   {"SRV", 33},
    {"NAPTR", 35}, {"DS", 43},    {"RRSIG", 46}, {"DNSKEY", 48}, {"SVCB", 64},
    {"HTTPS", 65}, {"AXFR", 252}, {"ANY", 255},  {"CAA", 257},
});

Field language_field(const FieldRow& row) {
  Field field{.name = row.name};
  switch (row.form) {
    case Form::address: field.type = {Scalar::address}; break;
    case Form::flag: field.type = {Scalar::boolean}; break;
    case Form::bytes:
    case Form::dns_name: field.type = {Scalar::string}; break;
    default: field.type = {Scalar::integer}; break;
  }
  if (row.is_number()) field.max = row.largest();
  if (row.field == PacketField::ip_proto) field.names = kProtocolNames;
  if (row.field == PacketField::dns_qry_type) field.names = kDnsTypeNames;
  if (row.field == PacketField::ip_src) field.domains = kHttpDomain;
  field.raw = row.form == Form::bytes;
  field.hexadecimal = row.form == Form::bits;
  return field;
}

std::vector<Field> packet_field_table() {
  std::vector<Field> fields;
  fields.reserve(kFieldTable.size());
  for (const FieldRow& row : kFieldTable) fields.push_back(language_field(row));
  // The rest are valid in Magic Firewall, but are not in the packet.
  for (const char* name : {"cf.colo.name", "cf.colo.region", "ip.dst.country"}) {
    fields.push_back({.name = name, .type = {Scalar::string}});
  }
  for (const char* name : {"ip.src.country", "ip.geoip.country"}) {
    fields.push_back({.name = name, .type = {Scalar::string}, .domains = kHttpDomain});
  }
  fields.push_back({.name = "sip", .type = {Scalar::boolean}});
  for (Field& field : fields) field.domains |= kPacketDomain;
  return fields;
}

}  // namespace

const expr::Scheme& scheme() {
  static const expr::Scheme all = [] {
    std::vector<Field> fields = packet_field_table();
    const std::vector<Field> http = http_field_table();
    fields.insert(fields.end(), http.begin(), http.end());
    return expr::Scheme(std::move(fields));
  }();
  return all;
}

std::uint8_t domains_of(const expr::Node& root) {
  std::uint8_t domains = kPacketDomain | kHttpDomain;
  expr::visit(root, [&](const expr::Node& node) {
    if (node.field != nullptr) domains &= node.field->domains;
  });
  return domains;
}

const Field& field_of(PacketField field) {
  return scheme().fields()[static_cast<std::size_t>(field)];
}

std::optional<PacketField> packet_field(const Field& field) {
  if (field.id >= kFieldTable.size()) return std::nullopt;
  return static_cast<PacketField>(field.id);
}

}  // namespace edgeutils::rules

#include "common/rules/targets.h"

#include "common/rules/field_table.h"

namespace edgeutils::rules {
namespace {

bool is_port(PacketField field) { return row_of(field).name.ends_with("port"); }

// The components of RFC 8955.
bool flowspec_has(PacketField field) {
  const FieldRow& row = row_of(field);
  const bool icmp = row.header == Header::icmp || row.header == Header::icmpv6;
  return row.form == Form::address || is_port(field) || (icmp && row.is_number()) ||
         field == PacketField::ip_version || field == PacketField::ip_proto ||
         field == PacketField::ip_len || field == PacketField::ip_fragmented ||
         field == PacketField::tcp_flags;
}

// The u32 match cannot step over TCP's options, or over IPv6's extension headers.
bool iptables_has(PacketField field, int ip_version) {
  if (field == PacketField::tcp_payload) return false;
  if (ip_version == 4) return true;
  if (!protocol_with(field)) return field != PacketField::ip_frag_offset;
  return is_port(field) || field == PacketField::tcp_flags || field == PacketField::icmpv6_type;
}

}  // namespace

bool can_express(Target target, PacketField field, int ip_version) {
  if (target == Target::pcap || !exists_in(field, ip_version)) return true;
  if (row_of(field).header == Header::dns_question) return false;
  field = bits_holding(field).value_or(field);
  if (target == Target::flowspec) return flowspec_has(field);
  return target == Target::nft || iptables_has(field, ip_version);
}

}  // namespace edgeutils::rules

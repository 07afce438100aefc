#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/expr/scheme.h"
#include "common/expr/tree.h"

// One scheme holds the fields of packets and of HTTP requests; a few, like ip.src, belong to both.
namespace edgeutils::rules {

inline constexpr std::uint8_t kPacketDomain = 1;
inline constexpr std::uint8_t kHttpDomain = 2;

const expr::Scheme& scheme();

// The domains that have every field the expression names. 0 means that it mixes them.
std::uint8_t domains_of(const expr::Node& root);

// What can be read from a packet, in the order of the scheme's ids. field_table.h describes each.
enum class PacketField : std::uint8_t {
  ip_src,
  ip_dst,
  ip_version,
  ip_proto,
  ip_len,
  ip_hdr_len,
  ip_ttl,
  ip_id,
  ip_frag_offset,
  ip_opt_type,
  ip_fragmented,
  ip_flags_df,
  ip_flags_mf,
  tcp_srcport,
  tcp_dstport,
  tcp_flags,
  tcp_window_size_value,
  tcp_hdr_len,
  tcp_seq_raw,
  tcp_ack_raw,
  udp_srcport,
  udp_dstport,
  udp_length,
  icmp_type,
  icmp_code,
  icmpv6_type,
  icmpv6_code,
  dns_id,
  dns_flags,
  dns_flags_response,
  dns_flags_opcode,
  dns_flags_rcode,
  dns_count_queries,
  dns_count_answers,
  dns_qry_name,
  dns_qry_name_len,
  dns_count_labels,
  dns_qry_type,
  dns_qry_class,
  tcp_flags_fin,
  tcp_flags_syn,
  tcp_flags_reset,
  tcp_flags_push,
  tcp_flags_ack,
  tcp_flags_urg,
  tcp_flags_ecn,
  tcp_flags_cwr,
  ip,
  tcp,
  udp,
  icmp,
  icmpv6,
  dns,
  tcp_options,
  tcp_payload,
  udp_payload,
};

const expr::Field& field_of(PacketField field);
// Nothing for a field of requests, or one that only Cloudflare knows, such as ip.src.country.
std::optional<PacketField> packet_field(const expr::Field& field);

std::vector<expr::Field> http_field_table();

}  // namespace edgeutils::rules

// Each field of a packet, described once. The rule language, the kernel compiler, the back ends of
// `xdpgen emit` and fpscan's miner all work from this table, so a new field at a fixed place needs
// only its name in PacketField and its row here. The reference evaluator (packet_subject.cpp)
// ignores the table on purpose: tests compare the two, and so catch a wrong row.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/packet/dns.h"
#include "common/packet/view.h"
#include "common/rules/fields.h"

namespace edgeutils::rules {

// What a packet must have, to have a field. common/packet/view.h and dns.h say when it does.
enum class Header : std::uint8_t {
  ip,  // Of either version.
  ipv4,
  ipv4_options,  // Offsets still count from the start of the IP header.
  tcp,
  udp,
  icmp,
  icmpv6,
  dns,
  dns_question,  // Offsets count from the end of the name.
};

enum class Form : std::uint8_t {
  address,
  number,
  bits,   // A number that is printed in hexadecimal.
  flag,   // 1 if any bit under the mask is set.
  bytes,  // Rules take slices of these.
  dns_name,
};

inline constexpr std::uint32_t kAllBits = UINT32_MAX;

// Where a value lies in its header. It is the big-endian bytes under the mask, shifted down, times
// `unit`, plus `plus`. With no width, it is the constant `plus`, or else it has no fixed place.
struct Place {
  std::uint8_t offset = 0;
  std::uint8_t width = 0;  // In bytes.
  std::uint32_t mask = kAllBits;
  std::uint8_t unit = 1;
  std::uint8_t plus = 0;

  [[nodiscard]] constexpr bool is_constant() const { return width == 0 && plus != 0; }
  [[nodiscard]] constexpr bool is_computed() const { return width == 0 && plus == 0; }
  [[nodiscard]] constexpr int shift() const { return std::countr_zero(mask); }
};
inline constexpr Place kComputed{};

struct FieldRow {
  PacketField field;
  std::string_view name;
  Form form;
  Header header;
  Place place;
  Place ipv6_place = place;

  [[nodiscard]] constexpr const Place& place_in(int ip_version) const {
    return ip_version == 4 ? place : ipv6_place;
  }
  [[nodiscard]] constexpr bool is_number() const {
    return form == Form::number || form == Form::bits || form == Form::flag;
  }
  // The field's value, given the bytes at `at`, which is one of its places.
  [[nodiscard]] constexpr std::uint32_t value_of(const Place& at, std::uint32_t bytes) const {
    if (form == Form::flag) return (bytes & at.mask) != 0 ? 1 : 0;
    return ((bytes & at.mask) >> at.shift()) * at.unit + at.plus;
  }
  [[nodiscard]] constexpr std::uint32_t largest() const {
    if (place.is_computed()) return place.mask;
    const auto ones = [](const Place& at) {
      return static_cast<std::uint32_t>((std::uint64_t{1} << 8 * at.width) - 1);
    };
    return std::max(value_of(place, ones(place)), value_of(ipv6_place, ones(ipv6_place)));
  }
};

// clang-format off
inline constexpr auto kFieldTable = std::to_array<FieldRow>({
    {PacketField::ip_src, "ip.src", Form::address, Header::ip, {12, 4}, {8, 16}},
    {PacketField::ip_dst, "ip.dst", Form::address, Header::ip, {16, 4}, {24, 16}},
    {PacketField::ip_version, "ip.version", Form::number, Header::ip, {.plus = 4}, {.plus = 6}},
    {PacketField::ip_proto, "ip.proto", Form::number, Header::ip, {9, 1}, kComputed},
    {PacketField::ip_len, "ip.len", Form::number, Header::ip, {2, 2}, {4, 2, kAllBits, 1, 40}},
    {PacketField::ip_hdr_len, "ip.hdr_len", Form::number, Header::ip, {0, 1, 0x0f, 4}, {.plus = 40}},
    {PacketField::ip_ttl, "ip.ttl", Form::number, Header::ip, {8, 1}, {7, 1}},
    {PacketField::ip_id, "ip.id", Form::number, Header::ipv4, {4, 2}},
    {PacketField::ip_frag_offset, "ip.frag_offset", Form::number, Header::ip, {6, 2, 0x1fff}, kComputed},
    {PacketField::ip_opt_type, "ip.opt.type", Form::number, Header::ipv4_options, {20, 1}},
    {PacketField::ip_fragmented, "ip.fragmented", Form::flag, Header::ip, {6, 2, 0x3fff}, kComputed},
    {PacketField::ip_flags_df, "ip.flags.df", Form::flag, Header::ipv4, {6, 1, 0x40}},
    {PacketField::ip_flags_mf, "ip.flags.mf", Form::flag, Header::ipv4, {6, 1, 0x20}},
    {PacketField::tcp_srcport, "tcp.srcport", Form::number, Header::tcp, {0, 2}},
    {PacketField::tcp_dstport, "tcp.dstport", Form::number, Header::tcp, {2, 2}},
    {PacketField::tcp_flags, "tcp.flags", Form::bits, Header::tcp, {13, 1}},
    {PacketField::tcp_window_size_value, "tcp.window_size_value", Form::number, Header::tcp, {14, 2}},
    {PacketField::tcp_hdr_len, "tcp.hdr_len", Form::number, Header::tcp, {12, 1, 0xf0, 4}},
    {PacketField::tcp_seq_raw, "tcp.seq_raw", Form::number, Header::tcp, {4, 4}},
    {PacketField::tcp_ack_raw, "tcp.ack_raw", Form::number, Header::tcp, {8, 4}},
    {PacketField::udp_srcport, "udp.srcport", Form::number, Header::udp, {0, 2}},
    {PacketField::udp_dstport, "udp.dstport", Form::number, Header::udp, {2, 2}},
    {PacketField::udp_length, "udp.length", Form::number, Header::udp, {4, 2}},
    {PacketField::icmp_type, "icmp.type", Form::number, Header::icmp, {0, 1}},
    {PacketField::icmp_code, "icmp.code", Form::number, Header::icmp, {1, 1}},
    {PacketField::icmpv6_type, "icmpv6.type", Form::number, Header::icmpv6, {0, 1}},
    {PacketField::icmpv6_code, "icmpv6.code", Form::number, Header::icmpv6, {1, 1}},
    {PacketField::dns_id, "dns.id", Form::bits, Header::dns, {0, 2}},
    {PacketField::dns_flags, "dns.flags", Form::bits, Header::dns, {2, 2}},
    {PacketField::dns_flags_response, "dns.flags.response", Form::flag, Header::dns, {2, 1, 0x80}},
    {PacketField::dns_flags_opcode, "dns.flags.opcode", Form::number, Header::dns, {2, 1, 0x78}},
    {PacketField::dns_flags_rcode, "dns.flags.rcode", Form::number, Header::dns, {3, 1, 0x0f}},
    {PacketField::dns_count_queries, "dns.count.queries", Form::number, Header::dns, {4, 2}},
    {PacketField::dns_count_answers, "dns.count.answers", Form::number, Header::dns, {6, 2}},
    {PacketField::dns_qry_name, "dns.qry.name", Form::dns_name, Header::dns_question, kComputed},
    {PacketField::dns_qry_name_len, "dns.qry.name.len", Form::number, Header::dns_question, {.mask = 0xff}},
    {PacketField::dns_count_labels, "dns.count.labels", Form::number, Header::dns_question, {.mask = 0x7f}},
    {PacketField::dns_qry_type, "dns.qry.type", Form::number, Header::dns_question, {0, 2}},
    {PacketField::dns_qry_class, "dns.qry.class", Form::number, Header::dns_question, {2, 2}},
    {PacketField::tcp_flags_fin, "tcp.flags.fin", Form::flag, Header::tcp, {13, 1, 0x01}},
    {PacketField::tcp_flags_syn, "tcp.flags.syn", Form::flag, Header::tcp, {13, 1, 0x02}},
    {PacketField::tcp_flags_reset, "tcp.flags.reset", Form::flag, Header::tcp, {13, 1, 0x04}},
    {PacketField::tcp_flags_push, "tcp.flags.push", Form::flag, Header::tcp, {13, 1, 0x08}},
    {PacketField::tcp_flags_ack, "tcp.flags.ack", Form::flag, Header::tcp, {13, 1, 0x10}},
    {PacketField::tcp_flags_urg, "tcp.flags.urg", Form::flag, Header::tcp, {13, 1, 0x20}},
    {PacketField::tcp_flags_ecn, "tcp.flags.ecn", Form::flag, Header::tcp, {13, 1, 0x40}},
    {PacketField::tcp_flags_cwr, "tcp.flags.cwr", Form::flag, Header::tcp, {13, 1, 0x80}},
    {PacketField::ip, "ip", Form::bytes, Header::ip, {0}},
    {PacketField::tcp, "tcp", Form::bytes, Header::tcp, {0}},
    {PacketField::udp, "udp", Form::bytes, Header::udp, {0}},
    {PacketField::icmp, "icmp", Form::bytes, Header::icmp, {0}},
    {PacketField::icmpv6, "icmpv6", Form::bytes, Header::icmpv6, {0}},
    {PacketField::dns, "dns", Form::bytes, Header::dns, {0}},
    {PacketField::tcp_options, "tcp.options", Form::bytes, Header::tcp, {20}},
    {PacketField::tcp_payload, "tcp.payload", Form::bytes, Header::tcp, kComputed},
    {PacketField::udp_payload, "udp.payload", Form::bytes, Header::udp, {8}},
});
// clang-format on

constexpr const FieldRow& row_of(PacketField field) {
  return kFieldTable[static_cast<std::size_t>(field)];
}

static_assert(std::ranges::all_of(kFieldTable,
                                  [](const FieldRow& row) { return &row_of(row.field) == &row; }),
              "the rows are in the order of PacketField");

// The protocol that a packet must have, to have the field.
constexpr std::optional<std::uint8_t> protocol_with(PacketField field) {
  switch (row_of(field).header) {
    case Header::tcp: return packet::kProtocolTcp;
    case Header::udp:
    case Header::dns:
    case Header::dns_question: return packet::kProtocolUdp;
    case Header::icmp: return packet::kProtocolIcmp;
    case Header::icmpv6: return packet::kProtocolIcmpv6;
    default: return std::nullopt;
  }
}

constexpr bool exists_in(PacketField field, int ip_version) {
  const Header header = row_of(field).header;
  if (ip_version == 4) return header != Header::icmpv6;
  return header != Header::ipv4 && header != Header::ipv4_options && header != Header::icmp;
}

// The field of raw bytes in which the offsets of a header count. Not for Header::dns_question.
constexpr PacketField bytes_of(Header header) {
  switch (header) {
    case Header::tcp: return PacketField::tcp;
    case Header::udp: return PacketField::udp;
    case Header::icmp: return PacketField::icmp;
    case Header::icmpv6: return PacketField::icmpv6;
    case Header::dns: return PacketField::dns;
    default: return PacketField::ip;
  }
}

// The field of Form::bits that holds a flag, as tcp.flags holds tcp.flags.syn.
constexpr std::optional<PacketField> bits_holding(PacketField flag) {
  const FieldRow& part = row_of(flag);
  for (const FieldRow& row : kFieldTable) {
    if (part.form == Form::flag && row.form == Form::bits && row.header == part.header &&
        row.place.offset == part.place.offset && row.place.width == part.place.width) {
      return row.field;
    }
  }
  return std::nullopt;
}

// From the start of the header to the end of the packet; empty if the packet lacks it.
inline packet::Bytes header_bytes(Header header, const packet::View& view) {
  const auto transport = [&](packet::Transport wanted) {
    return view.transport == wanted ? view.transport_bytes() : packet::Bytes{};
  };
  switch (header) {
    case Header::ip: return view.ip_bytes();
    case Header::ipv4: return view.version == 4 ? view.ip_bytes() : packet::Bytes{};
    case Header::ipv4_options:
      return view.version == 4 && view.ip_header_length() > 20 ? view.ip_bytes() : packet::Bytes{};
    case Header::tcp: return transport(packet::Transport::tcp);
    case Header::udp: return transport(packet::Transport::udp);
    case Header::icmp: return transport(packet::Transport::icmp);
    case Header::icmpv6: return transport(packet::Transport::icmpv6);
    case Header::dns: return packet::dns_message(view);
    case Header::dns_question: break;
  }
  const auto question = packet::dns_question(packet::dns_message(view));
  return question ? question->rest : packet::Bytes{};
}

// The value of a row that is_number(); nothing if the packet lacks it.
inline std::optional<std::uint32_t> read_number(const FieldRow& row, const packet::View& view) {
  if (!view.is_ip()) return std::nullopt;
  const Place& at = row.place_in(view.version);
  if (at.is_constant()) return at.plus;
  if (at.is_computed()) {
    if (row.field == PacketField::ip_proto) return view.protocol;
    if (row.field == PacketField::ip_frag_offset) return view.fragment_offset;
    if (row.field == PacketField::ip_fragmented) return view.fragmented;
    const auto question = packet::dns_question(packet::dns_message(view));
    if (!question) return std::nullopt;
    return row.field == PacketField::dns_count_labels ? question->labels : question->text_length();
  }
  const packet::Bytes header = header_bytes(row.header, view);
  if (header.size() < std::size_t{at.offset} + at.width) return std::nullopt;
  std::uint32_t bytes = 0;
  for (const std::uint8_t byte : header.subspan(at.offset, at.width)) bytes = bytes << 8 | byte;
  return row.value_of(at, bytes);
}

}  // namespace edgeutils::rules

#include "common/rules/packet_subject.h"

#include "common/expr/evaluate.h"
#include "common/packet/dns.h"
#include "common/packet/ethernet.h"

namespace edgeutils::rules {
namespace {

using packet::Transport;
using packet::View;

std::optional<std::uint32_t> ipv4_number(const View& view, PacketField field) {
  switch (field) {
    case PacketField::ip_id: return view.ip_id();
    case PacketField::ip_flags_df: return view.dont_fragment();
    case PacketField::ip_flags_mf: return view.more_fragments();
    case PacketField::ip_opt_type:
      if (view.ip_header_length() > 20 && view.ip_bytes().size() > 20) return view.ip()[20];
      return std::nullopt;
    default: return std::nullopt;
  }
}

std::optional<std::uint32_t> tcp_number(const View& view, PacketField field) {
  switch (field) {
    case PacketField::tcp_srcport: return view.source_port();
    case PacketField::tcp_dstport: return view.destination_port();
    case PacketField::tcp_flags: return view.tcp_flags();
    case PacketField::tcp_window_size_value: return view.tcp_window();
    case PacketField::tcp_hdr_len: return view.tcp_header_length();
    case PacketField::tcp_seq_raw: return view.tcp_sequence();
    case PacketField::tcp_ack_raw: return view.tcp_acknowledgement();
    default: break;
  }
  const int bit = static_cast<int>(field) - static_cast<int>(PacketField::tcp_flags_fin);
  if (bit < 0 || bit > 7) return std::nullopt;
  return (view.tcp_flags() >> bit) & 1U;
}

std::optional<std::uint32_t> question_number(packet::Bytes message, PacketField field) {
  const auto question = packet::dns_question(message);
  if (!question) return std::nullopt;
  const auto word_after_name = [&](std::size_t at) -> std::optional<std::uint32_t> {
    if (question->rest.size() < at + 2) return std::nullopt;
    return packet::load_be16(&question->rest[at]);
  };
  switch (field) {
    case PacketField::dns_qry_name_len: return question->text_length();
    case PacketField::dns_count_labels: return question->labels;
    case PacketField::dns_qry_type: return word_after_name(0);
    case PacketField::dns_qry_class: return word_after_name(2);
    default: return std::nullopt;
  }
}

std::optional<std::uint32_t> dns_number(packet::Bytes message, PacketField field) {
  if (message.empty()) return std::nullopt;
  const std::uint32_t flags = packet::load_be16(&message[2]);
  switch (field) {
    case PacketField::dns_id: return packet::load_be16(message.data());
    case PacketField::dns_flags: return flags;
    case PacketField::dns_flags_response: return flags >> 15;
    case PacketField::dns_flags_opcode: return flags >> 11 & 15;
    case PacketField::dns_flags_rcode: return flags & 15;
    case PacketField::dns_count_queries: return packet::load_be16(&message[4]);
    case PacketField::dns_count_answers: return packet::load_be16(&message[6]);
    default: return question_number(message, field);
  }
}

std::optional<std::uint32_t> transport_number(const View& view, PacketField field) {
  switch (view.transport) {
    case Transport::tcp: return tcp_number(view, field);
    case Transport::udp:
      if (field == PacketField::udp_srcport) return view.source_port();
      if (field == PacketField::udp_dstport) return view.destination_port();
      if (field == PacketField::udp_length) return view.udp_length();
      return dns_number(packet::dns_message(view), field);
    case Transport::icmp:
      if (field == PacketField::icmp_type) return view.icmp_type();
      if (field == PacketField::icmp_code) return view.icmp_code();
      break;
    case Transport::icmpv6:
      if (field == PacketField::icmpv6_type) return view.icmp_type();
      if (field == PacketField::icmpv6_code) return view.icmp_code();
      break;
    case Transport::none: break;
  }
  return std::nullopt;
}

packet::Bytes tcp_options(const View& view) {
  if (view.transport != Transport::tcp || view.tcp_header_length() <= 20) return {};
  const packet::Bytes segment = view.transport_bytes();
  return segment.first(std::min<std::size_t>(segment.size(), view.tcp_header_length())).subspan(20);
}

packet::Bytes packet_bytes(const View& view, PacketField field) {
  const auto of = [&](Transport wanted, packet::Bytes bytes) {
    return view.transport == wanted ? bytes : packet::Bytes();
  };
  switch (field) {
    case PacketField::ip_src: return view.source();
    case PacketField::ip_dst: return view.destination();
    case PacketField::ip: return view.ip_bytes();
    case PacketField::tcp: return of(Transport::tcp, view.transport_bytes());
    case PacketField::udp: return of(Transport::udp, view.transport_bytes());
    case PacketField::icmp: return of(Transport::icmp, view.transport_bytes());
    case PacketField::icmpv6: return of(Transport::icmpv6, view.transport_bytes());
    case PacketField::dns: return packet::dns_message(view);
    case PacketField::tcp_options: return tcp_options(view);
    case PacketField::tcp_payload: return of(Transport::tcp, view.payload());
    default: return of(Transport::udp, view.payload());
  }
}

}  // namespace

std::optional<std::uint32_t> packet_number(const View& view, PacketField field) {
  if (!view.is_ip()) return std::nullopt;
  switch (field) {
    case PacketField::ip_version: return view.version;
    case PacketField::ip_proto: return view.protocol;
    case PacketField::ip_len: return view.ip_length();
    case PacketField::ip_hdr_len: return view.ip_header_length();
    case PacketField::ip_ttl: return view.ttl();
    case PacketField::ip_frag_offset: return view.fragment_offset;
    case PacketField::ip_fragmented: return view.fragmented;
    default: break;
  }
  const auto number = view.version == 4 ? ipv4_number(view, field) : std::nullopt;
  return number ? number : transport_number(view, field);
}

void PacketSubject::reset(const packet::Frame& frame, packet::Unwrap unwrap) {
  reset(frame, packet::decode(frame.bytes, frame.link, unwrap));
}

void PacketSubject::reset(const packet::Frame& frame, const View& decoded) {
  frame_ = frame;
  view_ = decoded;
  forget();
}

bool PacketSubject::matches(const Match& match) {
  if (always_passes()) return false;
  if (!match.filter) return expr::holds(*match.expression, *this);
  if (frame_.link == packet::LinkType::ethernet && !view_.wrapped) {
    return match.filter->matches(frame_.bytes, frame_.wire_length);
  }
  const packet::Bytes plain = packet::ethernet_around(view_.ip_bytes(), view_.version, ethernet_);
  const auto not_captured = static_cast<std::uint32_t>(frame_.wire_length - frame_.bytes.size());
  return match.filter->matches(plain, static_cast<std::uint32_t>(plain.size()) + not_captured);
}

expr::Value PacketSubject::fetch(const expr::Field& field) {
  const auto which = packet_field(field);
  if (!which || !view_.is_ip()) return {};
  if (which == PacketField::dns_qry_name) {
    const auto question = packet::dns_question(packet::dns_message(view_));
    return question ? arena().keep_text(question->text()) : expr::Value();
  }
  if (field.raw || field.type.is(expr::Scalar::address)) {
    const packet::Bytes bytes = packet_bytes(view_, *which);
    return bytes.empty() ? expr::Value() : expr::Value::of_bytes(bytes);
  }
  const auto number = packet_number(view_, *which);
  return number ? expr::Value::of_number(*number) : expr::Value();
}

}  // namespace edgeutils::rules

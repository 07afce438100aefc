#include "tools/fpscan/packets/kinds.h"

#include "common/base/text.h"
#include "common/packet/dns.h"
#include "common/sketch/hash.h"

namespace edgeutils::fpscan::packets {
namespace {

Kind tcp_kind(const Sample& sample, const Parameters& parameters) {
  const std::uint8_t flags = sample.view().tcp_flags();
  const bool acknowledges = (flags & packet::kTcpAck) != 0;
  if (sample.has(rules::PacketField::tcp_flags) && !are_ordinary_flags(flags)) {
    return Kind::stray_segment;
  }
  if ((flags & packet::kTcpRst) != 0) {
    return sample.view().source_port() < kFirstClientPort ? Kind::server_reset : Kind::reset;
  }
  if ((flags & packet::kTcpSyn) != 0) return acknowledges ? Kind::syn_ack : Kind::syn;
  if (sample.host.connection == packet::HostFacts::Connection::none) return Kind::stray_segment;
  const bool is_large = sample.view().ip_length() > parameters.small_packet;
  return is_large && !sample.presampled && !sample.is_record() ? Kind::lone_data : Kind::segment;
}

// Where the payload was not captured, the port alone decides.
Kind udp_kind(const Sample& sample, const Parameters& parameters) {
  const packet::View view = sample.view();
  const packet::Bytes payload = sample.payload();
  const auto uses = [&](int port) {
    return view.source_port() == port || view.destination_port() == port;
  };
  const bool has_dns_header = payload.size() >= packet::kDnsHeaderSize;
  if (view.source_port() == packet::kDnsPort && (!has_dns_header || payload[2] >= 0x80)) {
    return Kind::dns_answer;
  }
  if (view.destination_port() == packet::kDnsPort &&
      (view.size < view.ip_length() || (packet::dns_question(payload) && payload[2] < 0x80))) {
    return Kind::dns_query;
  }
  // NTP's modes 6 and 7 are its control messages, which amplify.
  if (uses(kNtpPort) && view.ip_length() <= parameters.small_packet &&
      (payload.empty() || (payload[0] & 7) < 6)) {
    return Kind::ntp;
  }
  if (payload.empty() && view.size == view.ip_length()) return Kind::udp;
  // RFC 9000, section 17: the second bit is always set, and the first marks a long header.
  if (uses(kHttpsPort) && (payload.empty() || (payload[0] & 0x40) != 0)) {
    return payload.empty() || payload[0] < 0x80 ? Kind::quic : Kind::quic_handshake;
  }
  return Kind::udp;
}

}  // namespace

Kind kind_of(const Sample& sample, const Parameters& parameters) {
  if (sample.layout.fragmented) return Kind::fragment;
  if (sample.is_tcp()) return tcp_kind(sample, parameters);
  if (sample.is_udp()) return udp_kind(sample, parameters);
  return sample.layout.has_icmp() ? Kind::icmp : Kind::other;
}

double usual_share_of(Kind kind, const Parameters& parameters) {
  switch (kind) {
    case Kind::syn:
    case Kind::syn_ack:
    case Kind::reset:
    case Kind::server_reset:
    case Kind::lone_data:
    case Kind::quic_handshake: return parameters.common;
    case Kind::dns_stranger: return 1 - 2 * parameters.common;
    case Kind::stray_segment:
    case Kind::icmp: return parameters.uncommon;
    case Kind::udp:
    case Kind::fragment:
    case Kind::other: return parameters.rare;
    default: return 1;
  }
}

bool are_ordinary_flags(std::uint8_t flags) {
  using namespace packet;
  constexpr int kCongestionBits = 0xc0;
  const int rest = flags & ~kCongestionBits;
  return (rest & ~kTcpAck) == kTcpSyn || (rest & ~kTcpAck) == kTcpRst ||
         (rest & ~(kTcpPush | kTcpFin)) == kTcpAck;
}

Value dns_suffix(const Sample& sample, std::size_t labels) {
  const auto question = packet::dns_question(packet::dns_message(sample.view()));
  if (!question || question->labels <= labels) return kAbsent;
  std::uint64_t hash = 0;
  std::size_t left = question->labels;
  for (packet::Bytes name = question->name; left > 0; name = name.subspan(1 + name[0]), --left) {
    if (labels != 0 && left > labels) continue;
    for (const char c : name.subspan(1, name[0])) {
      if (!is_alnum(c) && c != '-' && c != '_') return kAbsent;
      hash = hash * 131 + to_lower(c);
    }
    hash = hash_word(hash);
  }
  return hash >> 1;
}

}  // namespace edgeutils::fpscan::packets

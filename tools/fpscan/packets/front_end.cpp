#include "tools/fpscan/packets/front_end.h"

#include <cmath>

#include "tools/fpscan/packets/kinds.h"

namespace edgeutils::fpscan::packets {
namespace {

using Reading = MinedField::Reading;
using enum rules::PacketField;

constexpr Value kHttpPort = 80;
constexpr Value kLargestTcpHeader = 60;
constexpr Value kSmallestFullPacket = 1228;  // QUIC's least, over IPv4.
constexpr Value kMaximumSegmentSizeOption = 2;
constexpr std::size_t kQuicHeaderBytes = 6;  // The form, the version and the length of an id.

// How likely users are to meet a condition.
struct Likelihood {
  double one = 1;  // A client of some service.
  double all = 1;  // Nearly all the clients of one service, as when its protocol fixes the value.
};

bool is_query(Kind kind) { return kind >= Kind::dns_query && kind <= Kind::dns_stranger; }
bool is_tcp_kind(Kind kind) { return kind <= Kind::stray_segment; }

const Condition* source_port_in(const Pattern& pattern) {
  const Condition* udp_port = condition_on(pattern, udp_srcport);
  return udp_port != nullptr ? udp_port : condition_on(pattern, tcp_srcport);
}

// Grades the conditions of one pattern by what ordinary programs send.
class Grader {
 public:
  Grader(const Parameters& parameters, Kind kind, int ip_version, const Pattern& service,
         const Pattern& pattern)
      : p_(parameters),
        kind_(kind),
        ip_header_(ip_version == 4 ? 20 : 40),
        server_port_(source_port_in(service)),
        pattern_(pattern) {}

  // One grade for each thing that the pattern says.
  [[nodiscard]] std::vector<Likelihood> grades() const {
    std::vector<Likelihood> grades = {length(), options(), payload(), name()};
    for (const Condition& condition : pattern_) {
      const MinedField& field = mined_fields()[condition.field];
      if (field.reading == Reading::number) grades.push_back(number(field.base, condition));
      if (field.reading == Reading::odd_protocol) grades.push_back(rare());
      if (field.reading == Reading::source) grades.push_back({p_.rare, 1});
    }
    return grades;
  }

 private:
  [[nodiscard]] Likelihood rare() const { return {p_.rare, p_.rare}; }
  [[nodiscard]] Likelihood rare_if(bool is_rare, Likelihood otherwise = {}) const {
    return is_rare ? rare() : otherwise;
  }

  [[nodiscard]] Pattern conditions_of(Reading reading) const {
    Pattern conditions;
    std::ranges::copy_if(pattern_, std::back_inserter(conditions), [&](const Condition& each) {
      return mined_fields()[each.field].reading == reading;
    });
    return conditions;
  }

  [[nodiscard]] Likelihood number(rules::PacketField field, const Condition& condition) const {
    const Value value = condition.values[0];
    switch (field) {
      case ip_proto: return rare_if(value != packet::kProtocolTcp && value != packet::kProtocolUdp);
      case ip_fragmented: return rare();
      case tcp_flags:
        return rare_if(std::ranges::none_of(condition.values, are_ordinary_flags),
                       {is_reset(kind_) ? p_.uncommon : 1, 1});
      case udp_srcport:
        return server_port_ != nullptr ? server_port(value) : Likelihood{p_.uncommon, 1};
      case tcp_srcport:
        return {value == kHttpPort || value == kHttpsPort ? 1 : p_.uncommon,
                is_reset(kind_) ? p_.uncommon : 1};
      case tcp_dstport:
      case udp_dstport: return client_port(value);
      case tcp_hdr_len: return rare_if(kind_ == Kind::syn && value == 20 && length().one == 1);
      case tcp_window_size_value:
        if (is_reset(kind_)) return {};
        return rare_if(condition.values.back() == 0, {p_.common, 1 - p_.common});
      case tcp_seq_raw:
      case tcp_ack_raw:
      case ip_id: return rare_if(value != 0);
      // TCP clients forbid fragmenting, though some large servers do not.
      case ip_flags_df:
        if (value != 0) return {};
        return {p_.common, is_tcp_kind(kind_) && server_port_ == nullptr ? p_.common : 1};
      case ip_ttl: return {p_.common, value > 128 ? p_.common : 1};
      case ip_hdr_len: return rare_if(value != ip_header_);
      case ip_len:
      case icmp_type:
      case icmpv6_type:
      case dns_qry_type: return {};
      default: return {p_.common, 1};
    }
  }

  // Every host is a client of DNS, NTP and QUIC. Servers on another port do not all answer one host
  // at once, but peers talk from one port to the same.
  [[nodiscard]] Likelihood server_port(Value port) const {
    if (port == packet::kDnsPort || port == kNtpPort || port == kHttpsPort) return {};
    return rare_if(exact_value(pattern_, udp_dstport) != port, {p_.common, 1});
  }

  // Answers go to a port that the client picked, unless it asks from the server's own.
  [[nodiscard]] Likelihood client_port(Value port) const {
    if (server_port_ == nullptr || server_port_->accepts(port)) return {};
    return rare_if(port < kFirstClientPort, {p_.rare, 1});
  }

  [[nodiscard]] Likelihood length() const {
    const Condition* length = condition_on(pattern_, ip_len);
    const bool is_short = !conditions_of(Reading::short_length).empty();
    if ((length == nullptr && !is_short) || is_query(kind_) || kind_ == Kind::ntp) return {};
    const Value least = length != nullptr ? length->values.front() : 0;
    const Value most = length != nullptr ? length->values.back() : kPaddedLength;
    if (kind_ == Kind::syn || kind_ == Kind::syn_ack) {
      // Stacks offer several options in a handshake, and next to none send data with it.
      if (least > ip_header_ + kLargestTcpHeader) return rare();
      if (most > ip_header_ + kPaddedLength - 20) return {};
      if (kind_ == Kind::syn_ack) return {p_.rare, 1};
      return rare_if(least <= ip_header_ + 20 && (length == nullptr || most == least),
                     {p_.uncommon, p_.uncommon});
    }
    if (is_tcp_kind(kind_) && least <= ip_header_ + kLargestTcpHeader) return {p_.common, 1};
    if (length == nullptr || length->is_range) {
      // Most answers that a resolver gets are small, and every service gets small packets.
      return rare_if(kind_ == Kind::dns_answer && least > 2 * p_.small_packet,
                     {least > p_.small_packet ? p_.common : 1, 1});
    }
    const bool fills =
        most >= (kind_ == Kind::quic || kind_ == Kind::quic_handshake || kind_ == Kind::segment
                     ? kSmallestFullPacket
                     : kSmallestFullPacket + 52);
    if (kind_ == Kind::lone_data) {
      // A stack pushes the last segment of a message, so one without that flag has neighbours.
      const bool may_be_last = exact_value(pattern_, tcp_flags) != packet::kTcpAck;
      return {fills ? p_.uncommon : p_.rare, may_be_last ? p_.uncommon : p_.rare};
    }
    if (least <= p_.small_packet || fills) return {p_.uncommon, 1};
    return {p_.rare, is_tcp_kind(kind_) ? p_.common : p_.rare};
  }

  // Every stack's SYN starts its options with the segment size.
  [[nodiscard]] Likelihood options() const {
    const Pattern bytes = conditions_of(Reading::option_byte);
    if (bytes.empty() || (kind_ != Kind::syn && kind_ != Kind::syn_ack)) return {};
    const bool has_first = mined_fields()[bytes[0].field].at == 0;
    return rare_if(has_first && bytes[0].values[0] != kMaximumSegmentSizeOption, {p_.common, 1});
  }

  [[nodiscard]] Likelihood payload() const {
    const bool is_dns = is_query(kind_) || kind_ == Kind::dns_answer;
    const bool opens_quic = kind_ == Kind::quic_handshake && server_port_ == nullptr;
    const std::size_t known_header = is_dns       ? packet::kDnsHeaderSize + 1
                                     : opens_quic ? kQuicHeaderBytes
                                                  : 0;
    double telling = 0;  // Zeros pad all kinds of fields, so they say little.
    const Pattern bytes = conditions_of(Reading::payload_byte);
    for (const Condition& byte : bytes) {
      if (mined_fields()[byte.field].at >= known_header)
        telling += byte.values[0] != 0 ? 1 : p_.common;
    }
    if (kind_ == Kind::ntp) return {};
    // QUIC encrypts part of its first byte.
    const bool is_quic = kind_ == Kind::quic || kind_ == Kind::quic_handshake;
    if (is_quic && !bytes.empty() && mined_fields()[bytes[0].field].at == 0) {
      return {p_.rare * std::pow(p_.common, telling), p_.rare};
    }
    if (is_query(kind_)) {
      return telling > p_.protocol_header && conditions_of(Reading::dns_suffix).empty()
                 ? zone()
                 : Likelihood{};
    }
    return {std::pow(p_.common, telling),
            std::pow(0.5, std::max(telling - p_.protocol_header, 0.0))};
  }

  [[nodiscard]] Likelihood name() const {
    const Pattern names = conditions_of(Reading::dns_suffix);
    if (names.empty()) return {};
    const bool is_whole = mined_fields()[names[0].field].at == 0;
    if (!is_query(kind_)) return {is_whole ? p_.rare : p_.uncommon, is_whole ? p_.uncommon : 1};
    // Resolvers that ask for one name ask for its IPv4 and IPv6 addresses, and more.
    if (is_whole && condition_on(pattern_, dns_qry_type) != nullptr)
      return {p_.uncommon, p_.common};
    return zone();
  }

  // All of a server's queries may be for one zone, but then resolvers ask for the same names.
  [[nodiscard]] Likelihood zone() const {
    return {p_.uncommon, kind_ == Kind::dns_query ? 1 : p_.common};
  }

  const Parameters& p_;
  Kind kind_;
  Value ip_header_;
  const Condition* server_port_;  // Null unless the senders are servers.
  const Pattern& pattern_;
};

}  // namespace

PacketFrontEnd::PacketFrontEnd(const Parameters& given, rules::Target target, int ip_version,
                               const Caution& caution)
    : FrontEnd(given),
      fields_(field_uses(target, ip_version)),
      ip_version_(ip_version),
      caution_(caution) {}

// What users share tends to go together, so only the most telling condition counts.
double PacketFrontEnd::usual_share(std::uint8_t kind, const Pattern& pattern) const {
  // To a host that has only just begun to learn, every resolver is a stranger.
  const bool is_early = static_cast<Kind>(kind) == Kind::dns_stranger && !caution_.has_seen_calm;
  const double share = is_early ? 1 : usual_share_of(static_cast<Kind>(kind), parameters);
  if (pattern.empty()) return share;
  const Pattern service = service_of(kind, pattern);
  const auto grades =
      Grader(parameters, static_cast<Kind>(kind), ip_version_, service, pattern).grades();
  return share * std::ranges::min(grades, {}, &Likelihood::all).all;
}

// If many senders share a port, they are servers, and the victim is a client of theirs.
Pattern PacketFrontEnd::service_of(std::uint8_t kind, const Pattern& description) const {
  const bool has_ports = static_cast<Kind>(kind) != Kind::fragment;
  const Condition* source_port = source_port_in(description);
  const Condition* senders = find_condition(description, mined_.size() - 1);
  const bool are_few = senders != nullptr && senders->values.size() < parameters.shortest_stream;
  const bool from_servers = source_port != nullptr && !are_few &&
                            static_cast<Kind>(kind) != Kind::syn &&
                            !is_query(static_cast<Kind>(kind));
  Pattern service;
  std::ranges::copy_if(description, std::back_inserter(service), [&](const Condition& condition) {
    const MinedField& field = mined_[condition.field];
    if (field.reading == Reading::odd_protocol) return !exact_value(description, ip_proto);
    if (field.base == tcp_dstport || field.base == udp_dstport) {
      return has_ports && (!from_servers || source_port->accepts(condition.values[0]));
    }
    return field.base == ip_proto || field.base == icmp_type || field.base == icmpv6_type ||
           (&condition == source_port && has_ports && from_servers);
  });
  return service;
}

// Without its reset, a connection only ends later.
bool PacketFrontEnd::is_needed(std::uint8_t kind) const {
  return !is_reset(static_cast<Kind>(kind));
}

// A rule on handshakes hits a client through one packet in many, so only those packets show it.
bool PacketFrontEnd::compares(std::uint8_t kind, std::uint8_t other) const {
  const auto sort = static_cast<Kind>(kind);
  return kind == other || (sort != Kind::syn && sort != Kind::syn_ack);
}

double PacketFrontEnd::chance(std::uint8_t kind, const Pattern& service, const Pattern& pattern,
                              ClientsSeen seen) const {
  const auto sort = static_cast<Kind>(kind);
  const bool to_one_port = condition_on(service, udp_dstport) != nullptr;
  const bool has_clients = to_one_port || is_tcp_kind(sort) || source_port_in(service) != nullptr;
  // Had anyone used this port, a capture that shows a crowd of the host's users would show them
  // too.
  const bool is_unused = !is_tcp_kind(sort) && usual_share_of(sort, parameters) < 1 &&
                         seen.of_victim >= parameters.crowd &&
                         !(to_one_port && caution_.unattended);
  const bool seen_enough =
      is_unused || seen.of_service >= (caution_.unattended ? parameters.prior_clients : 1);
  // A watcher that has seen no calm cannot tell a flood from a busy service that never replies.
  if (to_one_port && !seen_enough && !caution_.has_seen_calm) return 1;
  // For these, a challenge costs users nothing, so a block must be safe whoever they are.
  const bool challenge_is_exact = caution_.provable[kind] && (is_tcp_kind(sort) || is_query(sort));
  // A forger picks its addresses freely, so a list of them is no better than a challenge.
  const bool lists_senders =
      caution_.provable[kind] && find_condition(pattern, mined_.size() - 1) != nullptr;
  const bool may_copy_users = has_clients && (!seen_enough || challenge_is_exact || lists_senders);
  double chance = 1;
  for (const Likelihood& grade : Grader(parameters, sort, ip_version_, service, pattern).grades()) {
    chance *= may_copy_users ? std::max(grade.all, grade.one) : grade.one;
  }
  return chance;
}

}  // namespace edgeutils::fpscan::packets

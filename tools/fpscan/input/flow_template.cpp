#include "tools/fpscan/input/flow_template.h"

#include <algorithm>

namespace edgeutils::fpscan {
namespace {

constexpr std::uint16_t kVariableLength = 65535;
constexpr std::uint32_t kReverseEnterprise = 29305;  // RFC 5103.

constexpr std::int64_t kMicroseconds = 1'000;
constexpr std::int64_t kMilliseconds = 1'000'000;
constexpr std::int64_t kSeconds = 1'000'000'000;
constexpr std::int64_t kNtpFormat = -1;  // Seconds since 1900, and a binary fraction.

struct KnownElement {
  std::uint16_t number;
  Element element;
  std::int64_t unit_ns = 0;
  std::uint32_t enterprise = 0;
};

// https://www.iana.org/assignments/ipfix, whose numbers NetFlow 9 shares.
constexpr auto kKnownElements = std::to_array<KnownElement>({
    {1, Element::bytes},
    {2, Element::packets},
    {4, Element::protocol},
    {6, Element::tcp_flags},
    {7, Element::source_port},
    {8, Element::source_v4},
    {10, Element::input},
    {11, Element::destination_port},
    {12, Element::destination_v4},
    {14, Element::output},
    {21, Element::end_uptime},
    {22, Element::start_uptime},
    {23, Element::other_bytes},
    {24, Element::other_packets},
    {27, Element::source_v6},
    {28, Element::destination_v6},
    {32, Element::icmp_type_and_code},
    {34, Element::sampling_rate},
    {48, Element::sampler},
    {50, Element::sampling_rate},
    {52, Element::least_ttl},
    {53, Element::most_ttl},
    {60, Element::ip_version},
    {61, Element::direction},
    {85, Element::other_bytes},
    {86, Element::other_packets},
    {88, Element::fragment_offset},
    {103, Element::frame_size},
    {104, Element::ethernet_frame},
    {139, Element::icmp_type_and_code},
    {150, Element::start_time, kSeconds},
    {151, Element::end_time, kSeconds},
    {152, Element::start_time, kMilliseconds},
    {153, Element::end_time, kMilliseconds},
    {154, Element::start_time, kNtpFormat},
    {155, Element::end_time, kNtpFormat},
    {156, Element::start_time, kNtpFormat},
    {157, Element::end_time, kNtpFormat},
    {160, Element::boot_time, kMilliseconds},
    {161, Element::duration, kMilliseconds},
    {162, Element::duration, kMicroseconds},
    {176, Element::icmp_type},
    {177, Element::icmp_code},
    {178, Element::icmp_type},
    {179, Element::icmp_code},
    {180, Element::source_port},
    {181, Element::destination_port},
    {182, Element::source_port},
    {183, Element::destination_port},
    {192, Element::least_ttl},
    {197, Element::fragment_flags},
    {231, Element::other_bytes},
    {232, Element::reverse_bytes},
    {298, Element::other_packets},
    {299, Element::reverse_packets},
    {302, Element::sampler},
    {305, Element::packets_taken},
    {306, Element::packets_skipped},
    {309, Element::packets_taken},
    {310, Element::population},
    {311, Element::probability},
    {312, Element::frame_size},
    {313, Element::ip_packet},
    {315, Element::ethernet_frame},
    {322, Element::end_time, kSeconds},
    {323, Element::end_time, kMilliseconds},
    {324, Element::end_time, kNtpFormat},
    {325, Element::end_time, kNtpFormat},
    {410, Element::frame_bytes_exported},
    {1, Element::reverse_bytes, 0, kReverseEnterprise},
    {2, Element::reverse_packets, 0, kReverseEnterprise},
    {6, Element::reverse_tcp_flags, 0, kReverseEnterprise},
    {85, Element::reverse_bytes, 0, kReverseEnterprise},
    {86, Element::reverse_packets, 0, kReverseEnterprise},
});

// Later times are cut back to this one, in 2106, so that sums and differences cannot overflow.
constexpr std::uint64_t kLatestNs = std::uint64_t{UINT32_MAX} * kSeconds;

std::uint64_t in_nanoseconds(std::uint64_t number, std::int64_t unit_ns) {
  if (unit_ns != kNtpFormat) return std::min(number, kLatestNs / unit_ns) * unit_ns;
  constexpr std::uint32_t kSecondsBefore1970 = 2'208'988'800;
  const std::uint32_t seconds = static_cast<std::uint32_t>(number >> 32U) - kSecondsBefore1970;
  return number == 0 ? 0 : seconds * kSeconds + ((number & UINT32_MAX) * kSeconds >> 32U);
}

}  // namespace

void FlowTemplate::add_field(std::uint32_t enterprise, std::uint16_t number, std::uint16_t length) {
  least_length_ += length == kVariableLength ? 1 : length;
  const auto* known = std::ranges::find_if(kKnownElements, [&](const KnownElement& each) {
    return each.number == number && each.enterprise == enterprise;
  });
  if (length == 0) return;
  fields_.push_back(known == kKnownElements.end() ? Field{Element::unused, length, 0}
                                                  : Field{known->element, length, known->unit_ns});
}

std::optional<FlowTemplate> FlowTemplate::parse(WireReader& set, Kind kind) {
  FlowTemplate parsed;
  parsed.is_options_ = kind == Kind::v9_options || kind == Kind::ipfix_options;
  std::size_t count = set.u16();
  if (kind == Kind::v9_options) {
    // These give lengths in bytes, and their scopes have numbers of their own.
    constexpr std::uint16_t kInterfaceScope = 2;
    constexpr std::uint16_t kInputElement = 10;
    std::size_t scopes = count / 4;
    for (count = set.u16() / 4; scopes > 0 && set.ok(); --scopes) {
      const std::uint16_t number = set.u16() == kInterfaceScope ? kInputElement : 0;
      parsed.add_field(0, number, set.u16());
    }
  }
  if (kind == Kind::ipfix_options && count > 0) set.u16();  // How many of its fields are scopes.
  for (; count > 0 && set.ok(); --count) {
    const std::uint16_t number = set.u16();
    const std::uint16_t length = set.u16();
    const bool is_private =
        number >= 0x8000 && (kind == Kind::ipfix_data || kind == Kind::ipfix_options);
    parsed.add_field(is_private ? set.u32() : 0, is_private ? number - 0x8000 : number, length);
  }
  if (!set.ok() || parsed.least_length_ == 0) return std::nullopt;
  return parsed;
}

const FlowTemplate& FlowTemplate::of_version_5() {
  static const FlowTemplate fixed = [] {
    constexpr auto kFields = std::to_array<std::array<std::uint16_t, 2>>({{8, 4},
                                                                          {12, 4},
                                                                          {0, 4},
                                                                          {10, 2},
                                                                          {14, 2},
                                                                          {2, 4},
                                                                          {1, 4},
                                                                          {22, 4},
                                                                          {21, 4},
                                                                          {7, 2},
                                                                          {11, 2},
                                                                          {0, 1},
                                                                          {6, 1},
                                                                          {4, 1},
                                                                          {0, 9}});
    FlowTemplate made;
    for (const auto& [number, length] : kFields) made.add_field(0, number, length);
    return made;
  }();
  return fixed;
}

bool FlowTemplate::read(WireReader& set, FlowValues& values) const {
  if (set.left() < least_length_) return false;
  values = {};
  for (const Field& field : fields_) {
    std::size_t length = field.length;
    if (length == kVariableLength) {
      length = set.u8();
      if (length == 255) length = set.u16();
    }
    const packet::Bytes bytes = set.take(length);
    if (field.element == Element::unused) continue;
    if (static_cast<std::size_t>(field.element) < kByteElements) {
      values.set_bytes(field.element, bytes);
    } else {
      const std::uint64_t number = load_number(bytes);
      values.set(field.element,
                 field.unit_ns == 0 ? number : in_nanoseconds(number, field.unit_ns));
    }
  }
  return set.ok();
}

}  // namespace edgeutils::fpscan

#include "common/rules/lower_dns.h"

#include "common/base/text.h"
#include "common/packet/dns.h"

namespace edgeutils::rules {
namespace {

// Each dot becomes the length of the label after it, and a zero ends the name. Nothing if no name
// can end with `text`.
std::optional<std::string> as_sent(std::string_view text) {
  std::string sent;
  const std::vector<std::string_view> labels = split(text, '.');
  for (const std::string_view& label : labels) {
    const bool whole = &label != labels.data();
    if (label.size() > packet::kLongestDnsLabel || (whole && label.empty())) return std::nullopt;
    if (whole) sent += static_cast<char>(label.size());
    sent += label;
  }
  return sent.size() < packet::kLongestDnsName ? std::optional(sent + '\0') : std::nullopt;
}

// False for text that lower() or upper() can never give.
bool is_reachable(std::string_view text, LetterCase letters) {
  if (letters == LetterCase::lower) return text == to_lower(text);
  return letters != LetterCase::upper || text == to_upper(text);
}

bool same_name(std::string_view a, std::string_view b, LetterCase letters) {
  return letters == LetterCase::kept ? a == b : equal_ignoring_case(a, b);
}

Condition has_dns_port() {
  const std::vector<expr::IntegerRange> port{{packet::kDnsPort, packet::kDnsPort}};
  return any_of(
      {number_in(PacketField::udp_dstport, port), number_in(PacketField::udp_srcport, port)});
}

Condition name_sent_as(std::string_view sent, LetterCase letters) {
  return all_of(
      {has_dns_question(), all_of(bytes_equal(PacketField::udp_payload, packet::kDnsHeaderSize,
                                              sent, letters != LetterCase::kept))});
}

Condition is_root_if(bool wanted) {
  return wanted ? name_sent_as({"\0", 1}, LetterCase::kept) : constant(false);
}

}  // namespace

Condition is_dns() {
  return all_of(
      {has_dns_port(), byte_is_present(PacketField::udp_payload, packet::kDnsHeaderSize - 1)});
}

Condition has_dns_question() {
  Condition count =
      as_header_bytes(number_in(PacketField::dns_count_queries, {{1, UINT16_MAX}}), 4);
  count.field = PacketField::udp_payload;
  return all_of({has_dns_port(), std::move(count)});
}

Condition has_dns_name() { return number_in(PacketField::dns_qry_name_len, {{0, UINT8_MAX}}); }

Condition dns_name_is(std::string_view name, LetterCase letters) {
  const auto sent = as_sent('.' + std::string(name));
  if (!sent || !is_reachable(name, letters)) return constant(false);
  return any_of(
      {name_sent_as(*sent, letters), is_root_if(same_name(name, packet::kDnsRootName, letters))});
}

Condition dns_name_ends_with(std::string_view suffix, LetterCase letters) {
  if (suffix.empty()) return has_dns_name();
  if (!as_sent(suffix) || !is_reachable(suffix, letters)) return constant(false);
  const std::string_view root = packet::kDnsRootName;
  const std::string_view end_of_root =
      root.substr(root.size() - std::min(root.size(), suffix.size()));
  return any_of({{.kind = Condition::Kind::name_suffix,
                  .field = PacketField::dns_qry_name,
                  .size = static_cast<std::uint32_t>(suffix.size()),
                  .ranges = {{1, 1}},
                  .suffix = std::string(suffix),
                  .any_case = letters != LetterCase::kept},
                 is_root_if(same_name(suffix, end_of_root, letters))});
}

std::vector<Condition> suffix_bytes(const Condition& test) {
  return bytes_equal(PacketField::udp_payload, 0, as_sent(test.suffix).value_or(""), test.any_case);
}

std::uint64_t suffix_dots(const Condition& test) {
  std::uint64_t dots = 0;
  for (const char c : test.suffix) dots = dots << 1 | (c == '.' ? 1 : 0);
  return dots;
}

}  // namespace edgeutils::rules

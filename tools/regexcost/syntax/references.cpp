// Group names and numbers, and the backreferences and calls that use them.

#include "tools/regexcost/syntax/parser.h"

namespace edgeutils::regexcost {

std::string_view Parser::name_until(char closing) {
  constexpr std::size_t kLongestName = 32;
  const std::size_t begin = at_;
  if (is_digit(peek())) fail("a group name must start with a non-digit");
  while (is_alpha(peek()) || is_digit(peek()) || peek() == '_' ||
         (flags_.utf && static_cast<unsigned char>(peek()) >= 0x80)) {
    ++at_;
  }
  const std::string_view name = text_.substr(begin, at_ - begin);
  if (name.empty() || name.size() > kLongestName) fail("a group name takes 1 to 32 characters");
  expect(closing);
  return name;
}

// An absolute number, or a signed one that counts from the last group opened.
std::optional<std::uint32_t> Parser::group_number() {
  const char sign = peek();
  const bool relative = sign == '+' || sign == '-';
  if (!is_digit(peek(relative ? 1 : 0))) return std::nullopt;
  if (relative) ++at_;
  std::uint32_t number = 0;
  for (; is_digit(peek()); ++at_) {
    number = number * 10 + static_cast<std::uint32_t>(peek() - '0');
    if (number > 65535) fail("group number is too big");
  }
  if (!relative) return number;
  if (number == 0 || (sign == '-' && number > last_group_)) fail("reference to no group");
  return sign == '+' ? last_group_ + number : last_group_ + 1 - number;
}

Parser::Item Parser::refer(Kind kind, std::size_t begin, std::uint32_t number,
                           std::string_view name) {
  if (kind == Kind::backreference && number == 0 && name.empty()) fail("reference to no group");
  const NodeId id = add(kind, begin, number);
  references_.push_back({id, std::string(name)});
  return {id, true};
}

Parser::Item Parser::refer_until(Kind kind, std::size_t begin, char closing) {
  const std::optional<std::uint32_t> number = group_number();
  if (!number) return refer(kind, begin, 0, name_until(closing));
  expect(closing);
  return refer(kind, begin, *number);
}

Parser::Item Parser::g_escape(std::size_t begin) {
  if (take("<")) return refer_until(Kind::call, begin, '>');
  if (take("'")) return refer_until(Kind::call, begin, '\'');
  if (take("{")) return refer_until(Kind::backreference, begin, '}');
  const std::optional<std::uint32_t> number = group_number();
  if (!number) fail("\\g is not followed by a name or number");
  return refer(Kind::backreference, begin, *number);
}

Parser::Item Parser::k_escape(std::size_t begin) {
  for (const std::string_view brackets : {"<>", "''", "{}"}) {
    if (take(brackets.substr(0, 1))) {
      return refer(Kind::backreference, begin, 0, name_until(brackets[1]));
    }
  }
  fail("\\k is not followed by a name");
}

void Parser::name_group(std::string_view name, std::uint32_t number) {
  for (const auto& [known, its_number] : names_) {
    if (known == name && its_number == number) return;
    if (known == name && !flags_.duplicate_names) fail("two groups have the same name");
    if (its_number == number) fail("groups of the same number have different names");
  }
  names_.emplace(name, number);
}

void Parser::resolve_references() {
  for (const Reference& reference : references_) {
    Node& node = tree_.nodes[reference.node];
    at_ = node.span.begin;
    if (!reference.name.empty()) {
      if (!names_.contains(reference.name)) fail("reference to no group");
      node.value = names_.lower_bound(reference.name)->second;
      node.shared_name = names_.count(reference.name) > 1;
    }
    if (node.value >= tree_.groups.size()) fail("reference to no group");
  }
}

}  // namespace edgeutils::regexcost

#include "tools/xdpgen/emit/nginx_patterns.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/expr/operators.h"
#include "common/expr/print.h"
#include "tools/xdpgen/emit/plan.h"

namespace edgeutils::xdpgen::emit {
namespace {

using expr::Node;
using expr::Op;

[[noreturn]] void refuse_in_nginx(const Node& node) {
  throw Inexpressible("evaluate " + quote(expr::print(node)));
}

std::string pcre_byte(char c) { return fmt::format("\\x{:02x}", static_cast<unsigned char>(c)); }

// A pattern for exactly these bytes, in characters that mean nothing to nginx's parser.
std::string pcre_literal(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    const bool plain = is_alnum(c) || std::string_view(" /-_=,:@%&").find(c) != std::string::npos;
    pattern += plain ? std::string{c} : pcre_byte(c);
  }
  return pattern;
}

std::string pcre_from_regex(const std::string& regex) {
  // A named group would define an nginx variable, and \v and \Q mean other things there.
  for (const char* differs : {"(?P<", "(?u)", "\\v", "\\Q"}) {
    if (regex.find(differs) != std::string::npos) {
      throw Inexpressible(fmt::format("run a regex with {} as RE2 does", differs));
    }
  }
  std::string pattern;
  for (const char c : regex) {
    if (c == '\\' || c == '"') pattern += '\\';
    pattern += c < ' ' || c == '\x7f' ? pcre_byte(c) : std::string{c};
  }
  return pattern;
}

// Atomic groups keep it linear.
std::string pcre_from_wildcard(const expr::Wildcard& wildcard) {
  const std::vector<std::string>& pieces = wildcard.pieces();
  std::string pattern = '^' + pcre_literal(pieces.front());
  for (std::size_t i = 1; i + 1 < pieces.size(); ++i)
    pattern += "(?>.*?" + pcre_literal(pieces[i]) + ')';
  if (pieces.size() > 1) pattern += ".*" + pcre_literal(pieces.back());
  return pattern + "\\z";
}

bool is_call_of(const Node& node, std::string_view function) {
  return node.op == Op::call && node.text == function;
}

TextTest length_test(const Node& node) {
  constexpr std::int64_t kLongest = 65535;  // PCRE's limit on a repeat.
  TextTest test{&node.children[0].children[0]};
  std::vector<expr::IntegerRange> lengths =
      node.op == Op::in ? node.set->integers : decltype(lengths)();
  if (node.op != Op::in) {
    const std::int64_t n = std::clamp<std::int64_t>(node.children[1].number, -1, kLongest + 1);
    test.inverted =
        node.op == Op::not_equal || node.op == Op::greater || node.op == Op::greater_equal;
    const bool strict = node.op == Op::less || node.op == Op::greater_equal;
    lengths = {{node.op == Op::equal || node.op == Op::not_equal ? n : 0, strict ? n - 1 : n}};
  }
  for (const auto& [first, last] : lengths) {
    if (last > kLongest) refuse_in_nginx(node);
    if (last < 0) continue;
    test.patterns.push_back(fmt::format("^.{{{},{}}}\\z", std::max<std::int64_t>(first, 0), last));
    test.matches_empty = test.matches_empty || first <= 0;
  }
  return test;
}

// has_key(http.request.uri.args, "name") or any(http.request.uri.args.names[*] == "name")
std::optional<TextTest> argument_test(const Node& node) {
  const Node* subject = &node.children[0];
  const Node* name = &node.children.back();
  if (is_call_of(node, "any") && subject->op == Op::equal && subject->children[0].op == Op::each) {
    name = &subject->children[1];
    subject = &subject->children[0].children[0];
    if (subject->text != "http.request.uri.args.names") return std::nullopt;
  } else if (!is_call_of(node, "has_key") || subject->text != "http.request.uri.args") {
    return std::nullopt;
  }
  if (name->op != Op::literal || name->text.empty() ||
      name->text.find_first_of("&=") != std::string::npos) {
    return std::nullopt;
  }
  return TextTest{.subject = subject,
                  .patterns = {"(?:^|&)" + pcre_literal(name->text) + "(?:[=&]|\\z)"},
                  .in_query = true};
}

}  // namespace

TextTest as_text_test(const Node& comparison) {
  if (comparison.children.empty()) refuse_in_nginx(comparison);
  if (auto test = argument_test(comparison)) return *test;
  const Node& left = comparison.children[0];
  if (comparison.op != Op::in && comparison.children.back().op != Op::literal)
    refuse_in_nginx(comparison);
  if (is_call_of(left, "len") && comparison.op != Op::call) return length_test(comparison);

  const bool lower = is_call_of(left, "lower");
  const bool folded = lower || is_call_of(left, "upper");
  TextTest test{folded ? &left.children[0] : &left};
  const std::string& value = comparison.children.back().text;
  // After lower(), text with a capital can never match, and other text matches in any case.
  const auto reachable = [&](const std::string& text) {
    return !folded || text == (lower ? to_lower(text) : to_upper(text));
  };
  const auto add = [&](const std::string& text, const std::string& pattern, bool matches_empty) {
    if (!reachable(text)) return;
    test.patterns.push_back((folded ? "(?i)" : "") + pattern);
    test.matches_empty = test.matches_empty || matches_empty;
  };
  const auto add_literal = [&](const char* before, const std::string& text, const char* after) {
    add(text, before + pcre_literal(text) + after, text.empty());
  };

  if (comparison.op == Op::equal || comparison.op == Op::not_equal) {
    add_literal("^", value, "\\z");
    test.inverted = comparison.op == Op::not_equal;
  } else if (comparison.op == Op::in) {
    for (const std::string& member : comparison.set->strings) add_literal("^", member, "\\z");
  } else if (comparison.op == Op::contains) {
    add_literal("", value, "");
  } else if (is_call_of(comparison, "starts_with")) {
    add_literal("^", value, "");
  } else if (is_call_of(comparison, "ends_with")) {
    add_literal("", value, "\\z");
  } else if (comparison.op == Op::wildcard) {
    add("", "(?i)" + pcre_from_wildcard(*comparison.wildcard), comparison.wildcard->matches(""));
  } else if (comparison.op == Op::strict_wildcard) {
    add(value, pcre_from_wildcard(*comparison.wildcard), comparison.wildcard->matches(""));
  } else if (comparison.op == Op::matches && reachable(value)) {
    add(value, "(?:" + pcre_from_regex(value) + ')', comparison.regex->matches(""));
  } else {
    refuse_in_nginx(comparison);
  }
  return test;
}

}  // namespace edgeutils::xdpgen::emit

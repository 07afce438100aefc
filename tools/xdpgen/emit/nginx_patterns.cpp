#include "tools/xdpgen/emit/nginx_patterns.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/expr/operators.h"
#include "common/expr/print.h"
#include "tools/xdpgen/emit/nginx_paths.h"
#include "tools/xdpgen/emit/nginx_regex.h"
#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {
namespace {

using expr::Node;
using expr::Op;

[[noreturn]] void refuse_in_nginx(const Node& node) {
  throw Inexpressible("evaluate " + quote(expr::print(node)));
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
    test.patterns.push_back(
        fmt::format("(?s)^.{{{},{}}}\\z", std::max<std::int64_t>(first, 0), last));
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

// A text to look for: its pieces, with anything between them.
using Pieces = std::vector<std::string>;

// Nothing for a comparison that is not with fixed texts.
std::optional<std::vector<Pieces>> sought_texts(const Node& comparison) {
  const std::string& value = comparison.children.back().text;
  const auto one = [](Pieces pieces) { return std::vector<Pieces>{std::move(pieces)}; };
  if (comparison.op == Op::equal || comparison.op == Op::not_equal) return one({value});
  if (comparison.op == Op::contains) return one({"", value, ""});
  if (is_call_of(comparison, "starts_with")) return one({value, ""});
  if (is_call_of(comparison, "ends_with")) return one({"", value});
  if (comparison.wildcard) return one(comparison.wildcard->pieces());
  if (comparison.op != Op::in) return std::nullopt;
  std::vector<Pieces> members;
  for (const std::string& member : comparison.set->strings) members.push_back({member});
  return members;
}

bool is_path(const Node& subject) { return subject.text == "http.request.uri.path"; }

bool holds_path(const Node& subject) {
  return is_path(subject) || subject.text == "http.request.uri" ||
         subject.text == "http.request.full_uri";
}

// Whether the text is in reach of a subject that holds a normalised path.
bool is_reachable_path(const Node& subject, const Pieces& pieces, bool any_case) {
  if (subject.text == "http.request.uri") {
    const std::size_t query = pieces.front().find('?');
    return can_be_in_path(pieces.front().substr(0, query), true,
                          query != std::string::npos || pieces.size() == 1, any_case);
  }
  return !is_path(subject) || std::ranges::all_of(pieces, [&](const std::string& piece) {
    return can_be_in_path(piece, &piece == &pieces.front(), &piece == &pieces.back(), any_case);
  });
}

// The pieces as they stand where nginx has decoded the path; nothing if that cannot be said.
std::optional<Pieces> with_decoded_path(const Node& subject, Pieces pieces) {
  for (std::string& piece : pieces) {
    const std::size_t query = is_path(subject) ? std::string::npos : piece.find('?');
    const std::string path = piece.substr(0, query);
    // Further on in a whole address, an escape may be the path's or the query's.
    const bool surely_path = is_path(subject) || &piece == &pieces.front();
    const auto decoded = as_decoded(path);
    if (!decoded || (!surely_path && *decoded != path)) return std::nullopt;
    piece.replace(0, path.size(), *decoded);
    if (query != std::string::npos) break;
  }
  return pieces;
}

void add_patterns(TextTest& test, std::vector<Pieces> texts, bool any_case) {
  if (holds_path(*test.subject)) {
    std::erase_if(texts, [&](const Pieces& pieces) {
      if (is_reachable_path(*test.subject, pieces, any_case)) return false;
      test.unreachable.push_back(join(pieces, "*"));
      return true;
    });
    std::vector<Pieces> decoded;
    for (const Pieces& pieces : texts) {
      if (auto text = with_decoded_path(*test.subject, pieces)) decoded.push_back(std::move(*text));
    }
    test.as_sent = decoded.size() < texts.size();
    if (!test.as_sent) texts = std::move(decoded);
  }
  for (const Pieces& pieces : texts) {
    test.patterns.push_back((any_case ? "(?i)" : "") + pcre_from_pieces(pieces));
    test.matches_empty = test.matches_empty || join(pieces, "").empty();
  }
}

}  // namespace

TextTest as_text_test(const Node& comparison) {
  if (comparison.children.empty()) refuse_in_nginx(comparison);
  if (auto test = argument_test(comparison)) return *test;
  const Node& left = comparison.children[0];
  if (comparison.op != Op::in && comparison.children.back().op != Op::literal) {
    refuse_in_nginx(comparison);
  }
  if (is_call_of(left, "len") && comparison.op != Op::call) return length_test(comparison);

  CaseChange change = CaseChange::none;
  if (is_call_of(left, "lower")) change = CaseChange::lower;
  if (is_call_of(left, "upper")) change = CaseChange::upper;
  TextTest test{.subject = change == CaseChange::none ? &left : left.children.data(),
                .inverted = comparison.op == Op::not_equal};
  if (comparison.op == Op::matches) {
    test.patterns = {pcre_from_regex(*comparison.regex, change)};
    test.matches_empty = comparison.regex->matches("");
    test.as_sent =
        holds_path(*test.subject) && comparison.regex->re2_source().find('%') != std::string::npos;
    return test;
  }
  auto texts = sought_texts(comparison);
  if (!texts) refuse_in_nginx(comparison);
  const bool ignores_case = comparison.op == Op::wildcard;
  // After lower(), text with a capital can never match, and other text matches in any case.
  std::erase_if(*texts, [&](const Pieces& pieces) {
    const std::string text = join(pieces, "");
    return !ignores_case && change != CaseChange::none &&
           text != (change == CaseChange::lower ? to_lower(text) : to_upper(text));
  });
  add_patterns(test, std::move(*texts), ignores_case || change != CaseChange::none);
  return test;
}

}  // namespace edgeutils::xdpgen::emit

// Literals that no path can hold once it has been normalised, such as "//xmlrpc.php".
#include <fmt/core.h>

#include "common/base/text.h"
#include "common/http/url_path.h"
#include "tools/rulecheck/rulesets/rule_checks.h"

namespace edgeutils::rulecheck {
namespace {

// Text that a test looks for in the path.
struct PathPiece {
  std::string text;
  bool at_start = false;
  bool at_end = false;
};

std::vector<PathPiece> path_pieces(const expr::Node& test) {
  using expr::Op;
  std::vector<PathPiece> pieces;
  if (test.set) {
    for (const auto& text : test.set->strings) pieces.push_back({std::string(text), true, true});
  } else if (test.wildcard) {
    for (const std::string& text : test.wildcard->pieces()) pieces.push_back({text});
    pieces.front().at_start = pieces.back().at_end = true;
  } else if (test.children.size() == 2 && test.children[1].op == Op::literal) {
    const bool whole = test.op == Op::equal || test.op == Op::not_equal;
    const bool at_start = whole || test.text == "starts_with";
    const bool at_end = whole || test.text == "ends_with";
    if (at_start || at_end || test.op == Op::contains)
      pieces.push_back({test.children[1].text, at_start, at_end});
  }
  return pieces;
}

// The piece is tried between letters, of which one can complete an escape and the other cannot.
bool survives_normalising(const PathPiece& piece, bool ignores_case) {
  if (piece.at_start && !piece.text.starts_with('/')) return true;
  for (const char* letter : {"z", "B"}) {
    const std::string path = http::normalized_path((piece.at_start ? "" : "/z") + piece.text +
                                                   (piece.at_end ? "" : letter));
    const std::string seen = ignores_case ? to_lower(path) : path;
    if (seen.find(ignores_case ? to_lower(piece.text) : piece.text) != std::string::npos)
      return true;
  }
  return false;
}

}  // namespace

void check_unreachable_paths(const expr::Node& root, const document::Value& string,
                             const RuleContext& context) {
  expr::visit(root, [&](const expr::Node& test) {
    if (test.children.empty()) return;
    const expr::Node& operand = test.children[0];
    const bool folded =
        operand.op == expr::Op::call && (operand.text == "lower" || operand.text == "upper");
    const expr::Node& field = folded ? operand.children[0] : operand;
    const bool has_query = field.text == "http.request.uri";
    if (field.op != expr::Op::field || (field.text != "http.request.uri.path" && !has_query))
      return;
    for (PathPiece& piece : path_pieces(test)) {
      if (has_query && !piece.at_start) continue;  // It may be in the query.
      if (has_query) piece.text.resize(std::min(piece.text.size(), piece.text.find('?')));
      if (survives_normalising(piece, folded || test.op == expr::Op::wildcard)) continue;
      const std::string normal =
          piece.at_start ? "write " + quote(http::normalized_path(piece.text)) + ", or " : "";
      return context.report(
          string, test.span, Severity::warning, "unreachable-path",
          fmt::format("{} is normalised, so it never holds {}", field.text, quote(piece.text)),
          fmt::format("{}match raw.{} to see the path as it was sent", normal, field.text));
    }
  });
}

}  // namespace edgeutils::rulecheck

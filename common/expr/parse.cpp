#include "common/expr/parse.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/expr/functions.h"
#include "common/expr/literals.h"
#include "common/expr/operators.h"
#include "common/expr/scanner.h"
#include "common/expr/typing.h"

namespace edgeutils::expr {
namespace {

class Parser {
 public:
  Parser(std::string_view text, const Scheme& scheme, const ParseOptions& options)
      : scanner_(text, options.origin), scheme_(scheme), options_(options) {}

  Node whole() {
    if (scanner_.at_end()) {
      scanner_.fail({0, 1}, "the expression is empty", "to match everything, write: true");
    }
    Node root = joined(0);
    if (!scanner_.at_end()) refuse_leftover();
    if (!options_.any_type) root = as_condition(scanner_, std::move(root));
    if (root.mapped) refuse_unpacked_array(scanner_, root);
    return root;
  }

 private:
  // Operands joined by kConnectives[level] and all tighter ones.
  Node joined(std::size_t level) {
    if (level == kConnectives.size()) return negated();
    const std::size_t start = scanner_.position();
    Node first = joined(level + 1);
    std::size_t operator_start = scanner_.position();
    if (!accept(kConnectives[level])) return first;
    Node node = parent_of(kConnectives[level].op, as_condition(scanner_, std::move(first)));
    do {
      const Span joint = scanner_.since(operator_start);
      node.children.push_back(as_condition(scanner_, joined(level + 1)));
      check_joinable(scanner_, node, joint);
      operator_start = scanner_.position();
    } while (accept(kConnectives[level]));
    return spanning(start, std::move(node));
  }

  Node negated() {
    const std::size_t start = scanner_.position();
    if (!scanner_.accept_name("not") && !scanner_.accept("!")) return comparison();
    descend();
    Node node = parent_of(Op::negation, as_condition(scanner_, negated()));
    --depth_;
    return spanning(start, std::move(node));
  }

  Node comparison() {
    const std::size_t start = scanner_.position();
    Node subject = operand();
    const std::size_t operator_start = scanner_.position();
    const auto* found = std::find_if(kComparisons.begin(), kComparisons.end(),
                                     [&](const Operator& each) { return accept(each); });
    if (found == kComparisons.end()) {
      if (!is_condition(subject) && !at_end_of_operand()) refuse_operator(subject);
      return subject;
    }
    if (found->op == Op::strict_wildcard && !scanner_.accept_name("wildcard")) {
      scanner_.fail_expecting("'wildcard'", "the operator is: strict wildcard");
    }
    check_comparable(scanner_, subject, found->op, scanner_.since(operator_start));
    Node node = parent_of(found->op, std::move(subject));
    if (node.op == Op::in) {
      read_collection(node);
    } else {
      node.children.push_back(right_side(node));
      finish_comparison(scanner_, node);
    }
    return spanning(start, std::move(node));
  }

  Node right_side(const Node& node) {
    if (node.op == Op::matches) return read_string_literal(scanner_, Scanner::Escapes::regex);
    if (node.op == Op::wildcard || node.op == Op::strict_wildcard) {
      return read_string_literal(scanner_, Scanner::Escapes::basic);
    }
    if (auto literal = read_literal_for(scanner_, node.children[0])) return std::move(*literal);
    const std::size_t start = scanner_.position();
    const std::string_view name = scanner_.peek_name();
    scanner_.take(name);
    const bool known = scheme_.find(name) != nullptr || scanner_.looking_at("(");
    scanner_.rewind(start);
    if (!known) scanner_.fail_expecting("a value", "put text in double quotes");
    return operand();
  }

  void read_collection(Node& node) {
    const std::size_t start = scanner_.position();
    if (scanner_.accept("{")) {
      node.set = read_set_for(scanner_, node.children[0]);
      return;
    }
    if (!scanner_.accept("$") || scanner_.peek_name().empty()) {
      scanner_.fail_expecting("a set or a list", "write in {80 443} or in $name");
    }
    node.text = scanner_.peek_name();
    scanner_.take(node.text);
    if (options_.lists != nullptr && options_.lists->contains(node.text)) {
      node.set = options_.lists->at(node.text);
      check_list(scanner_, node, scanner_.since(start));
    } else if (options_.unknowns == nullptr) {
      throw scanner_.error(scanner_.since(start), "unknown-list",
                           fmt::format("the list ${} was not given", node.text),
                           fmt::format("add --list {}=FILE", node.text));
    }
  }

  Node operand() {
    const std::size_t start = scanner_.position();
    const int outer_depth = depth_;
    Node node = primary();
    while (scanner_.accept("[")) {
      descend();
      node = subscripted(std::move(node));
      if (!scanner_.accept("]")) scanner_.fail_expecting("]", "close the bracket");
      node.span = scanner_.since(start);
    }
    depth_ = outer_depth;
    if (scanner_.looking_at("&&") ||
        !(scanner_.accept("&") || scanner_.accept_name("bitwise_and"))) {
      return node;
    }
    return spanning(start, masked(scanner_, std::move(node), read_integer(scanner_)));
  }

  Node primary() {
    const std::size_t start = scanner_.position();
    if (scanner_.accept("(")) {
      descend();
      Node inner = joined(0);
      if (scanner_.at_end()) scanner_.fail({start, 1}, "this ( is never closed", "add a )");
      if (!scanner_.accept(")")) refuse_leftover();
      --depth_;
      return inner;
    }
    if (auto literal = read_any_literal(scanner_)) return std::move(*literal);
    const std::string_view name = scanner_.peek_name();
    if (name.empty() || is_operator_word(name)) {
      scanner_.fail_expecting("a field", "a comparison reads like: ip.src == 192.0.2.1");
    }
    scanner_.take(name);
    Node node{.op = Op::field, .span = scanner_.since(start), .text = std::string(name)};
    if (scanner_.accept("(")) return call(std::move(node));
    node.field = scheme_.find(name);
    if (node.field == nullptr) {
      meet_unknown(node, "field", scheme_.names());
    } else {
      node.type = node.field->type;
    }
    return node;
  }

  // After the (.
  Node call(Node node) {
    node.op = Op::call;
    node.function = find_function(node.text);
    if (node.function == nullptr) meet_unknown(node, "function", function_names());
    descend();
    while (!scanner_.accept(")")) {
      if (!node.children.empty() && !scanner_.accept(",")) {
        scanner_.fail_expecting("a comma or )", "close the call of " + node.text);
      }
      node.children.push_back(joined(0));
    }
    --depth_;
    node.span = scanner_.since(node.span.offset);
    finish_call(scanner_, scheme_, node);
    return node;
  }

  // After the [.
  Node subscripted(Node subject) {
    if (subject.field != nullptr && subject.field->raw) return slice(std::move(subject));
    if (scanner_.accept("*")) return indexed(scanner_, std::move(subject), std::nullopt);
    std::optional<Node> key = read_any_literal(scanner_);
    if (!key) scanner_.fail_expecting("a key, an index or *", R"(write ["name"], [0] or [*])");
    return indexed(scanner_, std::move(subject), std::move(key));
  }

  // Wireshark's [offset:length], [first-last] and [offset].
  Node slice(Node subject) {
    constexpr std::int64_t kFarthest = 65535;
    const std::string_view word = scanner_.peek_word();
    const std::size_t mark = word.find_first_of(":-");
    const auto first = word.starts_with(':') ? 0 : to_integer(word.substr(0, mark));
    auto length = mark == std::string_view::npos ? 1 : to_integer(word.substr(mark + 1));
    const bool plausible = first && length && *first <= kFarthest && *length >= 0;
    if (plausible && *length <= kFarthest && mark != std::string_view::npos && word[mark] == '-') {
      length = *length - *first + 1;
    }
    if (!plausible || *length < 1 || *length > kFarthest - *first) {
      scanner_.fail_expecting("a slice", "write [offset:length], as in [0:4]");
    }
    scanner_.take(word);
    Node node = parent_of(Op::slice, std::move(subject), {Scalar::string});
    node.number = *first;
    node.length = *length;
    return node;
  }

  void meet_unknown(const Node& node, const std::string& kind,
                    const std::vector<std::string>& known) {
    constexpr std::size_t kMaxUnknowns = 100;
    const std::string nearest = nearest_name(node.text, known);
    const auto error = [&] {
      return scanner_.error(node.span, "unknown-" + kind,
                            "unknown " + kind + ' ' + quote(node.text),
                            nearest.empty() ? "edgeutils-rules(7) lists the known ones"
                                            : "did you mean " + quote(nearest) + "?");
    };
    if (options_.unknowns == nullptr || options_.unknowns->size() >= kMaxUnknowns) throw error();
    options_.unknowns->push_back(error());
  }

  static bool is_operator_word(std::string_view name) {
    const auto is_it = [&](const Operator& each) { return each.word == name; };
    return name == "not" || std::any_of(kConnectives.begin(), kConnectives.end(), is_it) ||
           std::any_of(kComparisons.begin(), kComparisons.end(), is_it);
  }

  bool at_end_of_operand() {
    const auto is_next = [&](const Operator& each) {
      return scanner_.peek_name() == each.word || scanner_.looking_at(each.symbol);
    };
    return scanner_.at_end() || scanner_.looking_at(")") || scanner_.looking_at(",") ||
           std::any_of(kConnectives.begin(), kConnectives.end(), is_next);
  }

  [[noreturn]] void refuse_operator(const Node& subject) {
    const std::string_view name = scanner_.peek_name();
    std::string hint = "use ==, !=, <, <=, >, >=, in, contains, matches or wildcard";
    if (name == "not") hint = "put 'not' before the field";
    if (is_operator_word(to_lower(name)) && name != "not") hint = "operators are in lower case";
    if (find_function(name) != nullptr) {
      hint =
          fmt::format("{0} is a function: write {0}({1}, ...)", name, scanner_.text(subject.span));
    }
    scanner_.fail_expecting("an operator", hint);
  }

  [[noreturn]] void refuse_leftover() {
    if (scanner_.looking_at(")")) {
      scanner_.fail(scanner_.next_span(), "this ) closes nothing", "remove it, or add its (");
    }
    scanner_.fail_expecting("'and', 'or' or 'xor'", "join comparisons with one, in lower case");
  }

  bool accept(const Operator& wanted) {
    return scanner_.accept_name(wanted.word) ||
           (!wanted.symbol.empty() && scanner_.accept(wanted.symbol));
  }

  void descend() {
    if (++depth_ <= kMaxNesting) return;
    scanner_.fail(scanner_.next_span(),
                  fmt::format("the expression is nested more than {} deep", kMaxNesting),
                  "flatten it, or split it into several rules");
  }

  Node spanning(std::size_t start, Node node) {
    node.span = scanner_.since(start);
    return node;
  }

  Scanner scanner_;
  const Scheme& scheme_;
  const ParseOptions& options_;
  int depth_ = 0;
};

}  // namespace

Node parse(std::string_view text, const Scheme& scheme, const ParseOptions& options) {
  if (text.size() > kMaxExpressionBytes) {
    throw ExpressionError(options.origin, "", {}, "expression-syntax",
                          "the expression is longer than " + format_size(kMaxExpressionBytes),
                          "move its sets into named lists");
  }
  return Parser(text, scheme, options).whole();
}

}  // namespace edgeutils::expr

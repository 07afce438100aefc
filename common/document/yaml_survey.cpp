#include "common/document/yaml_survey.h"

#include <fmt/core.h>

#include <unordered_map>

#include "common/base/units.h"

namespace edgeutils::document {
namespace {

constexpr bool is_flow_mark(char c) {
  return c == ',' || c == '[' || c == ']' || c == '{' || c == '}';
}

class YamlSurvey {
 public:
  explicit YamlSurvey(const Scanner& in) : in_(in) {}

  void run() {
    while (skip_to_token()) in_flow() ? flow_token() : block_token();
  }

 private:
  // A block collection is ranked by its column. A sequence may share the column of its key, so it
  // ranks just above a mapping there.
  static constexpr std::size_t kFlowRank = SIZE_MAX;

  struct Collection {
    std::size_t rank;
    std::string_view anchor;
    YamlWeight before;      // expanded_, when it opened.
    std::size_t depth = 1;  // Of what it holds so far, itself included.
  };

  struct Leaf {
    std::string_view text;  // Without quotes or '*'.
    bool is_alias = false;
    bool is_plain = false;
  };

  [[nodiscard]] bool in_flow() const { return !open_.empty() && open_.back().rank == kFlowRank; }

  [[nodiscard]] bool is_blank_at(std::size_t ahead) const {
    return ahead == in_.rest().size() || is_space(in_.rest()[ahead]);
  }
  [[nodiscard]] bool sees(char mark) const { return in_.peek() == mark && is_blank_at(1); }
  [[nodiscard]] bool sees(std::string_view mark) const {
    return in_.rest().starts_with(mark) && is_blank_at(mark.size());
  }
  void skip_spaces() {
    in_.take_while([](char c) { return is_space(c) && c != '\n'; });
  }
  std::string_view take_rest_of_line() {
    return in_.take_while([](char c) { return c != '\n'; });
  }
  std::string_view take_name() {
    return in_.take_while([](char c) { return !is_space(c) && !is_flow_mark(c); });
  }
  void step() { in_.peek() == '\n' ? in_.advance_line() : in_.advance(); }

  bool skip_to_token() {
    do {
      skip_spaces();
      if (in_.peek() == '#') take_rest_of_line();
    } while (in_.take_line_end());
    start_ = in_.position();
    return !in_.at_end();
  }

  void block_token() {
    const std::size_t mapping_rank = 2 * std::size_t{start_.column};
    if (start_.column == 1 && (sees("---") || sees("..."))) {
      while (!open_.empty()) close();
      anchors_ = {};
      in_.advance(3);
    } else if (start_.column == 1 && in_.peek() == '%') {
      take_rest_of_line();
    } else if (sees('-') || sees('?') || sees(':')) {
      enter(mapping_rank + (in_.peek() == '-' ? 1 : 0));
      in_.advance();
    } else {
      block_node(mapping_rank);
    }
  }

  void block_node(std::size_t mapping_rank) {
    const std::string_view anchor = take_properties();
    const char first = in_.peek();
    const bool is_flow = first == '[' || first == '{';
    const bool is_block_scalar = first == '|' || first == '>';
    if (first == '\n' || first == '#' || is_flow || is_block_scalar) {
      if (!anchor.empty()) anchor_ = anchor;
      if (is_flow) flow_token();
      if (is_block_scalar) add_scalar(skip_indented_lines());
      return;
    }
    const Leaf leaf = take_leaf();
    const bool is_key = sees(':');
    if (is_key) enter(mapping_rank);
    if (!anchor.empty()) anchor_ = anchor;
    add(leaf, is_key);
    if (leaf.is_plain && !is_key) skip_indented_lines();
  }

  void flow_token() {
    const char first = in_.peek();
    if (first == '&' || first == '!') {
      anchor_ = take_properties();
    } else if (is_flow_mark(first) || first == ':' || first == '?') {
      if (first == '[' || first == '{') open(kFlowRank);
      if (first == ']' || first == '}') close();
      in_.advance();
    } else {
      const Leaf leaf = take_leaf();
      add(leaf, in_.peek() == ':');
    }
  }

  // Gives the anchor, if there is one.
  std::string_view take_properties() {
    std::string_view anchor;
    for (; in_.peek() == '&' || in_.peek() == '!'; skip_spaces()) {
      if (in_.take('&')) {
        anchor = take_name();
      } else if (in_.take("!<")) {
        in_.take_while([](char c) { return !is_space(c); });
      } else {
        take_name();
      }
    }
    return anchor;
  }

  Leaf take_leaf() {
    Leaf leaf{.is_alias = in_.take('*')};
    leaf.is_plain = !leaf.is_alias && in_.peek() != '"' && in_.peek() != '\'';
    leaf.text = leaf.is_alias ? take_name() : (leaf.is_plain ? take_plain() : take_quoted());
    skip_spaces();
    return leaf;
  }

  std::string_view take_quoted() {
    const char quote = in_.peek();
    in_.advance();
    const char* begin = in_.rest().data();
    for (; !in_.at_end(); step()) {
      const bool escapes = quote == '"' ? in_.peek() == '\\' : in_.rest().starts_with("''");
      if (escapes && in_.rest().size() > 1) {
        in_.advance();
      } else if (in_.peek() == quote) {
        break;
      }
    }
    const std::string_view text(begin, in_.rest().data());
    in_.take(quote);
    return text;
  }

  std::string_view take_plain() {
    const bool flow = in_flow();
    const char* begin = in_.rest().data();
    for (char previous = '\0'; !in_.at_end(); step()) {
      const char c = in_.peek();
      if (flow ? is_flow_mark(c) : c == '\n') break;
      if ((c == '#' && is_space(previous)) || sees(':')) break;
      previous = c;
    }
    return trim({begin, in_.rest().data()});
  }

  // The lines of a block scalar, or those that continue a plain one. Gives their bytes.
  std::size_t skip_indented_lines() {
    const std::size_t parent_column = open_.empty() ? 0 : open_.back().rank / 2;
    std::size_t bytes = 0;
    for (take_rest_of_line(); in_.take_line_end(); bytes += trim(take_rest_of_line()).size()) {
      skip_spaces();
      if (in_.peek() != '\n' && in_.position().column <= parent_column) break;
    }
    return bytes;
  }

  void enter(std::size_t rank) {
    while (!open_.empty() && open_.back().rank > rank) close();
    if (open_.empty() || open_.back().rank < rank) open(rank);
    anchor_ = {};
  }

  void open(std::size_t rank) {
    open_.push_back({rank, std::exchange(anchor_, {}), expanded_});
    in_.count_values(1, start_);
    in_.check_depth(open_.size(), start_);
    grow({.values = 1});
  }

  void close() {
    const Collection closed = open_.back();
    open_.pop_back();
    grow({.depth = closed.depth});
    remember(closed.anchor, {expanded_.values - closed.before.values,
                             expanded_.bytes - closed.before.bytes, closed.depth});
  }

  void add(const Leaf& leaf, bool is_key) {
    // Short text may be a number or a null, and escapes and folded lines shrink.
    constexpr std::size_t kSurelyText = 32;
    if (is_key) {
      merging_ = leaf.text == "<<";
      in_.advance();
    }
    if (leaf.is_alias) return add_alias(leaf.text);
    const bool as_written =
        leaf.text.size() > kSurelyText && leaf.text.find_first_of("\\'\n") == std::string::npos;
    add_scalar(as_written ? leaf.text.size() : 0);
  }

  void add_scalar(std::size_t bytes) {
    in_.count_values(1, start_);
    grow({1, bytes});
    remember(std::exchange(anchor_, {}), {1, bytes});
  }

  void add_alias(std::string_view name) {
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) return;
    in_.check_depth(open_.size() + anchor->second.depth, start_);
    charge(aliased_, anchor->second);
    grow(anchor->second);
  }

  // A merge may add nothing, since the mapping's own keys win.
  void grow(const YamlWeight& weight) {
    if (merging_) return;
    expanded_.values += weight.values;
    expanded_.bytes += weight.bytes;
    if (!open_.empty()) open_.back().depth = std::max(open_.back().depth, weight.depth + 1);
  }

  void remember(std::string_view anchor, const YamlWeight& weight) {
    if (anchor.empty()) return;
    anchors_[anchor] = weight;
    charge(anchored_, weight);
  }

  void charge(YamlWeight& total, const YamlWeight& weight) const {
    total.values += weight.values;
    total.bytes += weight.bytes;
    check_alias_weight(in_, total, start_);
  }

  Scanner in_;
  Position start_;  // Of the current token.
  std::vector<Collection> open_;
  std::string_view anchor_;  // For the next value.
  bool merging_ = false;     // Since a `<<` key.
  std::unordered_map<std::string_view, YamlWeight> anchors_;
  YamlWeight expanded_, anchored_, aliased_;
};

}  // namespace

void check_alias_weight(const Scanner& in, const YamlWeight& total, Position where) {
  if (total.values <= kMaxAliasValues && total.bytes <= kMaxAliasBytes) return;
  in.fail(Fault::limit, where,
          fmt::format("anchors and aliases expand past the limit of {} or {}",
                      plural(kMaxAliasValues, "value"), format_size(kMaxAliasBytes)),
          "look for aliases of aliases, which multiply");
}

void survey_yaml_limits(const Scanner& in) { YamlSurvey(in).run(); }

}  // namespace edgeutils::document

#include "tools/rulecheck/replay/rule_index.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <numeric>

#include "common/expr/evaluate.h"

namespace edgeutils::rulecheck {
namespace {

struct TextSearch {
  const expr::Node* operand;
  std::string pattern;
};

// Searches of which one must succeed if the condition holds. Empty if no such are known.
std::vector<TextSearch> necessary_searches(const expr::Node& node) {
  using expr::Op;
  std::vector<TextSearch> searches;
  if (node.op == Op::any_of || node.op == Op::all_of) {
    const auto shortest = [](const std::vector<TextSearch>& some) {
      std::size_t length = some.empty() ? 0 : SIZE_MAX;
      for (const TextSearch& one : some) length = std::min(length, one.pattern.size());
      return length;
    };
    for (const expr::Node& child : node.children) {
      std::vector<TextSearch> own = necessary_searches(child);
      if (node.op == Op::any_of) {
        if (own.empty()) return {};
        searches.insert(searches.end(), own.begin(), own.end());
      } else if (shortest(own) > shortest(searches)) {  // A longer pattern is likely rarer.
        searches = std::move(own);
      }
    }
    return searches;
  }
  if (node.mapped || node.children.size() != 2 || node.children[1].op != Op::literal ||
      !node.children[0].type.is(expr::Scalar::string)) {
    return {};
  }
  const expr::Node* operand = node.children.data();
  if (node.op == Op::matches && !node.regex->is_unicode())
    return {{operand, node.regex->re2_source()}};
  const bool is_call =
      node.op == Op::call && (node.text == "starts_with" || node.text == "ends_with");
  if (node.op != Op::contains && node.op != Op::equal && !is_call) return {};
  return {{operand, RE2::QuoteMeta(node.children[1].text)}};
}

RE2::Options options_for_a_set() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  options.set_max_mem(512 << 20);
  return options;
}

}  // namespace

struct RuleIndex::SearchedText {
  const expr::Node* operand;
  std::unique_ptr<RE2::Set> patterns =
      std::make_unique<RE2::Set>(options_for_a_set(), RE2::UNANCHORED);
  std::vector<std::size_t> conditions;  // For each pattern.
};

RuleIndex::SearchedText& RuleIndex::text_for(const expr::Node& operand) {
  const auto found = std::find_if(texts_.begin(), texts_.end(), [&](const SearchedText& text) {
    return expr::same_tree(*text.operand, operand);
  });
  return found != texts_.end() ? *found : texts_.emplace_back(SearchedText{&operand});
}

RuleIndex::RuleIndex(const std::vector<const expr::Node*>& conditions) {
  constexpr std::size_t kFewestWorthASet = 16;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    std::vector<TextSearch> searches;
    if (conditions[i] != nullptr && expr::first_unevaluable(*conditions[i]) == nullptr)
      searches = necessary_searches(*conditions[i]);
    if (searches.empty()) always_.push_back(i);
    for (const TextSearch& search : searches) {
      SearchedText& text = text_for(*search.operand);
      const bool added = text.patterns->Add(search.pattern, nullptr) >= 0;
      (added ? text.conditions : always_).push_back(i);
    }
  }
  std::erase_if(texts_, [&](const SearchedText& text) {
    if (text.conditions.size() >= kFewestWorthASet && text.patterns->Compile()) return false;
    always_.insert(always_.end(), text.conditions.begin(), text.conditions.end());
    return true;
  });
  std::sort(always_.begin(), always_.end());
  always_.erase(std::unique(always_.begin(), always_.end()), always_.end());
}

RuleIndex::~RuleIndex() = default;

const std::vector<std::size_t>& RuleIndex::candidates(expr::Subject& subject) {
  if (texts_.empty()) return always_;
  candidates_.clear();
  for (const SearchedText& text : texts_) {
    const expr::Value value = expr::evaluate(*text.operand, subject);
    if (value.missing()) continue;
    RE2::Set::ErrorInfo error{};
    text.patterns->Match({value.text().data(), value.text().size()}, &found_, &error);
    if (error.kind != RE2::Set::kNoError) {
      found_.resize(text.conditions.size());
      std::iota(found_.begin(), found_.end(), 0);
    }
    for (const int pattern : found_) candidates_.push_back(text.conditions[pattern]);
  }
  std::sort(candidates_.begin(), candidates_.end());
  const auto middle = candidates_.insert(candidates_.end(), always_.begin(), always_.end());
  std::inplace_merge(candidates_.begin(), middle, candidates_.end());
  candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
  return candidates_;
}

}  // namespace edgeutils::rulecheck

#include "common/rules/address_words.h"

#include <algorithm>
#include <bit>

#include "common/base/text.h"

namespace edgeutils::rules {
namespace {

// Also "A-B" and "A/255.255.255.0".
std::optional<expr::AddressRange> typed_range(std::string_view word) {
  const std::size_t slash = word.find('/');
  const auto mask = to_address(word.substr(slash + 1));
  if (slash == std::string_view::npos || !mask || mask->is_v6) {
    return expr::to_address_range(replace_all(word, "-", ".."));
  }
  // Routers also write masks inverted, so 0.0.0.0 may mean one host or all.
  const int length = std::countl_one(mask->v4());
  if (length == 0 || length != std::popcount(mask->v4())) return std::nullopt;
  return expr::to_address_range(std::string(word.substr(0, slash + 1)) + std::to_string(length));
}

std::optional<expr::AddressRange> labelled_range(std::string_view word) {
  if (const auto range = typed_range(word)) return range;
  const std::size_t colon = word.rfind(':');
  const bool has_label = colon != std::string_view::npos && word.find("::") == std::string::npos;
  return has_label ? typed_range(word.substr(colon + 1)) : std::nullopt;
}

// Whether `next` goes on with the address, or the half of a range or prefix, in `word`.
bool continues(std::string_view word, std::string_view next) {
  if (word.ends_with('-') || word.ends_with('/')) {
    return labelled_range(word.substr(0, word.size() - 1)) &&
           (is_digit(next.front()) || to_address(next));
  }
  return (next.starts_with('-') || next.starts_with('/')) && next.size() > 1 &&
         (is_digit(next[1]) || to_address(next.substr(1))) && labelled_range(word);
}

}  // namespace

std::vector<ListWord> list_words(std::string_view text) {
  std::string plain(text.substr(0, std::min(text.find('#'), text.find(" //"))));
  for (char& c : plain) {
    if (std::string_view(",;\"'|{}[]=").find(c) != std::string_view::npos) c = ' ';
  }
  if (!std::all_of(plain.begin(), plain.end(), [](signed char c) { return c > 0; })) {
    for (const char* dash : {"\u2010", "\u2011", "\u2013", "\u2014", "\u2212"}) {
      plain = replace_all(plain, dash, "-");
    }
    plain = replace_all(plain, "\u00a0", " ");
  }
  std::vector<ListWord> words;
  const std::vector<std::string_view> pieces = split_words(plain);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::string next(pieces[i]);
    const bool is_dash = next == "-" || next == ".." || next == "~" || to_lower(next) == "to";
    if ((is_dash || next == "/") && i + 1 < pieces.size() && !words.empty()) {
      const std::string joined = (is_dash ? "-" : "/") + std::string(pieces[i + 1]);
      if (continues(words.back().text, joined)) {
        next = joined;
        ++i;
      }
    }
    if (words.empty() || !continues(words.back().text, next)) words.emplace_back();
    words.back().text += next;
  }
  for (ListWord& word : words) word.range = labelled_range(word.text);
  return words;
}

bool resembles_address(std::string_view text) {
  const std::vector<ListWord> words = list_words(text);
  return std::any_of(words.begin(), words.end(), [](const ListWord& word) {
    const auto digits = std::count_if(word.text.begin(), word.text.end(), is_digit);
    return word.text.find("::") != std::string::npos ||
           (std::count(word.text.begin(), word.text.end(), '.') >= 3 && digits >= 3);
  });
}

}  // namespace edgeutils::rules

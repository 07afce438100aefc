// Small questions about names and arguments.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace edgeutils::pipesafe {

// Whether `word` is one of the space-separated words of `list`.
[[nodiscard]] inline bool listed(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

[[nodiscard]] inline bool any_listed(std::span<const std::string_view> words,
                                     std::string_view list) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return listed(word, list); });
}

[[nodiscard]] inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Removes the next blank-separated word from `text` and returns it.
inline std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace edgeutils::pipesafe

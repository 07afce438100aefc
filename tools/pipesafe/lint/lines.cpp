#include <algorithm>

#include "common/base/text.h"
#include "tools/pipesafe/lint/formats.h"

namespace edgeutils::pipesafe {

Snippet take_continued_line(std::string_view text, std::size_t& at) {
  Snippet joined;
  while (at < text.size()) {
    const std::size_t begin = at;
    const std::size_t end = std::min(text.find('\n', at), text.size());
    at = std::min(end + 1, text.size());
    const std::string_view content = trim(text.substr(begin, end - begin));
    if (content.empty() || content.starts_with('#')) continue;
    const auto content_begin = static_cast<std::size_t>(content.data() - text.data());
    const bool continues = content.ends_with('\\');
    joined.append(text, joined.text.empty() ? content_begin : begin,
                  content_begin + content.size() - (continues ? 1 : 0));
    if (!continues) break;
  }
  return joined;
}

std::vector<Snippet> split_quoted(const Snippet& line, std::string_view separators) {
  std::vector<Snippet> words;
  bool in_word = false;
  char open_quote = '\0';
  for (std::size_t i = 0; i < line.text.size(); ++i) {
    char c = line.text[i];
    if (open_quote == '\0' && separators.find(c) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (open_quote == '\0' ? c == '"' || c == '\'' : c == open_quote) {
      open_quote = open_quote == '\0' ? c : '\0';
      continue;
    }
    if (c == '\\' && i + 1 < line.text.size() &&
        std::string_view("\\\"'nt").find(line.text[i + 1]) != std::string_view::npos) {
      c = line.text[++i];
      if (c == 'n') c = '\n';
      if (c == 't') c = '\t';
    }
    words.back().append(c, line.origins[i]);
  }
  return words;
}

Snippet without_doubling(const Snippet& value, std::string_view characters) {
  Snippet plain;
  for (std::size_t i = 0; i < value.text.size(); ++i) {
    const char c = value.text[i];
    plain.append(c, value.origins[i]);
    if (characters.find(c) != std::string_view::npos && i + 1 < value.text.size() &&
        value.text[i + 1] == c)
      ++i;
  }
  return plain;
}

void anchor_from(Hazards& hazards, std::size_t first, std::size_t anchor) {
  for (std::size_t i = first; i < hazards.size(); ++i) hazards[i].anchor = anchor;
}

}  // namespace edgeutils::pipesafe

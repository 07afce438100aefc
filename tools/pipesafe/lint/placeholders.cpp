#include "tools/pipesafe/lint/placeholders.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace edgeutils::pipesafe {

std::string Placeholders::add(std::string_view expression, std::string_view inside) {
  std::string name(trim(inside));
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_alnum(c); }, '_');
  if (name.empty() || is_digit(name.front())) name.insert(0, "_");
  expressions_.try_emplace(name, expression);
  return "${" + name + '}';
}

Snippet Placeholders::replace_all_between(const Snippet& script, std::string_view opener,
                                          std::string_view closer) {
  const std::string_view text = script.text;
  Snippet replaced;
  std::size_t at = 0;
  for (auto open = text.find(opener); open != std::string::npos; open = text.find(opener, at)) {
    const std::size_t inside = open + opener.size();
    const std::size_t close = text.find(closer, inside);
    if (close == std::string::npos) break;
    for (; at < open; ++at) replaced.append(text[at], script.origins[at]);
    at = close + closer.size();
    replaced.append(add(text.substr(open, at - open), text.substr(inside, close - inside)),
                    {script.origins[open], script.origins[at - 1]});
  }
  for (; at < text.size(); ++at) replaced.append(text[at], script.origins[at]);
  return replaced;
}

void Placeholders::restore_hints(std::span<Hazard> hazards, std::string_view dollar) const {
  for (Hazard& hazard : hazards) {
    std::string hint = replace_all(hazard.hint, "$", dollar);
    for (const std::string_view name : variables_in(hazard.hint)) {
      const auto found = expressions_.find(name);
      if (found == expressions_.end()) continue;
      hint = replace_all(hint, fmt::format("{0}=\"{1}{0}\" ", name, dollar), "");
      hint = replace_all(hint, fmt::format("{}{{{}}}", dollar, name), found->second);
    }
    hazard.hint = std::move(hint);
  }
}

}  // namespace edgeutils::pipesafe

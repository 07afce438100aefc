#include "tools/qsreplay/commands/line_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <vector>

namespace edgeutils::qsreplay {
namespace {

using DiffLines = std::vector<std::string_view>;

std::vector<std::string_view> lines_with_ends(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// A character for each line of the diff: ' ', '-' or '+'.
std::string edit_script(const DiffLines& a, const DiffLines& b) {
  dtl::Diff<std::string_view> diff(a, b, true);
  diff.compose();
  std::string script;
  for (const auto& [line, edit] : diff.getSes().getSequence()) {
    script += std::string_view("- +")[edit.type - dtl::SES_DELETE];
  }
  return script;
}

std::string hunk_range(std::size_t start, std::size_t end) {
  return fmt::format("{},{}", start == end ? start : start + 1, end - start);
}

}  // namespace

std::string unified_hunks(std::string_view before, std::string_view after) {
  constexpr std::size_t kContext = 3;
  const auto a = lines_with_ends(before);
  const auto b = lines_with_ends(after);
  const std::string script = edit_script(a, b);
  const std::string gap(2 * kContext + 1, ' ');

  std::string hunks;
  std::size_t x = 0;
  std::size_t y = 0;
  for (std::size_t at = 0, edit = 0; (edit = script.find_first_not_of(' ', at)) != script.npos;) {
    const std::size_t skipped = edit - at - std::min(edit - at, kContext);
    const std::size_t last_edit = script.find_last_not_of(' ', script.find(gap, edit));
    const std::size_t end = std::min(script.size(), last_edit + 1 + kContext);
    const std::size_t first_x = x += skipped;
    const std::size_t first_y = y += skipped;
    std::string body;
    for (at += skipped; at < end; ++at) {
      body.append(1, script[at]).append(script[at] == '+' ? b[y] : a[x]);
      if (!body.ends_with('\n')) body += "\n\\ No newline at end of file\n";
      x += script[at] == '+' ? 0 : 1;
      y += script[at] == '-' ? 0 : 1;
    }
    hunks += fmt::format("@@ -{} +{} @@\n{}", hunk_range(first_x, x), hunk_range(first_y, y), body);
  }
  return hunks;
}

}  // namespace edgeutils::qsreplay

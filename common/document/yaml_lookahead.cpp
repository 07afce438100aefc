#include "common/document/yaml_lookahead.h"

#include <fmt/core.h>

#include <algorithm>

namespace edgeutils::document {
namespace {

constexpr bool opens_collection(char c) { return c == '[' || c == '{'; }

// Quotes are not followed, so this errs on the side of counting too much.
struct Lookahead {
  std::size_t held = 0;
  std::size_t depth = 0;

  bool overflows_on(std::string_view line) {
    if (depth == 0 && std::none_of(line.begin(), line.end(), opens_collection)) return false;
    const std::size_t first = line.find_first_not_of(" \t\r-?");
    if (first == std::string_view::npos || line[first] == '#') return false;
    // After "key: " the outermost collection is a value, and its tokens are not held.
    const bool keyed = depth == 0 && line.find(": ") < line.find_first_of("[{");
    const std::size_t depth_before = depth;
    for (std::size_t at = first; at < line.size(); ++at) {
      const char c = line[at];
      if (opens_collection(c)) ++depth;
      if ((c == ']' || c == '}') && depth > 0) --depth;
      if (depth <= (keyed ? 1U : 0U)) {
        held = 0;
      } else if (std::string_view(",[]{}:&*!?\"'").find(c) != std::string_view::npos &&
                 ++held > kMaxYamlLookahead) {
        return true;
      }
    }
    if (depth <= depth_before) *this = {};
    return false;
  }
};

}  // namespace

void check_yaml_lookahead(Scanner in) {
  if (in.rest().size() <= kMaxYamlLookahead) return;
  for (Lookahead lookahead; !in.at_end(); in.take_line_end()) {
    const Position start = in.position();
    if (!lookahead.overflows_on(in.take_while([](char c) { return c != '\n'; }))) continue;
    in.check_depth(lookahead.depth, start);
    in.fail(Fault::limit, start,
            fmt::format("a collection on one line has more than the limit of {}",
                        plural(kMaxYamlLookahead, "punctuation mark")),
            "break the line, or write the whole file as JSON");
  }
}

}  // namespace edgeutils::document

#pragma once

#include <string>
#include <string_view>

namespace edgeutils::qsreplay {

// The hunks of a unified diff, as patch(1) reads them. The diff is the shortest one unless
// thousands of lines differ.
[[nodiscard]] std::string unified_hunks(std::string_view before, std::string_view after);

}  // namespace edgeutils::qsreplay

#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace edgeutils::pipesafe {

// Users write these in comments and CI filters, so they never change.
namespace rule {
inline constexpr std::string_view kHiddenFailure = "hidden-failure";
inline constexpr std::string_view kUnsafeOverwrite = "unsafe-overwrite";
inline constexpr std::string_view kMissingO = "pipefail-missing-o";
inline constexpr std::string_view kUnsupported = "pipefail-unsupported";
inline constexpr std::string_view kTurnedOff = "pipefail-off";
inline constexpr std::string_view kOnlyInSubshell = "pipefail-in-subshell";
inline constexpr std::string_view kCronPercent = "cron-percent";
inline constexpr std::string_view kUnreadable = "unreadable";
inline constexpr std::array kAll{kHiddenFailure, kUnsafeOverwrite, kMissingO,    kUnsupported,
                                 kTurnedOff,     kOnlyInSubshell,  kCronPercent, kUnreadable};
}  // namespace rule

struct Hazard {
  std::string_view rule;
  std::size_t begin = 0;  // Byte offsets into the text that was checked.
  std::size_t end = 0;
  std::string message;
  std::string hint;
  bool durable = false;  // The failure reaches a file that is kept, a store or a backup.
  // Where the instruction or YAML value around it starts: a comment there silences it too.
  std::size_t anchor = std::string::npos;
};

using Hazards = std::vector<Hazard>;

}  // namespace edgeutils::pipesafe

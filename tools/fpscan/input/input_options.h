#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/address.h"
#include "common/cli/command.h"

namespace edgeutils::fpscan {

// The options that say where packets come from.
struct InputOptions {
  void declare(Command& command);
  // Throws if they contradict each other, or the files to read.
  void check(const std::vector<std::string>& paths) const;
  [[nodiscard]] bool is_live() const { return interface || sflow || netflow; }
  [[nodiscard]] bool names_exporters() const {
    return !sflow_from.empty() || !netflow_from.empty();
  }
  // Those that a scan of the same files needs, quoted for a shell, each after a space.
  [[nodiscard]] std::string arguments() const;

  std::uint32_t sample_rate = 1;  // For frames and flow records that carry none of their own.
  std::optional<std::string> interface;
  std::optional<std::string> sflow;
  std::vector<Prefix> sflow_from;
  std::optional<std::string> netflow;
  std::vector<Prefix> netflow_from;
};

}  // namespace edgeutils::fpscan

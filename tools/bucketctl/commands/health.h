#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tools/bucketctl/commands/common.h"
#include "tools/bucketctl/health/monitor.h"

namespace edgeutils::bucketctl {

struct HealthOptions {
  std::string table;
  // Exactly one of these three must be given.
  std::optional<std::string> command;
  std::uint16_t tcp_port = 0;
  std::optional<std::string> url;

  Duration interval = std::chrono::seconds(1);
  std::optional<Duration> timeout;
  std::optional<Duration> ramp;
  HealthSettings settings;
  std::optional<Format> format;
};

// Runs until it is stopped by a signal.
Exit run_health(const HealthOptions& options);

}  // namespace edgeutils::bucketctl

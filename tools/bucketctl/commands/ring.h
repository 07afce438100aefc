#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bucketctl/commands/common.h"

namespace edgeutils::bucketctl {

struct RingOptions {
  std::string servers;
  std::vector<std::string> keys;
  std::optional<std::string> keys_file;
  std::optional<std::string> change_to;
  std::string upstream;
  std::vector<std::string> logs;
  std::string log_format;
  std::optional<std::string> key_template;
  bool shares = false;
  Format format = Format::text;
};

Exit run_ring(const RingOptions& options);

}  // namespace edgeutils::bucketctl

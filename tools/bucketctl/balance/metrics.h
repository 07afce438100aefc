// Load readings from Prometheus's query API, from its text format, or from `name value` lines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/time/timestamp.h"

namespace edgeutils::bucketctl {

struct Sample {
  std::string name;  // Of the metric; on a line without labels, of the server.
  std::vector<std::pair<std::string, std::string>> labels;
  double value = 0;  // May be NaN or infinite.
  std::optional<Timestamp> time;
  Location where;
};

// Throws unless there is at least one sample.
std::vector<Sample> parse_samples(std::string_view text, const std::string& file);

}  // namespace edgeutils::bucketctl

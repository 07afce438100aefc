// What is remembered of one destination: state.json, whose format pipesafe(1) describes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/time/timestamp.h"
#include "tools/pipesafe/run/destination_lock.h"
#include "tools/pipesafe/run/spool.h"

namespace edgeutils::pipesafe {

struct Generation {
  std::uint64_t number = 0;
  Timestamp time;
  Digest digest;
};

struct Event {
  Timestamp time;
  std::string detail;
};

struct Record {
  std::string name;
  std::string file;
  std::string command;
  std::optional<mode_t> file_mode;  // The last run's --file-mode, for `restore`.
  std::optional<Event> success;
  std::optional<Event> failure;
  std::uint64_t consecutive_failures = 0;

  RunStart newest_run;      // Of the runs that began a delivery.
  bool unfinished = false;  // A delivery began, and was neither completed nor undone.

  std::optional<Generation> current;  // The last good output, whether or not a copy is kept.
  std::vector<Generation> kept;       // Newest first.
};

[[nodiscard]] std::string to_json(const Record& record);
[[nodiscard]] Record parse_record(std::string_view json, const std::string& path);
// Nothing if `directory` has no record.
[[nodiscard]] std::optional<Record> read_record(const std::string& directory);

}  // namespace edgeutils::pipesafe

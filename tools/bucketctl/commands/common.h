// What the subcommands share: their common options, and the way a table comes in and goes out.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/base/guards.h"
#include "common/report/table.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

using Columns = edgeutils::Table;

enum class Format : std::uint8_t { text, json, prometheus };

struct ClockOptions {
  std::optional<Timestamp> now;
  std::optional<Duration> drain_time;

  // Without options: `otherwise`, and the table's own drain time.
  [[nodiscard]] Clock for_table(const Table& table, Timestamp otherwise = wall_clock()) const;
};

struct EditOptions {
  std::optional<std::string> in_place;
  std::optional<Format> format;
  ClockOptions clock;
  Guards guards;
};

// For a command that makes a document: text on a terminal and JSON otherwise, unless `format` says.
bool wants_document(std::optional<Format> format);

// Throws if more than one of `paths` is "-".
void require_one_standard_input(const std::vector<std::string>& paths);

// Throws rather than wait for someone to type a table.
void refuse_terminal(const std::string& path);
Table open_table(const std::string& path);

void print_table(const Table& table, std::optional<Format> format, const Clock& clock);
// The same, with a reminder on a terminal.
void print_unsaved_table(const Table& table, std::optional<Format> format, const Clock& clock);

// Reads the table, applies `edit` and writes the result; all or nothing, and locked if in place.
Exit edit_table(const EditOptions& options, const std::function<void(Table&, const Clock&)>& edit);

}  // namespace edgeutils::bucketctl

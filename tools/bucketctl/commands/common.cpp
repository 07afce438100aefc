#include "tools/bucketctl/commands/common.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/atomic_file.h"
#include "common/io/diagnostics.h"
#include "common/io/file_lock.h"
#include "common/io/output.h"
#include "tools/bucketctl/commands/show.h"
#include "tools/bucketctl/table/edits.h"
#include "tools/bucketctl/table/impact.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {

Clock ClockOptions::for_table(const Table& table, Timestamp otherwise) const {
  using std::chrono::milliseconds;
  if (now > kLatestTime) throw Error("--now", "the time is too far ahead", "use one before 2255");
  if (drain_time > kMaxDrainTime) {
    throw Error("--drain-time", "the drain time is too long", "use 366d at most");
  }
  return {std::chrono::floor<milliseconds>(now.value_or(otherwise)),
          std::chrono::ceil<milliseconds>(drain_time.value_or(table.drain_time))};
}

bool wants_document(std::optional<Format> format) {
  return format ? *format == Format::json : !out::is_terminal();
}

void require_one_standard_input(const std::vector<std::string>& paths) {
  if (std::count(paths.begin(), paths.end(), "-") <= 1) return;
  throw Error({}, "only one input can be standard input", "name a file for the other");
}

void refuse_terminal(const std::string& path) {
  if (path != "-" || isatty(STDIN_FILENO) == 0) return;
  throw Error({}, "no table was given",
              "pipe one in or redirect it with < FILE; an edit also takes --in-place FILE");
}

Table open_table(const std::string& path) {
  refuse_terminal(path);
  return read_table(path);
}

void print_table(const Table& table, std::optional<Format> format, const Clock& clock) {
  out::write(wants_document(format) ? table_to_json(table) + "\n" : render_table(table, clock));
}

void print_unsaved_table(const Table& table, std::optional<Format> format, const Clock& clock) {
  print_table(table, format, clock);
  if (!wants_document(format))
    note("nothing was saved: redirect the output, or use --in-place FILE");
}

Exit edit_table(const EditOptions& options, const std::function<void(Table&, const Clock&)>& edit) {
  std::optional<FileLock> lock;
  if (options.in_place) lock = FileLock::acquire(*options.in_place, FileLock::IfMissing::fail);
  const Table before = open_table(options.in_place.value_or("-"));
  const Clock clock = options.clock.for_table(before);
  Table table = before;
  edit(table, clock);
  const bool changed = commit(table, before, clock);
  if (!options.in_place) {
    print_unsaved_table(table, options.format, clock);
  } else if (changed) {
    replace_file(*options.in_place, table_to_json(table) + "\n");
  }
  if (isatty(STDERR_FILENO) == 0) return Exit::ok;
  note(changed ? fmt::format("generation {}: {} moved", table.generation,
                             plural(impact_of(before, table, clock).moved, "bucket"))
               : "nothing to change");
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl

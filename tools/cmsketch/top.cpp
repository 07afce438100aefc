#include "tools/cmsketch/top.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/process/stop.h"
#include "common/report/chart.h"
#include "common/report/table.h"
#include "tools/cmsketch/key_reader.h"
#include "tools/cmsketch/sketch_file.h"

namespace edgeutils::cmsketch {
namespace {

constexpr Duration kStopCheckInterval = std::chrono::milliseconds(250);
constexpr std::size_t kBarWidth = 16;

double share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

void print_table(const std::vector<Hitter>& rows, const Summary& summary, bool bounds) {
  std::vector<Table::Column> columns = {{"COUNT", Align::right, Style::bold}};
  if (bounds) columns.insert(columns.end(), {{"LOWER", Align::right}, {"UPPER", Align::right}});
  columns.insert(columns.end(), {{"SHARE", Align::right}, {"", Align::left, Style::cyan}, {"KEY"}});
  Table table(columns);
  const HeavyHitters& counts = summary.counts;
  for (const auto& [key, hash, count] : rows) {
    std::vector<std::string> cells = {format_integer(count.lower)};
    if (bounds) cells.insert(cells.end(), {cells[0], format_integer(count.upper)});
    cells.insert(cells.end(), {format_share(share_of(count.lower, counts.total())),
                               bar(share_of(count.lower, rows[0].count.lower), kBarWidth), key});
    table.add_row(std::move(cells));
  }
  out::write(table.render());
  out::line(styled(
      fmt::format("total {}; distinct keys: {}{}", format_integer(counts.total()),
                  counts.noise() == 0 ? "" : "about ", format_integer(summary.distinct_keys())),
      Style::dim));
}

void print_json(const std::vector<Hitter>& rows, std::uint64_t total, bool timed) {
  const std::string time = format_timestamp(wall_clock(), 3);
  for (const auto& [key, hash, count] : rows) {
    JsonWriter json = begin_json_row(key, count.lower);
    json.member("lower", count.lower).member("upper", count.upper);
    json.member("share", share_of(count.lower, total));
    if (timed) json.member("time", time);
    out::line(json.end_object().text());
  }
}

void print_top(const Summary& summary, const TopOptions& options, Format format, bool last) {
  const HeavyHitters& counts = summary.counts;
  std::vector<Hitter> rows = counts.top(options.rows);
  const std::size_t left_out = std::erase_if(rows, [&](const Hitter& row) {
    return counts.noise() > 0 && row.count.lower <= counts.noise();
  });
  if (format == Format::table) {
    if (options.every) clear_screen();
    print_table(rows, summary, options.bounds);
  } else if (format == Format::json) {
    print_json(rows, counts.total(), options.every.has_value());
  } else {
    for (const auto& [key, hash, count] : rows) {
      print_text_row(key, count.lower, options.bounds ? &count : nullptr);
    }
  }
  if (format == Format::text && !last) out::line("");
  out::flush();
  if (left_out > 0 && (last || format == Format::table)) {
    note(
        fmt::format("left out {} that cannot be told from noise: any key not shown may have a "
                    "count of up to {}; a larger --memory sees further",
                    plural(left_out, "row"), format_integer(counts.noise())));
  }
}

// Counts until the end, or until a signal ends a stream.
void count_and_redraw(KeyReader& reader, Summary& summary, const TopOptions& options,
                      Format format) {
  Duration due = monotonic_clock() + options.every.value_or(Duration());
  Duration timeout = std::min(kStopCheckInterval, options.every.value_or(kStopCheckInterval));
  bool catching = false;
  while (const std::optional<Batch> batch = reader.next(timeout)) {
    summary.add(*batch);
    if (!catching && !reader.from_disk() && reader.keys() > 0) {
      catch_stop_signals();
      catching = true;
    }
    if (stop_requested()) return;
    if (!options.every) continue;
    const Duration now = monotonic_clock();
    if (now >= due) {
      print_top(summary, options, format, false);
      reader.warn_early();
      due = now + *options.every;
    }
    timeout = std::min(kStopCheckInterval, due - now);
  }
}

}  // namespace

Exit run_top(const TopOptions& options) {
  const Format format = options.format.value_or(out::is_terminal() ? Format::table : Format::text);
  if (options.from_sketch) {
    const Summary summary = read_merged(options.paths);
    print_top(summary, options, format, true);
    summary.warn_if_saturated();
    return Exit::ok;
  }
  if (options.every && *options.every < std::chrono::milliseconds(10)) {
    throw Error("--every", "the interval is too short", "give 10ms or more");
  }
  Summary summary = Summary::empty(choose_shape(options.size, options.rows), options.keys);
  if (format != Format::table) summary.counts.stop_counting_distinct();
  KeyReader reader(options.paths, options.keys);
  count_and_redraw(reader, summary, options, format);
  if (reader.keys() > 0) print_top(summary, options, format, true);
  reader.finish();
  summary.warn_if_saturated();
  if (stop_requested()) note("interrupted after " + plural(reader.keys(), "line"));
  raise_stop_signal();
  return Exit::ok;
}

}  // namespace edgeutils::cmsketch

#include "tools/bucketctl/commands/balance.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"
#include "tools/bucketctl/caches/latency.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kMostNamesShown = 10;

std::int64_t parse_max_move(const std::string& text, std::size_t buckets) {
  if (const auto count = to_unsigned(text)) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(*count, buckets));
  }
  const double share = std::min(parse_share(text, "--max-move"), 1.0);
  const auto count = static_cast<std::int64_t>(share * static_cast<double>(buckets));
  return share > 0 ? std::max<std::int64_t>(count, 1) : 0;
}

std::optional<Timestamp> modified_at(const Input& input) {
  struct stat status {};
  if (!input.is_regular_file() || fstat(input.fd(), &status) != 0) return std::nullopt;
  return Timestamp(std::chrono::seconds(status.st_mtim.tv_sec) + Duration(status.st_mtim.tv_nsec));
}

void warn_of_ignored(const std::string& file, std::vector<std::string> ignored) {
  if (ignored.empty()) return;
  if (ignored.size() > kMostNamesShown) {
    const std::string more = fmt::format("and {} more", ignored.size() - kMostNamesShown);
    ignored.resize(kMostNamesShown);
    ignored.push_back(more);
  }
  warn(file, "no usable reading for " + join(ignored, ", "),
       "such a server keeps its buckets and gains none");
}

void check_balance_options(const BalanceOptions& options, const EditOptions& edit) {
  if (options.metrics == "-" && !edit.in_place) {
    throw Error("--metrics", "the table and the metrics cannot both be standard input",
                "give the table with --in-place FILE");
  }
  std::vector<std::string> inputs = options.latency;
  inputs.insert(inputs.end(), {options.metrics, edit.in_place.value_or("-")});
  require_one_standard_input(inputs);
  if (options.latency.empty() == options.lend.max_load.has_value()) {
    throw Error({}, "lending needs both --max-load and --latency",
                "give the load at which a site is full, and samples of the latency between sites");
  }
  if (options.lend.max_lent > 0.9) {
    throw Error("--max-lent", "a site must keep some of its buckets", "use 90% at most");
  }
  if (options.lend.loan_time <= Duration{} || options.lend.loan_time > kMaxDrainTime) {
    throw Error("--loan-time", "the time is out of range", "use more than 0s, and 366d at most");
  }
}

std::vector<std::string> sites_to_lend_to(const Table& table, const OriginProbes& probes) {
  if (table.home.empty()) {
    throw Error("--max-load", "the table has no sites to lend to",
                "add their servers: bucketctl add --site HOME NAME=ADDR,site=OTHER");
  }
  std::vector<std::string> nearest = nearest_sites(probes, table.home);
  std::set<std::string> unmeasured;
  for (const Server& server : table.servers) {
    if (!server.is_home() && std::ranges::find(nearest, server.site) == nearest.end()) {
      unmeasured.insert(server.site);
    }
  }
  for (const std::string& site : unmeasured) {
    warn("--latency", fmt::format("no recent sample joins {} and {}", table.home, site),
         fmt::format("it is lent nothing until there are lines of TIME {} {} LATENCY", table.home,
                     site));
  }
  return nearest;
}

}  // namespace

double parse_load(std::string_view text, const Location& where) {
  const auto load = to_double(text);
  if (load && *load > 0) return *load;
  throw Error(where, fmt::format("{} is not a load", quote(text)),
              "give a plain number above 0, in the unit of the readings, such as 0.8 or 80");
}

Exit run_balance(const BalanceOptions& options, const EditOptions& edit) {
  check_balance_options(options, edit);
  Input input(options.metrics);
  const std::vector<Sample> samples =
      parse_samples(decode_text(input.read_all(kDefaultTextLimit), input.name()), input.name());
  const OriginProbes probes = read_probes(options.latency);
  return edit_table(edit, [&](Table& table, const Clock& clock) {
    ReadingRules rules = options.rules;
    rules.now = clock.now;
    if (!edit.clock.now) rules.undated = modified_at(input);
    const Readings readings = match_readings(table, samples, rules);
    warn_of_ignored(input.name(), readings.ignored);
    BalanceSettings settings = options.settings;
    settings.max_move = parse_max_move(options.max_move, table.buckets.size());
    LendSettings lend = options.lend;
    if (lend.max_load) lend.nearest = sites_to_lend_to(table, probes);
    const LendResult result =
        balance_sites(table, readings.loads, settings, lend, clock, edit.guards);
    for (const Symptom& warning : result.warnings) warn({}, warning.cause, warning.hint);
    for (const std::string& text : result.notes) note(text);
    if (result.at_home.held_back) {
      note("fewer buckets moved than the load asks for: the others' second slots are still in use");
    }
  });
}

}  // namespace edgeutils::bucketctl

#include "tools/bucketctl/caches/latency.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/line_reader.h"
#include "common/time/input_clock.h"
#include "tools/bucketctl/rows.h"

namespace edgeutils::bucketctl {
namespace {

constexpr auto kLongestReplay = std::chrono::hours(24 * 30);

// What a bare number means under a title such as "rtt_us" or "Latency (s)".
double milliseconds_per_unit(std::string_view title) {
  const std::string lower = to_lower(title);
  const auto words = split_fields(lower, "_()[]");
  const std::string_view unit = words.empty() ? "" : words.back();
  if (unit == "s" || unit == "sec" || unit == "seconds") return 1000;
  return unit == "us" || unit == "µs" ? 0.001 : 1;
}

double parse_latency(std::string_view text, double unit, const Location& where) {
  if (const auto number = to_double(text); number && *number >= 0) return *number * unit;
  if (const auto duration = to_duration(text)) return to_seconds(*duration) * 1000;
  for (const std::string_view word : {"timeout", "nan", "inf", "-"}) {
    if (equal_ignoring_case(text, word)) return std::numeric_limits<double>::infinity();
  }
  throw Error(where, fmt::format("{} is not a latency", quote(text)),
              "give milliseconds, a duration such as 12.5ms, or 'timeout'");
}

template <typename Map>
auto& entry_of(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

std::optional<SiteScore> score_site(const std::string& site, const std::vector<Probe>& probes,
                                    Timestamp now, Duration window) {
  const auto after = [&](Timestamp time) {
    return std::partition_point(probes.begin(), probes.end(),
                                [&](const Probe& probe) { return probe.time <= time; });
  };
  std::vector<double> values;
  std::transform(after(now - window), after(now), std::back_inserter(values),
                 [](const Probe& probe) { return probe.milliseconds; });
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  double median = *middle;
  if (values.size() % 2 == 0) median = (median + *std::max_element(values.begin(), middle)) / 2;
  if (std::isinf(median)) return std::nullopt;
  return SiteScore{site, median, values.size()};
}

// Removes and returns the best of `ranked`, or the first of `held` that is nearly as good.
std::optional<SiteScore> take_place(std::vector<SiteScore>& ranked, const Tiers& held,
                                    const TierSettings& settings) {
  if (ranked.empty()) return std::nullopt;
  const SiteScore& best = ranked.front();
  auto chosen = ranked.begin();
  for (const auto* holder : {&held.secondary, &held.primary}) {
    const auto found = std::find_if(ranked.begin(), ranked.end(), [&](const SiteScore& score) {
      return *holder && score.site == (*holder)->site;
    });
    if (found == ranked.end()) continue;
    const bool measured = found->samples >= std::min(best.samples, settings.min_samples);
    if (measured && best.median >= found->median * (1 - settings.margin)) chosen = found;
  }
  SiteScore result = std::move(*chosen);
  ranked.erase(chosen);
  return result;
}

// The time, the site, the origin and the latency. A date and a time of day are joined in `time`.
std::array<std::string_view, 4> probe_fields(const Row& row, std::string& time) {
  const auto& fields = row.fields;
  if (row.has_header() && !fields[4].empty() && row.titles[4] != row.titles[0]) {
    return {time = fmt::format("{} {}", fields[4], fields[0]), fields[1], fields[2], fields[3]};
  }
  if (row.has_header() || fields.size() == 4) return {fields[0], fields[1], fields[2], fields[3]};
  if (fields.size() == 5 && is_digit(fields[1].front())) {
    return {time = fmt::format("{} {}", fields[0], fields[1]), fields[2], fields[3], fields[4]};
  }
  throw Error(row.where, fmt::format("expected 4 fields and found {}", fields.size()),
              "write TIME SITE ORIGIN LATENCY, with a point in a decimal number, or add a header");
}

void add_probes(const std::string& path, OriginProbes& probes) {
  Input input(path);
  const Rows::Layout layout{{{"time", "timestamp", "datetime", "ts", "date"},
                             {"site", "pop", "colo", "datacenter", "from", "source"},
                             {"origin", "to", "target", "destination"},
                             {"latency", "latency_ms", "latency_us", "latency_s", "latency_seconds",
                              "rtt", "rtt_ms", "rtt_us", "rtt_s", "ms"},
                             {"date"}},
                            4};
  std::optional<double> unit;
  std::string joined_time;
  Rows rows(input.name(), layout, [&](const Row& row) {
    if (!unit && row.has_header()) unit = milliseconds_per_unit(row.titles[3]);
    const auto [time, site, origin, latency] = probe_fields(row, joined_time);
    if (site.empty() || origin.empty()) {
      throw Error(row.where, "this sample lacks its site or its origin", "fill in the cell");
    }
    const Probe probe{parse_timestamp(time, row.where),
                      parse_latency(latency, unit.value_or(1), row.where)};
    entry_of(entry_of(probes, origin), site).push_back(probe);
  });
  LineReader lines(input, LineReader::LoneCr::refused);
  while (const auto line = lines.next()) rows.read(*line);
  rows.finish();
}

}  // namespace

OriginProbes read_probes(const std::vector<std::string>& paths) {
  OriginProbes probes;
  for (const std::string& path : paths) add_probes(path, probes);
  for (auto& [origin, sites] : probes) {
    for (auto& [site, series] : sites) {
      if (!std::is_sorted(series.begin(), series.end())) std::sort(series.begin(), series.end());
    }
  }
  return probes;
}

Timestamp newest_credible_time(const OriginProbes& probes, Duration window) {
  constexpr std::size_t kLastOfEachSeries = 3;
  std::vector<Timestamp> times;
  for (const auto& [origin, sites] : probes) {
    for (const auto& [site, series] : sites) {
      for (const Probe& probe :
           std::span(series).last(std::min(series.size(), kLastOfEachSeries))) {
        times.push_back(probe.time);
      }
    }
  }
  if (times.empty()) return {};
  std::sort(times.begin(), times.end());
  InputClock clock(window);
  // Starting at the median keeps a wild time in the past from being the clock's first.
  for (const Timestamp time : std::span(times).subspan((times.size() - 1) / 2)) clock.see(time);
  if (clock.now() < times.back()) {
    warn({},
         fmt::format("a sample dated {} is left out, since the others end at {}",
                     format_timestamp(times.back()), format_timestamp(clock.now())),
         "check the clock of its site");
  }
  return clock.now();
}

std::vector<SiteScore> rank_sites(const SiteProbes& sites, Timestamp now,
                                  const TierSettings& settings) {
  std::vector<SiteScore> ranked;
  for (const auto& [site, probes] : sites) {
    if (auto score = score_site(site, probes, now, settings.window)) ranked.push_back(*score);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [&](const SiteScore& a, const SiteScore& b) {
    return std::pair(a.samples < settings.min_samples, a.median) <
           std::pair(b.samples < settings.min_samples, b.median);
  });
  return ranked;
}

std::vector<std::string> nearest_sites(const OriginProbes& probes, const std::string& home) {
  SiteProbes neighbours;
  for (const auto& [origin, sites] : probes) {
    for (const auto& [site, series] : sites) {
      if ((origin == home) == (site == home)) continue;
      std::vector<Probe>& both_ways = neighbours[origin == home ? site : origin];
      const auto middle = both_ways.insert(both_ways.end(), series.begin(), series.end());
      std::inplace_merge(both_ways.begin(), middle, both_ways.end());
    }
  }
  const TierSettings settings{.min_samples = 1};
  std::vector<std::string> names;
  for (SiteScore& score :
       rank_sites(neighbours, newest_credible_time(probes, settings.window), settings)) {
    names.push_back(std::move(score.site));
  }
  return names;
}

Tiers choose_tiers(const SiteProbes& sites, Timestamp now, const Tiers& held,
                   const TierSettings& settings) {
  std::vector<SiteScore> ranked = rank_sites(sites, now, settings);
  Tiers tiers;
  tiers.primary = take_place(ranked, {held.primary, std::nullopt}, settings);
  tiers.secondary = take_place(ranked, held, settings);
  return tiers;
}

Tiers replay_tiers(const SiteProbes& sites, Timestamp now, const TierSettings& settings) {
  Timestamp oldest = now;
  for (const auto& [site, probes] : sites) oldest = std::min(oldest, probes.front().time);
  Tiers held;
  const Timestamp start = std::max(oldest + settings.window, now - kLongestReplay);
  for (Timestamp hour = std::chrono::ceil<std::chrono::hours>(start); hour < now;
       hour += std::chrono::hours(1)) {
    held = choose_tiers(sites, hour, held, settings);
  }
  return choose_tiers(sites, now, held, settings);
}

}  // namespace edgeutils::bucketctl

#include "tools/bucketctl/commands/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/report/chart.h"
#include "common/report/progress.h"
#include "tools/bucketctl/replay/edge.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kCurveWidth = 32;

std::vector<Design> designs_of(const ReplayOptions& options) {
  std::vector<Design> designs;
  for (const std::string& words : options.designs) {
    designs.push_back(parse_design(words, options.common));
  }
  if (designs.empty()) designs.push_back(parse_design("cache", options.common));
  for (const Design& design : designs) {
    if (design.ttl >= kReserveLeastTtl || design.caches.empty()) continue;
    if (design.caches.back().name != kReserve) continue;
    warn("--design", fmt::format("the reserve of {} stays empty", quote(design.name)),
         "it takes only objects that stay fresh for 10h; see --ttl");
  }
  return designs;
}

TrafficNeeds needs_of(const std::vector<Design>& designs) {
  TrafficNeeds needs;
  for (const Design& design : designs) {
    needs.times = needs.times || design.needs_times();
    needs.sizes = needs.sizes || design.needs_sizes();
    needs.clients = needs.clients || design.sites > 1;
    needs.hosts = needs.hosts || design.pools || design.instances;
    needs.ring = needs.ring || design.servers.servers.size() > 1;
    const std::string& key = design.servers.key;
    if (!key.empty() && !needs.ring_key.empty() && key != needs.ring_key) {
      throw Error("--design", "the designs' rings hash different keys", "replay them one by one");
    }
    if (!key.empty()) needs.ring_key = key;
  }
  return needs;
}

double part_of(std::uint64_t part, std::uint64_t whole) { return Hits{whole, part}.ratio(); }

void print_design_json(const Design& design, const EdgeResult& result,
                       const TrafficTotals& totals) {
  JsonWriter json;
  json.begin_object().member("design", design.name).member("requests", totals.requests);
  json.member("cacheable_requests", totals.cacheable).member("objects", totals.objects);
  json.member("origin_requests", result.origin.requests);
  if (totals.bytes) json.member("bytes", *totals.bytes).member("origin_bytes", result.origin.bytes);
  json.member("hit_ratio", part_of(totals.requests - result.origin.requests, totals.requests));
  json.key("tiers").begin_array();
  for (std::size_t i = 0; i < result.caches.size(); ++i) {
    const Hits& tier = result.caches[i];
    json.begin_object().member("name", design.caches[i].name).member("requests", tier.requests);
    json.member("hits", tier.hits).member("hit_ratio", tier.ratio()).end_object();
  }
  json.end_array();
  if (design.pools) {
    json.member("new_connections", result.connections.misses());
    json.member("connection_reuse", result.connections.ratio());
  }
  if (design.instances) {
    json.member("cold_requests", result.instances.misses());
    json.member("cold_share", part_of(result.instances.misses(), result.instances.requests));
  }
  out::line(json.end_object().text());
}

// The cells of a design's row, each with its column's title; empty where it has no such layer.
std::vector<std::pair<std::string, std::string>> cells_of(const Design& design,
                                                          const EdgeResult& result,
                                                          const TrafficTotals& totals) {
  std::vector<std::string> ratios;
  for (const Hits& tier : result.caches) ratios.push_back(format_share(tier.ratio()));
  const Hits& instances = result.instances;
  return {{"DESIGN", design.name},
          {"HITS BY TIER", join(ratios, ", ")},
          {"ORIGIN REQUESTS", format_integer(result.origin.requests)},
          {"SHARE", format_share(part_of(result.origin.requests, totals.requests))},
          {"ORIGIN BYTES", totals.bytes ? format_size(result.origin.bytes) : ""},
          {"NEW CONNECTIONS", design.pools ? format_integer(result.connections.misses()) : ""},
          {"REUSE", design.pools ? fmt::format("{:.2f}%", 100 * result.connections.ratio()) : ""},
          {"COLD",
           design.instances ? format_share(part_of(instances.misses(), instances.requests)) : ""}};
}

void print_designs_text(const std::vector<Design>& designs, const std::vector<Edge>& edges,
                        const TrafficTotals& totals) {
  out::print("{}{}; {} are cacheable, for {}\n\n", plural(totals.requests, "request"),
             totals.bytes ? " of " + format_size(*totals.bytes) : "",
             format_share(part_of(totals.cacheable, totals.requests)),
             plural(totals.objects, "object"));
  std::vector<std::vector<std::pair<std::string, std::string>>> cells;
  for (std::size_t i = 0; i < designs.size(); ++i) {
    cells.push_back(cells_of(designs[i], edges[i].result(), totals));
  }
  std::vector<Columns::Column> titles;
  std::vector<std::vector<std::string>> rows(cells.size());
  for (std::size_t column = 0; column < cells[0].size(); ++column) {
    if (std::ranges::all_of(cells, [&](const auto& row) { return row[column].second.empty(); })) {
      continue;
    }
    titles.push_back({cells[0][column].first, column < 2 ? Align::left : Align::right});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].push_back(cells[i][column].second.empty() ? "-" : cells[i][column].second);
    }
  }
  Columns columns(titles);
  for (std::vector<std::string>& row : rows) columns.add_row(std::move(row));
  out::write(columns.render());
}

void print_curve(const SizeCurve& curve, const TrafficTotals& totals) {
  Columns columns({{"ONE CACHE OF", Align::right},
                   {"ORIGIN BYTES", Align::right},
                   {"ORIGIN REQUESTS", Align::right},
                   {"", Align::left, Style::cyan}});
  const auto add = [&](std::string size, OriginLoad origin) {
    columns.add_row({std::move(size), format_size(origin.bytes), format_integer(origin.requests),
                     bar(part_of(origin.requests, totals.requests), kCurveWidth)});
  };
  add("nothing", {totals.requests, *totals.bytes});
  for (const auto& [cache, origin] : curve.points()) add(format_size(cache.capacity()), origin);
  out::write("\n" + columns.render());
}

}  // namespace

Exit run_replay(const ReplayOptions& options) {
  require_one_standard_input(options.traffic.logs);
  const std::vector<Design> designs = designs_of(options);
  std::vector<Edge> edges(designs.begin(), designs.end());
  std::optional<SizeCurve> curve;
  if (options.format == Format::text && out::is_terminal() && !designs[0].caches.empty()) {
    curve.emplace(designs[0]);
  }
  Traffic traffic(options.traffic, needs_of(designs));
  const TrafficTotals& totals = traffic.totals();
  {
    Progress progress("replaying", "requests");
    for (auto visits = traffic.next(); !visits.empty(); visits = traffic.next()) {
      for (Edge& edge : edges) edge.play(visits);
      if (curve) curve->play(visits);
      progress.update(totals.requests);
    }
  }
  if (options.format == Format::json) {
    for (std::size_t i = 0; i < designs.size(); ++i) {
      print_design_json(designs[i], edges[i].result(), totals);
    }
    return Exit::ok;
  }
  print_designs_text(designs, edges, totals);
  if (curve && totals.bytes) print_curve(*curve, totals);
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl

#include "tools/bucketctl/commands/tier.h"

#include <fmt/core.h>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/stream.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"

namespace edgeutils::bucketctl {
namespace {

constexpr int kTiersFormat = 1;

using Choices = std::map<std::string, Tiers, std::less<>>;

std::optional<SiteScore> stored_site(const document::Value& origin, std::string_view place) {
  const document::Value* site = origin.find(place);
  if (site == nullptr || !site->is_string()) return std::nullopt;
  return SiteScore{std::string(site->text())};
}

Choices read_choices(const std::string& path) {
  const document::Document source = document::read_document(path, kTiersFormat);
  const document::Value* origins = source.root.find("origins");
  if (origins == nullptr || !origins->is_object()) {
    throw Error(source.file, "this is not a choice of tiers", "give what 'bucketctl tier' printed");
  }
  Choices choices;
  for (const document::Member& origin : origins->members()) {
    choices[std::string(origin.name())] = {stored_site(origin.value, "primary"),
                                           stored_site(origin.value, "secondary")};
  }
  return choices;
}

void print_choices_json(const Choices& choices, Timestamp now) {
  JsonWriter json;
  json.begin_object().member("format", kTiersFormat).member("name", "tiers");
  json.member("time", format_timestamp(now)).key("origins").begin_object();
  const auto place = [&](const std::string& name, const std::optional<SiteScore>& score) {
    score ? json.member(name, score->site) : json.key(name).null();
    if (score && score->samples > 0) json.member(name + "_ms", score->median);
  };
  for (const auto& [origin, tiers] : choices) {
    json.key(origin).begin_object();
    place("primary", tiers.primary);
    place("secondary", tiers.secondary);
    json.end_object();
  }
  out::line(json.end_object().end_object().text());
}

void print_choices_text(const Choices& choices) {
  Columns columns(
      {{"ORIGIN"}, {"PRIMARY"}, {"MEDIAN", Align::right}, {"SECONDARY"}, {"MEDIAN", Align::right}});
  for (const auto& [origin, tiers] : choices) {
    std::vector<std::string> cells{origin};
    for (const auto& score : {tiers.primary, tiers.secondary}) {
      cells.push_back(score ? score->site : "-");
      cells.push_back(score && score->samples > 0 ? fmt::format("{:.1f}ms", score->median) : "-");
    }
    columns.add_row(std::move(cells));
  }
  out::write(columns.render());
}

// A site whose clock is far ahead ends the window, and so pushes all the others out of it.
void warn_of_lone_site(const std::string& origin, const Tiers& tiers, Timestamp now) {
  warn({},
       fmt::format("only {} has reached {} in the window that ends at {}",
                   quote(tiers.primary->site), quote(origin), format_timestamp(now)),
       "check the other sites' probes, and this site's clock");
}

}  // namespace

Exit run_tier(const TierOptions& options) {
  const OriginProbes probes = read_probes(options.paths);
  const Timestamp now =
      options.now ? *options.now : newest_credible_time(probes, options.settings.window);
  Choices choices = options.previous ? read_choices(*options.previous) : Choices{};
  bool any = false;
  for (const auto& [origin, sites] : probes) {
    const auto held = choices.find(origin);
    const Tiers tiers = held == choices.end()
                            ? replay_tiers(sites, now, options.settings)
                            : choose_tiers(sites, now, held->second, options.settings);
    any = any || tiers.primary;
    if (tiers.primary) {
      choices[origin] = tiers;
      if (!tiers.secondary && sites.size() > 1) warn_of_lone_site(origin, tiers, now);
    } else {
      warn({}, fmt::format("no site has reached {} within the window", quote(origin)),
           "it keeps its --previous choice, if it has one; check its probes");
    }
  }
  if (!any) {
    throw Error(input_name(options.paths.front()), "there are no samples to choose by",
                "give lines of TIME SITE ORIGIN LATENCY that fall within --window before --now");
  }
  wants_document(options.format) ? print_choices_json(choices, now) : print_choices_text(choices);
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl

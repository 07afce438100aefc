#include "tools/bucketctl/balance/readings.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "common/base/text.h"
#include "tools/bucketctl/table/flow.h"

namespace edgeutils::bucketctl {
namespace {

class ServerNames {
 public:
  explicit ServerNames(const Table& table) {
    for (std::size_t i = 0; i < table.servers.size(); ++i) {
      known_[table.servers[i].name] = static_cast<ServerIndex>(i);
      known_.emplace(to_lower(table.servers[i].name), static_cast<ServerIndex>(i));
      known_.emplace(to_string(table.servers[i].address), static_cast<ServerIndex>(i));
    }
  }

  [[nodiscard]] std::optional<ServerIndex> owner(const Sample& sample,
                                                 const std::string& label) const {
    if (!label.empty()) return by_label(sample, label);
    if (sample.labels.empty()) return find(sample.name);
    for (const std::string_view usual : {"server", "node", "host", "hostname", "instance"}) {
      if (const auto index = by_label(sample, usual)) return index;
    }
    for (const auto& [name, value] : sample.labels) {
      if (const auto index = name == "job" ? std::nullopt : find(value)) return index;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<ServerIndex> by_label(const Sample& sample,
                                                    std::string_view label) const {
    for (const auto& [name, value] : sample.labels) {
      if (name == label) return find(value);
    }
    return std::nullopt;
  }

  // A name or an address, also with a port, and a name also with a domain.
  [[nodiscard]] std::optional<ServerIndex> find(const std::string& text) const {
    std::string host = to_lower(text.substr(0, text.rfind(':')));
    if (const auto address = edgeutils::to_address(text)) host = to_string(*address);
    if (const auto endpoint = to_endpoint(text)) host = to_string(endpoint->address);
    const std::string first_label =
        edgeutils::to_address(host) ? host : host.substr(0, host.find('.'));
    for (const std::string& candidate : {text, host, first_label}) {
      if (const auto found = known_.find(candidate); found != known_.end()) return found->second;
    }
    return std::nullopt;
  }

  std::map<std::string, ServerIndex> known_;
};

void check_same_series(const Sample& kept, const Sample& again, const std::string& server) {
  const bool same_series = kept.name == again.name && kept.labels == again.labels;
  if (same_series && (kept.time != again.time || kept.value == again.value)) return;
  throw Error(
      again.where,
      fmt::format("{} has a second reading; the first is on line {}", server, kept.where.line),
      !kept.labels.empty() && kept.name != again.name
          ? fmt::format("choose one with --metric, such as {}", quote(kept.name))
          : "give one number for each server, as from avg by (instance) (...)");
}

std::vector<const Sample*> newest_samples(const Table& table, const std::vector<Sample>& samples,
                                          const ReadingRules& rules) {
  const ServerNames names(table);
  std::vector<const Sample*> newest(table.servers.size());
  // A reading that is dated in the future must not hide the real ones.
  const auto rank = [&](const Sample& sample) {
    return std::pair(sample.time <= rules.now + rules.max_age, sample.time);
  };
  bool any = false;
  for (const Sample& sample : samples) {
    if (!rules.metric.empty() && sample.name != rules.metric) continue;
    const auto index = names.owner(sample, rules.label);
    if (!index) continue;
    const Sample*& kept = newest[*index];
    if (kept != nullptr) check_same_series(*kept, sample, table.servers[*index].name);
    if (kept == nullptr || rank(sample) > rank(*kept)) kept = &sample;
    any = true;
  }
  if (!any) {
    throw Error(samples.front().where.file, "no reading names a server of the table",
                "a reading needs a server's name or address; see --label and --metric");
  }
  return newest;
}

// Empty if the sample can be used.
std::string fault_of(const Sample* sample, const ReadingRules& rules) {
  if (sample == nullptr) return "missing";
  if (!std::isfinite(sample->value)) return "not a number";
  if (sample->value < 0) return "negative";
  const Duration age = rules.now - sample->time.value_or(rules.undated.value_or(rules.now));
  if (age > rules.max_age) return fmt::format("stale, {} old", format_duration(age));
  return -age > rules.max_age ? "dated in the future" : "";
}

}  // namespace

Readings match_readings(const Table& table, const std::vector<Sample>& samples,
                        const ReadingRules& rules) {
  const std::vector<const Sample*> newest = newest_samples(table, samples, rules);
  Readings readings{Loads(newest.size()), {}};
  for (std::size_t i = 0; i < newest.size(); ++i) {
    const std::string fault = fault_of(newest[i], rules);
    if (fault.empty()) {
      readings.loads[i] = newest[i]->value;
    } else if (table.servers[i].can_serve()) {
      readings.ignored.push_back(fmt::format("{} ({})", table.servers[i].name, fault));
    }
  }
  return readings;
}

}  // namespace edgeutils::bucketctl

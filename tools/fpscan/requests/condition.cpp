#include "tools/fpscan/requests/condition.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/expr/print.h"

namespace edgeutils::fpscan::requests {
namespace {

struct FacetWords {
  std::string_view field;
  std::string_view flood;  // What to call a flood that is known by it.
  int telling;             // The highest in a fingerprint gives the name.
};

constexpr std::array<FacetWords, kFacetCount> kFacetWords = {{
    {"http.request.method", "Request flood", 0},
    {"http.host", "Request flood", 0},
    {"http.request.uri.path", "Path flood", 4},
    {"http.request.uri.path", "Directory flood", 2},
    {"http.request.uri.path", "Directory flood", 2},
    {"http.request.uri.query", "Request flood", 0},
    {"http.user_agent", "User-agent flood", 3},
    {"http.referer", "Request flood", 0},
    {"http.request.version", "Request flood", 0},
    {"cf.bot_management.ja3_hash", "TLS-fingerprint flood", 1},
    {"cf.bot_management.ja4", "TLS-fingerprint flood", 1},
    {"ip.src", "Flood from few addresses", 5},
    {"ip.src", "Flood from few networks", 5},
}};

}  // namespace

bool Condition::matches(const Sample& sample) const {
  return sample.has(facet) && matches(sample[facet]);
}

bool Condition::matches(std::string_view value) const {
  if (form) return form->matches(value);
  return (std::find(values.begin(), values.end(), value) != values.end()) != negated;
}

std::string Condition::expression() const {
  const std::string_view field = kFacetWords[Sample::index(facet)].field;
  if (form) return fmt::format("{} matches r\"{}\"", field, form->regex());
  std::vector<std::string> literals;
  literals.reserve(values.size());
  for (const std::string& value : values) {
    literals.push_back(facet >= Facet::client ? value : expr::string_literal(value));
  }
  if (negated || values.size() > 1 || facet == Facet::network) {
    return fmt::format("{}{} in {{{}}}", negated ? "not " : "", field, join(literals, " "));
  }
  if (facet == Facet::directory || facet == Facet::subdirectory ||
      values[0].size() == kMaxValueBytes) {
    return fmt::format("starts_with({}, {})", field, literals[0]);
  }
  return fmt::format("{} == {}", field, literals[0]);
}

bool Fingerprint::matches(const Sample& sample) const {
  return std::all_of(conditions.begin(), conditions.end(),
                     [&](const Condition& condition) { return condition.matches(sample); });
}

std::string Fingerprint::expression() const {
  if (conditions.empty()) return "starts_with(http.request.uri.path, \"/\")";
  std::vector<std::string> parts;
  parts.reserve(conditions.size());
  for (const Condition& condition : conditions) parts.push_back(condition.expression());
  return join(parts, " and ");
}

std::string Fingerprint::name() const {
  FacetWords best = kFacetWords[0];
  for (const Condition& condition : conditions) {
    if (condition.form) {
      return condition.facet == Facet::query ? "Random-query flood" : "Random-path flood";
    }
    const FacetWords& words = kFacetWords[Sample::index(condition.facet)];
    if (words.telling > best.telling) best = words;
  }
  return std::string(best.flood);
}

}  // namespace edgeutils::fpscan::requests

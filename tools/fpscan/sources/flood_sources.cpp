#include "tools/fpscan/sources/flood_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "common/expr/evaluate.h"
#include "common/expr/parse.h"
#include "common/rules/fields.h"
#include "common/sketch/hash.h"

namespace edgeutils::fpscan {
namespace {

// A browser that leaves a page cancels a few dozen requests at most.
constexpr std::uint32_t kFewestFloodRequests = 100;
constexpr Duration kCountingPeriod = std::chrono::minutes(1);
// A flood has run for up to this long when its rule comes.
constexpr Duration kTimeToFindRule = std::chrono::seconds(10);
constexpr Duration kSourceMemory = std::chrono::minutes(30);
constexpr std::size_t kMostSources = 250'000;
constexpr int kClientClosedRequest = 499;
// On a connection that has carried so many requests, an answer of no bytes was not waited for.
constexpr std::uint64_t kBusyConnection = 20;

// Envoy and HAProxy log no status for such a request, and nginx logs 499 or the status that it
// had ready.
bool was_cancelled(const http::Request& request) {
  using http::Field;
  if (!request.fields.has(Field::status)) return false;
  if (request.status <= 0 || request.status == kClientClosedRequest) return true;
  return request.status == 200 && request[Field::method] == "GET" && request[Field::bytes] == "0" &&
         to_unsigned(request[Field::connection_requests]).value_or(0) >= kBusyConnection;
}

bool is_loopback(const IpAddress& address) {
  return address.is_v6 ? to_string(address) == "::1" : address.bytes[0] == 127;
}

std::uint64_t signature_of(const http::Request& request) {
  using http::Field;
  return hash_word(hash_key(request[Field::path])) ^ hash_key(request[Field::user_agent]);
}

}  // namespace

void FloodSources::set_rules(const std::vector<Finding>& findings, Duration now) {
  std::map<std::string, expr::Node> before = std::exchange(rules_, {});
  bool has_new_rule = false;
  for (const Finding& finding : findings) {
    // A limit's expression matches users too.
    if (!finding.is_block() || rules_.insert(before.extract(finding.expression)).inserted) continue;
    rules_.emplace(finding.expression, expr::parse(finding.expression, rules::scheme(), {}));
    has_new_rule = true;
  }
  if (!has_new_rule) return;
  // What a source sent just before the rule may have been the flood already.
  for (auto& [address, source] : sources_) {
    if (now - source.first_seen > kTimeToFindRule) continue;
    source.is_shared = false;
    source.other_request.reset();
  }
}

bool FloodSources::is_flood(const http::Request& request) {
  if (was_cancelled(request)) return true;
  if (rules_.empty()) return false;
  subject_.reset(request);
  return std::ranges::any_of(rules_,
                             [&](const auto& rule) { return expr::holds(rule.second, subject_); });
}

void FloodSources::add(const http::Request& request, bool is_allowed, Duration now) {
  if (!request.client || is_loopback(*request.client)) return;
  // A source that cannot be remembered is never blocked.
  if (sources_.size() == kMostSources && !sources_.contains(*request.client)) return;
  Source& source =
      sources_.try_emplace(*request.client, Source{.first_seen = now, .blocked = HoldDown(hold_)})
          .first->second;
  source.last_seen = now;
  source.is_spared = source.is_spared || request.proxied || is_allowed;
  const std::uint64_t signature = signature_of(request);
  if (!is_flood(request)) {
    if (signature == source.flood_request) return;
    source.is_shared = source.is_shared || source.other_request.value_or(signature) != signature;
    source.other_request = signature;
    return;
  }
  source.flood_request = signature;
  if (source.other_request == signature) source.other_request.reset();
  ++source.flood_requests;
  if (source.run == 0 || now - source.run_began > kCountingPeriod) {
    source.run = 0;
    source.run_began = now;
  }
  if (++source.run >= kFewestFloodRequests) source.blocked.trigger(now);
}

void FloodSources::forget(Duration now) {
  std::erase_if(sources_, [now](const auto& entry) {
    return now - entry.second.last_seen > kSourceMemory && entry.second.blocked.forgotten(now);
  });
}

std::vector<Finding> FloodSources::findings(Duration now) const {
  Finding finding{.id = "flood-sources", .name = "Sources of a request flood"};
  Evidence& evidence = finding.evidence;
  std::vector<std::string> addresses;
  for (const auto& [address, source] : sources_) {
    const bool has_users = source.is_spared || source.is_shared || source.other_request;
    if (has_users) ++evidence.clients.seen;
    if (has_users || !source.blocked.active(now)) continue;
    addresses.push_back(to_string(address));
    evidence.count += source.flood_requests;
    evidence.seconds =
        std::max({evidence.seconds, to_seconds(source.last_seen - source.first_seen), 1.0});
  }
  if (addresses.empty()) return {};
  finding.expression = fmt::format("ip.src in {{{}}}", join(addresses, " "));
  evidence.sources = static_cast<double>(addresses.size());
  evidence.peak = evidence.count / evidence.seconds;
  return {finding};
}

}  // namespace edgeutils::fpscan

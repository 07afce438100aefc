#include "tools/fpscan/hoarding/hoarding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "common/base/text.h"

namespace edgeutils::fpscan {
namespace {

// A browser opens six connections to a site, some of which it may never use.
constexpr int kFewestHoarded = 16;
// A hoarder gets answers on at most a quarter of the share of connections that users do.
constexpr double kMostAnswered = 0.25;
// A service is failing when this share of its users lose connections.
constexpr double kFailingShare = 0.1;
// How long a sight of a user counts as the present.
constexpr Duration kUserMemory = std::chrono::seconds(3);
// How long a cap has to mend the service before a block is tried.
constexpr Duration kTimeToRecover = std::chrono::seconds(5);
// A hoarder that has been silent for this long is forgotten.
constexpr Duration kHoarderMemory = std::chrono::minutes(1);
// A block turns back into a cap after this, as the address may have passed to a user.
constexpr Duration kLongestBlock = std::chrono::minutes(10);
// A capped source is set free once this many of its connections, and most of them, were answered.
constexpr std::uint32_t kAnswersToBeFreed = 3;
// For each source. A health checker, which also opens connections and sends nothing, stays below
// it.
constexpr std::uint64_t kCappedSynsPerSecond = 2;
constexpr std::size_t kMostClientsTracked = 50'000;

bool looks_like_hoarder(const packet::HostFacts& facts) {
  return facts.handshakes >= kFewestHoarded && facts.answered <= kMostAnswered * facts.handshakes;
}

// The counts also decay, so only a rise is news.
std::uint32_t rise(std::uint16_t before, std::uint16_t after) {
  return after > before ? after - before : 0;
}

}  // namespace

Finding Hoarders::finding() const {
  std::vector<std::string> addresses;
  addresses.reserve(sources.size());
  for (const IpAddress& source : sources) addresses.push_back(to_string(source));
  const std::string service = fmt::format("ip.dst == {} and tcp.dstport == {}{}", to_string(victim),
                                          port, blocked ? "" : " and tcp.flags.syn");
  Finding result{.name = "Connection hoarding", .victim = to_string(victim)};
  result.id = finding_id(result.name, service);
  result.expression = fmt::format("{} and ip.src in {{{}}}", service, join(addresses, " "));
  result.evidence = {.count = packets,
                     .bytes = bytes,
                     .seconds = std::max(to_seconds(seen_for), 1.0),
                     .sources = static_cast<double>(sources.size()),
                     .clients = {.seen = users}};
  result.evidence.peak = packets / result.evidence.seconds;
  if (blocked) return result;
  result.limit = {"ip.src", kCappedSynsPerSecond};
  result.reason = "a user among these sources must be able to show it";
  return result;
}

void HoardingDetector::add(const packet::Frame& frame, const packet::View& view, Duration now) {
  const packet::HostFacts& facts = frame.host;
  if (view.transport != packet::Transport::tcp) return;
  if (facts.handshakes == 0 && services_.empty()) return;
  const Service service{view.destination_address(), view.destination_port()};
  const auto clients = services_.find(service);
  const bool is_tracked =
      clients != services_.end() && clients->second.contains(view.source_address());
  if (!is_tracked && (facts.handshakes == 0 || clients_ >= kMostClientsTracked)) return;
  Client& client = services_[service][view.source_address()];
  if (!is_tracked) {
    ++clients_;
    client.first_seen = now;
  }

  const bool is_syn = (view.tcp_flags() & packet::kTcpSyn) != 0;
  const bool was_ignored = is_syn && is_tracked && view.tcp_sequence() == client.last_syn;
  const bool was_hung_up_on = facts.unanswered > client.facts.unanswered;
  const bool gives_up = (view.tcp_flags() & (packet::kTcpFin | packet::kTcpRst)) != 0 &&
                        facts.handshakes > facts.answered + facts.unanswered &&
                        facts.answered <= client.facts.answered;
  if (was_ignored || was_hung_up_on || gives_up) client.troubled = std::max(now, Duration(1));
  if (is_syn) client.last_syn = view.tcp_sequence();

  client.handshakes_since += rise(client.facts.handshakes, facts.handshakes);
  client.answered_since += rise(client.facts.answered, facts.answered);
  client.facts = facts;
  client.last_seen = now;
  client.packets += frame.sample_rate;
  client.bytes += static_cast<double>(frame.sample_rate) * view.ip_length();
}

HoardingDetector::Users HoardingDetector::count_users(const Clients& clients, Duration now) {
  Users users;
  for (const auto& [address, client] : clients) {
    if (client.treatment != Treatment::none || looks_like_hoarder(client.facts)) continue;
    ++users.count;
    if (client.troubled != Duration{} && now - client.troubled <= kUserMemory) ++users.troubled;
    users.handshakes += client.facts.handshakes;
    users.answered += client.facts.answered;
  }
  return users;
}

HoardingDetector::Treatment HoardingDetector::choose_treatment(const Client& client,
                                                               const Users& users, Duration now) {
  const packet::HostFacts& facts = client.facts;
  const bool is_failing =
      users.troubled != 0 &&
      static_cast<double>(users.troubled) >= kFailingShare * static_cast<double>(users.count);
  if (client.treatment == Treatment::blocked) {
    return now - client.treated < kLongestBlock ? Treatment::blocked : Treatment::capped;
  }
  if (client.treatment == Treatment::none) {
    // While most connections fail, a gateway's do too; but no more of them than of other users'.
    const bool fares_worse =
        facts.answered * users.handshakes <= kMostAnswered * users.answered * facts.handshakes;
    return is_failing && looks_like_hoarder(facts) && fares_worse ? Treatment::capped
                                                                  : Treatment::none;
  }
  if (client.answered_since >= kAnswersToBeFreed &&
      2 * client.answered_since > client.handshakes_since) {
    return Treatment::none;
  }
  const bool still_holds = facts.handshakes - facts.answered - facts.unanswered >= kFewestHoarded;
  const bool cap_has_failed = is_failing && now - client.treated > kTimeToRecover + kUserMemory;
  return cap_has_failed && still_holds ? Treatment::blocked : Treatment::capped;
}

std::vector<Hoarders> HoardingDetector::judge(Duration now) {
  std::vector<Hoarders> rules;
  for (auto& [service, clients] : services_) {
    clients_ -= std::erase_if(clients, [now](const auto& entry) {
      const Client& client = entry.second;
      const bool is_suspect =
          client.treatment != Treatment::none || looks_like_hoarder(client.facts);
      return now - client.last_seen > (is_suspect ? kHoarderMemory : kUserMemory);
    });
    const Users users = count_users(clients, now);
    std::array<Hoarders, 2> found{Hoarders{service.address, service.port, false},
                                  Hoarders{service.address, service.port, true}};
    for (auto& [address, client] : clients) {
      const Treatment treatment = choose_treatment(client, users, now);
      if (treatment != client.treatment) {
        client.treatment = treatment;
        client.treated = now;
        client.handshakes_since = client.answered_since = 0;
      }
      if (treatment == Treatment::none) continue;
      Hoarders& rule = found.at(treatment == Treatment::blocked ? 1 : 0);
      rule.sources.push_back(address);
      rule.packets += client.packets;
      rule.bytes += client.bytes;
      rule.seen_for = std::max(rule.seen_for, now - client.first_seen);
      rule.users = users.count;
    }
    std::copy_if(found.begin(), found.end(), std::back_inserter(rules),
                 [](const Hoarders& rule) { return !rule.sources.empty(); });
  }
  std::erase_if(services_, [](const auto& entry) { return entry.second.empty(); });
  return rules;
}

}  // namespace edgeutils::fpscan

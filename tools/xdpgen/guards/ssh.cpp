#include "tools/xdpgen/guards/ssh.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/rules/packet_subject.h"
#include "common/rules/write.h"

namespace edgeutils::xdpgen {
namespace {

using Probe = std::vector<std::uint8_t>;

constexpr std::size_t kMostSparedExactly = 64;
constexpr double kPacketsPerSecondOfTyping = 20;

void append_number(Probe& probe, std::uint64_t value, int size) {
  for (int i = size - 1; i >= 0; --i) probe.push_back(static_cast<std::uint8_t>(value >> 8 * i));
}

Probe make_probe(const Connection& connection, std::uint8_t ttl, std::size_t payload) {
  constexpr std::size_t kTcpLength = 32;
  Probe probe(12, 0x02);
  if (connection.client.is_v6) {
    append_number(probe, 0x86dd'6001'2345, 6);
    append_number(probe, kTcpLength + payload, 2);
    probe.insert(probe.end(), {packet::kProtocolTcp, ttl});
  } else {
    append_number(probe, 0x0800'4510, 4);
    append_number(probe, 20 + kTcpLength + payload, 2);
    probe.insert(probe.end(), {0x5b, 0x3d, 0x40, 0, ttl, packet::kProtocolTcp, 0x17, 0x29});
  }
  for (const IpAddress& address : {connection.client, connection.server}) {
    probe.insert(probe.end(), address.bytes.begin(), address.bytes.begin() + address.bits() / 8);
  }
  append_number(probe, connection.client_port, 2);
  append_number(probe, connection.server_port, 2);
  append_number(probe, 0x6b8b4567'327b23c6, 8);                       // Sequence numbers.
  append_number(probe, payload == 0 ? 0x8010'01f5 : 0x8018'01f5, 4);  // Flags and window.
  append_number(probe, 0x4d21'0000'0101'080a, 8);                     // Timestamps follow.
  for (std::size_t i = 0; i < 8 + payload; ++i) append_number(probe, 0x9d + 0x3b * i, 1);
  return probe;
}

// A bare acknowledgement, keystrokes and a full segment, from Unix and Windows, near and far.
std::vector<Probe> probes_of(const Connection& connection) {
  std::vector<Probe> probes;
  for (const int ttl : {52, 64, 116}) {
    for (const std::size_t payload : {0, 36, 44, 1428}) {
      probes.push_back(make_probe(connection, static_cast<std::uint8_t>(ttl), payload));
    }
  }
  return probes;
}

// A limit that others can use up would starve the session during a flood.
bool leaves_room_for_a_session(const PlannedRule& rule) {
  const std::optional<rules::RateLimit>& limit = rule.rule.ratelimit;
  return limit &&
         static_cast<double>(limit->requests_per_period) >=
             kPacketsPerSecondOfTyping * to_seconds(limit->period) &&
         std::any_of(rule.key.begin(), rule.key.end(), [](const rules::KeyPart& part) {
           return part.field == rules::PacketField::ip_src;
         });
}

void judge_probe(const Plan& plan, const Connection& connection, rules::PacketSubject& probe,
                 std::vector<Cut>& cuts) {
  for (const PlannedRuleset& ruleset : plan) {
    if (ruleset.loaded->role == Role::fallback) continue;
    for (const PlannedRule& rule : ruleset.rules) {
      if (rule.rule.action == rules::Action::log || !probe.matches(rule.rule.match)) continue;
      if (ruleset.loaded->name == kAllowName) return;
      if (rule.rule.action == rules::Action::skip && !rule.rule.ratelimit) break;
      const bool known =
          std::any_of(cuts.begin(), cuts.end(), [&](const Cut& cut) { return cut.rule == &rule; });
      if (rule.rule.action == rules::Action::block && !known && !leaves_room_for_a_session(rule)) {
        cuts.push_back({connection, &ruleset, &rule});
      }
    }
  }
}

std::string sparing_term(std::span<const Connection> connections) {
  std::string clients;
  std::string client_ports;
  std::string server_ports;
  for (const Connection& connection : connections) {
    const char* space = clients.empty() ? "" : " ";
    clients += space + to_string(connection.client);
    client_ports += space + std::to_string(connection.client_port);
    server_ports += space + std::to_string(connection.server_port);
  }
  return fmt::format("(ip.src in {{{}}} and tcp.srcport in {{{}}} and tcp.dstport in {{{}}})",
                     clients, client_ports, server_ports);
}

}  // namespace

std::vector<Cut> find_cuts(const Plan& plan, const std::vector<Connection>& connections) {
  std::vector<Cut> all;
  rules::PacketSubject subject;
  for (const Connection& connection : connections) {
    std::vector<Cut> cuts;
    for (const Probe& probe : probes_of(connection)) {
      subject.reset({.bytes = probe, .wire_length = static_cast<std::uint32_t>(probe.size())});
      judge_probe(plan, connection, subject, cuts);
    }
    all.insert(all.end(), cuts.begin(), cuts.end());
  }
  return all;
}

LoadedRule& spare_in(LoadedRuleset& ruleset, const std::vector<Connection>& connections) {
  std::vector<std::string> terms;
  Duration expires{};
  for (const LoadedRule& rule : ruleset.rules) {
    if (rule.id() == kSparedId) terms.emplace_back(rule.match());
    expires = std::max(expires, rule.expires);
  }
  // Strangers can open any number of connections, so many are spared as one term of sets.
  if (connections.size() > kMostSparedExactly) {
    terms.push_back(sparing_term(connections));
  } else {
    for (const Connection& each : connections) terms.push_back(sparing_term({&each, 1}));
  }
  std::erase_if(ruleset.rules, [](const LoadedRule& rule) { return rule.id() == kSparedId; });
  return *ruleset.rules.insert(
      ruleset.rules.begin(),
      {rules::rule_document(kSparedId, "skip", join(terms, " or "), "Open SSH connections"),
       expires});
}

}  // namespace edgeutils::xdpgen

// Finds real clients that exhaust a TCP service by opening connections which they never use.
// No field of their packets differs from a user's, so this works from the host's facts alone.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "common/base/address.h"
#include "common/base/units.h"
#include "common/packet/frame.h"
#include "common/packet/view.h"
#include "tools/fpscan/report/finding.h"

namespace edgeutils::fpscan {

// One rule. Hoarders are first capped, which lets a misjudged user show that it gets answers.
// Those that still hold their connections while the service goes on failing are then blocked.
struct Hoarders {
  [[nodiscard]] Finding finding() const;

  IpAddress victim;
  std::uint16_t port = 0;
  bool blocked = false;
  std::vector<IpAddress> sources;  // In order.
  double packets = 0;              // Of these sources, since they were first seen.
  double bytes = 0;
  Duration seen_for{};
  std::size_t users = 0;  // The service's other clients of the last seconds. The rule hits none.
};

class HoardingDetector {
 public:
  // Ignores all but TCP from clients that have completed a handshake, which a forger cannot.
  void add(const packet::Frame& frame, const packet::View& view, Duration now);
  // The rules that should be in force. Call it a few times a second; `now` never goes back.
  std::vector<Hoarders> judge(Duration now);

 private:
  enum class Treatment : std::uint8_t { none, capped, blocked };

  struct Client {
    packet::HostFacts facts;  // The latest.
    Duration first_seen{};
    Duration last_seen{};
    Duration troubled{};  // When a connection of its own last failed, or zero.
    std::uint32_t last_syn = 0;
    double packets = 0;
    double bytes = 0;
    Treatment treatment = Treatment::none;
    Duration treated{};
    std::uint32_t handshakes_since = 0;  // Since `treated`.
    std::uint32_t answered_since = 0;
  };
  using Clients = std::map<IpAddress, Client>;

  struct Service {
    auto operator<=>(const Service&) const = default;
    IpAddress address;
    std::uint16_t port = 0;
  };

  struct Users {
    std::size_t count = 0;
    std::size_t troubled = 0;
    double handshakes = 0;
    double answered = 0;
  };

  static Users count_users(const Clients& clients, Duration now);
  static Treatment choose_treatment(const Client& client, const Users& users, Duration now);

  std::map<Service, Clients> services_;
  std::size_t clients_ = 0;
};

}  // namespace edgeutils::fpscan

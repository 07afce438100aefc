// The consistent-hash ring of nginx's `hash KEY consistent`, point for point.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace edgeutils::bucketctl {

inline constexpr std::uint64_t kMaxRingWeight = 100'000;  // Of all servers together.

struct RingServer {
  std::string address;  // As the configuration spells it: "a:80" and "a" hash differently.
  std::uint32_t weight = 1;
  bool down = false;
};

class Ring {
 public:
  // The answer for a key that nginx does not hash but hands out in turn: an empty one, or one that
  // meets more than 20 points of down servers in a row.
  static constexpr std::string_view kRoundRobin = "(round-robin)";

  struct Arc {
    std::uint32_t end;  // Takes the hashes after the arc before it, up to and including this.
    std::string_view server;
    std::uint32_t index = 0;  // Of that server. For kRoundRobin, of one that is down.
  };

  // Some server must be up. `servers` must outlive the ring.
  explicit Ring(const std::vector<RingServer>& servers);

  [[nodiscard]] std::string_view server_for(std::string_view key) const;
  [[nodiscard]] std::string_view server_at(std::uint32_t hash) const { return arc_at(hash).server; }
  [[nodiscard]] std::uint32_t index_at(std::uint32_t hash) const { return arc_at(hash).index; }
  static std::uint32_t hash(std::string_view key);
  // The exact share of all hashes that a server gets.
  [[nodiscard]] std::vector<std::pair<std::string_view, double>> shares() const;
  // The exact share of all hashes that `other` sends elsewhere.
  [[nodiscard]] double share_moved(const Ring& other) const;

 private:
  [[nodiscard]] const Arc& arc_at(std::uint32_t hash) const;

  std::vector<Arc> arcs_;
  std::string_view only_;  // The one server of a ring of one.
};

}  // namespace edgeutils::bucketctl

// A described edge: its sites and servers, and what they keep.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "tools/bucketctl/caches/upstream.h"
#include "tools/bucketctl/replay/store.h"

namespace edgeutils::bucketctl {

// Which of a layer's stores a request goes to.
enum class Placement : std::uint8_t {
  worker,  // That of the worker process that gets it.
  server,  // That of the server that gets it.
  ring,    // That of the server which the ring of its site chooses.
  region,
  single,
};

struct Layer {
  std::string_view name;
  Placement placement = Placement::single;
  std::uint64_t capacity = kUnbounded;  // Of each store: bytes, connections or instances.
};

inline constexpr std::string_view kReserve = "reserve";
// Cloudflare's Cache Reserve takes only what stays fresh this long, and keeps it while it is used.
inline constexpr Duration kReserveLeastTtl = std::chrono::hours(10);
inline constexpr Duration kReserveInactive = std::chrono::hours(30 * 24);

struct Design {
  std::string name;
  std::vector<Layer> caches;  // From the client to the origin.
  std::optional<Layer> pools;
  std::optional<Layer> instances;

  std::uint32_t sites = 1;
  std::uint32_t regions = 1;
  Upstream servers = numbered_servers(1);  // Of each site.
  std::uint32_t workers = 1;
  Duration ttl = kForever;
  Duration inactive = kForever;
  Duration keepalive_timeout = std::chrono::seconds(60);
  std::uint32_t keepalive_requests = 1000;
  Duration origin_time{};
  Duration warm_for = std::chrono::minutes(5);

  static Upstream numbered_servers(std::uint64_t count);
  [[nodiscard]] bool needs_times() const;
  [[nodiscard]] bool needs_sizes() const;
};

// Each is an option for all designs, and a word NAME=VALUE for one.
struct DesignSetting {
  std::string_view name;
  std::string_view value_name;
  std::string_view help;
  void (*set)(Design& design, std::string_view value, const Location& where);
};
std::span<const DesignSetting> design_settings();

// `words` are layers and settings, separated by commas, that add to `common`. Without any layer the
// design is one unbounded cache.
Design parse_design(std::string_view words, const Design& common);

}  // namespace edgeutils::bucketctl

#include "tools/bucketctl/caches/ring.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "common/base/text.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::uint32_t kPointsPerWeight = 160;
constexpr std::size_t kMaxSkippedPoints = 20;
constexpr double kAllHashes = 4294967296.0;

std::uint32_t crc_of(std::uint32_t so_far, const void* bytes, std::size_t size) {
  return static_cast<std::uint32_t>(crc32_z(so_far, static_cast<const Bytef*>(bytes), size));
}

// The host, a NUL and the port.
std::string ring_seed(std::string_view address) {
  constexpr std::string_view kUnix = "unix:";
  if (equal_ignoring_case(address.substr(0, kUnix.size()), kUnix)) {
    return std::string(address.substr(kUnix.size())) + '\0';
  }
  std::string seed(address);
  const std::size_t last = seed.find_last_not_of("0123456789");
  if (last == std::string::npos || seed[last] != ':') return seed + '\0';
  seed[last] = '\0';
  return seed;
}

void add_points(std::vector<Ring::Arc>& arcs, const RingServer& server, std::uint32_t index) {
  const std::string seed = ring_seed(server.address);
  const std::uint32_t base = crc_of(0, seed.data(), seed.size());
  std::uint32_t point = 0;
  for (std::uint32_t i = 0; i < server.weight * kPointsPerWeight; ++i) {
    std::array<std::uint8_t, 4> bytes{};
    for (std::size_t b = 0; b < bytes.size(); ++b) {
      bytes.at(b) = static_cast<std::uint8_t>(point >> (8 * b));
    }
    point = crc_of(base, bytes.data(), bytes.size());
    arcs.push_back({point, server.address, index});
  }
}

// A down server keeps its points, and passes their keys on to the next point that is up.
void skip_down_servers(std::vector<Ring::Arc>& arcs, const std::set<std::string_view>& up) {
  std::vector<bool> is_up(arcs.size());
  for (std::size_t i = 0; i < arcs.size(); ++i) is_up[i] = up.contains(arcs[i].server);
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    std::size_t skipped = 0;
    while (skipped <= kMaxSkippedPoints && !is_up[(i + skipped) % arcs.size()]) ++skipped;
    if (skipped <= kMaxSkippedPoints) {
      const Ring::Arc& next_up = arcs[(i + skipped) % arcs.size()];
      arcs[i] = {arcs[i].end, next_up.server, next_up.index};
    } else {
      arcs[i].server = up.size() == 1 ? *up.begin() : Ring::kRoundRobin;
    }
  }
}

bool ends_sooner(const Ring::Arc& a, const Ring::Arc& b) { return a.end < b.end; }

}  // namespace

Ring::Ring(const std::vector<RingServer>& servers) {
  std::set<std::string_view> up;
  for (const RingServer& server : servers) {
    add_points(arcs_, server, static_cast<std::uint32_t>(&server - servers.data()));
    if (!server.down) up.insert(server.address);
  }
  if (up.size() == 1) only_ = *up.begin();
  std::stable_sort(arcs_.begin(), arcs_.end(), ends_sooner);
  const auto same_point = [](const Arc& a, const Arc& b) { return a.end == b.end; };
  arcs_.erase(std::unique(arcs_.begin(), arcs_.end(), same_point), arcs_.end());
  skip_down_servers(arcs_, up);
}

std::string_view Ring::server_for(std::string_view key) const {
  if (key.empty()) return only_.empty() ? kRoundRobin : only_;
  return server_at(hash(key));
}

std::uint32_t Ring::hash(std::string_view key) { return crc_of(0, key.data(), key.size()); }

const Ring::Arc& Ring::arc_at(std::uint32_t hash) const {
  const auto arc = std::lower_bound(arcs_.begin(), arcs_.end(), Arc{hash, {}}, ends_sooner);
  return arc == arcs_.end() ? arcs_.front() : *arc;
}

std::vector<std::pair<std::string_view, double>> Ring::shares() const {
  std::map<std::string_view, double> totals;
  std::uint32_t start = arcs_.back().end;
  for (const Arc& arc : arcs_) {
    totals[arc.server] += (arc.end - start) / kAllHashes;  // Wraps round for the first arc.
    start = arc.end;
  }
  return {totals.begin(), totals.end()};
}

double Ring::share_moved(const Ring& other) const {
  std::vector<Arc> cuts(arcs_.size() + other.arcs_.size());
  std::merge(arcs_.begin(), arcs_.end(), other.arcs_.begin(), other.arcs_.end(), cuts.begin(),
             ends_sooner);
  double moved = 0;
  std::uint32_t start = cuts.back().end;
  for (const Arc& cut : cuts) {
    if (server_at(cut.end) != other.server_at(cut.end)) moved += (cut.end - start) / kAllHashes;
    start = cut.end;
  }
  return moved;
}

}  // namespace edgeutils::bucketctl

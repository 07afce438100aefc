// A design at work: visits pass through its layers, and it counts what reaches each.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "tools/bucketctl/caches/ring.h"
#include "tools/bucketctl/replay/design.h"
#include "tools/bucketctl/replay/traffic.h"

namespace edgeutils::bucketctl {

// For pools a hit is a reused connection, and for instances a warm one.
struct Hits {
  std::uint64_t requests = 0;
  std::uint64_t hits = 0;

  [[nodiscard]] std::uint64_t misses() const { return requests - hits; }
  [[nodiscard]] double ratio() const {
    return requests == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(requests);
  }
  void count(bool hit) {
    ++requests;
    hits += hit ? 1 : 0;
  }
};

struct OriginLoad {
  std::uint64_t requests = 0;
  std::uint64_t bytes = 0;
};

struct EdgeResult {
  std::vector<Hits> caches;  // One for each of the design's.
  Hits connections;
  Hits instances;
  OriginLoad origin;
};

// The connections of one worker, or one server, to one origin. Unlike an entry of a Store, a
// connection serves one request at a time.
class Pool {
 public:
  // Whether the request finds an idle connection.
  bool request(Duration now, const Design& design);

 private:
  struct Connection {
    Duration idle_from{};
    std::uint32_t requests = 0;
  };
  std::deque<Connection> busy_;  // In the order in which they become idle, as are the others.
  std::deque<Connection> idle_;
};

class Edge {
 public:
  // The design must outlive the edge.
  explicit Edge(const Design& design);

  void play(std::span<const Visit> visits);
  [[nodiscard]] const EdgeResult& result() const { return result_; }

 private:
  // Where a request is.
  struct Place {
    std::uint32_t site = 0;
    std::uint32_t server = 0;
  };

  [[nodiscard]] std::vector<Store> stores_for(const Layer& layer, Duration inactive) const;
  [[nodiscard]] Place next_place(Place place, Placement placement, std::uint32_t on_ring) const;
  [[nodiscard]] std::size_t store_at(Place place, Placement placement) const;
  void run_code(const Visit& visit, Place place);
  void fetch(const Visit& visit, Place place);
  void ask_origin(const Visit& visit, Place place);
  Duration spread_over_second(Duration time);
  std::uint32_t pick(std::size_t choices);

  const Design* design_;
  Ring ring_;
  std::vector<std::uint32_t> servers_up_;
  std::vector<std::vector<Store>> caches_;
  std::vector<Store> instances_;
  std::map<std::pair<std::size_t, std::uint64_t>, Pool> pools_;  // By owner and origin.
  std::vector<Place> places_;                                    // Of the visits being played.
  std::vector<Store*> missed_;
  std::uint64_t picks_ = 0;
  Duration second_{};
  std::int64_t in_this_second_ = 0;
  std::int64_t in_last_second_ = 0;
  EdgeResult result_;
};

// What reaches the origin behind one cache of each of several sizes, each four times the last, up
// to the first that holds everything.
class SizeCurve {
 public:
  struct Point {
    Store cache;
    OriginLoad origin{};
  };

  explicit SizeCurve(const Design& design);

  void play(std::span<const Visit> visits);
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }

 private:
  Duration ttl_;
  std::vector<Point> points_;
};

}  // namespace edgeutils::bucketctl

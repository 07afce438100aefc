#pragma once

#include <cstdint>
#include <vector>

#include "common/sketch/count_min.h"
#include "tools/fpscan/requests/sample.h"

namespace edgeutils::fpscan::requests {

// A weighted sample of requests in fixed memory (priority sampling: Duffield, Lund and Thorup,
// 2007). Busy moments are sampled thinly, so that a flood does not crowd out the ordinary traffic
// around it. What a sample would hide, how each client behaves, is followed on every request.
class RequestSampler {
 public:
  // Holds fewer than `capacity` if their values are very long.
  explicit RequestSampler(std::size_t capacity);

  void add(const http::Request& request, Duration time);
  // Starts a new sample; clients are remembered.
  std::vector<Sample> take();

 private:
  struct Client {
    std::uint32_t tag = 0;
    std::uint32_t last_page = 0;  // A hash of its path.
    std::uint32_t requests = 0;
    std::uint32_t follows = 0;  // Requests referred by the page before them.
    std::uint32_t minute = 0;
    std::uint32_t in_minute = 0;
    std::uint32_t peak = 0;
  };
  struct Entry {
    double priority;  // The lowest stay.
    double importance;
    std::uint64_t client;
    std::uint64_t number;
    Sample sample;
  };

  std::uint64_t follow_client(const http::Request& request, Duration time);
  void describe_client(Entry& entry) const;

  std::size_t capacity_;
  std::vector<Client> clients_;  // By hash; a newcomer takes the place.
  CountMin moments_;
  std::vector<Entry> heap_;
  std::size_t text_bytes_ = 0;  // Of the samples in heap_.
  double threshold_;
  std::uint64_t requests_ = 0;
};

}  // namespace edgeutils::fpscan::requests

// The last seconds of a watcher's input, in bounded memory, from which evidence is cut.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/units.h"
#include "common/packet/frame.h"

namespace edgeutils::fpscan {

// The packets or log lines of one tick. Once closed it never changes, so threads can share it.
struct Recording {
  Duration ended{};
  std::string bytes;                  // Log lines, or the frames' bytes one after another.
  std::vector<packet::Frame> frames;  // Ethernet. Only the size of their `bytes` counts.
};
using Excerpt = std::vector<std::shared_ptr<const Recording>>;

// As pcapng, with only the packets to or from `victim`; or as the lines were.
std::string encode_excerpt(const Excerpt& excerpt, const std::string& victim);

// Input above the rate is thinned at random. A packet that is kept then stands for the others.
class Recorder {
 public:
  Recorder(Duration memory, double bytes_per_second);

  void add(const packet::Frame& frame);
  void add_line(std::string_view line);
  void close_tick(Duration now, Duration length);
  [[nodiscard]] Excerpt after(Duration time) const;

 private:
  // How many the item stands for, or 0 if it is left out.
  std::uint32_t admit(std::size_t size);

  Duration memory_;
  double bytes_per_second_;
  double quota_;  // Of a tick.
  double offered_ = 0;
  double kept_ = 0;
  std::uint32_t one_in_ = 1;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same input, the same file.
  std::vector<std::uint8_t> storage_;
  Recording open_;
  std::deque<std::shared_ptr<const Recording>> closed_;
};

}  // namespace edgeutils::fpscan

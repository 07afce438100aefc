#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "common/base/units.h"
#include "tools/fpscan/input/flow_template.h"
#include "tools/fpscan/input/record.h"

namespace edgeutils::fpscan {

// When a datagram was sent and received. The times are since 1970.
struct ExportTimes {
  Duration sent{};                      // By the exporter's clock, in whole seconds.
  std::optional<std::uint32_t> uptime;  // In milliseconds; IPFIX has none.
  Duration received{};                  // By ours.
};

// Puts one exporter's times on the receiver's clock. Routers' clocks are often wrong, by hours or
// by decades, so only the differences between their times are believed.
class ExporterClock {
 public:
  void set_boot_time(Duration time) { stated_boot_ = time; }

  // Sets the record's start and end, on the exporter's clock.
  void read_times(const FlowValues& values, const ExportTimes& times, Record& record);
  // Moves the times of one datagram's records to our clock. An exporter that reads a file sends
  // hours of flows in a moment; they keep their spacing if that puts them at most `most_lead` after
  // their arrival.
  void adjust(std::span<Record> records, const ExportTimes& times, Duration most_lead);

 private:
  Duration time_of_uptime(std::uint32_t uptime, const ExportTimes& times);

  std::optional<Duration> stated_boot_;
  std::optional<Duration> inferred_boot_;
  std::optional<Duration> offset_;  // Our clock less the exporter's.
};

}  // namespace edgeutils::fpscan

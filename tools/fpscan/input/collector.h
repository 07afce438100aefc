#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/address.h"
#include "common/packet/frame.h"
#include "tools/fpscan/input/input_options.h"
#include "tools/fpscan/input/netflow.h"
#include "tools/fpscan/input/record.h"
#include "tools/fpscan/input/sflow.h"

namespace edgeutils::fpscan {

struct ExportCounts {
  // For the summary line, each part after "; ".
  [[nodiscard]] std::string summary() const;

  std::uint64_t sflow_datagrams = 0;
  std::uint64_t sflow_samples = 0;
  std::uint64_t sflow_repeats = 0;  // See DoubleCountFilter.
  std::uint64_t netflow_datagrams = 0;
  NetflowCounts netflow;
  std::uint64_t cut = 0;  // Datagrams of which only the start was captured.
  std::uint64_t not_exports = 0;
  std::uint64_t untrusted = 0;
};

// The name of the export protocol that a captured frame carries, or null.
const char* export_protocol_of(const packet::Frame& frame);

// Reads what switches and routers export about their traffic: sFlow, NetFlow and IPFIX.
class Collector {
 public:
  Collector(const InputOptions& options, bool is_watching, Sink& sink);

  void add(const packet::Frame& frame);
  // `sent_size` is more than bytes.size() if a capture has cut the datagram.
  void add(packet::Bytes bytes, std::size_t sent_size, const IpAddress& sender,
           std::int64_t time_ns);
  // Reads what still waits for a template or a sampling rate, as far as it can be.
  void finish();
  // Throws an Error at `name` if the exports told of no packet, and so cannot rule out a flood.
  void refuse_if_empty(const std::string& name) const;

  [[nodiscard]] ExportCounts counts() const;

 private:
  bool believes(const IpAddress& sender, bool is_sflow);
  void deliver_sflow(std::int64_t time_ns);
  void warn_of_unknown_rate();

  std::vector<Prefix> sflow_from_;
  std::vector<Prefix> netflow_from_;
  Sink& sink_;
  ExportCounts counts_;
  NetflowReader netflow_;
  DoubleCountFilter sflow_double_counts_;
  SflowDatagram sflow_;
  std::vector<packet::Frame> frames_;
  bool warned_of_rate_ = false;
};

}  // namespace edgeutils::fpscan

#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "common/base/address.h"
#include "tools/fpscan/input/double_count.h"
#include "tools/fpscan/input/exporter_clock.h"
#include "tools/fpscan/input/flow_template.h"
#include "tools/fpscan/input/netflow_message.h"
#include "tools/fpscan/input/record.h"

namespace edgeutils::fpscan {

struct NetflowCounts {
  std::uint64_t records = 0;          // All that describe traffic, with the three kinds below.
  std::uint64_t repeats = 0;          // See DoubleCountFilter.
  std::uint64_t without_packets = 0;  // Such as a firewall's events.
  std::uint64_t without_rate = 0;     // Sampled, at a rate that the exporter has not given.
  std::uint64_t sets_without_template = 0;
};

// Turns the messages of any number of exporters into records and sampled frames, in bounded memory.
// Debian's libfixbuf would bring in GLib, and does not read NetFlow 5.
class NetflowReader {
 public:
  // Past this, the exporters that have been silent longest are forgotten.
  static constexpr std::size_t kMaxExporterBytes = 4U << 20U;
  // Of data that waits for its template or its sampling rate. Past this, the oldest stops waiting.
  static constexpr std::size_t kMaxWaitingBytes = 4U << 20U;

  struct Options {
    std::uint32_t sample_rate = 1;  // For exporters that state none.
    // A watcher cannot wait for a sampling rate, and its records must not lie in the future.
    bool is_watching = false;
  };

  NetflowReader(Options options, Sink& sink) : options_(options), sink_(sink) {}

  // The caller sets message.times.received.
  void read(const NetflowMessage& message, const IpAddress& sender);
  // Reads what is still waiting, as far as it can be.
  void finish();

  [[nodiscard]] const NetflowCounts& counts() const { return counts_; }
  [[nodiscard]] std::size_t memory() const { return exporter_bytes_ + waiting_bytes_; }

 private:
  struct ExporterKey {
    auto operator<=>(const ExporterKey&) const = default;

    IpAddress address;
    std::uint16_t version = 0;
    std::uint32_t domain = 0;
  };
  // What a sampling rate applies to.
  enum class Scope : std::uint8_t { sampler, interface, exporter };
  using Rates = std::map<std::pair<Scope, std::uint64_t>, std::uint32_t>;
  struct Exporter {
    std::map<std::uint16_t, FlowTemplate> templates;
    Rates rates;
    ExporterClock clock;
    bool reports_tcp_flags = false;  // Many have the field, and always leave it 0.
    bool sends_flows = false;
    bool is_overdue = false;  // Its data has waited for a sampling rate as long as it can.
    std::uint64_t last_heard = 0;
    std::size_t bytes = 0;
  };
  struct WaitingSet {
    ExporterKey exporter;
    ExportTimes times;
    std::uint16_t id;
    std::vector<std::uint8_t> content;
  };

  Exporter& exporter_of(const ExporterKey& key);
  void charge(Exporter& exporter, std::ptrdiff_t bytes);
  void forget_silent_exporters();
  void learn_templates(const ExporterKey& key, const NetflowMessage::Set& set);
  void learn_options(Exporter& exporter, const FlowTemplate& layout, packet::Bytes content);
  void learn_rate(Exporter& exporter, Scope scope, std::uint64_t id, std::uint32_t rate);
  [[nodiscard]] const Rates& rates_of(const ExporterKey& key, const Exporter& exporter) const;
  std::uint32_t sampling_rate_of(const FlowValues& values, const Rates& rates);

  bool try_set(const ExporterKey& key, const ExportTimes& times, const NetflowMessage::Set& set);
  void read_records(const ExporterKey& key, const ExportTimes& times, const FlowTemplate& layout,
                    packet::Bytes content);
  void retry_waiting();
  void stop_waiting_for_oldest();

  Options options_;
  Sink& sink_;
  NetflowCounts counts_;
  DoubleCountFilter double_counts_;
  std::map<ExporterKey, Exporter> exporters_;
  std::size_t exporter_bytes_ = 0;
  std::uint64_t messages_ = 0;
  Duration now_{};
  bool learned_ = false;  // Something new, that waiting data may have been waiting for.
  std::deque<WaitingSet> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::vector<Record> records_;
  std::vector<Record> frame_times_;
  std::vector<packet::Frame> frames_;
};

}  // namespace edgeutils::fpscan

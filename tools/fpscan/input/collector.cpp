#include "tools/fpscan/input/collector.h"

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/packet/view.h"

namespace edgeutils::fpscan {
namespace {

std::size_t sent_size_of(const packet::View& udp) {
  constexpr std::size_t kUdpHeaderSize = 8;
  return std::max<std::size_t>(udp.udp_length(), kUdpHeaderSize) - kUdpHeaderSize;
}

}  // namespace

std::string ExportCounts::summary() const {
  std::string text;
  const auto mention = [&](std::uint64_t count, const char* noun, const char* remark = "") {
    if (count > 0) text += "; " + (noun ? plural(count, noun) : format_integer(count)) + remark;
  };
  mention(sflow_datagrams, "sFlow datagram");
  mention(netflow.records, "flow record");
  mention(sflow_repeats + netflow.repeats, nullptr, " passed over (sampled both ways)");
  mention(netflow.without_packets, nullptr, " without a count of packets");
  mention(netflow.sets_without_template, "set", " of records without a template");
  mention(cut, "datagram", " cut short");
  mention(not_exports, nullptr, " not understood (not sFlow version 5, NetFlow or IPFIX)");
  mention(untrusted, nullptr, " ignored (not from --sflow-from or --netflow-from)");
  return text;
}

const char* export_protocol_of(const packet::Frame& frame) {
  const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
  if (view.transport != packet::Transport::udp) return nullptr;
  if (SflowDatagram sflow; read_sflow(view.payload(), sflow)) return "sFlow";
  const auto message = NetflowMessage::parse(view.payload(), sent_size_of(view));
  return !message ? nullptr : message->version == 10 ? "IPFIX" : "NetFlow";
}

Collector::Collector(const InputOptions& options, bool is_watching, Sink& sink)
    : sflow_from_(options.sflow_from),
      netflow_from_(options.netflow_from),
      sink_(sink),
      netflow_({options.sample_rate, is_watching}, sink) {}

ExportCounts Collector::counts() const {
  ExportCounts all = counts_;
  all.netflow = netflow_.counts();
  return all;
}

void Collector::add(const packet::Frame& frame) {
  const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
  sink_.reach(frame.time_ns);
  if (view.transport == packet::Transport::udp) {
    add(view.payload(), sent_size_of(view), view.source_address(), frame.time_ns);
  } else {
    ++counts_.not_exports;
  }
}

void Collector::add(packet::Bytes bytes, std::size_t sent_size, const IpAddress& sender,
                    std::int64_t time_ns) {
  if (read_sflow(bytes, sflow_)) {
    if (!believes(sender, true)) return;
    deliver_sflow(time_ns);
  } else if (std::optional<NetflowMessage> message = NetflowMessage::parse(bytes, sent_size)) {
    if (!believes(sender, false)) return;
    ++counts_.netflow_datagrams;
    // No exporter's clock goes past 2106, and the difference from it must not overflow.
    message->times.received =
        std::min<Duration>(Duration(time_ns), std::chrono::seconds(UINT32_MAX));
    netflow_.read(*message, sender);
    warn_of_unknown_rate();
  } else {
    ++counts_.not_exports;
    return;
  }
  if (bytes.size() < sent_size) ++counts_.cut;
}

// Once any sender is named, only those named for its protocol are believed.
bool Collector::believes(const IpAddress& sender, bool is_sflow) {
  const auto holds_sender = [&](const Prefix& prefix) { return prefix.contains(sender); };
  if ((sflow_from_.empty() && netflow_from_.empty()) ||
      std::ranges::any_of(is_sflow ? sflow_from_ : netflow_from_, holds_sender)) {
    return true;
  }
  if (++counts_.untrusted == 1) {
    const std::string option = is_sflow ? "--sflow-from" : "--netflow-from";
    warn(option,
         (is_sflow ? "ignoring sFlow from " : "ignoring flow records from ") + to_string(sender),
         "if that is your agent, add another " + option + " for it");
  }
  return false;
}

void Collector::deliver_sflow(std::int64_t time_ns) {
  ++counts_.sflow_datagrams;
  counts_.sflow_samples += sflow_.samples.size();
  frames_.clear();
  for (const auto& [frame, where] : sflow_.samples) {
    if (sflow_double_counts_.is_repeat(sflow_.agent, where, destination_of(frame), time_ns)) {
      ++counts_.sflow_repeats;
    } else {
      frames_.emplace_back(frame).time_ns = time_ns;
    }
  }
  sink_.add(frames_);
}

void Collector::warn_of_unknown_rate() {
  if (netflow_.counts().without_rate == 0 || std::exchange(warned_of_rate_, true)) return;
  warn({}, "an exporter samples, but has not said at what rate, so its traffic is counted too low",
       "have it export its sampler table, or give --sample-rate");
}

void Collector::finish() {
  netflow_.finish();
  warn_of_unknown_rate();
}

void Collector::refuse_if_empty(const std::string& name) const {
  const ExportCounts all = counts();
  if (all.sflow_samples > 0 || all.netflow.records > all.netflow.without_packets) return;
  const std::string found = all.summary().empty() ? "" : " (" + all.summary().substr(2) + ')';
  if (all.sflow_datagrams + all.netflow_datagrams == 0) {
    const bool wants_sflow = netflow_from_.empty();
    throw Error(name,
                wants_sflow ? "the capture holds no sFlow from the given senders"
                            : "the capture holds no flow records from the given senders",
                wants_sflow ? "name your agents with --sflow-from"
                            : "name your routers with --netflow-from");
  }
  const char* hint = "capture for longer, and check that the device samples packets";
  if (all.netflow.without_packets > 0) hint = "have the exporter count packets in its records";
  if (all.netflow.sets_without_template > 0)
    hint = "capture until the exporter has sent its templates";
  if (all.cut > 0) hint = "capture whole datagrams, with 'tcpdump -s 0'";
  throw Error(name, "the exports in the capture tell of no packet" + found, hint);
}

}  // namespace edgeutils::fpscan

#include "tools/fpscan/input/netflow.h"

#include <algorithm>
#include <utility>

#include "tools/fpscan/input/flow_record.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::ptrdiff_t kBytesPerMapEntry = 96;
constexpr std::size_t kBytesPerWaitingSet = 128;
constexpr std::size_t kMostDomainsSearched = 64;
constexpr Duration kMostLeadInScan = std::chrono::hours(24);

}  // namespace

void NetflowReader::read(const NetflowMessage& message, const IpAddress& sender) {
  const ExporterKey key{sender, message.version, message.domain};
  Exporter& exporter = exporter_of(key);
  exporter.last_heard = ++messages_;
  now_ = message.times.received;
  if (message.version == 5) {
    learn_rate(exporter, Scope::exporter, 0, std::max(message.sampling_rate, 1U));
  }
  for (const NetflowMessage::Set& set : message.sets) {
    if (set.id < NetflowMessage::kFirstDataSet) {
      learn_templates(key, set);
    } else if (!try_set(key, message.times, set)) {
      waiting_.push_back({key, message.times, set.id, {set.content.begin(), set.content.end()}});
      waiting_bytes_ += kBytesPerWaitingSet + set.content.size();
    }
  }
  while (std::exchange(learned_, false)) retry_waiting();
  while (waiting_bytes_ > kMaxWaitingBytes) stop_waiting_for_oldest();
  while (exporter_bytes_ > kMaxExporterBytes) forget_silent_exporters();
}

void NetflowReader::finish() {
  while (!waiting_.empty()) stop_waiting_for_oldest();
}

NetflowReader::Exporter& NetflowReader::exporter_of(const ExporterKey& key) {
  const auto [found, is_new] = exporters_.try_emplace(key);
  if (is_new) charge(found->second, sizeof(Exporter) + kBytesPerMapEntry);
  return found->second;
}

void NetflowReader::charge(Exporter& exporter, std::ptrdiff_t bytes) {
  exporter.bytes += bytes;
  exporter_bytes_ += bytes;
}

// Half of them at a time, so that the search is rare.
void NetflowReader::forget_silent_exporters() {
  std::vector<std::uint64_t> heard;
  heard.reserve(exporters_.size());
  for (const auto& [key, exporter] : exporters_) heard.push_back(exporter.last_heard);
  const auto median = heard.begin() + (std::ssize(heard) - 1) / 2;
  std::nth_element(heard.begin(), median, heard.end());
  std::erase_if(exporters_, [&](const auto& entry) {
    const bool is_silent = entry.second.last_heard <= *median;
    if (is_silent) exporter_bytes_ -= entry.second.bytes;
    return is_silent;
  });
}

void NetflowReader::learn_templates(const ExporterKey& key, const NetflowMessage::Set& set) {
  using Kind = FlowTemplate::Kind;
  Exporter& exporter = exporter_of(key);
  const bool is_options = set.id % 2 == 1;
  const Kind kind = key.version == 9 ? (is_options ? Kind::v9_options : Kind::v9_data)
                                     : (is_options ? Kind::ipfix_options : Kind::ipfix_data);
  const auto cost = [](const FlowTemplate& layout) {
    return kBytesPerMapEntry + static_cast<std::ptrdiff_t>(layout.memory());
  };
  for (WireReader reader(set.content); reader.left() >= 4;) {
    const std::uint16_t id = reader.u16();
    if (id < NetflowMessage::kFirstDataSet) return;  // Padding.
    std::optional<FlowTemplate> layout = FlowTemplate::parse(reader, kind);
    if (const auto old = exporter.templates.find(id); old != exporter.templates.end()) {
      if (layout == old->second) continue;
      // Data that waits for a sampling rate must be read while its template still holds.
      if (!std::exchange(exporter.is_overdue, true)) retry_waiting();
      charge(exporter, -cost(old->second));
      exporter.templates.erase(old);
    }
    if (!layout) continue;  // It is cut, or withdraws the id.
    charge(exporter, cost(*layout));
    exporter.templates.emplace(id, std::move(*layout));
    learned_ = true;
  }
}

void NetflowReader::learn_options(Exporter& exporter, const FlowTemplate& layout,
                                  packet::Bytes content) {
  FlowValues values;
  for (WireReader reader(content); layout.read(reader, values);) {
    if (values[Element::boot_time] != 0) {
      exporter.clock.set_boot_time(Duration(values[Element::boot_time]));
    }
    const std::optional<std::uint32_t> rate = stated_sampling_rate(values);
    if (!rate) continue;
    if (values.has(Element::sampler)) {
      learn_rate(exporter, Scope::sampler, values[Element::sampler], *rate);
    } else if (values[Element::input] != 0) {
      learn_rate(exporter, Scope::interface, values[Element::input], *rate);
    }
    // A rate for a part of the exporter is also the best guess for the rest, until it has its own.
    const bool is_for_all = !values.has(Element::sampler) && values[Element::input] == 0;
    if (is_for_all || !exporter.rates.contains({Scope::exporter, 0})) {
      learn_rate(exporter, Scope::exporter, 0, *rate);
    }
  }
}

void NetflowReader::learn_rate(Exporter& exporter, Scope scope, std::uint64_t id,
                               std::uint32_t rate) {
  learned_ = learned_ || exporter.rates.empty();
  if (exporter.rates.insert_or_assign({scope, id}, rate).second)
    charge(exporter, kBytesPerMapEntry);
}

// A router with line cards may send its samplers' rates from a domain that exports no flows.
const NetflowReader::Rates& NetflowReader::rates_of(const ExporterKey& key,
                                                    const Exporter& exporter) const {
  auto other = exporters_.lower_bound({key.address, key.version, 0});
  for (std::size_t i = 0; exporter.rates.empty() && i < kMostDomainsSearched; ++i, ++other) {
    if (other == exporters_.end() || other->first.address != key.address ||
        other->first.version != key.version) {
      break;
    }
    if (!other->second.rates.empty() && !other->second.sends_flows) return other->second.rates;
  }
  return exporter.rates;
}

std::uint32_t NetflowReader::sampling_rate_of(const FlowValues& values, const Rates& rates) {
  const Element interface = values[Element::direction] == 1 ? Element::output : Element::input;
  std::optional<std::uint32_t> rate = stated_sampling_rate(values);
  for (const Rates::key_type& scope : {Rates::key_type{Scope::sampler, values[Element::sampler]},
                                       {Scope::interface, values[interface]},
                                       {Scope::exporter, 0}}) {
    const auto found = rate ? rates.end() : rates.find(scope);
    if (found != rates.end()) rate = found->second;
  }
  if (!rate && values[Element::sampler] != 0 && options_.sample_rate == 1) ++counts_.without_rate;
  return rate.value_or(1) == 1 ? options_.sample_rate : rate.value_or(1);
}

// False if the set must wait.
bool NetflowReader::try_set(const ExporterKey& key, const ExportTimes& times,
                            const NetflowMessage::Set& set) {
  const auto found = exporters_.find(key);
  if (found == exporters_.end()) return false;
  Exporter& exporter = found->second;
  if (key.version == 5) {
    read_records(key, times, FlowTemplate::of_version_5(), set.content);
    return true;
  }
  const auto layout = exporter.templates.find(set.id);
  if (layout == exporter.templates.end()) return false;
  if (layout->second.is_options()) {
    learn_options(exporter, layout->second, set.content);
    return true;
  }
  exporter.sends_flows = true;
  if (!options_.is_watching && !exporter.is_overdue && rates_of(key, exporter).empty())
    return false;
  read_records(key, times, layout->second, set.content);
  return true;
}

void NetflowReader::read_records(const ExporterKey& key, const ExportTimes& times,
                                 const FlowTemplate& layout, packet::Bytes content) {
  Exporter& exporter = exporter_of(key);
  const Rates& rates = rates_of(key, exporter);
  records_.clear();
  frames_.clear();
  frame_times_.clear();
  FlowValues values;
  for (WireReader reader(content); layout.read(reader, values);) {
    ++counts_.records;
    Record record = forward_record(values);
    exporter.clock.read_times(values, times, record);
    record.sample_rate = sampling_rate_of(values, rates);
    const std::optional<Record> reverse = reverse_record(values, record);
    std::optional<packet::Frame> frame;
    if (record.packets == 0 || !record.destination) frame = sampled_frame(values);
    if (frame) record.destination = destination_of(*frame);

    if (record.packets == 0 && !reverse && !frame) {
      ++counts_.without_packets;
    } else if (double_counts_.is_repeat(key.address, observation_of(values),
                                        record.destination.value_or(IpAddress()),
                                        times.received.count())) {
      ++counts_.repeats;
    } else if (frame) {
      frames_.emplace_back(*frame).sample_rate = record.sample_rate;
      frame_times_.push_back(record);
    } else {
      if (record.packets > 0) records_.push_back(record);
      if (reverse) records_.push_back(*reverse);
    }
  }

  const Duration most_lead = options_.is_watching ? Duration() : kMostLeadInScan;
  exporter.clock.adjust(records_, times, most_lead);
  exporter.clock.adjust(frame_times_, times, most_lead);
  for (const Record& record : records_) exporter.reports_tcp_flags |= record.tcp_flags > 0;
  for (Record& record : records_) {
    if (!exporter.reports_tcp_flags) record.tcp_flags.reset();
  }
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    frames_[i].time_ns = options_.is_watching ? now_.count() : frame_times_[i].end_ns;
  }
  if (!records_.empty()) sink_.add_records(records_);
  if (!frames_.empty()) sink_.add(frames_);
}

void NetflowReader::retry_waiting() {
  std::erase_if(waiting_, [&](const WaitingSet& set) {
    const bool is_read = try_set(set.exporter, set.times, {set.id, set.content});
    if (is_read) waiting_bytes_ -= kBytesPerWaitingSet + set.content.size();
    return is_read;
  });
}

void NetflowReader::stop_waiting_for_oldest() {
  const WaitingSet& set = waiting_.front();
  if (const auto found = exporters_.find(set.exporter);
      found != exporters_.end() && found->second.templates.contains(set.id)) {
    found->second.is_overdue = true;
    retry_waiting();  // This set, and the exporter's later ones.
    return;
  }
  ++counts_.sets_without_template;
  waiting_bytes_ -= kBytesPerWaitingSet + set.content.size();
  waiting_.pop_front();
}

}  // namespace edgeutils::fpscan

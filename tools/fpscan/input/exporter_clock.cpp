#include "tools/fpscan/input/exporter_clock.h"

#include <algorithm>
#include <vector>

namespace edgeutils::fpscan {
namespace {

using std::chrono::milliseconds;

// Headers have whole seconds, and a datagram takes a moment to arrive.
constexpr Duration kClockJitter = std::chrono::seconds(2);
// The longest that an exporter keeps a flow after its last packet.
constexpr Duration kOldestFlow = std::chrono::hours(2);
constexpr Duration kLongestFlow = std::chrono::hours(24);

Duration median_end(std::span<const Record> records) {
  std::vector<std::int64_t> ends;
  for (const Record& record : records) ends.push_back(record.end_ns);
  const auto middle = ends.begin() + std::ssize(ends) / 2;
  std::nth_element(ends.begin(), middle, ends.end());
  return Duration(*middle);
}

}  // namespace

Duration ExporterClock::time_of_uptime(std::uint32_t uptime, const ExportTimes& times) {
  // Uptimes wrap round after 49 days, so each is taken as the one nearest to the export.
  const auto since_boot = [&](Duration boot) {
    const std::int64_t at_export = (times.sent - boot) / milliseconds(1);
    return boot + milliseconds(at_export + static_cast<std::int32_t>(uptime - at_export));
  };
  if (times.uptime) {
    const Duration boot = times.sent - milliseconds(*times.uptime);
    if (!inferred_boot_ || std::chrono::abs(boot - *inferred_boot_) > kClockJitter) {
      inferred_boot_ = boot;
    }
    return since_boot(*inferred_boot_);
  }
  if (stated_boot_) return since_boot(*stated_boot_);
  // With nothing else to go by, the newest flow so far has only just ended.
  const Duration age = inferred_boot_ ? times.sent - since_boot(*inferred_boot_) : Duration::max();
  if (age < -kClockJitter || age > kOldestFlow) inferred_boot_ = times.sent - milliseconds(uptime);
  return since_boot(inferred_boot_.value_or(Duration()));
}

void ExporterClock::read_times(const FlowValues& values, const ExportTimes& times, Record& record) {
  const auto time = [&](Element element) { return Duration(values[element]); };
  if (values[Element::boot_time] != 0) stated_boot_ = time(Element::boot_time);
  Duration end = times.sent;
  Duration length = time(Element::duration);
  if (values[Element::end_time] != 0) {
    end = time(Element::end_time);
  } else if (values.has(Element::end_uptime)) {
    end = time_of_uptime(values[Element::end_uptime], times);
  } else if (values[Element::start_time] != 0 && values.has(Element::duration)) {
    end = time(Element::start_time) + std::min(length, kLongestFlow);
  }
  if (values[Element::start_time] != 0) {
    length = end - time(Element::start_time);
  } else if (values.has(Element::start_uptime) && values.has(Element::end_uptime)) {
    length = milliseconds(
        static_cast<std::int32_t>(values[Element::end_uptime] - values[Element::start_uptime]));
  }
  // Some exporters have the start and the end the wrong way round.
  if (length < Duration() && length > -kLongestFlow) end -= length;
  record.end_ns = end.count();
  record.start_ns = (end - std::min(std::chrono::abs(length), kLongestFlow)).count();
}

void ExporterClock::adjust(std::span<Record> records, const ExportTimes& times,
                           Duration most_lead) {
  if (records.empty()) return;
  // The header's time is the better anchor, if the flows are on the same clock as it.
  const Duration usual_end = median_end(records);
  const bool header_fits =
      usual_end <= times.sent + kClockJitter && usual_end >= times.sent - kOldestFlow;
  const Duration proposed = times.received - (header_fits ? times.sent : usual_end);
  const Duration most_lag = header_fits ? kClockJitter : std::max(most_lead, kOldestFlow);
  if (!offset_ || *offset_ - proposed > most_lead + kClockJitter ||
      proposed - *offset_ > most_lag) {
    offset_ = proposed;
  }
  Duration latest = times.received + most_lead;
  if (header_fits) latest = std::min(latest, times.sent + *offset_ + kClockJitter);
  const Duration earliest = std::min(latest, times.received - kLongestFlow - most_lead);
  for (Record& record : records) {
    Duration end = Duration(record.end_ns) + *offset_;
    // A time far from the others of its datagram is wrong, and theirs is the best guess.
    if (end < earliest || end > latest + kClockJitter) end = usual_end + *offset_;
    end = std::max(std::min(end, latest), Duration());
    record.start_ns = std::max<std::int64_t>(end.count() - (record.end_ns - record.start_ns), 0);
    record.end_ns = end.count();
  }
}

}  // namespace edgeutils::fpscan

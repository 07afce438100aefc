#include "tools/fpscan/alerts/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "tools/fpscan/report/render.h"

namespace edgeutils::fpscan {
namespace {

constexpr Duration kSavedAfterEvent = std::chrono::seconds(5);
constexpr Duration kReportInterval = std::chrono::minutes(1);
constexpr double kMostRecordedPerSecond = 2 << 20;
constexpr std::size_t kMostSavesWaiting = 256;

Recorder make_recorder(const EvidenceDirectory& directory, const std::string& unit) {
  // Requests are far fewer than packets, so it takes longer to show what was ordinary.
  const Duration excerpt = std::chrono::seconds(unit == "packet" ? 5 : 30) + kSavedAfterEvent;
  // The first excerpt must fit, with room for a sudden rise.
  const double rate = static_cast<double>(directory.most_for_one()) / (1.5 * to_seconds(excerpt));
  return {excerpt, std::min(rate, kMostRecordedPerSecond)};
}

}  // namespace

EvidenceKeeper::EvidenceKeeper(EvidenceDirectory directory, std::string unit, std::string name)
    : directory_(std::move(directory)),
      unit_(std::move(unit)),
      name_(std::move(name)),
      recorder_(make_recorder(directory_, unit_)),
      writer_("--save-dir", kMostSavesWaiting) {
  writer_.add([this] { directory_.make(); });
}

std::string EvidenceKeeper::report_path(const Attack& attack) const {
  return directory_.path_of(attack.id, "html");
}

void EvidenceKeeper::follow(const TickSummary& tick, const std::vector<AttackEvent>& events,
                            const std::vector<Attack>& ongoing) {
  now_ = tick.elapsed;
  recorder_.close_tick(now_, tick.length);
  for (const auto& [kind, attack] : events) {
    if (kind == AttackEvent::Kind::end) {
      save(attack);
      progress_.erase(attack.id);
    } else if (Progress& progress = progress_[attack.id]; !progress.due) {
      progress.due = now_ + kSavedAfterEvent;
    }
  }
  for (const Attack& attack : ongoing) {
    const Progress& progress = progress_[attack.id];
    if (now_ >= progress.due.value_or(progress.reported + kReportInterval)) save(attack);
  }
}

void EvidenceKeeper::save_now(const std::vector<Attack>& ongoing) {
  for (const Attack& attack : ongoing) save(attack);
}

void EvidenceKeeper::save(const Attack& attack) {
  Progress& progress = progress_[attack.id];
  progress.reported = now_;
  Excerpt excerpt;
  if (std::exchange(progress.due, std::nullopt)) {
    excerpt = recorder_.after(std::exchange(progress.saved_until, now_));
  }
  Report report = attack.report();
  report.unit = unit_;
  report.input = "Attack " + attack.id;
  report.summary = fmt::format(
      "{} {}, with a peak of {} {}s a second. Each vector's sources are estimated from its last "
      "moments.",
      attack.rules.empty() ? "Its rules were in force for" : "Going on after",
      format_duration(std::chrono::round<std::chrono::seconds>(attack.length)),
      format_count(attack.traffic.peak.count), unit_);
  writer_.add([this, id = attack.id, victim = attack.victim, excerpt = std::move(excerpt),
               report = std::move(report)] {
    directory_.replace(id, "html", render_html(report, name_));
    directory_.append(id, unit_ == "packet" ? "pcapng" : "log", encode_excerpt(excerpt, victim));
  });
}

}  // namespace edgeutils::fpscan

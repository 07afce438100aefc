// --save-dir: for each attack, the input around its start and each of its changes, and a report.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "tools/fpscan/alerts/attacks.h"
#include "tools/fpscan/alerts/background.h"
#include "tools/fpscan/alerts/files.h"
#include "tools/fpscan/alerts/recorder.h"

namespace edgeutils::fpscan {

class EvidenceKeeper {
 public:
  // `unit` is "packet" or "request", and `name` the ruleset's.
  EvidenceKeeper(EvidenceDirectory directory, std::string unit, std::string name);

  [[nodiscard]] Recorder& recorder() { return recorder_; }
  // `ongoing` is as it stands after the tick and its events.
  void follow(const TickSummary& tick, const std::vector<AttackEvent>& events,
              const std::vector<Attack>& ongoing);
  void save_now(const std::vector<Attack>& ongoing);
  [[nodiscard]] std::string report_path(const Attack& attack) const;

 private:
  struct Progress {
    Duration saved_until{};
    std::optional<Duration> due;  // When the input after the last event will be complete.
    Duration reported{};
  };

  void save(const Attack& attack);

  EvidenceDirectory directory_;
  std::string unit_;
  std::string name_;
  Recorder recorder_;
  Duration now_{};
  std::map<std::string, Progress> progress_;  // By attack.
  Background writer_;
};

}  // namespace edgeutils::fpscan

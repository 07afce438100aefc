#include "tools/rulecheck/replay/replay.h"

#include <fmt/core.h>

#include <bit>

#include "common/base/text.h"
#include "common/http/log_reader.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"
#include "common/packet/capture_reader.h"
#include "common/report/progress.h"
#include "common/rules/request_subject.h"

namespace edgeutils::rulecheck {
namespace {

std::string packet_summary(const packet::View& view) {
  if (!view.is_ip()) return "not IP";
  const auto end = [&](packet::Bytes address, int port) {
    const std::string host = edgeutils::to_string(expr::Value::of_bytes(address).address());
    return view.has_ports() ? fmt::format("{} port {}", host, port) : host;
  };
  return fmt::format("{} > {}, protocol {}, length {}",
                     end(view.source(), view.has_ports() ? view.source_port() : 0),
                     end(view.destination(), view.has_ports() ? view.destination_port() : 0),
                     view.protocol, view.ip_length());
}

// Grows whenever a JSON log brings a key that it has not had.
std::size_t extent_of(const http::Coverage& coverage) {
  return std::bit_cast<std::uint32_t>(coverage.fields) + coverage.headers.size() +
         coverage.cookies.size() + coverage.redacted.size() + (coverage.all_headers ? 1 : 0);
}

class Replayer {
 public:
  Replayer(const std::vector<rules::Ruleset>& rulesets, const std::vector<rules::Ruleset>* previous,
           const ReplayOptions& options)
      : options_(options), engine_(rulesets) {
    result_.samples.resize(engine_.tallies().size());
    if (previous == nullptr) return;
    earlier_.emplace(*previous);
    result_.changed = 0;
  }

  ReplayResult run() {
    std::vector<std::string> untested(engine_.tallies().size());  // In any of the files.
    for (const std::string& path : options_.traffic) {
      run_file(path);
      for (std::size_t i = 0; i < untested.size(); ++i) {
        if (untested[i].empty()) untested[i] = engine_.tallies()[i].untested;
      }
    }
    result_.rules = engine_.tallies();
    for (std::size_t i = 0; i < untested.size(); ++i) result_.rules[i].untested = untested[i];
    return std::move(result_);
  }

 private:
  void run_file(const std::string& path) {
    Input input(path);
    const bool is_capture = packet::looks_like_capture(input.peek(4));
    const std::string unit = is_capture ? "packet" : "request";
    if (!result_.unit.empty() && result_.unit != unit) {
      throw Error(input.name(), "logs and captures cannot be replayed together",
                  "give each kind in a run of its own");
    }
    result_.unit = unit;
    engine_.reset_clock();
    if (earlier_) earlier_->reset_clock();
    const std::uint64_t before = result_.total;
    is_capture ? run_capture(input) : run_log(input);
    if (result_.total == before) {
      throw Error(input.name(), "holds no traffic", "give a log or capture of ordinary use");
    }
    // A few are usual: Apache stamps a request when it starts, and logs it when it ends.
    constexpr std::uint64_t kOneIn = 10;
    if (engine_.out_of_order() > (result_.total - before) / kOneIn) {
      warn(input.name(),
           fmt::format("{} out of the order of time, so rate limits act too often",
                       plural(engine_.out_of_order(), unit)),
           "sort it by time, or give each rotated log a --traffic of its own");
    }
  }

  void run_log(Input& input) {
    http::LogReader log(input, options_.log);
    rules::RequestSubject subject;
    std::size_t extent = 0;
    while (const http::Request* request = log.next()) {
      if (const http::Coverage& coverage = log.coverage(); extent_of(coverage) != extent) {
        extent = extent_of(coverage);
        mark_untested(
            [&](const expr::Node& root) { return rules::first_not_logged(root, coverage); },
            coverage.has(http::Field::time), false);
      }
      subject.reset(*request);
      run_one(subject, nullptr, request->time.value_or(Timestamp()), [&] {
        return TrafficSample{log.where(), std::string(request->line)};
      });
    }
    log.finish();
    result_.malformed += log.counts().malformed;
  }

  void run_capture(Input& input) {
    mark_untested(
        [](const expr::Node& root) {
          const expr::Node* foreign = rules::first_unreadable_in_packets(root);
          return foreign == nullptr ? "" : foreign->text;
        },
        true, true);
    packet::CaptureReader reader(input);
    rules::PacketSubject subject;
    std::size_t number = 0;
    for (packet::Frame frame; reader.next(frame);) {
      ++number;
      subject.reset(frame, packet::Unwrap::link);
      run_one(subject, &subject, Timestamp(Duration(frame.time_ns)), [&] {
        return TrafficSample{{input.name(), number}, packet_summary(subject.view())};
      });
    }
    reader.warn_if_cut();
  }

  void mark_untested(const std::function<std::string(const expr::Node&)>& lacking, bool has_clock,
                     bool of_packets) {
    engine_.mark_untested(lacking, has_clock, of_packets);
    if (earlier_) earlier_->mark_untested(lacking, has_clock, of_packets);
  }

  template <typename Describe>
  void run_one(expr::Subject& subject, rules::PacketSubject* packet, Timestamp time,
               const Describe& describe) {
    const Outcome outcome = engine_.run(subject, packet, time);
    ++result_.verdicts[static_cast<std::size_t>(outcome.verdict)];
    if (++result_.total % 65536 == 0) progress_.update(result_.total);
    for (const std::size_t rule : engine_.matched()) {
      std::vector<TrafficSample>& samples = result_.samples[rule];
      if (samples.size() < options_.samples) samples.push_back(describe());
    }
    if (!earlier_) return;
    const Outcome before = earlier_->run(subject, packet, time);
    if (before.verdict != outcome.verdict && ++*result_.changed <= kMaxListedChanges) {
      result_.changes.push_back({describe(), before, outcome});
    }
  }

  const ReplayOptions& options_;
  Engine engine_;
  std::optional<Engine> earlier_;
  ReplayResult result_;
  Progress progress_{"replaying", "so far"};
};

}  // namespace

ReplayResult replay(const std::vector<rules::Ruleset>& rulesets,
                    const std::vector<rules::Ruleset>* previous, const ReplayOptions& options) {
  return Replayer(rulesets, previous, options).run();
}

}  // namespace edgeutils::rulecheck

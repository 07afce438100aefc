#include "tools/fpscan/alerts/alerts.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/io/atomic_file.h"
#include "common/packet/view.h"
#include "common/process/process.h"
#include "tools/fpscan/report/render.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::uint64_t kDefaultSaveSize = std::uint64_t{1} << 30;
constexpr std::uint64_t kLeastSaveSize = std::uint64_t{1} << 20;
constexpr Duration kNotifyTimeout = std::chrono::seconds(10);
constexpr Duration kMetricsInterval = std::chrono::seconds(1);
constexpr std::size_t kMostEventsWaiting = 1024;
constexpr std::size_t kMostMetricsWaiting = 16;
constexpr int kFirstErrorStatus = 400;
constexpr std::array<std::string_view, 3> kEventNames{"start", "change", "end"};

std::string time_text(std::int64_t time_ns) {
  return format_timestamp(Timestamp(Duration(time_ns)), 1);
}

}  // namespace

void AlertOptions::declare(Command& command) {
  command.option("--events", "FILE", events,
                 "Append a line of JSON when an attack starts, changes and ends");
  command.option("--notify", "CMD", notify, "Run this with each such line on standard input");
  command.option("--metrics-out", "FILE", metrics,
                 "Keep the watcher's metrics here, for Prometheus");
  command.option("--save-dir", "DIR", save_directory, "Keep a capture and a report of each attack");
  command.option("--save-size", "SIZE", save_size, parse_size,
                 "Delete the oldest of those to stay within this (default 1G)");
}

void AlertOptions::check(bool is_watching) const {
  for (const auto& [value, option] : {std::pair(&events, "--events"),
                                      {&notify, "--notify"},
                                      {&metrics, "--metrics-out"},
                                      {&save_directory, "--save-dir"}}) {
    if (!*value) continue;
    if (!is_watching) throw Error(option, "only a watcher follows attacks", "add --watch");
    if (trim(**value).empty())
      throw Error(option, "this is empty", "give a value, or leave it out");
    if (**value == "-") {
      throw Error(option, "standard output is for the rules", "name a file, such as /dev/stderr");
    }
  }
  if (save_size && !save_directory)
    throw Error("--save-size", "nothing is saved", "add --save-dir");
  if (save_size.value_or(kDefaultSaveSize) < kLeastSaveSize) {
    throw Error("--save-size", "that is too little to show an attack", "use 1M or more");
  }
}

Alerts::Alerts(const AlertOptions& options, std::string unit, std::string name)
    : options_(options), unit_(std::move(unit)), name_(std::move(name)), tracker_(name_) {
  if (options.save_directory) {
    evidence_.emplace(
        EvidenceDirectory{*options.save_directory, options.save_size.value_or(kDefaultSaveSize)},
        unit_, name_);
  }
  // A wrong path should show now, and not at the first attack.
  if (options.events) {
    event_writer_.emplace("--events", kMostEventsWaiting).add([path = *options.events] {
      append_to_file(path, "");
    });
  }
  if (options.notify) notifier_.emplace("--notify", kMostEventsWaiting);
  if (options.metrics) metrics_writer_.emplace("--metrics-out", kMostMetricsWaiting);
  write_metrics();
}

void Alerts::add(std::span<const packet::Frame> frames) {
  if (!evidence_ && !metrics_writer_) return;
  for (const packet::Frame& frame : frames) {
    if (evidence_) evidence_->recorder().add(frame);
    if (!metrics_writer_ || frame.host.service != packet::HostFacts::Service::served) continue;
    const packet::View view = packet::decode(frame.bytes, frame.link);
    if (view.is_ip()) metrics_.note_served(view.source_address());
  }
}

void Alerts::add(const http::Request& request) {
  if (evidence_) evidence_->recorder().add_line(request.line);
  if (metrics_writer_ && request.client && request.status < kFirstErrorStatus) {
    metrics_.note_served(*request.client);
  }
}

void Alerts::follow(const TickSummary& tick) {
  const std::vector<AttackEvent> events = tracker_.follow(tick);
  if (evidence_) evidence_->follow(tick, events, tracker_.attacks());
  for (const AttackEvent& event : events) announce(event_line(event, tick.time_ns));
  metrics_.follow(tick, events);
  if (monotonic_clock() >= next_metrics_) write_metrics();
}

void Alerts::finish() {
  if (evidence_) evidence_->save_now(tracker_.attacks());
  write_metrics();
}

std::string Alerts::event_line(const AttackEvent& event, std::int64_t time_ns) const {
  const Attack& attack = event.attack;
  const Traffic& traffic = attack.traffic;
  JsonWriter json;
  json.begin_object().member("event", kEventNames.at(static_cast<std::size_t>(event.kind)));
  json.member("attack", attack.id).member("time", time_text(time_ns));
  json.member("started", time_text(attack.start_ns)).member("ruleset", name_);
  json.member("victim", attack.victim).key("vectors").begin_array();
  std::set<std::string_view> named;
  for (const Attack::Vector& vector : attack.vectors) {
    if (named.insert(vector.finding.name).second) json.value(vector.finding.name);
  }
  json.end_array().member(unit_ + "s", std::llround(traffic.total.count));
  json.member(fmt::format("peak_{}s_per_second", unit_), std::llround(traffic.peak.count));
  if (unit_ == "packet") {
    json.member("bytes", std::llround(traffic.total.bytes));
    json.member("peak_bits_per_second", std::llround(8 * traffic.peak.bytes));
  }
  if (evidence_) json.member("report", evidence_->report_path(attack));
  json.key("rules").begin_array();
  for (const Finding& rule : attack.rules) write_rule(json, rule, unit_);
  return json.end_array().end_object().text() + "\n";
}

void Alerts::announce(const std::string& line) {
  if (event_writer_) {
    event_writer_->add([path = options_.events.value_or(""), line] { append_to_file(path, line); });
  }
  if (!notifier_) return;
  notifier_->add([command = options_.notify.value_or(""), line, &queue = *notifier_] {
    const Ending ending = run_process({.argv = shell_argv(command),
                                       .in = std::string_view(line),
                                       .out = Descriptor{STDERR_FILENO},
                                       .timeout = kNotifyTimeout})
                              .ending;
    if (ending.kind == Ending::Kind::timed_out) queue.give_up_if_closing();
    if (ending.ok()) return;
    throw Error("--notify", "the command " + ending.describe(), "the event is not sent again");
  });
}

void Alerts::write_metrics() {
  next_metrics_ = monotonic_clock() + kMetricsInterval;
  if (!metrics_writer_) return;
  metrics_writer_->add(
      [path = options_.metrics.value_or(""), text = metrics_.render(unit_, name_, wall_clock())] {
        replace_file(path, text);
      });
}

}  // namespace edgeutils::fpscan

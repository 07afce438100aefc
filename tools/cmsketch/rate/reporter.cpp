#include "tools/cmsketch/rate/reporter.h"

#include <map>
#include <utility>

#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/cmsketch/rate/blocklist.h"

namespace edgeutils::cmsketch {
namespace {

using std::chrono::seconds;

// One row when a key goes over the limit, and no other until it has stayed under it for the hold.
class RowReporter : public Reporter {
 public:
  explicit RowReporter(const RateOptions& options)
      : hold_(options.hold.value_or(options.window)), json_(options.format == Format::json) {}

  void offend(std::string_view key, Timestamp time, std::uint64_t count) override {
    if (const auto known = last_offence_.find(key); known != last_offence_.end()) {
      const bool held = std::chrono::abs(time - known->second) < hold_;
      known->second = held ? std::max(time, known->second) : time;
      if (held) return;
    } else {
      remember(key, time);
    }
    if (json_) {
      out::line(
          begin_json_row(key, count).member("time", format_timestamp(time, 3)).end_object().text());
    } else {
      if (out::is_terminal()) out::print("{}  ", format_timestamp(time));
      print_text_row(key, count, nullptr);
    }
    out::flush();
  }

 private:
  static constexpr std::size_t kBudget = 2U << 20U;
  static constexpr std::size_t kBytesPerKey = 96;

  // When memory runs out, the cost is a repeated row.
  void remember(std::string_view key, Timestamp time) {
    if (bytes_ > kBudget) {
      std::erase_if(last_offence_, [&](const auto& old) { return time - old.second >= hold_; });
      bytes_ = 0;
      for (const auto& [kept, last] : last_offence_) bytes_ += kBytesPerKey + kept.size();
      if (bytes_ > kBudget * 3 / 4) {
        last_offence_.clear();
        bytes_ = 0;
      }
    }
    last_offence_.emplace(key, time);
    bytes_ += kBytesPerKey + key.size();
  }

  Duration hold_;
  bool json_;
  std::map<std::string, Timestamp, std::less<>> last_offence_;
  std::size_t bytes_ = 0;
};

class RulesetReporter : public Reporter {
 public:
  explicit RulesetReporter(const RateOptions& options)
      : hold_(options.hold.value_or(kUsualHold)),
        list_(hold_),
        name_(options.name),
        description_(fmt::format("over {} in {}", options.limit, format_duration(options.window))) {
  }

  void offend(std::string_view key, Timestamp time, std::uint64_t /*count*/) override {
    const std::optional<Prefix> offender = to_prefix(key);
    if (offender && !list_.offend(*offender, time) && !std::exchange(warned_, true)) {
      warn({},
           fmt::format("{} addresses are blocked, which is the limit",
                       format_integer(Blocklist::kMaxBlocked)),
           "further offenders wait for a release; --prefix 24,48 covers more with less");
    }
    print_change(time);
  }

  void advance(Timestamp now) override {
    list_.release_due(now);
    print_change(now);
  }

  // A fresh process leaves its predecessor's rules in force for one hold.
  void keep_alive(bool idle) override {
    const Duration silence = monotonic_clock() - printed_at_;
    if ((idle && changed()) || silence >= (printed_ ? kRefresh : hold_)) print();
  }

  void finish() override {
    if (changed() || !printed_) print();
  }

 private:
  static constexpr Duration kUsualHold = seconds(60);
  static constexpr Duration kRefresh = seconds(10);
  static constexpr std::size_t kLongList = 100;

  [[nodiscard]] bool changed() const { return printed_revision_ != list_.revision(); }

  // Every change of a long list would be quadratic work for the loader.
  void print_change(Timestamp now) {
    if (!changed() ||
        (list_.size() > kLongList && std::chrono::abs(now - last_change_) < seconds(1))) {
      return;
    }
    last_change_ = now;
    print();
  }

  void print() {
    out::line(blocklist_ruleset(list_.blocked(), name_, description_));
    out::flush();
    printed_ = true;
    printed_revision_ = list_.revision();
    printed_at_ = monotonic_clock();
  }

  Duration hold_;
  Blocklist list_;
  std::string name_;
  std::string description_;
  bool printed_ = false;
  bool warned_ = false;
  std::uint64_t printed_revision_ = 0;
  Duration printed_at_ = monotonic_clock();
  Timestamp last_change_;
};

}  // namespace

std::unique_ptr<Reporter> make_reporter(const RateOptions& options) {
  if (options.format == Format::ruleset) return std::make_unique<RulesetReporter>(options);
  return std::make_unique<RowReporter>(options);
}

}  // namespace edgeutils::cmsketch

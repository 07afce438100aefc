#include <deque>

#include "common/base/text.h"
#include "common/io/output.h"
#include "common/report/style.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/flip_detector.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/write/json.h"

namespace edgeutils::qsreplay {
namespace {

struct LogLine {
  Change change;
  Provenance provenance;
  bool flips = false;
};

// Without what the protections and failures tables add to it.
std::string_view user_key(const Change& change) {
  if (change.table == Table::protections) return change.key.substr(0, change.key.size() - 1);
  return change.key.substr(0, change.key.find('\0'));
}

const char* verb_of(const Change& change) {
  constexpr std::array<std::array<const char*, 2>, kReplicatedTables.size()> kVerbs{
      {{"set", "deleted"},
       {"staged", "unstaged"},
       {"shown", "ended"},
       {"protected", "unprotected"},
       {"failed", "cleared"}}};
  return kVerbs.at(static_cast<std::size_t>(change.table)).at(change.value ? 0 : 1);
}

std::vector<std::string> cohorts_shown(std::string_view record) {
  RolloutState state = decode_rollout("", record);
  state.plan.stages.resize(state.reached);
  return state.plan.stages;
}

bool carries_value(const Change& change) {
  return change.table == Table::data || change.table == Table::staged;
}

void print_log_text(const LogLine& line) {
  const auto& [change, provenance, flips] = line;
  std::string what = verb_of(change);
  if (change.value && carries_value(change)) what += " " + preview(*change.value);
  if (change.value && change.table == Table::rollouts) {
    const auto cohorts = cohorts_shown(*change.value);
    what += " to " + (cohorts.empty() ? "nobody yet" : printable(join(cohorts, ",")));
  }
  if (provenance.forced) what += "  " + styled("[forced]", Style::red);
  if (flips) what += "  " + styled("[flip-flop]", Style::yellow);
  if (!provenance.message.empty()) what += "  # " + printable(provenance.message);
  out::print("{:<5} {}  {}  {:<8}  {}  {}\n", change.sequence, format_micros(provenance.time),
             printable(provenance.author), name_of(provenance.action),
             styled(printable(user_key(change)), Style::bold), what);
}

void print_log_json(const LogLine& line, bool with_value) {
  const auto& [change, provenance, flips] = line;
  JsonWriter json;
  json.begin_object().member("seq", change.sequence).member("time", format_micros(provenance.time));
  json.member("author", provenance.author).member("message", provenance.message);
  json.member("command", name_of(provenance.action)).member("key", user_key(change));
  json.member("change", verb_of(change));
  if (change.value && carries_value(change)) {
    json.member("bytes", change.value->size()).member("digest", hex(hash_of(*change.value)));
    if (with_value) write_value(json, change.value);
  }
  if (change.value && change.table == Table::rollouts) {
    json.key("cohorts").begin_array();
    for (const std::string& cohort : cohorts_shown(*change.value)) json.value(cohort);
    json.end_array();
  }
  out::line(
      json.member("forced", provenance.forced).member("flip_flop", flips).end_object().text());
}

// The first sequence at or after the moment; a bound older than the log just takes all of it.
Sequence first_from(const View& view, const Moment& moment) {
  return moment.is_time ? sequence_at(view, moment.number - 1) + 1 : moment.number;
}

Sequence last_until(const View& view, const Moment& moment) {
  return moment.is_time ? sequence_at(view, moment.number) : moment.number;
}

}  // namespace

Exit run_log(const Options& options) {
  forbid(options.values && options.format != Format::json, "--values", "it needs --format json",
         "add that, or use 'qsreplay diff'");
  Store store(options.directory(), Access::read);
  const View view(store);
  const std::string key = options.checked_prefix();
  const Sequence first = options.since ? first_from(view, *options.since) : 0;
  const Sequence last = options.until ? last_until(view, *options.until) : UINT64_MAX;
  const auto print = [&](const LogLine& line) {
    options.format == Format::json ? print_log_json(line, options.values) : print_log_text(line);
  };

  FlipDetector detector;
  std::deque<LogLine> held;
  view.scan_log(view.head().base.sequence, [&](const Block& block) {
    block.for_each([&](const Change& change) {
      if (!selects(key, user_key(change))) return;
      const bool flips =
          change.table == Table::data && detector.flips(change, block.provenance.action);
      if (change.sequence < first || change.sequence > last) return;
      if (!options.last_count) return print({change, block.provenance, flips});
      held.push_back({change, block.provenance, flips});
      if (held.size() > *options.last_count) held.pop_front();
    });
    return block.last < last;
  });
  for (const LogLine& line : held) print(line);
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay

#include "tools/qsreplay/commands/describe.h"

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/output.h"
#include "common/report/prometheus.h"
#include "common/report/style.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/overrides.h"
#include "tools/qsreplay/trust/log_check.h"
#include "tools/qsreplay/watch/hooks.h"
#include "tools/qsreplay/write/transaction.h"

namespace edgeutils::qsreplay {
namespace {

const char* watcher_state(const Hook& hook) {
  if (hook.alive) return "running";
  return hook.stopped ? "stopped" : "dead";
}

void status_line(const char* name, const std::string& text, Style style = Style::plain) {
  out::print("{:<10} {}\n", name, styled(printable(text), style));
}

std::vector<std::pair<const char*, std::uint64_t>> cache_reads(const View& view) {
  const auto cache = ValueCache::open(view.directory());
  std::vector<std::pair<const char*, std::uint64_t>> reads;
  reads.reserve(kValueSourceNames.size());
  for (const char* name : kValueSourceNames) {
    reads.emplace_back(name, cache ? cache->reads_from(static_cast<ValueSource>(reads.size())) : 0);
  }
  return reads;
}

void print_trust_text(const View& view) {
  const Head& head = view.head();
  if (!head.is_signed) {
    status_line("signed", "no: anyone who can feed a replica can change its keys");
  } else {
    const bool is_unchecked = head.role == Role::replica && head.trusted.empty();
    status_line("signed",
                "by " + key_text(Signers(view).current()) +
                    (is_unchecked ? ", but not checked here: give --trust" : ""),
                is_unchecked ? Style::yellow : Style::plain);
    if (head.role == Role::root) status_line("key file", head.key_path);
  }
  for (const PublicKey& key : head.trusted) status_line("trusts", key_text(key));
  if (const Refusals refusals = read_refusals(view); refusals.count != 0) {
    status_line("refused",
                fmt::format("{}, last at {}: {}", plural(refusals.count, "time"),
                            format_micros(refusals.time), refusals.cause),
                Style::red);
  }
}

void add_trust_json(JsonWriter& json, const View& view) {
  const Head& head = view.head();
  json.member("signed", head.is_signed)
      .member("signer", head.is_signed ? key_text(Signers(view).current()) : "");
  json.key("trusted").begin_array();
  for (const PublicKey& key : head.trusted) json.value(key_text(key));
  json.end_array().key("refused");
  const Refusals refusals = read_refusals(view);
  if (refusals.count == 0) {
    json.null();
    return;
  }
  json.begin_object().member("count", refusals.count).member("time", format_micros(refusals.time));
  json.member("cause", refusals.cause).end_object();
}

void print_status_text(const View& view) {
  const Head& head = view.head();
  status_line("id", hex(head.id));
  status_line("sequence", std::to_string(head.last.sequence));
  status_line("hash", hex(head.last.hash));
  status_line("role", name_of(head.role));
  if (!head.cohort.empty()) status_line("cohort", head.cohort);
  if (head.last.sequence != 0) status_line("changed", format_micros(head.last.time));
  status_line("keys", std::to_string(view.count(Table::data)));
  status_line("history", fmt::format("from sequence {}", head.base.sequence));
  print_trust_text(view);
  for (const std::string& prefix : head.only) status_line("only", prefix + "*");
  if (head.cache_size != 0) {
    std::string text = format_size(head.cache_size) + "; values read from";
    const char* separator = " ";
    for (const auto& [source, count] : cache_reads(view)) {
      text += fmt::format("{}{} {}", std::exchange(separator, ", "), source, count);
    }
    status_line("cache", text);
  }
  for (const std::string& prefix : protected_prefixes(view)) status_line("protected", prefix + "*");
  for (const RolloutState& state : list_rollouts(view)) {
    status_line("rollout",
                fmt::format("{}: at stage {} of {}", state.key, state.reached,
                            join(state.plan.stages, ",")),
                Style::yellow);
  }
  for (const OverrideNote& note : list_overrides(view)) {
    status_line("override",
                fmt::format("{}: since {}, by {}{}{}", note.key, format_micros(note.time),
                            note.author, note.message.empty() ? "" : "  # ", note.message),
                Style::red);
  }
  for (const Hook& hook : list_hooks(view)) {
    status_line("exec",
                fmt::format("{}: {} on sequence {}{}{}; watcher {}: {}", hook.key,
                            name_of(hook.state), hook.sequence, hook.detail.empty() ? "" : ", ",
                            hook.detail, watcher_state(hook), hook.command),
                hook.state == HookState::failed ? Style::red : Style::plain);
  }
}

void print_status_json(const View& view) {
  const Head& head = view.head();
  JsonWriter json;
  json.begin_object().member("id", hex(head.id)).member("seq", head.last.sequence);
  json.member("hash", hex(head.last.hash)).member("role", name_of(head.role));
  json.member("cohort", head.cohort).member("time", format_micros(head.last.time));
  json.member("keys", view.count(Table::data)).member("history_from", head.base.sequence);
  json.key("protected").begin_array();
  for (const std::string& prefix : protected_prefixes(view)) json.value(prefix);
  json.end_array().key("rollouts").begin_array();
  for (const RolloutState& state : list_rollouts(view)) {
    json.begin_object().member("key", state.key).member("reached", state.reached);
    json.key("stages").begin_array();
    for (const std::string& stage : state.plan.stages) json.value(stage);
    json.end_array().end_object();
  }
  json.end_array().key("overrides").begin_array();
  for (const OverrideNote& note : list_overrides(view)) {
    json.begin_object().member("key", note.key).member("time", format_micros(note.time));
    json.member("author", note.author).member("message", note.message).end_object();
  }
  json.end_array().key("exec").begin_array();
  for (const Hook& hook : list_hooks(view)) {
    json.begin_object().member("key", hook.key).member("command", hook.command);
    json.member("seq", hook.sequence).member("state", name_of(hook.state));
    json.member("detail", hook.detail).member("time", format_micros(hook.time));
    json.member("watcher", watcher_state(hook)).end_object();
  }
  add_trust_json(json.end_array(), view);
  json.key("only").begin_array();
  for (const std::string& prefix : head.only) json.value(prefix);
  json.end_array().key("cache");
  if (head.cache_size == 0) {
    json.null();
  } else {
    json.begin_object().member("bytes", head.cache_size);
    for (const auto& [source, count] : cache_reads(view))
      json.member(std::string("from_") + source, count);
    json.end_object();
  }
  out::line(json.end_object().text());
}

void print_metric(const std::string& name, const char* type, const char* help, double value,
                  const MetricLabels& labels = {}) {
  out::write(metric_header(name, type, help) + metric_sample(name, labels, value));
}

void print_status_metrics(const View& view) {
  const Head& head = view.head();
  const auto gauge = [](const char* name, const char* help, auto value) {
    print_metric(std::string("qsreplay_") + name, "gauge", help, static_cast<double>(value));
  };
  print_metric("qsreplay_info", "gauge", "This copy; always 1.", 1,
               {{"id", hex(head.id)}, {"role", name_of(head.role)}, {"cohort", head.cohort}});
  gauge("sequence", "The last change that this copy has.", head.last.sequence);
  gauge("last_change_timestamp_seconds", "When the root made that change.",
        static_cast<double>(head.last.time) / 1e6);
  gauge("keys", "Keys in this copy.", view.count(Table::data));
  gauge("signed", "Whether the log is signed.", head.is_signed);
  gauge("trusted_keys", "Keys that this copy checks the log against.", head.trusted.size());
  gauge("rollouts", "Rollouts that have not finished.", list_rollouts(view).size());
  gauge("overrides", "Keys that are overridden on this copy.", view.count(Table::overrides));
  print_metric("qsreplay_refusals_total", "counter", "Messages and streams that this copy refused.",
               static_cast<double>(read_refusals(view).count));
  out::write(
      metric_header("qsreplay_exec_failed", "gauge", "Whether a watcher's last command failed."));
  const std::vector<Hook> hooks = list_hooks(view);
  for (const Hook& hook : hooks) {
    out::write(metric_sample("qsreplay_exec_failed", {{"key", hook.key}, {"command", hook.command}},
                             hook.state == HookState::failed ? 1 : 0));
  }
  out::write(metric_header("qsreplay_watcher_running", "gauge", "Whether a watcher runs."));
  for (const Hook& hook : hooks) {
    out::write(metric_sample("qsreplay_watcher_running",
                             {{"key", hook.key}, {"command", hook.command}}, hook.alive ? 1 : 0));
  }
  if (head.cache_size == 0) return;
  out::write(metric_header("qsreplay_cache_reads_total", "counter",
                           "Values read, by where they came from."));
  for (const auto& [source, count] : cache_reads(view)) {
    out::write(metric_sample("qsreplay_cache_reads_total", {{"source", source}},
                             static_cast<double>(count)));
  }
}

}  // namespace

void describe_copy(const View& view, Format format) {
  switch (format) {
    case Format::text: return print_status_text(view);
    case Format::json: return print_status_json(view);
    case Format::prometheus: return print_status_metrics(view);
  }
}

}  // namespace edgeutils::qsreplay

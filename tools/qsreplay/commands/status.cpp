#include <sys/stat.h>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/stream.h"
#include "common/io/output.h"
#include "common/io/path.h"
#include "common/report/style.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/overrides.h"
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
  out::line(json.end_array().end_object().text());
}

// Another copy, as far as we can see into it.
struct OtherCopy {
  std::string id;
  Sequence last = 0;
  Sequence oldest = 0;  // The earliest sequence whose hash it can tell us.
  std::function<std::string(Sequence)> hash;
};

std::string hex_hash_at(const View& view, Sequence sequence) {
  const auto hash = hash_at(view, sequence);
  return hash ? hex(*hash) : "";
}

Exit compare_copies(const View& view, const OtherCopy& other, const Options& options) {
  const Head& head = view.head();
  const Sequence shared = std::min(head.last.sequence, other.last);
  const bool foreign = other.id != hex(head.id);
  if (!foreign && shared < std::max(head.base.sequence, other.oldest)) {
    throw Error(options.other.value_or(""),
                fmt::format("cannot compare: the copy ahead gives no hash for sequence {}", shared),
                "compare on the copy that is ahead; if it has compacted, let the other catch up");
  }
  const bool same = !foreign && hex_hash_at(view, shared) == other.hash(shared);
  const char* result = same ? "same" : "diverged";
  if (options.format == Format::json) {
    JsonWriter json;
    json.begin_object().member("result", foreign ? "foreign" : result).member("shared_seq", shared);
    json.member("seq", head.last.sequence).member("other_seq", other.last);
    out::line(json.end_object().text());
  } else if (foreign) {
    out::print("different databases: {} and {}\n", hex(head.id), printable(other.id));
  } else {
    out::print("{} at sequence {}; this copy is at {}, the other at {}\n", result, shared,
               head.last.sequence, other.last);
  }
  return same ? Exit::ok : Exit::finding;
}

Exit compare_with_report(const View& view, const std::string& path, const Options& options) {
  const document::Document report = document::read_document(path);
  const document::Value* id = report.root.find("id");
  const document::Value* sequence = report.root.find("seq");
  const document::Value* hash = report.root.find("hash");
  if (id == nullptr || hash == nullptr || sequence == nullptr || !sequence->as_unsigned()) {
    throw Error(report.file, "this has no id, seq and hash",
                "give a store's directory, or the output of 'qsreplay status --format json'");
  }
  const Sequence last = sequence->as_unsigned().value_or(0);
  const auto its_hash = [&](Sequence) { return std::string(hash->text()); };
  return compare_copies(view, {std::string(id->text()), last, last, its_hash}, options);
}

Exit compare_with_view(const View& view, const View& other, const Options& options) {
  const Head& head = other.head();
  const auto its_hash = [&](Sequence sequence) { return hex_hash_at(other, sequence); };
  return compare_copies(view, {hex(head.id), head.last.sequence, head.base.sequence, its_hash},
                        options);
}

bool is_same_directory(const std::string& first, const std::string& second) {
  struct stat a {};
  struct stat b {};
  return stat(first.c_str(), &a) == 0 && stat(second.c_str(), &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

}  // namespace

Exit run_status(const Options& options) {
  const bool wants_fleet = options.fleet || options.nats.url;
  forbid(int{wants_fleet} + int{options.sequence_only} + int{options.other.has_value()} > 1,
         "status", "--fleet, --seq and OTHER do not go together", "give one of them");
  if (wants_fleet) return run_fleet_status(options);
  if (options.sequence_only && !Store::exists(options.directory())) {
    out::line("0");
    return Exit::ok;
  }
  Store store(options.directory(), Access::read);
  const View view(store);
  if (options.other) {
    const std::string& path = *options.other;
    if (!is_directory(path)) return compare_with_report(view, path, options);
    if (is_same_directory(path, store.directory())) return compare_with_view(view, view, options);
    Store other(path, Access::read);
    return compare_with_view(view, View(other), options);
  }
  if (options.sequence_only) {
    out::print("{}\n", view.head().last.sequence);
  } else {
    options.format == Format::json ? print_status_json(view) : print_status_text(view);
  }
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay

#include "common/base/text.h"
#include "common/io/output.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/line_diff.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/commands/root.h"
#include "tools/qsreplay/write/json.h"

namespace edgeutils::qsreplay {
namespace {

// A file that has yet to be stored has the sequence 0.
using DiffSide = std::optional<Entry>;

// Values given as arguments lack a last newline. The diff mentions that only if one side has it.
std::string as_lines(const DiffSide& side, const DiffSide& other) {
  std::string text(side ? side->value : "");
  const bool other_has_one = other && other->value.ends_with('\n');
  if (!text.empty() && !text.ends_with('\n') && !other_has_one) text += '\n';
  return text;
}

void print_diff_text(std::string_view key, const DiffSide& before, const DiffSide& after) {
  const auto label = [&](const DiffSide& side) {
    if (!side) return std::string("absent");
    return fmt::format("{}, {}",
                       side->sequence == 0 ? "file" : fmt::format("sequence {}", side->sequence),
                       plural(side->value.size(), "byte"));
  };
  const auto is_text = [](const DiffSide& side) {
    return !side || (is_utf8(side->value) && side->value.find('\0') == std::string_view::npos);
  };
  print_value(fmt::format("--- {0}\t{1}\n+++ {0}\t{2}\n", key, label(before), label(after)));
  print_value(is_text(before) && is_text(after)
                  ? unified_hunks(as_lines(before, after), as_lines(after, before))
                  : "Binary values differ\n");
}

void print_diff_json(std::string_view key, const DiffSide& before, const DiffSide& after) {
  JsonWriter json;
  const auto add = [&](const char* name, const DiffSide& side) {
    if (!side) {
      json.key(name).null();
      return;
    }
    json.key(name).begin_object();
    if (side->sequence != 0) json.member("seq", side->sequence);
    write_value(json, side->value);
    json.end_object();
  };
  json.begin_object().member("key", key);
  add("before", before);
  add("after", after);
  out::line(json.end_object().text());
}

DiffSide side_of(const Change& change) {
  if (!change.value) return std::nullopt;
  return Entry{change.key, *change.value, change.sequence};
}

// Prints each pair of rows. `note` is told of it too.
void print_differences(const Options& options, const Query& query,
                       const std::function<void(const Difference&)>& note) {
  std::optional<Change> first;
  Root(options, Access::read).query(query, [&](const Row& row) {
    if (!first) {
      first = row.change;
      return;
    }
    const DiffSide before = side_of(*first);
    first.reset();
    options.format == Format::json ? print_diff_json(row.change.key, before, side_of(row.change))
                                   : print_diff_text(row.change.key, before, side_of(row.change));
    note({row.change.key, before, row.change.value});
  });
}

}  // namespace

Exit run_diff(const Options& options) {
  bool differs = false;
  print_differences(options,
                    {Query::Kind::diff, options.checked_prefix(), options.since, options.until},
                    [&](const Difference&) { differs = true; });
  return differs && options.exit_code ? Exit::finding : Exit::ok;
}

Exit run_sync_dry(const Options& options) {
  const std::string directory = options.dir.value_or("");
  const std::string prefix = options.directory_prefix();
  const Query query{.kind = Query::Kind::sync,
                    .key = prefix,
                    .files = pack_directory(directory, prefix),
                    .prune = options.prune};
  SyncReview review(query.files);
  print_differences(options, query, [&](const Difference& each) { review.add(each); });
  out::flush();
  for (const auto& [guard, cause] : review.objections()) {
    options.intent.guards.refuse_unless_lifted(guard, directory, cause, "sync would refuse this");
  }
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay

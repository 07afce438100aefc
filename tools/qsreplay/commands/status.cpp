#include <sys/stat.h>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/stream.h"
#include "common/io/output.h"
#include "common/io/path.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/describe.h"

namespace edgeutils::qsreplay {
namespace {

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
  forbid(options.format == Format::prometheus && (options.sequence_only || options.other),
         "--format", "prometheus describes one copy or the fleet", "leave out --seq and OTHER");
  forbid(!wants_fleet && !options.trust.empty(), "--trust", "here it needs --fleet",
         "add that, and --nats");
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
    describe_copy(view, options.format);
  }
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay

#include "tools/pipesafe/run/restore.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/report/table.h"

namespace edgeutils::pipesafe {
namespace {

bool is_current(const Record& record, const Generation& generation) {
  return record.current && record.current->number == generation.number;
}

Record require_record(const Destination& destination) {
  if (!destination.has_state()) {
    throw Error({}, "there is no destination", "give the -o, --to or --name that the runs used");
  }
  std::optional<Record> record = read_record(destination.state_path());
  if (!record) {
    throw Error(destination.label(), "no run is recorded in " + destination.state_root(),
                "`pipesafe status` lists the destinations; check --state-dir, --name and the user");
  }
  return std::move(*record);
}

void list_kept(const Record& record) {
  Table table({{"NUMBER", Align::right}, {"DELIVERED"}, {"SIZE", Align::right}, {""}});
  for (const Generation& kept : record.kept) {
    table.add_row({std::to_string(kept.number), format_timestamp(kept.time),
                   format_size(kept.digest.size), is_current(record, kept) ? "current" : ""});
  }
  out::write(table.render());
}

// Without a number: the last good output if the destination may have lost it, else the one before.
Generation choose(const Record& record, std::optional<std::uint64_t> number, bool holds_current) {
  const auto wanted = [&](const Generation& kept) {
    if (number) return kept.number == *number;
    if (!record.current) return true;
    return holds_current ? kept.number < record.current->number : is_current(record, kept);
  };
  const auto found = std::find_if(record.kept.begin(), record.kept.end(), wanted);
  if (found != record.kept.end()) return *found;
  throw NotDelivered(number ? fmt::format("output {} is not kept (see restore --kept)", *number)
                            : "no earlier output is kept (see restore --kept)");
}

Fd open_sound_copy(const Destination& destination, const Record& record,
                   const Generation& generation) {
  Fd copy = open_kept(destination.state_path(), generation, record.file);
  if (!copy) {
    throw NotDelivered(fmt::format(
        "the copy of output {} is missing or damaged (give another number from restore --kept)",
        generation.number));
  }
  return copy;
}

bool holds_current(const Record& record, const TargetFile* file) {
  if (record.unfinished || !record.current) return false;
  if (file == nullptr) return true;
  const Fd present = file->open_present();
  return present && digest_of(present.get()) == record.current->digest;
}

void put_back(const RestoreOptions& options) {
  const Destination& destination = options.delivery.destination;
  Delivery delivery(options.delivery, RunStart::now());
  History& history = *delivery.history();
  Record& record = history.record();
  const Generation chosen = choose(record, options.number, holds_current(record, delivery.file()));
  const std::unique_ptr<Spool> spool = delivery.make_spool();
  spool->copy_from(open_sound_copy(destination, record, chosen).get());
  delivery.prepare(*spool);
  try {
    delivery.deliver(*spool, spool->open_to_read());
  } catch (const Error& error) {
    history.note_failure(error.cause());
    throw;
  }
  record.current = chosen;
  delivery.finish();
  note(fmt::format("restored output {} of {}, {}", chosen.number, format_timestamp(chosen.time),
                   format_size(chosen.digest.size)));
}

}  // namespace

Exit restore(RestoreOptions options) {
  Destination& destination = options.delivery.destination;
  const Record record = require_record(destination);
  if (options.list) {
    list_kept(record);
    return Exit::ok;
  }
  if (options.print) {
    const Fd copy = open_sound_copy(destination, record, choose(record, options.number, false));
    for_each_piece(copy.get(), out::write);
    return Exit::ok;
  }
  if (destination.file.empty() && destination.command.empty()) {
    // A sink may depend on the directory and the variables it ran with, so it is never assumed.
    if (!record.command.empty()) {
      throw Error("--to", "the sink must be given again",
                  "the last run used --to " + shell_quote(record.command));
    }
    destination.file = record.file;
  }
  if (!options.delivery.file_mode && !destination.file.empty()) {
    options.delivery.file_mode = record.file_mode;
  }
  validate(options.delivery);
  return reporting_refusals(destination, [&] { put_back(options); });
}

}  // namespace edgeutils::pipesafe

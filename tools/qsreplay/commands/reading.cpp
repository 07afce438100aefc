#include "common/base/text.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"

namespace edgeutils::qsreplay {
namespace {

std::optional<Reading> look_up(const View& view, const std::string& key, const Options& options) {
  if (!options.at) return options.reader(view).get(key);
  forbid(options.cohort.has_value(), "--cohort", "it cannot go with --at", "leave one of them out");
  const auto entry = entry_at(view, key, resolve(view, *options.at));
  return entry ? std::optional(Reading{*entry, Table::data}) : std::nullopt;
}

}  // namespace

Exit run_get(const Options& options) {
  if (options.batch) return run_get_batch(options);
  Store store(options.directory(), Access::read);
  const std::string key = options.checked_key();
  const View view(store);
  const auto reading = look_up(view, key, options);
  if (!reading) {
    throw Refusal(
        store.directory(),
        (options.at ? "at that moment there was no key " : "there is no key ") + quote(key),
        "see 'qsreplay list' and 'qsreplay log'");
  }
  if (options.format == Format::json) {
    print_json_line(*reading);
  } else {
    print_value(reading->value);
  }
  return Exit::ok;
}

Exit run_list(const Options& options) {
  Store store(options.directory(), Access::read);
  const View view(store);
  options.reader(view).scan(options.checked_prefix(), [&](const Reading& reading) {
    if (options.format == Format::json) {
      print_json_line(reading);
    } else if (options.values) {
      print_value_line(reading.value);
    } else {
      print_key(reading.key);
    }
  });
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay

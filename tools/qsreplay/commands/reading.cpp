#include "common/base/text.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/commands/root.h"

namespace edgeutils::qsreplay {
namespace {

void print_row_json(const Change& change) {
  print_json_line(change.key, change.value, change.sequence, change.table);
}

}  // namespace

Exit run_get(const Options& options) {
  if (options.batch) return run_get_batch(options);
  Root root(options, Access::read);
  const std::string key = options.checked_key();
  forbid(options.at && options.cohort, "--cohort", "it cannot go with --at",
         "leave one of them out");
  bool found = false;
  root.query({.kind = Query::Kind::get, .key = key, .since = options.at, .cohort = options.cohort},
             [&](const Row& row) {
               found = true;
               options.format == Format::json ? print_row_json(row.change)
                                              : print_value(row.change.value.value_or(""));
             });
  if (found) return Exit::ok;
  throw Refusal(options.nats.url ? "the root" : options.directory(),
                (options.at ? "at that moment there was no key " : "there is no key ") + quote(key),
                "see 'qsreplay list' and 'qsreplay log'");
}

Exit run_list(const Options& options) {
  Root root(options, Access::read);
  const bool needs_values = options.values || options.format == Format::json;
  const Query query{.kind = needs_values ? Query::Kind::list : Query::Kind::keys,
                    .key = options.checked_prefix(),
                    .cohort = options.cohort};
  root.query(query, [&](const Row& row) {
    if (options.format == Format::json) {
      print_row_json(row.change);
    } else if (options.values) {
      print_value_line(row.change.value.value_or(""));
    } else {
      print_key(row.change.key);
    }
  });
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
